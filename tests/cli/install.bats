#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What `make install` delivers. tests/slow/install.bats has the package and a clean machine.

load ../support/common
load ../support/commands

setup_file() {
    export INSTALLED=$BATS_FILE_TMPDIR/prefix
    env -u MAKEFLAGS make -s -C "$ROOT" install PREFIX="$INSTALLED"
}

# completes SHELL: a line, then what Tab and a "%" make of it.
completes() {
    local cases='spectax sta|spectax status %
spectax help fac|spectax help factors %
spectax run --fail-a|spectax run --fail-above %
spectax report --fail-u|spectax report --fail-unless-below %
spectax run --decimal c|spectax run --decimal comma %
spectax resume --mo|spectax resume --more %
spectax run --vary retp|spectax run --vary retpoline %
spectax run --vary=retp|spectax run --vary=retpoline %
spectax run --vary allocator=glibc,je|spectax run --vary allocator=glibc,jemalloc%
spectax run --vary ssbd pingp|spectax run --vary ssbd pingpong %
spectax run pgbench --param prot|spectax run pgbench --param protocol=%
spectax run --read sysb|spectax run --read sysbench %
spectax run --stage fol|spectax run --stage folder/%
spectax run --runs 3 stu|spectax run --runs 3 study.yaml %
spectax run --input=stu|spectax run --input=study.yaml %
spectax run -- sha256s|spectax run -- sha256sum %
spectax run -- cat stu|spectax run -- cat study.yaml %
spectax report --format mar|spectax report --format markdown %
spectax read redis|spectax read redis-benchmark %
spectax read wrk stu|spectax read wrk study.yaml %
spectax explain CVE-2017-5754|spectax explain CVE-2017-5754 %'
    # fish alone decides when a space follows.
    [[ $1 != fish ]] || cases=${cases/jemalloc%/jemalloc %}
    mkdir -p folder
    touch study.yaml
    cut -d'|' -f1 <<<"$cases" | "$ROOT/tests/support/press-tab" "$1" "$INSTALLED" >completed
    cut -d'|' -f2 <<<"$cases" | diff - completed
}

@test "install and uninstall honour PREFIX and DESTDIR, and leave other files alone" {
    local place=(DESTDIR="$PWD/a stage" PREFIX=/opt/x)
    mkdir -p "a stage/opt/x/bin"
    touch "a stage/opt/x/bin/other"
    (umask 077 && make -s -C "$ROOT" install "${place[@]}")
    [[ $(ls "a stage") == opt && -z $(find "a stage" ! -perm -o=r) ]]
    "a stage/opt/x/bin/spectax" run --runs 1 syscall
    [[ -f "a stage/opt/x/share/spectax/schemas/run.json" ]]
    [[ -f "a stage/opt/x/share/doc/spectax/running.md" ]]
    make -s -C "$ROOT" uninstall "${place[@]}"
    [[ $(find "a stage" -type f -o -name '*spectax*') == "a stage/opt/x/bin/other" ]]
}

@test "every command has examples, a schema, and a man page with all its options" {
    commands=$(all_commands)
    for command in $commands; do
        spectax_exits 0 "$command" --help
        contains "${output#*Examples:}" "spectax $command"
        [[ -f $INSTALLED/share/spectax/schemas/$command.json ]] || contains "" "schemas/$command.json"
        page=$(LC_ALL=C MANWIDTH=300 man --warnings -M "$INSTALLED/share/man" "spectax-$command" 2>&1)
        lacks "$page" "troff:"
        lacks "$page" "@"
        contains "$page" DESCRIPTION
        while read -r option; do
            contains "$page" "$option"
        done < <(grep -oE '^  -[^ ]+( [^ ]+)?' <<<"$output")
    done
}

@test "bash completes, with bash-completion and without" {
    completes bash
    completes bare-bash
}

@test "zsh completes" {
    completes zsh
}

@test "fish completes" {
    completes fish
}

@test "completion offers the names that the program lists" {
    diff <(offered '') <(all_commands)
    diff <(offered run --vary '') <("$SPECTAX" factors --json | jq -r '.factors | keys_unsorted[]')
    diff <(offered run '') <("$SPECTAX" workloads --json | jq -r '.workloads | keys_unsorted[]')
    diff <(offered read '') <("$SPECTAX" read --json | jq -r '.readers | keys_unsorted[]')
    for option in "status --format" "report --format" "run --accel" "run --output"; do
        read -ra words <<<"$option"
        spectax_exits 2 "${words[@]}" xxxxxxxx
        accepted=$(sed -n 's/.*xxxxxxxx.* one of:\? //p' <<<"$stderr" | tr -cs '[:lower:]' '\n' | grep -vx or)
        diff <(offered "${words[@]}" '' | sort) <(sort <<<"$accepted")
    done
}

@test "completion survives lines that make no sense" {
    for line in "" "--" "help" "help --" "nosuch x" "run --vary =" "run --vary=,=," "run --nosuch=" \
        "run --guest=" "report --baseline ,,=" "--json" "- - -"; do
        read -ra words <<<"$line"
        spectax_exits 0 --complete "${words[@]}"
        [[ ${lines[0]} =~ ^(words|list|files)$ && -z $stderr ]]
    done
}

@test "the source tarball is the same each time, and has the package's version" {
    [[ -e $ROOT/.git ]] || skip "not a git checkout"
    first=$("$ROOT/scripts/make-tarball" first)
    cmp "$first" "$("$ROOT/scripts/make-tarball" second)"
    version=$("$SPECTAX" --version | cut -d' ' -f2)
    contains "$(tar -xOf "$first" "spectax-$version/debian/changelog" | head -n1)" "spectax ($version)"
}

@test "the static binary measures in a root that holds nothing else" {
    [[ -x $ROOT/build-static/spectax ]] || skip "run make static first"
    local private=(unshare --mount --propagation private --pid --fork --kill-child)
    ((EUID == 0)) || private+=(--map-root-user)
    "${private[@]}" --mount-proc true || skip "namespaces are not allowed here"
    mkdir -p bare/{proc,dev,tmp}
    touch bare/dev/null
    cp "$ROOT/build-static/spectax" bare/
    in_bare_root() {
        PATH=$PATH:/usr/sbin run --separate-stderr "${private[@]}" sh -ec 'mount -t proc proc bare/proc
            mount --bind /dev/null bare/dev/null; exec env -i "$(command -v chroot)" bare /spectax "$@"' sh "$@"
        echo "$stderr"
    }
    in_bare_root run --json --runs 2 -o /result syscall
    holds '.complete and .cells[0].metrics.calls_per_second.center > 0'
    in_bare_root workloads pgbench
    diff - "$ROOT/recipes/pgbench.yaml" <<<"$output"
}

@test "a build notices programs and libraries that were installed or removed since the last one" {
    mkdir bin pc
    export PATH=$PWD/bin:$PWD/out:$PATH PKG_CONFIG_PATH=$PWD/pc
    cat >meson.build <<<"project('p')
        message('tool', find_program('late-tool', required: false).found())
        message('library', dependency('late-library', method: 'pkg-config', required: false).found())"
    run -0 "$ROOT/scripts/build" out all
    prints 'tool false'
    run -0 "$ROOT/scripts/build" out all
    lacks "$output" 'tool false'
    cp /bin/true bin/late-tool
    run -0 "$ROOT/scripts/build" out all
    prints 'tool true'
    printf 'Name: late\nDescription: late\nVersion: 1\n' >pc/late-library.pc
    run -0 "$ROOT/scripts/build" out all
    prints 'library true'
    rm pc/late-library.pc
    run -0 "$ROOT/scripts/build" out all
    prints 'library false'
}

@test "every make target builds through that check" {
    run -1 grep -E '^\s.*\b(ninja|meson)\b' <(sed '/^uninstall:/,/^$/d' "$ROOT/Makefile")
}
