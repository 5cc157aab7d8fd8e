#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Who runs the workload and who owns the files under sudo, which SUDO_UID plays here.

load ../support/common
load ../support/knob_machine

# Gives root and user 65534 a home each, through a getent of our own, and enters the user's.
under_sudo() {
    ((EUID == 0)) || skip "needs root, to become another user"
    chmod a+x "$BATS_TEST_TMPDIR"{,/..,/../..}
    ROOT_HOME=$BATS_TEST_TMPDIR/root-home USER_HOME=$BATS_TEST_TMPDIR/user-home
    mkdir -m 700 "$ROOT_HOME"
    install -d -o 65534 "$USER_HOME"
    add_program "$BATS_TEST_TMPDIR/bin/getent" "echo \"\$2\" >>$BATS_TEST_TMPDIR/lookups
case \$2 in
0) echo root:x:0:0::$ROOT_HOME:/bin/sh ;;
*) echo nobody:x:65534:65534::$USER_HOME:/bin/sh ;;
esac"
    unset XDG_STATE_HOME XDG_CACHE_HOME
    export SUDO_UID=65534 HOME=$ROOT_HOME PATH=$BATS_TEST_TMPDIR/bin:$PATH
    # The leak checker cannot attach to a process that has changed its user.
    export ASAN_OPTIONS=exitcode=99:detect_leaks=0
    cd "$USER_HOME" || return
}

nothing_of_roots_in_the_users_home() {
    [[ -z $(find "$USER_HOME" ! -uid 65534) ]]
}

# An unfinished result whose command, when resumed, writes its user id to the file "ran".
make_unfinished() {
    spectax_exits 1 run --runs 2 -o "$1" -- sh -c 'test -e go && id -u >ran'
    touch go
}

@test "with --change-system the workload, the hooks and the result are the user's" {
    under_sudo
    make_rhel
    spectax_exits 0 run --json --change-system --vary pti --runs 2 \
        --setup 'grep -E "^(Uid|CapPrm)" /proc/self/status >ids' -- touch sample
    contains "$(jq -r .result <<<"$output")" "$USER_HOME/.local/state/spectax/"
    [[ -e sample ]]
    nothing_of_roots_in_the_users_home
    [[ $(tr -s '\t\n' ' ' <ids) == 'Uid: 65534 65534 65534 65534 CapPrm: 0000000000000000 ' ]]
    # Root's own home has no result, so this is the user's.
    spectax_exits 0 report --json
    holds '.command == ["touch", "sample"]'
}

@test "calibrate --change-system needs no -o, and keeps its result in the user's home" {
    under_sudo
    make_rhel
    spectax_exits 0 calibrate --change-system --runs 2 --warmup 0
    compgen -G "$USER_HOME/.local/state/spectax/calibration-*.jsonl"
    nothing_of_roots_in_the_users_home
    [[ -z $(ls -A "$ROOT_HOME") ]]
}

@test "a plain run stays root's, and under sudo -E writes nothing in the user's home" {
    under_sudo
    for setting in "HOME=$USER_HOME" "XDG_STATE_HOME=$USER_HOME/state"; do
        export "${setting?}"
        spectax_exits 0 run --json --runs 2 --metric 'uid=(\d+)' -- id -u
        holds '.cells[0].metrics.uid.center == 0'
        contains "$(jq -r .result <<<"$output")" "$ROOT_HOME/.local/state/spectax/"
        nothing_of_roots_in_the_users_home
        spectax_exits 0 report
    done
}

@test "root does not resume another user's result" {
    under_sudo
    make_unfinished result
    chown 4321 result
    spectax_exits 2 resume result
    says 'belongs to another user'
    SUDO_UID=0 spectax_exits 2 resume result
    [[ ! -e ran ]]
}

@test "a result is resumed as its owner" {
    under_sudo
    make_unfinished result
    cp result roots
    chown 65534 result
    spectax_exits 0 resume result
    [[ $(cat ran) == 65534 ]]
    spectax_exits 0 resume roots
    [[ $(cat ran) == 0 ]]
}

@test "a malformed SUDO_UID stops a run that would change the machine" {
    under_sudo
    make_rhel
    SUDO_UID=me spectax_exits 2 run --change-system --vary pti -- touch ran
    says SUDO_UID
    [[ ! -e ran ]]
}

@test "an experiment's user is looked up once" {
    under_sudo
    printf 'user: nobody\ncommand: id -u\nmetric: uid=(\\d+)\n' >study.yaml
    spectax_exits 0 run --json --runs 3 study.yaml
    holds '.cells[0].metrics.uid.center == 65534'
    [[ $(grep -c nobody "$BATS_TEST_TMPDIR/lookups") == 1 ]]
}

@test "root does not extend another user's finished result" {
    under_sudo
    spectax_exits 0 run -o result --runs 2 -- touch ran
    rm ran
    chown 4321 result
    spectax_exits 2 resume --more 1 result
    says 'belongs to another user'
    [[ ! -e ran ]]
}
