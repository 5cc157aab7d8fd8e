#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Other kernels, architectures and boot lines. Debian's 686-pae and arm64 kernels are fetched once.

load ../support/common

GUEST=(--guest --accel tcg)
AMD64=debian:linux-image-amd64

# Sets $IMAGE and $MODULES to those of Debian's kernel.
find_kernel() {
    [[ -d $XDG_CACHE_HOME/spectax/kernels/${AMD64#*:} ]] ||
        spectax_exits 0 run "${GUEST[@]}" --kernel $AMD64 --runs 1 syscall
    IMAGE=$(echo "$XDG_CACHE_HOME/spectax/kernels/${AMD64#*:}"/boot/vmlinuz-*)
    MODULES=$(dirname "$(find "${IMAGE%/boot/*}" -name modules.builtin)")
}

# Lays that kernel out as `make` leaves it, in ./$1, without the modules that match $2.
make_build_tree() {
    find_kernel
    mkdir -p "$1/arch/x86/boot"
    cp "$IMAGE" "$1/arch/x86/boot/bzImage"
    grep -vE "$2" "$MODULES/modules.builtin" >"$1/modules.builtin"
    (cd "$MODULES" && find kernel -name '*.ko*') | grep -E 'virtio|9p|fs/|crc' | grep -vE "$2" |
        while read -r module; do
            name=$(basename "${module%.ko*}")
            ln -s "$MODULES/$module" "$1/$name.ko"
            echo "$name.o"
        done >"$1/modules.order"
}

@test "pti is verified on x86-64, 32-bit PAE and arm64, each against its own baseline" {
    architectures=$(dpkg --print-foreign-architectures)
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --warmup 0 --vary pti --param loops=1 \
        --param kernel=$AMD64,debian:linux-image-686-pae,debian:linux-image-arm64 messaging
    holds '.cells | all(.verified and (.evidence.mechanisms | any(. == "pti")) == (.levels.pti == "on"))'
    holds '[.cells[] | select(.metrics.time.verdict == "baseline") | .evidence.arch]
        == ["x86_64", "i686", "aarch64"]'
    [[ $(dpkg --print-foreign-architectures) == "$architectures" ]]
}

@test "an arm64 guest runs a static command, and refuses this machine's programs" {
    aarch64-linux-gnu-gcc -static -x c -o hello - <<<'int puts(const char *); int main(void) { puts("hello"); }'
    spectax_exits 0 run --guest --kernel debian:linux-image-arm64 --runs 1 --warmup 0 --output inherit -- ./hello
    prints hello
    spectax_exits 3 run --guest --kernel debian:linux-image-arm64 -- true
    says "not a program for arm64"
}

@test "each turns off every running mechanism in turn, and maps the suite against them" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --vary each --param milliseconds=10 -o result suite
    holds '(.cells | all(.verified)) and .cells[0].evidence.mechanisms == [] and .skipped == []'
    holds '.ranking | map(.mechanism) | contains(["pti", "verw", "retpoline"])'
    holds '.warnings | any(contains("retpoline also switches rsb-fill"))'
    holds '.heat_maps[0] | .left_out_of_mean == []
        and (.columns[] | select(.name == "pti") | .operations | length == 20 and .null.cost > 0)'
    spectax_exits 0 report result
    prints "geometric mean"
}

@test "smt gets two threads a core, and a warning under emulation" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --vary smt syscall
    holds '.cells | all(.verified) and map([.levels.smt, .evidence.cpus]) == [["on", 2], ["off", 1]]'
    holds '.warnings | any(contains("smt") and contains("emulation"))'
}

@test "a guest gets the CPUs, memory and network that were asked for" {
    cpus=$(taskset -cp $$ | sed 's/.*: //')
    # The guest reports to this test's own server, and waits until the server has looked at QEMU.
    python3 - <<'END' 3>&- &
import glob, os, socket
server = socket.create_server(("127.0.0.1", 0))
server.settimeout(600)
open("port", "w").write(str(server.getsockname()[1]))
guest, _ = server.accept()
said = guest.makefile().readline()
for thread in glob.glob("/proc/%s/task/*" % open("qemu.pid").read().strip()):
    if open(thread + "/comm").read().startswith("CPU "):
        said += "%d " % len(os.sched_getaffinity(int(os.path.basename(thread))))
open("seen", "w").write(said)
END
    eventually test -s port
    start_spectax run "${GUEST[@]}" --runs 1 --warmup 0 --vcpus 2 --cpus "$cpus" --guest-memory 512M \
        --guest-network -- bash -c 'exec 3<>"/dev/tcp/10.0.2.2/$0"
        read -r _ kib _ </proc/meminfo; echo "$(nproc) $((kib >> 18))" >&3; cat <&3' "$(cat port)"
    eventually pgrep -P "$PID" qemu >qemu.pid
    await_spectax 0
    eventually test -s seen
    [[ $(cat seen) == $'2 1\n1 1 ' ]]
}

@test "a build tree without 9p or virtiofs gets the command, its libraries and staged files" {
    make_build_tree tree '9p|virtiofs'
    mkdir data
    echo staged >data/file
    echo unseen >other
    spectax_exits 0 run "${GUEST[@]}" --kernel tree --runs 1 --warmup 0 --stage data --ok-status 1 \
        --output inherit -- cat data/file other
    prints staged
    lacks "$output" unseen
    says "only the command"
}

@test "without 9p, root gets virtiofs, and even the guest's root cannot write through it" {
    unshare -m true || skip "virtiofsd needs root, and a mount namespace"
    make_build_tree tree 9p
    echo host >file
    spectax_exits 0 run "${GUEST[@]}" --kernel tree --runs 1 --warmup 0 --output inherit -- sh -ec \
        '[ "$PPID" = 1 ]; cat file; mkdir mine; mount -t virtiofs host mine; mount -o remount,rw mine
        echo guest >"mine$PWD/file" || echo refused'
    prints $'host\n'
    prints refused
    [[ $(cat file) == host ]]
}

@test "a boot that panics, or a level that is not reached, is skipped and the others go on" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 \
        --vary 'cmdline=,nopti no_such_word,rdinit=/none panic=0' syscall
    holds '.cells | all(.verified) and map(.evidence.mechanisms | any(. == "pti")) == [true, false]'
    holds '.skipped | length == 1 and (.[0].reason | contains("panicked") and contains("Unable to mount root"))'
    holds '.warnings | any(contains("no_such_word"))'
}

@test "a file that is no kernel, or one that lacks a driver, is skipped" {
    make_build_tree tree virtio_console
    echo text >notes
    head -c 100000 "$IMAGE" >short
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --param "kernel=notes,short,tree,$IMAGE" syscall
    holds '(.cells | length == 1) and (.skipped | map(.reason)
        | (.[0] | contains("not a Linux kernel")) and (.[1] | contains("cut off"))
        and (.[2] | contains("no virtio_console driver")))'
    spectax_exits 2 run "${GUEST[@]}" --vary "kernel=$IMAGE,absent" syscall
    says "No such file"
}

@test "a kernel whose QEMU is missing is skipped" {
    find_kernel
    mkdir bin
    ln -s "$(command -v qemu-system-x86_64)" "$(command -v xz)" bin
    run --separate-stderr env PATH="$PWD/bin" "$SPECTAX" run --json "${GUEST[@]}" --runs 1 \
        --param "kernel=debian:linux-image-arm64,$IMAGE" syscall
    holds '(.cells | length == 1) and (.skipped[0].reason | contains("qemu-system-aarch64"))'
}

@test "too little memory is named" {
    spectax_exits 1 run "${GUEST[@]}" --guest-memory 80M --boot-timeout 20s syscall
    says "with only 80 MiB"
    says "--guest-memory"
}
