#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What a study opens before the user agrees to it, and what its decision table may claim afterwards.

load ../support/common
load ../support/boot_machine

FILES=/sys/devices/system/cpu/vulnerabilities
BYPASS='spec_store_bypass=Mitigation: Speculative Store Bypass disabled via prctl'

# running CPU FLAGS BOOT-WORDS FILE=TEXT...: a stand-in with GRUB, and two threads a core.
running() {
    rm -rf "$BATS_TEST_TMPDIR/root"
    make_machine
    rm -r "$SPECTAX_ROOT$FILES"
    stand_in /proc/cpuinfo "processor : 0\nmodel name : $1\nflags : fpu $2"
    stand_in /proc/cmdline "BOOT_IMAGE=/vmlinuz-6.1 root=/dev/sda1 $3"
    stand_in /sys/devices/system/cpu/smt/active 1
    stand_in /sys/devices/system/cpu/smt/control on
    for state in "${@:4}"; do
        stand_in "$FILES/${state%%=*}" "${state#*=}"
    done
}

skylake() {
    running 'Intel Xeon' 'pti ibrs ibpb stibp ssbd md_clear flush_l1d' "${1:-}" "$BYPASS" \
        'meltdown=Mitigation: PTI' 'retbleed=Mitigation: IBRS' 'tsa=Not affected' \
        'l1tf=Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable' \
        'mds=Mitigation: Clear CPU buffers; SMT vulnerable' \
        'spectre_v2=Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling'
}

cascade_lake() {
    running 'Intel Xeon' 'ibrs ibpb stibp ssbd ibrs_enhanced' '' "$BYPASS" 'meltdown=Not affected' \
        'retbleed=Mitigation: Enhanced IBRS' 'indirect_target_selection=Mitigation: Aligned branch/return thunks' \
        'spectre_v2=Mitigation: Enhanced / Automatic IBRS; IBPB: conditional; BHI: SW loop, KVM: SW loop'
}

# zen MAIN-FIELD FLAGS [FILE=TEXT...]
zen() {
    running 'AMD EPYC' "ibrs ibpb stibp ssbd $2" '' "$BYPASS" 'meltdown=Not affected' \
        'spec_rstack_overflow=Mitigation: Safe RET' 'retbleed=Not affected' \
        "spectre_v2=Mitigation: $1; IBPB: conditional; STIBP: always-on; RSB filling" "${@:3}"
}

# exposes NAMES ARGUMENT...: what a dry run under --reboot says that it opens.
exposes() {
    spectax_exits 0 run --reboot --dry-run --json "${@:2}" -- true
    holds ".exposes | join(\" \") == \"$1\""
}

@test "a level that is protected by name may still open something" {
    skylake
    exposes retbleed --vary ibrs=on,retpoline
    says 'ibrs=retpoline: retbleed'
    lacks "$stderr" 'no configuration exposes'
    exposes 'retbleed spectre_v2' --vary lfence=on,retpoline
    exposes spec_store_bypass --vary ssbd=none,all
    exposes "l1tf mds meltdown mmio_stale_data reg_file_data_sampling retbleed spec_store_bypass \
spectre_v2 tsx_async_abort" --vary mitigations
    exposes '' --vary pti=on,auto
    says 'no configuration exposes'
}

@test "what a mitigation guards against is exposed although the kernel does not list it" {
    skylake
    rm "$SPECTAX_ROOT$FILES/retbleed" "$SPECTAX_ROOT$FILES/tsa"
    exposes retbleed --vary ibrs=on,retpoline
    says 'ibrs=retpoline: retbleed'
    # VERW serves AMD's TSA too, and no mechanism here guards against Downfall.
    exposes 'mds mmio_stale_data reg_file_data_sampling tsx_async_abort' --vary verw
    exposes meltdown --vary pti
}

@test "a boot parameter opens all that it takes along" {
    cascade_lake
    exposes 'indirect_target_selection retbleed spectre_v2' --vary retpoline
    says 'retpoline=on: retbleed'
    spectax_exits 0 run --reboot --dry-run --vary each=eibrs -- true
    says 'each=no-eibrs: indirect_target_selection, retbleed, spectre_v2'
}

@test "words that a study takes away count, and so does another kernel" {
    skylake nosmt
    stand_in /sys/devices/system/cpu/smt/active 0
    stand_in /sys/devices/system/cpu/smt/control off
    stand_in $FILES/mds 'Mitigation: Clear CPU buffers; SMT disabled'
    spectax_exits 0 run --reboot --dry-run --json --vary smt -- true
    holds '.exposes | any(. == "mds")'
    skylake
    exposes 'l1tf mds meltdown retbleed spec_store_bypass spectre_v2' --vary 'cmdline=default,dis_ucode_ldr'
}

@test "the SMT knob undoes whichever parameter turned SMT off" {
    for words in nosmt mitigations=auto,nosmt mds=full,nosmt l1tf=full; do
        skylake $words
        stand_in /sys/devices/system/cpu/smt/active 0
        stand_in /sys/devices/system/cpu/smt/control off
        stand_in $FILES/mds 'Mitigation: Clear CPU buffers; SMT disabled'
        spectax_exits 0 run --change-system --dry-run --json --vary smt -- true
        holds '.exposes | any(. == "mds")'
    done
}

@test "dropping guest_host keeps BHI closed for processes" {
    cascade_lake
    spectax_exits 0 run --reboot --yes --param mitigations=no_guest_host -- true
    tr -d "'" <"$GRUB/custom.cfg" | grep 'no_guest_host spectre_bhi=on'
}

@test "a knob exposes the machine too, and a task or a guest does not" {
    skylake
    stand_in /sys/kernel/debug/x86/pti_enabled 1
    spectax_exits 0 run --change-system --dry-run --json --vary pti -- true
    holds '.exposes == ["meltdown"]'
    says 'exposed while it runs with pti=off: meltdown'
    spectax_exits 0 run --dry-run --json --vary n=1,2 -- true '{n}'
    holds '.exposes == []'
}

@test "each takes the mechanisms of the default boot, not of the present one" {
    for words in nopti mitigations=off; do
        skylake $words
        sed -i 's/ pti//' "$SPECTAX_ROOT/proc/cpuinfo"
        stand_in $FILES/meltdown Vulnerable
        if [[ $words != nopti ]]; then
            stand_in $FILES/retbleed Vulnerable
            stand_in $FILES/mds 'Vulnerable; SMT vulnerable'
            stand_in $FILES/spectre_v2 'Vulnerable; IBPB: disabled; STIBP: disabled'
        fi
        spectax_exits 0 run --reboot --dry-run --json --vary each -- true
        holds '[.cells[].levels.each] | sort == ["all-off", "all-on", "no-ibrs", "no-pti", "no-verw"]'
    done
}

@test "where the kernel promotes prctl to always-on, stibp is off only under spectre_v2_user=off" {
    zen Retpolines ''
    spectax_exits 0 run --reboot --yes --runs 1 --vary stibp --seed 1 -o result -- true
    grep -E "spectre_v2_user=(off|prctl)'? " "$GRUB/custom.cfg"
    spectax_exits 0 restore
    exposes spectre_v2 --vary stibp
    says 'stibp=off: spectre_v2'
    skylake
    exposes '' --vary stibp
    holds '.plan.stibp_always_on == false'
}

@test "l1d-flush is refused before anything runs while SMT is on" {
    skylake
    spectax_exits 3 run --reboot --yes --vary l1d-flush -- true
    says SIGBUS
    [[ ! -e $SPECTAX_ROOT/restarting ]]
    spectax_exits 0 run --reboot --dry-run --json --vary l1d-flush --vary smt -- true
    holds '[.skipped[].levels] == [{"l1d-flush": "on", smt: "on"}]'
    # SMT that was turned off by hand is back after a reboot.
    stand_in /sys/devices/system/cpu/smt/active 0
    stand_in /sys/devices/system/cpu/smt/control off
    spectax_exits 3 run --reboot --dry-run --vary l1d-flush -- true
}

@test "on arm64, ssbd=none,all has boot parameters, and a level that has none is refused first" {
    running Neoverse '' '' "$BYPASS"
    stand_in /proc/sys/kernel/arch aarch64
    exposes spec_store_bypass --vary ssbd=none,all
    spectax_exits 3 run --reboot --yes --vary retpoline -- true
    says 'arm64 has no boot parameter'
    spectax_exits 0 run --reboot --yes --vary ssbd=none,all -- true
    grep -E 'ssbd=force-o(n|ff)' "$GRUB/custom.cfg"
}

@test "a level that this kernel ignores is skipped without a reboot" {
    cascade_lake
    stand_in /proc/sys/kernel/osrelease 6.1.0-40-amd64
    stand_in /boot/vmlinuz-6.1.0-40-amd64 image
    sed -i 's/-6\.1\b/-6.1.0-40-amd64/' "$GRUB/grub.cfg"
    spectax_exits 0 run --reboot --dry-run --json --runs 1 --vary bhb-clear=off,on,vmexit -- true
    holds '(.skipped | length == 1 and (.[0].reason | contains("ignores spectre_bhi=vmexit"))) and .campaign.reboots == 3'
}

@test "kexec cannot turn Automatic IBRS off" {
    zen 'Enhanced / Automatic IBRS' ibrs_enhanced
    stand_in /sys/kernel/kexec_loaded 0
    add_tool kexec true
    for factor in eibrs mitigations each eibrs=on,retpoline; do
        spectax_exits 3 run --reboot --kexec --dry-run --json --vary $factor -- true
        says EFER
        holds '.error.ways | map(select(.switch == "reboot").command | contains("--kexec")) == [false]'
    done
    spectax_exits 0 run --reboot --kexec --dry-run --vary safe-ret -- true
    spectax_exits 0 run --reboot --dry-run --vary eibrs -- true
}

@test "it says that Safe RET has replaced the untrained return thunk" {
    zen Retpolines '' 'retbleed=Mitigation: untrained return thunk; SMT enabled with STIBP protection'
    spectax_exits 0 run --reboot --dry-run --json --vary each -- true
    holds '.warning_codes | any(. == "thunk-replaced")'
    recorded each all-on no-unret '{mechanisms: ["unret", "safe-ret"]}' '{mechanisms: ["safe-ret"]}'
    spectax_exits 0 report --json result
    holds '.warning_codes | any(. == "thunk-replaced")'
}

@test "a refused command is not offered again, and one refusal does not hide the other ways" {
    skylake
    spectax_exits 3 run --json --vary ib --vary ibrs -- true
    holds '[.error.ways[].switch] | contains(["reboot", "guest"])'
    spectax_exits 3 run --json --reboot --vary l1d-flush -- true
    holds '[.error.ways[]? | select(.lacks == null and .switch == "reboot")] == []'
}

# recorded FACTOR FIRST SECOND EVIDENCE-OF-FIRST EVIDENCE-OF-SECOND [JQ]: ./result, as if the
# stand-in had measured the first level as taking twice as long as the second.
recorded() {
    rm -f base
    "$SPECTAX" run -o base --runs 5 --vary n=2,1 --metric 'seconds=(.*)' \
        -- sh -c 'echo {n}.000$(($$ % 10))' >/dev/null 2>&1
    jq -c "if .plan then .plan.axes[0] += {name: \"$1\", values: [\"$2\", \"$3\"]} | ${6:-.}
        elif .evidence then .evidence = [$4, $5][.cell] else . end" base >result
}

REBOOTED='.plan.system = {reboot: true}'

@test "nothing is gained by turning off what the workload does not run with" {
    skylake
    for factor in ib ssbd l1d-flush; do
        recorded $factor on off '{}' '{}'
        spectax_exits 0 report result --json --servers 200
        holds '.decisions | length == 1 and (.[0] | .in_force == false and .machines == null
            and .boot_parameter == null and (.cost_of_turning_on.value - 1 | fabs) < 0.01)'
        spectax_exits 0 report result --servers 200 --width 0
        prints 'turning it on would cost'
        lacks "$output" 'boot parameter'
        lacks "$output" 'machines of'
    done
    spectax_exits 0 report result --json
    holds '.decisions[0] | .mechanism == "l1d-flush" and .exposes == ["snoop_l1d_sampling"]'
}

@test "ib is called IBPB where the machine has no STIBP to switch" {
    for state in 'disabled:IBPB raises' 'conditional:IBPB with STIBP raises'; do
        recorded ib on off '{}' '{}' ".machine = {arch: \"x86_64\", vulnerabilities: {spectre_v2:
            \"Mitigation: Retpolines; IBPB: conditional; STIBP: ${state%:*}\"}}"
        spectax_exits 0 report result --baseline ib=off --json
        holds ".summary | startswith(\"${state#*:}\")"
    done
}

@test "a protection that the workload inherits is in force" {
    skylake
    recorded ssbd on off '{ssbd: {inherited: 5}}' '{ssbd: {inherited: 5}}'
    spectax_exits 0 report result --json --servers 200
    holds '.decisions[0] | .in_force and (.machines.value - 100 | fabs) < 1 and .exposes == ["spec_store_bypass"]'
}

@test "a boot level is in force only if the usual boot runs it" {
    skylake
    recorded ibrs on off '{mechanisms: ["pti", "ibrs"]}' '{mechanisms: ["pti"]}' "$REBOOTED"
    spectax_exits 0 report result --json --servers 200
    holds '.decisions[0] | .in_force and .machines.value > 99 and .boot_parameter == "spectre_v2=off"
        and .exposes == ["retbleed", "spectre_v2"]'
    recorded retpoline on off '{mechanisms: ["pti", "retpoline"]}' '{mechanisms: ["pti"]}' "$REBOOTED"
    spectax_exits 0 report result --json --servers 200
    holds '.decisions[0] | .in_force == false and .machines == null and .boot_parameter == null'
    recorded smt off on '{}' '{}' "$REBOOTED"
    spectax_exits 0 report result --json --servers 200
    holds '.decisions[0].in_force == false'
}

@test "nosmt, or IBPB on kernel entry, is not in force because the rest of its level is" {
    skylake
    recorded mitigations nosmt off '{smt: false, mechanisms: ["pti"]}' '{smt: true, mechanisms: []}' "$REBOOTED"
    spectax_exits 0 report result --json
    holds '.decisions[0].in_force == false'
    zen Retpolines '' 'spectre_v2=Mitigation: Retpolines; IBPB: always-on; STIBP: forced'
    recorded safe-ret ibpb off '{mechanisms: ["ibpb"], vulnerabilities: {spec_rstack_overflow: "Mitigation: IBPB"}}' \
        '{mechanisms: ["ibpb"], vulnerabilities: {spec_rstack_overflow: "Vulnerable"}}' "$REBOOTED"
    spectax_exits 0 report result --json
    holds '.decisions[0].in_force == false'
}

@test "what the advised parameter replaces on the user's own line is exposed too" {
    skylake spectre_v2_user=on
    stand_in $FILES/spectre_v2 'Mitigation: IBRS; IBPB: always-on; STIBP: forced; RSB filling'
    recorded ibpb on off '{mechanisms: ["ibpb"]}' '{mechanisms: []}' "$REBOOTED"
    spectax_exits 0 report result --json
    holds '.decisions[0].vectors | any(. == "cross_thread")'
}

@test "a knob's level is in force only if the machine began with it" {
    skylake
    for original in 0 1; do
        recorded pti on off "{knobs: {pti_enabled: \"1\"}, original_knobs: {pti_enabled: \"$original\"}}" \
            '{knobs: {pti_enabled: "0"}}' '.plan.system = {change_system: true, knobs: ["pti"]}'
        spectax_exits 0 report result --json
        holds ".decisions[0].in_force == ($original == 1)"
    done
}

@test "turning STIBP off does not force IBPB on" {
    zen Retpolines ''
    recorded stibp on off '{mechanisms: ["stibp"]}' '{mechanisms: []}' "$REBOOTED"
    spectax_exits 0 report result --json
    holds '.decisions[0] | .boot_parameter == "spectre_v2_user=off" and (.vectors | contains(["cross_thread", "user_user"]))'
    skylake spectre_v2_user=on
    stand_in $FILES/spectre_v2 'Mitigation: IBRS; IBPB: always-on; STIBP: forced; RSB filling'
    recorded stibp on off '{mechanisms: ["stibp"]}' '{mechanisms: []}' "$REBOOTED"
    spectax_exits 0 report result --json
    holds '.decisions[0].boot_parameter == "spectre_v2_user=prctl"'
}

@test "verw on Intel exposes no AMD vulnerability, whether or not the boot recorded that" {
    skylake
    rm "$SPECTAX_ROOT$FILES/tsa"
    stand_in $FILES/mmio_stale_data 'Not affected'
    stand_in $FILES/reg_file_data_sampling 'Not affected'
    for tsa in '' ', tsa: "Not affected"'; do
        recorded verw on off "{arch: \"x86_64\", mechanisms: [\"verw\"],
            vulnerabilities: {mds: \"Mitigation: Clear CPU buffers; SMT vulnerable\"$tsa}}" '{mechanisms: []}' "$REBOOTED"
        spectax_exits 0 report result --json
        # This host's kernel does not know TAA, which VERW guards against all the same.
        holds '.decisions[0].exposes == ["mds", "tsx_async_abort"]'
    done
    holds '.decisions[0].not_affected == ["tsa"]'
}

@test "a cheaper level comes with what it opens" {
    printf '%s\n' ibrs,seconds off,1.00{0,3,6} on,1.50{0,3,6} retpoline,1.10{0,3,6} >in.csv
    spectax_exits 0 import in.csv --metric seconds -o result
    spectax_exits 0 report result --json
    holds '.decisions[0].cheaper | .level == "retpoline" and (.exposes | any(. == "retbleed"))'
    holds '[.decisions[] | [.levels.ibrs, .in_force]] == [["on", true], ["retpoline", false]]'
    spectax_exits 0 report result --json --baseline ibrs=retpoline
    holds '.decisions | any(.levels.ibrs == "retpoline" and .in_force)'
    spectax_exits 0 report result --servers 10 --width 0
    grep 'retpoline: .*Retbleed' <<<"$output"
    # Also on a kernel that is older than Retbleed.
    jq -c 'if .plan then .machine = {arch: "x86_64", cpu: "Intel Xeon",
        vulnerabilities: {spectre_v2: "Mitigation: IBRS, IBPB: conditional"}} else . end' result >older
    spectax_exits 0 report older --json
    holds '.decisions[0].cheaper.exposes | any(. == "retbleed")'
}

@test "an unclear comparison has no gain and no machines" {
    printf '%s\n' pti,seconds off,1.{000,300,600} on,1.{100,400,900} >in.csv
    spectax_exits 0 import in.csv --metric seconds -o result
    spectax_exits 0 report result --json --servers 200
    holds '.decisions[0] | .verdict == "unclear" and .gain == null and .machines == null and .low < 0 and .high > 0'
    spectax_exits 0 report result --servers 200
    lacks "$output" 'machines of'
}
