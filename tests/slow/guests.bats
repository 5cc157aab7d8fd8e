#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# Guests' options, shares and faults: the boots that tests/guest has no time for.

load ../support/common
load ../support/kernel_trees

GUEST=(--guest --accel tcg)

@test "file work on the share gets a warning, and staged it does not" {
    mkdir files
    (cd files && seq 300 | xargs mkdir)
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 -- find files -name x
    holds '.warnings | any(contains("--stage"))'
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --stage files -- find files -name x
    holds '.warnings | all(contains("--stage") | not)'
}

@test "where the prctl is refused, it exits 3 and names a CPU model that works" {
    spectax_exits 3 run --guest --accel tcg --vary ssbd -o result syscall
    says "--guest-cpu EPYC"
    [[ ! -e result ]]
}

@test "pti is verified on x86-64, 32-bit PAE and arm64, each against its own baseline" {
    architectures=$(dpkg --print-foreign-architectures)
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --warmup 0 --vary pti --param loops=1 \
        --param "kernel=$AMD64,debian:linux-image-686-pae,debian:linux-image-arm64" messaging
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
    holds '.heat_maps[0] | .left_out_of_mean == ["poll", "udp_filter", "gather"]
        and (.columns[] | select(.name == "pti") | .operations | length == 20 and .null.cost > 0)'
    spectax_exits 0 report result
    prints "geometric mean"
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

@test "too little memory is named" {
    spectax_exits 1 run "${GUEST[@]}" --guest-memory 80M --boot-timeout 20s syscall
    says "with only 80 MiB"
    says "--guest-memory"
}

@test "a kernel that dies during a sample is skipped, and the others go on" {
    ((EUID == 0)) || skip "only root can make the guest's kernel panic"
    # The trigger is written only below a guest's agent, which is PID 1 there.
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --warmup 0 --param cmdline=default,frail=1 -- sh -c \
        '[ "$PPID" = 1 ] && grep -q spectax-agent /proc/1/comm && grep -q frail /proc/cmdline &&
        echo c >/proc/sysrq-trigger; true'
    holds '.complete and (.cells | length == 1) and (.skipped[0].reason | contains("panicked"))'
}
