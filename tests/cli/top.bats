#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# top, in a real terminal: a tmux server of the test's own.

load ../support/common

terminal() {
    LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@" 3>&-
}

teardown() {
    terminal kill-server 2>/dev/null || true
    [[ -z ${LOADS[*]:-} ]] || kill "${LOADS[@]}" 2>/dev/null || true
}

start_top() {
    terminal new-session -d -x "$1" -y 24 \
        "$SPECTAX top --delay 0.5s; echo \"ended \$?\"; stty -a | grep -o '.echo '; sleep 600"
}

shows() {
    terminal capture-pane -p >screen
    grep -Eq -- "$1" screen
}

row_of() {
    grep -n -m 1 -- "^$1" screen | cut -d: -f1
}

is_above() {
    shows "^$1" && shows "^$2" && (($(row_of "$1") < $(row_of "$2")))
}

@test "top lists the services, sorts them, shows one in detail and gives the terminal back" {
    [[ $(tail -n 1 /proc/self/cgroup) != *@(.service|docker|libpod|kubepods)* ]] ||
        skip "the tests run inside a service, which would hide their programs' names"
    stand_in /sys/devices/system/cpu/vulnerabilities/mds 'Mitigation: Clear CPU buffers; SMT disabled'
    cp "$(command -v dd)" $'!z\e[31mcalls'
    cp "$(command -v sha256sum)" '!a-computes'
    $'./!z\e[31mcalls' if=/dev/zero of=/dev/null bs=1 3>&- &
    LOADS=($!)
    './!a-computes' /dev/zero 3>&- &
    LOADS+=($!)

    start_top 80
    eventually shows '^SERVICE +KIND +%CPU +%MITIG +SHARE +RANGE +verw$'
    eventually is_above '!z..31mcalls  *program' '!a-computes'
    terminal send-keys n
    eventually is_above '!a-computes' '!z'
    shows '^By name'

    terminal send-keys PPage Down Enter
    eventually shows 'Estimated share of CPU time'
    [[ $(head -n 1 screen) == '!z?[31mcalls' ]]
    terminal send-keys NPage NPage NPage
    eventually shows 'Mitigations take'
    terminal send-keys Enter
    eventually shows '^SERVICE'

    terminal resize-window -x 60
    eventually shows 'needs a window of 80 columns'
    terminal resize-window -x 140
    eventually shows '^SERVICE'
    terminal send-keys q
    eventually shows '^ended 0'
    eventually shows '^ echo'
    [[ ! -e $XDG_STATE_HOME ]]
}

@test "Ctrl-C ends top and gives the terminal back" {
    terminal new-session -d -x 80 -y 24 \
        "trap : INT; $SPECTAX top; echo \"ended \$?\"; stty -a | grep -o '.echo '; sleep 600"
    eventually shows '^SERVICE'
    terminal send-keys C-c
    eventually shows '^ended 130'
    eventually shows '^ echo'
}

@test "top says what it needs" {
    spectax_exits 2 top
    says "needs a terminal"
    spectax_exits 2 top --delay 1ms
    says "from 0.5 s"
    run -2 script -qec "TERM=dumb $SPECTAX top" /dev/null
    prints "cannot draw on this terminal"
}
