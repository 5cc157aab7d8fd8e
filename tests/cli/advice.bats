#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# status --threat and --require, where the kernel's wording or its options mislead.

load ../support/common

V2=spectre_v2:Mitigation:
EIBRS="$V2 Enhanced / Automatic IBRS; IBPB: conditional"
VERW='Mitigation: Clear CPU buffers'
VMSCAPE='vmscape:Mitigation: IBPB before exit to userspace'
SRSO=spec_rstack_overflow

# machine KERNEL THREADS BOOT_WORDS LINE...: writes a paste of an x86 machine.
machine() {
    printf '%s\n' "Linux version $1" "Thread(s) per core: $2" "BOOT_IMAGE=/vmlinuz ro $3" \
        "Architecture: ${ARCH:-x86_64}" "${@:4}" >paste.txt
}

threat() {
    spectax_exits 0 status --json --threat "$1" paste.txt
    holds ".threat | $2"
}

requires() {
    spectax_exits "$1" status --require "$2" paste.txt
}

@test "dropping guest_host keeps BHI on for containers" {
    machine 6.18.0 2 '' "$EIBRS; BHI: BHI_DIS_S"
    threat containers '.boot_line == "mitigations=auto,no_guest_host,no_guest_guest spectre_bhi=on"'
    for state in "$EIBRS" 'meltdown:Not affected'; do
        machine 6.18.0 2 '' "$state"
        threat containers '.boot_line | endswith("spectre_bhi=on")'
    done
    machine 6.18.0 2 '' "$EIBRS; BHI: Not affected"
    threat containers '.boot_line == "mitigations=auto,no_guest_host,no_guest_guest"'
}

@test "the advice says what it gives up, and what it cannot judge" {
    machine 5.10.0 1 '' 'meltdown:Mitigation: PTI' 'mds:Not affected'
    spectax_exits 0 status --width 0 --threat hypervisor paste.txt
    prints 'gives up protection that the machine has now. Any local process could read kernel memory'
    [[ $output =~ "did not report on these, so they may be unmitigated: "[^$'\n']*vmscape ]]
    [[ ! $output =~ "may be unmitigated: "[^$'\n']*(mds|spectre_v1) ]]
    [[ $output != *"already in use"* ]]

    machine 5.10.0 1 'mitigations=auto pti=off' 'meltdown:Vulnerable' 'mds:Not affected'
    spectax_exits 0 status --width 0 --threat hypervisor paste.txt
    prints 'turn off the mitigation for meltdown (pti=off)'
    prints 'These boot parameters are already in use'
    [[ $output != *"gives up"* ]]
}

@test "--require all says that it does not cover what is not listed" {
    machine 4.15.0 1 '' 'meltdown:Mitigation: PTI'
    spectax_exits 0 status --width 0 --require all paste.txt
    [[ $output =~ "does not cover those that the kernel did not report on: "[^$'\n']*retbleed ]]
}

@test "a nosmt in force stays, and a CPU that needs it gets it" {
    zen1="$V2 Retpolines; IBPB: conditional; STIBP: disabled; RSB filling"
    unret='retbleed:Mitigation: untrained return thunk; SMT'
    machine 6.12.0 2 '' "$zen1" "$unret vulnerable"
    threat containers '.boot_line == "mitigations=auto,nosmt" and .gaps_left == []'
    machine 6.12.0 1 mitigations=auto,nosmt "$zen1" "$unret disabled"
    threat containers '.boot_line == "mitigations=auto,nosmt" and .gaps == []'
    machine 6.12.0 1 'nosmt=force mds=off' "$EIBRS"
    threat containers '.boot_line == "mitigations=auto nosmt=force"'
    threat user_kernel '.boot_line == "mitigations=auto"'
}

@test "other words that force a protection on stay" {
    machine 6.12.0 2 'spec_store_bypass_disable=on tsx=off nopti' "$EIBRS"
    threat containers '.boot_line == "mitigations=auto spec_store_bypass_disable=on tsx=off"'
}

@test "cross_thread alone gets a bare nosmt, and turns nothing off" {
    machine 6.18.0 2 '' "mds:$VERW; SMT vulnerable" 'meltdown:Mitigation: PTI'
    threat cross_thread '.boot_line == "mitigations=auto nosmt" and .gaps == ["mds"] and .gaps_left == []'
}

@test "IBPB and STIBP that are disabled are gaps, the second only with SMT on" {
    machine 6.12.0 1 spectre_v2_user=off "$V2 Retpolines; IBPB: disabled; STIBP: disabled"
    for vector in hypervisor user_user guest_guest; do
        threat $vector '.gaps == ["spectre_v2"] and .gaps_left == []'
    done
    threat user_kernel,guest_host,cross_thread '.gaps == []'
    machine 6.12.0 2 '' "$V2 Retpolines; IBPB: conditional; STIBP: disabled"
    threat cross_thread '.gaps == ["spectre_v2"]'
    threat user_user '.gaps == []'
}

@test "SRSO is open to processes without Safe RET, unless the CPU is immune there" {
    vmexit="$SRSO:Mitigation: IBPB on VMEXIT only"
    machine 6.12.0 2 $SRSO=ibpb-vmexit "$vmexit"
    threat containers ".gaps == [\"$SRSO\"]"
    threat hypervisor '.gaps == []'
    for fact in 'Flags: fpu srso_user_kernel_no' 'CPU family: 26' 'Model name: AMD EPYC 9555P'; do
        machine 6.12.0 2 $SRSO=ibpb-vmexit "$vmexit" "$fact"
        threat containers '.gaps == []'
    done
    microcode="$SRSO:Vulnerable: Microcode, no safe RET"
    machine 6.18.0 2 mitigations=auto,no_guest_host,no_guest_guest "$microcode"
    threat containers ".gaps == [] and .other_gaps == [\"$SRSO\"]"
    machine 6.18.0 2 $SRSO=microcode "$microcode"
    threat containers ".gaps == [\"$SRSO\"]"
}

@test "arm64 keeps ssbd while guests are untrusted" {
    for state in 'Mitigation: Speculative Store Bypass disabled via prctl' Vulnerable; do
        ARCH=aarch64 machine 6.12.0 1 '' "spec_store_bypass:$state"
        threat hypervisor '.boot_line == "mitigations=auto" and .not_guarding == []'
    done
    holds '.threat.gaps == ["spec_store_bypass"]'
}

@test "FreeBSD's VERW does not protect sibling threads" {
    printf '%s\n' 'kern.smp.threads_per_core: 2' 'hw.mds_disable_state: VERW' >paste.txt
    threat containers '.gaps == ["mds"]'
    sed -i 's/: 2/: 1/' paste.txt
    threat containers '.gaps == []'
}

@test "with SMT on, vmscape needs STIBP for all tasks or Intel's eIBRS" {
    machine 6.12.0 2 '' "$V2 Retpolines; IBPB: conditional; STIBP: conditional" "$VMSCAPE"
    threat hypervisor '.gaps == ["vmscape"]'
    threat containers '.gaps == []'
    for covered in "$V2 Retpolines; IBPB: conditional; STIBP: always-on" "$EIBRS"; do
        machine 6.12.0 2 '' "$covered" "$VMSCAPE"
        threat hypervisor '.gaps == []'
    done
}

@test "ITS with 'KVM: Not affected' is open to processes alone" {
    machine 6.12.0 2 indirect_target_selection=vmexit \
        'indirect_target_selection:Mitigation: Vulnerable, KVM: Not affected'
    threat hypervisor '.gaps == []'
    threat containers '.gaps == ["indirect_target_selection"]'
}

@test "a CVE or alias with a field of its own is judged by that field" {
    for field in 'BHI: Vulnerable' 'BHI: Vulnerable, KVM: SW loop'; do
        machine 6.12.0 2 '' "$EIBRS; PBRSB-eIBRS: SW sequence; $field"
        requires 4 cve-2024-2201
        says "CVE-2024-2201 is vulnerable"
        requires 4 bhi
        requires 0 CVE-2017-5715,pbrsb,spectre_v2_user
    done
    machine 6.12.0 2 '' 'spectre_v2:Vulnerable; IBPB: disabled; PBRSB-eIBRS: Vulnerable; BHI: Not affected'
    requires 0 CVE-2024-2201
    requires 4 CVE-2022-26373
    requires 4 spectre_v2_user
    ARCH=aarch64 machine 6.12.0 1 '' "$V2 CSV2, but not BHB"
    requires 4 CVE-2022-23960
    machine 6.12.0 2 '' 'l1tf:Mitigation: PTE Inversion; VMX: vulnerable'
    requires 4 CVE-2018-3646
    requires 0 CVE-2018-3620
}

@test "a CVE whose field is absent or hidden is unknown" {
    for text in "$EIBRS" 'spectre_v2:Vulnerable: eIBRS with unprivileged eBPF'; do
        machine 5.15.0 2 '' "$text" 'l1tf:Mitigation: PTE Inversion' \
            'spectre_v1:Mitigation: __user pointer sanitization'
        for cve in CVE-2024-2201 CVE-2022-26373 CVE-2019-1125 CVE-2018-3615 CVE-2022-27672; do
            requires 4 $cve
            says "$cve is unknown"
        done
    done
}

@test "retbleed's IBRS is believed only if spectre_v2 names it" {
    for claim in IBRS 'Enhanced IBRS'; do
        machine 6.17.0 2 spectre_v2=off "retbleed:Mitigation: $claim" 'spectre_v2:Vulnerable; IBPB: disabled'
        spectax_exits 4 status --json --require retbleed paste.txt
        holds '.mechanisms == [] and .vulnerabilities.retbleed.state == "vulnerable"'
    done
    machine 6.17.0 2 '' 'retbleed:Mitigation: IBRS'
    requires 4 retbleed
    machine 6.17.0 2 '' 'retbleed:Mitigation: IBRS' "$V2 IBRS; IBPB: conditional"
    requires 0 retbleed
}

@test "from Linux 6.17, mitigations=auto does not undo mitigations=off" {
    machine 6.18.0 2 'mitigations=off mitigations=auto' meltdown:Vulnerable
    spectax_exits 0 status --json paste.txt
    holds '.boot_turns_off == ["every optional mitigation (mitigations=off)"]'
    machine 6.12.0 2 'mitigations=off mitigations=auto' 'meltdown:Mitigation: PTI'
    spectax_exits 0 status --json paste.txt
    holds '.boot_turns_off == []'
    # An older kernel rejects a value with attack vectors.
    machine 6.12.0 2 'mitigations=off mitigations=auto,no_guest_host' meltdown:Vulnerable
    spectax_exits 0 status --json paste.txt
    holds '.boot_turns_off[0] | contains("mitigations=off")'
}

@test "status and explain agree on which part of tsa is mitigated" {
    stand_in /sys/devices/system/cpu/vulnerabilities/tsa "$VERW: user/kernel boundary"
    for command in status 'explain tsa'; do
        # shellcheck disable=SC2086
        spectax_exits 0 $command
        prints "mitigated in part"
        prints "but not by virtual machines"
    done
}

@test "explain knows CVEs that have no file, and those that have a field" {
    stand_in /sys/devices/system/cpu/vulnerabilities/spectre_v2 'Mitigation: Enhanced IBRS; BHI: Vulnerable'
    for cve in CVE-2022-27672 CVE-2020-0550; do
        spectax_exits 0 explain --json $cve
        holds ".cves == [\"$cve\"] and (.here | startswith(\"unknown\"))"
    done
    spectax_exits 0 explain --json CVE-2024-2201
    holds '.here | startswith("vulnerable")'
}
