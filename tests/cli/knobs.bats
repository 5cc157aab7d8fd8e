#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --change-system and --tune, always on a stand-in root.

load ../support/common
load ../support/knob_machine

teardown() {
    [[ -z ${PID:-} ]] || kill -9 "$PID" 2>/dev/null || true
}

# A study whose samples report what the knobs were while they ran.
study() {
    local wanted=$1
    shift
    remember_knobs
    spectax_exits "$wanted" run --change-system --json --runs 2 --warmup 0 "$@" \
        --metric 'pti=pti_enabled:(.)' --metric 'ibrs=ibrs_enabled:(.)' \
        -- sh -c 'grep -r "" "$0"' "$SPECTAX_ROOT$X86"
    is_restored
}

# Starts a study that stays in a sample with PTI off.
start_exposed() {
    remember_knobs
    start_spectax run --change-system --vary pti --warmup 0 --runs 2 -o result -- \
        sh -c 'test {pti} = on -o -e go || { touch exposed; sleep 100; }'
    eventually test -e exposed
}

as_nobody() {
    ((EUID == 0)) || skip "needs root, to become another user"
    for ((folder = 0; folder < 3; folder++)); do
        chmod a+x "$(realpath "$BATS_TEST_TMPDIR/$(printf "%${folder}s" | sed 's| |../|g')")"
    done
    cp "$SPECTAX" "$BATS_TEST_TMPDIR/spectax"
    add_program "$BATS_TEST_TMPDIR/nobody" \
        "exec setpriv --reuid 65534 --regid 65534 --clear-groups $BATS_TEST_TMPDIR/spectax \"\$@\""
}

@test "each sample runs under its level, which is in the evidence" {
    make_rhel
    study 0 --vary pti
    holds '.cells | all(.verified) and map(.metrics.pti.center) == [0, 1]
        and map(.evidence.knobs.pti_enabled) == ["0", "1"]'
    holds '.warnings | any(test("stand-in"))'
}

@test "IBRS levels 0 to 3 move retpolines, which is said, and 4 is skipped" {
    make_rhel
    study 0 --vary ibrs=0,1,2,3,4
    holds '.cells | map(.metrics.ibrs.center) == [0, 1, 2, 3]
        and map(.evidence.knobs.retp_enabled) == ["1", "0", "0", "1"]'
    holds '.warnings | any(test("with ibrs=1, retp_enabled went from 1 to 0"))'
    holds '.skipped[0].reason | test("ibrs_enabled does not take 4")'
}

@test "plain IBRS and retpolines exclude each other" {
    make_rhel
    study 0 --vary ibrs --vary retpoline
    holds '(.cells | length) == 3 and .skipped[0].levels == {ibrs: "on", retpoline: "on"}'
}

@test "a late kernel on a Retbleed CPU gets its retpolines back" {
    make_rhel retbleed
    study 0 --vary retpoline
    holds '.cells | map(.evidence.knobs | [.retp_enabled, .ibrs_enabled]) == [["0", "0"], ["1", "0"]]'
}

@test "an eIBRS CPU takes only 0 and 4" {
    make_rhel eibrs
    set_knobs ibrs=4 retp=0
    study 3 --vary ibrs
    study 0 --vary eibrs
    holds '.cells | map(.metrics.ibrs.center) == [0, 4]'
}

@test "without the microcode IBRS is refused, and why" {
    make_rhel no-microcode
    study 3 --vary ibrs
    says 'microcode lacks'
}

@test "IBPB is read-only in late kernels" {
    make_rhel
    study 3 --vary ibpb
    says 'ibpb_enabled is read-only'
}

@test "IBPB switches in early kernels, where 2 turns IBRS off, and there are no retpolines" {
    make_rhel early
    set_knobs ibrs=1
    study 0 --vary ibpb=0,1,2
    holds '.cells | map(.metrics.ibrs.center) == [1, 1, 0]'
    study 3 --vary retpoline
    says "there is no $X86/retp_enabled"
}

@test "ssbd's numbers go to the knob" {
    make_rhel
    study 0 --vary ssbd=0,1,3
    holds '.cells | map(.evidence.knobs.ssbd_enabled) == ["0", "1", "3"]'
}

@test "SMT comes back with offline CPUs, cpusets and their tasks as they were, in every on cell too" {
    make_rhel
    remember_knobs
    spectax_exits 0 run --change-system --vary smt --runs 3 --seed 1 --json -- sh -c \
        'test {smt} = off || (cd "$0" && grep -r "" sys | sort | cmp - "$1")' \
        "$SPECTAX_ROOT" "$BATS_TEST_TMPDIR/knobs"
    holds '.cells | map([.levels.smt, .evidence.knobs["smt/active"]]) == [["on", "1"], ["off", "0"]]'
    is_restored
}

@test "SMT that is forced off is exit 3" {
    make_rhel
    stand_in "$CPUS/smt/control" forceoff
    study 3 --vary smt
    says "reads 'forceoff'"
}

@test "--tune holds every online CPU, also those that SMT wakes, and puts all back" {
    make_rhel
    tell_kernel "$CPUS/smt/control" off
    remember_knobs
    spectax_exits 0 run --change-system --tune --vary smt --runs 2 --json -- sh -c \
        '! grep -v performance "$0"/cpu?/cpufreq/scaling_governor && grep 1 "$0/intel_pstate/no_turbo"' \
        "$SPECTAX_ROOT$CPUS"
    holds '.cells | all(.evidence.knobs | .governor == "performance" and .no_turbo == "1")'
    is_restored
    spectax_exits 3 run --tune -- true
    says 'spectax run --change-system --tune -- true'
}

@test "a knob that moves during a sample voids it" {
    make_rhel
    spectax_exits 0 run --change-system --vary pti --runs 2 --warmup 0 --json --metric 'x=x(.)' -- sh -c \
        'if test {pti} = off && mkdir once; then echo 1 >"$0"; echo x9; else echo x1; fi' "$SPECTAX_ROOT$X86/pti_enabled"
    holds '(.cells | all(.metrics.x | .center == 1 and .samples == 2))
        and (.warnings | any(test("discarded.*pti_enabled went from 0 to 1")))'
    study 1 --vary pti --prepare "echo 3 >$SPECTAX_ROOT$X86/ssbd_enabled"
    says 'ssbd_enabled went from 2 to 3'
}

@test "a server starts after its knob is set" {
    make_rhel
    spectax_exits 0 run --change-system --vary pti --runs 2 --json --metric 'at_start=(.)' \
        --service "cp $SPECTAX_ROOT$X86/pti_enabled seen; trap 'rm seen; exit' TERM; sleep 100 & wait" \
        --ready 'test -s seen' --warmup 0 -- cat seen
    holds '.cells | map(.metrics.at_start.center) == [0, 1]'
}

@test "a workload that fails, and every signal, leave the machine restored" {
    make_rhel
    remember_knobs
    spectax_exits 1 run --change-system --vary pti -- test '{pti}' = on
    is_restored
    for signal in TERM:143 HUP:129 TSTP:130 KILL:137; do
        rm -f exposed result
        start_exposed
        kill -s "${signal%:*}" "$PID"
        await_spectax "${signal#*:}"
        await_watchdog
        is_restored
    done
    touch go
    spectax_exits 0 resume --json result
    holds '.complete'
    is_restored
}

@test "when the watchdog dies too, every command warns until restore" {
    make_rhel
    start_exposed
    kill -9 "$(pgrep -P "$PID" -x knob-watchdog)" "$PID"
    await_watchdog
    spectax_exits 0 workloads
    says 'sudo spectax restore'
    spectax_exits 3 run --change-system --vary smt -- true
    spectax_exits 0 restore --json
    holds '.restored[0] == "pti_enabled went from 0 to 1"'
    is_restored
    spectax_exits 0 workloads
    lacks "$stderr" restore
    spectax_exits 0 restore
    prints 'nothing to restore'
}

@test "a journal from an earlier boot changes nothing, and a damaged one can be forgotten" {
    make_rhel
    stand_in /var/lib/spectax/journal.json \
        '{"boot": "older", "values": [{"knob": "pti_enabled", "place": "'"$X86"'/pti_enabled", "value": "0"}]}'
    remember_knobs
    spectax_exits 0 restore
    is_restored
    stand_in /var/lib/spectax/journal.json '{"boot": '
    spectax_exits 1 restore
    spectax_exits 0 restore --forget
    is_restored
}

@test "one study at a time" {
    make_rhel
    start_exposed
    spectax_exits 3 run --change-system --vary smt -- true
    says "kill $PID"
    kill "$PID"
    await_spectax 143
    is_restored
}

@test "a fault at each write in turn ends restored" {
    make_rhel retbleed
    survives_faults 'error ignored broken TERM KILL both' --change-system --vary ibrs --runs 1 --warmup 0 -- true
}

@test "without consent the answer is each command, and what it lacks" {
    make_rhel
    remember_knobs
    spectax_exits 3 run --vary pti --json -- echo 'a b'
    holds '.error.ways | map(.command | ltrimstr("sudo ")) == (["--change-system", "--reboot", "--guest"]
        | map("spectax run \(.) --vary pti -- echo '"'a b'"'")) and .[0].lacks == null and (.[1].lacks | test("systemd"))'
    says "spectax run --guest --vary pti -- echo 'a b'"
    spectax_exits 0 run --change-system --vary pti --dry-run -- true
    [[ ! -e $SPECTAX_ROOT/writes && ! -e $SPECTAX_ROOT/var ]]
}

@test "without root the answer is exit 3, and sudo" {
    make_rhel
    as_nobody
    SPECTAX=$BATS_TEST_TMPDIR/nobody spectax_exits 3 run --change-system --vary pti -- true
    says 'needs root'
    says 'sudo spectax run --change-system --vary pti -- true'
    says 'sudo spectax run --reboot'
    says ' spectax run --guest --vary pti -- true'
}

@test "a link does not lead out of a stand-in" {
    make_rhel
    rm "$SPECTAX_ROOT/kernel"
    echo 1 >outside
    ln -sf "$PWD/outside" "$SPECTAX_ROOT$X86/pti_enabled"
    spectax_exits 3 run --change-system --vary pti -- true
    says 'outside the stand-in'
    [[ $(cat outside) == 1 ]]
    mkdir elsewhere
    rm -r "${SPECTAX_ROOT:?}/var"
    ln -s "$PWD/elsewhere" "$SPECTAX_ROOT/var"
    spectax_exits 2 run --change-system --vary ibrs -- true
    [[ -z $(ls elsewhere) ]]
}

@test "--drop-caches drops the whole system's" {
    make_rhel
    spectax_exits 0 run --change-system --drop-caches --runs 2 --warmup 0 -- true
    [[ $(grep -c drop_caches=3 "$SPECTAX_ROOT/writes") == 2 ]]
}
