#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Samples that would give a false verdict: mixed programs, failures, units and daemons.

load ../support/common

# A run of ./program that fails once, after two blocks.
unfinished_run() {
    add_program program 'echo >>count; test $(wc -l <count) != 5'
    spectax_exits 1 run --runs 4 --warmup 0 --vary x=1,2 -o r.jsonl "$@"
}

@test "resume refuses a program that has changed, unless it is forced" {
    for words in './program {x}' 'env A={x} ./program'; do
        rm -f count r.jsonl
        read -ra command <<<"$words"
        unfinished_run -- "${command[@]}"
        cp r.jsonl before.jsonl
        echo '# rebuilt' >>program
        spectax_exits 2 resume r.jsonl
        says 'the program ./program has changed'
        cmp r.jsonl before.jsonl
        spectax_exits 0 resume --force r.jsonl --json
        holds '.complete and (.warning_codes | index("program-changed"))'
    done
}

@test "resume checks a program after --setup has built it" {
    echo true >source
    unfinished_run --setup 'cp source built.sh' -- sh -c 'sh built.sh; ./program {x}'
    echo ': other' >source
    spectax_exits 2 resume r.jsonl
    says 'built.sh has changed'
    echo true >source
    spectax_exits 0 resume r.jsonl --json
    holds '.complete and (.warning_codes | index("program-changed") == null)'
}

@test "resume keeps no block of a program that --prepare has rebuilt" {
    echo true | tee source >built.sh
    unfinished_run --prepare 'cmp source built.sh || cp source built.sh' -- sh -c 'sh built.sh; ./program {x}'
    echo ': other' >source
    spectax_exits 2 resume r.jsonl --json
    holds '.cells[0].metrics.wall.n == 2 and (.failure | contains("built.sh has changed"))'
}

@test "resume accepts what the workload rewrites, and a result with no fingerprint" {
    echo : >made.sh
    unfinished_run -- sh -c 'echo : {x} >> made.sh; ./program'
    grep -v '"fingerprint"' r.jsonl >released.jsonl
    echo : >>made.sh
    spectax_exits 0 resume r.jsonl
    echo '# rebuilt' >>program
    spectax_exits 0 resume released.jsonl
}

@test "resume refuses another CPU, or another set of CPUs, unless it is forced" {
    unfinished_run -- ./program '{x}'
    jq -c 'if .record == "plan" then .machine.cpu = "Another CPU" else . end' r.jsonl >model.jsonl
    jq -c 'if .record == "fingerprint" then .cpus = "900-903" else . end' r.jsonl >set.jsonl
    for file in model.jsonl set.jsonl; do
        spectax_exits 2 resume $file
        says 'resume --force'
        spectax_exits 0 resume --force $file --json
        holds '.warning_codes | index("program-changed")'
    done
}

@test "failed attempts are counted with their cells, and interruptions are not" {
    spectax_exits 1 run --runs 4 --warmup 0 --vary x=good,flaky -o r.jsonl \
        -- sh -c 'test {x} = good || { echo >>count; test $(($(wc -l <count) % 2)) = 1; }'
    spectax_exits 1 resume r.jsonl
    spectax_exits 1 resume r.jsonl
    printf '%s\n' '{"record":"start"}' \
        '{"record":"failure","kind":"interrupted","message":"stopped by signal 2 (Interrupt)"}' >>r.jsonl
    spectax_exits 0 resume r.jsonl
    jq -c 'if .record == "failure" then del(.kind, .cell) else . end' r.jsonl >released.jsonl
    for words in 'report r.jsonl' 'report released.jsonl' 'compare r.jsonl r.jsonl'; do
        # shellcheck disable=SC2086
        spectax_exits 0 $words --json
        holds '.warnings[.warning_codes | index("failed-attempts")] | contains("3 earlier attempts failed (3 at x=flaky)")'
    done
}

@test "a metric's known units are scaled, also across resume and compare" {
    echo 'took 1.02 s' >off.txt
    echo 'took 980 ms' >on.txt
    spectax_exits 0 run --runs 4 --vary x=off,on --metric 't=took ([0-9.]+)' -o r.jsonl -- cat '{x}.txt'
    jq -c 'select(.record != "end" and (.block // 0) < 2)' r.jsonl >half.jsonl
    spectax_exits 0 resume half.jsonl --json
    holds '.effects[0].ratio - 980 / 1020 | fabs < 1e-9'
    for side in off on; do
        spectax_exits 0 run --runs 3 --metric 't=took ([0-9.]+)' -o $side.jsonl -- cat $side.txt
    done
    spectax_exits 0 compare off.jsonl on.jsonl --json
    holds '.effects[0].ratio - 980 / 1020 | fabs < 1e-9'
}

@test "a unit in brackets is scaled too" {
    echo 'took 1.02 [s]' >off.txt
    echo 'took 980 (ms)' >on.txt
    spectax_exits 0 run --runs 2 --vary x=off,on --metric 't=took ([0-9.]+)' --json -- cat '{x}.txt'
    holds '.effects[0].ratio - 980 / 1020 | fabs < 1e-9'
}

@test "a unit that cannot be converted takes the verdict away" {
    echo 'took 1.020 s' >off.txt
    echo 'took 980 ticks' >on.txt
    spectax_exits 0 run --runs 5 --vary x=off,on --metric 't=took ([0-9.]+)' --json -- cat '{x}.txt'
    holds '(.warning_codes | index("unit-changed")) and .effects[0].verdict == "unclear"'
}

@test "import scales by a column of units, which is no factor" {
    printf '%s\n' pti,value,unit off,1.0{1,2,3},ms on,9{75,80,85}.5,us >units.csv
    spectax_exits 0 import units.csv --metric value --json
    holds '(.cells[0].levels | keys) == ["pti"] and (.effects[0].ratio - 0.9805 / 1.02 | fabs < 1e-4)'
    sed 's/ms$/ticks/; s/us$/cycles/' units.csv >unknown.csv
    spectax_exits 0 import unknown.csv --metric value --json
    holds '(.warning_codes | index("unit-changed")) and .effects[0].verdict == "unclear"'
    printf '%s\n' unit,value {nginx,redis},{1,2,3} >services.csv
    spectax_exits 0 import services.csv --metric value --json
    holds '[.cells[].levels.unit] == ["nginx", "redis"]'
}

@test "a regex that matches several different values is warned of" {
    spectax_exits 0 run --runs 1 --metric 't=t=([0-9]+)' --json -- echo t=100 t=200
    holds '(.warning_codes | index("several-matches")) and .cells[0].metrics.t.center == 200'
}

@test "redis-benchmark with threads is a coarse metric, whatever it prints" {
    printf '%s\n' '====== SET ======' '  1000 requests completed in 0.25 seconds' '  multi-thread: yes' \
        '  throughput summary: 4000.00 requests per second' >full.txt
    echo 'SET: 4000.00 requests per second, p50=2.015 msec' >quiet.txt
    spectax_exits 0 read redis-benchmark full.txt
    says 'steps of 250 ms'
    for file in full.txt quiet.txt; do
        spectax_exits 0 run --runs 5 --vary x=1,2 --read redis-benchmark --json -- sh -c "cat $file" '{x}' --threads 2
        holds '(.warning_codes | index("coarse-metric")) and .effects[0].verdict == "unclear"'
    done
    spectax_exits 0 run --runs 2 --read redis-benchmark --json -- cat quiet.txt
    holds '.warning_codes | index("coarse-metric") == null'
}

@test "a per-task switch on a daemon's client, or on a command that waits, is warned of" {
    
    add_program gradlew 'i=0; while [ $i -lt 500 ]; do i=$((i + 1)); done'
    for words in './gradlew build' 'sleep 0.1'; do
        # shellcheck disable=SC2086
        spectax_exits 0 run --runs 2 --vary allocator=glibc,jemalloc --json -- $words
        holds '.warning_codes | index("daemon-not-reached")'
    done
    spectax_exits 0 run --runs 5 --vary allocator=glibc,jemalloc --json -- ./gradlew --no-daemon build
    holds '.warning_codes | index("daemon-not-reached") == null'
}
