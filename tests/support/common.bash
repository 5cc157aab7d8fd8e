# shellcheck shell=bash disable=SC2154,SC2034
# What every Bats file loads. `run` sets $status, $output and $stderr.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
SPECTAX=${SPECTAX:-$ROOT/build/spectax}
SHARED=$ROOT/../shared

setup() {
    export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state XDG_CACHE_HOME=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}
    unset COLUMNS NO_COLOR MAKEFLAGS
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# Runs spectax, which must exit with the status given first.
spectax_exits() {
    local wanted=$1
    shift
    run --separate-stderr "$SPECTAX" "$@"
    [[ $status == "$wanted" ]] && return
    printf 'exit %s, not %s: spectax %s\n%s\n%s\n' "$status" "$wanted" "$*" "$output" "$stderr"
    return 1
}

# A jq condition on the one JSON document in $output.
holds() {
    jq -es "length == 1 and (.[0] | $1)" <<<"$output" >/dev/null && return
    printf 'does not hold: %s\n%s\n' "$1" "$(jq -c 'del(.machine)?' <<<"$output" 2>&1 | head -c 6000)"
    return 1
}

# Output wraps at 80 columns, and a phrase is found wherever its lines break.
unwrapped() {
    tr -s '\n ' ' ' <<<"$1"
}

contains() {
    [[ $1 == *"$2"* || $(unwrapped "$1") == *"$2"* ]] && return
    printf 'missing: %s\nin: %s\n' "$2" "$1"
    return 1
}

lacks() {
    [[ $1 != *"$2"* && $(unwrapped "$1") != *"$2"* ]] && return
    printf 'unwanted: %s\nin: %s\n' "$2" "$1"
    return 1
}

says() {
    contains "$stderr" "$1"
}

# Commands to paste are never wrapped, so they do not count.
fits_80_columns() {
    ! grep -vE '^  (sudo )?spectax |^  .*\| spectax ' <<<"$output" | LC_ALL=C.UTF-8 grep -E '^.{81}'
}

prints() {
    contains "$output" "$1"
}

# Whether a process may switch ssbd or ib for itself. The kernel's own word decides, not spectax's.
may_choose() {
    case $1 in
    ssbd) grep -qE '^Speculation_Store_Bypass:.thread (vulnerable|mitigated)' /proc/self/status ;;
    ib) grep -qE '^SpeculationIndirectBranch:.conditional (en|dis)abled' /proc/self/status ;;
    esac
}

needs_prctl() {
    may_choose "$1" || skip "this kernel does not let a process switch $1"
}

# Waits up to a minute for a command to succeed.
eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.1
    done
    echo "never happened: $*"
    return 1
}

# A zombie that nobody has collected yet runs no more.
is_gone() {
    [[ $(ps -o stat= -p "$1") =~ ^(Z.*)?$ ]]
}

# Starts spectax in the background, as $PID, writing to out and err.
start_spectax() {
    "$SPECTAX" "$@" >out 2>err 3>&- &
    PID=$!
}

await_spectax() {
    status=0
    wait "$PID" || status=$?
    output=$(cat out) stderr=$(cat err)
    [[ $status == "$1" ]] && return
    printf 'exit %s, not %s\n%s\n%s\n' "$status" "$1" "$output" "$stderr"
    return 1
}

# Writes a file of a stand-in for /sys and /proc, and makes spectax read that tree.
stand_in() {
    export SPECTAX_ROOT=$BATS_TEST_TMPDIR/root
    mkdir -p "$(dirname "$SPECTAX_ROOT$1")"
    printf '%b\n' "$2" >"$SPECTAX_ROOT$1"
}

# add_program PATH SCRIPT
add_program() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# A small C project in ./project.
make_c_project() {
    mkdir project
    printf 'hello: hello.c\n\tcc -o hello hello.c\n' >project/Makefile
    echo 'int main(void) { return 0; }' >project/hello.c
}
