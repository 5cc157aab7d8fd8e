summary: select-only pgbench against a new PostgreSQL cluster

settings:
  scale: {default: 2, type: number, summary: "pgbench's scale; each unit is 16 MB"}
  clients: {default: 8, emulated: 1, type: number, summary: connections}
  clients_per_thread: {default: 8, type: number, summary: "connections for each of pgbench's threads"}
  protocol: {default: simple, choices: [simple, prepared], summary: how queries are sent}
  shared_buffers: {default: 128MB, type: word, summary: "the buffer pool; a small one adds reads"}
  seconds: {default: 2, burst: 0, type: number, summary: the length of a sample}
  # A new backend starts with empty caches. At 150 transactions, that would be half of a burst.
  transactions: {default: 2000, type: number, summary: "those of each client in a burst, unless seconds is given"}

programs:
  postgres: postgresql
  initdb: postgresql
  pgbench: postgresql
  pg_isready: postgresql
search: [/usr/lib/postgresql/*/bin, /usr/pgsql-*/bin, /usr/local/pgsql/bin]

user: nobody
# These could send a client to another server.
unset: [PG*]
budget: 4m
prefer-slices: true
service-timeout: 2m

setup: |
  set -e
  cd {dir}
  [ ! -d data-{scale} ] || exit 0
  small_wal=$({initdb} --help | grep -q wal-segsize && echo --wal-segsize=1 || true) # since version 11
  {initdb} -D data-{scale} -U bench -A trust --no-sync --no-locale $small_wal >/dev/null
  printf '%s\n' "listen_addresses = ''" 'dynamic_shared_memory_type = mmap' 'fsync = off' \
    'autovacuum = off' 'wal_level = minimal' 'max_wal_senders = 0' >>data-{scale}/postgresql.conf
  {postgres} -D data-{scale} -k {dir} &
  until {pg_isready} -q -h {dir} -U bench -d postgres; do kill -0 $!; sleep 0.05; done
  {pgbench} -q -i -s {scale} -h {dir} -U bench postgres
  echo 'VACUUM FREEZE' | {pgbench} -n -t 1 -f - -h {dir} -U bench postgres >/dev/null
  kill $!
  wait $!

service: >
  cd {dir} && exec {postgres} -D data-{scale} -k {dir}
  -c shared_buffers={shared_buffers} -c max_connections=$(({clients} + 20))
ready: '{pg_isready} -q -h {dir} -U bench -d postgres'

command: |
  [ {seconds} = 0 ] && length=-t{transactions} || length=-T{seconds}
  threads=$((({clients} - 1) / {clients_per_thread} + 1))
  exec {pgbench} -n -S -M {protocol} -c {clients} -j $threads $length -h {dir} -U bench postgres
read: pgbench
