#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# `assess`, advice on estimates, and several results in one report.

load ../support/common
load ../support/commands
load ../support/boot_machine

FIXTURES=$ROOT/tests/fixtures/0.1.0
FLAWS=/sys/devices/system/cpu/vulnerabilities

teardown() {
    [[ -z ${LOAD:-} ]] || kill "$LOAD" 2>/dev/null || true
}

# start_load [WRAPPER...]: a program with a name of its own that makes system calls.
start_load() {
    cp "$(command -v dd)" copier
    "$@" ./copier if=/dev/zero of=/dev/null bs=64 3>&- &
    LOAD=$!
}

# skylake [BOOT PARAMETERS]
skylake() {
    stand_in /proc/cpuinfo 'processor : 0\nvendor_id : GenuineIntel\nmodel name : Intel Xeon
flags : fpu tsc lahf_lm pti pcid ibrs ibpb stibp ssbd md_clear'
    stand_in /proc/cmdline "ro ${1:-}"
    stand_in /sys/devices/system/cpu/smt/active 1
    stand_in /proc/sys/kernel/osrelease 6.12.0
    stand_in /proc/sys/kernel/arch x86_64
    stand_in $FLAWS/meltdown 'Mitigation: PTI'
    stand_in $FLAWS/mds 'Mitigation: Clear CPU buffers; SMT vulnerable'
    stand_in $FLAWS/retbleed 'Mitigation: IBRS'
    stand_in $FLAWS/spec_store_bypass 'Mitigation: Speculative Store Bypass disabled via prctl'
    stand_in $FLAWS/spectre_v2 \
        'Mitigation: IBRS; IBPB: conditional; STIBP: conditional; RSB filling; PBRSB-eIBRS: Not affected; BHI: SW loop, KVM: SW loop'
}

zen2() {
    stand_in /proc/cpuinfo 'processor : 0\nvendor_id : AuthenticAMD\nmodel name : AMD EPYC\nflags : fpu tsc lahf_lm ibpb stibp ssbd'
    stand_in /proc/cmdline ro
    stand_in /proc/sys/kernel/osrelease 6.12.0
    stand_in /proc/sys/kernel/arch x86_64
    stand_in $FLAWS/retbleed 'Mitigation: untrained return thunk; SMT disabled'
    stand_in $FLAWS/spec_rstack_overflow 'Mitigation: Safe RET'
    stand_in $FLAWS/spectre_v2 'Mitigation: Retpolines; IBPB: conditional; STIBP: disabled; RSB filling'
}

# edit FILE FILTER: changes the estimate's record.
edit() {
    jq -c "if .record == \"estimate\" then $2 else . end" "$1" >edited
    mv edited "$1"
}

# assess_paying MECHANISM...: a.jsonl, in which one busy service pays 5% for each.
assess_paying() {
    spectax_exits 0 assess --duration 0.1 -o a.jsonl
    edit a.jsonl "($(jq -nc '$ARGS.positional' --args "$@") | map({mechanism: ., share: 0.05, low: 0.04, high: 0.07,
            method: \"primitive\", predicted: false, seconds_per_event: null, detail: \"\"})) as \$costs
        | . + {costs: \$costs, cpu_seconds: 40, wall_seconds: 10, not_estimated: [], not_estimated_details: [],
            total: {share: (0.05 * $#), low: (0.04 * $#), high: (0.07 * $#)}, warnings: [], warning_codes: [],
            top_syscalls: [{name: \"sendto\", count: 900, fraction: 0.9, remedy: \"send several requests in each round trip\"}]}
        | .events.syscalls = 1000
        | .services = [{cpu_seconds, wall_seconds, events, counting, costs, total, not_estimated, not_estimated_details,
            top_syscalls, warnings, name: \"postgresql@15-main.service\", kind: \"unit\"}]"
}

option() {
    echo "(.options[] | select(.mechanism == \"$1\"))"
}

# follow apply|undo MECHANISM: runs the commands on the stand-in root.
follow() {
    spectax_exits 0 report a.jsonl --json
    jq -r "$(option "$2").$1[]" <<<"$output" | sed -E "s/sudo //g; s# /(etc|boot)/# $SPECTAX_ROOT&#g; s#$SPECTAX_ROOT /#$SPECTAX_ROOT/#g" >commands
    PATH=$SPECTAX_ROOT/usr/bin:$PATH sh -ex commands
}

@test "assess names a busy service, and report gives the same again from the file" {
    start_load
    spectax_exits 0 assess --duration 1 --threat containers --servers 200 --title 'db 1' --json -o a.jsonl
    holds '.kind == "assess" and .title == "db 1" and .threat == "containers" and (.idle | not)
        and any(.services[]; .name == "copier" or .kind != "program")
        and ([.options[].mechanism] | sort) == ([.costs[].mechanism] + .not_estimated | sort)'
    matches assess <<<"$output"
    matches record --lines <a.jsonl
    first=$(jq 'del(.result)' <<<"$output")
    spectax_exits 0 report a.jsonl --json
    [[ $(jq . <<<"$output") == "$first" ]]
    spectax_exits 0 list --json
    holds ".results[0] | .kind == \"assess\" and .title == \"db 1\" and .summary == $(jq .summary <<<"$first")"
    spectax_exits 0 estimate --from a.jsonl --servers 10 --json
    holds '.servers == 10 and (.options | type == "array")'
    matches estimate <<<"$output"
}

@test "the headline gives cores and machines, and names what has no price" {
    skylake
    assess_paying pti verw
    spectax_exits 0 report a.jsonl --servers 200 --json
    holds '.basis == "stand-in" and .cores.value == 0.4 and .machines.value == 20'
    prints "an estimated 10.0% of the CPU time"
    prints "about 0.40 of the 4.0 busy cores, or 20 of 200 such servers"
    prints "describes no real machine"
    edit a.jsonl '.not_estimated_details = [{mechanism: "ibrs", reason: "", command: "", conditional: false}]'
    spectax_exits 0 report a.jsonl --json
    holds ".total.is_floor and (.summary | test(\"at least 10.0%.*leaves out IBRS\")) and $(option ibrs).share == null"
}

@test "the advice follows the threat, and a parameter is judged by all that it turns off" {
    skylake
    assess_paying pti verw ibrs bhb-clear rsb-fill ssbd
    for threat in "" "--threat containers" "--threat user_user"; do
        # shellcheck disable=SC2086
        spectax_exits 0 report a.jsonl $threat --json
        holds '.options | length == 6 and all(.advice == "keep")'
    done
    spectax_exits 0 report a.jsonl --threat hypervisor --json
    holds '[.options[] | select(.advice == "consider").mechanism] == ["pti", "ssbd"] and (.gaps | index("mds"))'
    spectax_exits 0 report a.jsonl --threat single-tenant --json
    holds "$(option rsb-fill) | .boot_parameter == \"spectre_v2=off\" and .share == 0.05 and (.gain.share - 0.15 | fabs < 1e-9)
        and (.turns_off | contains([\"ibrs\", \"bhb-clear\"])) and (.exposes | index(\"retbleed\")) and (.risk | test(\"CVE-\"))"
    holds "$(option verw).boot_parameter == \"mds=off\" and .gaps == []"
    holds "$(option ssbd) | .opt_in and .boot_parameter == null and (.how | test(\"only for postgresql\")) and (.apply | all(startswith(\"#\")))"
    holds '[.savings[].kind] | sort == ["cheaper-level", "fewer-calls", "stray-ssbd"]'
    holds '.savings[] | select(.kind == "stray-ssbd") | .text | test("gives up a protection.*CVE-2018-3639")'
    # Retpoline alone would open Retbleed.
    holds '[.savings[].boot_parameter | values] == ["spectre_v2=retpoline retbleed=stuff"]'
    edit a.jsonl '.costs[0] += {share: 0.001, low: 0, high: 0.002}'
    spectax_exits 0 report a.jsonl --threat single-tenant --json
    holds "$(option pti).advice == \"negligible\""
}

@test "a mitigation that the kernel then uses instead is named, and the gain is an upper bound" {
    zen2
    assess_paying safe-ret
    spectax_exits 0 report a.jsonl --threat single-tenant --json
    holds "$(option safe-ret) | .replaced_by == [\"unret\"] and .gain.low == 0 and (.how | test(\"Untrained RET instead\"))"
}

@test "the commands for update-grub apply the choice, and undo restores the line" {
    skylake pti=on
    stand_in /etc/default/grub 'GRUB_CMDLINE_LINUX_DEFAULT="quiet pti=on"'
    stand_in /etc/default/grub.d/50-cloud.cfg 'GRUB_CMDLINE_LINUX_DEFAULT="console=ttyS0 pti=on"'
    add_tool update-grub 'for f in $root/etc/default/grub{,.d/*.cfg}; do . $f; done; echo $GRUB_CMDLINE_LINUX_DEFAULT >line'
    assess_paying pti verw
    [[ ! -e line ]]
    follow apply pti
    follow apply verw
    [[ $(<line) == "console=ttyS0 pti=on pti=off mds=off" ]]
    follow undo pti
    [[ $(<line) == "console=ttyS0 pti=on mds=off" ]]
    follow undo verw
    [[ $(<line) == "console=ttyS0 pti=on" ]]
    spectax_exits 0 report a.jsonl --threat single-tenant --full
    fits_80_columns
}

@test "undoing with grubby puts back the parameter that was replaced" {
    skylake 'mds=full,nosmt'
    add_tool grubby 'echo "$2" >>calls'
    assess_paying verw
    follow apply verw
    follow undo verw
    [[ $(xargs <calls) == "--remove-args=mds=full,nosmt --args=mds=off --remove-args=mds=off --args=mds=full,nosmt" ]]
}

@test "the commands for systemd-boot change the running entry alone, and the result has no machine id" {
    skylake
    id=0123456789abcdef0123456789abcdef
    stand_in "/boot/loader/entries/$id-6.12.0.conf" 'linux /vmlinuz\noptions ro'
    stand_in /boot/loader/entries/rescue.conf 'linux /vmlinuz\noptions ro pti=off'
    stand_in /etc/kernel/cmdline ro
    mkdir -p "$SPECTAX_ROOT/sys/firmware/efi/efivars"
    for pair in "LoaderInfo=systemd-boot 252" "LoaderEntrySelected=$id-6.12.0.conf"; do
        printf '..%s\0' "${pair#*=}" | iconv -t UTF-16LE \
            >"$SPECTAX_ROOT/sys/firmware/efi/efivars/${pair%%=*}-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
    done
    assess_paying pti
    lacks "$(<a.jsonl)" $id
    before=$(describe_boot_files)
    follow apply pti
    [[ $(cd "$SPECTAX_ROOT" && grep -rlxE '(options )?pti=off' boot etc | xargs) == "boot/loader/entries/$id-6.12.0.conf etc/kernel/cmdline" ]]
    follow undo pti
    [[ $(describe_boot_files) == "$before" ]]
    edit a.jsonl '.boot_loader.entry = "x; touch y #.conf"'
    spectax_exits 0 report a.jsonl --json
    holds "$(option pti).apply == [\"# add to the kernel command line: pti=off\"]"
}

@test "-o takes the page, the result or both, and a mistake leaves no result" {
    for arguments in "-o missing/page.html" "-o missing/a.jsonl" "-o ." "--threat nobody" "--servers 0" \
        "--format folded" "--baseline pti=on" "-o a.html -o b.html" "--duration 0.01"; do
        # shellcheck disable=SC2086
        spectax_exits 2 assess $arguments
    done
    [[ ! -e $XDG_STATE_HOME ]]
    spectax_exits 0 assess --duration 0.1 --format html -o page -o a.jsonl
    [[ -z $output && $(head -n1 page) == '<!DOCTYPE html>' ]]
    spectax_exits 2 assess -o a.jsonl
    for option in "--baseline pti=on" "--columns pti" --samples; do
        # shellcheck disable=SC2086
        spectax_exits 2 report a.jsonl $option
        says "${option% *} is for a measurement"
    done
}

@test "an idle machine is called idle, and gives no number of machines" {
    skylake
    assess_paying pti
    edit a.jsonl '.cpu_seconds = 0.05'
    spectax_exits 0 report a.jsonl --servers 200 --json
    holds '.idle and .machines == null and .warning_codes == ["machine-idle"]
        and (.summary | startswith("This machine was idle, so its shares mean little."))'
}

@test "a service that ends midway is still listed" {
    ((EUID == 0)) || skip "only root can see what a process used after it has gone"
    start_load timeout 0.8
    spectax_exits 0 assess --duration 1.5 --json
    holds 'any(.services[]; (.name == "copier" or .kind != "program") and .cpu_seconds > 0.05)'
}

@test "without root it says why the figures are rough" {
    ((EUID == 0)) || skip "only root can become another user"
    start_load
    install -d -m 777 "${home:=$(mktemp -d)}"
    cp "$SPECTAX" "$home"
    run --separate-stderr setpriv --reuid 65534 --regid 65534 --clear-groups \
        env -C "$home" XDG_STATE_HOME="$home/state" XDG_CACHE_HOME="$home/cache" ./spectax assess --duration 0.5 --json
    rm -r "$home"
    ((status == 0)) || { echo "$output" && false; }
    holds '(.warning_codes | index("calls-not-counted")) and (.summary | test("needs root")) and .services != []'
}

@test "--threat works on an estimate of the last release, but not on an emulated one" {
    spectax_exits 0 report "$FIXTURES/estimate.jsonl" --threat single-tenant --servers 50
    prints "What to keep"
    prints "of 50 such servers"
    cp "$FIXTURES/estimate.jsonl" e.jsonl
    edit e.jsonl '.emulated = true'
    spectax_exits 0 report e.jsonl --threat single-tenant --servers 50 --json
    holds '.options == [] and .machines == null and (.warning_codes | index("no-advice-under-emulation"))'
}

make_crowd() {
    skylake
    for flaw in l1tf srbds gather_data_sampling mmio_stale_data tsx_async_abort itlb_multihit vmscape; do
        stand_in $FLAWS/$flaw Vulnerable
    done
    assess_paying ibrs bhb-clear rsb-fill verw pti ssbd ibpb stibp
    edit a.jsonl '.title = "WIDE TITLE " * 18
        | .not_estimated_details = [{mechanism: "gds-microcode", reason: "", command: "", conditional: false}]
        | .events.syscalls = null | .costs[5].share = 0.2
        | .services = [range(200) as $n | .services[0] | .cpu_seconds = 1 | .costs[5].share = 0.9
            | .name = "=<script>$(id)</script>|" + "W" * 150 + "-\($n)"]'
}

@test "names stay text in every format, and text fits 80 columns" {
    make_crowd
    spectax_exits 0 report a.jsonl --threat single-tenant --full
    fits_80_columns
    for format in html markdown svg; do
        spectax_exits 0 report a.jsonl --format $format
        lacks "$output" "<script"
    done
    spectax_exits 0 report a.jsonl --format csv
    prints ",'=<script>"
    lacks "$output" ",=<script>"
}

@test "the page fits a phone and a desktop, and its summary prints on one A4 sheet however full it is" {
    command -v "${CHROMIUM:-chromium}" >/dev/null || skip "Chromium is not installed"
    make_crowd
    spectax_exits 0 report a.jsonl --servers 100000 -o crowded.html
    spectax_exits 0 report "$FIXTURES"/{task,estimate,guest}.jsonl -o several.html
    grep -q 'class="after-summary"' crowded.html
    "$ROOT/tests/support/check_pages.py" ./*.html
}

# m.jsonl measures PTI at 20%, and e.jsonl is an estimate for the same command on the same machine.
make_pair() {
    jq -c 'if .record == "sample" then .metrics.wall = 0.8 + 0.2 * .cell + .block / 1000 else . end' \
        "$FIXTURES/reboot.jsonl" >m.jsonl
    {
        head -n1 m.jsonl
        jq -c "select(.record == \"estimate\") | .machine = $(head -n1 m.jsonl | jq -c .machine)
            | .costs = [.costs[0] | .mechanism = (\"pti\", \"retpoline\") | .share = 0.3 | .low = 0.2 | .high = 0.4]" \
            "$FIXTURES/estimate.jsonl"
    } >e.jsonl
}

# replaced COUNT: how many estimates the measurement replaces.
replaced() {
    spectax_exits 0 report e.jsonl m.jsonl --json
    holds "[.costs[] | select(.replaces)] | length == $1"
}

@test "in a report of several results, a measurement replaces the estimate that it confirms" {
    make_pair
    spectax_exits 0 report m.jsonl --json
    gain=$(jq '.decisions[0].gain' <<<"$output")
    replaced 1
    matches report <<<"$output"
    holds "[.costs[] | select(.mechanism == \"pti\")] | length == 1
        and (.[0] | .basis == \"measured\" and .share == $gain and .low < .share and .replaces.share == 0.3)"
    holds '(.studies | length == 2) and any(.costs[]; .mechanism == "retpoline" and .basis == "estimated")'
    spectax_exits 0 report e.jsonl m.jsonl
    prints "1 measurement takes the place of an estimate"
    fits_80_columns
}

@test "a measurement confirms only the same workload or service, under the same kernel" {
    make_pair
    program=$(head -n1 m.jsonl | jq -r '.plan.command[0]')
    sed -i "1s/\"command\":\[\"$program\"/\"command\":[\"other\"/" e.jsonl
    replaced 0
    edit e.jsonl ".subject = \"process 12 ($program)\""
    replaced 1
    edit e.jsonl ".services = [{costs, cpu_seconds, kind: \"unit\", name: \"$program-exporter.service\"}]"
    replaced 0
    edit e.jsonl ".services[0].name = \"$program.service\" | .observations.basis = \"guest\""
    replaced 0
    edit e.jsonl 'del(.observations)'
    replaced 1
    sed -i '1s/"kernel":"/&1/' e.jsonl
    replaced 0
    holds '.warning_codes | index("machine-changed")'
}

@test "an emulated cost stays out of the costs, and results of two machines are refused" {
    spectax_exits 0 report "$FIXTURES"/{guest,estimate}.jsonl --json
    holds '.studies[0].basis == "emulated" and .costs != [] and all(.costs[]; .basis == "estimated")'
    sed '1s/"cpu":"/&Other /' "$FIXTURES/task.jsonl" >other.jsonl
    spectax_exits 2 report "$FIXTURES/task.jsonl" other.jsonl
    says "other.jsonl: it is of another machine"
    spectax_exits 2 report other.jsonl other.jsonl --baseline ssbd=on
    says "--baseline is for one result"
    spectax_exits 2 report other.jsonl .
    says "must be given alone"
}
