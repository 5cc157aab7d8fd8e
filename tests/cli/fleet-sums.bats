#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# `spectax report DIR` for assessments.

load ../support/common
load ../support/commands
load ../support/assessments

NEAR='def near($x): (. - $x | fabs) < 1e-9;'

@test "assessments add up by service and by CPU, and each host counts once" {
    assessment f/a/new.jsonl
    assessment f/a/old.jsonl '. + sheet(80; {pti: 0.5})' 2025-01-01T00:00:00Z
    assessment f/b.jsonl '.machine.kernel = "6.12" | .events.syscalls = null'
    assessment f/c.jsonl '.machine.cpu = "CPU B" | . + sheet(80; {pti: 0.2}) | unpriced("ibrs")
        | .services = [service("db.service"; 80; {pti: 0.2}) | unpriced("ibrs")]'
    assessment f/fake.jsonl '.basis = "stand-in"'
    assessment f/guest.jsonl '.emulated = true'
    cp f/b.jsonl f/copy.jsonl
    spectax_exits 0 report f --json
    matches fleet <<<"$output"
    holds '.assessments | map([.basis, .hosts]) == [["estimated", ["a", "b", "c"]], ["stand-in", ["fake"]], ["emulated", ["guest"]]]'
    holds '.assessments[0] | .floor_hosts == ["c"] and .hosts_without_counts == ["b"]'
    holds "$NEAR"'.assessments[0].total | .is_floor and (.cores.value | near(2.4)) and (.cores.low | near(1.92)) and (.share | near(0.15))'
    holds '.assessments[0] | [.cpus[], .services[] | [.name, .n, (.cores.value * 100 | round), .is_floor]]
        == [["CPU B", 1, 160, true], ["CPU A", 2, 80, false], ["db.service", 3, 232, true], ["web.service", 2, 8, false]]'
    spectax_exits 0 report f
    prints 'On the 3 assessed hosts, mitigations take at least 2.40 of the 16.0 busy cores'
    prints 'b: system calls were not counted'
    fits_80_columns
    spectax_exits 0 report f --format csv
    grep -E '^service-sum,{7}unit,estimated,cores,db.service,3,2.3[12][0-9]*,1.85[0-9]*,2.78[0-9]*,,at least$' <<<"$output"
}

@test "totals pool only with totals of the same kind" {
    assessment f/a.jsonl '.not_paid = ["ssbd"]'
    assessment f/b.jsonl '. + sheet(40; {pti: 0.1, ssbd: 0.2}) | .machine.conditional_mechanisms = ["ssbd"]
        | .costs += [.costs[0] | .mechanism = "lfence" | .conditional = true]'
    assessment f/floor.jsonl '.not_paid = ["ssbd"] | unpriced("ibrs")'
    assessment f/released.jsonl 'del(.not_paid, .services, .kind) | .costs[0].method = "sampled"'
    spectax_exits 0 report f --json
    holds '.groups[0].costs | map([.study, .subject, .n, (.cost * 100 | round)]) == [
        [1, "pti (primitive)", 3, 10], [1, "total of pti, ssbd", 2, 20],
        [1, "ssbd (primitive), on the hosts that use it", 1, 20],
        [1, "lfence (primitive), for rare code only and not in the total", 1, 10],
        [1, "lower bound for the total of pti, ssbd, without ibrs", 1, 10],
        [2, "pti (sampled)", 1, 10], [2, "lower bound for the total of pti", 1, 10]]'
    holds '.assessments[0].hosts == ["a", "b", "floor"]'
}
