#!/usr/bin/env bats
# Input past a limit ends with a result or a clear refusal. bench/limits has the time and memory.

load ../support/common
load ../support/limits

small_result() {
    spectax_exits 0 run --runs 10 --vary x=1,2 -o "${1:-whole.jsonl}" "${@:2}" -- echo '{x}'
}

@test "a regex finds its number after 60,000 progress dots" {
    dots_then_rate >dots.txt
    spectax_exits 0 run --runs 1 --json --rate 'tps=([0-9.]+) tps' -- cat dots.txt
    holds '.cells[0].metrics.tps.center == 12.5'
}

@test "a regex that is too large is refused, and one that takes too long ends the run" {
    repeated 1000 a >letters.txt
    spectax_exits 2 run --dry-run --metric 'm=([0-9]{1,32767})' -- true
    says 'past the limit of 10000 elements'
    spectax_exits 1 run --runs 1 --metric 'm=(a*)*(a*)*\1\2b' -- cat letters.txt
    says 'past the limit of 50 million steps'
    spectax_exits 1 run --runs 1 --metric 'm=(|)(\1\1)*' -- cat letters.txt
    says 'printed no match'
}

# bats test_tags=slow
@test "JSON that would exhaust the memory is refused by every reader" {
    mkdir fleet
    empty_objects '{"record":"plan","format":1,"plan":' 2000000 >large.jsonl
    empty_objects '{"format":1,"vulnerabilities":' 2000000 >fleet/a.json
    for words in 'import fleet/a.json' 'report large.jsonl' 'status fleet/a.json'; do
        # shellcheck disable=SC2086
        spectax_exits 2 $words
        says 'more than the limit of 320 MiB'
    done
    spectax_exits 0 report fleet --json
    holds 'tostring | contains("more than the limit of 320 MiB")'
    small_result
    with_bulky_records whole.jsonl >bulky.jsonl
    spectax_exits 2 report bulky.jsonl
    says 'more than the limit of 320 MiB'
}

@test "an experiment file whose settings expand past the limit is refused" {
    expanding_experiment >large.yaml
    spectax_exits 2 run large.yaml
    says 'past the limit of 8 MiB'
}

@test "50,000 warning records are all kept" {
    small_result
    with_warnings whole.jsonl >warnings.jsonl
    "$SPECTAX" report warnings.jsonl --json >report.json 2>/dev/null
    jq -e '[.warnings[] | select(startswith("warning number"))] | length == 50000' report.json
}

@test "a result whose last blocks were cut out is not complete, whichever version wrote it" {
    small_result
    cut_after_block whole.jsonl 4 >cut.jsonl
    jq -c 'del(.samples)' cut.jsonl >released.jsonl
    jq -c 'if .record == "plan" then .plan.runs = null elif .record == "end" then .reason = "budget" else . end' \
        released.jsonl >released-budget.jsonl
    printf 'x,t\n' >rows.csv
    printf '%s\n' a,1 b,2 a,3 b,4 a,5 b,6 >>rows.csv
    spectax_exits 0 import rows.csv --metric t -o rows.jsonl
    cut_after_block rows.jsonl 1 >imported.jsonl
    for file in cut released released-budget imported; do
        spectax_exits 0 report $file.jsonl --json
        holds '.complete == false and (.warning_codes | index("missing-blocks"))'
    done
    spectax_exits 0 resume cut.jsonl --json
    holds '.complete and .cells[0].metrics.wall.n == 10'
}

@test "a truncated copy of a host's result is no other host, whichever is read first" {
    # With times as the metric, a busy machine could make a host unusable.
    small_result whole.jsonl --metric 'v=(.+)'
    mkdir fleet
    cp whole.jsonl fleet/b.jsonl
    head -n 25 whole.jsonl >fleet/a.jsonl
    head -c -300 whole.jsonl >fleet/c.jsonl
    small_result fleet/d.jsonl --metric 'v=(.+)'
    spectax_exits 0 report fleet --json
    holds '.summary | contains("over 2 hosts")'
    holds '[.not_counted[] | select(tostring | contains("truncated copy of those of b")) | .hosts] == [["a", "c"]]'
}

@test "time in which spectax is stopped is not charged to the run" {
    start_spectax run --runs 3 --warmup 0 -o r.jsonl -- sh -c 'touch began; sleep 0.05'
    eventually test -e began
    kill -STOP "$PID"
    sleep 3
    kill -CONT "$PID"
    await_spectax 0
    jq -es 'map(select(.record == "block").seconds) | length == 3 and add < 3' r.jsonl
}
