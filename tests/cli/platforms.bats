#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# Other distributions' kernels, QEMU, package managers and servers, on stand-ins.

load ../support/common

DRY=(run --dry-run --guest --accel tcg)

# A kernel 6.9.1 in the stand-in's /boot, with these drivers built in.
install_kernel() {
    stand_in /proc/sys/kernel/arch x86_64
    stand_in /proc/sys/kernel/osrelease 6.9.1
    stand_in /lib/modules/6.9.1/modules.builtin "$(printf 'kernel/%s.ko\n' virtio_pci virtio_console "$@")"
    mkdir -p "$SPECTAX_ROOT"/{boot,lib/modules/6.9.1/kernel}
    cp "$ROOT/tests/fuzz/image/bzimage" "$SPECTAX_ROOT/boot/vmlinuz-6.9.1"
    export XDG_CACHE_HOME=$PWD/cache
}

# A PATH that has only these programs.
only_programs() {
    mkdir -p bin
    for program; do
        ln -s "$(PATH=$PATH:/usr/sbin type -P "$program")" bin/
    done
}

in_own_mounts() {
    unshare --mount --propagation private true 2>/dev/null || skip "namespaces are not allowed here"
    run --separate-stderr unshare --mount --propagation private sh -ec "$1" "$SPECTAX"
    echo "$output$stderr"
    [[ $status == 0 ]]
}

@test "a kernel without 9p serves a built-in workload, and a command gets one that has it" {
    install_kernel
    spectax_exits 0 "${DRY[@]}" syscall
    prints boot/vmlinuz-6.9.1
    spectax_exits 0 "${DRY[@]}" -- true
    prints debian:linux-image-amd64
    install_kernel 9p 9pnet_virtio overlay
    spectax_exits 0 "${DRY[@]}" -- true
    prints boot/vmlinuz-6.9.1
}

@test "Ubuntu's unreadable kernel is named, and its own package is fetched instead" {
    install_kernel 9p 9pnet_virtio overlay
    stand_in /etc/os-release 'ID=ubuntu\nUBUNTU_CODENAME=noble'
    chmod 0 "$SPECTAX_ROOT/boot/vmlinuz-6.9.1"
    as_user=()
    ((EUID)) || as_user=(setpriv --bounding-set '-dac_override,-dac_read_search')
    run -0 "${as_user[@]}" "$SPECTAX" "${DRY[@]}" syscall
    prints 'only root may read'
    prints debian:linux-image-6.9.1
    rm -f "$SPECTAX_ROOT/boot/vmlinuz-6.9.1"
    spectax_exits 0 "${DRY[@]}" syscall
    prints debian:linux-image-generic
}

@test "RHEL's QEMU is found outside PATH, and its lack of 9p is noticed" {
    install_kernel 9p 9pnet_virtio overlay
    only_programs true
    run -3 env PATH="$PWD/bin" "$SPECTAX" "${DRY[@]}" syscall
    add_program "$SPECTAX_ROOT/usr/libexec/qemu-kvm" "echo \"\$*\" >>'$PWD/asked'"
    run -0 env PATH="$PWD/bin" "$SPECTAX" "${DRY[@]}" syscall
    run -1 env PATH="$PWD/bin" "$SPECTAX" run --guest --accel tcg -- true
    prints 'QEMU has no 9p driver'
    contains "$(cat asked)" -kernel
    lacks "$(cat asked)" -virtfs
}

@test "a kernel's suite and architecture are checked before anything is fetched" {
    export XDG_CACHE_HOME=$PWD/cache
    for name in linux-image-amd64/trixie-backports linux-image-arm64:arm64/sid; do
        spectax_exits 0 "${DRY[@]}" --kernel "debian:$name" syscall || says 'built without'
    done
    for name in linux-image-amd64/ linux-image-amd64/../x 'linux-image-amd64/sid main' linux-image-amd64/a/b; do
        spectax_exits 2 "${DRY[@]}" --kernel "debian:$name" syscall
        says 'the name of a Debian suite'
    done
    [[ ! -e cache ]]
}

@test "guest-cpu needs a guest, its levels, and no --guest-cpu" {
    spectax_exits 3 run --dry-run --vary guest-cpu=host,qemu64 syscall
    says --guest
    spectax_exits 2 "${DRY[@]}" --vary guest-cpu syscall
    says 'guest-cpu=host,qemu64'
    spectax_exits 2 "${DRY[@]}" --vary guest-cpu=EPYC,qemu64 --guest-cpu EPYC syscall
    spectax_exits 2 "${DRY[@]}" --vary guest-cpu=EPYC,qemu64 --vary each syscall
    says 'each=pti,verw'
    spectax_exits 0 "${DRY[@]}" --vary guest-cpu=EPYC,qemu64 syscall
    prints 'Each round takes 2 boots'
}

@test "dnf, pacman and zypper systems are told their own package names" {
    only_programs bash awk dirname
    for manager in 'dnf:glibc-static jansson-devel' 'pacman:libyaml libutf8proc' 'zypper:glibc-devel-static qemu-x86'; do
        add_program "bin/${manager%:*}" 'exit 1'
        run -0 env PATH="$PWD/bin" "$ROOT/scripts/install-packages" build run
        for word in "sudo ${manager%:*}" ${manager#*:}; do
            prints "$word"
        done
        lacks "$output" counterparts
        rm "bin/${manager%:*}"
    done
}

@test "the recipes run PostgreSQL 10's initdb and nginx 1.18 without their newer options" {
    PLACE=$(mktemp -d /tmp/spectax-test-XXXXXX)
    chmod 777 "$PLACE"
    real=(/usr/lib/postgresql/*/bin/initdb)
    add_program "$PLACE/initdb" 'case $* in *--help*) exec touch "$0.asked" ;; *wal-segsize*) exit 1 ;; esac; exec '"${real[-1]}"' "$@"'
    add_program "$PLACE/nginx" 'case " $* " in " -h ") exec touch "$0.asked" ;; *" -e "*) exit 1 ;; esac; exec /usr/sbin/nginx "$@"'
    export PATH=$PLACE:$PATH
    spectax_exits 0 run --runs 1 --warmup 0 --param seconds=1 --param scale=1 --param "initdb=$PLACE/initdb" pgbench
    spectax_exits 0 run --runs 1 --warmup 0 --param seconds=1 nginx
    [[ -e $PLACE/initdb.asked && -e $PLACE/nginx.asked ]]
}

@test "MariaDB's set-up names AppArmor when it fails outside the directories that the profile allows" {
    PLACE=$(mktemp -d /dev/shm/spectax-test-XXXXXX)
    chmod 777 "$PLACE"
    TOOLS=$(mktemp -d /tmp/spectax-test-XXXXXX)
    chmod 755 "$TOOLS"
    add_program "$TOOLS/mariadb-install-db" 'exit 1'
    export PATH=$TOOLS:$PATH
    TMPDIR=$PLACE spectax_exits 1 run mariadb
    says 'TMPDIR=/var/tmp'
    TMPDIR=/tmp spectax_exits 1 run mariadb
    lacks "$stderr" AppArmor
}

teardown() {
    rm -rf "${PLACE:-}" "${TOOLS:-}"
}

@test "--cgroup finds systemd's hierarchy on a machine with only cgroup v1" {
    in_own_mounts 'mount -t tmpfs none /sys/fs/cgroup
        mkdir -p /sys/fs/cgroup/systemd/system.slice/db.service
        yes >/dev/null & echo $! >/sys/fs/cgroup/systemd/system.slice/db.service/cgroup.procs
        trap "kill $!" EXIT
        "$0" estimate --json --duration 0.3s --cgroup /system.slice/db.service'
    holds '.cpu_seconds > 0'
}

@test "hardware counters are off in a virtual machine unless asked for, and cover both types of core" {
    export ASAN_OPTIONS=detect_leaks=0
    opened() {
        in_own_mounts 'mount -t tmpfs none /sys/bus/event_source/devices
            cd /sys/bus/event_source/devices; mkdir cpu_core cpu_atom; echo 4 >cpu_core/type; echo 10 >cpu_atom/type
            strace -f -e trace=perf_event_open -e inject=perf_event_open:retval=999 "$0" run --runs 1 -- true'
    }
    stand_in /proc/cpuinfo 'processor : 0\nflags : fpu hypervisor'
    opened
    lacks "$stderr" PERF_TYPE_HARDWARE
    SPECTAX_COUNTERS=on opened
    says PERF_TYPE_HARDWARE
    stand_in /proc/cpuinfo 'processor : 0\nflags : fpu'
    opened
    says '0x4<<32|PERF_COUNT_HW_CPU_CYCLES'
    says '0xa<<32|PERF_COUNT_HW_CPU_CYCLES'
}
