#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Servers in guests. tests/slow/servers.bats has every recipe under pti.

load ../support/common

GUEST=(--guest --accel tcg --runs 1 --warmup 0)

# bats test_tags=slow
@test "a recipe's data is on a guest disk, and its server is proved there" {
    spectax_exits 0 run --json "${GUEST[@]}" --param pti=on --param allocator=jemalloc \
        --param seconds=1 --prepare 'grep -q "^/dev/vd. {dir} ext4" /proc/mounts' pgbench
    holds '.basis == "emulated" and (.cells[0] | .verified and .metrics.tps.center > 0
        and (.evidence.allocator.postgres | contains("jemalloc")))'
    says "slows the load generator too"
}

@test "a task level is the server's alone, and --drop-caches empties the guest's cache" {
    spectax_exits 0 run --json "${GUEST[@]}" --guest-cpu EPYC --vary ssbd --drop-caches \
        --service 'exec sleep 600' --ready true --metric 'drops=drop_pagecache (\d+)' \
        -- sh -c 'grep -q "Bypass.*thread vulnerable" /proc/self/status && cat /proc/vmstat'
    holds '.cells | all(.verified) and map(.evidence.ssbd.status) ==
        [["thread vulnerable"], ["thread mitigated"]] and (map(.metrics.drops.center) | sort) == [1, 2]'
}

@test "guests whose output is shown take no turns, unless --slice says so" {
    spectax_exits 0 run --dry-run --json "${GUEST[@]}" --vary pti --output inherit -- true
    holds '.plan.slices == null'
    spectax_exits 0 run --dry-run --json "${GUEST[@]}" --vary pti --output inherit --slice -- true
    holds '.plan.slices != null'
}

@test "guests take turns with their clocks stopped, and each finds its own server's {port}" {
    spectax_exits 0 run --json "${GUEST[@]}" --vary cmdline=a=1,a=2 --ready 'test -e /tmp/up-{port}' \
        --service 'touch /tmp/up-{port}; exec sleep 600' -- sh -c 'test -e /tmp/up-{port} && sleep 1'
    holds '.sliced and (.warning_codes | index("slices-dropped") | not)'
    holds '.cells | length == 2 and all(.metrics.wall.center >= 1)'
}
