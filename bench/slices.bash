# shellcheck shell=bash disable=SC2034
# What the benchmarks of slices share: real commands and their inputs, in the current directory.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

cd "$WORK"
tar cf - /usr/include 2>/dev/null | head -c 20M >headers || true
cat >words.py <<'PYTHON'
import collections, json, re, sys
text = open("headers", encoding="latin-1").read(int(sys.argv[1]))
counts = collections.Counter(word.lower() for word in re.findall(r"\w+", text))
lines = [{"words": line.split(), "length": len(line)} for line in text.splitlines()]
print(len(json.loads(json.dumps(lines))), counts.most_common(1))
PYTHON

# The headline's cost in percent, from the JSON of a run with one comparison.
# shellcheck disable=SC2016
JQ_COST=$JQ_SHARES'
    def cost: (.cells[0].metrics[.headline].better == "higher") as $is_rate
        | .cells[0].metrics[.headline].n as $rounds
        | first(.effects[] | select(.headline))
        | ([.ratio, .low, .high] | map((. // nan) | if $is_rate then 1 - . else . - 1 end)) as $ends
        | {share: $ends[0], low: ($ends[1:] | min), high: ($ends[1:] | max), verdict, rounds: $rounds}
        | .half = (.high - .low) / 2;
    def points: . * 10000 | round / 100;
    # Welch'"'"'s test on an export of hyperfine. The quantile is within 1% from 10 degrees of freedom.
    def peer_cost: .results | map(.stddev * .stddev / (.times | length)) as [$a, $b]
        | (($a + $b) * ($a + $b) / (($a * $a + $b * $b) / ((.[0].times | length) - 1))) as $degrees
        | {share: (.[1].mean / .[0].mean - 1), half: (($a + $b | sqrt) * (1.96 + 2.5 / $degrees) / .[0].mean)}
        | .verdict = if .share > .half then "worse" elif .share < -.half then "better" else "unclear" end;'

# cost ARGUMENT...: runs a study. Also gives the seconds that it took and its warnings.
cost() {
    local start=$EPOCHREALTIME
    "$SPECTAX" run --json "$@" >"$WORK/answer" 2>"$WORK/log" || { cat "$WORK/log" >&2 && return 1; }
    jq -c "$JQ_COST cost + {seconds: ($EPOCHREALTIME - $start), warning_codes}" "$WORK/answer"
}

# peer_cost RUNS COMMAND COMMAND
peer_cost() {
    hyperfine -N --style none --warmup 1 --runs "$1" --export-json "$WORK/peer" "$2" "$3" 2>/dev/null
    jq -c "$JQ_COST peer_cost" "$WORK/peer"
}
