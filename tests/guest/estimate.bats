#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Calibrating, counting and sampling inside emulated guests.

load ../support/common

GUEST=(--guest --accel tcg)

# The kernels are shared, and the calibrations are not.
use_own_cache() {
    mkdir -p "$XDG_CACHE_HOME/spectax/kernels" cache/spectax
    ln -s "$XDG_CACHE_HOME/spectax/kernels" cache/spectax/kernels
    export XDG_CACHE_HOME=$PWD/cache
}

# bats test_tags=slow
@test "a guest is calibrated, and then PTI is estimated in it and never outside" {
    use_own_cache
    spectax_exits 0 calibrate "${GUEST[@]}" --runs 1 --param milliseconds=50 -o calibration
    says "use this calibration for pti"

    spectax_exits 0 estimate --json "${GUEST[@]}" --warmup 0 --param calls=20000 syscall
    holds '.basis == "estimated" and .emulated and (.machine.mechanisms | index("pti"))'
    holds '.events.syscalls / 20400 | . >= 1 and . < 1.02'
    holds '.costs | any(.mechanism == "pti" and .method == "calibrated" and .low <= .share and .share <= .high and .high < 1)'
    holds '.costs | all(.method != "published")'
    holds '.warning_codes | index("kernel-not-sampled") | not'
    spectax_exits 0 report --width 0
    contains "${lines[-1]}" "the emulator's, not the hardware's"

    spectax_exits 2 estimate --calibration calibration -- true
    spectax_exits 0 estimate --json --with pti -- true
    holds '.costs | all(.method != "calibrated")'
}

# bats test_tags=slow
@test "--profile on messaging shows the kernel's symbols with PTI off and on" {
    spectax_exits 0 run --json "${GUEST[@]}" --profile --vary pti --runs 1 --warmup 0 \
        --param loops=10 -o result messaging
    holds '.profile.differences[0] | .baseline == {pti: "off"} and .levels == {pti: "on"}
        and .baseline_samples > 50 and .samples > 50
        and (.symbols | any(.kernel and (.mechanism // "" | contains("pti"))))'
    grep -q 'do_syscall_64_\[k\];.*unix_stream' result.1-*pti=on.folded
    spectax_exits 0 report --width 0 result
    prints "Symbols whose share changed most"
    prints "while interrupts are off"
}
