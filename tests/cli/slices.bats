#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Commands and servers that run side by side and take turns.

load ../support/common

# A shell loop that takes a few turns.
BUSY='i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'

# A command that never ends, with a child in a session of its own. Both write down their ids.
ENDLESS=(sh -c 'setsid sh -c "echo \$\$ >>pids; while :; do :; done" & echo $$ >>pids; while :; do :; done' '{x}')

four_have_started() {
    [[ -f pids && $(wc -l <pids) == 4 ]]
}

all_are_gone() {
    local pid
    while read -r pid; do
        is_gone "$pid" || return
    done <pids
}

all_are_stopped() {
    [[ $(ps -o state= -p "$(paste -sd, pids)" | tr -d '\n') == TTTT ]]
}

@test "one configuration runs at a time, with all its processes, and only its own turns count" {
    spectax_exits 0 run --json --slice --vary x=a,b --runs 1 --warmup 0 -o result -- sh -c \
        'setsid -w sh -c "i=0; while [ \$i -lt 60000 ]; do i=\$((i + 1)); echo {x}; done >>log"; true'
    holds '.sliced and .warning_codes - ["noisy-machine"] == []'
    changes=$(uniq log | wc -l)
    seconds=$(jq 'select(.record == "block").seconds' result)
    # Unpaused, they would change places thousands of times on two CPUs. A turn has 15 ms or more.
    holds "$changes >= 4 and $changes <= $seconds / 0.015 + 2"
    holds "[.cells[].metrics.wall.center] | add <= $seconds"
}

@test "each configuration has a {dir} and a {port} of its own, set up and cleaned up once" {
    spectax_exits 0 run --slice --vary x=a,b,c --param n=1,2 --runs 2 --setup 'echo once >>setup' \
        --setup 'echo {x} >>{dir}/level' --cleanup 'echo {dir} >>cleaned' \
        -- sh -c 'test "$(cat {dir}/level)" = {x} && echo {x} {dir} {port} >>seen' '{n}'
    [[ $(sort -u seen | wc -l) == 3 && $(cut -d ' ' -f 3 seen | sort -u | wc -l) == 3 ]]
    [[ $(cat setup) == once && $(sort cleaned) == $(cut -d ' ' -f 2 seen | sort -u) ]]
    test ! -e "$(dirname "$(head -n 1 cleaned)")"
}

@test "--slice is refused where its times would be wrong, and no result is left" {
    spectax_exits 2 run --slice --vary t=0.3,0.4 --warmup 0 -- sleep '{t}'
    says 'spends much of its time waiting'
    spectax_exits 2 run --slice --vary x=a,b --metric 'ms=(.*)' -- echo '{x}'
    says 'a program that times itself'
    spectax_exits 2 run --slice --vary call=getuid,getppid syscall
    says 'a program that times itself'
    spectax_exits 2 run --slice --vary x=a,b --drop-caches -- echo '{x}'
    says 'fill the emptied cache'
    spectax_exits 2 run --slice --vary x=a,b --service 'exec sleep 9{x}' -- true
    says 'the same address'
    spectax_exits 2 run --slice --vary "x=$(seq -s , 33)" -- echo '{x}'
    says 'more than 32'
    spectax_exits 2 run --slice -- true
    says 'nothing is compared'
    spectax_exits 2 run --slice-length 5ms --vary x=a,b -- echo '{x}'
    says 'is for commands under --slice'
    [[ -z $(find "$XDG_STATE_HOME" -type f) ]]
}

@test "no round of a short wait is kept, and a busy parameter does not hide it" {
    spectax_exits 2 run --slice --runs 2 --warmup 0 'sleep 0.03' 'sleep 0.035'
    says 'spends much of its time waiting'
    for seed in 1 2 3; do
        spectax_exits 2 run --slice --slice-length 2ms --seed $seed --runs 1 --warmup 0 --vary x=a,b \
            --param job=busy,wait -- sh -c "if [ {job} = wait ]; then sleep 0.02; else $BUSY; fi" '{x}'
        says 'spends much of its time waiting'
    done
}

@test "a wait is found although most of it passes in the turns of many other copies" {
    spectax_exits 2 run --slice --slice-length 5ms --runs 3 --warmup 0 --vary "x=$(seq -s , 8)" \
        -- bash -c 'sleep 0.1; until read -ra stat </proc/$$/stat && ((stat[13] + stat[14] >= 10)); do :; done' '{x}'
    says 'spends much of its time waiting'
}

@test "a level that only --prepare sets needs a {dir} for each copy" {
    spectax_exits 2 run --slice --vary x=a,b --prepare 'echo {x} >level' -- cat level
    says 'one level for all copies'
    spectax_exits 0 run --dry-run --slice --vary x=a,b --prepare 'echo {x} >{dir}/level' -- cat '{dir}/level'
    spectax_exits 0 run --dry-run --slice --vary x=a,b --prepare 'rm -f out-{x}' -- touch 'out-{x}'
}

@test "--setup runs for each copy if {dir} reaches it through --env" {
    spectax_exits 0 run --slice --vary x=a,b --runs 1 --env 'TMPDIR={dir}' --setup mktemp \
        -- sh -c 'ls {dir}/tmp.*' '{x}'
}

@test "recipes use slices only for work that they know" {
    touch Makefile
    for words in build 'mariadb --param rows=5'; do
        # shellcheck disable=SC2086
        spectax_exits 0 run --json --dry-run --vary allocator=glibc,jemalloc $words
        holds '.plan.slices != null'
    done
    for words in 'build --param command=true' 'mariadb --param mode=read-write'; do
        # shellcheck disable=SC2086
        spectax_exits 0 run --json --dry-run --vary allocator=glibc,jemalloc $words
        holds '.plan.slices == null'
    done
    printf '%s\n' 'slice: true' 'slice-length: 5ms' 'vary: x=a,b' 'command: echo {x}' >short.yaml
    spectax_exits 0 run --json --dry-run --no-slice short.yaml
    holds '.plan.slices == null'
}

@test "a command that stops after a fixed time is refused" {
    spectax_exits 2 run --slice --vary x=a,b,c,d --runs 1 --ok-status 124 \
        -- timeout 0.5 sh -c 'while :; do :; done' '{x}'
    says 'stops after a fixed time'
}

@test "a file that only prefers slices goes on without them, and yields to the user's own hooks" {
    printf '%s\n' 'prefer-slices: true' 'vary: t=0.2,0.4' 'command: sleep {t}' >waits.yaml
    spectax_exits 0 run --json --runs 1 --warmup 0 waits.yaml
    holds '(.warning_codes | index("slices-dropped")) and .cells[0].metrics.wall.center >= 0.2
        and (.sliced | not) and .cells[1].metrics.wall.center >= 0.4'

    printf '%s\n' 'prefer-slices: true' 'vary: x=a,b' \
        "command: mkdir lock || exit; $BUSY; rmdir lock; true {x}" >locks.yaml
    spectax_exits 0 run --json --runs 2 locks.yaml
    holds '.complete and (.warnings | any(contains("while another copy of it was running")))'

    for words in --no-slice '--prepare=true' --output=inherit; do
        spectax_exits 0 run --json --dry-run "$words" locks.yaml
        holds '.plan.slices == null'
    done
}

@test "--timeout counts a command's own turns, and leaves no process" {
    spectax_exits 1 run --slice --vary x=a,b --warmup 0 --timeout 0.3s -- "${ENDLESS[@]}"
    says 'timed out after 0.3 s'
    four_have_started
    all_are_gone
}

@test "Ctrl-C, kill -9 and a kill by name leave no process, stopped or running" {
    for signal in INT KILL by-name; do
        rm -f pids
        set -m # or the shell would make it ignore SIGINT
        start_spectax run --slice --vary x=a,b --warmup 0 -- "${ENDLESS[@]}"
        set +m
        eventually four_have_started
        [[ $signal != by-name ]] || pkill -KILL -P "$PID" spectax || true
        kill -s "${signal/by-name/KILL}" "$PID"
        await_spectax "$([[ $signal == INT ]] && echo 130 || echo 137)"
        eventually all_are_gone
    done
}

@test "Ctrl-Z stops every configuration, and a kill then leaves none" {
    start_spectax run --slice --vary x=a,b --warmup 0 -- "${ENDLESS[@]}"
    eventually four_have_started
    kill -STOP "$PID"
    eventually all_are_stopped
    kill -KILL "$PID"
    await_spectax 137
    eventually all_are_gone
}

@test "the time in which spectax is suspended is not counted, and resume keeps the slices" {
    start_spectax run --slice --vary x=a,b --runs 1000 --warmup 0 --timeout 20s -o result \
        -- sh -c "touch began; $BUSY" '{x}'
    eventually test -e began
    kill -STOP "$PID"
    sleep 2
    kill -CONT "$PID"
    eventually grep -q '"record":"block"' result
    kill -TERM "$PID"
    await_spectax 143
    jq -es 'map(select(.record == "sample").metrics) | .[:2] | all(.wall < 3 * .cpu + 1.5)' result

    blocks=$(grep -c '"record":"block"' result)
    sed -i "1s/\"runs\":1000/\"runs\":$((blocks + 1))/" result
    spectax_exits 0 resume --json result
    holds '.complete and .sliced'
}

SERVER=(--service 'echo up >>log; trap "echo down >>log; exit" TERM; touch {dir}/{x}; while :; do sleep 0.02; done'
    --ready 'test -e {dir}/{x}')

@test "servers stay up together, and get their bursts in turn" {
    spectax_exits 0 run --json --slice --vary x=a,b --runs 1 --warmup 0 "${SERVER[@]}" \
        -- sh -c 'echo {x} >>log; sleep 0.1'
    [[ $(head -n 2 log | xargs) == 'up up' && $(tail -n 2 log | xargs) == 'down down' ]]
    holds '[.cells[].metrics.wall] | .[0].samples > 1 and .[0].samples == .[1].samples and .[0].n == 1'
}

@test "a server is warmed up for longer than one burst" {
    spectax_exits 0 run --json --slice --vary x=a,b --runs 1 "${SERVER[@]}" -- sh -c 'echo {x} >>log; sleep 0.05'
    holds "$(grep -c '^a$' log) - .cells[0].metrics.wall.samples >= 2"
}

@test "servers that would not fit in memory run one at a time" {
    stand_in /proc/meminfo 'MemAvailable: 500 kB'
    spectax_exits 0 run --json --slice --vary x=a,b --runs 2 --setup 'head -c 1M /dev/zero >{dir}/data' \
        "${SERVER[@]}" -- true
    holds '.complete and (.warnings | any(contains("would not all fit in memory")))'
    lacks "$(xargs <log)" 'up up'
}

@test "a dry run says what will run side by side" {
    spectax_exits 0 run --dry-run --slice --vary x=a,b -- echo '{x}'
    prints 'The configurations start together and run in short turns'
    spectax_exits 0 run --dry-run --vary allocator=glibc,jemalloc pgbench
    prints 'The servers stay up together'
    spectax_exits 0 run --dry-run --vary x=a,b -- echo '{x}'
    lacks "$output" '--no-slice'
}
