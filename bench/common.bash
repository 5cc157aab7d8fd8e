# shellcheck shell=bash disable=SC2034
# What the benchmarks share. Each alternates spectax with its peer, so that drift hits both alike.

set -euo pipefail
export LC_ALL=C

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SPECTAX=$ROOT/build/spectax
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export XDG_STATE_HOME=$WORK/state XDG_CACHE_HOME=${XDG_CACHE_HOME:-$ROOT/build/cache}

# jq functions for tables of shares.
# shellcheck disable=SC2016
JQ_SHARES='
    def percent: . * 1000 | round / 10;
    def shown: "\(.share | percent)% (\(.low | percent) to \(.high | percent))";
    def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
    def verdict($met): if $met then "met" else "MISSED" end;'

seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >"$WORK/log" 2>&1 || { cat "$WORK/log" >&2 && return 1; }
    jq -n "$EPOCHREALTIME - $start"
}

# below PID NAME: prints the first descendant of that name.
below() {
    local child
    for child in $(pgrep -P "$1"); do
        [[ $(cat "/proc/$child/comm" 2>/dev/null) == "$2" ]] && echo "$child" && return
        below "$child" "$2" && return
    done
    return 1
}

# await_loaded_server PID SERVER CLIENT: prints the id of the server that a `spectax run` measures.
# A recipe's set-up may run both programs too, but not under the server's supervisor.
await_loaded_server() {
    local monitor
    until monitor=$(below "$1" server-monitor) && below "$1" "$3" >/dev/null && below "$monitor" "$2"; do
        kill -0 "$1" || return
        sleep 0.5
    done
}

# compare TITLE UNIT TARGET PAIRS OURS PEER
# OURS and PEER are functions that print one figure. TARGET is a jq condition on their ratio.
compare() {
    local title=$1 unit=$2 target=$3 pairs=$4 ours peer pair
    for ((pair = 0; pair < pairs; pair++)); do
        if ((pair % 2)); then
            ours=$("$5") && peer=$("$6")
        else
            peer=$("$6") && ours=$("$5")
        fi || return 1
        echo "[$ours, $peer]"
    done >"$WORK/pairs"
    jq -rs --arg title "$title" --arg unit "$unit" --arg target "$target" "
        def at(share): sort | .[(length - 1) * share | round];
        def short: . * 1000 | round / 1000;
        map(.[0] / .[1]) as \$ratios
        | \"\(\$title)
    spectax \(map(.[0]) | at(0.5) | short) \(\$unit), peer \(map(.[1]) | at(0.5) | short) \(\$unit)
    median ratio \(\$ratios | at(0.5) | short) of \(length) pairs\" +
          \" (quartiles \(\$ratios | at(0.25) | short) to \(\$ratios | at(0.75) | short))\" +
          if \$target == \"true\" then \"\" else
          \"; target \(\$target): \(if \$ratios | at(0.5) | $target then \"met\" else \"MISSED\" end)\" end
    " "$WORK/pairs"
}
