#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# `spectax run` on the host. The values come from what commands print, never from how long they take.

load ../support/common

@test "an own factor gives the contract's JSON" {
    spectax_exits 0 run --json --runs 4 --vary x=1000,1100 --rate 'tps=tps (\d+)' -- echo 'tps {x}'
    holds '.format == 1 and .basis == "measured" and .complete and .ranking == [] and .skipped == []'
    holds '.cells | map(.levels) == [{x: "1000"}, {x: "1100"}] and all(.verified and .params == {})'
    holds '.cells[0].metrics.tps | .verdict == "baseline" and .ratio == 1 and .center == 1000'
    holds '.cells[1].metrics.tps | .unit == "1/s" and .better == "higher" and .n == 4 and .samples == 4
        and .verdict == "better" and (.ratio - 1.1 | fabs < 1e-9) and 1.099 < .low and .low < 1.1
        and 1.1 < .high and .high < 1.101'
    holds '.cells[1].metrics | keys == ["context_switches", "cpu", "max_rss", "page_faults", "system",
        "tps", "user", "wall"]'
    holds '.effects | map(select(.headline) | [.factor, .level, .metric]) == [["x", "1100", "tps"]]'
}

@test "the text closes with one plain sentence" {
    spectax_exits 0 run --runs 3 --vary x=1000,1081 --metric 'ms=(.*)' -- echo '{x}'
    [[ ${lines[-1]} == "x=1081 raises the ms of echo by 8.1% (95% interval: 8.0 to 8.2%)." ]]
    prints "+8.1%"
    lacks "$output$stderr" $'\e'
}

@test "each parameter value has its own baseline, and two factors an interaction" {
    spectax_exits 0 run --json --runs 2 --param n=100,300 --vary a=1,2 --vary b=1,3 \
        --metric 'v=(.*)' -- sh -c 'echo $(({n} * ({a} + {b})))'
    holds '.cells | map(select(.metrics.v.verdict == "baseline").params.n) == ["100", "300"]'
    holds '.interactions | map(select(.headline).ratio - 5 * 2 / (3 * 4) | fabs < 1e-9) == [true, true]'
}

@test "with nothing varied the one cell is measured" {
    spectax_exits 0 run --json --runs 3 -- sleep 0.02
    holds '.effects == [] and (.cells | length == 1) and .cells[0].metrics.wall.center >= 0.02'
}

@test "the command runs with no shell, in the same folder and environment" {
    SECRET=hunter2 spectax_exits 0 run --runs 1 --warmup 0 -o result --output inherit \
        --param 'v=a b\,"c";$d' -- sh -c 'printf "[%s]" "$@" "$PWD"; env | grep -E "SECRET|SPECTAX_[V]"' \
        sh '{v}' '{}' '${v}' '{w}' $'\xe9'
    prints "[a b,\"c\";\$d][{}][\${v}][{w}]["$'\xe9'"][$PWD]SECRET=hunter2"
    lacks "$output" "SPECTAX_V="
    lacks "$(cat result)" hunter2
}

@test "hooks run once for each distinct expansion, and --prepare before each sample" {
    spectax_exits 0 run --runs 2 --vary 'x=a,b c' --param n=1,2 \
        --setup 'echo once >>log' --setup 'printf "up %s\n" {x} >>log' \
        --prepare 'echo "$SPECTAX_N" >>prepared' --cleanup 'echo down {n} >>log' -- true '{x}'
    [[ $(cat log) == $'once\nup a\nup b c\ndown 1\ndown 2' ]]
    [[ $(sort prepared | uniq -c | xargs) == "6 1 6 2" ]]
}

@test "a server from --setup lives through the run, may log, and ends with it" {
    spectax_exits 0 run --json --runs 3 \
        --setup '(while echo log; do sleep 0.01; done) & echo $! >pid' \
        -- sh -c 'sleep 0.05; grep -q "State:.[RSD]" "/proc/$(cat pid)/status"'
    holds '.warnings | all(contains("behind") | not)'
    is_gone "$(cat pid)"
}

@test "a factor that only --setup uses gets a warning" {
    spectax_exits 0 run --runs 2 --vary x --setup 'echo {x} >config' -- cat config
    says "measure the same thing"
}

@test "every sample gets its input afresh, and else none" {
    echo 700 >data
    spectax_exits 0 run --json --runs 3 --input data --metric 'v=(.*)' -- cat
    holds '.cells[0].metrics.v.center == 700'
    spectax_exits 0 run --json --runs 3 --metric 'v=(.*)' -- wc -c <data
    holds '.cells[0].metrics.v.center == 0'
    spectax_exits 0 run --runs 1 --input data syscall
    says "--input does nothing"
}

@test "output goes to a pipe unless asked otherwise" {
    spectax_exits 0 run --runs 1 -- test -p /dev/stdout
    spectax_exits 0 run --runs 1 --output null -- test -c /dev/stdout
    spectax_exits 0 run --json --runs 1 --output inherit -- echo loud
    holds '.complete'
    says loud
    spectax_exits 0 run --json --runs 1 --output inherit --metric 'v=v=(.*)' -- echo v=500
    holds '.cells[0].metrics.v.center == 500'
    says v=500
}

@test "--ok-status, --headline and --cpus do what they say" {
    spectax_exits 0 run --json --runs 2 --ok-status 0,3-4 --headline cpu -- sh -c 'exit 4'
    holds '.headline == "cpu"'
    spectax_exits 1 run --runs 2 --ok-status 1 -- true
    cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
    spectax_exits 0 run --runs 1 --cpus "$cpu" -- grep -qx "Cpus_allowed_list:.$cpu" /proc/self/status
}

@test "a seed fixes the order, and the file holds every sample in it" {
    for name in 1a 1b 2a; do
        spectax_exits 0 run --runs 40 --warmup 0 --seed "${name%?}" --vary x=0,1,2 -o "$name" \
            -- sh -c "echo {x} >>$name.ran"
    done
    [[ $(jq 'select(.record == "sample").cell' 1a) == "$(cat 1a.ran)" ]]
    [[ $(cat 1a.ran) == "$(cat 1b.ran)" && $(cat 1a.ran) != "$(cat 2a.ran)" ]]
    [[ $(wc -l <1a.ran) == 120 ]]
}

@test "a run says which limit ended it" {
    spectax_exits 0 run --json --vary x --metric 'v=^(\d+)' -- echo 1000 '{x}'
    holds '.stopped_by == "precision" and (.effects[0] | .verdict == "same") and .cells[0].metrics.v.n == 20'
    spectax_exits 0 run --json --vary x=1000,2000 --metric 'v=(.*)' -- echo '{x}'
    holds '.stopped_by == "large-effect" and .cells[0].metrics.v.n == 10'
    spectax_exits 0 run --json --budget 10ms -- sleep 0.02
    holds '.stopped_by == "budget" and .cells[0].metrics.wall.n == 3'
}

@test "--fail-above exits 4 only for a cost that is surely above it" {
    spectax_exits 4 run --json --runs 3 --vary x=1000,1100 --metric 'v=(.*)' --fail-above 5% -- echo '{x}'
    holds '.complete and .error.kind == "threshold"'
    spectax_exits 0 run --runs 3 --vary x=1000,1100 --metric 'v=(.*)' --fail-above 15% -- echo '{x}'
    spectax_exits 0 run --runs 3 --vary x=1000,1100 --rate 'v=(.*)' --fail-above 5% -- echo '{x}'
}

@test "a baseline of zero gives a null ratio with a reason" {
    spectax_exits 0 run --json --runs 3 --vary x=0,5 --metric 'v=(.*)' -- echo '{x}'
    holds '.cells[1].metrics.v | .ratio == null and .low == null and .difference.value == 5
        and (.reason | contains("zero"))'
}

@test "--dry-run shows the plan and runs nothing" {
    spectax_exits 0 run --dry-run --runs 5 --vary x --setup 'touch ran' -o result -- touch 'ran{x}'
    prints "touch ranon"
    prints "10 samples"
    [[ -z $(ls) && ! -e $XDG_STATE_HOME ]]
    XDG_CACHE_HOME=$PWD/cache spectax_exits 0 run --dry-run --json --guest --accel tcg --vary pti \
        --vary x -- true '{x}'
    holds '.boots_per_block == 2 and (.cells | length == 4) and .basis == "emulated"'
    [[ -z $(ls) ]]
}

@test "cores of two types give a warning" {
    stand_in /sys/devices/cpu_atom/cpus 8-15
    spectax_exits 0 run --runs 1 -- true
    says "more than one type"
}

@test "the result keeps of the boot line only what bears on mitigations" {
    stand_in /proc/cmdline 'root=/dev/secret nopti ip=192.0.2.1 mds=off'
    HOME=$BATS_TEST_TMPDIR spectax_exits 0 run --runs 1 -o result -- true
    output=$(head -n 1 result)
    holds '.format == 1 and .machine.boot_words == "nopti mds=off" and .plan.folder == "~/work"'
}

@test "the built-ins run, and workloads describes them" {
    spectax_exits 0 run --json --runs 2 --param calls=1000 syscall
    holds '.cells[0].metrics.calls_per_second | .center > 0 and .better == "higher"'
    spectax_exits 0 run --json --runs 2 --param groups=2 --param loops=3 --vary mode messaging
    holds '.cells | map(.levels.mode) == ["process", "thread"]
        and all(.metrics | .time.center > 0 and .context_switches.center >= 80)'
    spectax_exits 0 run --runs 1 pingpong
    prints "work: the length of the loop that each of two threads"
    spectax_exits 0 run --json --runs 1 pingpong
    holds '.cells | (map(.params.work | tonumber) | . == [range(length) | 32 * pow(2; .)])
        and all(.metrics | .work_time.center < .total_time.center and .context_switches.center > 100)'
    spectax_exits 0 workloads --json
    holds '.workloads | with_entries(select(.value.file | not)) | keys == ["messaging", "pingpong", "suite", "syscall"]'
    spectax_exits 0 workloads messaging
    prints "--param loops=100"
    lacks "$output" pingpong
}

@test "bare spectax gives a tour and writes no result" {
    spectax_exits 0
    prints "a system call takes"
    prints "Try next"
    prints ssbd
    [[ ! -e $XDG_STATE_HOME ]]
}

@test "the static build needs no library and no other file" {
    [[ -x $ROOT/build-static/spectax ]] || skip "'make static' has not run"
    cp "$ROOT/build-static/spectax" .
    run ldd ./spectax
    prints "not a dynamic executable"
    SPECTAX=./spectax spectax_exits 0 run --json --runs 2 syscall
    holds .complete
}

@test "a parameter named root or counters reaches a hook, but not a spectax that the hook starts" {
    export PROGRAM=$SPECTAX
    hook='echo "$SPECTAX_ROOT $SPECTAX_COUNTERS" >seen; "$PROGRAM" status --json >status.json'
    spectax_exits 0 run --runs 2 --param root=/srv --param counters=off --setup "$hook" -- true
    [[ $(cat seen) == '/srv off' ]]
    [[ $(jq -r .kernel status.json) == "$(uname -r)" ]]
    stand_in /proc/sys/kernel/osrelease 1.2.3
    spectax_exits 0 run --runs 2 --param root=/srv --setup "$hook" -- true
    [[ $(jq -r .kernel status.json) == 1.2.3 ]]
}
