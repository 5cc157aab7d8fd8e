#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Experiment files.

load ../support/common

write_study() {
    cat >study.yaml <<'END'
# Größe
vary:
  size: [1, "2,5"]
param: n=3
settings:
  word: {default: "two words", summary: a greeting}
programs:
  no-such-echo|echo: coreutils
files:
  conf: |
    size {size} in { braces }
setup: touch set-up
command: |
  cat {dir}/conf >>seen
  printf '%s\n' {word} >>seen
  {no-such-echo} score {n}
rate:
  score: score ([0-9]+)
ok-status: [0, 3]
runs: 2
seed: 7
END
}

# The file given on stdin must be refused with each of the texts.
refused() {
    cat >bad.yaml
    spectax_exits 2 run bad.yaml
    for text; do
        says "$text"
    done
}

plan_of() {
    "$SPECTAX" run --dry-run --json "$@" 2>/dev/null | jq -eS '.plan | del(.recipe, .arguments)'
}

@test "a file says what the flags say" {
    cat >study.yaml <<'END'
vary: [x, {y: [a, b]}]
param: {n: "1,2"}
command: [echo, {x}, "{y}", {n}, ""]
metric: ['m=(\d+)']
headline: cpu
setup: [one, two]
prepare: three
cleanup: four
service: five
ready: six
drop-caches: yes
guest: false
input: /dev/null
precision: 2%
budget: 2m
warmup: 3
timeout: 5s
seed: 1
fail-above: 5%
END
    [[ $(plan_of study.yaml) == "$(plan_of --vary x --vary y=a,b --param n=1,2 --metric 'm=(\d+)' \
        --headline cpu --setup one --setup two --prepare three --cleanup four --service five \
        --ready six --drop-caches --input /dev/null --precision 2% --budget 2m --warmup 3 \
        --timeout 5s --seed 1 --fail-above 5% -- echo '{x}' '{y}' '{n}' '')" ]]
    [[ $(plan_of study.yaml | jq '.cells | length') == 8 ]]
}

@test "settings, programs and files reach the command" {
    write_study
    spectax_exits 0 run --json study.yaml
    holds '.headline == "score" and (.cells | map(.levels.size) == ["1", "2,5"]
        and all(.metrics.score | .center == 3 and .n == 2))'
    [[ $(sort -u seen) == $'size 1 in { braces }\nsize 2,5 in { braces }\ntwo words' && -e set-up ]]
}

@test "the command line wins over the file" {
    write_study
    spectax_exits 0 run --json --runs 1 --vary n=4,5 --param size=9 --param 'word=$(touch run)' \
        --setup 'test -e set-up' study.yaml
    holds '.cells | map([.params.size, .metrics.score.center, .metrics.score.n]) ==
        [["9", 4, 1], ["9", 5, 1]]'
    contains "$(cat seen)" '$(touch run)'
    [[ ! -e run ]]
}

@test "a file saved by other editors gives the same plan" {
    write_study
    wanted=$(plan_of study.yaml)
    contains "$wanted" "two words"
    sed 's/$/\r/' study.yaml >crlf.yaml
    { printf '\xef\xbb\xbf' && cat crlf.yaml; } >bom.yaml
    iconv -f UTF-8 -t UTF-16 crlf.yaml >utf16.yaml
    iconv -f UTF-8 -t UTF-16BE study.yaml >bare-utf16.yaml
    head -c -1 study.yaml >unended.yaml
    { echo '```yaml' && cat study.yaml && echo '```'; } >fenced.yaml
    { echo --- && cat study.yaml && echo ...; } >marked.yaml
    sed 's/^  /\xc2\xa0\xc2\xa0/' study.yaml >hard-spaces.yaml
    for file in crlf bom utf16 bare-utf16 unended fenced marked hard-spaces; do
        [[ $(plan_of $file.yaml) == "$wanted" ]] || { echo "$file differs" && false; }
    done
}

@test "errors give the file, the line and a way forward" {
    printf 'command: [true]\nrusn: 3\n' | refused bad.yaml:2 "did you mean 'runs'"
    printf 'command: [true]\n\nruns: many\n' | refused "bad.yaml:3: runs"
    printf 'runs: 1\ncommand: [true]\nruns: 2\n' | refused bad.yaml:3 "already set on line 1"
    printf 'vary:\n\tssbd: [off, on]\n' | refused bad.yaml:2 "not tabs"
    printf 'command: {dir}/run\n' | refused bad.yaml:1 quotes
    printf 'command: [true]\nvary: [sbd]\n' | refused bad.yaml:2 "did you mean 'ssbd'"
    printf 'command: [true]\nsetup:\n' | refused "bad.yaml:2: setup"
    printf 'command: [true]\nguest: maybe\n' | refused bad.yaml:2 "true or false"
    printf 'workload: pgbnch\n' | refused bad.yaml:1 "did you mean 'pgbench'"
    printf 'runs: 1\n' | refused "nothing to run"
    printf '# only this\n' | refused "empty"
    printf 'command: [a]\n---\ncommand: [b]\n' | refused bad.yaml:3 "second document"
    printf 'command: [true]\n# Gr\xf6\xdfe\n' | refused bad.yaml:2 UTF-8
    printf 'command: [true]\nfiles: {../x: y}\n' | refused bad.yaml:2 "plain file name"
    printf 'command: [true]\nreboot: true\n' | refused bad.yaml:2 "cannot consent"
    spectax_exits 2 run absent.yaml
    says "absent.yaml: No such file"
}

@test "size, nesting and aliases have limits" {
    yes '# padding' | head -c 1100000 | refused "1 MiB"
    { printf 'command: ' && yes [ | head -5000 | tr -d '\n'; } | refused "deeper than the limit of 8"
    {
        echo 'a0: &a0 [x, x, x, x, x, x, x, x, x, x]'
        for i in 1 2 3 4 5; do
            echo "a$i: &a$i [$(yes "*a$((i - 1))" | head -10 | paste -sd,)]"
        done
    } | refused "aliases"
    echo 'command: &self [*self]' | refused "no anchor"
    printf 'setup: &hook touch made\ncleanup: *hook\ncommand: [rm, made]\nruns: 1\nwarmup: 0\n' >alias.yaml
    spectax_exits 0 run alias.yaml
    [[ -e made ]]
}

@test "a missing program gives its package" {
    printf 'programs: {no-such-server: some-package}\ncommand: [{no-such-server}]\n' >study.yaml
    spectax_exits 3 run study.yaml
    says "install the package some-package"
    spectax_exits 0 run --runs 1 --param no-such-server=true study.yaml
}

@test "root becomes the file's user; anyone else stays" {
    printf 'user: nobody\nunset: [SECRET*]\ncommand: touch {dir}/mine && echo $(id -u) ${SECRET_X:-0}\n' \
        >study.yaml
    SECRET_X=1 spectax_exits 0 run --json --runs 1 --metric 'uid=^(\d+)' --metric 'x=(\d+)$' study.yaml
    holds ".cells[0].metrics | .uid.center == $((EUID ? EUID : $(id -u nobody))) and .x.center == 0"
}

@test "every recipe prints as a file that gives the same plan" {
    touch query.sql
    spectax_exits 0 workloads --json
    recipes=$(jq -r '.workloads | to_entries[] | select(.value.file).key' <<<"$output")
    [[ $(xargs <<<"$recipes") == 'build mariadb nginx pgbench redis sql' ]]
    for recipe in $recipes; do
        more=()
        [[ $recipe != sql ]] || more=(--param query=query.sql)
        "$SPECTAX" workloads "$recipe" >copy.yaml
        cmp copy.yaml "$ROOT/recipes/$recipe.yaml"
        wanted=$(plan_of --seed 1 "${more[@]}" "$recipe")
        [[ $recipe == @(build|sql) ]] && budget_s=600 || budget_s=240
        jq -e ".budget_s == $budget_s" <<<"$wanted"
        [[ $(plan_of --seed 1 "${more[@]}" copy.yaml) == "$wanted" ]]
    done
}

@test "a file can build on a recipe or a built-in" {
    printf 'workload: pgbench\nvary: protocol\nsettings: {scale: 7}\nbudget: 1m\n' >study.yaml
    output=$(plan_of study.yaml)
    holds '.axes[0].values == ["simple", "prepared"] and .constants.scale == "7" and .budget_s == 60
        and .reader == "pgbench"'
    printf 'workload: syscall\nparam: {calls: 10}\nruns: 1\n' >study.yaml
    spectax_exits 0 run --json study.yaml
    holds '.headline == "calls_per_second"'
}

@test "a recipe's settings are checked before anything starts" {
    spectax_exits 2 run --param protocol=fast pgbench
    says "prepared"
    spectax_exits 2 run --param 'clients=1;id' pgbench
    spectax_exits 2 run --param clinets=4 pgbench
    says "did you mean 'clients'"
    spectax_exits 2 run --vary client nginx
    says "takes one value"
    spectax_exits 2 run sql
    says "--param query="
}

@test "a value arrives unchanged after a comment and in here-documents" {
    cat >study.yaml <<'END'
param: {x: ['a  $b'], y: "1, 2"}
runs: 1
warmup: 0
command: |
  # don't forget
  echo {x} $((1 << 1)) >out
  cat <<EOF >>out
  it's {x}
  EOF
  cat <<'EOF' >>out
  {x}
  EOF
  echo {x} >>out; echo "[{y}]" >>levels
END
    spectax_exits 0 run study.yaml
    [[ $(cat out) == $'a  $b 2\nit\'s a  $b\na  $b\na  $b' && $(sort levels | xargs) == '[1] [2]' ]]
}

@test "slice: false turns slices off, and the command line overrides either value" {
    printf '%s\n' 'vary: x' 'command: [echo, "{x}"]' 'slice: true' 'cases: {mode=whole: {slice: false}}' \
        'settings: {mode: whole}' >study.yaml
    spectax_exits 0 run --dry-run --json study.yaml
    holds '.plan.slices == null'
    spectax_exits 0 run --dry-run --json --slice study.yaml
    holds '.plan.slices.required'
    spectax_exits 0 run --dry-run --json --param mode=other study.yaml
    holds '.plan.slices.required'
    spectax_exits 0 run --dry-run --json --param mode=other --no-slice study.yaml
    holds '.plan.slices == null'
}
