#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# More kernels and longer runs than `make check` has time for. It needs Debian 12's packages.

load ../support/common

GUEST=(--guest --accel tcg)

@test "with no kernel at hand, Debian's is fetched once, and it says so" {
    stand_in /proc/sys/kernel/arch x86_64
    export XDG_CACHE_HOME=$PWD/cache
    spectax_exits 0 run "${GUEST[@]}" --runs 1 syscall
    says "fetching Debian's linux-image-amd64"
    spectax_exits 0 run "${GUEST[@]}" --runs 1 syscall
    lacks "$stderr" fetching
}

@test "pti makes a staged find worse" {
    spectax_exits 0 run --json "${GUEST[@]}" --vary pti --runs 4 --stage /usr/include \
        -- find /usr/include -name x
    holds '(.cells | all(.verified)) and .effects[0].verdict == "worse"'
}

@test "Linux 6.12, whose modules are compressed, skips pti=on under mitigations=off" {
    mkdir data
    spectax_exits 0 run --json "${GUEST[@]}" --kernel debian:linux-image-6.12-amd64 --runs 1 \
        --stage data --vary mitigations --vary pti syscall
    holds '.cells | length == 3 and all(.verified and (.evidence.kernel | startswith("6.12")))'
    holds '.skipped | map(.levels) == [{mitigations: "off", pti: "on"}]'
}

@test "a .deb is a kernel, and one without 9p is refused" {
    export XDG_CACHE_HOME=$PWD/cache
    apt-get download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')"
    spectax_exits 3 run "${GUEST[@]}" --kernel ./*.deb syscall
    says "has no 9p"
    spectax_exits 3 run "${GUEST[@]}" --kernel debian:linux-image-none syscall
    says "offer no linux-image-none"
}

@test "a boot that stays silent is tried once more" {
    start_spectax run "${GUEST[@]}" --runs 1 syscall
    eventually pgrep -P "$PID" qemu >qemu.pid
    kill -STOP "$(cat qemu.pid)"
    await_spectax 0
    says "once more"
}

@test "factors --guest boots each level" {
    spectax_exits 0 factors --json "${GUEST[@]}"
    holds '.factors | map_values(.available) | .pti and .retpoline and .mitigations and (.ssbd | not)'
}
