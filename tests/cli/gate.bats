#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --fail-unless-below, and the outcome that every report of a gate states.

load ../support/common
load ../support/commands

FIXTURES=$ROOT/tests/fixtures/0.1.0

# measure STATUS RESULT LEVELS [OPTION...]: the metric is the level itself.
measure() {
    spectax_exits "$1" run -o "$2" --runs 3 --vary "x=$3" --metric 'v=(.*)' "${@:4}" -- echo '{x}'
}

# never_passes RESULT REASON
never_passes() {
    spectax_exits 4 report "$1" --fail-unless-below 900% --json
    holds ".gate.outcome == \"inconclusive\" and (.gate.reason | contains(\"$2\"))"
}

@test "both gates have three outcomes, and differ in the exit status of an inconclusive one" {
    measure 0 result 1000,1100 --json
    holds 'has("gate") | not'
    while read -r option limit status outcome; do
        spectax_exits "$status" report result "$option" "$limit%" --json
        holds ".gate.outcome == \"$outcome\" and .gate.limit == $limit / 100 and has(\"error\") == ($status > 0)"
    done <<'END'
--fail-above 5 4 failed
--fail-above 10 0 inconclusive
--fail-above 15 0 passed
--fail-unless-below 5 4 failed
--fail-unless-below 10 4 inconclusive
--fail-unless-below 15 0 passed
END
    matches report <<<"$output"
    for format in text markdown html svg; do
        spectax_exits 4 report result --fail-unless-below 10% --format $format
        prints "Gate inconclusive (--fail-unless-below 10%): the cost may be as high as 10.1%."
    done
}

@test "a run's gate sets the status of run and resume, but not of a plain report" {
    measure 4 strict 1000,1100 --fail-unless-below 10%
    says "--fail-unless-below 10% is not met"
    spectax_exits 4 resume strict
    measure 4 lenient 1000,1100 --fail-above 5%
    spectax_exits 0 report lenient
    prints "Gate failed (--fail-above 5%)"
    spectax_exits 0 report lenient --fail-unless-below 20%
    prints "Gate passed"
}

@test "the cost of a rate is the throughput lost, and every comparison must be below the limit" {
    spectax_exits 0 run -o rates --runs 3 --vary x=1000,2000,900 --rate 'v=(.*)' --fail-unless-below 10.5% -- echo '{x}'
    spectax_exits 4 report rates --fail-unless-below 9.5%
}

@test "what is unfinished, skipped, unverified, withheld or emulated never passes" {
    measure 0 result 1000,1001,1002 --fail-unless-below 900%
    grep -v '"record":"end"' result >unfinished
    never_passes unfinished unfinished
    sed '$i {"record":"skip","cell":2,"reason":"out of reach"}' result >skipped
    never_passes skipped skipped
    sed 's/"verified":true/"verified":false/' result >unverified
    never_passes unverified verified
    sed '$i {"record":"warning","code":"unit-changed","metric":"v","text":"ms and MB"}' result >withheld
    never_passes withheld "unit changed"
    never_passes "$FIXTURES/guest.jsonl" emulated
    measure 4 failing 1000,1001 --metric 'errors=(1)' --fail-unless-below 900%
    never_passes failing "requests failed"
    spectax_exits 0 run -o single --runs 1 --vary x -- true '{x}'
    never_passes single "no interval"
}

@test "a cost that may hide in stalls or in the last digit does not pass" {
    cat >sample <<'END'
echo >>"count-$1"
n=$(wc -l <"count-$1")
[ "$1-$n" = on-7 ] && echo 900000 || echo $((10000 + n * ${#1} * 7919 % 50))
END
    spectax_exits 0 run -o stalled --runs 25 --vary x --metric 'v=(.*)' --json -- sh sample '{x}'
    holds '.effects[0] | .method == "typical" and .high < 1.01'
    spectax_exits 4 report stalled --fail-unless-below 5%
    spectax_exits 4 run --runs 25 --vary x --metric 'v=(.*)' --fail-unless-below 5% --json -- \
        sh -c 'echo >>count; [ $(wc -l <count) = 9 ] && echo 11 || echo 10 # {x}'
    holds '.effects[0].high < 1.05 and .gate.outcome == "inconclusive"'
}

@test "compare passes only if both results have every configuration, and ran alike" {
    measure 0 old 1000,2000
    measure 0 other 1000,3000
    spectax_exits 0 compare old old --fail-unless-below 1%
    prints "Gate passed"
    spectax_exits 4 compare old other --fail-unless-below 1%
    prints "a configuration was skipped"
    sed '1s/"slices":null/"slices":{"length_s":0.02,"required":true}/' old >sliced
    spectax_exits 4 compare old sliced --fail-unless-below 1% --json
    holds 'any(.warning_codes[]; . == "slices-differ") and .sliced == false'
}

@test "a gate that cannot apply says so" {
    spectax_exits 2 run --vary x --fail-above 1% --fail-unless-below 2% -- true '{x}'
    says "choose one"
    spectax_exits 2 run --fail-unless-below 2% -- true
    says "--fail-unless-below needs a comparison"
    spectax_exits 0 run -o alone --runs 2 -- true
    spectax_exits 2 report alone --fail-above 2%
    says "varies no factor"
    spectax_exits 2 report "$FIXTURES/estimate.jsonl" --fail-unless-below 2%
    says "cannot judge an estimate"
    spectax_exits 2 report alone alone --fail-unless-below 2%
    says "is for one result"
    spectax_exits 2 report . --fail-above 2%
    says "is for one result"
}

@test "a gate on the command line replaces the other kind in an experiment file" {
    printf '%s\n' 'vary: x' 'command: [echo, "{x}"]' 'fail-above: 1%' >study.yaml
    spectax_exits 0 run --dry-run --json --fail-unless-below 2% study.yaml
    holds '.plan | .fail_above == null and .fail_unless_below == 0.02'
}

@test "compare names a default that changed, and its gate does not pass" {
    for size in 1 2; do
        printf '%s\n' "settings: {size: $size}" 'command: echo 5 {size}' 'metric: v=(5)' 'runs: 4' >"$size.yaml"
        spectax_exits 0 run -o "$size.jsonl" "$size.yaml"
    done
    spectax_exits 4 compare --json --fail-unless-below 50% 1.jsonl 2.jsonl
    holds '(.warnings | any(contains("size from 1 to 2"))) and (.gate.reason | contains("different ways"))'
}
