#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# spectax itself, cross-built for arm64, in an emulated arm64 guest.

load ../support/common

BUILD=${SPECTAX_TEST_CACHE:-$ROOT/build/cache}/arm64

# Debian's arm64 libraries, through an apt state of their own.
fetch_libraries() {
    local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache"
        -o Dir::State::status=/dev/null -o APT::Architecture=arm64 -o APT::Architectures::=arm64
        -o APT::Sandbox::User="$(id -un)")
    mkdir -p lists/partial cache/archives/partial
    "${apt[@]}" update || true
    # shellcheck disable=SC2046
    "${apt[@]}" download $(sed -n 's/^build //p' "$ROOT/scripts/packages.txt" | grep -oE '\S+-dev' | grep -vx libc6-dev)
    for package in *.deb; do
        dpkg-deb -x "$package" libraries
    done
    # Their targets are in other packages, and the link must be static anyway.
    find libraries -name '*.so' -delete
}

setup_file() {
    mkdir -p "$BUILD"
    cd "$BUILD" || return
    [[ -d libraries ]] || fetch_libraries
    cat >cross.ini <<END
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
[built-in options]
c_args = ['-isystem', '$PWD/libraries/usr/include']
c_link_args = ['-L$PWD/libraries/usr/lib/aarch64-linux-gnu']
[properties]
sys_root = '$PWD/libraries'
pkg_config_libdir = '$PWD/libraries/usr/lib/aarch64-linux-gnu/pkgconfig'
needs_exe_wrapper = true
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    [[ -f build/build.ninja ]] || meson setup --cross-file cross.ini -Dwerror=true -Dtests=disabled \
        -Dman=disabled -Ddebug=false build "$ROOT"
    ninja -C build spectax-static
}

# in_guest MODEL ARGUMENT...: leaves the JSON of the guest's spectax in $output.
in_guest() {
    spectax_exits 0 run --guest --kernel debian:linux-image-arm64 --guest-cpu "$1" --runs 1 --warmup 0 \
        --output inherit -- "$BUILD/build/spectax-static" "$2" --json "${@:3}"
    output=$(sed -n '/^{/,/^}/p' <<<"$output")
}

@test "status reads an arm64 kernel, and knows that it is emulated" {
    in_guest a64fx status
    holds '.arch == "aarch64" and .vulnerabilities.meltdown.state == "mitigated" and (.mechanisms | any(. == "pti"))'
    holds '.virtual and (.hypervisor | contains("emulator"))'
}

@test "run compares two sizes of work, and reads the CPU's cycle counter if asked" {
    SPECTAX_COUNTERS=on in_guest cortex-a72 run --vary calls=50000,200000 --runs 3 syscall
    holds '.complete and .basis == "emulated"'
    holds '.counters | map(.counts | .cycles_user + .cycles_kernel) | .[0] > 1e6 and .[1] > 2 * .[0]'
    in_guest cortex-a72 run --runs 1 syscall
    holds '.complete and .counters == null'
}

@test "estimate counts the calls, and says that PTI has no price before a calibration" {
    in_guest a64fx estimate --param calls=50000 syscall
    # The workload warms up with 1,000 calls.
    holds '.emulated and (.top_syscalls[0] | .name == "getuid" and .count == 51000)'
    holds '.total.is_floor and .not_estimated == ["pti"]'
}
