summary: nine workloads in one boot, each a fixed amount of work, for bench/estimate

settings:
  workload:
    default: dd
    choices: [pgbench, nginx, redis, compile, tar, find, dd, computation, shell]
    summary: which one

programs:
  postgres: postgresql
  initdb: postgresql
  pgbench: postgresql
  pg_isready: postgresql
  nginx: nginx
  curl: curl
  redis-server: redis-server
  redis-cli: redis-tools
  redis-benchmark: redis-tools
search: [/usr/lib/postgresql/*/bin, /usr/sbin]

user: nobody
unset: [PG*, REDISCLI_*, '*_proxy', '*_PROXY']
service-timeout: 5m

files:
  nginx.conf: |
    daemon off;
    pid {dir}/nginx.pid;
    events {}
    http {
      access_log off;
      keepalive_requests 1000000;
      client_body_temp_path {dir}/temp;
      proxy_temp_path {dir}/temp;
      fastcgi_temp_path {dir}/temp;
      uwsgi_temp_path {dir}/temp;
      scgi_temp_path {dir}/temp;
      server { listen 127.0.0.1:{port}; root {dir}; }
    }

setup: |
  set -e
  cd {dir}
  {initdb} -D data -U bench -A trust --no-sync --no-locale --wal-segsize=1 >/dev/null
  printf '%s\n' "listen_addresses = ''" 'dynamic_shared_memory_type = mmap' 'fsync = off' \
    'autovacuum = off' >>data/postgresql.conf
  {postgres} -D data -k {dir} &
  until {pg_isready} -q -h {dir} -U bench -d postgres; do kill -0 $!; sleep 0.05; done
  {pgbench} -q -i -s 1 -h {dir} -U bench postgres
  kill $!
  wait $!
  yes spectax | head -c 4096 >page
  mkdir tree
  for copy in 1 2 3 4; do cp -r /usr/include/linux tree/$copy; done
  for n in $(seq 12); do
    echo "int f$n(int *p, int n) { int s = $n; while (n--) s += p[n] * (s >> n % $n); return s; }"
  done >source.c

service: |
  cd {dir}
  case {workload} in
  pgbench) exec {postgres} -D data -k {dir} ;;
  nginx) exec {nginx} -p {dir} -e stderr -c {dir}/nginx.conf ;;
  redis) exec {redis-server} --port 0 --unixsocket {dir}/socket --save '' ;;
  *) exec sleep 1000000 ;;
  esac
ready: |
  case {workload} in
  pgbench) {pg_isready} -q -h {dir} -U bench -d postgres ;;
  nginx) {curl} -sf http://127.0.0.1:{port}/page ;;
  redis) {redis-cli} -s {dir}/socket ping | grep PONG ;;
  esac

command: |
  cd {dir}
  case {workload} in
  pgbench) exec {pgbench} -n -S -M prepared -t 2500 -h {dir} -U bench postgres ;;
  nginx) exec {curl} -sf "http://127.0.0.1:"{port}"/page?[1-700]" ;;
  redis) exec {redis-benchmark} -s {dir}/socket -t set -c 8 -n 5000 -q ;;
  compile) exec cc -O2 -S -o - source.c ;;
  tar) exec tar cf - tree/1 tree/2 ;;
  find) exec find tree tree tree tree tree tree -size +8k -name '*.h' ;;
  dd) exec dd if=/dev/zero of=/dev/null bs=16 count=30000 ;;
  computation) exec awk 'BEGIN { for (i = 0; i < 1500000; i++) s += i % 7; print s }' ;;
  shell) for n in $(seq 40); do /bin/true; done ;;
  esac
