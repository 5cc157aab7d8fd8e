#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Real units and containers get their names, on a Debian in QEMU with systemd, podman and Docker.

load ../support/common
load disks/machine

DISK=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}/containers

setup_file() {
    if ((EUID == 0)); then
        "$BATS_TEST_DIRNAME/disks/make-container-disk" "$DISK"
    fi
}

teardown() {
    [[ -z ${MACHINE:-} ]] || kill -9 "$MACHINE"
}

# boot [KERNEL PARAMETER]: starts the services, and runs spectax on them.
boot() {
    [[ -f $DISK/disk.img ]] || skip "building the disk needs root, for debootstrap"
    cp --sparse=always "$DISK/disk.img" disk
    mkdir job
    copy_static_spectax job
    cp "$BATS_TEST_DIRNAME/disks/watch-containers" job/script
    start_machine disk job -m 1024 -kernel "$DISK/vmlinuz" -initrd "$DISK/initrd.img" -no-reboot \
        -append "root=/dev/vda rw console=ttyS0 no_timer_check cryptomgr.notests quiet apparmor=0 panic=-1 ${1:-}"
    await_machine disk
}

# Leaves in $output what the guest printed under this label.
answer() {
    output=$(sed -n "s/^$1: //p" disk.out)
}

is_named() {
    answer machine
    holds ".services | any(.kind == \"$1\" and .name == \"$2\" and .cpu_seconds > 0)"
}

targets_are_found() {
    answer unit
    holds '.subject == "unit busy-job@one.service" and .cpu_seconds > 0'
    answer name
    holds '.subject == "container shop" and .cpu_seconds > 0'
    answer id
    holds '.subject == "container cache" and .cpu_seconds > 0'
    answer mistyped
    holds '.error | .kind == "usage" and (.hint | contains("shop"))'
}

all_are_named() {
    is_named unit busy-job@one.service
    is_named container shop
    is_named container once
    is_named container cache
    is_named container my-box
    targets_are_found
}

@test "units and containers are named and found under cgroup v2" {
    boot
    all_are_named
    is_named container blog
}

@test "units and containers are named and found under cgroup v1" {
    boot systemd.unified_cgroup_hierarchy=0
    all_are_named
}
