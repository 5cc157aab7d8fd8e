#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Bad usage is refused before anything runs, with its cause.

load ../support/common

# refuses MESSAGE ARGUMENT...
refuses() {
    spectax_exits 2 "${@:2}"
    says "$1"
    [[ -z $output && ! -e $XDG_STATE_HOME ]]
}

@test "a misspelling gets a suggestion" {
    refuses "did you mean 'pti'" run --vary ptii -- true
    refuses "did you mean 'size'" run --vary sise=1,2 -- echo '{size}'
    refuses "did you mean 'loops'" run --param loop=1 messaging
    refuses "did you mean '--vary'" run --varry x -- true
    refuses "did you mean 'syscall'" run syscal
    refuses "did you mean 'report'" reprot
}

@test "a command without -- gets a hint" {
    refuses "spectax run -- sleep 1" run sleep 1
    refuses "after '--'" run "sleep 1"
    refuses "after '--'" run ls -l
    refuses "nothing to run" run --
    refuses "not both" run syscall -- true
}

@test "bad values name their option" {
    while read -r option value; do
        refuses "$option" run "$option" "$value" -- true '{x}'
    done <<'END'
--runs 0
--runs 1.5
--warmup -1
--timeout soon
--budget 0s
--precision 0%
--seed x
--cpus 1000
--ok-status 256
--output file
--accel fast
--metric novalue
--metric v=(
--metric v=nogroup
--headline nosuch
--input absent
--input .
--vary x=a
--vary x=a,a
--vary x=a,,b
--vary pti=off,maybe
--vary ssbd=off,one
--vary port=1,2
--vary 1x
--param x
--kernel k
--fail-above 5%
END
    refuses "given twice" run --vary x --param x=1 -- true '{x}'
    refuses "metric 'wall' already" run --metric 'wall=(1)' -- true
    refuses "discards" run --output null --metric 'v=(1)' -- true
    refuses "one run" run --vary x --runs 1 --fail-above 1% -- true '{x}'
    refuses "whole number" run --param groups=0 messaging
    refuses "needs a value" run syscall --runs
}

@test "a plan of more than 10,000 cells is refused" {
    refuses "10100 configurations" run --vary "a=$(seq -s, 101)" --param "b=$(seq -s, 100)" -- true '{a}{b}'
    spectax_exits 0 run --dry-run --vary "a=$(seq -s, 100)" --param "b=$(seq -s, 100)" -- true '{a}{b}'
    prints "10000 configurations"
}

@test "under --json an error is the one document" {
    spectax_exits 2 run --bogus --json
    holds '.format == 1 and .error.status == 2 and (.error.message | contains("--bogus"))'
    spectax_exits 3 run --json --vary pti -- true
    holds '.error.hint | contains("--guest")'
}

@test "a factor with no switch here exits 3 and says what would work" {
    spectax_exits 3 run --vary retpoline --setup 'touch ran' -- true
    says "spectax run --guest --vary retpoline"
    spectax_exits 3 run --vary ibrs -- true
    says "spectax factors"
    [[ -z $(ls) && ! -e $XDG_STATE_HOME ]]
}

@test "a guest that cannot be had is refused with its cause" {
    echo text >notes
    cp notes notes.deb
    refuses "not a Linux kernel image" run --guest --kernel notes -- true
    refuses "No such file" run --guest --kernel absent -- true
    XDG_CACHE_HOME=$PWD/cache refuses "not a Debian package" run --guest --kernel notes.deb -- true
    refuses "not the name of a Debian package" run --guest --kernel debian:../x -- true
    refuses "--stage absent" run --guest --stage absent -- true
    run --separate-stderr env PATH=/nowhere "$SPECTAX" run --guest -- /bin/true
    [[ $status == 3 ]]
    says "qemu-system-x86"
}

@test "help and version" {
    spectax_exits 0 --help
    prints "spectax resume"
    spectax_exits 0 run --help
    prints "--fail-above"
    spectax_exits 0 --version
    [[ $output =~ ^spectax\ [0-9.]+$ ]]
}

@test "piped help and results wrap at 80 columns, and --width 0 does not wrap" {
    for command in $("$SPECTAX" --complete '' | tail -n +2 | cut -f1) ''; do
        spectax_exits 0 ${command:+"$command"} --help
        fits_80_columns
    done
    for command in factors workloads read 'status --threat hypervisor' 'explain spectre_v2' \
        'run --vary x --runs 3 -- true {x}'; do
        read -ra words <<<"$command"
        spectax_exits 0 "${words[@]}"
        fits_80_columns
    done
    spectax_exits 0 status --threat hypervisor --width 0
    run ! fits_80_columns
}

@test "every format that --help names works for report, compare, status and a fleet" {
    mkdir hosts
    spectax_exits 0 run -o hosts/a.jsonl --vary x --runs 3 -- true '{x}'
    for command in 'report hosts/a.jsonl' 'compare hosts/a.jsonl hosts/a.jsonl' status 'report hosts'; do
        read -ra words <<<"$command"
        spectax_exits 0 "${words[0]}" --help
        formats=$(unwrapped "$output" | sed -E 's/.*the output format: ([^(]*)\(.*/\1/; s/,//g')
        contains "$formats" "text json csv markdown html svg"
        [[ ${words[0]} == status ]] || formats=${formats/prometheus/}
        for format in ${formats/folded/}; do
            spectax_exits 0 "${words[@]}" --format "$format"
            [[ -n $output ]]
        done
    done
    rm -r "$XDG_STATE_HOME"
    refuses "not available" report hosts/a.jsonl --format prometheus
    refuses "without --profile" report hosts/a.jsonl --format folded
}
