summary: a static page from nginx, under wrk or siege

settings:
  client: {default: wrk, choices: [wrk, siege], summary: the load generator}
  clients: {default: 8, type: number, summary: connections}
  workers: {default: 1, type: number, summary: "nginx's worker processes, and wrk's threads"}
  bytes: {default: 4096, type: number, summary: the size of the page}
  seconds: {default: 2, emulated: 4, burst: 1, type: number, summary: the length of a sample}

programs:
  nginx: nginx
search: [/usr/sbin, /usr/local/sbin, /usr/local/nginx/sbin]

user: nobody
budget: 4m
prefer-slices: true

files:
  nginx.conf: |
    daemon off;
    pid {dir}/nginx.pid;
    error_log stderr;
    worker_processes {workers};
    worker_rlimit_nofile 16384;
    events { worker_connections 8192; }
    http {
      access_log off;
      default_type text/plain;
      keepalive_requests 1000000000;
      client_body_temp_path {dir}/temp;
      proxy_temp_path {dir}/temp;
      fastcgi_temp_path {dir}/temp;
      uwsgi_temp_path {dir}/temp;
      scgi_temp_path {dir}/temp;
      server {
        listen 127.0.0.1:{port};
        root {dir}/pages;
      }
    }

setup: mkdir -p {dir}/pages && yes spectax | head -c {bytes} >{dir}/pages/{bytes}.txt
# Before 1.19.5, nginx has no -e, and only complains that it cannot open the system's log.
service: >
  exec {nginx} -p {dir} $({nginx} -h 2>&1 | grep -q -e '-e filename' && printf %s '-e stderr')
  -c {dir}/nginx.conf

cases:
  client=wrk:
    programs: {wrk: wrk}
    command: >
      exec {wrk} -t $(({workers} < {clients} ? {workers} : {clients})) -c {clients} -d {seconds}s
      --timeout 30s http://127.0.0.1:{port}/{bytes}.txt
    read: wrk
  client=siege:
    programs: {siege: siege}
    files:
      # Not the user's own, which may name a proxy or a log.
      siege.conf: |
        limit = {clients}
        verbose = false
        logging = false
        parser = false
        protocol = HTTP/1.1
        connection = close
    # siege writes a .siege folder into the home folder unless it finds one.
    setup: mkdir -p {dir}/.siege && touch {dir}/.siege/siege.conf
    # siege sometimes deadlocks when its time is up.
    command: |
      HOME={dir} timeout --foreground -s KILL $(({seconds} + 60)) {siege} -R {dir}/siege.conf -b \
        -c {clients} -t {seconds}s http://127.0.0.1:{port}/{bytes}.txt && exit
      status=$?
      [ $status != 137 ] || echo 'siege hung at the end of its run: resume the study, or use client=wrk' >&2
      exit $status
    read: siege
