#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2034,SC2154
# The last commit on a clean Debian 13.

SUITE=trixie

load ../support/common
load newer_debian

@test "make demo works" {
    demo_works
}

@test "a guest study runs under QEMU 10 or later" {
    guest_study_runs_under_new_qemu
}

@test "the package builds, passes lintian and installs" {
    package_builds
}

@test "the command-line tests pass" {
    command_line_tests_pass
}

@test "the playbook works" {
    passes 'env --default-signal bats --tap tests/cli/ansible.bats tests/slow/fleet.bats'
    lacks "$output" '# skip'
}

@test "the Rust virtiofsd shares the files, and the guest cannot write through it" {
    passes 'apt-get install -y -qq virtiofsd >/dev/null && bats --tap -f virtiofs tests/slow/guests.bats'
    prints 'ok 1 without 9p'
    lacks "$output" '# skip'
}
