#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Every recipe that starts its own work, in guests with and without pti.

load ../support/common

in_guests() {
    spectax_exits 0 run --json --guest --accel tcg --vary pti --runs 2 "$@"
    holds '.complete and .basis == "emulated" and .skipped == []'
    holds '.headline as $name | .cells | all(.verified and .metrics[$name].center > 0)'
}

@test "pgbench" {
    in_guests pgbench
}

@test "nginx" {
    in_guests nginx
}

@test "mariadb, crossed with its allocator" {
    in_guests --vary allocator=glibc,jemalloc mariadb
    holds '.interactions | any(.headline and .low < .high)'
}

@test "redis" {
    in_guests redis
}

@test "build" {
    make_c_project
    in_guests --param tree=project build
}
