#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The output of real tools is read, and agrees with each tool's own summary.

load ../support/common

teardown() {
    [[ -z ${SERVER:-} ]] || kill "$SERVER"
}

# near JQ-PATH EXPECTED [SHARE]
near() {
    holds "$1 / ($2) - 1 | fabs <= ${3:-1e-9}"
}

@test "Go's benchmarks are read as text and as JSON events" {
    export GOCACHE=$PWD/cache GOPATH=$PWD/path GOPROXY=off CGO_ENABLED=0
    echo 'module calls' >go.mod
    cat >calls_test.go <<'END'
package calls

import ("fmt"; "syscall"; "testing")

func BenchmarkGetpid(b *testing.B) { for i := 0; i < b.N; i++ { syscall.Getpid() } }
func BenchmarkNoisy(b *testing.B)  { fmt.Println("rounds:", b.N); BenchmarkGetpid(b) }
func BenchmarkBad(b *testing.B)    { b.Fatal("broken") }
END
    go test -bench 'Getpid|Noisy' -benchtime 20ms -count 3 >text
    go test -bench Getpid -benchtime 20ms -json >events
    spectax_exits 0 read --json go-bench text
    holds '(.benchmarks | keys) == ["Getpid", "Noisy"]'
    near .benchmarks.Getpid.time_per_op.value "($(awk '/^BenchmarkGetpid/ { printf "%s +", $3 }' text) 0) / 3e9"
    near .benchmarks.Noisy.time_per_op.value "($(awk '$3 == "ns/op" { printf "%s +", $2 }' text) 0) / 3e9"
    spectax_exits 0 read --json go-bench events
    near .metrics.time_per_op.value "$(jq -j '.Output // ""' events | awk '/ns.op/ { print $3 }') / 1e9"
    go test -bench . -benchtime 1x >failed || true
    spectax_exits 2 read go-bench failed
    says "a benchmark failed"
    spectax_exits 0 run --json --runs 2 --read go-bench -- go test -bench Getpid -benchtime 20ms
    holds '.cells[0].metrics.time_per_op.center | . > 0 and . < 1e-4'
}

@test "Google Benchmark's three formats give the means that it prints" {
    cat >bench.cc <<'END'
#include <benchmark/benchmark.h>
#include <unistd.h>
static void BM_getpid(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(getpid());
    state.SetBytesProcessed(state.iterations() * state.range(0));
    state.SetComplexityN(state.range(0));
}
BENCHMARK(BM_getpid)->Arg(1)->Arg(4096)->Complexity(benchmark::o1);
BENCHMARK_MAIN();
END
    c++ -O1 bench.cc -o bench -lbenchmark -lpthread
    for format in console csv json; do
        ./bench --benchmark_min_time=0.02 --benchmark_repetitions=3 --benchmark_format=$format \
            --benchmark_out=own.json >printed 2>&1
        spectax_exits 0 read --json google-benchmark printed
        holds '(.benchmarks | keys) == ["BM_getpid/1", "BM_getpid/4096"]'
        mean=$(jq -c '.benchmarks[] | select(.name == "BM_getpid/4096_mean")' own.json)
        near '.benchmarks["BM_getpid/4096"].real_time.value' "$mean | .real_time / 1e9" 0.006
        near '.benchmarks["BM_getpid/4096"].bytes_per_second.value' "$mean | .bytes_per_second" 1e-4
        spectax_exits 0 run --json --runs 2 --read google-benchmark -- ./bench --benchmark_min_time=0.02 \
            --benchmark_format=$format --benchmark_filter=4096
        holds '.cells[0].metrics.real_time.center | . > 0 and . < 1e-4'
    done
}

@test "iperf3's text and JSON give the receiver's rate" {
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    iperf3 -s -B 127.0.0.1 -p "$port" --forceflush &>server 3>&- &
    SERVER=$!
    eventually grep -q listening server
    for options in '' '-P 3' -R '-u -b 50M' '-u -b 50M -R -P 2'; do
        # shellcheck disable=SC2206
        client=(iperf3 -c 127.0.0.1 -p "$port" -t 1 $options)
        "${client[@]}" -f m >text
        spectax_exits 0 read --json iperf3 text
        near .metrics.bits_per_second.value "$(grep receiver text | tail -1 | grep -oE '[0-9.]+ Mbits' | cut -d ' ' -f 1) * 1e6"
        "${client[@]}" --json >json
        spectax_exits 0 read --json iperf3 json
        near .metrics.bits_per_second.value "$(jq .end.sum_received.bits_per_second json)"
    done
    spectax_exits 0 run --json --runs 2 --read iperf3 -- iperf3 -c 127.0.0.1 -p "$port" -t 1 -b 80M
    near '.cells[0].metrics.bits_per_second.center' 80e6 0.2
}

@test "stress-ng's table gives the rates in its YAML" {
    stress-ng --get 1 --switch 1 -t 1 --metrics --yaml yaml &>text
    for file in text yaml; do
        spectax_exits 0 read --json stress-ng $file
        for name in get switch; do
            near ".benchmarks.$name.ops_per_second.value" \
                "$(sed -n "/stressor: $name/,\$s/.*second-real-time: //p" yaml | head -1)" 1e-4
        done
    done
    spectax_exits 0 run --json --runs 2 --read stress-ng -- stress-ng --get 1 -t 1 --metrics-brief
    holds '.cells[0].metrics.ops_per_second.center > 0'
}

@test "inxi and a sosreport give the states that this kernel reports" {
    own=$("$SPECTAX" status --json | jq -c '.vulnerabilities | map_values([.state, .mechanisms])')
    inxi -Ca -c 0 -y 80 >summary
    sos report --batch --build --quiet --only-plugins processor --tmp-dir "$PWD" </dev/null
    for source in summary sosreport-*/; do
        spectax_exits 0 status --json "$source"
        holds "(.vulnerabilities | map_values([.state, .mechanisms])) == $own"
    done
}
