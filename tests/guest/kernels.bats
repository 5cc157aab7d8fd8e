#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Other kernels, architectures and boot lines. Debian's 686-pae and arm64 kernels are fetched once.

load ../support/common
load ../support/kernel_trees

GUEST=(--guest --accel tcg)

# bats test_tags=slow
@test "pti is verified on 32-bit PAE and arm64, each against its own baseline" {
    architectures=$(dpkg --print-foreign-architectures)
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --warmup 0 --vary pti --param loops=1 \
        --param kernel=debian:linux-image-686-pae,debian:linux-image-arm64 messaging
    holds '.cells | all(.verified and (.evidence.mechanisms | any(. == "pti")) == (.levels.pti == "on"))'
    holds '[.cells[] | select(.metrics.time.verdict == "baseline") | .evidence.arch] == ["i686", "aarch64"]'
    [[ $(dpkg --print-foreign-architectures) == "$architectures" ]]
}

# bats test_tags=slow
@test "smt gets two threads a core, and a warning under emulation" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --vary smt syscall
    holds '.cells | all(.verified) and map([.levels.smt, .evidence.cpus]) == [["on", 2], ["off", 1]]'
    holds '.warnings | any(contains("smt") and contains("emulation"))'
}

# bats test_tags=slow
@test "a boot that panics, or a level that is not reached, is skipped and the others go on" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 \
        --vary 'cmdline=,nopti no_such_word,rdinit=/none panic=0' syscall
    holds '.cells | all(.verified) and map(.evidence.mechanisms | any(. == "pti")) == [true, false]'
    holds '.skipped | length == 1 and (.[0].reason | contains("panicked") and contains("Unable to mount root"))'
    holds '.warnings | any(contains("no_such_word"))'
}

# bats test_tags=slow
@test "kernels that cannot boot are skipped, and a build tree without a share gets copies" {
    make_build_tree tree '9p|virtiofs'
    make_build_tree mute virtio_console
    head -c 100000 "$IMAGE" >short
    mkdir bin data
    echo staged >data/file
    echo unseen >other
    for tool in qemu-system-x86_64 xz mke2fs ldd cat; do
        ln -s "$(PATH=$PATH:/usr/sbin command -v $tool)" bin
    done
    run -0 --separate-stderr env PATH="$PWD/bin" "$SPECTAX" run "${GUEST[@]}" --runs 1 --warmup 0 \
        --param kernel=other,short,mute,debian:linux-image-arm64,tree --stage data --ok-status 1 \
        --output inherit -o result -- cat data/file other
    prints $'staged\n'
    lacks "$output" unseen
    says "only the command"
    spectax_exits 0 report --json result
    holds '(.cells | length == 1) and (.skipped | map(.reason)
        | (.[0] | contains("not a Linux kernel")) and (.[1] | contains("truncated"))
        and (.[2] | contains("no virtio_console driver")) and (.[3] | contains("qemu-system-aarch64")))'
    spectax_exits 2 run "${GUEST[@]}" --vary "kernel=$IMAGE,absent" syscall
    says "No such file"
}
