#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load ../support/common

PUBLISHED=$SHARED/published

needs_published() {
    [[ -d $PUBLISHED ]] || skip "the public samples are not in $PUBLISHED"
}

needs_hyperfine() {
    command -v hyperfine >/dev/null || skip "hyperfine is not installed"
}

# The ratios, in thousandths, of the cells that a jq condition selects.
ratios_are() {
    holds ".headline as \$metric | [.cells[] | select($1).metrics[\$metric].ratio * 1000 | round] == $2"
}

# Each file after `--` must give the cells in $clean.
all_give_the_same() {
    local options=() file
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    for file in "${@:2}"; do
        spectax_exits 0 import --json "${options[@]}" "$file"
        [[ $(jq -c .cells <<<"$output") == "$clean" ]] || { echo "$file differs" && return 1; }
    done
}

save_as_windows_does() {
    sed 's/$/\r/' "$1" >crlf
    { printf '\xef\xbb\xbf' && cat crlf; } >bom
    iconv -t UTF-16 crlf >utf16
    iconv -t UTF-16BE crlf >utf16be
}

@test "the FreeBSD study: all on gives 0.095, and VERW 0.951 of what was in use" {
    needs_published
    spectax_exits 0 import --json "$PUBLISHED/freebsd-getuid.csv" --rate calls_per_second
    ratios_are '.levels == {pti: "on", ibrs: "on", mds: "verw"}' '[95]'
    holds '.basis == "imported" and .complete and (.cells | all(.verified | not))'
    holds '.cells | all(.metrics.calls_per_second | .n == 1 and .low == null and .high == null)'

    spectax_exits 0 import "$PUBLISHED/freebsd-pgbench-prepared.csv" --rate tps --param clients -o pg
    spectax_exits 0 report pg --json --baseline pti=on,ibrs=off,mds=off
    ratios_are '.params.clients == "16" and .levels == {pti: "on", ibrs: "off", mds: "verw"}' '[951]'
    spectax_exits 0 report pg --baseline pti=on,ibrs=off,mds=off
    grep -A1 -E '^pti +ibrs +mds=off +mds=verw +mds=avx$' <<<"$output" | grep -E '^on +off +1.000 .* 0.951 '
}

@test "PTI on 32-bit x86 takes 157% and 156%, and the Oracle query 2.47 times as long" {
    needs_published
    spectax_exits 0 import --json "$PUBLISHED/x86-messaging.csv" --metric seconds --param kernel --param mode
    ratios_are '.levels.pti == "on"' '[1571, 1556, 1250, 1240]'
    spectax_exits 0 import --width 0 "$PUBLISHED/oracle-select.csv" --metric seconds
    prints "IBRS slows the workload down by a factor of 2.47"
}

@test "a published table reads the same as spreadsheets and Windows save it" {
    needs_published
    source=$PUBLISHED/x86-messaging.csv
    options=(--metric seconds --param kernel --param mode)
    spectax_exits 0 import --json "${options[@]}" "$source"
    clean=$(jq -c .cells <<<"$output")
    tr ',.' ';,' <"$source" | sed 's/,30$/,3/' >german
    { printf 'sep=;\nPTI f\xfcr x86, 2018;;;\n;;;\n\n' && sed 's/$/;;/; 4G' german && echo ';;;'; } >titled
    tr ';' '\t' <german | iconv -t UTF-16 >unicode-text
    sed 's/[^;]*/"&"/g; s/;/,/g' german >quoted
    sed 's/,/ , /g' "$source" | tr '\n' '\r' >old-mac
    { head -n 5 "$source" && head -n 1 "$source" && tail -n +6 "$source"; } | head -c -1 >joined
    save_as_windows_does german
    all_give_the_same "${options[@]}" -- german titled unicode-text quoted old-mac joined crlf bom utf16 utf16be

    tr . , <"$source" >unquoted
    spectax_exits 2 import "${options[@]}" unquoted
    says "decimal comma"
}

@test "thousands are read where that is sure, and otherwise --decimal is asked for" {
    needs_published
    spectax_exits 0 import --json --rate calls_per_second "$PUBLISHED/freebsd-getuid.csv"
    clean=$(jq -c .cells <<<"$output")
    sed -E 's/([0-9]+)([0-9]{3})([0-9]{3})$/"\1,\2,\3"/' "$PUBLISHED/freebsd-getuid.csv" >american
    tr , ';' <"$PUBLISHED/freebsd-getuid.csv" | sed -E 's/([0-9]{3})([0-9]{3})$/.\1.\2/' >german
    all_give_the_same --rate calls_per_second -- american german

    tr , ';' <"$PUBLISHED/freebsd-pgbench-prepared.csv" | sed -E 's/[0-9]{3}$/.&/' >either
    spectax_exits 2 import either --rate tps --param clients -o result
    says "'43.508' is ambiguous"
    [[ ! -e result ]]
    spectax_exits 0 import --json either --rate tps --param clients --decimal comma
    holds '.cells[0].metrics.tps.center == 43508'
}

@test "hyperfine's export gives its own means, unpaired, however it was saved" {
    needs_hyperfine
    hyperfine -N --runs 6 --export-json runs.json --export-csv summary.csv true 'sleep 0.01' >/dev/null 2>&1
    spectax_exits 0 import --json runs.json
    holds "[.cells[].metrics.wall.center] as \$ours | $(jq -c '[.results[] | .mean // .summary.time_wall_clock.mean]' runs.json)
        | (.[0] - \$ours[0] | fabs) + (.[1] - \$ours[1] | fabs) < 1e-9"
    holds '[.cells[].levels.command] == ["true", "sleep 0.01"] and (.warnings | any(contains("unpaired")))'
    holds '.cells[1].metrics.wall | .n == 6 and .low < .ratio and .ratio < .high'
    clean=$(jq -c .cells <<<"$output")
    save_as_windows_does runs.json
    { echo '```json' && cat runs.json && echo '```'; } >fenced
    all_give_the_same -- crlf bom utf16 utf16be fenced

    head -c 300 runs.json >cut.json
    spectax_exits 2 import cut.json
    says "cut off"
    tr ',.' ';,' <summary.csv >german.csv
    for file in summary.csv german.csv; do
        spectax_exits 2 import "$file" --metric mean
        says "--export-json"
    done
}

@test "hyperfine's parameters are factors or conditions, and its failed runs are no samples" {
    needs_hyperfine
    hyperfine -N --runs 2 -L n 1,2 --export-json scan.json 'true {n} 1' 'echo {n}' >/dev/null 2>&1
    spectax_exits 0 import --json scan.json --param n
    holds '[.cells[] | [.params.n, .levels.command]]
        == [["1", "true {n} 1"], ["1", "echo {n}"], ["2", "true {n} 1"], ["2", "echo {n}"]]'
    hyperfine -N -i --runs 2 --export-json failed.json true false >/dev/null 2>&1
    spectax_exits 2 import failed.json
    says "every run of 'false' failed"
    hyperfine -N --runs 2 --export-json a.json true >/dev/null 2>&1
    cp a.json b.json
    spectax_exits 0 import --json pti=off:a.json pti=on:b.json
    holds '[.cells[].levels] == [{pti: "off"}, {pti: "on"}]'
    spectax_exits 0 import --json a.json b.json
    holds '[.cells[].levels.file] == ["a.json", "b.json"]'
}

@test "saved logs are read by a tool's reader, under the labels given" {
    for log in off1:1000 off2:1010 on1:900 on2:909; do
        printf 'latency average = 1.250 ms\r\ntps = %s.000000 (without initial connection time)\r\n' \
            "${log#*:}" >"${log%:*}.log"
    done
    spectax_exits 0 import --json --read pgbench 'pti=off,k=a:b:off*.log' pti=on,k=a:b:on1.log pti=on,k=a:b:on2.log --param k
    ratios_are '.params.k == "a:b"' '[1000, 900]'
    holds '.headline == "tps" and .cells[1].metrics.tps.n == 2'
    spectax_exits 2 import --read siege pti=off:off1.log
    says off1.log
    spectax_exits 2 import --read pgbench pti=off:off1.log ibrs=on:on1.log
    says "only some of the files have"
    spectax_exits 2 import --read pgbench pti=off:off1.log pti=off:./off1.log
    says "twice"
    spectax_exits 2 import --read pgbench pti=off:absent.log
    says "absent.log: No such file"
}

@test "an imported result opens as it was printed, names no folder, and is never run or overwritten" {
    printf 'Level (a/b),Elapsed time,extra\noff,1,\noff,1.1,5\non,2,6\non,2.1,7\non,2.2,8\n' >in.csv
    spectax_exits 0 import --json "$PWD/in.csv" --metric 'elapsed time' --rate extra -o result
    printed=$(jq -c 'del(.result)' <<<"$output")
    spectax_exits 0 report --json result
    [[ $(jq -c . <<<"$output") == "$printed" ]]
    holds '[.cells[] | .levels["Level (a/b)"], .metrics["Elapsed time"].n, .metrics.extra.center]
        == ["off", 2, null, "on", 3, 7]'
    lacks "$(cat result)" "$PWD"
    spectax_exits 2 import in.csv --metric extra -o result
    head -c -50 result >cut.jsonl
    spectax_exits 0 report --json cut.jsonl
    holds '(.complete | not) and (.warnings | any(contains("cut off")))'
    spectax_exits 2 resume cut.jsonl
    says "was imported"
}

@test "what cannot be imported is refused with its cause" {
    printf 'x,v\na,1\n' >in.csv
    spectax_exits 2 import in.csv
    says "--metric COLUMN"
    says "x, v"
    spectax_exits 2 import --json in.csv --metric v --param y
    holds '.error.message | contains("no \u0027y\u0027")'
    printf 'PK\3\4\0\0' >book.xlsx
    spectax_exits 2 import book.xlsx --metric v
    says "save the sheet as CSV"
    truncate -s 1G huge.csv
    spectax_exits 2 import huge.csv --metric v
    says "limit of 128 MiB"
    { echo id,v && seq -f '%g,1' 10001; } >many.csv
    spectax_exits 2 import many.csv --metric v
    says "'id' has 10001 values"
    spectax_exits 2 import
}
