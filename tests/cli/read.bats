#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../support/common

RECORDED=$ROOT/tests/fuzz/tools

teardown() {
    [[ -z ${SERVER:-} ]] || kill "$SERVER"
}

need() {
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Runs a real program, and reads all that it printed.
read_from() {
    local tool=$1
    shift
    "$@" >printed 2>&1 </dev/null || cat printed
    spectax_exits 0 read --json "$tool" printed
}

@test "every public sample gives its model-labelled values" {
    [[ -f $SHARED/outputs/expected.tsv ]] || skip "the public samples are not in $SHARED/outputs"
    count=0
    while read -r file tool metric value; do
        spectax_exits 0 read --json "$tool" "$SHARED/outputs/$file"
        holds ".metrics.$metric.value == $value and
            (.warnings | length) == (if .metrics.errors.value > 0 then 1 else 0 end)"
        count=$((count + 1))
    done < <(tail -n +2 "$SHARED/outputs/expected.tsv")
    [[ $count -gt 25 ]]
}

@test "the files that people brought give their values" {
    inputs=$SHARED/defects/inputs
    [[ -d $inputs ]] || skip "the public samples are not in $inputs"
    spectax_exits 0 read --json memtier "$inputs/memtier.txt"
    holds '.metrics.ops_per_second.value == 3595.9'
    spectax_exits 0 read --json fio "$inputs/fio-terse-unified.txt"
    holds '.metrics.iops.value == 996 and .warnings == []'
    spectax_exits 0 read redis-benchmark "$inputs/redis-threads.txt"
    says "steps of 250 ms"
    spectax_exits 0 read --json go-bench "$inputs/go-bench-on.txt"
    holds '.benchmarks | map_values(.time_per_op.value) == {Getpid: 428.1e-9, Hash: 5001.5e-9}'
    spectax_exits 0 read --json google-benchmark "$inputs/google-benchmark.json"
    holds '.benchmarks.custom_sum.real_time.value == 274585.35e-9'
    spectax_exits 0 run --json --runs 2 --decimal point --metric 'ns=([0-9,]+) ns' -- cat "$inputs/cargo-bench.txt"
    holds '.cells[0].metrics.ns.center == 40447'
    spectax_exits 0 run --json --runs 2 --param side=off,on --metric 'took=took ([0-9.]+)' -- cat "$inputs/took-{side}.txt"
    holds '[.cells[].metrics.took.center] | (min / max * 1000 | round) == 961'
}

@test "several benchmarks are listed, and a run says that it combines them" {
    printf 'BenchmarkA-2 9 2 ns/op\nBenchmarkB-2 9 8 ns/op\n' >printed
    spectax_exits 0 read go-bench printed
    grep -E '^B +8e-09 +s$' <<<"$output"
    spectax_exits 0 run --json --runs 2 --read go-bench -- cat printed
    holds '(.cells[0].metrics.time_per_op.center * 1e12 | round) == 4000'
    holds 'any(.warnings[]; contains("geometric mean"))'
}

@test "read prints a table or JSON, from a file or standard input" {
    spectax_exits 0 read wrk "$RECORDED/wrk.latency"
    grep -E '^requests_per_second +2173.57 +1/s +higher \(headline\)$' <<<"$output"
    [[ -z $stderr ]]
    spectax_exits 0 read ab - --json <"$RECORDED/ab.404"
    holds '.format == 1 and .headline == "requests_per_second" and (.warnings | length) == 1'
    holds '.metrics.requests_per_second == {value: 1332.53, unit: "1/s", better: "higher"}'
    holds '.metrics.latency == {value: 0.00075, unit: "s", better: "lower"}'
    says "non-2xx requests: 20"
    spectax_exits 0 read sqlplus <"$RECORDED/sqlplus.count"
    prints 62.5
}

@test "read alone lists the readers, and the manual has each with its metrics" {
    spectax_exits 0 read
    prints "redis-benchmark"
    spectax_exits 0 read --json
    holds '.readers | length == 18'
    while read -r tool metrics; do
        row=$(grep -m1 "^| \`$tool\`" "$ROOT/docs/readers.md")
        for metric in $metrics; do
            contains "$row" "\`$metric\`"
        done
    done < <(jq -r '.readers | to_entries[] |
        [.key] + (.value.metrics | keys_unsorted | .[:if .[4] == "ping_inline_per_second" then 4 else 99 end]) |
        join(" ")' <<<"$output")
}

@test "an output gives the same however it was saved" {
    for file in pgbench.scripts fio.json redis-benchmark.quiet; do
        "$SPECTAX" read --json "${file%.*}" "$RECORDED/$file" >clean
        for filter in 'sed s/$/\r/' 'tr \n \r' 'sed 1s/^/\xef\xbb\xbf/' 'iconv -t UTF-16' \
            'sed s/.*/\x1b[1m&\x1b[0m/'; do
            $filter <"$RECORDED/$file" | "$SPECTAX" read --json "${file%.*}" | diff clean -
        done
    done
}

@test "bad input exits 2 and names the cause" {
    spectax_exits 2 read pgbnech "$RECORDED/pgbench.late"
    says "did you mean 'pgbench'?"
    spectax_exits 2 read ab "$RECORDED/wrk.latency"
    says "try 'spectax read wrk'"
    spectax_exits 2 read time - </dev/null
    says "standard input: it is empty"
    spectax_exits 2 read time missing
    says "missing: No such file"
    spectax_exits 2 read --json wrk <<<'Requests/sec: 1,234'
    holds '(.error.message | contains("line 1: in '\''1,234'\''")) and (has("metrics") | not)'
    truncate -s 65M huge
    spectax_exits 2 read psql huge
    says "limit of 64 MiB"
}

@test "the real siege, wrk and ab have error pages counted as errors" {
    need python3 siege wrk ab
    python3 "$ROOT/tests/support/http_answer.py" >port 2>/dev/null 3>&- &
    SERVER=$!
    eventually test -s port
    url=http://127.0.0.1:$(cat port)
    export HOME=$PWD
    read_from siege siege -b -c 1 -r 200 "$url/404"
    holds '.metrics.errors.value == 200 and .metrics.requests_per_second.value > 0'
    read_from ab ab -n 20 "$url/200"
    holds '.metrics.errors.value == 0 and .warnings == []'
    read_from ab ab -n 20 "$url/503"
    holds '.metrics.errors.value == 20'
    read_from wrk wrk -t 1 -c 1 -d 1 "$url/503"
    holds ".metrics.errors.value >= $(awk '/requests in/ { print $1 }' printed)"
}

@test "the real redis-benchmark is read in each of its formats" {
    need redis-server redis-benchmark
    redis-server --port 0 --unixsocket socket --save '' >/dev/null 3>&- &
    SERVER=$!
    eventually test -S socket
    for format in -q --csv '--precision 3'; do
        # shellcheck disable=SC2086
        read_from redis-benchmark redis-benchmark -s socket -n 3000 -t set,get $format
        holds '.warnings == [] and (.metrics | map_values(.value) |
            .requests_per_second * (1 / .set_per_second + 1 / .get_per_second) - 2 | fabs < 1e-6)'
    done
}

@test "the real fio gives the same as text, JSON and terse lines" {
    need fio
    for version in 3 4 5; do
        fio --name=a --ioengine=null --size=64M --rw=randrw --rwmixread=30 --numjobs=2 \
            --output-format=normal,json,terse --terse-version=$version >all
        sed -n '/^{/,/^}/p' all >json
        iops=$(jq '[.jobs[] | .read.iops + .write.iops] | add' json)
        grep "^$version;" all >terse
        for file in all json terse; do
            spectax_exits 0 read --json fio $file
            holds ".metrics.iops.value / $iops - 1 | fabs < 0.01"
        done
    done
}

@test "the real fio's unified terse line is whole" {
    need fio
    fio --name=a --ioengine=null --size=64M --rw=randrw --unified_rw_reporting=1 --minimal >terse
    spectax_exits 0 read --json fio terse
    holds ".metrics | .iops.value == $(cut -d ';' -f 8 terse) and (has(\"read_iops\") | not)"
}

@test "the real sysbench, perf bench and time are read" {
    need sysbench perf zsh /usr/bin/time
    read_from sysbench sysbench cpu --events=200 --time=0 run
    holds ".metrics.tps.value == $(awk '/events per second/ { print $4 }' printed)"
    read_from perf-bench perf bench sched pipe -l 500
    holds ".headline == \"ops_per_second\" and .metrics.ops_per_second.value == $(awk '/ops.sec/ { print $1 }' printed)"
    for timer in '/usr/bin/time' '/usr/bin/time -v' '/usr/bin/time -p' time; do
        read_from time bash -c "$timer sleep 0.1"
        holds '.metrics.elapsed.value >= 0.1 and .warnings == []'
    done
    read_from time zsh -fc 'time sleep 0.1'
    holds '.metrics.elapsed.value >= 0.1'
}
