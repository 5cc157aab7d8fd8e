# shellcheck shell=bash
# The files that the examples name, in the current folder.

stage_examples() {
    local results=$ROOT/tests/fixtures/0.1.0 outputs=$ROOT/tests/fuzz/tools name

    for name in study old-microcode new-microcode 6.1 6.12 before after; do
        cp "$results/knobs.jsonl" "$name.jsonl"
    done
    mkdir -p "$XDG_STATE_HOME/spectax"
    cp study.jsonl "$XDG_STATE_HOME/spectax/"
    mkdir spectax-results
    cp "$results/task.jsonl" spectax-results/db1.jsonl
    cp "$ROOT/tests/fixtures/experiment-0.1.0.yaml" study.yaml
    cp "$outputs/pgbench.scripts" run.log
    for name in a b {off,on}-{1,2}; do
        cp "$outputs/siege.json" "$name.log"
    done
    echo 'Vulnerability Meltdown: Mitigation; PTI' >ticket.txt
    printf '%s\n' clients,pti,tps 1,off,1000 1,on,950 4,off,3000 4,on,2800 >pgbench.csv
    hyperfine -N --runs 2 --export-json hyperfine.json true 'true x' >/dev/null 2>&1
    hyperfine -N --runs 2 --export-json a.json true >/dev/null 2>&1
    cp a.json b.json
    cp hyperfine.json off.json
    cp hyperfine.json on.json
    seq 1000 >data
    printf 'all:\n\t@true\n' >Makefile
    add_program bench 'echo tps = 1234.5'
}
