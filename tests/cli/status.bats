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
    for seed in lscpu sysfs checker checker-json debugfs sysctl; do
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
    prints "pays for safe-ret and is still not protected"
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
    says "the checker calls CVE-2017-5715 vulnerable"
}

@test "knobs settle mechanisms, and one that is off or only asked for settles no state" {
    spectax_exits 0 status --json "$SEEDS/debugfs"
    holds '.mechanisms == ["pti", "retpoline"] and (.vulnerabilities | all(.state == "mitigated"))'
    read_paste 'vm.pmap.pti: 0' 'hw.ibrs_disable: 0'
    holds '.os == "FreeBSD" and .mechanisms == [] and (.vulnerabilities | all(.state == "unknown"))'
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
    says "Is a directory"
}

@test "two machines are named as the cause" {
    refuses_paste "two machines" 'meltdown: Vulnerable' 'Meltdown: Mitigation; PTI'
    refuses_paste "two machines" 'mds: Vulnerable' 'vm.pmap.pti: 1'
    refuses_paste "two machines" '| Meltdown | Not affected | Mitigation: PTI |'
    refuses_paste "two machines" 'me@a:~$ lscpu' 'Mds: Vulnerable' 'me@b:~$ lscpu' 'Tsa: Vulnerable'
    refuses_paste "two machines" 'Architecture: x86_64' 'Model name: A' 'Mds: Vulnerable' \
        'Architecture: x86_64' 'Model name: B' 'Mds: Vulnerable'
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
        "$SPECTAX" status --format $format paste.txt >$format 2>errors
        run ! env LC_ALL=C grep $'[\033\a\x9b]' $format errors
    done
    contains "$(cat csv)" ",\"'@SUM(1), "
    contains "$(cat markdown)" '&lt;b&gt; \[a\](b) '
    contains "$(cat markdown)" '\|'
    contains "$(cat prometheus)" 'cpu="A\"'
    contains "$(cat prometheus)" '(b) \\"} 1'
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
    says "did you mean meltdown?"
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
    holds '.threat.boot_line == "mitigations=auto,no_guest_host,no_guest_guest,no_cross_thread"'
    spectax_exits 0 status --threat single-tenant
    prints "mitigations=off"
    lacks "$output" safe
    spectax_exits 2 status --threat cloud
    says "multi-user"
}

@test "only the boot line's mitigation words show, with what they turn off" {
    skylake
    stand_in /proc/cmdline 'root=secret mitigations=off nopti mitigations=auto,no_guest_host'
    spectax_exits 0 status --json
    holds '.boot_turns_off == ["meltdown (nopti)", "the vector guest_host (no_guest_host)"]'
    holds '.pcid and .smt and .microcode == "0xf0" and .virtual == false'
    lacks "$output" secret
}

@test "hygiene is shown, recorded with a run, and warned of only where it spoils" {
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
    holds '.warnings | any(test("load|steal|governor")) | not'

    printf 'CONFIG_LOCKDEP_SUPPORT=y\n# CONFIG_KCSAN is not set\nCONFIG_KASAN=y\n' |
        gzip >"$SPECTAX_ROOT/proc/config.gz"
    stand_in /sys/class/power_supply/BAT0/status Discharging
    stand_in /sys/devices/system/clocksource/clocksource0/current_clocksource hpet
    process self 2 'thread force mitigated' 'conditional enabled'
    spectax_exits 0 status
    prints "KASAN: debug options slow the kernel"
    spectax_exits 0 run --json --runs 3 -- true
    holds '["debug_options (KASAN)", "battery", "clock_source (hpet)", "inherited_ssbd (seccomp)"]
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
