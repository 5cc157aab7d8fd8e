#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

# measure RESULT LEVELS FACTOR: a result whose metric is the level times the factor.
measure() {
    spectax_exits 0 run -o "$1" --runs 4 --vary "x=$2" --metric 'ms=(.*)' -- sh -c "echo \$(({x} * $3))"
}

@test "compare takes the cells that both hold, lists the rest, and warns of drift" {
    measure old 1,2,3 1000
    measure new 2,1,4 1100
    spectax_exits 0 compare old new --json
    holds '[.effects[] | select(.headline) | [.params.x, (.ratio * 100 | round), .verdict]]
        == [["1", 110, "worse"], ["2", 110, "worse"]]'
    holds '[.cells[].levels | .x + .result] == ["1before", "1after", "2before", "2after"]'
    holds '[.skipped[].levels | .x + .result] == ["3after", "4before"]'
    holds '.basis == "measured" and (.warnings | any(contains("not interleaved")))'
    for format in text markdown html; do
        spectax_exits 0 compare old new --format $format --width 0
        prints "the change at x=1 raises ms by 10.0%"
        prints "not interleaved"
        prints "skipped x=3 result=after"
    done
}

@test "--fail-above gates on a sure loss only" {
    measure old 1,2 1000
    measure new 1,2 1100
    spectax_exits 4 compare old new --fail-above 5% --json
    holds '.error.status == 4 and (.cells | length) == 4'
    spectax_exits 0 compare old new --fail-above 15%
    spectax_exits 0 compare new old --fail-above 5%
    spectax_exits 0 compare old old --fail-above 0
}

@test "compare shows what differs between the machines, and how a level's cost moved" {
    measure one 1,2 1000
    jq -c 'if .machine then .machine += {microcode: "0xaa", kernel: "6.1"} else . end' one >old
    jq -c 'if .machine then .machine += {microcode: "0xbb", kernel: "6.1"}
        elif .metrics and .cell == 1 then .metrics.ms *= 1.5 else . end' one >new
    spectax_exits 0 compare old new --json
    holds '.differences == [{name: "microcode", before: "0xaa", after: "0xbb"}]'
    holds '.shifts | map([.params.x, (.before.cost, .after.cost | round), .verdict]) == [["2", 1, 2, "worse"]]'
    spectax_exits 0 compare old new
    grep -E 'microcode +0xaa +0xbb' <<<"$output"
}

@test "results with nothing in common are refused with the reason" {
    measure old 1,2 1000
    measure other 3,4 1000
    spectax_exits 2 compare old other
    says "no measured cell in common"
    spectax_exits 0 run -o plain --runs 2 -- true
    spectax_exits 2 compare old plain
    says "only the first result varies 'x'"
    printf 'x,tps\n1,5\n' >in.csv
    spectax_exits 0 import in.csv --rate tps -o imported
    spectax_exits 2 compare old imported
    says "no metric in common"
    spectax_exits 2 compare old
    says "two results"
}
