#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

FIXTURE=$BATS_TEST_DIRNAME/../fuzz/result/format-1.jsonl

@test "report repeats what run printed, and defaults to the newest" {
    spectax_exits 0 run --runs 2 -- true
    spectax_exits 0 run --runs 25 --vary x -- true '{x}'
    printed=$output
    spectax_exits 0 report
    [[ $output == "$printed" ]]
    spectax_exits 0 report --format json -o report.json
    spectax_exits 0 report --json
    [[ $output == "$(cat report.json)" ]]
}

@test "a result of format 1 opens whole" {
    spectax_exits 0 report --json "$FIXTURE"
    holds '.complete and (.cells | map(.metrics.ms.center) == [2000, 3000, 3000, 4000])'
    holds '.cells | all(.verified and .metrics.ms.n == 3)'
}

@test "a result reads the same however an editor saved it" {
    spectax_exits 0 report --json "$FIXTURE"
    clean=$output
    sed 's/$/\r/' "$FIXTURE" >crlf
    { printf '\xef\xbb\xbf' && sed G "$FIXTURE"; } >bom
    iconv -t UTF-16 crlf >utf16
    head -c -1 "$FIXTURE" >unterminated
    { echo '```json' && sed 's/^/> /' "$FIXTURE" && echo '```'; } >pasted
    for file in crlf bom utf16 unterminated pasted; do
        spectax_exits 0 report --json - <"$file"
        [[ $output == "$clean" ]]
    done
}

@test "a file that is cut off within its plan is refused as such" {
    head -c 100 "$FIXTURE" >cut.jsonl
    spectax_exits 2 report cut.jsonl
    says "cut off within its first line"
}

@test "a file that is cut off opens with a warning" {
    head -c -40 "$FIXTURE" >cut.jsonl
    spectax_exits 0 report --json cut.jsonl
    holds '(.complete | not) and .cells[0].metrics.ms.n == 2 and (.warnings | any(contains("cut off")))'
}

@test "what is no result is refused with its cause" {
    : >empty
    echo '{"format": 1, "cells": []}' >other
    fold -w 200 "$FIXTURE" >wrapped
    for file in empty other wrapped absent /dev/zero; do
        spectax_exits 2 report "$file"
        says "$file"
    done
    spectax_exits 2 report
    says "no result in"
}

@test "output that cannot be written is a failure" {
    run bash -c '"$0" report "$1" >/dev/full' "$SPECTAX" "$FIXTURE"
    [[ $status == 1 ]]
    prints "No space left"
}

on_terminal() {
    output=$(TERM=xterm script -qec "stty cols $1; $2" /dev/null </dev/null)
}

@test "the progress line has the cost so far and its interval, within 80 columns" {
    export SPECTAX
    on_terminal 80 '"$SPECTAX" run --runs 7 --warmup 0 --vary a_rather_long_name_for_a_factor=1000,1100 \
        --metric "v=(.*)" -- sh -c "sleep 0.06; echo {a_rather_long_name_for_a_factor}"'
    output=$(tr '\r' '\n' <<<"$output" | sed -n 's/\(.*left] round.*\)\x1b\[K$/\1/p')
    prints "of 7: cost +10.0% (+9.9 to +10.1%), running"
    (($(wc -L <<<"$output") < 80))
}

@test "a terminal gets colour and the time left; NO_COLOR and its width are honoured" {
    export SPECTAX FIXTURE
    on_terminal 80 '"$SPECTAX" run --runs 4 --vary x -- sh -c "sleep 0.2 # {x}"'
    prints "s left] round"
    prints $'\e[1m'
    on_terminal 36 'NO_COLOR=1 "$SPECTAX" report "$FIXTURE"'
    lacks "$output" $'\e'
    (($(tr -d '\r' <<<"$output" | wc -L) <= 36))
    prints "+100%"
}

# disturbed SCRIPT OPTION...: SCRIPT may change the metric v, knowing the count n and the previous level.
disturbed() {
    cat >sample <<EOT
n=\$(cat count 2>/dev/null || echo 0) previous=\$(cat previous 2>/dev/null)
echo \$((n + 1)) >count
echo "\$1" >previous
v=\$((10000 + n * 7919 % 50))
$1
echo "\$v"
EOT
    shift
    spectax_exits 0 run --json --seed 1 --vary x --metric 'v=(.*)' "$@" -- sh sample '{x}'
}

@test "one stalled sample gives a warning and no verdict, and passes the gate" {
    # shellcheck disable=SC2016
    disturbed '[ "$1" != on ] || [ -e stalled ] || { : >stalled; v=5000000; }' --warmup 0 --runs 10 --fail-above 50%
    holds '.effects[0].verdict == "unclear" and any(.warning_codes[]; . == "stall")'
}

@test "carry-over withholds the verdict, and a warm-up before each sample cures it" {
    # shellcheck disable=SC2016
    local warm='[ "$previous" != off ] || v=$((v * 9 / 10))'
    disturbed "$warm" --runs 40
    holds '.effects[0].verdict == "unclear" and any(.warning_codes[]; . == "carry-over")
        and any(.warnings[]; contains("--prepare"))'
    disturbed "$warm; [ \$1 = off ] || v=\$((v * 3 / 2))" --runs 40
    holds '.effects[0].verdict == "worse" and any(.warning_codes[]; . == "carry-over")'
    disturbed "$warm" --runs 40 --prepare 'sh sample {x}'
    holds '.effects[0] | .verdict == "worse" and (.ratio - 1.11 | fabs < 0.01)'
}

@test "samples in two clusters are warned of" {
    # shellcheck disable=SC2016
    disturbed '[ $((n / 4 % 2)) = 0 ] || v=$((v + 3000))' --runs 12
    holds 'any(.warning_codes[]; . == "two-clusters")'
}

@test "equal samples are known only to their last digit" {
    spectax_exits 0 run --json --vary x --runs 5 --metric 'v=^(\d+)' -- echo 10 '{x}'
    holds '.cells[1].metrics.v | .low < 0.95 and .high > 1.05 and .center_low == 9.5 and .verdict == "unclear"'
}

@test "fewer context switches are no gain where only less work was done" {
    printf '%s\n' x,tps,context_switches,page_faults off,100{0,1,2},800,90 on,50{0,1,2},400,9 >in.csv
    spectax_exits 0 import --json in.csv --rate tps --metric context_switches --metric page_faults
    holds '.cells[1].metrics | [.tps, .context_switches, .page_faults | .verdict] == ["worse", "unclear", "better"]'
}

@test "a report says that the configurations ran in slices, or that servers took turns" {
    local sliced='if .plan then .plan.slices = {length_s: 0.02, required: true} else . end'
    spectax_exits 0 report --json "$ROOT/tests/fixtures/0.1.0/task.jsonl"
    holds '.sliced == false'
    jq -c "$sliced" "$ROOT/tests/fixtures/0.1.0/task.jsonl" >commands
    spectax_exits 0 report --json commands
    holds '.sliced'
    spectax_exits 0 report commands
    prints "the configurations ran in slices"
    jq -c "$sliced" "$ROOT/tests/fixtures/0.1.0/server.jsonl" >server
    spectax_exits 0 report server
    prints "its own server, and they were loaded in turn"
}
