#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --reboot with other distributions' boot files and newer systemd, on a stand-in root.

load ../support/common
load ../support/boot_machine

CAMPAIGN=(run --reboot --yes --settle 1ms -o result --vary pti --runs 1 -- true)

# Like systemd 257 with a lock in block mode.
hold_inhibitor() {
    add_tool systemctl 'case $* in
        is-system-running) echo running ;;
        "start reboot.target"*) echo reboot >$root/restarting ;;
        *reboot) echo "Access denied due to active block inhibitor" >&2; exit 1 ;;
        esac'
    add_tool busctl "echo '{\"type\":\"a(ssssuu)\",\"data\":[[[\"sleep\",\"player\",\"music\",\"block\",0,8],
        [\"shutdown:sleep\",\"backup\",\"nightly\",\"block\",0,9],[\"shutdown\",\"apt\",\"updates\",\"delay\",0,7]]]}'"
}

set_efi_variable() {
    mkdir -p "$SPECTAX_ROOT/sys/firmware/efi/efivars"
    { printf '\6\0\0\0' && printf %s "$2" | iconv -t UTF-16LE; } \
        >"$SPECTAX_ROOT/sys/firmware/efi/efivars/$1-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
}

@test "an inhibitor lock is named before consent, and does not keep the machine in a trial boot" {
    make_machine
    hold_inhibitor
    spectax_exits 0 "${CAMPAIGN[@]}"
    says 'now blocked by backup (nightly) spectax: an inhibitor lock delays a reboot only'
    keep_booting
    left_no_trace
    is_in_usual_boot
    [[ $(grep -c 'blocked by backup (nightly); it will be forced' journal) == 2 ]]
}

@test "stopping the service while it waits for an inhibitor still leaves the trial boot" {
    make_machine
    spectax_exits 0 run --reboot --yes --settle 3s -o result --vary pti --runs 1 -- true
    hold_inhibitor
    boot unitless
    env -i "SPECTAX_ROOT=$SPECTAX_ROOT" "$SPECTAX_ROOT$STATE/spectax" campaign --step >journal 2>&1 3>&- &
    eventually grep -q 'will be forced' journal
    kill $!
    wait $! || true
    [[ -e $SPECTAX_ROOT/restarting ]]
}

@test "a trial boot is left even if the cause of the refusal is unknown" {
    make_machine
    spectax_exits 0 "${CAMPAIGN[@]}"
    hold_inhibitor
    rm "$SPECTAX_ROOT/usr/bin/busctl"
    keep_booting
    is_in_usual_boot
    contains "$(cat journal)" 'refused: Access denied'
}

@test "a disk on LUKS gets a warning in the dry run and before the question" {
    make_machine
    stand_in /sys/dev/block/253:1/dm/uuid CRYPT-PLAIN-swap
    spectax_exits 0 run --dry-run --reboot --vary pti -- true
    lacks "$stderr" LUKS
    stand_in /sys/dev/block/253:0/dm/uuid CRYPT-LUKS2-0123-root
    spectax_exits 0 run --dry-run --reboot --vary pti -- true
    says 'passphrase'
    spectax_exits 3 run --reboot --vary pti -- true </dev/null
    says 'TPM'

    rm -r "$SPECTAX_ROOT/sys/dev/block"
    sed -i 's,/dev/mapper/root,/dev/mapper/luks-0123,' "$SPECTAX_ROOT/proc/self/mountinfo"
    spectax_exits 0 run --dry-run --reboot --vary pti -- true
    says 'passphrase'
}

@test "a dry run shows the plan, and then why this machine cannot reboot" {
    make_machine
    rm -r "$SPECTAX_ROOT/run/systemd"
    spectax_exits 3 run --dry-run --reboot --vary pti -- true
    prints '2 configurations'
    says 'would reboot 7 times'
    says '--reboot needs systemd'
    lacks "$stderr" 'no configuration exposes'
    spectax_exits 3 run --json --dry-run --reboot --vary pti -- true
    holds '.error.message | contains("needs systemd")'
}

@test "an Ubuntu cloud image's trial has an initrd if this boot had one" {
    for case in :true ' panic=-1:false'; do
        make_machine
        sed -i 's|^\tlinux .*|\tif [ "${initrdfail}" = 1 ]; then\n&|; s|^\tinitrd .*|&\nelse\nlinux /vmlinuz-6.1 ro panic=-1\nfi\ninitrdfail|' \
            "$GRUB/grub.cfg"
        come_up "$USUAL_LINE${case%:*}"
        spectax_exits 0 "${CAMPAIGN[@]}"
        contains "$(cat "$GRUB/custom.cfg")" "if ${case#*:}; then"
        boot
        contains "$(cat "$GRUB/custom.cfg")" "if ${case#*:}; then"
        [[ $(head -n 1 boots) == *panic=10* && $(head -n 1 boots) != *panic=10*panic=-1* ]]
        rm -r "$SPECTAX_ROOT" result boots
    done
}

@test "a script that an earlier distribution left in the EFI partition is passed over" {
    make_machine bls
    mkdir -p "$SPECTAX_ROOT/sys/firmware/efi"
    stand_in /etc/os-release 'NAME="Rocky Linux"\nID="rocky"'
    stand_in /boot/efi/EFI/almalinux/grub.cfg "$(cat "$GRUB/grub.cfg")"
    stand_in /boot/efi/EFI/centos/grub.cfg "menuentry 'CentOS' {\n\tlinuxefi /vmlinuz-3.10 ro\n}"
    spectax_exits 0 "${CAMPAIGN[@]}"
    [[ -e $GRUB/custom.cfg && -z $(find "$SPECTAX_ROOT/boot/efi" -name custom.cfg) ]]
}

@test "Oracle Linux's script in the EFI partition wins over a copy in /boot" {
    make_machine bls
    mkdir -p "$SPECTAX_ROOT/sys/firmware/efi"
    stand_in /etc/os-release 'NAME="Oracle Linux Server"\nID="ol"'
    cp -r "$GRUB" efi
    mkdir -p "$SPECTAX_ROOT/boot/efi/EFI"
    mv efi "$SPECTAX_ROOT/boot/efi/EFI/redhat"
    spectax_exits 0 "${CAMPAIGN[@]}"
    [[ -e $SPECTAX_ROOT/boot/efi/EFI/redhat/custom.cfg && ! -e $GRUB/custom.cfg ]]
}

@test "Pop!_OS's entry, which names no release, is found by its image or as the selected one" {
    make_machine
    set_efi_variable LoaderInfo 'systemd-boot 249'
    add_tool bootctl true
    stand_in /boot/efi/loader/entries/Pop_OS-current.conf 'title Pop!_OS\nlinux /EFI/Pop_OS-1/vmlinuz.efi'
    stand_in /boot/efi/EFI/Pop_OS-1/vmlinuz.efi unknown
    dry=(run --dry-run --reboot --vary pti -- true)
    spectax_exits 3 "${dry[@]}"
    set_efi_variable LoaderEntrySelected Pop_OS-current.conf
    spectax_exits 0 "${dry[@]}"
    # An upgrade has replaced the running kernel's image.
    cp "$ROOT/tests/fuzz/image/bzimage" "$SPECTAX_ROOT/boot/efi/EFI/Pop_OS-1/vmlinuz.efi"
    spectax_exits 3 "${dry[@]}"
    spectax_exits 0 run --dry-run --reboot --param kernel=6.9.1 --vary pti -- true
}
