# shellcheck shell=bash
# Results of `spectax assess` with planted figures.

# sheet(CPU_SECONDS; {MECHANISM: SHARE}) gives each share a range of a fifth either way.
# shellcheck disable=SC2016
ASSESSMENT_JQ='
def range_of: {share: ., low: (. * 0.8), high: (. * 1.2)};
def sheet($cpu; $shares): {
    cpu_seconds: $cpu, wall_seconds: 10, events: {syscalls: ($cpu * 1000 | floor)}, not_paid: [],
    costs: ($shares | to_entries | map({mechanism: .key, method: "primitive"} + (.value | range_of))),
    total: ($shares | add | range_of)};
def service($name; $cpu; $shares): {name: $name, kind: "unit"} + sheet($cpu; $shares);
def unpriced($name): .not_estimated_details += [{mechanism: $name, conditional: false}];
def assessment: {record: "estimate", format: 1, kind: "assess", basis: "estimated", subject: "the whole machine",
    machine: {cpu: "CPU A", microcode: "0x1", kernel: "6.1", boot_words: "", mechanisms: ["pti"],
              vulnerabilities: {meltdown: {state: "mitigated", raw: "Mitigation: PTI"}}},
    services: [service("db.service"; 30; {pti: 0.12}), service("web.service"; 10; {pti: 0.04})]}
    + sheet(40; {pti: 0.1});'

# assessment FILE [JQ] [CREATED]: four busy cores, of which PTI takes 10%, and then JQ.
assessment() {
    mkdir -p "$(dirname "$1")"
    jq -c --arg created "${3:-2026-01-02T03:04:05Z}" --argjson mark "$((++MARK))" "$ASSESSMENT_JQ
        (assessment | ${2:-.} | .cpu_seconds += \$mark * 1e-13) as \$record
        | if .record == \"plan\" then .machine = \$record.machine | .created = \$created
          elif .record == \"estimate\" then \$record else . end" "$ROOT/tests/fixtures/0.1.0/estimate.jsonl" >"$1"
}
