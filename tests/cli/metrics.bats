#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# --format prometheus for costs. tests/slow/monitoring.bats has the real scrape.

load ../support/common
load ../support/assessments

# sample NAME LABELS VALUE, where LABELS follow the two that every series has.
sample() {
    grep -qxF "spectax_$1{target=\"the whole machine\",basis=\"${BASIS:-estimated}\"${2:+,$2}} $3" <<<"$output" && return
    printf 'no sample %s in:\n%s\n' "$*" "$(grep "^spectax_$1" <<<"$output")"
    return 1
}

is_valid() {
    promtool check metrics <<<"$output"
    [[ -z $(grep -v '^#' <<<"$output" | sed 's/ [^ ]*$//' | sort | uniq -d) ]]
}

@test "the metrics have the total, each mechanism, each service, the time and the basis" {
    assessment a.jsonl 'unpriced("ibrs")'
    spectax_exits 0 report a.jsonl --format prometheus
    is_valid
    sample cost_ratio '' 0.1
    sample cost_low_ratio '' 0.08
    sample cost_high_ratio '' 0.12
    sample cost_cores '' 0.4
    sample cost_is_floor '' 1
    sample estimate_timestamp_seconds '' 1767323045
    sample mechanism_cost_high_ratio 'mechanism="pti",conditional="false"' 0.12
    sample mechanism_not_estimated 'mechanism="ibrs",conditional="false"' 1
    sample service_cost_cores 'service="db.service",kind="unit"' 0.36
    sample service_mechanism_cost_cores 'service="web.service",kind="unit",mechanism="pti"' 0.04

    for case in 'stand-in .basis = "stand-in"' 'emulated .emulated = true' 'predicted .total.predicted = true'; do
        assessment a.jsonl "${case#* }"
        spectax_exits 0 report a.jsonl --format prometheus
        BASIS=${case%% *} sample cost_ratio '' 0.1
        lacks "$output" 'basis="estimated"'
    done

    assessment a.jsonl '.total = {share: null}'
    spectax_exits 0 report a.jsonl --format prometheus
    lacks "$output" 'spectax_cost_ratio{'
    sample cost_is_floor '' 1
}

@test "services are bounded in number, add up, and keep their names as text" {
    assessment a.jsonl '.services = [("a\"} 1\\", "x\ny", "x\ty", "é" * 150 + "1", "é" * 150 + "2", (range(200) | "s\(.)"))
        | service(.; 1; {pti: 0.1})]'
    spectax_exits 0 report a.jsonl --format prometheus
    is_valid
    sample service_cost_cores 'service="a\"} 1\\",kind="unit"' 0.01
    sample service_cost_cores 'service="x y",kind="unit"' 0.02
    sample service_cost_cores 'service="other",kind="other"' 1.83
    [[ $(grep -c '^spectax_service_cost_cores' <<<"$output") == 21 ]]
}

@test "-o replaces the file in one step, readable by all, and keeps no result" {
    mkdir out
    echo old >out/cost.prom
    ln out/cost.prom reader
    umask 077
    spectax_exits 0 assess --duration 0.2s -o out/cost.prom
    [[ -z $output && $(cat reader) == old && $(ls -A out) == cost.prom && $(stat -c %a out/cost.prom) == 644 ]]
    output=$(cat out/cost.prom) is_valid

    spectax_exits 0 estimate -a --duration 0.2s --format prometheus -o out/cost.prom
    grep -q '^spectax_busy_cores{target="the whole machine"' out/cost.prom
    [[ ! -e $XDG_STATE_HOME ]]

    spectax_exits 0 estimate -a --duration 0.2s --format prometheus -o out/cost.prom -o kept.jsonl
    spectax_exits 0 report kept.jsonl --format prometheus -o /dev/stdout
    diff - out/cost.prom <<<"$output"
}

@test "-o alone still names an estimate's result, which metrics never replace" {
    spectax_exits 0 estimate -a --duration 0.2s -o x.prom
    says 'add --format prometheus'
    spectax_exits 2 estimate -a --duration 1h --format prometheus -o x.prom
    says 'a result is never overwritten'
    spectax_exits 2 assess --duration 1h -o missing/x.prom
    says 'cannot write missing/x.prom'

    assessment a.jsonl
    ln -s a.jsonl.other link.prom
    spectax_exits 0 report a.jsonl -o link.prom
    [[ ! -L link.prom && ! -e a.jsonl.other ]]
}

@test "promtool accepts the example alerts, and they pass their tests" {
    promtool check rules --lint-fatal "$ROOT/monitoring/alerts.yml"
    promtool test rules "$ROOT/tests/support/alerts-test.yml"
}
