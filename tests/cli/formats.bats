#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

FIXTURES=$BATS_TEST_DIRNAME/../fuzz/result
RECORDED=$BATS_TEST_DIRNAME/../fixtures/0.1.0
CHECK_PAGES=$BATS_TEST_DIRNAME/../support/check_pages.py

needs_browser() {
    command -v "${CHROMIUM:-chromium}" >/dev/null || skip "Chromium is not installed"
}

# PTI x IBRS x MDS at four numbers of clients. Each adds its own time to a transaction.
make_matrix() {
    awk 'BEGIN {
        print "block,clients,pti,ibrs,mds,tps"
        split("off on", two); split("off verw avx", three); split("1 4 16 32", clients)
        for (b = 0; b < 5; b++) for (c = 1; c <= 4; c++) for (i = 0; i < 12; i++) {
            time = 20 + 2 * int(i / 6) + 5 * (int(i / 3) % 2) + i % 3 + sin(++n * n) / 20
            print b "," clients[c] "," two[1 + int(i / 6)] "," two[1 + int(i / 3) % 2] "," \
                three[1 + i % 3] "," 1e6 * c / time
        }
    }' >matrix.csv
    spectax_exits 0 import matrix.csv --rate tps --param clients -o matrix
}

# A run whose command, level and warning would be markup or a formula if they could.
make_awkward() {
    spectax_exits 0 run -o awkward --runs 3 --vary 'x==1+1,<script>alert(1)</script>,a|b "c" &amp; [d](e)' \
        --param "size=1,日本語$(printf 'W%.0s' {1..80})" -- true '{x}{size}' '</pre><img src=x>'
}

@test "text fits 80 columns, or a mail in ASCII, with the pivot and bars" {
    make_matrix
    spectax_exits 0 report matrix --threat containers --servers 50 --full
    fits_80_columns
    prints "█"
    prints "throughput lost"
    prints "the same work takes"
    [[ $(grep -cE '^pti +ibrs +mds=off +mds=verw +mds=avx$' <<<"$output") == 4 ]]
    spectax_exits 0 report matrix --columns pti
    grep -E '^ibrs +mds +pti=off +pti=on$' <<<"$output"
    make_awkward
    for result in matrix awkward; do
        spectax_exits 0 report $result --ascii
        (($(wc -L <<<"$output") <= 72))
        [[ -z $(LC_ALL=C tr -d '\n -~' <<<"$output") ]]
    done
}

@test "--baseline re-bases every figure, and refuses what the result lacks" {
    spectax_exits 0 report --json "$FIXTURES/format-1.jsonl" --baseline a=2
    holds '[.cells[] | [.levels.a + .levels.b, (.metrics.ms | (.ratio * 3 | round), .verdict)]]
        == [["21", 3, "baseline"], ["22", 4, "worse"], ["11", 2, "better"], ["12", 3, "same"]]'
    holds '.cells | all(.evidence.substituted == .levels)'
    holds '.effects[0] | .factor == "a" and .level == "1" and .baseline == "2"'
    spectax_exits 0 report --samples "$FIXTURES/format-1.jsonl" --baseline a=2,b=2
    grep -E '^0,0,1,1,2000,' <<<"$output"
    for bad in "c=1:factors of this result are: a, b" "a=3:its levels are: 1, 2" "a:FACTOR=LEVEL" "a=1,a=2:twice"; do
        spectax_exits 2 report "$FIXTURES/format-1.jsonl" --baseline "${bad%%:*}"
        says "${bad#*:}"
    done
    printf 'a,b,v\n0,0,1\n0,1,2\n1,0,3\n' >holed.csv
    spectax_exits 0 import holed.csv --metric v -o holed
    spectax_exits 2 report holed --baseline a=1,b=1
    says "did not run"
}

@test "costs that add up are said to" {
    make_matrix
    spectax_exits 0 report matrix --json
    holds '[.interactions[] | select(.levels.mds == null).additivity.verdict] | unique == ["adds-up"]'
}

@test "the decision table has the gain, the exposure, the words, the machines and a cheaper level" {
    make_matrix
    spectax_exits 0 report matrix --json --threat hypervisor --servers 270
    holds '.decisions[0] | .mechanism == "pti" and .levels == {pti: "on", ibrs: "on", mds: "verw"}
        and (.gain - 2 / 26 | fabs) < 0.005 and (.machines.value - 270 * 2 / 28 | fabs) < 1
        and .boot_parameter == "pti=off" and .exposes == ["meltdown"] and .threat_vectors == []
        and (.verified | not)'
    holds '[.decisions[] | select(.mechanism == "mds") | .levels.mds + .cheaper.level] | unique == ["avxverw", "verw"]'
    spectax_exits 0 report matrix --threat multi-user --width 0
    prints "Any local process could read kernel memory (Meltdown, CVE-2017-5754)."
    spectax_exits 2 report matrix --threat nobody
    spectax_exits 2 report matrix --servers 0
}

@test "only a rate or the whole time gives a cost in machines" {
    for name in seconds avg_latency p99_latency "Max latency" system; do
        printf '%s\n' "pti,$name" off,{99,100,101} on,{199,200,201} >in.csv
        spectax_exits 0 import in.csv --metric "$name" -o "$name"
        spectax_exits 0 report "$name" --json --servers 10
        holds '.decisions[0].gain == 0.5'
        if [[ $name == seconds || $name == avg_latency ]]; then
            holds '.decisions[0].machines.value == 5'
        else
            holds '.decisions[0].machines == null'
        fi
    done
    spectax_exits 0 report p99_latency --servers 10
    prints "p99_latency gives no cost in machines"
}

@test "--vary each has a decision for each mechanism, and for all together" {
    sed 's/"tcg"/"kvm"/g' "$RECORDED/ranking.jsonl" >ranking
    spectax_exits 0 report ranking --json --servers 100
    holds '.decisions | map(.mechanism) == ["mitigations", "pti", "verw"]'
    holds '.decisions[1] | .in_force and .boot_parameter == "pti=off" and .exposes == ["meltdown"]'
    # Two boots a cell settle nothing.
    holds '.decisions | all(.verdict == "unclear" and .gain == null and .machines == null)'
}

@test "a decision names what the mitigation guards against although the kernel does not list it" {
    spectax_exits 0 report "$RECORDED/imported.jsonl" --json
    holds '.machine.vulnerabilities | has("retbleed") | not'
    holds '[.decisions[] | select(.mechanism == "ibrs").exposes] | unique == [["retbleed", "spectre_v2"]]'
}

@test "the ratio under another metric's mean is marked as one" {
    spectax_exits 0 report "$RECORDED/profile.jsonl" --format markdown
    prints "1.24 to 3.15 times"
}

@test "costs are not said to add up where requests failed" {
    printf '%s\n' pti,ibrs,ms,errors off,off,100{0,1},0 off,on,110{0,1},0 on,off,120{0,1},0 \
        on,on,130{0,1},7 >in.csv
    spectax_exits 0 import --json in.csv --metric ms --ignore errors
    holds '[.interactions[].additivity.verdict // empty] == ["adds-up"]'
    spectax_exits 0 import --json in.csv --metric ms --metric errors
    holds '[.interactions[].additivity.verdict // empty] == ["unclear"]'
}

@test "a cell whose requests failed is never better, and supports no decision" {
    printf 'pti,tps,errors\n' >in.csv
    printf '%s\n' off,1000,0 off,1001,0 off,1002,0 on,9000,0 on,9001,7 on,9002,0 >>in.csv
    spectax_exits 0 import --json in.csv --rate tps --metric errors
    holds '.cells[1].metrics.tps | .low > 8 and .verdict == "unclear"'
    holds '.decisions[0].gain == null and (.summary | endswith("requests failed, so do not trust this."))'
    sed -i 's/,7$/,0/' in.csv
    spectax_exits 0 import --json in.csv --rate tps --metric errors
    holds '.cells[1].metrics | .tps.verdict == "better" and .errors.center == 0 and .errors.ratio == null'
    holds '.warnings | any(contains("coarse")) | not'
}

@test "a metric that a sample lacks is left out of its cell, and never zero" {
    jq -c 'if .metrics and .cell == 1 and .block == 2 then .metrics.cpu = null else . end' \
        "$FIXTURES/format-1.jsonl" >lacking
    spectax_exits 0 report --json lacking
    holds '[.cells[].metrics | has("cpu")] == [true, false, true, true]'
    holds '[.effects[] | select(.metric == "cpu").ratio] == [null, null]'
    jq -c 'if .metrics then .metrics.ms = null else . end' lacking >headless
    spectax_exits 2 report headless
    says "no value for 'ms'"
}

@test "an emulated result says so in every format, and gets no decision" {
    jq -c 'if .plan then .plan.axes[0] += {name: "pti", values: ["off", "on"]} else . end' \
        "$FIXTURES/format-1.jsonl" >real
    jq -c 'if .plan then .plan.guest = {accel: "tcg", cpu: "Haswell"} else . end' real >emulated
    spectax_exits 0 report real --json
    holds '.decisions | length == 1'
    spectax_exits 0 report emulated --json --servers 10
    holds '.basis == "emulated" and .decisions == []'
    for format in text markdown html svg csv; do
        spectax_exits 0 report emulated --format $format --threat multi-user --servers 10
        prints emulated
        lacks "$output" "Decision table"
        lacks "$output" "boot parameter"
    done
}

@test "CSV has the summary or every sample, and the samples import to the same figures" {
    make_matrix
    spectax_exits 0 report matrix --json
    cells=$(jq -c .cells <<<"$output")
    spectax_exits 0 report matrix -o summary.csv
    [[ $(wc -l <summary.csv) == 49 ]]
    [[ $(head -n 1 summary.csv | cut -d, -f14) == ratio ]]
    jq -e ".[1].metrics.tps.ratio - $(sed -n 3p summary.csv | cut -d, -f14) | fabs < 1e-9" <<<"$cells"
    spectax_exits 0 report matrix --format csv --samples -o samples.csv
    spectax_exits 0 import --json samples.csv --rate tps --param clients --ignore round --ignore basis
    [[ $(jq -c .cells <<<"$output") == "$cells" ]]
    spectax_exits 2 report matrix --samples --format html
    spectax_exits 2 report matrix --json --format html
    spectax_exits 2 report matrix -o matrix
}

@test "commands and levels stay text in HTML, SVG, Markdown and CSV" {
    make_awkward
    for format in html svg markdown; do
        spectax_exits 0 report awkward --format $format
        prints "&lt;script&gt;"
        [[ $format != markdown ]] || output=$(sed '/^```/,/^```/d' <<<"$output")
        lacks "$output" "<script"
        lacks "$output" "<img"
    done
    prints 'a\|b "c" &amp;amp; \[d\](e)'
    for samples in "" --samples; do
        spectax_exits 0 report awkward --format csv $samples
        prints ",'=1+1,"
        lacks "$output" ",="
    done
}

@test "a page gives the finding first, and the command that repeats the study" {
    spectax_exits 0 run -o result --runs 3 --vary x --param n=1,2,4 -- true '{x} {n}'
    spectax_exits 0 report result -o page.html
    [[ $(grep -oE '<h[12]>[^<]*' page.html | sed '1s/>.*//' | xargs) == \
        "<h1 <h2>Cost <h2>Over n <h2>The samples <h2>Other metrics <h2>The machine <h2>Evidence"*"<h2>How to repeat it" ]]
    contains "$(cat page.html)" "spectax run --runs 3 --vary x --param n=1,2,4 -- true &#39;{x} {n}&#39;"
}

@test "in Chromium, pages load nothing and no label is clipped or overlapped" {
    needs_browser
    make_matrix
    make_awkward
    spectax_exits 0 run -o single --runs 25 --vary x -- true '{x}'
    cp "$BATS_TEST_DIRNAME/../support/pingpong.jsonl" sweep
    for result in matrix sweep single awkward; do
        spectax_exits 0 report $result -o $result.html --threat multi-user --servers 200
        spectax_exits 0 report $result -o $result.svg
    done
    for result in ranking estimate profile; do
        spectax_exits 0 report "$RECORDED/$result.jsonl" -o $result.html
    done
    spectax_exits 0 compare matrix matrix -o change.html
    [[ $(grep -cE '(loop|total) time, SSBD on (one thread|both threads)' sweep.svg) == 4 ]]
    "$CHECK_PAGES" ./*.html ./*.svg
}

@test "the browser check sees each kind of fault" {
    needs_browser
    cat >bad.html <<'END'
<!DOCTYPE html><body style="background:#fff"><img src="absent.png"><script>console.error("oh")</script>
<svg width="99" height="40"><text y="20">one</text><text x="9" y="22">two</text><text x="90" y="20">three</text></svg>
<pre style="width:2000px">wide</pre>
END
    run "$CHECK_PAGES" bad.html
    [[ $status == 1 ]]
    for fault in overlaps '"three" is clipped' "wide" "console:" "request:" "dark: the background"; do
        prints "$fault"
    done
}
