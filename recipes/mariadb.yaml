summary: sysbench's OLTP load against a new MariaDB instance

settings:
  mode: {default: read-only, choices: [read-only, read-write], summary: the transactions}
  clients: {default: 1, type: number, summary: "connections, each with a thread"}
  rows: {default: 20000, type: number, summary: rows in the table}
  buffer_pool: {default: 128M, type: word, summary: "InnoDB's buffer pool"}
  flush: {default: 2, choices: [0, 1, 2], summary: "innodb_flush_log_at_trx_commit; 1 waits for the disk"}
  seconds: {default: 2, emulated: 4, burst: 0, type: number, summary: the length of a sample}
  transactions: {default: 100, type: number, summary: "those of each client in a burst, unless seconds is given"}

programs:
  mariadbd: mariadb-server
  mariadb-install-db: mariadb-server
  mariadb: mariadb-client
  sysbench: sysbench
search: [/usr/sbin, /usr/libexec, /usr/local/libexec, /usr/local/mysql/bin, /usr/local/mysql/scripts]

user: nobody
# These could send a client to another server.
unset: [MYSQL_*, MARIADB_*, NOTIFY_SOCKET]
budget: 4m
# After writes, a server would purge and flush during another's burst.
prefer-slices: {unless: mode}
service-timeout: 2m

files:
  my.cnf: |
    [mariadbd]
    datadir = {dir}/data-{rows}
    socket = {dir}/socket
    pid_file = {dir}/pid
    tmpdir = {dir}
    skip_networking
    max_connections = 2000
    innodb_log_file_size = 32M
    innodb_buffer_pool_size = {buffer_pool}
    innodb_flush_log_at_trx_commit = {flush}

setup: |
  set -e
  cd {dir}
  [ ! -d data-{rows} ] || exit 0
  {mariadb-install-db} --defaults-file={dir}/my.cnf --datadir={dir}/data-{rows} \
    --auth-root-authentication-method=normal --skip-test-db --skip-name-resolve >/dev/null || {
    case {dir} in /tmp/* | /var/tmp/*) ;; *)
      echo 'AppArmor may keep MariaDB out of this directory: try again with TMPDIR=/var/tmp' >&2
    esac
    exit 1
  }
  {mariadbd} --defaults-file={dir}/my.cnf &
  until {mariadb} --no-defaults -S {dir}/socket -u root -e 'CREATE DATABASE sbtest' 2>/dev/null; do
    kill -0 $!
    sleep 0.05
  done
  {sysbench} oltp_read_only --db-driver=mysql --mysql-socket={dir}/socket --mysql-user=root \
    --table-size={rows} prepare
  kill $!
  wait $!

service: cd {dir} && exec {mariadbd} --defaults-file={dir}/my.cnf
ready: test -S {dir}/socket && {mariadb} --no-defaults -S {dir}/socket -u root -e 'SELECT 1'

command: |
  case {mode} in read-only) test=oltp_read_only ;; *) test=oltp_read_write ;; esac
  events=$(({seconds} ? 0 : {transactions} * {clients}))
  exec {sysbench} $test --db-driver=mysql --mysql-socket={dir}/socket --mysql-user=root \
    --table-size={rows} --rand-type=uniform --threads={clients} --time={seconds} --events=$events run
read: sysbench
