#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2034,SC2154
# The last commit on a clean Debian sid.

SUITE=sid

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
