#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

FOLDER=/sys/devices/system/cpu/vulnerabilities
SEEDS=$ROOT/tests/fuzz/paste

# Reads the lines given as a paste, which must be accepted.
read_paste() {
    printf '%s\n' "$@" >paste.txt
    spectax_exits 0 status --json paste.txt
}

refuses_paste() {
    printf '%s\n' "${@:2}" >paste.txt
    spectax_exits 2 status paste.txt
    says "$1"
}

need_samples() {
    [[ -f $SHARED/machines/states.tsv ]] || skip "the public samples are not in $SHARED/machines"
}

skylake() {
    stand_in /proc/cpuinfo 'processor\t: 0\nmodel name\t: Example\nmicrocode\t: 0xf0\nflags\t: fpu pcid pti'
    stand_in /proc/sys/kernel/arch x86_64
    stand_in /proc/sys/kernel/osrelease "${1:-5.10.0}"
    stand_in /sys/devices/system/cpu/smt/active 1
    stand_in $FOLDER/meltdown 'Mitigation: PTI'
    stand_in $FOLDER/mds 'Mitigation: Clear CPU buffers; SMT vulnerable'
    stand_in $FOLDER/itlb_multihit 'KVM: Vulnerable'
    stand_in $FOLDER/spec_store_bypass 'Mitigation: Speculative Store Bypass disabled via prctl and seccomp'
    stand_in $FOLDER/spectre_v2 'Mitigation: IBRS, IBPB: conditional, STIBP: conditional, RSB filling'
}

# process PATH SECCOMP SSBD IB [THREADS]
process() {
    stand_in "/proc/$1/status" "Name:\tp\nThreads:\t${5:-1}\nSeccomp:\t$2
Speculation_Store_Bypass:\t$3\nSpeculationIndirectBranch:\t$4"
}

@test "every public sample gives its model-labelled states and mechanisms" {
    need_samples
    for sample in "$SHARED"/machines/*.txt; do
        spectax_exits 0 status --json "$sample"
        jq -r --arg file "${sample##*/}" '
            (.vulnerabilities | to_entries[] | [$file, .key, .value.state]),
            (.mechanisms[] | [$file, ., "yes"]), (.warnings[] | ["warning", .]) | @tsv' <<<"$output"
    done >found
    tail -qn +2 "$SHARED"/machines/{states,mechanisms}.tsv >labels
    [[ $(wc -l <labels) -gt 100 ]]
    run ! grep -vxFf found <(grep -v 'no$' labels)
    run ! grep -xFf found <(sed -n 's/no$/yes/p' labels)
    run ! grep ^warning found
}

@test "a paste gives the same however it was saved or quoted" {
    for seed in lscpu sysfs checker checker-json debugfs sysctl journal phoronix inxi exporter; do
        "$SPECTAX" status --json "$SEEDS/$seed" >clean 2>/dev/null
        for filter in 'sed s/$/\r/' 'sed 1s/^/\xef\xbb\xbf/' 'iconv -t UTF-16' 'iconv -t UTF-16BE' \
            'sed G' 'sed s/^/>\x20/' 'sed s/.*/\x1b[1m&\x1b[0m/'; do
            $filter <"$SEEDS/$seed" | "$SPECTAX" status --json - 2>/dev/null | diff clean -
        done
    done
}

@test "this machine, its lscpu, its files, its JSON and its result all agree" {
    [[ -d $FOLDER ]] || skip "this kernel lists no vulnerabilities"
    states() { "$SPECTAX" status --json "$@" | jq -c '.vulnerabilities | map_values(.state)'; }
    live=$(states)
    [[ $(grep . $FOLDER/* | states -) == "$live" && $(tail $FOLDER/* | states -) == "$live" ]]
    [[ $(lscpu | states -) == "$live" && $(lscpu -J | states -) == "$live" ]]
    [[ $("$SPECTAX" status --json | states -) == "$live" ]]
    spectax_exits 0 run --runs 1 -o result -- true
    [[ $(states result) == "$live" ]]
}

@test "what pays without protecting is said so" {
    read_paste 'spec_rstack_overflow: Vulnerable: Safe RET, no microcode'
    holds '.vulnerabilities.spec_rstack_overflow.state == "vulnerable" and .mechanisms == ["safe-ret"]'
    spectax_exits 0 status paste.txt
    prints "safe-ret is active and costs time, but it does not close the vulnerability"
}

@test "leading words that mislead, and mechanisms that only some pay" {
    read_paste 'indirect_target_selection:Mitigation: Vulnerable, KVM: Not affected' \
        'spec_rstack_overflow:Mitigation: microcode' 'srbds:Mitigation: Microcode' \
        'mmio_stale_data:Mitigation: Clear CPU buffers; SMT disabled'
    holds '(.vulnerabilities | map(.state)) == ["vulnerable", "mitigated", "vulnerable", "mitigated"]'
    holds '.mechanisms == ["srbds-microcode"] and .conditional_mechanisms == ["verw"]'
    read_paste 'Flags: fpu tsc lahf_lm' 'Tsa: Vulnerable: Clear CPU buffers attempted, no microcode'
    holds '.virtual == false and .pcid == false and .mechanisms == []'
}

@test "an unknown or cut wording is kept, and nothing is read from it" {
    read_paste "$FOLDER/meltdown:Sorted out" "$FOLDER/new_one:Vulnerable" \
        "$FOLDER/spec_store_bypass:Mitigation: Speculative Store Bypass disabled via pr" \
        "$FOLDER/spectre_v2:Mitigation: Retpolines 2.0; RSB filling"
    holds '.vulnerabilities | (.meltdown | .state == "unknown" and .raw == "Sorted out")
        and .new_one.state == "vulnerable" and .spectre_v2.unrecognised == ["Retpolines 2.0"]'
    holds '.mechanisms == ["rsb-fill"] and .conditional_mechanisms == [] and (.warnings | length) == 4'
    holds '.smt == null and .boot_words == null'
}

@test "the kernel wins over the checker, and the difference is shown" {
    spectax_exits 0 status --json "$SEEDS/checker-json"
    holds '.vulnerabilities | .meltdown.state == "mitigated" and .mds.state == "not-affected"'
    holds '(.differences[0] | contains("no PTI")) and .other_cves["CVE-2023-20593"].state == "unknown"'
    lacks "$output" secret
    spectax_exits 0 status "$SEEDS/checker"
    prints "spectre-meltdown-checker calls CVE-2017-5715 vulnerable"
}

@test "the checker's other batch formats are read, and its text filled like prose" {
    read_paste 'specex_vuln_status{name="MELTDOWN",cve="CVE-2017-5754",status="OK",info="Mitigation: PTI"} 1' \
        'specex_vuln_status{name="VARIANT 4",cve="CVE-2018-3639",status="VULN",info="no SSBD"} 1'
    holds '(.vulnerabilities | map(.state)) == ["mitigated", "vulnerable"] and .mechanisms == ["pti"]'
    read_paste 'Vulnerable: CVE-2017-5715 CVE-2018-3640'
    holds '.vulnerabilities.spectre_v2.state == "vulnerable" and (.other_cves | length) == 1 and .warnings == []'
    read_paste 'Kernel is Linux 5.4.0 #1 SMP aarch64' 'CPU is Example' \
        '* CPU microcode is known to cause stability problems: NO (model 0x9e ucode 0xb4 cpuid 0x9)' \
        'CVE-2017-5754' "aka 'Meltdown' * Mitigated according to the /sys" \
        'interface: YES (Mitigation: PTI) * Xen: NO (no) > STATUS: NOT VULNERABLE (yes) CVE-2018-3646' \
        "aka 'L1TF' * Hyper-Threading (SMT) is enabled: YES > STATUS: VULNERABLE (no flush)"
    holds '.mechanisms == ["pti"] and .vulnerabilities.l1tf.state == "vulnerable" and .warnings == []
        and .smt and [.arch, .cpu, .microcode] == ["aarch64", "Example", "0xb4"]'
}

@test "what mailers, forums, logs and other programs put around a listing changes nothing" {
    gives_both() {
        read_paste "$@"
        holds '.mechanisms == ["pti", "retpoline"] and (.vulnerabilities | length) == 2 and .warnings == []'
    }
    gives_both 'Meltdown 취약성: Mitigation; PTI' 'Рањивост „Spectre v2“: Mitigation; Retpolines'
    gives_both '<pre>Meltdown: Mitigation; PTI</pre>' '[code]Spectre v2: Mitigation; Retpolines[/code]'
    gives_both "     1	$FOLDER/meltdown" '     2	Mitigation: PTI' "     3	$FOLDER/spectre_v2" \
        '   4   │ Mitigation: Retpolines'
    gives_both '+Meltdown: Mitigation; PTI' '+Spectre v2: Mitigation; Retpo' '+            lines'
    gives_both 'Type: meltdown mitigation: PTI' 'Type: spectre_v2' 'mitigation: Retpolines'
    gives_both 'Meltdown:=C2=A0Mitigation; PTI=20' "$(printf '%-58s' 'Spectre v2:')Mitigation; Retpo=" 'lines'
    gives_both "$FOLDER/meltdown:Mitigation: PTI" '> > > > as you said' \
        "$FOLDER/spectre_v2:Mitigation: Retpolines" '        Thanks, Bob'
    gives_both '<pre># cat pti_enabled retp_enabled' '1' '1</pre>'
    gives_both 'Meltdown: Mitigation; PTI Spectre' 'v2:' 'Mitigation; Retpolines'
    read_paste 'Mds: Not affected' 'Spec rstack overfl Vulnerable' 'Tsa: Not affected'
    says "left out"
}

@test "vendors' and other architectures' wordings name their mechanisms" {
    while IFS='|' read -r words mechanisms; do
        read_paste "spectre_v2:$words"
        holds ".mechanisms == $mechanisms and .warnings == []"
    done <<'END'
Vulnerable: AMD retpoline (LFENCE/JMP), IBPB|["lfence", "ibpb"]
Mitigation: Basic IBRS|["ibrs"]
Mitigation: IBP disabled|[]
Vulnerable: Unprivileged eBPF enabled|["bhb-clear"]
Mitigation: I-cache invalidation|["bp-harden"]
Mitigation: limited branch prediction.|[]
END
    read_paste 'Architecture: armv7l' 'Spectre v2: Vulnerable: Unprivileged eBPF enabled'
    holds '.mechanisms == []'
}

@test "what runs against the boot line's word is noted, and a CPU flag does not overrule the kernel" {
    read_paste 'BOOT_IMAGE=/vmlinuz nopti' '/sys/kernel/debug/x86/pti_enabled:1'
    holds '.mechanisms == ["pti"] and (.warnings[0] | contains("says nopti, but pti runs"))'
    read_paste '[ 0.0] Kernel command line: mds=off retbleed=off' 'retbleed:Mitigation: Enhanced IBRS' \
        'mds:Mitigation: Clear CPU buffers; SMT disabled'
    holds '.warnings | length == 1 and (.[0] | contains("says mds=off, but verw runs"))'
    read_paste 'Flags: fpu tsc pti' 'Meltdown: Vulnerable'
    holds '.mechanisms == []'
    read_paste 'BOOT_IMAGE=/Image ssbd=force-on' 'Architecture: aarch64' 'Meltdown: Not affected'
    holds '.remarks | any(contains("turns ssbd on for every process")) and any(contains("KASLR"))'
}

@test "what runs at one boundary alone is not said to guard another" {
    printf '%s\n' 'spectre_v2:Mitigation: Enhanced IBRS; BHI: Vulnerable, KVM: SW loop' \
        'tsa:Mitigation: Clear CPU buffers: VM' 'vmscape:Mitigation: IBPB on VMEXIT' >guests
    spectax_exits 0 status --json --threat containers guests
    holds '.threat | .guarding == ["eibrs"] and .gaps == ["spectre_v2", "tsa"]'
    spectax_exits 0 status --json --threat hypervisor guests
    holds '.threat | .not_guarding == [] and .gaps == []'
    printf '%s\n' 'tsa:Mitigation: Clear CPU buffers: user/kernel boundary' 'mds:Not affected' \
        'retbleed:Mitigation: untrained return thunk; SMT vulnerable' >users
    spectax_exits 0 status --json --threat hypervisor users
    holds '.threat | .not_guarding == ["verw"] and .boot_line == "mitigations=auto,nosmt"'
}

@test "knobs settle mechanisms, and one that is off or only asked for settles no state" {
    spectax_exits 0 status --json "$SEEDS/debugfs"
    holds '.mechanisms == ["pti", "retpoline"] and (.vulnerabilities | all(.state == "mitigated"))'
    read_paste 'vm.pmap.pti: 0' 'hw.ibrs_disable: 0'
    holds '.os == "FreeBSD" and .mechanisms == [] and (.vulnerabilities | all(.state == "unknown"))'
    read_paste 'machdep.mitigations.rngds.state: Mitigated' 'machdep.mitigations.taa.state: TSX not present' \
        'hw.model: Example'
    holds '.mechanisms == ["srbds-microcode"] and .cpu == "Example" and .warnings == []'
}

@test "UTF-16 with no byte order mark may open in any script" {
    printf '%s\n' 'Уязвимости:' '  Meltdown:   Mitigation; PTI' | iconv -f UTF-8 -t UTF-16LE >paste.txt
    spectax_exits 0 status --json paste.txt
    holds '.mechanisms == ["pti"]'
}

@test "text with no state, or states with no names, says what to paste" {
    refuses_paste "no mitigation state" "Please look at $FOLDER/meltdown" "Thanks"
    says "grep . $FOLDER"
    refuses_paste "without the names" "\$ cat $FOLDER/*" 'Not affected' 'Mitigation: PTI'
    refuses_paste "without the names" "$FOLDER/mds" "$FOLDER/meltdown" 'Mitigation: PTI'
    spectax_exits 2 status --json - </dev/null
    holds '.error.status == 2'
    spectax_exits 2 status missing
    says "missing: No such file"
    spectax_exits 2 status .
    says "this folder has no files in"
}

@test "two machines are named as the cause" {
    refuses_paste "two machines" 'meltdown: Vulnerable' 'Meltdown: Mitigation; PTI'
    refuses_paste "two machines" 'mds: Vulnerable' 'vm.pmap.pti: 1'
    refuses_paste "two machines" '| Meltdown | Not affected | Mitigation: PTI |'
    refuses_paste "two machines" 'me@a:~$ lscpu' 'Mds: Vulnerable' 'me@b:~$ lscpu' 'Tsa: Vulnerable'
    refuses_paste "two machines" 'Architecture: x86_64' 'Model name: A' 'Mds: Vulnerable' \
        'Architecture: x86_64' 'Model name: B' 'Mds: Vulnerable'
    refuses_paste "number of CPUs" '架构： x86_64' 'CPU: 4' 'Mds: Vulnerable' '架构： x86_64' 'CPU: 8'
    refuses_paste "two machines" "a: $FOLDER/mds:Vulnerable" "b: $FOLDER/mds:Vulnerable"
    refuses_paste "two machines" 'a | CHANGED | rc=0 >>' 'mds:Vulnerable' 'b | CHANGED | rc=0 >>' 'tsa:Vulnerable'
    refuses_paste "two machines" 'spectre_v2: Mitigation: Full retpoline' 'retp_enabled:0'
}

@test "input over 16 MiB is refused, from a file or an endless pipe" {
    truncate -s 17M big
    spectax_exits 2 status big
    says "16 MiB"
    spectax_exits 2 status - </dev/zero
    says "16 MiB"
}

@test "an unreadable file is unknown, with the reason" {
    skylake
    mkdir "$SPECTAX_ROOT$FOLDER/tsa"
    spectax_exits 4 status --json --require tsa
    holds '.vulnerabilities.tsa | .state == "unknown" and (.reason | contains("Is a directory"))'
    read_paste "grep: $FOLDER/mds: Permission denied"
    holds '.vulnerabilities.mds | .state == "unknown" and (.reason | contains("Permission denied"))'
}

@test "a paste's text stays text in every format" {
    printf '%s\n' "$FOLDER/mds:@SUM(1), "$'\033c\a\xc2\x9b'" <b> [a](b) \\" >paste.txt
    printf '%s\n' '{"field": "Model name:", "data": "A\"\u001b\u009b|"}' >>paste.txt
    for format in text json markdown csv prometheus; do
        "$SPECTAX" status --format $format paste.txt >out 2>errors
        mv out $format
        run ! env LC_ALL=C grep $'[\033\a\x9b]' $format errors
    done
    contains "$(cat csv)" ",\"'@SUM(1), "
    contains "$(cat markdown)" '&lt;b&gt; \[a\](b) '
    contains "$(cat markdown)" '\|'
    contains "$(cat prometheus)" 'cpu="A\"'
    contains "$(cat prometheus)" '(b) \\"} 1'
}

@test "CSV defuses a formula after a semicolon, and Markdown makes no link or mention" {
    echo "$FOLDER/mds:Vulnerable;=1+1 @name https://example.org www.example.org" >paste.txt
    spectax_exits 0 status --format csv paste.txt
    prints "Vulnerable;'=1+1"
    lacks "$output" ';=1+1'
    spectax_exits 0 status --format markdown paste.txt
    prints '\@name https\://example.org www\.example.org'
    run ! grep -E '[^\\]@name|https://|www\.' <<<"$output"
}

@test "--threat says in a sentence what is exposed" {
    printf '%s\n' "$FOLDER/meltdown:Vulnerable" "$FOLDER/itlb_multihit:KVM: Vulnerable" >paste.txt
    spectax_exits 0 status --threat multi-user paste.txt
    prints "Any local process could read kernel memory (Meltdown, CVE-2017-5754)."
    prints "2 vulnerabilities are listed: 2 not mitigated."
    spectax_exits 0 status --threat hypervisor paste.txt
    prints "Any virtual machine could crash the host (iTLB multihit, CVE-2018-12207)."
}

@test "--require fails on what is vulnerable, unknown, unlisted or unread" {
    skylake
    spectax_exits 0 status --require CVE-2017-5754,mds
    says "mds meets --require, but is mitigated only in part"
    spectax_exits 4 status --json --require all
    holds '.require.met == false and .require.unmet == ["itlb_multihit is vulnerable"]'
    spectax_exits 4 status --require retbleed --format prometheus
    prints 'spectax_requirement_met{require="retbleed"} 0'
    spectax_exits 2 status --require meltdwn
    says "did you mean 'meltdown'?"
    echo '{"lscpu": [{"field": "Mds:", "data": "Not affected"}, {"field": "Tsa:", "da' >cut.json
    spectax_exits 4 status --require all cut.json
    SPECTAX_ROOT=$PWD spectax_exits 4 status --require all
}

@test "--threat sorts mechanisms and gaps, and spells the boot line for the kernel" {
    skylake
    spectax_exits 0 status --json --threat containers
    holds '.threat | (.guarding | index("pti")) and .gaps == ["mds"] and .other_gaps == ["itlb_multihit"]
        and .boot_line == "mitigations=auto,nosmt kvm.nx_huge_pages=off"'
    spectax_exits 0 status --json --threat hypervisor
    holds '.threat | .not_guarding == ["pti", "ssbd"] and .gaps == ["itlb_multihit", "mds"]'
    skylake 6.17.1
    spectax_exits 0 status --json --threat user-to-kernel,user_user
    holds '.threat.boot_line == "mitigations=auto,no_guest_host,no_guest_guest,no_cross_thread spectre_bhi=on"'
    spectax_exits 0 status --threat single-tenant
    prints "mitigations=off"
    lacks "$output" safe
    spectax_exits 2 status --threat cloud
    says "multi-user"
}

@test "only the boot line's mitigation words show, with what they turn off" {
    skylake 6.17.1
    stand_in /proc/cmdline 'root=secret pti=off pti=on nopti mitigations=auto,no_guest_host'
    spectax_exits 0 status --json
    holds '.boot_turns_off == ["meltdown (nopti)", "the vector guest_host (no_guest_host)"]'
    holds '.pcid and .smt and .microcode == "0xf0" and .virtual == false'
    lacks "$output" secret
}

@test "hygiene is shown, recorded with a run, and warned of where it spoils or is a setting" {
    skylake
    stand_in /proc/loadavg '2.00 1.00 1.00 1/80 9'
    stand_in /proc/stat 'cpu 50 0 0 45 0 0 0 5 0 0'
    stand_in /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor powersave
    stand_in /sys/devices/system/cpu/intel_pstate/no_turbo 0
    stand_in /sys/class/power_supply/mouse/status Discharging
    stand_in /sys/class/power_supply/mouse/scope Device
    spectax_exits 0 run --json --runs 3 -- true
    holds '.machine.hygiene | ([.load, .steal, .governor, .turbo] | all(.level == "note"))
        and .steal.value == "5.0% since boot" and .battery == null and .debug_options.value == "unknown"'
    holds '.warnings | (any(test("^(load|steal)")) | not) and any(startswith("governor (powersave)"))'

    printf 'CONFIG_LOCKDEP_SUPPORT=y\n# CONFIG_KCSAN is not set\nCONFIG_KASAN=y\n' |
        gzip >"$SPECTAX_ROOT/proc/config.gz"
    stand_in /sys/class/power_supply/BAT0/status Discharging
    stand_in /sys/devices/system/clocksource/clocksource0/current_clocksource hpet
    process self 2 'thread force mitigated' 'conditional enabled'
    spectax_exits 0 status
    prints "kernel debug options (KASAN): debug options slow the kernel"
    spectax_exits 0 run --json --runs 3 -- true
    holds '["debug_options (KASAN)", "battery", "seccomp (a filter", "clock_source (hpet)", "inherited_ssbd (seccomp)"]
        as $all | .warnings | join(" ") as $text | $all | all(inside($text))'
}

@test "processes that pay are listed with cause and remedy, thread by thread" {
    skylake
    process 7 0 'thread vulnerable' 'conditional enabled'
    process 10 2 'thread force mitigated' 'conditional force disabled'
    process 9 0 'thread vulnerable' 'conditional enabled' 2
    process 9/task/9 0 'thread vulnerable' 'conditional enabled' 2
    process 9/task/11 0 'thread mitigated' 'conditional enabled' 2
    spectax_exits 0 status --json --processes
    holds '.examined == 3 and (.processes | map([.pid, .ssbd.cause, .stibp]))
        == [[9, "prctl", false], [10, "seccomp", true]]'
    spectax_exits 0 status --processes
    prints "in 1 of 2 threads"
    prints "spec_store_bypass_disable=prctl"
    spectax_exits 0 status --json -p 7
    holds '.process | .ssbd.state == "off" and .ib.state == "off"'
    stand_in $FOLDER/spectre_v2 'Mitigation: Retpolines; IBPB: conditional; STIBP: always-on'
    spectax_exits 0 status --json -p 7
    holds '.process | .stibp and .ib.cause == "kernel"'
    spectax_exits 2 status -p 8
    says "there is no process 8"
    spectax_exits 2 status -p 7 --require all
}

@test "-p reads a real process" {
    spectax_exits 0 status --json -p $$
    holds ".process.pid == $$ and (.process.ssbd.raw // \"\")
        == \"$(sed -n 's/^Speculation_Store_Bypass:.//p' /proc/$$/status)\""
}

@test "SSBD that a real parent has forced on is listed, and a run warns of it" {
    cc -o force "$ROOT/tests/support/force_ssbd.c"
    ./force grep -q 'thread force mitigated' /proc/self/status || skip "this kernel does not let a task force SSBD"
    output=$(./force "$SPECTAX" status --json --processes)
    holds '.processes | any(.name == "spectax" and .ssbd.state == "on" and .ssbd.remedy != null)'
    output=$(./force "$SPECTAX" run --json --runs 1 -- true)
    holds '.machine.hygiene.inherited_ssbd.level == "spoils" and (.warnings | any(startswith("inherited_ssbd")))'
}
