#!/usr/bin/env bats
# The seeded simulations and property tests, at their full size.

setup() {
    cd "$BATS_TEST_DIRNAME/../.." || return
}

@test "false alarms stay at 5% with stalls, two clusters and heavy tails" {
    build/tests/test-false-alarms full
}

@test "false alarms stay at 5% when runs are extended until they are clear" {
    build/tests/test-extensions full
}

@test "recorded noise gives few false alarms, and small costs are found in it" {
    build/tests/test-replay
}

@test "no generated report contradicts itself" {
    SPECTAX_TEST_ROUNDS=2000 build/tests/test-report-consistency
    SPECTAX_TEST_ROUNDS=500 build/tests/test-ranking
}

@test "threat advice opens nothing on many more generated machines" {
    SPECTAX_TEST_ROUNDS=3000 build/tests/test-threat-advice
    SPECTAX_TEST_ROUNDS=1500 build/tests/test-assess
}
