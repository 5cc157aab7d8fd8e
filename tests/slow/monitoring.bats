#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The files in monitoring/, with Debian's Prometheus and node exporter on loopback ports.

load ../support/common
load disks/machine

UNIT=$ROOT/monitoring/spectax-metrics.service

teardown() {
    [[ -z ${STARTED:-} ]] || kill "${STARTED[@]}"
    [[ -z ${MACHINE:-} ]] || kill -9 "$MACHINE"
}

start() {
    "$@" &>>log 3>&- &
    STARTED+=($!)
}

free_ports() {
    python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(one.getsockname()[1] for one in held))'
}

ask() {
    output=$(curl -sf --noproxy '*' -G "http://127.0.0.1:$PORT/api/v1/$1" "${@:2}")
}

has_data() {
    ask query --data-urlencode "query=$1" &&
        jq -e '.data.result | length > 0 and all(.value[1] != "NaN")' <<<"$output" >/dev/null
}

@test "Prometheus scrapes the costs through the node exporter, and every panel has data" {
    mkdir textfile
    # A busy program whose name needs escaping and is not UTF-8.
    cp "$(command -v dd)" $'q"\\\xff'
    start ./$'q"\\\xff' if=/dev/zero of=/dev/null bs=1
    spectax_exits 0 assess --duration 2s -o textfile/spectax.prom -o kept.jsonl
    # The other files that spectax can write must not clash with it.
    spectax_exits 0 estimate -p "${STARTED[0]}" --duration 1s --format prometheus -o textfile/one.prom
    "$SPECTAX" status --format prometheus >textfile/status.prom
    spectax_exits 0 report kept.jsonl --json
    share=$(jq .total.share <<<"$output")

    read -r PORT exporter < <(free_ports)
    cat >prometheus.yml <<END
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: ["$ROOT/monitoring/alerts.yml"]
scrape_configs: [{job_name: node, static_configs: [{targets: ["127.0.0.1:$exporter"]}]}]
END
    start prometheus-node-exporter --web.listen-address="127.0.0.1:$exporter" --collector.disable-defaults \
        --collector.textfile --collector.textfile.directory=textfile
    start prometheus --web.listen-address="127.0.0.1:$PORT" --config.file=prometheus.yml --storage.tsdb.path=data
    eventually has_data 'spectax_busy_cores'
    has_data 'node_textfile_scrape_error == 0'
    has_data "count({__name__=~'spectax_.+'}) == $(cat textfile/*.prom | grep -vc '^#')"
    has_data 'spectax_service_busy_cores{service="q\"\\?"} or spectax_service_busy_cores{kind!="program"}'
    [[ $share != null ]] || skip "no cost can be estimated on this CPU, so the panels would be empty"
    has_data "abs(spectax_cost_ratio{target='the whole machine'} - $share) < 1e-9"

    mapfile -t queries < <(jq -r '.panels[].targets[].expr
        | gsub("\\$instance"; ".*") | gsub("\\$target"; "the whole machine") | gsub("\\$basis"; "estimated")' \
        "$ROOT/monitoring/dashboard.json")
    ((${#queries[@]} >= 10))
    for query in "${queries[@]}"; do
        has_data "$query" || { echo "no data: $query: $output" && false; }
    done
    rules_have_run() {
        ask rules && jq -e '[.data.groups[].rules[].health] == ["ok", "ok", "ok", "ok"]' <<<"$output" >/dev/null
    }
    eventually rules_have_run
}

@test "systemd accepts the service and the timer" {
    command -v systemd-analyze || skip "systemd-analyze is not installed"
    sed "s|^ExecStart=spectax|ExecStart=$SPECTAX|" "$UNIT" >spectax-metrics.service
    cp "${UNIT%service}timer" .
    run -0 systemd-analyze verify --man=no ./spectax-metrics.service ./spectax-metrics.timer
    lacks "$output" spectax-metrics
}

@test "in a guest, the timer runs the confined service, which counts, profiles and names a unit" {
    local disk=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}/containers
    ((EUID == 0)) || skip "building the disk needs root, for debootstrap"
    "$BATS_TEST_DIRNAME/disks/make-container-disk" "$disk"
    cp --sparse=always "$disk/disk.img" disk
    mkdir job
    copy_static_spectax job
    cp "$UNIT" "${UNIT%service}timer" job/
    cp "$BATS_TEST_DIRNAME/disks/run-metrics-timer" job/script
    start_machine disk job -kernel "$disk/vmlinuz" -initrd "$disk/initrd.img" -no-reboot \
        -append 'root=/dev/vda rw console=ttyS0 no_timer_check cryptomgr.notests quiet apparmor=0 panic=-1'
    await_machine disk
    cat disk.out
    grep -qx 'results: 0' disk.out
    output=$(sed -n 's/^metric: //p' disk.out)
    promtool check metrics <<<"$output"
    prints 'service="busy.service",kind="unit"'
    lacks "$output" calls-not-counted
    lacks "$output" kernel-not-sampled
}
