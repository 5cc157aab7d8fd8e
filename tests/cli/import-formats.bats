#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

INPUTS=$SHARED/defects/inputs

# The headline's ratios over their baselines, in thousandths.
effects_are() {
    holds "[.effects[] | select(.headline).ratio * 1000 | round] == $1"
}

warned() {
    holds ".warning_codes | index(\"$1\")"
}

imports() {
    spectax_exits 0 import --json "$@"
}

refuses() {
    spectax_exits 2 import "${@:2}"
    says "$1"
}

# hyperfine_export COMMAND=SECONDS...
hyperfine_export() {
    jq -n '{results: [$ARGS.positional[] | split("=")
        | {command: .[0], times: [(.[1] | tonumber) * (0.99, 1, 1.01)]}]}' --args "$@"
}

# pts_result TITLE SCALE PROPORTION RUNS_OFF RUNS_ON [MORE_XML]
pts_result() {
    echo "<Result><Identifier>pts/$1</Identifier><Title>$1</Title><Scale>$2</Scale>"
    echo "<Proportion>$3</Proportion>${6:-}<Data>"
    printf '<Entry><Identifier>%s</Identifier><Value>%s</Value><RawString>%s</RawString></Entry>\n' \
        off "${4%%:*}" "$4" on "${5%%:*}" "$5"
    echo '</Data></Result>'
}

@test "the files that people brought give their right values" {
    [[ -d $INPUTS ]] || skip "the public samples are not in $INPUTS"
    cd "$INPUTS"
    imports hyperfine-pooled-{off,on}.json
    holds '[.effects[] | [.factor, .params.command]] == [["file", "./read"], ["file", "./write"]]'
    effects_are '[1300, 1300]'
    imports took-{off,on}.txt
    effects_are '[961]'
    imports unit-column.csv --metric value
    effects_are '[961]'
    imports go-bench-{off,on}.txt
    holds '[.cells[] | select(.params.benchmark == "Getpid").metrics.time_per_op.center * 1e9 | round] == [128, 428]'
    effects_are '[3342, 1000]'
    imports pgbench-five-runs-{off,on}.log --read pgbench
    holds '[.cells[].metrics.tps.n] == [5, 5]'
    effects_are '[823]'
    imports pgbench-five-runs-{off,on}.log
    effects_are '[823]'
    imports wide-table.csv
    effects_are '[1279]'
    imports variant-nfd.csv --rate tps --param clients
    holds '[.cells[].levels.host] | length == 4 and (unique | length) == 1'
    imports hyperfine-2.json
    effects_are '[1200]'
    holds '.cells[0].metrics | .max_rss.center == 6742016 and .user.center == 0.0017'
    imports markdown-table.md --rate requests/s
    effects_are '[950, 500]'
    imports google-benchmark.json
    holds '.cells[0] | .params.benchmark == "custom_sum" and (.metrics.real_time.center * 1e9 | round) == 274585'
    imports pyperf.json
    holds '.cells[0] | .params.benchmark == "nbody" and .metrics.time.center == 0.105 and .metrics.time.n == 2'
    imports jmh.json
    holds '.cells[0].metrics.throughput | .center == 100300 and .n == 2 and .better == "higher"'
    imports pts-composite.xml
    effects_are '[1100]'
    imports bare-numbers-{off,on}.txt
    effects_are '[1198]'
    imports variant-empty-column.csv --rate tps --param clients
    effects_are '[932, 923]'
    refuses --export-json hyperfine-text.txt
}

@test "files are compared for each command, ranked, and pooled only with a warning" {
    hyperfine_export read=1 write=2 only=1 >off.json
    hyperfine_export write=8 read=1 >on.json
    imports off.json on.json -o result
    holds '.benchmarks[0] | [.ranking[].params.command] == ["write", "read"] and .averaged == 2
        and (.geometric_mean | (.ratio - 2 | fabs) < 1e-9 and .low < 1 and .high > 1)'
    holds '.assumed | contains("hyperfine") and contains("compared") and contains("wall")'
    holds '.warnings | any(contains("no samples for command=only"))'
    spectax_exits 0 report result
    prints "In the geometric mean of 2 benchmarks, the time added with file=on.json is +100%"
    prints "read as hyperfine's JSON"
    spectax_exits 0 report result --json --baseline file=on.json
    holds '.benchmarks[0].geometric_mean.ratio - 0.5 | fabs < 1e-9'
    imports off.json on.json --files pool
    holds '[.cells[].metrics.wall.n] == [6, 6, 3]'

    printf '%s\n' pti,ms off,1 on,2 | tee monday.csv >tuesday.csv
    imports monday.csv tuesday.csv --metric ms
    holds '[.cells[] | .levels, .metrics.ms.n] == [{pti: "off"}, 2, {pti: "on"}, 2]'
    warned files-pooled
    imports monday.csv tuesday.csv --metric ms --files compare
    holds '[.effects[] | .factor, .params.pti] == ["file", "off", "file", "on"]'
    printf '%s\n' test,ms a,1 b,2 >a.csv
    printf '%s\n' test,ms a,2 b,6 >b.csv
    imports a.csv b.csv --metric ms
    effects_are '[2000, 3000]'
    holds '.benchmarks[0].geometric_mean | .low == null and .verdict == "unclear"'
}

@test "Go's benchmarks are matched by name, and what else differs is said" {
    printf 'BenchmarkA-8 10 %s ns/op\n' 100.1 100.2 >off.txt
    printf 'BenchmarkA-4 10 %s ns/op\n' 200.2 200.4 >on.txt
    imports off.txt on.txt
    effects_are '[2000]'
    holds '.warnings | any(contains("GOMAXPROCS"))'
    sed -i s/A-/B-/ on.txt
    refuses "no benchmark in common" off.txt on.txt
    printf 'number of clients: %s\ntps = 10.5 (without initial connection time)\n' 1 >a.log
    printf 'number of clients: %s\ntps = 20.5 (without initial connection time)\n' 4 >b.log
    imports a.log b.log
    warned conditions-differ
}

@test "a Phoronix result keeps the direction of each benchmark" {
    {
        echo '<?xml version="1.0"?><PhoronixTestSuite>'
        pts_result crashed Seconds LIB '' 5.00:5.01
        pts_result build Seconds LIB 10.00:10.01:9.99 11.00:11.01:10.99
        pts_result nginx 'Requests Per Second' HIB 2000:2002:1998 1000:1001:999
        pts_result zip MIPS HIB 1000:1001:999 1250:1251:1249
        pts_result power Watts LIB 1,2 3,4 '<DisplayFormat>LINE_GRAPH</DisplayFormat>'
        echo '</PhoronixTestSuite>'
    } >composite.xml
    imports composite.xml -o result
    "$ROOT/tests/support/validate-schema" import <<<"$output"
    "$ROOT/tests/support/validate-schema" record --lines <result
    holds '[.benchmarks[0].ranking[] | [.params.benchmark, .metric, (.cost * 100 | round), .verdict]]
        == [["nginx (Requests Per Second)", "throughput", 100, "worse"], ["build", "time", 10, "worse"],
            ["zip (MIPS)", "score", -20, "better"]]'
    holds '.benchmarks[0].geometric_mean.ratio - pow(2 * 1.1 * 0.8; 1 / 3) | fabs < 1e-6'
    warned failed-runs
    warned not-samples
    warned unmatched
    spectax_exits 0 report result --fail-above 101%
    spectax_exits 4 report result --fail-above 50%
}

@test "tables need no options where their names or units give the direction" {
    printf '%s\n' 'Results:' '' '| | **off** | on | change |' '|---|--:|--:|--:|' '| `getpid` | 100 ns | 0.2 us | +100% |' \
        '| nginx (req/s) | 4.0k | 1000 | -75% |' '| fork | 1 ms | n/a | |' '' 'Thanks | bye' >post.md
    imports post.md
    holds '[.benchmarks[0].ranking[] | .params.benchmark, .cost] == ["nginx (req/s)", 3, "getpid", 1]'
    holds '.assumed | contains("no use is made of change")'
    warned missing-values
    cat post.md post.md >two.md
    refuses "line 12: a second table" two.md

    printf '%s\n' test,6.1,6.12 a,100,50 >kernels.csv
    refuses "--level COLUMN" kernels.csv
    imports kernels.csv --level 6.12 --level 6.1 --rate ops
    holds '.cells[1] | .levels.level == "6.1" and .metrics.ops.ratio == 2 and .metrics.ops.better == "higher"'
    printf '%s\n' test,pti=off,pti=on a,100,50 >wide.csv
    imports wide.csv
    warned direction-assumed
    imports wide.csv --rate pti=off --rate pti=on
    holds '.effects | length == 1 and .[0].factor == "pti" and .[0].ratio == 0.5'

    printf '%s\n' test,off,on ,-,- a,n/a,3 a,1,3 b,1,12 Total,2,18 >gaps.csv
    imports gaps.csv
    holds '.benchmarks[0] | .baseline.level == "off" and .averaged == 2 and (.geometric_mean.ratio | round) == 6'
    warned summary-row

    printf '%s\n' run,pti,clients,seconds,tps 1,0,4,60,200 1,1,4,60,100 >long.csv
    imports long.csv
    holds '.headline == "tps" and .cells[1].levels == {pti: "1"} and .cells[1].params == {clients: "4"}'
    printf '%s\n' pti,tps,mystery off,200,1 on,100,2 >unclear.csv
    refuses "--metric COLUMN" unclear.csv
    printf '%s\n' day,pti,seconds 1,off,1 2,on,2 >dated.csv
    refuses "--metric COLUMN" dated.csv
    printf '%s\n' load,pti,seconds 50%,off,1 100%,off,2 >load.csv
    refuses "--metric COLUMN" load.csv
    printf '%s\n' qd,off,on 1,10,20 4,10,30 >depth.csv
    refuses "--level COLUMN" depth.csv
    imports depth.csv --param qd
    effects_are '[2000, 3000]'
    printf '%s\n' before,after 1,2 >metrics.csv
    imports metrics.csv --metric before --metric after
    holds '.cells | length == 1 and (.[0].metrics | keys) == ["after", "before"]'
}

@test "a unit scales its value as a suffix, in a row or in a header" {
    printf '%s\n' pti,t off,n/a on,0.75s 'off,1500 ms' >suffix.csv
    imports suffix.csv --metric t
    effects_are '[500]'
    holds '.warnings | any(contains("line 2 has no value"))'
    printf '%s\n' t '(ms)' 1.5 >a.csv
    printf '%s\n' t us 750 >b.csv
    imports a.csv b.csv --metric t
    effects_are '[500]'
    printf '%s\n' pti,seconds off,2 'on,500 ms' >named.csv
    imports named.csv --metric seconds
    holds '[.cells[].metrics.seconds.center] == [2, 0.5]'
    printf '%s\n' 'test,off (s),on (ms)' a,2,500 >wide.csv
    imports wide.csv
    effects_are '[250]'
    echo '5 ms' >time.txt
    echo '5 req/s' >rate.txt
    echo 5 >bare.txt
    refuses "cannot be compared" time.txt rate.txt
    refuses "cannot be compared" time.txt bare.txt
    echo '101 102 100' >row.txt
    refuses "several numbers" row.txt
}

# pts_system NAME KERNEL SECURITY
pts_system() {
    echo "<System><Identifier>$1</Identifier><Hardware>Processor: Intel Xeon E3 @ 3.40GHz (4 Cores), Memory: 16GB</Hardware>"
    echo "<Software>OS: Debian 12, Kernel: $2 (x86_64)</Software><JSON>{\"security\":\"$3\"}</JSON></System>"
}

@test "a Phoronix result names the mitigations that differ" {
    {
        echo '<?xml version="1.0"?><PhoronixTestSuite>'
        pts_system off 6.1.0 'meltdown: Vulnerable + mds: Vulnerable; SMT vulnerable'
        pts_system on 6.1.1 'meltdown: Mitigation of PTI + mds: Mitigation of Clear buffers; SMT vulnerable'
        pts_result build Seconds LIB 10.00:10.01:9.99 11.00:11.01:10.99
        echo '</PhoronixTestSuite>'
    } >composite.xml
    imports composite.xml -o result
    "$ROOT/tests/support/validate-schema" import <<<"$output"
    "$ROOT/tests/support/validate-schema" record --lines <result
    holds '.systems[0] | .added == ["pti", "verw"] and .removed == [] and .complete'
    spectax_exits 0 report result
    prints "Compared with system=off, system=on adds pti and verw."
    prints "The kernel differs too (6.1.0 and 6.1.1)"
    lacks "$output" "The CPU differs"
    spectax_exits 0 report result --baseline system=on
    prints "system=off lacks pti and verw."
}
