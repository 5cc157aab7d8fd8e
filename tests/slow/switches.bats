#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The switches that need a CPU's controls, on real kernels with emulated Intel and AMD models.

load ../support/common
load ../support/kernel_trees

# study STATUS KERNEL MODEL FACTOR
study() {
    spectax_exits "$1" run --json --guest --accel tcg --kernel "$2" --guest-cpu "$3" --vary "$4" \
        --runs 1 --warmup 0 --param calls=100 syscall
}

# boots_with KERNEL MODEL MECHANISM...: the kernel runs each at its level `on`, and not at `off`.
boots_with() {
    local mechanism
    for mechanism in "${@:3}"; do
        study 0 "$1" "$2" "$mechanism"
        holds ".cells | all(.verified) and map(.evidence.mechanisms | any(. == \"$mechanism\")) == [false, true]"
        [[ $mechanism != @(ibrs|eibrs|ibpb|stibp|verw) ]] ||
            holds '.warnings | any(contains("emulation gives it no meaning"))'
    done
}

# switches_for_a_process KERNEL MODEL FACTOR...
switches_for_a_process() {
    local factor
    for factor in "${@:3}"; do
        study 0 "$1" "$2" "$factor"
        holds '(.cells | length == 2 and all(.verified)) and (.warning_codes | any(. == "no-effect-in-emulation"))'
    done
}

# refuses KERNEL MODEL FACTOR REASON
refuses() {
    study 3 "$1" "$2" "$3"
    holds ".error.message | contains(\"$4\")"
}

@test "Skylake, Linux 6.1" {
    boots_with "$AMD64" Skylake-Server ibrs ibpb stibp verw
    switches_for_a_process "$AMD64" Skylake-Server ssbd ib
    refuses "$AMD64" Skylake-Server eibrs 'a CPU with Enhanced or Automatic IBRS'
    refuses "$AMD64" Skylake-Server safe-ret 'an AMD CPU with SRSO'
}

@test "Ice Lake, Linux 7" {
    boots_with "$LINUX_7" Icelake-Server eibrs ibpb
    switches_for_a_process "$LINUX_7" Icelake-Server ssbd l1d-flush
    refuses "$LINUX_7" Icelake-Server stibp 'On Intel, eibrs replaces it'
}

@test "Zen 3, Linux 7" {
    boots_with "$LINUX_7" EPYC-Milan safe-ret ibpb stibp
    switches_for_a_process "$LINUX_7" EPYC-Milan ssbd ib
    refuses "$LINUX_7" EPYC-Milan ibrs 'an Intel CPU with IBRS'
    refuses "$LINUX_7" EPYC-Milan l1d-flush 'only if the CPU supports it'
}

@test "the mitigations that are only code, Linux 6.12" {
    boots_with debian:linux-image-6.12-amd64 Skylake-Server retpoline lfence its bhb-clear call-depth
    boots_with debian:linux-image-6.12-amd64 EPYC unret
}

@test "Linux 7 drops each attack vector" {
    study 0 "$LINUX_7" Skylake-Server \
        mitigations=auto,no_user_kernel,no_user_user,no_guest_host,no_guest_guest,no_cross_thread
    holds '.skipped == [] and (.cells | length == 6 and all(.verified))'
    holds '.cells | map(.evidence.mechanisms | any(. == "pti")) == [true, false, true, true, true, true]'
}

@test "each plans the mitigations of an Intel model and of an AMD one" {
    study 0 "$LINUX_7" Skylake-Server each
    holds '.cells | all(.verified) and map(.levels.each)
        == ["all-off", "all-on", "no-pti", "no-verw", "no-ibrs", "no-bhb-clear", "no-its"]'
    study 0 "$LINUX_7" EPYC-Milan each
    holds '.cells | all(.verified) and map(.levels.each) == ["all-off", "all-on", "no-retpoline", "no-safe-ret"]'
}

@test "the kernel's log shows IBPB where unprivileged eBPF hides it in sysfs" {
    spectax_exits 0 run --json --guest --accel tcg --kernel "$LINUX_7" --guest-cpu Icelake-Server --vary ibpb \
        --param cmdline=sysctl.kernel.unprivileged_bpf_disabled=0 --runs 1 --warmup 0 --param calls=100 syscall
    holds '.cells | length == 2 and all(.verified and (.evidence.vulnerabilities.spectre_v2 | contains("eBPF")))'
}

@test "the CPU model is a factor, and the report says what each one turns on" {
    spectax_exits 0 run --json --guest --accel tcg --vary guest-cpu=qemu64,Skylake-Server,host --runs 3 syscall
    holds '(.cells | length == 2 and all(.verified)) and .effects[0].verdict == "worse"'
    holds '.warnings | any(contains("only guest-cpu=Skylake-Server runs pti, verw, ibrs"))'
    holds '.skipped[0].reason | contains("needs KVM")'
}

@test "a guest that differs from its host names the closest model, which then does not differ" {
    files=/sys/devices/system/cpu/vulnerabilities
    stand_in /proc/sys/kernel/arch x86_64
    stand_in /proc/cpuinfo 'processor : 0\nvendor_id : AuthenticAMD\nmodel name : AMD EPYC 7763\nflags : fpu'
    stand_in $files/spectre_v2 'Mitigation: Retpolines; IBPB: conditional; RSB filling'
    stand_in $files/spec_rstack_overflow 'Mitigation: Safe RET'
    stand_in $files/tsa 'Mitigation: Clear CPU buffers'
    guest=(run --json --guest --accel tcg --kernel debian:linux-image-6.12-amd64 --runs 1 syscall)
    spectax_exits 0 "${guest[@]}"
    holds '.warning_codes == ["guest-differs-from-host"]'
    holds '.warnings[0] | test("only the guest runs PTI.*only this machine runs Safe RET.*--guest-cpu EPYC-Milan")'
    spectax_exits 0 "${guest[@]}" --guest-cpu EPYC-Milan
    holds '.warnings == []'
}
