#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# More kernels and longer runs than `make check` has time for. It needs Debian 12's packages.

load ../support/common
load ../support/kernel_trees

GUEST=(--guest --accel tcg)

@test "with no kernel at hand, Debian's is fetched once, and it says so" {
    stand_in /proc/sys/kernel/arch x86_64
    export XDG_CACHE_HOME=$PWD/cache
    spectax_exits 0 run "${GUEST[@]}" --runs 1 syscall
    says "fetching Debian's linux-image-amd64"
    spectax_exits 0 run "${GUEST[@]}" --runs 1 syscall
    lacks "$stderr" fetching
}

@test "pti makes a staged find worse" {
    spectax_exits 0 run --json "${GUEST[@]}" --vary pti --runs 4 --stage /usr/include \
        -- find /usr/include -name x
    holds '(.cells | all(.verified)) and .effects[0].verdict == "worse"'
}

@test "Linux 6.12, whose modules are compressed, skips pti=on under mitigations=off" {
    mkdir data
    spectax_exits 0 run --json "${GUEST[@]}" --kernel debian:linux-image-6.12-amd64 --runs 1 \
        --stage data --vary mitigations --vary pti syscall
    holds '.cells | length == 3 and all(.verified and (.evidence.kernel | startswith("6.12")))'
    holds '.skipped | map(.levels) == [{mitigations: "off", pti: "on"}]'
}

@test "6.1 and 6.12 are compared" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 3 \
        --vary kernel=debian:linux-image-amd64,debian:linux-image-6.12-amd64 syscall
    holds '.cells | all(.verified) and map(.evidence.kernel | test("^6[.]12")) == [false, true]'
    holds '.effects[0] | .factor == "kernel" and .low < .high'
}

@test "32-bit PAE and 64-bit kernels give one table" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 2 --vary pti --param mode=process,thread \
        --param kernel=debian:linux-image-686-pae,debian:linux-image-amd64 \
        --param groups=20 --param loops=1 messaging
    holds '.cells | length == 8 and all(.verified)'
}

@test "each ranks pti first" {
    spectax_exits 0 run --json "${GUEST[@]}" --guest-cpu Haswell --vary each --runs 3 syscall
    holds '.ranking[0] | .mechanism == "pti" and .low > 0'
}

@test "an EPYC switches its own mechanisms, and ssbd for all" {
    for factor in retbleed=off,unret safe-ret ssbd=none,all; do
        spectax_exits 0 run --json "${GUEST[@]}" --guest-cpu EPYC --runs 1 --vary "$factor" syscall
        holds '.cells | length == 2 and all(.verified)'
    done
}

@test "attack vectors are skipped on a kernel that does not know them" {
    spectax_exits 0 run --json "${GUEST[@]}" --kernel debian:linux-image-amd64 --runs 1 \
        --vary 'mitigations=off,auto\,nosmt,no_user_kernel' syscall
    holds '(.cells | map(.evidence.smt) == [true, false]) and (.skipped[0].reason | contains("6.17"))'
}

@test "a kernel that hangs is tried twice, and shows where it stopped" {
    spectax_exits 0 run --json "${GUEST[@]}" --runs 1 --boot-timeout 20s \
        --param 'cmdline=default,rdinit=/none root=/dev/vdz rootwait' syscall
    holds '.skipped[0].reason | contains("hangs") and contains("Waiting for root device")'
}

@test "a .deb is a kernel, and a cloud one runs a command" {
    export XDG_CACHE_HOME=$PWD/cache
    apt-get download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')"
    spectax_exits 0 run "${GUEST[@]}" --kernel ./*.deb --runs 1 --output inherit -- uname -r
    prints $'cloud-amd64\n'
    spectax_exits 3 run "${GUEST[@]}" --kernel debian:linux-image-none syscall
    says "offer no linux-image-none"
}

@test "Linux 7 comes from another suite, or from the three packages that it is split into" {
    export XDG_CACHE_HOME=$PWD/cache
    mkdir debs
    # It keeps the files that spectax unpacks.
    add_program bin/dpkg-deb "cp -n \"\$2\" '$PWD/debs'; exec /usr/bin/dpkg-deb \"\$@\""
    before=$(cksum /etc/apt/sources.list.d/* /var/lib/apt/lists/*Release)
    PATH=$PWD/bin:$PATH spectax_exits 0 run "${GUEST[@]}" --kernel "$LINUX_7" --runs 1 --output inherit -- uname -r
    [[ ${lines[0]} == 7.* && $(cksum /etc/apt/sources.list.d/* /var/lib/apt/lists/*Release) == "$before" ]]
    spectax_exits 0 run "${GUEST[@]}" --kernel debs/linux-image-7*.deb --runs 1 -- true
    mv debs/linux-image-7*.deb .
    spectax_exits 2 run "${GUEST[@]}" --kernel ./linux-image-7*.deb syscall
    says 'put their files beside it'
    spectax_exits 3 run "${GUEST[@]}" --kernel debian:linux-image-amd64/nowhere syscall
    says "cannot read Debian's suite nowhere"
}

@test "a boot that stays silent is tried once more" {
    start_spectax run "${GUEST[@]}" --runs 1 syscall
    eventually pgrep -P "$PID" qemu >qemu.pid
    kill -STOP "$(cat qemu.pid)"
    await_spectax 0
    says "once more"
}

@test "factors --guest boots each level" {
    spectax_exits 0 factors --json "${GUEST[@]}"
    holds '.factors | map_values(.available) | .pti and .verw and .smt and (.ssbd or .ibrs | not)'
}

@test "the tour measures ssbd where a process may switch it" {
    spectax_exits 0 run "${GUEST[@]}" --guest-cpu EPYC --runs 1 --warmup 0 --output inherit -- \
        sh -c '"$0" --json 2>/dev/null | tr -d "\n"; echo' "$SPECTAX"
    output=${lines[0]}
    holds '.basis == "emulated"'
    holds '.costs | length == 2 and all(.complete and .effects[0].factor == "ssbd")'
}
