#!/usr/bin/env bats
# The shipped playbook, under the real Ansible, against three sshd of which one is down.

load ../support/common
load ../support/fleet_hosts

setup_file() {
    [[ -z $(farm_lacks) ]] || skip "it needs $(farm_lacks | xargs)"
    # `make check` has built the static one, which is the playbook's default.
    export BINARY=$ROOT/build-static/spectax
    [[ -x $BINARY ]] || BINARY=$ROOT/build/spectax
    farm_start
}

teardown_file() {
    farm_stop
}

hosts_are_clean() {
    [[ -z $(find "$FARM"/{one,two}/tmp -mindepth 1) ]]
}

# bats test_tags=slow
@test "an experiment runs one host at a time, past a host that is down, and the results merge" {
    # Each run holds a lock that a second host would fail to take.
    cat >study.yaml <<'END'
vary:
  load: [light, heavy]
setup: test "$(stat -c %a .)" = 711 && mkdir "$FARM/common/busy"
cleanup: rmdir "$FARM/common/busy"
command: [sh, times.sh, '{load}']
metric: {ms: '(.+)'}
runs: 3
END
    cat >times.sh <<'END'
case $1-$HOST in light-*) echo 1000.0 ;; heavy-one) echo 1100.0 ;; heavy-two) echo 1210.0 ;; esac
END
    play 2 -e "spectax_binary=$BINARY spectax_job=experiment spectax_experiment=study.yaml" \
        -e '{"spectax_serial": 1, "spectax_files": ["times.sh"]}'
    [[ $(grep -c '^PLAY \[Run spectax' <<<"$output") == 3 ]]
    hosts_are_clean

    spectax_exits 0 report spectax-results --json
    holds '.groups | map([.cpu, .microcode, .kernel, .hosts]) == [["Example CPU", "0x1", "6.1.0-example", ["one", "two"]]]'
    holds '.groups[0].costs | length == 1 and .[0].n == 2 and (.[0].cost - pow(1.1; 1.5) + 1 | fabs) < 1e-9'
    holds '.no_result | length == 1 and .[0].host == "down" and (.[0].reason | startswith("unreachable: "))'
    holds '.differing[1] | .host == "two" and (.differences[0] | .what == "meltdown" and .host == "Vulnerable")'
    holds '.unread == [] and ([.warnings[].text | select(test("playbook"))] == [])'
}

# bats test_tags=slow
@test "an estimate is fetched from one host, and the other's failure is noted in its own words" {
    cat >variables.yml <<END
spectax_binary: $BINARY
spectax_job: estimate
spectax_results: $PWD/out
spectax_args: [--, sh, -c, 'test \$HOST = one && seq 100000']
END
    play 2 -e @variables.yml --limit one,two
    hosts_are_clean
    [[ ! -e out/one/ansible.failed && ! -e out/down ]]
    spectax_exits 0 report out/one/estimate-*.jsonl --json
    holds '.basis == "stand-in"'
    spectax_exits 0 report out --json
    # One study for all hosts: nothing on the way has expanded the command.
    # shellcheck disable=SC2016
    holds '.studies[0].title | contains("test $HOST = one")'
    holds '.studies[0].basis == "stand-in" and (.hosts[0].files | length == 2)'
    holds '.no_result[-1] | .host == "two" and (.reason | test("^spectax exited with 1: .*status 1"))'
}

# bats test_tags=slow
@test "assessments are fetched from each host, and summed" {
    play 0 -e "spectax_binary=$BINARY spectax_job=assess" -e '{"spectax_args": ["--duration", "1s"]}' --limit one,two
    hosts_are_clean
    spectax_exits 0 report spectax-results/one/assess-*.jsonl --json
    holds '.kind == "assess" and .wall_seconds < 5'
    spectax_exits 0 report spectax-results --json
    holds '.assessments | map([.basis, .hosts[0], .cpus[0].name]) == [["stand-in", "one", "Example CPU"]]'
}

# bats test_tags=slow
@test "reboot campaigns go host after host, outlast a lost connection, and stop at the first failure" {
    local common=$FARM/common
    "$SPECTAX" status --json >"$common/status.json"
    "$SPECTAX" run --vary n=1,2 --runs 2 -o "$common/one.jsonl" --json -- echo '{n}' >"$common/one.json"
    { head -n 2 "$common/one.jsonl" && echo '{"record":"failure","message":"no space left"}'; } >"$common/two.jsonl"
    "$SPECTAX" report --json "$common/two.jsonl" >"$common/two.json"
    chmod a+r "$common"/*.json*
    # A third host that answers, to show that it is left alone.
    sed -n 's/^one /three /p' "$FARM/inventory" >third

    play 2 -i "$FARM/inventory" -i third --limit 'one,two,three' -e "spectax_binary=$ROOT/tests/support/fleet-rebooter" \
        -e '{"spectax_job": "reboot", "spectax_serial": 3, "spectax_poll_seconds": 1, "spectax_args": ["--vary", "pti", "syscall"]}'
    [[ $(xargs <"$common/events") == 'one started one down one trial one back two started two down two trial two back' ]]
    contains "$(cat "$common/commands")" 'two run --reboot --yes --json -o '
    [[ -z $(ls "$FARM/one/tmp") && -n $(ls "$FARM"/two/tmp/*/result.jsonl) ]]
    rm -r "$FARM"/two/tmp/*

    spectax_exits 0 report spectax-results --json
    holds '.groups[0].costs[0].hosts | map(.host) == ["one"]'
    holds '.no_result[0] == {host: "three", reason: "not started, because the campaign failed on two"}'
    holds '.no_result[1] | .host == "two" and (.reason | contains("the campaign is unfinished: no space left"))'
}

@test "a request that could reboot hosts together, or makes no sense, is refused before any connection" {
    cat >asked <<'END'
flag spectax_job=experiment spectax_args='["--reboot", "syscall"]'
together spectax_job=reboot spectax_args='["syscall"]'
typo spectax_job=estimat
text spectax_job=estimate spectax_args=-a
nothing spectax_job=experiment
END
    # These hosts are all the sshd that is down.
    sed -i "s/\$/ $(sed -n 's/^down //p' "$FARM/inventory")/" asked
    play 2 -i asked -e "spectax_binary=$ROOT/tests/support/fleet-rebooter"
    prints 'leave out --reboot and --yes'
    prints "needs a play with 'serial: 1'"
    prints 'spectax_job must be status'
    prints 'must be lists'
    prints 'needs spectax_experiment or spectax_args'
    [[ ! -e spectax-results ]]
}
