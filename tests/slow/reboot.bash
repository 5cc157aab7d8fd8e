# shellcheck shell=bash disable=SC2016,SC2154,SC2034
# Campaigns on a Debian machine in QEMU, with its own disk, firmware, boot loader and systemd.
# The guest itself checks that it ends on its first boot line, with its boot files as they were.

load disks/machine

DISKS=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}/disks
STUDY='spectax run --reboot --yes --vary pti --runs 2 syscall'

setup_file() {
    if ((EUID == 0)); then
        "$BATS_TEST_DIRNAME/disks/make-disks" "$DISKS" bookworm grub systemd-boot lvm
    fi
}

teardown() {
    [[ -z ${MACHINE:-} ]] || kill -9 "$MACHINE"
}

# prepare DISK SCRIPT: the script runs in the first boot.
prepare() {
    [[ -f $DISKS/$1.img ]] || skip "building the disks needs root, for debootstrap"
    cp --sparse=always "$DISKS/$1.img" disk
    [[ $1 != systemd-boot ]] || cp /usr/share/OVMF/OVMF_VARS_4M.fd disk.vars
    mkdir job
    copy_static_spectax job
    cp "$BATS_TEST_DIRNAME/disks/watch-campaign" job/script
    echo "$2" >job/start
}

# Runs the machine until it powers off, and leaves the report in $output.
run_machine() {
    start_machine disk job "$@"
    await_machine disk
    sed -n 's/^record: //p' disk.out >result
    [[ ! -s result ]] || spectax_exits 0 report --json result
}

count_boots() {
    grep -c "^boot: .*$1" disk.out || true
}

measured_pti() {
    holds '.complete and .basis == "emulated" and (.cells | length == 2 and all(.verified))
        and (.cells | all(.metrics.wall.n == 2))
        and (.cells | all((.evidence.mechanisms | any(. == "pti")) == (.levels.pti == "on")))'
}

went_through_its_cells() {
    measured_pti
    [[ $(count_boots ' pti=on panic=10 ') == 2 && $(count_boots ' pti=off panic=10 ') == 2 ]]
    [[ $(count_boots '') == 6 ]]
    contains "$(cat disk.out)" "will reboot 5 times through $1"
}
