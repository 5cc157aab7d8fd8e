#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --service and its faults, with small servers made of shell.

load ../support/common

# Notes its process and folder, and is then up.
NOTE='echo $$ >>"$OLD/pids"; echo {dir} >"$OLD/dir"; touch {dir}/up'
READY=(--ready 'test -e {dir}/up && rm {dir}/up')

serve() {
    local wanted=$1 script=$2
    shift 2
    OLD=$PWD spectax_exits "$wanted" run --service "$NOTE; $script" "${READY[@]}" "$@"
}

nothing_is_left() {
    local pid
    [[ -s pids && -s dir ]]
    while read -r pid; do
        eventually is_gone "$pid"
    done <pids
    eventually test ! -e "$(cat dir)"
}

@test "a server starts afresh in every block, once for the cells that can share it" {
    serve 0 'echo {size} >>sizes; exec sleep 600' --json --runs 3 --vary size=a,b --vary n=1,2 \
        -- sh -c 'echo {n} >>samples'
    [[ $(sort sizes | uniq -c | xargs) == '3 a 3 b' ]]
    holds '.complete and (.cells | all(.verified and .metrics.server_cpu.n == 3))'
    # Each start has a warm-up of both its cells.
    [[ $(wc -l <samples) == $(jq '[.cells[].metrics.wall.samples] | add + 12' <<<"$output") ]]
    nothing_is_left
}

@test "the closing sentence does not take the client for the workload" {
    serve 0 'exec sleep 600' --json --runs 3 --vary n=0.01,0.2 -- sleep '{n}'
    holds '.summary | contains("the workload") and (contains("sleep") | not)'
}

@test "with no check, a server is ready once it listens on {port}" {
    spectax_exits 0 run --json --runs 2 \
        --service 'sleep 0.3; exec redis-server --port {port} --bind 127.0.0.1 --dir {dir}' \
        --read redis-benchmark -- redis-benchmark -p '{port}' -t get -n 3000
    holds '.headline == "requests_per_second"'
    holds '.cells[0].metrics | .server_cpu.center > 0 and
        (.server_cpu_per_request.center * 3000 / .server_cpu.center - 1 | fabs) < 1e-6'
}

@test "the server's CPU time is its own, children that have ended included" {
    mkfifo ask answer
    serve 0 'while read -r _ <ask; do
            (i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done); echo >answer
        done' --json --runs 1 -- sh -c 'echo >ask; read -r _ <answer'
    holds '.cells[0].metrics | .server_cpu.center > 3 * .cpu.center
        and .server_cpu.center < .wall.center + 0.03'
    holds '.warnings | all(contains("client is the limit") or contains("no CPU time") | not)'
}

@test "a server that the load does not reach is noticed" {
    serve 0 'exec sleep 600' --runs 1 -- true
    says "next to no CPU time"
}

@test "--service-cpus holds for the server alone" {
    cpu=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    serve 0 'grep Cpus_allowed_list /proc/self/status >server; touch noted; exec sleep 600' \
        --service-cpus "$cpu" --runs 1 --prepare 'until [ -e noted ]; do sleep 0.01; done' \
        -- sh -c 'grep Cpus_allowed_list /proc/self/status >client'
    [[ $(cut -f2 server) == "$cpu" ]]
    [[ $(cat client) == $(grep Cpus_allowed_list /proc/self/status) ]]
    serve 2 true --service-cpus 1000 -- true
    says "absent or not allowed"
}

@test "a task level is the server's, and leaves the load generator alone" {
    needs_prctl ssbd
    serve 0 'exec sleep 600' --json --runs 1 --vary ssbd \
        -- sh -c 'grep Store_Bypass /proc/self/status >>client'
    holds '.cells | all(.verified) and map(.evidence.ssbd.status) ==
        [["thread vulnerable"], ["thread mitigated"]]'
    [[ $(sort -u client) == $(grep Store_Bypass /proc/self/status) ]]
}

@test "a server that never gets ready" {
    OLD=$PWD spectax_exits 1 run --service "$NOTE; echo still loading; exec sleep 600" \
        --ready 'echo refused; false' --service-timeout 1s -- touch ran
    says "not ready after 1 s"
    says "| still loading"
    says "| refused"
    [[ ! -e ran ]]
    nothing_is_left
}

@test "a server that dies mid-sample ends a client that would hang" {
    serve 1 'until [ -e {dir}/asked ]; do sleep 0.01; done; echo out of memory >&2; exit 7' \
        --vary x -- sh -c 'echo $$ {x} | cut -d" " -f1 >>pids; touch {dir}/asked; exec sleep 600'
    says "the server died: it exited with status 7"
    says "| out of memory"
    says "x=o"
    nothing_is_left
}

@test "a server that daemonises" {
    serve 1 'echo going; setsid sleep 600 & echo $! >>pids' -- sleep 5
    says "daemonised"
    says "| going"
    says "foreground"
    nothing_is_left
}

@test "a server that ignores SIGTERM" {
    serve 1 'trap "echo not now" TERM; touch armed; while :; do sleep 0.05; done' --runs 1 \
        --service-timeout 2s --prepare 'until [ -e armed ]; do sleep 0.01; done' -- true
    says "ignored SIGTERM"
    says "| not now"
    nothing_is_left
}

@test "a server's children in other groups end with it" {
    serve 0 'setsid sleep 600 & echo $! >>pids; touch forked; wait' --runs 1 \
        --prepare 'until [ -e forked ]; do sleep 0.01; done' -- true
    nothing_is_left
}

@test "Ctrl-C and kill -9 leave no process and no folder" {
    export OLD=$PWD
    for signal in TERM:143 KILL:137; do
        rm -f pids dir sampling
        start_spectax run --service "$NOTE"'; trap "" TERM; setsid sleep 600 & echo $! >>pids
            while :; do touch {dir}/busy; sleep 0.01; done' "${READY[@]}" \
            -- sh -c 'echo $$ >>pids; touch sampling; exec sleep 600'
        eventually test -e sampling
        kill "-${signal%:*}" "$PID"
        await_spectax "${signal#*:}"
        nothing_is_left
    done
}

@test "resume starts the server again, in a new folder" {
    serve 1 'exec sleep 600' --runs 2 -o result -- test -e go
    touch go
    OLD=$PWD spectax_exits 0 resume --json result
    holds '.complete and .cells[0].metrics.server_cpu.n == 2'
    lacks "$(head -1 result)" "$(cat dir)"
    nothing_is_left
}

@test "a task switch says that it cannot reach a container or another's server" {
    spectax_exits 3 run --vary ssbd -- docker run --rm postgres
    says "cannot reach the container behind 'docker run'"
    says "--reboot"
    spectax_exits 3 run --vary allocator --service 'sudo docker run -p {port}:80 nginx' -- true
    spectax_exits 0 run --dry-run --vary allocator -- make docker run
    spectax_exits 0 run --dry-run --vary allocator -- psql -c 'SELECT 1'
    says "cannot reach a server that spectax did not start"
}

@test "failed requests are a metric and a warning" {
    cat >nginx.conf <<'END'
daemon off; master_process off; pid pid; events {}
http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
       uwsgi_temp_path t; scgi_temp_path t; server { listen 127.0.0.1:PORT; return 503; } }
END
    PATH=$PATH:/usr/sbin spectax_exits 0 run --json --runs 1 --warmup 0 --read ab \
        --service 'sed s/PORT/{port}/ nginx.conf >{dir}/conf; exec nginx -e stderr -p {dir} -c conf' \
        -- ab -n 200 'http://127.0.0.1:{port}/'
    holds '.cells[0].metrics.errors.center == 200 and (.warnings | any(contains("requests failed")))'
}

@test "output that the reader cannot read is a failure" {
    spectax_exits 1 run --read pgbench -- echo connection refused
    says "--read pgbench"
    says "| connection refused"
    spectax_exits 2 run --read pgbnch -- true
    says "pgbench"
    spectax_exits 2 run --ready true -- true
    says "need --service"
}

@test "--drop-caches on the host drops the study's own files, and says that it is no more" {
    probe=$(mktemp -p /var/tmp)
    type=$(stat -f -c %T "$probe")
    rm "$probe"
    [[ $type != tmpfs ]] || skip "/var/tmp is in memory here"
    TMPDIR=/var/tmp spectax_exits 0 run --runs 1 --warmup 0 --drop-caches \
        --prepare 'head -c 1000000 /dev/zero >{dir}/data; fincore -bno RES {dir}/data >before' \
        -- sh -c 'fincore -bno RES {dir}/data >after'
    (($(cat before) >= 1000000 && $(cat after) == 0))
    says "--guest or --change-system"
}

@test "a script that reads a level from its variable gets each level" {
    add_program note 'echo "$1 $SPECTAX_M ${SPECTAX_N:-unset}" >>log'
    sed -i 's/SPECTAX_N/SPECTAX_\\\nN/' note
    spectax_exits 0 run --runs 1 --vary m=a,z --vary n=1,2 --setup './note setup' \
        --service './note start; touch {dir}/up; exec sleep 600' "${READY[@]}" -- true '{n}'
    [[ $(sort log | cut -d' ' -f1,2 | xargs) == 'setup a setup z start a start z' ]]
    [[ $(grep -c 'start . unset' log) == 2 ]]
}
