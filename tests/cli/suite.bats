#!/usr/bin/env bats
# shellcheck disable=SC2154
# The built-in suite on this machine. tests/slow/guests.bats maps it against mechanisms.

load ../support/common

@test "the suite times every operation that needs no special CPU" {
    spectax_exits 0 run --json --runs 2 --warmup 0 --param milliseconds=2 -o result suite
    holds '.cells[0].metrics | [.typical, .null, .null_2048, .read, .write, .page_fault, .mmap, .pipe,
        .socket, .context_switch, .fork, .exec, .indirect_call, .store_forwarding] | all(.center > 0)'
    spectax_exits 0 report result
    prints "Operations"
    prints "store_forwarding"
}
