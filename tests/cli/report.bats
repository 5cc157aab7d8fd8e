#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

FIXTURE=$BATS_TEST_DIRNAME/../fuzz/result/format-1.jsonl

@test "report repeats what run printed, and defaults to the newest" {
    spectax_exits 0 run --runs 2 -- true
    spectax_exits 0 run --runs 25 --vary x -- true '{x}'
    printed=$output
    spectax_exits 0 report --width 0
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

@test "a terminal gets colour and the time left; NO_COLOR and its width are honoured" {
    export SPECTAX FIXTURE
    on_terminal 80 '"$SPECTAX" run --runs 4 --vary x -- sh -c "sleep 0.2 # {x}"'
    prints "s left] block"
    prints $'\e[1m'
    on_terminal 36 'NO_COLOR=1 "$SPECTAX" report "$FIXTURE"'
    lacks "$output" $'\e'
    (($(tr -d '\r' <<<"$output" | wc -L) <= 36))
    prints "+100%"
}
