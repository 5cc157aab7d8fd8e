# shellcheck shell=bash
# A Debian machine in QEMU, with a real disk, firmware and boot loader. It has no network.
# In every boot it unpacks a folder of ours at /opt/test and runs `script` there.

# start_machine DISK FOLDER [QEMU OPTION...]: sets MACHINE to QEMU's process id. The console is
# added to DISK.console, and the script's output to DISK.out. With DISK.vars, the firmware is UEFI.
start_machine() {
    local disk=$1 folder=$2 firmware=()
    shift 2
    tar -C "$folder" -chf "$disk.tar" .
    if [[ -f $disk.vars ]]; then
        firmware=(-drive 'if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.fd'
            -drive "if=pflash,format=raw,file=$disk.vars")
    fi
    qemu-system-x86_64 -machine q35 -accel tcg -cpu Haswell -m 512 -nodefaults -display none \
        -chardev "file,id=console,append=on,path=$disk.console" -serial chardev:console \
        -chardev "file,id=out,append=on,path=$disk.out" -serial chardev:out \
        -drive "file=$disk,format=raw,if=virtio" \
        -drive "file=$disk.tar,format=raw,if=virtio,readonly=on" \
        "${firmware[@]}" "$@" 2>>"$disk.console" 3>&- &
    MACHINE=$!
}

# The machine's Debian need not have this one's libraries.
copy_static_spectax() {
    # shellcheck disable=SC2154
    make -s -C "$ROOT" static >/dev/null
    cp "$ROOT/build-static/spectax" "$1/"
}

# await_machine DISK: it must power off, and its script must have said that it passed.
await_machine() {
    timeout 1800 tail --pid="$MACHINE" -f /dev/null || kill -9 "$MACHINE"
    wait "$MACHINE" || true
    MACHINE=
    grep -q '^script passed' "$1.out" && return
    tail -n 30 "$1.console"
    tail -n 100 "$1.out"
    return 1
}

# Makes the Debian in ./root run the test's script, and little else.
configure_root() {
    local units=root/etc/systemd/system

    cp -r "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/etc" root/
    mkdir -p root/efi root/opt/test
    ln -sf ../test-script.service $units/multi-user.target.wants/
    ln -sf ../test-mounts.service $units/sysinit.target.wants/
    # Each of these costs seconds in every emulated boot, and udev's waits time out on a busy host.
    mkdir -p $units-generators
    for generator in root/usr/lib/systemd/system-generators/*; do
        ln -sf /dev/null "$units-generators/${generator##*/}"
    done
    for unit in root/usr/lib/systemd/system/{sysinit,multi-user}.target.wants/* \
        systemd-udevd-{control,kernel}.socket timers.target e2scrub_reap.service modprobe@.service \
        {lvm2-monitor,blk-availability,systemd-pstore,systemd-remount-fs}.service; do
        [[ $unit == */systemd-journald.service ]] || ln -sf /dev/null "$units/${unit##*/}"
    done
    grep -q '^tester:' root/etc/passwd || useradd --prefix "$PWD/root" -m -u 1234 tester
}
