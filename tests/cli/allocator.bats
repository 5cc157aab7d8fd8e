#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The factor `allocator`, with Debian's three libraries.

load ../support/common

library() {
    PATH=$PATH:/sbin ldconfig -p | awk -v name="$1" 'index($1, name) == 1 { print $NF; exit }'
}

@test "each allocator is found in the map of even the shortest command" {
    spectax_exits 0 run --json --runs 2 --warmup 0 \
        --vary allocator=glibc,jemalloc,tcmalloc,mimalloc -- true
    holds '.cells | all(.verified) and map(.evidence.allocator.true | capture("/lib(?<n>[a-z]+)[^/]*$").n)
        == ["c", "jemalloc", "tcmalloc", "mimalloc"]'
}

@test "the samples have the library, and the baseline has none" {
    spectax_exits 0 run --json --runs 2 --vary allocator --ok-status 0,1 --metric 'maps=(\d+)' \
        -- grep -c jemalloc /proc/self/maps
    holds '.cells | map(.metrics.maps.center > 0) == [false, true]'
}

@test "a path is a level; one that is absent or has no malloc is skipped" {
    cp -L "$(library libmimalloc.so)" mine.so
    spectax_exits 0 run --json --runs 1 \
        --vary "allocator=glibc,$PWD/mine.so,/no/such.so,$(library libz.so.1)" -- true
    holds '(.cells | length == 2 and all(.verified)) and (.skipped | length) == 2'
    holds '.skipped | map(.reason) | any(contains("No such file")) and any(contains("has no malloc"))'
}

@test "a program that the preload cannot reach is refused" {
    echo 'int main(void) { return 0; }' >main.c
    cc -static -o static main.c
    spectax_exits 3 run --vary allocator -- ./static
    says "linked statically"
    spectax_exits 3 run --vary allocator -- env -u LD_PRELOAD true
    says "takes malloc from glibc"
    spectax_exits 3 run --vary allocator syscall
}

@test "an allocator that comes ahead of the wanted one is named" {
    ahead='export LD_PRELOAD='$(library libmimalloc.so)':$LD_PRELOAD'
    spectax_exits 3 run --vary allocator=jemalloc,tcmalloc -- sh -c "$ahead; exec /bin/true"
    says "libmimalloc"
    says "comes ahead of"
}

@test "a child without the allocator makes the cell unverified" {
    spectax_exits 0 run --json --runs 1 --vary allocator -- sh -c 'env -u LD_PRELOAD sleep 0.5; true'
    holds '(.cells | map(.verified)) == [true, false] and (.warnings | any(contains("sleep")))'
}

@test "crossed with another factor it gives an interaction with an interval" {
    spectax_exits 0 run --json --runs 4 --vary allocator --vary n=1,2 -- true '{n}'
    holds '.interactions | any(.headline and .factors == ["allocator", "n"] and .low < .high)'
}

@test "even the shortest static child makes the cell unverified" {
    echo 'int main(void) { return 0; }' >main.c
    cc -static -o static main.c
    spectax_exits 0 run --json --runs 1 --vary allocator -- sh -c './static | cat; /bin/true'
    holds '(.cells | all(.verified | not)) and (.warnings | any(contains("static is linked statically")))'
    spectax_exits 0 run --json --runs 1 --vary allocator -- sh -c '/bin/true | cat; sleep 600 &'
    holds '.cells | all(.verified)'
}
