# shellcheck shell=bash disable=SC2016,SC2153,SC2154,SC2034
# What a new user does, on a Debian that has nothing yet. It tests the last commit.

load clean_root

setup_file() {
    ((EUID == 0)) || return 0
    ROOTS=$(mktemp -d /var/tmp/spectax-install.XXXXXX)
    export ROOTS
    make_clean_root "$ROOTS/clean" "${SUITE:-}"
}

teardown_file() {
    [[ -z ${ROOTS:-} ]] || rm -rf --one-file-system "$ROOTS"
}

# A copy of the clean root, as $NEW.
new_root() {
    ((EUID == 0)) || skip "debootstrap needs root"
    NEW=$ROOTS/$BATS_TEST_NUMBER
    cp -a "$ROOTS/clean" "$NEW"
}

teardown() {
    [[ -z ${NEW:-} ]] || rm -rf --one-file-system "$NEW"
}

clone_into_new_root() {
    new_root
    clone_into_root
}

clone_into_root() {
    git clone -q --bare --no-local --single-branch "$ROOT" "$NEW/srv/spectax.git"
    inside "$NEW" 'apt-get install -y -qq --no-install-recommends git make >/dev/null
                   git clone -q file:///srv/spectax.git /root/spectax'
}

guest_study_runs_from_an_empty_folder() {
    run inside "$NEW" 'runuser -u user -- sh -ec "mkdir ~/empty; cd ~/empty
        spectax run --guest --accel tcg --vary pti syscall; test -z \"\$(ls -A)\""'
    echo "$output"
    [[ $status == 0 ]]
    prints "emulat"
    run --separate-stderr inside "$NEW" 'runuser -u user -- spectax report --json'
    holds '.complete and .basis == "emulated" and (.cells | length == 2 and all(.verified))'
    holds '.cells | map(.evidence.mechanisms | any(. == "pti")) == [false, true]'
    holds '.effects[0] | .factor == "pti" and .ratio < 1'
}
