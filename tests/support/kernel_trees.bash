# shellcheck shell=bash disable=SC2034
# Debian's x86-64 kernel, as an image and as a build tree.

AMD64=debian:linux-image-amd64
LINUX_7=debian:linux-image-amd64/trixie-backports

# Sets $IMAGE and $MODULES to those of Debian's kernel.
find_kernel() {
    [[ -d $XDG_CACHE_HOME/spectax/kernels/${AMD64#*:} ]] ||
        spectax_exits 0 run --guest --accel tcg --kernel $AMD64 --runs 1 syscall
    IMAGE=$(echo "$XDG_CACHE_HOME/spectax/kernels/${AMD64#*:}"/boot/vmlinuz-*)
    MODULES=$(dirname "$(find "${IMAGE%/boot/*}" -name modules.builtin)")
}

# Lays that kernel out as `make` leaves it, in ./$1, without the modules that match $2.
make_build_tree() {
    find_kernel
    mkdir -p "$1/arch/x86/boot"
    cp "$IMAGE" "$1/arch/x86/boot/bzImage"
    grep -vE "$2" "$MODULES/modules.builtin" >"$1/modules.builtin"
    (cd "$MODULES" && find kernel -name '*.ko*') | grep -E 'virtio|9p|fs/|crc' | grep -vE "$2" |
        while read -r module; do
            name=$(basename "${module%.ko*}")
            ln -s "$MODULES/$module" "$1/$name.ko"
            echo "$name.o"
        done >"$1/modules.order"
}
