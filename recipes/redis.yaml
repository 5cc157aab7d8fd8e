summary: redis-benchmark against a new Redis server

settings:
  clients: {default: 8, type: number, summary: connections}
  test: {default: set, choices: [set, get, incr, lpush, sadd, hset], summary: the command}
  requests: {default: 500000, emulated: 20000, burst: 0, type: number, summary: requests in a sample}
  pipeline: {default: 16, type: number, summary: "requests sent at once, which share system calls. At 1, the client is the limit"}

programs:
  redis-server|valkey-server: redis-server
  redis-cli|valkey-cli: redis-tools
  redis-benchmark|valkey-benchmark: redis-tools

user: nobody
unset: [REDISCLI_*, NOTIFY_SOCKET]
budget: 4m
prefer-slices: true

service: >
  cd {dir} && exec {redis-server} --port 0 --unixsocket {dir}/socket --dir {dir}
  --save '' --appendonly no
ready: '{redis-cli} -s {dir}/socket ping | grep PONG'

# In a burst, each client sends 150 times, and all together at least 10,000 requests.
command: |
  burst=$((150 * {clients} * {pipeline}))
  requests=$(({requests} ? {requests} : burst > 10000 ? burst : 10000))
  exec {redis-benchmark} -s {dir}/socket -t {test} -c {clients} -n $requests -P {pipeline} -r 100000
read: redis-benchmark
