#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# estimate, calibrate and run --profile on this machine. Only processes of the test's own are watched.

load ../support/common

setup_file() {
    cc -O2 -I"$ROOT/src" -pthread -o "$BATS_FILE_TMPDIR/calls" "$ROOT/tests/support/calls.c"
    # With no calibration of anyone else's.
    export SPECTAX_TEST_CACHE=$BATS_FILE_TMPDIR/cache CALLS=$BATS_FILE_TMPDIR/calls
    cc -o "$BATS_FILE_TMPDIR/try-bpf" "$ROOT/tests/support/try_bpf.c"
}

teardown() {
    [[ -z ${WATCHED:-} ]] || kill "$WATCHED" 2>/dev/null || true
    [[ -z ${PLACE:-} ]] || rm -rf "$PLACE"
}

needs_counting() {
    "$BATS_FILE_TMPDIR/try-bpf" || skip "this kernel does not let this user attach BPF programs"
}

start_watched() {
    "$@" >/dev/null 2>&1 3>&- &
    WATCHED=$!
}

# A machine that runs VERW and IBRS, whatever this one does.
stand_in_machine() {
    stand_in /sys/devices/system/cpu/vulnerabilities/mds 'Mitigation: Clear CPU buffers; SMT disabled'
    stand_in /sys/devices/system/cpu/vulnerabilities/spectre_v2 'Mitigation: IBRS'
    stand_in /proc/sys/kernel/osrelease "${1:-6.1.0}"
}

# VERW at 100 ns a call, and PTI at 200 ns.
import_prices() {
    printf '%s\n' pti,mds,calls_per_second off,off,10000000 off,verw,5000000 \
        on,off,3333333.333 on,verw,2500000 >prices.csv
    spectax_exits 0 import prices.csv --rate calls_per_second -o prices
}

as_nobody() {
    local drop=()
    ((EUID)) || drop=(setpriv --reuid nobody --regid 65534 --clear-groups)
    if [[ -z ${PLACE:-} ]]; then
        PLACE=$(mktemp -d /tmp/spectax-test-XXXXXX)
        chmod 777 "$PLACE"
        cp "$SPECTAX" "$PLACE/program"
    fi
    run --separate-stderr "${drop[@]}" env -C "$PLACE" HOME="$PLACE" XDG_STATE_HOME="$PLACE" \
        XDG_CACHE_HOME="$PLACE" "$@"
}

@test "a command's calls are counted within 2%, with threads, children and orphans" {
    needs_counting
    spectax_exits 0 estimate --json -- "$CALLS" 25000 tree
    holds '.basis == "estimated" and (.events.syscalls | . >= 100000 and . < 102000)'
    holds '.top_syscalls[0] | .name == "getppid" and .count == 100000 and (.remedy | length > 0)'
    holds '.events.page_faults > 0 and .cpu_seconds > 0'
    holds '.costs | all(.low <= .share and .share <= .high and .low >= 0 and .high <= 1)'
}

@test "a server is counted with its client, and hooks are not" {
    needs_counting
    mkfifo go finished
    spectax_exits 0 estimate --json --warmup 0 --prepare "$CALLS 50000" --ready true \
        --service "while read -r _ <go; do $CALLS 20000; echo >finished; done" \
        -- sh -c "$CALLS 10000; echo >go; read -r _ <finished"
    holds '.top_syscalls[0] | .name == "getppid" and (.count - 30000 | fabs) < 10'
}

@test "each value of a parameter has its own figures, and the estimate is their sum" {
    needs_counting
    spectax_exits 0 estimate --json --runs 2 --param calls=5000,20000 syscall
    holds '.cells | map(.top_syscalls[0].count) | (.[0] / 5100 - 1 | fabs) < 0.01 and (.[1] / 20400 - 1 | fabs) < 0.01'
    holds '(.cells | map(.cpu_seconds) | add) / .cpu_seconds | . > 0.999 and . < 1.001'
}

@test "a second run that has nothing left to do is not divided by" {
    needs_counting
    spectax_exits 0 estimate --json -- sh -c "test -e made || { $CALLS 2000000; touch made; }"
    holds '.cpu_seconds > 0.02 and (.warnings | any(contains("did different work")))'
}

@test "a second run that fails is named, and a calibration that found a gain prices nothing" {
    spectax_exits 1 estimate -- mkdir once
    says "runs the command twice"
    printf '%s\n' pti,calls_per_second off,5000000 on,9000000 >gain.csv
    spectax_exits 0 import gain.csv --rate calls_per_second -o gain
    spectax_exits 2 estimate --calibration gain -- true
}

@test "a price from a calibration is multiplied out, and what has no price makes the total a floor" {
    needs_counting
    stand_in_machine
    stand_in /sys/devices/system/cpu/vulnerabilities/spec_store_bypass 'Mitigation: Speculative Store Bypass disabled'
    import_prices
    spectax_exits 0 estimate --json --calibration prices -- awk 'BEGIN { while (i < 1000000) i++ }'
    holds '.costs[] | select(.mechanism == "verw") | .method == "calibrated" and (.seconds_per_event * 1e9 | round) == 100'
    holds '(.events | .syscalls + .page_faults + .interrupts) * 1e-7 / .cpu_seconds
        / (.costs[] | select(.mechanism == "verw").share) | . > 0.99 and . < 1.01'
    holds '.not_estimated == ["ssbd"] and (.not_estimated_details[0].command | contains("--vary ssbd -- awk"))'
    holds '.total.is_floor and (.summary | test("at least .* leaves out SSBD"))'
    says "was imported, and may be from another CPU"
}

@test "--with predicts a mechanism that is off, from the published table if need be" {
    needs_counting
    [[ $(uname -m) == x86_64 ]] || skip "the published table is of x86 CPUs"
    stand_in_machine
    # The computation leaves room for the stand-in's costs on a CPU whose real calls are faster.
    spectax_exits 0 estimate --json --with pti,retpoline -- \
        sh -c "$CALLS 50000; awk 'BEGIN { while (i < 2000000) i++ }'"
    holds '.costs | map([.mechanism, .method, .predicted]) | sort == [["ibrs", "published", false],
        ["pti", "published", true], ["retpoline", "counted", true], ["verw", "primitive", false]]'
    holds '.costs | all(0 <= .low and .low < .share and .share < .high)'
    holds '(.costs | map(.share) | add) - .total.share | fabs < 1e-9'
    holds '.not_estimated == [] and (.total.is_floor | not)'
}

@test "IBPB is priced for each entry where the kernel says so, and else for each switch" {
    needs_counting
    [[ $(uname -m) == x86_64 ]] || skip "the published table is of x86 CPUs"
    stand_in /sys/devices/system/cpu/vulnerabilities/spectre_v2 \
        'Mitigation: Enhanced / Automatic IBRS; IBPB: always-on; BHI: SW loop, KVM: SW loop'
    spectax_exits 0 estimate --json -- true
    holds '.costs | any(.mechanism == "ibpb" and (.detail | contains("a context switch")))'
    holds '.costs | any(.mechanism == "bhb-clear" and .method == "primitive" and .share > 0)'
    stand_in /sys/devices/system/cpu/vulnerabilities/retbleed 'Mitigation: IBPB; SMT disabled'
    spectax_exits 0 estimate --json -- true
    holds '.costs | any(.mechanism == "ibpb" and (.detail | contains("a kernel entry")))'
}

@test "a watched process's calls are counted in windows, and it is left as it was" {
    needs_counting
    start_watched sh -c 'dd if=/dev/zero of=/dev/null bs=1 & trap "kill $!" TERM; wait'
    spectax_exits 0 estimate --json -p "$WATCHED" --duration 2s
    holds '.counting | .windows >= 1 and .fraction_counted < 0.5'
    holds '.events | .syscalls >= .reads_and_writes and .reads_and_writes > 0'
    holds '.counting.syscalls_low <= .events.reads_and_writes * 1.02'
    holds '[.top_syscalls[:2][].name] | sort == ["read", "write"]'
    grep -q '^TracerPid:.0$' "/proc/$WATCHED/status"
}

@test "a watched sendfile is one call, although /proc counts a read and a write" {
    needs_counting
    start_watched "$CALLS" 0 sendfile
    spectax_exits 0 estimate --json -p "$WATCHED" --duration 1s
    holds '.top_syscalls[0].name == "sendfile"'
    holds '.events | .syscalls / .reads_and_writes | . > 0.3 and . < 0.8'
}

@test "children that leave with their parent, or unwaited, take no counts away" {
    start_watched timeout 1 dd if=/dev/zero of=/dev/null bs=1
    spectax_exits 0 estimate --json -p "$WATCHED" --duration 5s
    holds '.events.reads_and_writes | . == null or . > 0'
    holds '.events.syscalls == null or (.counting | .syscalls_low < .syscalls_high and .fraction_counted < 1)'
}

# Each child makes 2,000 calls, which take a few hundred nanoseconds each at the very least.
@test "children that nobody waits for add their CPU time as well as their calls" {
    needs_counting
    start_watched "$CALLS" 2000 unwaited
    spectax_exits 0 estimate --json -p "$WATCHED" --duration 1.5s
    holds '.top_syscalls[0].name == "getppid" and .cpu_seconds > 0.3 * .events.syscalls * .kernel_entry.null_call_s'
    kill "$WATCHED"
    spectax_exits 0 estimate --json --duration 0.5s -- "$CALLS" 2000 unwaited
    holds '.events.syscalls > 20000 and .cpu_seconds > 0.3 * .events.syscalls * .kernel_entry.null_call_s'
    holds '.warning_codes | index("price-too-high") | not'
}

@test "the whole machine is divided among its programs, short-lived ones too" {
    needs_counting
    [[ $(tail -n 1 /proc/self/cgroup) != *@(.service|docker|libpod|kubepods)* ]] ||
        skip "the tests run inside a service, which would hide their programs' names"
    cp "$CALLS" 'brief<b>'
    start_watched sh -c 'while :; do "./brief<b>" 5000; done'
    spectax_exits 0 estimate --json -a --duration 1.5s -o result
    holds '.services[] | select(.name == "brief<b>") | .kind == "program" and .cpu_seconds > 0.05'
    holds '(.services | map(.cpu_seconds * .total.share) | add) / .cpu_seconds - .total.share | fabs < 1e-6'
    holds '.services | map(.cpu_seconds * .total.share) | [.[:-1], .[1:]] | transpose | all(.[0] > .[1] - 1e-12)'
    run ! grep -F 5000\; result
    spectax_exits 0 report --format html result
    lacks "$output" "brief<b>"
}

@test "what a command turns on for itself is measured once, and what it does not costs nothing" {
    needs_prctl ssbd
    spectax_exits 0 estimate --json -- "$CALLS" 50000
    holds '(.not_paid | index("ssbd")) and (.costs + .not_estimated_details | all(.mechanism != "ssbd"))'
    spectax_exits 0 estimate --json -- "$CALLS" 500000 ssbd
    holds '.costs | any(.mechanism == "ssbd" and .method == "calibrated" and .high > 0)'

    local cache=$XDG_CACHE_HOME/spectax/opt-in-prices.json
    jq '.ssbd = [0.1, 0.25, 0.3]' "$cache" >edited && mv edited "$cache"
    start_watched "$CALLS" 100000000000 ssbd
    spectax_exits 0 estimate --json -p "$WATCHED" --duration 0.3s
    holds '.costs[] | select(.mechanism == "ssbd") | .share - 0.25 | fabs < 0.01'
}

@test "IBPB is priced for the switches between processes" {
    needs_prctl ib
    needs_counting
    spectax_exits 0 estimate --json --cpus 0 --param ib=on -- sh -c 'dd if=/dev/zero bs=64k count=2000 | cat'
    holds '.costs[] | select(.mechanism == "ibpb") | .share > 0 and (.detail | contains("between processes"))'
}

@test "an estimate's file is priced again, and one of the last release says why it cannot be" {
    stand_in_machine
    import_prices
    spectax_exits 0 estimate --json -o first -- "$CALLS" 50000
    local first=$output
    holds 'has("observations") | not'
    spectax_exits 0 estimate --json --from first
    holds ".events == ($first).events and (.total.share - ($first).total.share | fabs) < 1e-9"
    spectax_exits 0 estimate --json --from first --calibration prices
    holds ".events.syscalls == ($first).events.syscalls"
    holds '.costs | any(.mechanism == "verw" and .method == "calibrated")'
    spectax_exits 2 estimate --from first -a
    says "runs and watches nothing"
    spectax_exits 2 estimate --from prices
    says "is not an estimate"
    spectax_exits 2 estimate --from "$ROOT/tests/fixtures/0.1.0/estimate.jsonl"
    says "no raw observations"
}

@test "an estimate that was taken inside an emulator is labelled emulated" {
    spectax_exits 0 estimate --json -o real -- "$CALLS" 50000
    jq -c --arg name "QEMU's emulator" '(.. | objects | select(has("hypervisor"))).hypervisor = $name' real >emulated
    spectax_exits 0 estimate --json --from emulated
    holds '.emulated and any(.warning_codes[]; . == "emulated")'
    spectax_exits 0 estimate --from emulated
    prints "This guest is emulated"
}

@test "a cgroup's members are watched, also in the groups below it" {
    start_watched "$CALLS" 100000000000
    mkdir -p group/below
    : >group/cgroup.procs
    spectax_exits 1 estimate --cgroup group --duration 0.2s
    says "has no processes"
    echo "$WATCHED" >group/below/cgroup.procs
    spectax_exits 0 estimate --json --cgroup group --duration 1s
    holds '.cpu_seconds > 0 and .cpu_seconds <= .wall_seconds * 1.05'
    holds '.events.syscalls == null or .top_syscalls[0].name == "getppid"'
}

@test "the whole machine" {
    start_watched "$CALLS" 100000000000
    spectax_exits 0 estimate --json -a --duration 0.5s
    holds '.cpu_seconds > 0 and .events.context_switches > 0 and .events.syscalls != 0'
}

@test "a process that is missing, idle, or gone midway gets a clear message" {
    spectax_exits 2 estimate -p 2147483647
    says "there is no process 2147483647"
    start_watched sleep 600
    eventually grep -q '(sleep) S' "/proc/$WATCHED/stat"
    spectax_exits 1 estimate -p "$WATCHED" --duration 0.2s
    says "is idle"
    kill "$WATCHED"

    start_watched "$CALLS" 100000000000
    start_spectax estimate --json -p "$WATCHED" --duration 10m
    sleep 1.5
    kill "$WATCHED"
    wait "$PID" || true
    grep -Eq 'exited after|no process|already exited' err
}

@test "an interrupted watch shows what it saw" {
    start_watched "$CALLS" 100000000000
    start_spectax estimate --json -p "$WATCHED" --duration 10m
    sleep 1.5
    kill -TERM "$PID"
    await_spectax 143
    says "interrupted"
}

@test "with no rights, a count is null and not zero, and the answer rests on the system time" {
    stand_in_machine
    ((EUID == 0)) || ! "$BATS_FILE_TMPDIR/try-bpf" || skip "this user may attach BPF programs"
    as_nobody true
    cp -r "$SPECTAX_ROOT" "$PLACE/root"
    as_nobody SPECTAX_ROOT="$PLACE/root" ./program estimate --json -- dd if=/dev/zero of=/dev/null count=1000
    [[ $status == 0 ]]
    holds '.events.syscalls == null and .cpu_seconds > 0 and .events.page_faults > 0 and .total.high > 2 * .total.low'
    holds '.events.reads_and_writes | . == null or (. >= 2000 and . < 2040)'
    holds '.costs | any(.mechanism == "verw" and .share > 0 and (.detail | contains("inferred from the system time")))'
    says "CAP_BPF"
    as_nobody ./program report
    prints "not counted"
    prints "the range is wide"
}

@test "someone else's process is refused" {
    ((EUID == 0)) || skip "it takes root to start a process as another user"
    start_watched sleep 600
    as_nobody ./program estimate -p "$WATCHED"
    [[ $status == 2 ]]
    says "belongs to another user (uid 0)"
}

@test "an estimate appears in every format, and a command's words stay text" {
    stand_in_machine
    spectax_exits 0 estimate --json -o result -- true '<script>'
    local first=$output
    spectax_exits 0 report --json result
    holds ". == ($first | del(.result))"
    for format in text markdown html csv svg; do
        spectax_exits 0 report --format $format result
        prints verw
        [[ $format != @(html|svg) ]] || lacks "$output" "<script>"
    done
}

@test "--duration ends a command that would not end" {
    spectax_exits 0 estimate --json --duration 0.2s -- "$CALLS" 100000000000
    holds '.warnings | any(contains("ended at --duration"))'
}

@test "bad usage and bad calibrations are refused" {
    refused() {
        spectax_exits 2 estimate "${@:2}"
        says "$1"
    }
    refused "nothing to estimate"
    refused "no other target" -a -p $$
    refused "not both" -a -- true
    refused "--guest is for a command" -a --guest
    refused "did you mean 'pti'?" --with ptti -- true
    refused "cannot vary ssbd" --param ssbd=off,on -- true
    refused "there is no cgroup" --cgroup nonesuch
    refused "cannot open" --calibration nonesuch -- true
    spectax_exits 0 run --runs 1 -o plain -- true
    refused "is not a calibration" --calibration plain -- true
    refused "never overwritten" -o plain -a
    refused "was emulated" --calibration "$ROOT/tests/fuzz/estimate/calibration.jsonl" -- touch ran
    [[ ! -e ran ]]
}

@test "a calibration from another CPU or kernel is flagged" {
    sed 's/"basis":"emulated"/"basis":"guest"/; s/"accel":"tcg"/"accel":"kvm"/' \
        "$ROOT/tests/fuzz/estimate/calibration.jsonl" >other
    stand_in_machine 9.9.9
    spectax_exits 0 estimate --calibration other --with pti -- true
    says "is from another CPU"
    says "not 9.9.9"
}

@test "calibrate keeps its result for estimate, until the kernel changes" {
    needs_counting
    needs_prctl ib
    run -0 "$SPECTAX" calibrate --runs 2 --param milliseconds=1 -o result
    prints "use this calibration for ibpb"
    rm result
    spectax_exits 0 estimate --json --with ibpb -- true
    holds '.costs | any(.mechanism == "ibpb" and .method == "calibrated")'
    stand_in_machine 9.9.9
    spectax_exits 0 estimate --json --with ibpb -- true
    holds '.costs | all(.method != "calibrated")'
    says "was not used"
}

@test "--profile shows which symbols moved, in every format and as folded stacks" {
    cat >spin.c <<'END'
#include <time.h>
#define SPIN(name) __attribute__((noipa)) void name(void) { for (volatile int i = 0; i < 1000000; i++); }
SPIN(old_way) SPIN(new_way)
int main(int argc, char **argv) { while (clock() < CLOCKS_PER_SEC / 10) (*argv[1] == 'o' ? old_way : new_way)(); }
END
    perf record -q -e cpu-clock:u -o perf.data true || skip "this kernel refuses perf events to this user"
    cc -O1 -o spin spin.c
    spectax_exits 0 run --json --profile --runs 3 --warmup 0 --vary way=old,new -o result -- ./spin '{way}'
    holds '.profile.differences[0].symbols | map(select(.symbol | endswith("_way"))) | sort_by(.symbol)
        | map(.symbol) == ["new_way", "old_way"] and .[0].baseline_share == 0 and .[0].share > 0.5
          and .[0].change_low > 0 and .[1].change_high < 0'
    holds '.profile | .clock == "cycles" or (.notes | any(contains("cannot sample while interrupts are off")))'
    # The symbol tables must not show as the command's memory.
    holds '.cells | all(.metrics.max_rss.center < 4e6)'
    grep -Eq '^spin;.*new_way [0-9]+$' result.1-way=new.folded
    for format in text markdown html csv folded; do
        spectax_exits 0 report --format $format result
        contains "${output//\\/}" new_way
    done
}
