#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# `spectax list`, and which results are kept.

load ../support/common
load ../support/commands

FIXTURES=$ROOT/tests/fixtures/0.1.0

# saved NAME FIXTURE TIME
saved() {
    mkdir -p "$XDG_STATE_HOME/spectax"
    sed "1s/\"created\":\"[^\"]*\"/\"created\":\"$3\"/" "$FIXTURES/$2.jsonl" >"$XDG_STATE_HOME/spectax/$1.jsonl"
}

@test "with no results, the list says so and creates nothing" {
    spectax_exits 0 list
    prints "no saved results"
    spectax_exits 0 list --json
    holds '.results == [] and .warnings == []'
    [[ ! -e $XDG_STATE_HOME ]]
}

@test "results are listed by when they were made, with the summary of their report" {
    saved a task 2024-03-01T10:00:00Z
    saved b estimate 2024-01-01T10:00:00Z
    saved c unfinished 2024-02-01T10:00:00Z
    spectax_exits 0 list --json
    matches list <<<"$output"
    holds '[.results[] | [.path[-7:], .created[:7], .kind, .complete]] == [["a.jsonl", "2024-03", "run", true],
        ["c.jsonl", "2024-02", "run", false], ["b.jsonl", "2024-01", "estimate", true]]'
    holds ".results[0].summary == $("$SPECTAX" report --json "$FIXTURES/task.jsonl" | jq .summary)"
    holds '.results[2].summary | contains("%")'
    spectax_exits 0 list
    prints "2024-02-01 10:00 UTC  run (unfinished)"
    prints "spectax report $XDG_STATE_HOME/spectax/a.jsonl"
    fits_80_columns
}

@test "an assessment has its own kind and title" {
    saved a estimate 2024-01-01T10:00:00Z
    sed -i 's/"record":"estimate"/&,"kind":"assess","title":"db\\u001b[1m 1"/' "$XDG_STATE_HOME/spectax/a.jsonl"
    spectax_exits 0 list --json
    holds '.results[0] | .kind == "assess" and .title == "db?[1m 1"'
}

@test "a result saved with -o is listed once, without its password, until it is removed" {
    printf 'pti,seconds\noff,1.0\non,1.5\n' >table.csv
    spectax_exits 0 import table.csv --metric seconds -o imported
    spectax_exits 0 run --runs 2 -o "$XDG_STATE_HOME/spectax/named.jsonl" -- true
    spectax_exits 0 run --runs 2 -o 'my study' -- true --password=hunter2
    spectax_exits 0 list --json
    holds "[.results[].kind] == [\"run\", \"run\", \"import\"] and .results[0].path == \"$(pwd -P)/my study\""
    lacks "$output" hunter2
    [[ $(stat -c %a "$XDG_STATE_HOME/spectax/elsewhere") == 700 ]]
    rm 'my study'
    spectax_exits 0 list --json
    holds '(.results | length) == 2 and .warnings == []'
}

@test "a calibration is listed as one" {
    needs_prctl ib
    XDG_CACHE_HOME=$PWD/cache spectax_exits 0 calibrate --runs 2 -o twin
    matches record --lines <twin
    spectax_exits 0 list --json
    holds '[.results[].kind] == ["calibrate"]'
}

@test "damaged and huge files do not spoil the list" {
    saved good task 2024-01-01T10:00:00Z
    cd "$XDG_STATE_HOME/spectax"
    echo nonsense >bad.jsonl
    touch empty.jsonl
    mkfifo pipe.jsonl
    mkdir folder.jsonl
    truncate -s 20G zeros.jsonl
    head -n 1 good.jsonl >huge.jsonl
    truncate -s 20G huge.jsonl
    printf '\n%300s\n' "$(tail -n 1 good.jsonl)" >>huge.jsonl
    spectax_exits 0 list --json
    holds '[.results[] | .complete] == [true, true] and (.results[0].summary | contains("too large"))'
    holds '.warning_codes == [range(3) | "unreadable-result"]'
    says bad.jsonl
}

@test "text has the newest 20, and --all has the rest" {
    for day in $(seq 10 31); do
        saved "$day" task "2024-01-${day}T10:00:00Z"
    done
    spectax_exits 0 list
    prints 2024-01-12
    lacks "$output" 2024-01-11
    says "newest 20 of 22"
    spectax_exits 0 list --all
    prints 2024-01-10
}

@test "a command that fails before any sample leaves no result" {
    for command in no-such-program false; do
        for verb in run estimate; do
            spectax_exits 1 "$verb" -- "$command"
            lacks "$stderr" resume
        done
    done
    spectax_exits 1 run --json --setup false -- true
    holds 'has("result") and .result == null and .error.kind == "failed"'
    matches run <<<"$output"
    [[ -z $(find "$XDG_STATE_HOME" -type f) ]]
}

@test "such a result is kept if -o named it, but neither list nor a bare report shows it" {
    spectax_exits 0 run --runs 2 -- true
    spectax_exits 1 run --json --runs 2 -o "$XDG_STATE_HOME/spectax/failed.jsonl" -- test -e go
    holds '.result | endswith("/failed.jsonl")'
    spectax_exits 0 list --json
    holds '[.results[].title] == ["true"]'
    spectax_exits 0 report --json
    holds '.command == ["true"]'
    touch go
    spectax_exits 0 resume "$XDG_STATE_HOME/spectax/failed.jsonl"
}

@test "a run that fails after a sample is kept, and says how to resume" {
    spectax_exits 1 run --warmup 0 --runs 3 -- mkdir once
    says "spectax resume"
    spectax_exits 0 list --json
    holds '[.results[].complete] == [false]'
}
