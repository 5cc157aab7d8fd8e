#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Threat advice and the model of the kernel behind it, against real kernels in emulated guests.

load ../support/common
load ../support/kernel_trees

PREDICT=$ROOT/build/tests/predict-boot
# Without the hypervisor flag, the kernel and spectax treat the guest as bare metal.
FORCED=-hypervisor,x-force-features=on
INTEL=qemu64,vendor=GenuineIntel,family=6,model=85,stepping=4,xlevel=0x80000008,level=13
# The kernel ignores the controls of early microcode.
INTEL+=,ucode-rev=0x200700600000000,+spec-ctrl,+stibp,+ssbd,+md-clear,+arch-capabilities,$FORCED
AMD=qemu64,vendor=AuthenticAMD,family=23,model=1,xlevel=0x8000001e,level=13
AMD+=,+topoext,+ibpb,+amd-stibp,+amd-ssbd,$FORCED
# On a busy host the kernel's timer check can fail, and the guest then panics.
GUEST_LINE='console=ttyS0 loglevel=1 panic=-1 cryptomgr.notests no_timer_check'
THREATS=(containers hypervisor)

INTEL_LINES=(
    spectre_v2=off
    'spectre_v2=retpoline,generic mds=off l1tf=off nopti'
    'spectre_v2=retpoline,lfence mds=off tsx_async_abort=off mmio_stale_data=off'
    'retbleed=stuff spectre_v2_user=off spec_store_bypass_disable=on'
    'mitigations=off mitigations=auto'
    'mitigations=auto,nosmt,no_user_kernel,no_guest_host'
)
AMD_LINES=(
    spectre_v2=off
    'retbleed=off spec_store_bypass_disable=off nospectre_v1'
    'spec_rstack_overflow=off spectre_v2_user=off'
    'mitigations=auto,no_cross_thread retbleed=ibpb'
)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -static -o init "$ROOT/tests/support/advice_guest_init.c"
    cpio --quiet -o -H newc <<<init >initrd
}

# The file that holds what status said after booting a line.
state_of() {
    echo "state ${1:-default}.json"
}

# Prints the path of a kernel's image, which spectax fetches or unpacks into its cache.
image_of() {
    local release
    release=$("$SPECTAX" run --json --guest --accel tcg --kernel "$1" --runs 1 --warmup 0 -- true |
        jq -er '.cells[0].evidence.kernel')
    find "$XDG_CACHE_HOME/spectax" -name "vmlinuz-$release" -o -path "*/$release/vmlinuz" | grep -m 1 .
}

# Boots each line that has not been booted yet. spectax's own guests have sibling threads only where
# the boot line leaves them on, so this runs QEMU itself. With a host thread for each CPU, the kernel
# can crash while it patches its own code.
boot() {
    local line
    for line in "$@"; do
        [[ -f $(state_of "$line") ]] && continue
        timeout 120 qemu-system-x86_64 -accel tcg,thread=single -cpu "$CPU" -smp 2,threads=2 -m 256 \
            -nodefaults -display none -serial stdio -no-reboot -kernel "$IMAGE" -initrd "$BATS_FILE_TMPDIR/initrd" \
            -append "$GUEST_LINE $line" </dev/null >console 2>qemu.log
        spectax_exits 0 status --json console || { echo "booted with '$line':" && tail -n 30 console qemu.log && false; }
        echo "$output" >"$(state_of "$line")"
    done
}

# check_advice START: on a machine booted with START, each threat's line is booted in turn.
check_advice() {
    local threat before line
    boot "$1"
    for threat in "${THREATS[@]}"; do
        spectax_exits 0 status --json --threat "$threat" "$(state_of "$1")"
        before=$(jq -c .threat <<<"$output")
        line=$(jq -er .boot_line <<<"$before")
        boot "$line"
        spectax_exits 0 status --json --threat "$threat" "$(state_of "$line")"
        echo "$threat after '$1': $line"
        holds "$before as \$before | .boot_words == \$before.boot_line and (.threat |
            .gaps - \$before.gaps == [] and .gaps - \$before.gaps_left == []
            and .boot_line == \$before.boot_line)"
    done
}

# From each state that was booted, every other is predicted: nothing that is really open may be
# called closed. From the default state, the mechanisms must be right too.
check_predictions() {
    local line from real wrong=0
    boot '' "$@"
    for line in '' "$@"; do
        real=$("$PREDICT" "$(state_of "$line")")
        for from in '' "$@"; do
            output=$("$PREDICT" "$(state_of "$from")" "$line")
            holds "$real as \$real | \$real.open - .open == []
                and (\"$from\" != \"\" or .mechanisms == \$real.mechanisms)" && continue
            echo "for '$line', predicted from '$from'"
            wrong=1
        done
    done
    return $wrong
}

# check KERNEL CPU LINE...
check() {
    IMAGE=$(image_of "$1")
    CPU=$2
    shift 2
    check_advice ''
    check_advice "$1"
    check_predictions "$@"
}

@test "Intel, Linux 6.1" {
    check debian:linux-image-amd64 "$INTEL" "${INTEL_LINES[@]}"
}

@test "AMD, Linux 6.1" {
    check debian:linux-image-amd64 "$AMD" "${AMD_LINES[@]}"
}

@test "Intel, Linux 6.12" {
    check debian:linux-image-6.12-amd64 "$INTEL" "${INTEL_LINES[@]}"
}

@test "AMD, Linux 6.12" {
    check debian:linux-image-6.12-amd64 "$AMD" "${AMD_LINES[@]}"
}

@test "Intel, Linux 7" {
    # With LFENCE, Linux 6.18.5 stops in apply_retpolines on this CPU.
    check "$LINUX_7" "$INTEL" "${INTEL_LINES[@]/spectre_v2=retpoline,lfence /}"
}

@test "AMD, Linux 7" {
    check "$LINUX_7" "$AMD" "${AMD_LINES[@]}"
}
