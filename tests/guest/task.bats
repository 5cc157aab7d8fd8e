#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The task switch's success path, on every machine: an emulated EPYC accepts the SSBD prctl.

load ../support/common

EPYC=(--guest --accel tcg --guest-cpu EPYC)

# bats test_tags=slow
@test "ssbd on a build is verified, with a warning that emulation gives it no effect" {
    make_c_project
    spectax_exits 0 run --json "${EPYC[@]}" --runs 1 --warmup 0 --vary ssbd -- make -B -C project
    holds '.cells | all(.verified) and map(.evidence.ssbd | [.prctl, .status])
        == [[3, ["thread vulnerable"]], [5, ["thread mitigated"]]]'
    holds '.warnings | any(contains("emulation gives it no effect"))'
    [[ ! -e project/hello ]]
}

# bats test_tags=slow
@test "pingpong protects neither thread, one or both" {
    spectax_exits 0 run --json "${EPYC[@]}" --runs 2 --vary ssbd --param work=64,128 pingpong
    holds '.cells | all(.verified) and map([.levels.ssbd, .evidence.ssbd.protected_threads])[:3]
        == [["off", 0], ["one", 1], ["on", 2]]'
    holds '.toggle.cost_s | .low < .high'
    spectax_exits 0 report
    [[ $output == *"One toggle costs"* ]] || prints "cost of one toggle is not clearly above zero"
    prints "total (both)"
}

# bats test_tags=slow
@test "ssbd that a parent forces, or the workload sets itself, is never the same" {
    cc -o force "$ROOT/tests/support/force_ssbd.c"
    cat >inside <<'END'
./force "$1" run --json --vary ssbd -o 1 -- true
"$1" run --json --runs 2 --warmup 0 --vary ssbd -o 2 -- ./force true
"$1" run --json --runs 2 --vary ssbd -o 3 -- sh -c './force sleep 1; true'
END
    spectax_exits 0 run "${EPYC[@]}" --runs 1 --warmup 0 --output inherit -- \
        sh -c 'sh inside "$0" 2>/dev/null | tr -d "\n"; echo' "$SPECTAX"
    output=$(jq -s . <<<"${lines[0]}")
    holds '.[0].error | .status == 3 and (.message | contains("forced"))'
    holds '.[1:3] | all((.cells | map(.verified) == [false, true])
        and (.warnings | any(contains("changed ssbd itself"))) and .effects[0].verdict != "same")'
}
