# shellcheck shell=bash disable=SC2016,SC2153,SC2154,SC2034
# A clone on a clean root of $SUITE. A file's tests share the root, and run in their order.

load new_user

teardown() {
    :
}

# passes SCRIPT: runs it in the clone, and leaves what it printed in $output.
passes() {
    ((EUID == 0)) || skip "debootstrap needs root"
    NEW=$ROOTS/clean
    [[ -d $NEW/root/spectax ]] || clone_into_root
    run inside "$NEW" "cd /root/spectax && $1"
    grep -A40 '^not ok' <<<"$output" || tail -n 60 <<<"$output"
    [[ $status == 0 ]]
}

demo_works() {
    passes 'make demo'
    prints '$ spectax run'
    [[ ! $output =~ \[-W[a-z-]+=?\] ]] # no warning of the compiler's
}

guest_study_runs_under_new_qemu() {
    passes 'qemu-system-x86_64 --version'
    [[ $output =~ version\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 10))
    passes 'build/spectax run --json --guest --accel tcg --guest-cpu Skylake-Server --vary pti --vary ibrs \
        --runs 2 syscall 2>/dev/null'
    holds '.complete and (.cells | length == 4 and all(.verified))'
}

package_builds() {
    passes 'make deb && apt-get install -y -qq --no-install-recommends ./build-dist/spectax_*.deb >/dev/null
            /usr/bin/spectax --version && apt-get purge -y -qq spectax'
}

command_line_tests_pass() {
    passes 'scripts/install-packages servers check >/dev/null && make static >/dev/null
            scripts/build build all >/dev/null
            printf "%s\n" tests/cli/*.bats | xargs -P 2 -n 1 env --default-signal bats --tap --filter-tags "!slow"'
    echo "# $(grep -c '^ok' <<<"$output") passed, $(grep -c '^ok.*# skip' <<<"$output") of them skipped" >&3
}
