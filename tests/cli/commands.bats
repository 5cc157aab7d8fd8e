#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Several commands as the levels of one factor, and --env, --title and --decimal.

load ../support/common
load ../support/commands

@test "commands are the levels of the factor command, with their commas, quotes and braces" {
    first='echo a,b "c,{d}" {command} | awk '\''{print 1000 * NF}'\'''
    second='x={1\,2}; echo "${#x}"000 # {command}'
    spectax_exits 0 run -o result --json --runs 3 --metric 'v=(.*)' "$first" "$second"
    jq -e --arg a "$first" --arg b "$second" '[.cells[].levels.command] == [$a, $b]' <<<"$output"
    holds '[.cells[].metrics.v.center] == [3000, 5000] and .effects[0].factor == "command"'
    holds '.summary | startswith("Running '\''x=") and contains("instead of '\''echo")'
    matches run <<<"$output"
    spectax_exits 0 resume --more 1 --json result
    holds '[.cells[].metrics.v | .center, .n] == [3000, 4, 5000, 4]'
}

@test "commands can use parameters and {dir}, and one can be compared with itself" {
    spectax_exits 0 run --json --runs 2 --param 'n=1 2,3' --metric 'v=(.*)' \
        'test -d {dir} && printf "%s\n" {n} | wc -c' 'echo 7' 'echo 7'
    holds '[.cells[].metrics.v.center] == [4, 7, 7, 2, 7, 7] and .cells[2].levels.command == "echo 7 #3"'
}

@test "the words of one command, and two workloads, are not taken for commands" {
    add_program script ''
    while read -r -a words; do
        spectax_exits 2 run "${words[@]}"
        says "after '--'"
    done <<'END'
make -j4
gzip data
sh ./script
pgbench redis
syscall calls=5
true study.yaml
END
    spectax_exits 2 run true ' '
    says empty
    spectax_exits 2 run --param command=a true ./script
    says "another name"
    spectax_exits 0 run --dry-run true ./script
}

@test "a command that a daemon would run is refused among several too" {
    needs_prctl ssbd
    spectax_exits 3 run --dry-run --vary ssbd true 'docker run image'
    says "a daemon starts"
}

@test "commands and a title stay text in every format" {
    spectax_exits 0 run -o result --runs 2 --title $'<b>one</b> *two*\e[31m' 'true "<i>|"' ': PGPASSWORD=hunter22'
    for format in text markdown html svg csv json; do
        spectax_exits 0 report --format $format result
        lacks "$output" hunter22
        lacks "$output" $'\e'
        [[ $format == @(text|csv|json) ]] || { lacks "$output" '<b>one' && lacks "$output" '"<i>' && prints '&lt;b&gt;one'; }
    done
}

@test "a title heads the report and the list, and the command is still shown" {
    spectax_exits 0 run --runs 2 --title 'before the upgrade' -- echo hello
    [[ ${lines[0]} == 'before the upgrade' && ${lines[1]} == 'echo hello' ]]
    spectax_exits 0 list --json
    holds '.results[0].title == "before the upgrade"'
    spectax_exits 0 report --json
    holds '.title == "before the upgrade"'
}

@test "--env reaches the command and the hooks, with its names replaced" {
    spectax_exits 0 run -o result --json --runs 2 --vary n=1000,2000 --env SIZE=0 --env 'SIZE={n}' \
        --setup 'touch "made-$SIZE"' --prepare 'test -e "made-$SIZE"' --metric 'v=(.*)' -- printenv SIZE
    holds '[.cells[].metrics.v.center] == [1000, 2000]'
    SIZE=5 spectax_exits 0 resume --more 1 --json result
    holds '[.cells[].metrics.v.center] == [1000, 2000]'
}

@test "a server is started for each value of its variable" {
    spectax_exits 0 run --json --runs 2 --warmup 0 --vary n=1000,2000 --env 'SIZE={n}' --metric 'v=(.*)' \
        --service 'echo $SIZE >size; exec sleep 60' --ready 'grep -qx $SIZE size' -- cat size
    holds '[.cells[].metrics.v.center] == [1000, 2000]'
}

@test "--env PATH chooses the program" {
    for n in 1000 2000; do
        add_program $n/date "echo $n"
    done
    spectax_exits 0 run --json --runs 2 --vary n=1000,2000 --env "PATH=$PWD/{n}" --metric 'v=(.*)' -- date
    holds '[.cells[].metrics.v.center] == [1000, 2000]'
}

@test "a password in --env gets a warning, and no report shows it" {
    spectax_exits 0 run -o result --json --runs 2 --env 'PGPASSWORD=open sesame' --env URL=db://me:hunter22@db -- true
    holds 'any(.warning_codes[]; . == "secret-in-result")'
    spectax_exits 0 run -o other --runs 2 -- true
    for command in 'report result' 'compare other result'; do
        read -ra words <<<"$command"
        spectax_exits 0 "${words[@]}" --full
        prints 'PGPASSWORD=***'
        lacks "$output" sesame
        lacks "$output" hunter22
    done
}

@test "an experiment file has env and title, and the command line overrides them" {
    printf '%s\n' 'title: from the file' 'env: {A: "1,5", B: two}' 'command: [printenv, A, B]' >study.yaml
    spectax_exits 0 run --dry-run --json study.yaml
    holds '.plan | .title == "from the file" and .env == ["A=1,5", "B=two"]'
    spectax_exits 0 run --dry-run --json --title mine --env B= study.yaml
    holds '.plan | .title == "mine" and (.env | sort) == ["A=1,5", "B="]'
}

@test "--env refuses what it cannot set" {
    for assignment in NAME =1 1A=2 'A B=secret' SPECTAX_X=1; do
        spectax_exits 2 run --env "$assignment" -- true
        says --env
        lacks "$stderr" secret
    done
    spectax_exits 2 run --vary allocator --env LD_PRELOAD=x.so -- true
    says "how the allocator is chosen"
}

@test "--decimal says how --metric and --rate read a number" {
    spectax_exits 1 run --runs 1 --metric 'v=(.*)' -- echo 1,234
    says "--decimal point or --decimal comma"
    while read -r mark text value; do
        spectax_exits 0 run --json --runs 1 --decimal "$mark" --rate 'v=(.*)' -- echo "$text"
        holds ".cells[0].metrics.v.center == $value"
    done <<'END'
point 1,234 1234
comma 1,234 1.234
comma 1.234 1234
END
    spectax_exits 1 run --runs 1 --decimal comma --metric 'v=(.*)' -- echo 1.5
    says "is not a number with a decimal comma"
    spectax_exits 2 run --decimal comma -- true
    says "--decimal is for --metric and --rate"
    spectax_exits 2 run --decimal comma syscall
}
