#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What an unclear result says that it needs, and `resume --more`.

load ../support/common
load ../support/commands

FIXTURES=$ROOT/tests/fixtures/0.1.0

# noisy [OPTION...]: four rounds of values that do not differ, and vary by a tenth.
noisy() {
    cat >sample <<'END'
echo >>"count-$1"
n=$(wc -l <"count-$1")
case $1$((n % 2)) in on0 | off1) echo 11000 ;; *) echo 10000 ;; esac
END
    spectax_exits 0 run --runs 4 --warmup 0 --vary x --metric 'v=(.*)' "$@" -- sh sample '{x}'
}

# invented WALL CPU BLOCK_SECONDS: a result of ten rounds that is 4% unclear, in the file "invented".
# The seed fixes an order in which its noise does not look like carry-over.
invented() {
    [[ -e real ]] || spectax_exits 0 run -o real --seed 1 --runs 10 --warmup 0 --vary x -- true '{x}'
    jq -c --argjson wall "$1" --argjson cpu "$2" --argjson seconds "$3" '
        if .record == "sample" then
            (1 + .cell * (.block % 2 - 0.5) / 10) as $noise | .metrics += {wall: ($wall * $noise), cpu: $cpu}
        elif .record == "block" then .seconds = $seconds
        else . end' real >invented
}

@test "--more adds rounds or time to a finished result, and leaves its plan as it was" {
    noisy -o result
    cp result before
    spectax_exits 0 resume --more 2 --json result
    holds '.complete and .extensions == 1 and .cells[0].metrics.v.n == 6'
    matches resume <<<"$output"
    cmp -n "$(wc -c <before)" before result
    spectax_exits 0 resume --more 0.2s --json
    holds '.complete and .extensions == 2 and .stopped_by == "budget" and .cells[0].metrics.v.n > 6'
    [[ $(jq -s '[.[] | select(.record == "block" and .block >= 6) | .seconds] | add > 0.1' result) == true ]]
    matches record --lines <result
    spectax_exits 0 report result
    prints "widened for 2 extensions"
}

@test "an extension takes exactly its samples, also of a very short command" {
    spectax_exits 0 run -o result --runs 2 --warmup 0 -- sh -c 'echo >>count'
    spectax_exits 0 resume --more 30 result
    [[ $(wc -l <count) == 32 ]]
}

@test "the intervals of an extended result are wider, also in a comparison" {
    noisy -o result
    spectax_exits 0 resume --more 4 result
    grep -v '"record":"extension"' result >plain
    for command in report 'compare plain'; do
        read -ra words <<<"$command"
        spectax_exits 0 "${words[@]}" plain --json
        narrow=$(jq '.effects[0].high' <<<"$output")
        spectax_exits 0 "${words[@]}" result --json
        holds ".effects[0].high - 1 > 1.3 * ($narrow - 1)"
    done
}

@test "--more counts from where an unfinished result ends, and resume finishes an extension" {
    noisy -o whole
    sed '/"record":"block","block":1/q' whole >result
    spectax_exits 0 resume --more 5 --json result
    holds '.complete and .cells[0].metrics.v.n == 7'
    sed '/"record":"block","block":3/q' result >shortened
    spectax_exits 0 resume --json shortened
    holds '.complete and .extensions == 1 and .cells[0].metrics.v.n == 7'
}

@test "a result of release 0.1.0 can be extended" {
    jq -c --arg here "$PWD" 'if .plan then .plan.folder = $here | .plan.axes |= map(.name += "_") |
        .plan.prepare = ["true {ssbd_} {ib_}"] else . end' "$FIXTURES/task.jsonl" >old
    spectax_exits 0 resume --more 1 --force --json old
    holds '.complete and .extensions == 1 and .cells[0].metrics.wall.n == 5'
}

@test "a refused extension leaves the result as it was" {
    add_program program ''
    spectax_exits 0 run -o result --runs 2 --setup true -- ./program
    cp result before
    echo '# changed' >>program
    spectax_exits 2 resume --more 1 result
    says "has changed"
    cmp before result
}

@test "--more refuses imports, estimates, campaigns and amounts that it cannot read" {
    while read -r name reason; do
        cp "$FIXTURES/$name.jsonl" result
        spectax_exits 2 resume --more 1 --yes --force result
        says "$reason"
        cmp result "$FIXTURES/$name.jsonl"
    done <<'END'
imported no command to run
estimate an estimate has no rounds
reboot agreed in advance
END
    # Nor may the file itself ask for more reboots than its plan shows.
    jq -sc '{record: "extension", block: map(select(.record == "block")) | length, blocks: 99}' \
        "$FIXTURES/reboot.jsonl" >>result
    spectax_exits 2 resume --yes result
    says "agreed in advance"
    for amount in 0 1.5 soon 0s -3; do
        spectax_exits 2 resume --more "$amount" result
        says "a number of rounds"
    done
    spectax_exits 2 resume --more 1
    says "no saved result"
}

@test "an unclear result says how much longer it needs" {
    invented 0.01 0.01 1
    spectax_exits 0 report --json invented
    # 5.3% of noise in a round and t = 2.84 need 224 rounds for 1%.
    holds '.effects[0].verdict == "unclear" and .more_needed_s > 205 and .more_needed_s < 225'
    spectax_exits 0 report invented
    prints "About 4 more minutes would narrow the interval to 1% either way: spectax resume --more 4m"
    says "spectax resume --more 4m invented"
    invented 0.01 0.01 100
    spectax_exits 0 report invented
    prints "more minutes would halve it: spectax resume --more"
}

@test "no more time is needed by a clear result, and none would help an unverified or imported one" {
    spectax_exits 0 run --json --runs 3 --vary x=1000,2000 --metric 'v=(.*)' -- echo '{x}'
    holds 'has("more_needed_s") and .more_needed_s == null'
    invented 1 1 1
    sed 's/"verified":true/"verified":false/' invented >unverified
    printf '%s\n' x,seconds a,1 a,2 b,1 b,2 >table.csv
    spectax_exits 0 import table.csv --metric seconds -o imported
    for result in unverified imported; do
        spectax_exits 0 report --json $result
        holds '.effects[0].verdict == "unclear" and .more_needed_s == null and .slices_would_help == false'
    done
}

@test "--slice is suggested only for long samples that use the CPU, and were not sliced" {
    invented 0.5 0.49 1
    spectax_exits 0 report invented
    prints "A new run with --slice"
    for change in '.slices = {length_s: 0.02, required: true}' '.drop_caches = true'; do
        jq -c "if .plan then .plan |= ($change) else . end" invented >changed
        spectax_exits 0 report --json changed
        holds '.more_needed_s > 0 and .slices_would_help == false'
    done
    for times in '0.05 0.05' '0.5 0.1'; do
        invented "${times% *}" "${times#* }" 1
        spectax_exits 0 report invented
        lacks "$output" --slice
    done
}

@test "the advice to use --slice names what spectax cannot check: shared files, or a load that writes" {
    invented 0.5 0.49 1
    spectax_exits 0 report invented
    prints "sooner, if copies of the command can run together without writing to the same files."

    rm real
    spectax_exits 0 run -o real --seed 1 --runs 10 --warmup 0 --vary x \
        --service 'exec sleep 60 # {x} {port}' --ready true -- true
    invented 0.5 0.49 1
    spectax_exits 0 report invented
    prints "sooner, unless the load writes much"
    lacks "$output" "same files"
}
