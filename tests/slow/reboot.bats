#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Campaigns on a Debian machine in QEMU, with its own disk, firmware, boot loader and systemd.
# The guest itself checks that it ends on its first boot line, with its boot files as they were.

load ../support/common
load disks/machine

DISKS=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}/disks
STUDY='spectax run --reboot --yes --vary pti --runs 2 syscall'

setup_file() {
    if ((EUID == 0)); then
        "$BATS_TEST_DIRNAME/disks/make-disks" "$DISKS"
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
    cp "$SPECTAX" job/spectax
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
    holds '.complete and .basis == "measured" and (.cells | length == 2 and all(.verified))
        and (.cells | all(.metrics.wall.n == 2))
        and (.cells | all((.evidence.mechanisms | any(. == "pti")) == (.levels.pti == "on")))'
}

went_through_its_cells() {
    measured_pti
    [[ $(count_boots ' pti=on panic=10 ') == 2 && $(count_boots ' pti=off panic=10 ') == 2 ]]
    [[ $(count_boots '') == 6 ]]
    contains "$(cat disk.out)" "will reboot 5 times through $1"
}

@test "GRUB: the campaign runs unattended and leaves no trace" {
    prepare grub "$STUDY"
    run_machine
    went_through_its_cells GRUB
}

@test "systemd-boot: the campaign runs unattended and leaves no trace" {
    prepare systemd-boot "$STUDY"
    run_machine
    went_through_its_cells systemd-boot
}

@test "LVM: GRUB is refused, and the kexec that is offered runs unattended and leaves no trace" {
    prepare lvm "$STUDY || echo \"refused with \$?\"; test ! -e /var/lib/spectax; $STUDY --kexec"
    run_machine
    contains "$(cat disk.out)" 'refused with 3'
    contains "$(cat disk.out)" 'GRUB cannot clear /boot/grub/grubenv on LVM'
    contains "$(cat disk.out)" 'spectax run --reboot --kexec --vary pti --runs 2 syscall'
    went_through_its_cells kexec
    [[ $(grep -c 'Loading Linux' disk.console) == 1 ]]
}

@test "a power cut loses only the running boot's samples, and leads to the usual boot" {
    prepare grub "$STUDY --warmup 0 --prepare 'sh /opt/test/stall'"
    # The second boot of the second block stalls.
    cat >job/stall <<'END'
touch "/opt/test/boot-$(cat /proc/sys/kernel/random/boot_id)"
sync
set -- /opt/test/boot-*
if [ $# = 4 ]; then
    echo 'cut the power' >/dev/ttyS1
    sleep 1000
fi
END
    start_machine disk job
    timeout 1200 sh -c 'until grep -qs "^cut the power" disk.out; do sleep 1; done'
    kill -9 "$MACHINE"
    wait "$MACHINE" || true
    run_machine
    measured_pti
    holds '.warnings | any(test("a boot with pti=o(n|ff) was cut short"))'
    contains "$(grep -a 'Booting `' disk.console | sed -n 6p)" Debian
    [[ $(count_boots spectax.trial) == 5 && $(grep -c '"record":"boot"' result) == 4 ]]
}

@test "a boot that panics is tried three times, and skipped" {
    prepare grub 'spectax run --reboot --yes --settle 5s --vary "cmdline=default,init=/nothing,a.b=\$c;d" --runs 1 syscall'
    run_machine
    holds '.complete and (.cells | length == 2 and all(.verified))
        and (.skipped | length == 1 and (.[0].reason | test("init=/nothing did not come up, 3 times")))'
    [[ $(grep -c 'Kernel panic' disk.console) == 3 ]]
}

@test "kernels and a knob vary together, and the workload runs as the user who asked" {
    prepare grub 'cd /home/tester
        SUDO_UID=1234 SECRET=hunter2 spectax run --reboot --change-system --yes --settle 5s --vary smt --runs 1 \
            --vary "kernel=$(ls /usr/lib/modules | paste -sd ,)" --metric "uid=uid=([0-9]+)" \
            --metric "cpus=cpus=([0-9]+)" --setup "echo up >>log" --cleanup "echo down >>log" -- \
            sh -c "test \$SECRET && test ! -w /var/lib/spectax && echo uid=\$(id -u) cpus=\$(nproc)"'
    echo 'test "$(xargs </home/tester/log)" = "up down"; test -z "$(find /home/tester ! -user tester)"' >job/finish
    run_machine -smp 2,threads=2
    holds '.complete and (.cells | length == 4 and all(.verified and .metrics.uid.center == 1234
        and .evidence.kernel == .levels.kernel
        and .metrics.cpus.center == (if .levels.smt == "on" then 2 else 1 end)))'
    [[ $(count_boots spectax.trial) == 2 ]]
}

@test "--vary each ranks the mechanisms of the real machine" {
    prepare lvm 'spectax run --reboot --kexec --yes --settle 5s --vary each --runs 1 syscall'
    run_machine
    holds '.complete and (.cells | all(.verified)) and ([.ranking[].mechanism] | contains(["retpoline", "verw"]))'
}

@test "restore aborts a campaign from inside a trial boot" {
    prepare systemd-boot "$STUDY --settle 5s --prepare 'touch /run/sampling; sleep 1000'"
    echo 'until test -f /run/sampling; do sleep 1; done; spectax status >/dev/null; spectax restore --reboot' >job/in-trial
    run_machine
    holds '.complete == false'
    contains "$(cat disk.out)" 'a campaign is under way'
    contains "$(cat result)" "aborted by 'spectax restore'"
    [[ $(count_boots '') == 3 ]]
}
