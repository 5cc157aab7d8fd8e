#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Real campaigns under Debian 13's systemd, and under a GRUB that reads BLS entries.

load ../support/common
load reboot

setup_file() {
    :
}

# prepare_newer SUITE LOADER SCRIPT
prepare_newer() {
    DISKS+=-$1
    ((EUID != 0)) || "$BATS_TEST_DIRNAME/disks/make-disks" "$DISKS" "$1" "$2"
    prepare "$2" "$3"
}

@test "Debian 13: an inhibitor lock in every boot is named, waited for and overridden" {
    prepare_newer trixie grub "sh hold; systemctl reboot && exit 1; $STUDY --settle 5s --prepare 'sh /opt/test/hold'"
    cat >job/hold <<'END'
systemctl is-active -q backup || systemd-run -q -u backup systemd-inhibit --who=backup --why=nightly sleep 1d
until systemd-inhibit --list | grep -q nightly; do sleep 1; done
END
    run_machine
    went_through_its_cells GRUB
    contains "$(cat disk.out)" 'reboots are now blocked by backup (nightly)'
    # The first reboot's note is in the script's output, and the others are on the console.
    [[ $(cat disk.out disk.console | grep -ac 'the reboot is blocked by backup (nightly)') == 5 ]]
}

@test "GRUB 2.14 with BLS entries: the campaign loads the early initrd, and leaves no trace" {
    prepare_newer sid bls "grep -q 'vmlinuz' /boot/grub/grub.cfg && exit 1; $STUDY"
    echo 'tail -c +$((0x21c + 1)) /sys/kernel/boot_params/data | od -An -N4 -tu4 |
        sed "s/^ */initrd bytes: /"; echo "initrd file: $(stat -c %s /boot/initrd.img-*)"' >job/in-trial
    run_machine
    went_through_its_cells GRUB
    loaded=$(sed -n 's/^initrd bytes: //p' disk.out | sort -u)
    ((loaded >= $(sed -n 's/^initrd file: //p' disk.out | sort -u) + 512))
}
