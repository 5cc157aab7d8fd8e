#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The task switch on this machine, whether it allows the prctls or not. tests/guest always may.

load ../support/common

@test "ssbd and ib measure a build where the kernel allows, and exit 3 where not" {
    make_c_project
    for factor in ssbd ib; do
        if may_choose $factor; then
            spectax_exits 0 run --json --runs 3 --vary $factor -- make -B -C project
            holds ".cells | all(.verified) and map(.evidence.$factor.prctl) == [3, 5]"
        else
            spectax_exits 3 run --json --runs 3 --vary $factor -- make -B -C project
            holds '.error | (.message | contains("cannot be set")) and (.hint | contains("=prctl"))'
            [[ ! -e project/hello ]]
        fi
    done
}

@test "pingpong has three levels where the kernel allows, and exits 3 where not" {
    if may_choose ssbd; then
        spectax_exits 0 run --json --runs 3 --vary ssbd pingpong
        holds '.toggle and (.cells[:3] | map(.evidence.ssbd.protected_threads) == [0, 1, 2])'
    else
        spectax_exits 3 run --vary ssbd pingpong
        says "cannot be set"
    fi
}

@test "factors agrees with the kernel" {
    spectax_exits 0 factors --json
    for factor in ssbd ib; do
        available=$(may_choose $factor && echo true || echo false)
        holds ".factors.$factor | .available == $available and (.reason == \"\") == $available
            and .levels == [\"off\", \"on\"] and .switches[0] == \"task\""
    done
    holds '.factors.pti | (.available | not) and (.reason | contains("--guest"))'
}

@test "factors fits a screen, with what works here first" {
    spectax_exits 0 factors
    (($(wc -l <<<"$output") <= 24))
    contains "${lines[0]}" "You can switch these here"
    [[ $output == *allocator*"need another option"*"--guest or --reboot"* ]]
}
