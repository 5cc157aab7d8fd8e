#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The recipes, against the real servers.

load ../support/common

# A folder that any user can reach, for scratch folders and private servers.
open_place() {
    PLACE=$(mktemp -d /tmp/spectax-test-XXXXXX)
    chmod 777 "$PLACE"
    mkdir -m 777 "$PLACE/tmp"
    export TMPDIR=$PLACE/tmp
}

teardown() {
    if [[ -n ${SERVER:-} ]]; then
        kill "$SERVER"
        wait "$SERVER" || true
    fi
    rm -rf "${PLACE:-}"
}

nothing_is_left() {
    [[ -z $(ls -A "$TMPDIR") ]] && ! pgrep -f "$TMPDIR"
}

# study RECIPE SERVER HEADLINE
study() {
    open_place
    spectax_exits 0 run --json --vary allocator=glibc,jemalloc --param clients=1,4 --runs 2 \
        --param seconds=1 --warmup 0 "$1"
    holds ".complete and .headline == \"$3\" and (.cells | length) == 4 and .skipped == []"
    holds ".cells | all(.verified and (.evidence.allocator.$2 | contains(\"jemalloc\")) ==
        (.levels.allocator == \"jemalloc\") and (.metrics | .$3.center > 0 and .$3.n == 2
        and .errors.center == 0 and .server_cpu_per_request.center > 0))"
    nothing_is_left
}

@test "pgbench, whatever server the environment names" {
    PGHOSTADDR=127.0.0.1 PGPORT=1 PGDATA=/no/such PGSERVICE=none study pgbench postgres tps
}

@test "nginx" {
    study nginx nginx requests_per_second
    holds '.cells | all(.metrics.max_latency.center > 0)'
}

# bats test_tags=slow
@test "mariadb" {
    study mariadb mariadbd tps
}

# bats test_tags=slow
@test "with the redis recipe's defaults, the client is not the limit" {
    open_place
    spectax_exits 0 run --json --runs 3 redis
    holds '.complete and (.warning_codes | index("client-bound") | not)'
}

@test "redis links jemalloc, so glibc is skipped" {
    open_place
    spectax_exits 0 run --json --param clients=1,4 --param requests=3000 --runs 2 redis
    holds '.cells | length == 2 and all(.verified and .metrics.requests_per_second.center > 0)'
    # Redis 8 crashes with any other allocator, so the second one is a copy of jemalloc.
    cp -L /usr/lib/*/libjemalloc.so.2 "$PLACE/copy.so"
    spectax_exits 0 run --json --vary "allocator=glibc,jemalloc,$PLACE/copy.so" --param requests=3000 \
        --runs 1 redis
    holds '(.cells | length == 2 and all(.verified)) and (.skipped | length == 1 and
        (.[0] | .levels.allocator == "glibc" and (.reason | contains("libjemalloc"))))'
    nothing_is_left
}

# bats test_tags=slow
@test "the servers work for an ordinary user, in their other modes too" {
    open_place
    as_user=()
    ((EUID)) || as_user=(setpriv --reuid daemon --regid daemon --clear-groups)
    cp "$SPECTAX" "$PLACE/spectax"
    cd "$PLACE"
    for words in 'protocol=simple pgbench' 'client=siege nginx' 'mode=read-write mariadb'; do
        run --separate-stderr "${as_user[@]}" env HOME="$PLACE" XDG_STATE_HOME="$PLACE/state" ./spectax \
            run --json --runs 1 --warmup 0 --param seconds=1 --param allocator=tcmalloc \
            --param "${words% *}" "${words#* }"
        holds '.complete and .cells[0].verified and .cells[0].metrics[.headline].center > 0'
    done
    nothing_is_left
}

@test "kill -9 during pgbench leaves nothing behind" {
    open_place
    start_spectax run --param seconds=600 pgbench
    eventually pgrep -f "pgbench -n -S .*$TMPDIR"
    kill -KILL "$PID"
    await_spectax 137
    eventually nothing_is_left
}

@test "sql times the user's own PostgreSQL" {
    open_place
    as_user=()
    ((EUID)) || as_user=(setpriv --reuid nobody --regid 65534 --clear-groups)
    bin=$(dirname "$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | tail -1)")
    cd "$PLACE"
    "${as_user[@]}" "$bin/initdb" -D data -U me -A trust --no-sync >/dev/null
    "${as_user[@]}" "$bin/postgres" -D data -k "$PLACE" -h '' 2>log 3>&- &
    SERVER=$!
    export PGHOST=$PLACE PGUSER=me
    eventually "$bin/pg_isready" -q -d postgres
    printf '%s\n' '\timing' 'SELECT pg_sleep(0.1);' '\timing' 'SELECT pg_sleep(0.1);' >'my query.sql'
    echo 'SELECT * FROM absent;' >bad.sql
    spectax_exits 0 run --json --runs 2 --param 'query=my query.sql' --param database=postgres sql
    holds '.cells[0].metrics | .elapsed.center >= 0.2 and .elapsed.center < .wall.center'
    PGDATABASE=postgres spectax_exits 1 run --param query=bad.sql sql
    says "does not exist"
    spectax_exits 3 run --vary allocator --param query=bad.sql sql
    says "cannot reach a server that spectax did not start"
    spectax_exits 3 run --guest --vary pti --param query=bad.sql sql
}

@test "sql times the user's own MariaDB" {
    open_place
    mkdir "$PLACE/data"
    PATH=$PATH:/usr/sbin mariadbd --no-defaults --user="$(id -un)" --datadir="$PLACE/data" \
        --socket="$PLACE/socket" --skip-networking --skip-grant-tables 2>log 3>&- &
    SERVER=$!
    printf '[client]\nsocket = %s/socket\n' "$PLACE" >.my.cnf
    export HOME=$PWD
    eventually mariadb -e 'SELECT 1' 2>/dev/null
    echo 'SELECT SLEEP(0.1); SELECT SLEEP(0.1);' >query.sql
    spectax_exits 0 run --json --runs 2 --param query=query.sql --param client=mysql sql
    holds '.cells[0].metrics | .elapsed.center >= 0.2 and .elapsed.center < .wall.center'
}

@test "build compiles a copy every time, and leaves the tree alone" {
    make_c_project
    printf '\techo >>%s/built\n' "$PWD" >>project/Makefile
    make -s -C project
    spectax_exits 0 run --runs 2 --param tree=project build
    [[ $(wc -l <built) == 4 ]]
    printf 'clean:\n\trm hello\n' >>project/Makefile
    before=$(ls -l --full-time project)
    cd project
    spectax_exits 0 run --runs 2 --param 'command=make && ./hello' build
    [[ $(wc -l <../built) == 7 && $(ls -l --full-time .) == "$before" ]]
}

@test "build never times a tree that it could not clean, or one that leads back to the original" {
    make_c_project
    spectax_exits 1 run --runs 1 --param tree=project --param 'command=cc hello.c' build
    says "--param clean="
    spectax_exits 0 run --runs 1 --param tree=project --param 'command=test -e "$(cat here)/here"' \
        --param 'clean=pwd >here' build
    make -s -C project
    printf 'clean:\n\trm %s/project/hello\n' "$(pwd -P)" >>project/Makefile
    spectax_exits 1 run --runs 1 --param tree=project build
    says "would change the original"
    [[ -e project/hello ]]
}

@test "sql keeps passwords out of the result" {
    touch query.sql
    for database in postgresql://me:secret@/db 'dbname=db password=secret' me/secret@db; do
        spectax_exits 2 run --param query=query.sql --param "database=$database" sql
        says "password"
        lacks "$stderr" secret
    done
    for database in postgresql://me@host:5432/db 'host=/run dbname=db' /@wallet; do
        spectax_exits 0 run --dry-run --param query=query.sql --param "database=$database" sql
    done
}

@test "a program of the user's own may have a relative path, and brings its companions" {
    mkdir bin
    ln -s "$(command -v redis-server)" "$(command -v redis-cli)" bin
    spectax_exits 0 run --dry-run --json --param redis-server=bin/redis-server redis
    holds '.plan | (.axes[0].values[0] | startswith("/")) and (.constants["redis-cli"] | contains("work/bin"))'
    spectax_exits 2 run --param redis-server=bin/absent redis
    says "no program bin/absent"
}
