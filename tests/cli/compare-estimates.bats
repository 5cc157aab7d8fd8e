#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# `spectax compare` of two estimates or assessments.

load ../support/common
load ../support/commands
load ../support/assessments

UPDATED='.machine.kernel = "6.12" | .machine.mechanisms += ["safe-ret"] | . + sheet(40; {pti: 0.1, "safe-ret": 0.2})'

# compare_with [JQ FOR BEFORE] [JQ FOR AFTER]
compare_with() {
    assessment before.jsonl "$1"
    assessment after.jsonl "$2"
    spectax_exits 0 compare before.jsonl after.jsonl --json
}

@test "it names the mechanism that an update added, and the services that changed" {
    compare_with . "$UPDATED"' | .services = [service("db.service"; 30; {pti: 0.4}), service("<b>"; 5; {pti: 0.1}),
        service("cron.service"; 0.01; {pti: 0.5})]'
    matches compare <<<"$output"
    holds '.added == ["safe-ret"] and .removed == [] and .total.verdict == "higher"'
    holds '.mechanisms | map([.mechanism, .before.share, .after.share, .verdict])
        == [["safe-ret", 0, 0.2, "added"], ["pti", 0.1, 0.1, "unclear"]]'
    holds '.services | map([.name, .verdict]) == [["db.service", "higher"], ["<b>", "added"],
        ["web.service", "removed"], ["cron.service", "unclear"]]'
    holds '.summary | startswith("The change of kernel (6.1 to 6.12) added Safe RET.")'
    for format in text markdown svg csv html; do
        spectax_exits 0 compare before.jsonl after.jsonl --format "$format"
        [[ $format != text ]] || fits_80_columns
        [[ $format == csv ]] || prints 'added Safe RET'
    done
    prints '&lt;b&gt;'

    compare_with "$UPDATED" '.machine.microcode = "0x2"'
    holds '.removed == ["safe-ret"] and .total.verdict == "lower"'
    holds '.summary | test("kernel .* and microcode .* removed Safe RET. The results do not show which")'
}

@test "it claims no change that the figures do not earn" {
    compare_with . '. + sheet(40; {pti: 0.14})'
    holds '.total.verdict == "unclear" and (.summary | contains("no clear change"))'
    compare_with . '. + sheet(40; {pti: 0.3}) | .events.syscalls *= 3'
    holds '.total.verdict == "higher" and (.summary | contains("The load differed too"))'
    compare_with . '. + sheet(40; {pti: 0.3}) | .costs[0].method = "calibrated"'
    holds '[.total, .mechanisms[0]] | all(.verdict == "not-comparable")'
    compare_with 'unpriced("safe-ret")' "$UPDATED"
    holds '.total | .verdict == "not-comparable" and .before.is_floor'
    compare_with '.machine |= {kernel}' "$UPDATED"
    holds '.added == [] and (.summary | contains("not known whether"))'
    for before in '.basis = "stand-in"' '.emulated = true' '.total.predicted = true' '.cpu_seconds = 0.1' \
        '.cpu_seconds = 5 | .machine.cpus = 256'; do
        compare_with "$before" "$UPDATED"
        holds '.comparable == false and .total.verdict == "not-comparable" and .added == ["safe-ret"]'
    done
}

@test "an estimate of release 0.1.0 is shown beside a new one, but not as a change" {
    assessment new.jsonl "$UPDATED"
    spectax_exits 0 compare "$ROOT/tests/fixtures/0.1.0/estimate.jsonl" new.jsonl --json
    matches compare <<<"$output"
    holds '.warning_codes[0] == "methods-differ" and (.summary | contains("their methods differ"))'
    holds '[.total, .mechanisms[]] | all(.verdict != "higher" and .verdict != "lower")'
}

@test "a gate, a headline and a measurement are refused beside an estimate" {
    assessment a.jsonl
    spectax_exits 2 compare a.jsonl a.jsonl --fail-above 3%
    says '--fail-above cannot judge estimates'
    spectax_exits 2 compare a.jsonl a.jsonl --headline wall
    says '--headline is for measurements'
    spectax_exits 2 compare "$ROOT/tests/fixtures/0.1.0/task.jsonl" a.jsonl
    says 'a.jsonl is an estimate and'
}
