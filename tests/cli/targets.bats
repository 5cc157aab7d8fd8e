#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What `estimate` watches. Only the test's own processes are watched, and cgroups are stand-ins.

load ../support/common

ID_END=456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
STARTED=()

teardown() {
    ((${#STARTED[@]} == 0)) || kill "${STARTED[@]}" 2>/dev/null || true
}

# start PROGRAM NAME [ARGUMENT...]: runs a copy of the program under that name, as $STARTED_PID.
start() {
    [[ -e $2 ]] || cp "$(type -P "$1")" "$2"
    "./$2" "${@:3}" >/dev/null 2>&1 3>&- &
    STARTED_PID=$!
    STARTED+=($!)
    eventually test "/proc/$STARTED_PID/exe" -ef "$2"
}

# Sets BUSY and IDLE. A target is watched if it has the first, and refused as idle if it has not.
start_pair() {
    start sleep "${2:-idle$$}" 600
    IDLE=$STARTED_PID
    start yes "${1:-busy$$}"
    BUSY=$STARTED_PID
}

# watches SUBJECT ARGUMENT...
watches() {
    spectax_exits 0 estimate --json --duration 0.5s "${@:2}"
    holds ".subject == \"$1\" and .cpu_seconds > 0"
}

is_idle() {
    spectax_exits 1 estimate --duration 0.1s "$@"
    says idle
}

# refused MESSAGE ARGUMENT...
refused() {
    spectax_exits 2 estimate "${@:2}"
    says "$1"
}

# in_cgroup PATH [PID]: makes it and its parents, in the hierarchy $MOUNT.
in_cgroup() {
    local path=$1
    stand_in "/sys/fs/cgroup${MOUNT:-}$path/cgroup.procs" "${2:-}"
    while [[ $path ]]; do
        path=${path%/*}
        touch "$SPECTAX_ROOT/sys/fs/cgroup${MOUNT:-}$path/cgroup.procs"
    done
}

@test "several processes are watched together, repeated or in a list" {
    start_pair
    is_idle -p "$IDLE"
    watches "process $IDLE (idle$$), process $BUSY (busy$$)" -p "$IDLE" -p "$BUSY"
    watches "program busy$$, process $IDLE (idle$$)" -p "busy$$,$IDLE"
    watches "process $IDLE (idle$$), process $BUSY (busy$$)" -p "$IDLE $BUSY"
    refused "there is no process 2147483647" -p "$BUSY,2147483647"
    refused "empty" -p "$BUSY,"
    refused "whole machine" -p "$BUSY" -a
}

@test "a program's name stands for all its processes and their descendants" {
    mkfifo never
    start sh "parent$$" -c 'read -r _ <>never'
    is_idle -p "parent$$"
    start sh "parent$$" -c 'yes & trap "kill $!" TERM; wait'
    watches "program parent$$" -p "parent$$"
    watches "program ./parent$$" -p "./parent$$"
    refused "did you mean 'parent$$'" -p "parnet$$"
}

@test "names that differ only after the kernel's 15 bytes are told apart" {
    start_pair "p$$-a-very-long-busy" "p$$-a-very-long-idle"
    watches "program p$$-a-very-long-busy" -p "p$$-a-very-long-busy"
    is_idle -p "p$$-a-very-long-idle"
    refused "no running program" -p "p$$-a-very-long-other"
}

@test "a name with braces, a comma or control characters stays text" {
    start yes $'{x},\e'"$$"
    watches "program {x},?$$" -p $'{x}\\,\e'"$$"
}

@test "a name never stands for spectax itself" {
    cp "$SPECTAX" "self$$"
    SPECTAX=./self$$ refused "no running program" -p "self$$"
}

@test "a unit is found by its name, its template or its escaped name, under cgroup v2 and v1" {
    start_pair
    for MOUNT in '' /systemd; do
        in_cgroup /system.slice/web.service/worker "$BUSY"
        in_cgroup /user.slice/user-7.slice/user@7.service/app.slice/sync.service "$BUSY"
        in_cgroup /user.slice/user-7.slice/user@7.service/app.slice/dbus.service "$BUSY"
        in_cgroup /system.slice/dbus.service "$IDLE"
        in_cgroup /system.slice/db.service
        in_cgroup '/system.slice/system-db.slice/db@a\x2db.service' "$BUSY"
        in_cgroup /lxc.payload.box/system.slice/inner.service "$BUSY"
        watches "unit web.service" --unit web
        watches "unit db@a-b.service" --unit db.service
        is_idle --unit dbus
        refused "there is no running unit called 'inner.service'" --unit inner
        refused "did you mean 'sync'" --unit synk
        [[ $MOUNT ]] || rm -r "$SPECTAX_ROOT"
    done
    watches "unit db@a-b.service, unit sync.service" --unit 'db@a\x2db' --unit sync.service
}

@test "a container is found by its name or the start of its id, and a pod by its name" {
    start_pair
    uid=0a1b2c3d-1111-2222-3333-444455556666
    in_cgroup "/machine.slice/libpod-conmon-abc1$ID_END.scope" "$IDLE"
    in_cgroup "/machine.slice/libpod-abc1$ID_END.scope/container" "$BUSY"
    in_cgroup "/system.slice/docker-abc2$ID_END.scope" "$IDLE"
    in_cgroup "/system.slice/docker-dead$ID_END.scope"
    in_cgroup "/kubepods/burstable/pod$uid/f00d$ID_END" "$BUSY"
    stand_in /var/lib/containers/storage/overlay-containers/containers.json \
        "[{\"id\": \"abc1$ID_END\", \"names\": [\"shop\"]}]"
    stand_in "/var/lib/docker/containers/abc2$ID_END/config.v2.json" '{"Name": "/f00d"}'
    stand_in "/var/log/pods/prod_api_$uid/api/0.log" ''
    watches "container shop" --container shop
    watches "container shop" --container abc1
    watches "container f00d456789ab" --container f00d4
    watches "pod prod/api" --container prod/api
    is_idle --container f00d
    refused "matches 2 running containers" --container abc
    says "did you mean abc1456789ab (shop) or abc2456789ab (f00d)?"
    refused "did you mean 'shop'" --container shopp
    refused "did you mean 'prod/api'" --container api
    refused "no running container called 'dead'" --container dead
}

@test "an option that cannot apply says so" {
    start_pair
    in_cgroup /system.slice/web.service "$BUSY"
    refused "--runs is for a command" --unit web --runs 2
    refused "not both" --unit web -- true
    spectax_exits 0 estimate --unit web --duration 0.5s --json --width 40
    says "--width does nothing in the json format"
}
