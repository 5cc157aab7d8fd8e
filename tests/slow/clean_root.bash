# shellcheck shell=bash
# A minimal Debian in a folder, as a new user's machine. Its mounts and processes live in private
# namespaces, so none is seen outside and none outlives the command.

isolated() {
    unshare --mount --propagation private --pid --fork --kill-child "$@"
}

# Prints this machine's Debian sources, or only those with the given label, as "URI SUITE".
debian_sources() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' ${1:+"Label: $1"} | sort -u
}

debian_mirror() {
    debian_sources Debian | awk '{ print $1; exit }' | grep . ||
        { echo "apt knows no Debian mirror; run apt-get update" >&2 && return 1; }
}

# How this machine reaches its mirror, which may be a proxy or a snapshot.
copy_apt_settings() {
    apt-config dump | grep -iE '^Acquire::(.*Proxy|Check-)' >"$1/etc/apt/apt.conf.d/mirror" || true
}

# make_clean_root FOLDER [SUITE]: this machine's suite by default.
make_clean_root() {
    local root=$1 own suite mirror
    own=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    suite=${2:-$own}
    mirror=$(debian_mirror) || return

    isolated debootstrap --variant=minbase "$suite" "$root" "$mirror" >"$root.log" || {
        tail "$root.log"
        return 1
    }
    # A new apt may have been given its sources in this directory.
    rm -f "$root"/etc/apt/sources.list.d/*
    if [[ $suite == "$own" ]]; then debian_sources; else echo "$mirror $suite"; fi |
    sed 's/.*/deb & main/' >"$root/etc/apt/sources.list"
    copy_apt_settings "$root"
    cp /etc/hosts "$root/etc/hosts"
    # It shares this machine's network, so a package must not start its server.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    inside "$root" 'apt-get update -qq && useradd --create-home user'
}

# inside ROOT SCRIPT: runs it as root, with a login's environment.
inside() {
    # shellcheck disable=SC2016
    isolated sh -ec '
        mount --bind "$1" "$1"
        mount -t proc proc "$1/proc"
        mount -t sysfs -o ro sysfs "$1/sys"
        mount -t tmpfs tmpfs "$1/dev/shm"
        mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
        chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 \
            DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} bash -ec "$2"
    ' sh "$@"
}
