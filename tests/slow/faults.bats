#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# On stand-in roots: a fault at each step in turn, in the published studies and in a campaign.

load ../support/common
load ../support/knob_machine
load ../support/boot_machine

ALL_FAULTS='error ignored broken TERM USR1 KILL both'

teardown() {
    if [[ -n ${SERVER:-} ]]; then
        kill "$SERVER"
        wait "$SERVER" || true
    fi
    rm -rf "${PLACE:-}"
}

start_postgres() {
    local bin as_user=()

    PLACE=$(mktemp -d /tmp/spectax-test-XXXXXX)
    chmod 777 "$PLACE"
    ((EUID)) || as_user=(setpriv --reuid nobody --regid 65534 --clear-groups)
    bin=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | tail -1)")
    cd "$PLACE" || return
    "${as_user[@]}" "$bin/initdb" -D data -U me -A trust --no-sync >/dev/null
    "${as_user[@]}" "$bin/postgres" -D data -k "$PLACE" -h '' 2>log 3>&- &
    SERVER=$!
    export PGHOST=$PLACE PGUSER=me PGDATABASE=postgres
    eventually "$bin/pg_isready" -q
}

# with_fault CALL N WHAT COMMAND...: fails if the command made fewer than N such system calls.
with_fault() {
    echo "$1 $2 $3"
    run strace -o trace -e "trace=$1" -e "inject=$1:$3:when=$2" "${@:4}"
    (($(grep -c "^$1(" trace) >= $2))
}

@test "the nginx study: PTI, a fresh server and cold caches for every run, under siege" {
    make_rhel no-microcode
    local study=(--change-system --vary pti --drop-caches --param seconds=2 --warmup 0 nginx)
    spectax_exits 0 run --json --runs 2 --param client=siege "${study[@]}"
    holds '.complete and (.cells | all(.verified) and map(.evidence.knobs.pti_enabled) == ["0", "1"])'
    spectax_exits 3 run --change-system --vary ibrs --param seconds=1 nginx
    says microcode
    # With wrk, because siege would deadlock in one of so many runs.
    survives_faults "$ALL_FAULTS" --runs 1 "${study[@]}"
}

@test "a siege that hangs is killed a minute after its time, and the error says so" {
    PLACE=$(mktemp -d /tmp/spectax-test-XXXXXX)
    chmod 755 "$PLACE"
    add_program "$PLACE/siege" 'exec sleep 600'
    PATH=$PLACE:$PATH spectax_exits 1 run --runs 1 --warmup 0 --param client=siege --param seconds=1 nginx
    says 'siege hung at the end of its run'
}

@test "the SQL study: IBRS 0, 1 and 2 against retpolines" {
    make_rhel retbleed
    start_postgres
    echo 'SELECT sum(i) FROM generate_series(1, 100000) i;' >query.sql
    local study=(--change-system --vary 'ibrs=0,1,2' --vary retpoline --param query=query.sql --warmup 0 sql)
    spectax_exits 0 run --json --runs 2 "${study[@]}"
    holds '.complete and (.skipped | length) == 2 and (.cells | all(.verified and .metrics.elapsed.center > 0)
        and map(.evidence.knobs | .ibrs_enabled + .retp_enabled) == ["00", "01", "10", "20"])'
    survives_faults "$ALL_FAULTS" --runs 1 "${study[@]}"
}

@test "SMT and --tune, with offline CPUs and cpusets" {
    make_rhel
    survives_faults 'error broken KILL both' --change-system --tune --vary smt --runs 1 --warmup 0 -- true
}

@test "a kill or an error at each step of the journal" {
    make_rhel
    remember_knobs
    for call in flock fsync rename unlink socketpair; do
        for what in signal=KILL error=EIO; do
            for ((n = 1; ; n++)); do
                with_fault $call $n $what "$SPECTAX" run --change-system --vary smt --vary pti \
                    --runs 1 --warmup 0 --seed 1 -- true || break
                await_watchdog
                is_restored
            done
            ((n > 1))
        done
    done
}

@test "a power cut or an error at each step of starting a campaign" {
    make_machine
    for call in fsync rename symlink; do
        for what in signal=KILL error=ENOSPC; do
            for ((n = 1; ; n++)); do
                rm -f result*
                with_fault $call $n $what "$SPECTAX" run --reboot --yes --settle 1ms --vary pti --runs 1 \
                    -o result -- true || break
                boot
                keep_booting
                is_in_usual_boot
                spectax_exits 0 restore
                left_no_trace
            done
            keep_booting
            ((n > 1))
        done
    done
}

@test "a power cut or an error at each step of each boot of a campaign" {
    make_machine
    for earlier in 0 1 2; do
        for what in signal=KILL error=ENOSPC; do
            for ((n = 1; ; n++)); do
                rm -f result*
                spectax_exits 0 run --reboot --yes --settle 1ms --vary pti --runs 1 -o result -- true
                for _ in $(seq $earlier); do boot; done
                boot unitless
                with_fault fsync $n $what "$SPECTAX_ROOT$STATE/spectax" campaign --step || break
                boot
                keep_booting
                is_in_usual_boot
                spectax_exits 0 restore
                rm -f "$SPECTAX_ROOT$STATE"/result-*
                left_no_trace
                spectax_exits 0 report --json result
                [[ $what != signal=KILL ]] || holds '.complete'
            done
            keep_booting
            ((n > 1))
        done
    done
}
