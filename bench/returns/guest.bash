# shellcheck shell=bash disable=SC2034
# A guest whose kernel's returns are counted, for bench/return-table and bench/estimate-count.

SOURCES=$ROOT/bench/returns
# Its line of releases lies between the oldest and the newest that are in common use.
KERNEL=debian:linux-image-6.12-amd64
MARKS=$WORK/marks
GUEST_ROOT=$WORK/root

# Prints why the guest cannot run here, if it cannot.
guest_obstacle() {
    local version
    version=$(qemu-system-x86_64 --version 2>/dev/null | grep -om1 '[0-9][0-9.]*' | head -1) || true
    if [[ $(uname -m) != x86_64 ]]; then
        echo "it counts x86-64 instructions"
    elif ((EUID != 0)); then
        echo "it needs root, because a guest's commands run as the same user and must mount and use BPF"
    elif [[ ! $version =~ ^[678]\. ]]; then
        echo "its plugin is written for the interface of QEMU 6 to 8, and this machine has ${version:-no QEMU}"
    fi
}

# add_arguments PROGRAM ARGUMENT...: puts a wrapper first on PATH.
add_arguments() {
    local path
    path=$(PATH=$PATH:/usr/sbin command -v "$1")
    printf '#!/usr/bin/env bash\nexec %q "$@" %s\n' "$path" "$(printf '%q ' "${@:2}")" >"$WORK/bin/$1"
    chmod +x "$WORK/bin/$1"
}

guest_prepare() {
    cc -O2 -shared -fPIC -o "$WORK/plugin.so" "$SOURCES/plugin.c"
    mkdir -p "$WORK/bin" "$GUEST_ROOT"/{dev,etc,proc,run,sys,tmp,usr/{bin,lib,lib64,sbin}}
    ln -s usr/{bin,lib,lib64,sbin} "$GUEST_ROOT"
    cp /etc/{ld.so.cache,passwd,group} "$GUEST_ROOT/etc"
    # With -icount the guest's clock advances 1 ns for each instruction, so it has about as many
    # timer ticks for its work as hardware has, however busy the host is.
    add_arguments qemu-system-x86_64 -icount shift=0 -plugin "$WORK/plugin.so,log=$MARKS"
    # spectax stages without a journal, but real disks have one, and ext4 takes other paths then.
    add_arguments mke2fs -O has_journal
    PATH=$WORK/bin:$PATH
}

# guest_install PROGRAM...: copies programs and their libraries into the guest's root directory,
# which is on ext4, so that no work goes to the file system that shares the host's files.
guest_install() {
    local file
    { printf '%s\n' "$@" && { ldd "$@" || true; } | grep -oP '\s\K/\S+(?= \(0x)'; } | sort -u |
        while read -r file; do
            install -D "$file" "$GUEST_ROOT$file"
        done
}

# guest_spectax COMMAND ARGUMENT...
guest_spectax() {
    "$SPECTAX" "$1" --guest --accel tcg --kernel "$KERNEL" --param mitigations=off \
        --stage "$GUEST_ROOT" "${@:2}" 2>"$WORK/log" || { cat "$WORK/log" >&2 && return 1; }
}
