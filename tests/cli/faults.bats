#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Commands that misbehave, and runs that are cut short.

load ../support/common

# From its seventh run on it hangs, with a child that has left its session, until `go` exists.
HANGS='echo {x} >>ran; [ -e go ] || [ "$(wc -l <ran)" -lt 7 ] || {
    setsid sh -c "trap \"\" TERM; echo \$\$ >escaped; exec sleep 600" & echo $$ >child; wait; }'

start_hanging_run() {
    start_spectax run --json --runs 5 --warmup 0 --vary x --prepare : --cleanup 'echo >>cleaned' \
        -- sh -c "$HANGS"
    eventually test -s escaped -a -s child
}

@test "a missing command fails, and names the cell" {
    spectax_exits 1 run --vary x=true,no-such-program -- '{x}'
    says "x=no-such-program: cannot run 'no-such-program': command not found"
}

@test "shell syntax gets a hint" {
    spectax_exits 1 run -- "sleep 1"
    says "separate words"
    touch in.txt
    spectax_exits 1 run -- cat '<' in.txt
    says "hint: the command runs with no shell"
    spectax_exits 0 run --runs 1 -- echo a '|' wc
    says "plain argument"
}

@test "a failure keeps the complete blocks, shows the output's end, and cleans up" {
    spectax_exits 1 run --json --runs 9 --warmup 0 --vary x --cleanup 'touch cleaned' -- sh -c \
        'echo {x} >>ran; [ "$(wc -l <ran)" -lt 8 ] || { seq 99; printf "bo\033]om" >&2; exit 7; }'
    says "x=$(tail -n 1 ran): the command exited with status 7"
    says "| 99"
    says "| bo?]om"
    holds '(.complete | not) and .error.status == 1 and (.cells | all(.metrics.wall | .n == 3 and .samples == 3))'
    [[ -e cleaned && $(wc -l <ran) == 8 ]]
}

@test "a command that is killed or stopped fails" {
    spectax_exits 1 run --ok-status 0-255 -- sh -c 'kill -SEGV $$'
    says "killed by signal 11"
    spectax_exits 1 run -- sh -c 'kill -TTIN $$; kill -STOP $$'
    says "was stopped by signal"
}

@test "a hang ends at --timeout, even one that ignores TERM or exits 0 on it" {
    spectax_exits 1 run --timeout 0.5s --param x=a -- sh -c \
        'trap "" TERM; echo waiting {x}; sleep 600 & echo $! >pid; wait'
    says "x=a: the command timed out"
    says "| waiting a"
    is_gone "$(cat pid)"
    spectax_exits 1 run --timeout 0.5s -- sh -c 'trap "exit 0" TERM; sleep 600 & wait'
    says "timed out"
}

@test "no match, or one that is no number, fails" {
    spectax_exits 1 run --param x=a --metric 'v=tps=(.*)' -- echo 'nothing {x}'
    says "x=a: metric v"
    says "| nothing a"
    spectax_exits 1 run --metric 'v=tps=(.*)' -- echo tps=nan
    says "'nan' is not a number"
}

@test "a hook that fails is a failure, and cleanup still runs" {
    spectax_exits 1 run --setup 'echo why; false' --cleanup 'touch cleaned' -- touch ran
    says "--setup"
    says "| why"
    [[ -e cleaned && ! -e ran ]]
    spectax_exits 1 run --prepare false -- touch ran
    says "--prepare"
    spectax_exits 1 run --json --runs 2 --cleanup false -- true
    holds '.complete and (.error.message | contains("--cleanup"))'
}

@test "children left behind are ended with a warning, though they hold the pipe" {
    spectax_exits 0 run --runs 2 -- sh -c 'setsid sleep 600 & echo $! >>pids; yes & echo $! >>pids'
    says "left processes behind"
    while read -r pid; do
        is_gone "$pid"
    done <pids
}

@test "gigabytes of output cost no memory" {
    [[ -x $ROOT/build/spectax ]] || skip "the sanitizers need more address space than this allows"
    ulimit -v 100000
    SPECTAX=$ROOT/build/spectax spectax_exits 0 run --json --runs 1 --warmup 0 --metric 'v=v=(.*)' \
        -- sh -c 'head -c 2G /dev/zero; echo; echo v=420'
    holds '.cells[0].metrics | .v.center == 420 and .max_rss.center < 8e6'
}

@test "a sample's peak memory is its own" {
    spectax_exits 0 run --json --runs 3 -- true
    holds '.cells[0].metrics.max_rss.center | . > 1e5 and . < 4e6'
}

@test "Ctrl-C and TERM stop the tree, clean up and report" {
    for signal in 2 15; do
        rm -f ran escaped child cleaned
        start_hanging_run
        kill "-$signal" "$PID"
        await_spectax $((128 + signal))
        holds '(.complete | not) and .cells[0].metrics.wall.n == 3 and .error.kind == "interrupted"'
        is_gone "$(cat child)"
        is_gone "$(cat escaped)"
        [[ -e cleaned ]]
    done
}

@test "Ctrl-C during --setup still runs --cleanup" {
    start_spectax run --setup 'echo $$ >pid; exec sleep 600' --cleanup 'touch cleaned' -- true
    eventually test -s pid
    kill -INT "$PID"
    await_spectax 130
    is_gone "$(cat pid)"
    [[ -e cleaned ]]
}

@test "after kill -9 the tree ends, the file opens, and resume finishes it from anywhere" {
    start_hanging_run
    spectax_exits 2 resume
    says "still writing"
    kill -KILL "$PID"
    await_spectax 137
    eventually is_gone "$(cat escaped)"
    is_gone "$(cat child)"
    spectax_exits 0 report --json
    holds '(.complete | not) and .cells[0].metrics.wall.n == 3'

    touch go
    cd /
    spectax_exits 0 resume --json
    holds '.complete and (.cells | all(.metrics.wall | .n == 5 and .samples == 5))'
    [[ $(wc -l <"$OLDPWD/ran") == 11 && -e $OLDPWD/cleaned ]]
    spectax_exits 2 resume
    says "no unfinished result"
}

@test "a full disk is a failure that resume recovers from" {
    run --separate-stderr bash -c 'ulimit -f 12; "$0" run --runs 100 --vary x -o result -- true {x} |
        cat; exit "${PIPESTATUS[0]}"' "$SPECTAX"
    [[ $status == 1 ]]
    says "cannot write result"
    spectax_exits 0 report --json result
    holds '(.complete | not) and .cells[0].metrics.wall.n > 0'
    spectax_exits 0 resume --json result
    holds '.complete and .cells[1].metrics.wall.samples == 100'
}

@test "a disk that is full at the start is noticed before measuring" {
    run bash -c 'ulimit -f 0; "$0" run -o result -- touch ran' "$SPECTAX"
    [[ $status == 1 && ! -e ran && ! -e result ]]
}

@test "resume refuses a machine that has changed" {
    stand_in /proc/sys/kernel/osrelease 0.0-first
    spectax_exits 1 run -o result -- false
    stand_in /proc/sys/kernel/osrelease 0.0-other
    spectax_exits 2 resume result
    says "differs"
}

@test "an existing result is never overwritten" {
    spectax_exits 0 run --runs 1 -o result -- true
    cp result before
    spectax_exits 2 run -o result -- touch ran
    spectax_exits 2 report result -o result
    spectax_exits 0 resume result
    cmp result before
    [[ ! -e ran ]]
}

@test "a command that fails at once does not blame the level that came first" {
    spectax_exits 1 run --vary x -- false '{x}'
    says "before any other configuration was tried"
    spectax_exits 1 run --vary x -- sh -c 'echo {x} >>ran; [ "$(wc -l <ran)" -lt 2 ]'
    [[ $stderr == *"exited with status 1"* && $stderr != *"first run"* ]]
}
