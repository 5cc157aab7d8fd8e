#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What `status` reads from logs, other tools' reports and folders.

load ../support/common

SEEDS=$ROOT/tests/fuzz/paste
FILES=sys/devices/system/cpu/vulnerabilities

# reads STATUS LINE...
reads() {
    printf '%s\n' "${@:2}" >paste.txt
    spectax_exits "$1" status --json paste.txt
}

states_are() {
    holds "(.vulnerabilities | map_values(.state)) == $1"
}

@test "the reports that people brought give their states" {
    inputs=$SHARED/defects/inputs
    [[ -d $inputs ]] || skip "the public samples are not in $inputs"
    spectax_exits 0 status --json "$inputs/pts-system-info.txt"
    holds '.mechanisms == ["pti", "verw", "retpoline", "rsb-fill", "srbds-microcode"] and .warnings == []'
    holds '.cpu == "Intel Core i5-4670" and .kernel == "5.12.8-300.fc34.x86_64"'
    spectax_exits 0 status --require itlb_multihit "$inputs/inxi-kvm.txt"
    spectax_exits 0 status --json "$inputs/checker-debug.txt"
    states_are '{spec_store_bypass: "mitigated", srbds: "not-affected"}'
    spectax_exits 0 status --json "$inputs/node-exporter.txt"
    states_are '{itlb_multihit: "not-affected", mds: "vulnerable", retbleed: "mitigated"}'
    holds '.mechanisms | index("unret")'
    sed 's/^\[[^]]*\]/May 01 10:00:00 db1 kernel:/' "$inputs/dmesg-icelake.txt" >journal
    for log in "$inputs/dmesg-icelake.txt" journal; do
        spectax_exits 0 status --json "$log"
        holds '.vulnerabilities.gather_data_sampling.state == "vulnerable"'
        holds '.mechanisms == ["eibrs", "rsb-fill", "bhb-clear", "srbds-microcode"]'
    done
    spectax_exits 2 status "$inputs/cpuinfo-bugs.txt"
    says "'bugs' line"
}

@test "a journal gives its last boot, and leaves the rest unknown" {
    spectax_exits 0 status --json "$SEEDS/journal"
    holds '.kernel == "6.1.0-2-amd64" and .boot_words == "srbds=off" and .cpu == "Example CPU" and .smt'
    holds '.warning_codes == ["several-boots"] and all(.vulnerabilities[]; .source == "log")'
    holds '.vulnerabilities | map_values(.partial) == {mds: ["SMT vulnerable"], meltdown: [], retbleed: [],
        spectre_v2: ["BHI not shown"], srbds: [], tsx_async_abort: []}'
    first=$(jq -c .vulnerabilities <<<"$output")
    spectax_exits 0 status --json - <<<"$output"
    holds ".vulnerabilities == $first"
    for name in gather_data_sampling bhi; do
        spectax_exits 4 status --require $name "$SEEDS/journal"
    done
    spectax_exits 0 status --json --threat containers "$SEEDS/journal"
    holds '.threat.boot_words == null and (.threat.gaps | index("mds"))'
}

@test "a log never meets --require all" {
    echo '[    0.1] TAA: Mitigation: TSX disabled' >log
    spectax_exits 4 status --require all log
    spectax_exits 0 status --require taa log
}

@test "a filtered log does not carry a state over from an earlier boot" {
    reads 0 '[ 0.5] MDS: Mitigation: Clear CPU buffers' '[ 0.2] GDS: Vulnerable'
    states_are '{gather_data_sampling: "vulnerable"}'
    reads 0 'May 01 10:00:00 a kernel: MDS: Mitigation: Clear CPU buffers' 'May 02 10:00:00 a kernel: GDS: Vulnerable'
    states_are '{gather_data_sampling: "vulnerable"}'
    reads 0 '2024-05-01T10:00:00.123456+02:00 a kernel: MDS: Vulnerable' '2024-05-01T10:00:00.123789+02:00 a kernel: GDS: Vulnerable'
    states_are '{gather_data_sampling: "vulnerable", mds: "vulnerable"}'
    reads 0 'Spectre V2 : Mitigation: Retpolines' 'Spectre V2 : WARNING: Unprivileged eBPF is enabled with eIBRS on' \
        'Spectre V2 : Mitigation: Enhanced IBRS'
    states_are '{spectre_v2: "vulnerable"}'
    reads 2 'MDS: Mitigation: Clear CPU buffers' 'Kernel command line: mitigations=off'
    says "its last boot has no line"
    reads 2 'May 01 10:00:00 a kernel: MDS: Vulnerable' 'May 01 10:00:00 b kernel: GDS: Vulnerable'
    says "two machines"
}

@test "a log's warnings and wrapped lines count, and its other messages do not" {
    reads 0 '[ 0.1] Spectre V2 : WARNING: Unprivileged eBPF is enabled with eIBRS on, data leaks possible' \
        '[ 0.1] Spectre V2 : Mitigation: Enhanced IBRS' \
        '[ 0.1] Speculative Store Bypass: Mitigation: Speculative Store' 'Bypass disabled via prctl' \
        '[ 0.1] Speculative Return Stack Overflow: IBPB-extending microcode not applied!' \
        '[ 0.1] Speculative Return Stack Overflow: Mitigation: safe RET' \
        '[ 0.1] GDS: Mitigation locked. Disable failed.' 'I think MDS: Mitigation: Clear CPU buffers'
    states_are '{spec_rstack_overflow: "vulnerable", spec_store_bypass: "mitigated", spectre_v2: "vulnerable"}'
    holds '.conditional_mechanisms == ["ssbd"]'
    reads 0 'Spectre V2 : Mitigation: Retpolines' 'RETBleed: Mitigation: untrained return thunk' \
        'Spectre V2 : mitigation: Enabling conditional Indirect Branch Prediction Barrier'
    holds '.vulnerabilities | .retbleed.partial == ["SMT not shown"] and .spectre_v2.partial == ["STIBP not shown"]'
}

@test "the sysfs files win over the log" {
    reads 0 '[ 0.1] Kernel/User page tables isolation: enabled' "/$FILES/meltdown:Vulnerable"
    holds '.vulnerabilities.meltdown.source == "kernel" and .mechanisms == []'
    says "the kernel's log says 'Mitigation: PTI'"
}

@test "Phoronix's notes give the kernel's texts, the CPU and the kernel" {
    spectax_exits 0 status --json "$SEEDS/phoronix"
    holds '.cpu == "Example 8-Core" and .kernel == "6.1.0-2-amd64" and .microcode == "0xa201016"'
    holds '.warnings == [] and .vulnerabilities.spec_rstack_overflow.state == "vulnerable"'
    holds '.vulnerabilities.vmscape.raw == "Mitigation: IBPB before exit to userspace"'
    reads 0 '<JSON>{"security":"mds: Not affected + spectre_v2: Mitigation of Enhanced \/ Automatic IBRS + Retpolines"}</JSON>'
    holds '.mechanisms | sort == ["eibrs", "retpoline"]'
    reads 0 'Security: l1tf: Not affected + retbleed: Mitigation of IBRS lite + meltdown: Mitigation of'
    holds '.mechanisms == [] and .vulnerabilities.meltdown.state == "unknown"'
    reads 2 'Security Notes: - off: l1tf: Not affected + mds: Vulnerable - on: l1tf: Not affected + mds: Mitigation of Clear buffers'
    says "two machines"
}

@test "inxi gives the text for KVM and the whole command line" {
    spectax_exits 0 status --json "$SEEDS/inxi"
    holds '.vulnerabilities.itlb_multihit.state == "mitigated" and .boot_words == "mds=off"'
    holds '.cpu == "Example Core" and .kernel == "6.1.0-2-amd64" and .arch == "x86_64" and .smt'
    reads 0 'Type: itlb_multihit status: KVM: Vulnerable'
    states_are '{itlb_multihit: "vulnerable"}'
}

@test "the node exporter's metrics give one instance, and a bare state is unknown" {
    spectax_exits 0 status --json "$SEEDS/exporter"
    states_are '{itlb_multihit: "mitigated", meltdown: "mitigated", srbds: "unknown"}'
    holds '.kernel == "6.1.0-2-amd64" and .warnings == []'
    holds '(.other_cves | map(.state)) == ["not-affected", "vulnerable"]'
    reads 0 'node_cpu_vulnerabilities_info{codename="mds",state="mitigation"} 1'
    states_are '{mds: "unknown"}'
    reads 2 'node_cpu_vulnerabilities_info{codename="mds", instance="a", state="vulnerable"} 1' \
        'node_cpu_vulnerabilities_info{codename="l1tf", instance="b", state="vulnerable"} 1'
    says "two machines"
}

@test "the checker's debug lines are ignored, also inside a finding" {
    reads 0 "CVE-2017-5754 aka 'Variant 3'" "(debug) found 'MDS: Vulnerable'" \
        '* Mitigated according to the /sys interface: (debug) one' '(debug) two' ' YES (Mitigation: PTI)' \
        "(debug) /$FILES/meltdown=Mitigation: PTI (re=.*)" '> STATUS: NOT VULNERABLE (fine)'
    holds '(.vulnerabilities | map_values(.raw)) == {meltdown: "Mitigation: PTI"}'
}

@test "a sosreport's folder is read as a machine's root" {
    mkdir -p sos/$FILES sos/proc sos/sos_commands/{kernel,processor}
    echo 'Vulnerability Spectre v1: Vulnerable' >sos/sos_commands/processor/lscpu
    echo 'Linux db1 5.14.0-1.el9.x86_64 #1 SMP x86_64 GNU/Linux' >sos/sos_commands/kernel/uname_-a
    spectax_exits 0 status --json sos
    states_are '{spectre_v1: "vulnerable"}'
    echo 'Mitigation: PTI' | tee outside >sos/$FILES/meltdown
    ln -s "$PWD/outside" sos/$FILES/mds
    spectax_exits 0 status --json sos/
    states_are '{mds: "unknown", meltdown: "mitigated"}'
    holds '.kernel == "5.14.0-1.el9.x86_64" and .arch == "x86_64" and .smt == null and .boot_words == null'
    echo 'ro nosmt' >sos/proc/cmdline
    spectax_exits 0 status --json sos
    holds '.boot_words == "nosmt" and (has("basis") or has("hygiene") | not)'
    touch sos.tar.xz
    spectax_exits 2 status sos.tar.xz
    says "unpack it"
}

@test "a text of a known kind without states says what it is and what to paste" {
    while IFS='|' read -r text kind; do
        reads 2 "$(printf '%b' "$text")"
        says "$kind"
        says "grep . /$FILES"
    done <<'END'
flags\t: fpu pti\nbugs\t\t: cpu_meltdown mds|this is /proc/cpuinfo
Speculation control settings for CVE-2017-5754 [rogue data cache load]\nKVAShadowRequired : True|Windows
node_uname_info{sysname="Linux"} 1|--collector.cpu_vulnerabilities
Security Notes: KPTI + __user pointer sanitization|Phoronix
CPU:\n  Speed (MHz): avg: 800|inxi -Ca
END
}
