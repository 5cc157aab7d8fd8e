#include "venue/guest/target.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "catalog/mechanisms.h"
#include "machine/snapshot.h"
#include "venue/venue.h"

/*
 * ACPI's routing of interrupt lines, which virtio never uses, only takes time. The two timer checks
 * misfire when the host is busy, and would leave one boot a slower clock.
 * One emulator serves both word sizes, so that their costs compare. Linux enables PTI on its CPU
 * model.
 */
#define X86 \
    .arch = ARCH_X86, .qemu = "qemu-system-x86_64", .qemu_package = "qemu-system-x86", \
    .machine = "pc", .emulated_cpu = "Haswell", \
    .boot_line = "console=ttyS0 acpi=noirq tsc=reliable no_timer_check", \
    .early_console = "earlyprintk=ttyS0"

const struct target target_amd64 = {
    X86,
    .name = "amd64",
    .uname = "x86_64",
    .elf_machine = EM_X86_64,
    .agent = agent_image,
    .agent_end = agent_image_end,
};

const struct target target_i386 = {
    X86,
    .name = "i386",
    .uname = "i686",
    .elf_machine = EM_386,
    .compiler_packages = "gcc-i686-linux-gnu libc6-dev-i386-cross",
    .agent = agent_image_i386,
    .agent_end = agent_image_i386_end,
};

const struct target target_arm64 = {
    .name = "arm64",
    .uname = "aarch64",
    .arch = ARCH_ARM64,
    .elf_machine = EM_AARCH64,
    .qemu = "qemu-system-aarch64",
    .qemu_package = "qemu-system-arm",
    /* The only model that Linux considers affected by Meltdown. It panics without GICv3. */
    .machine = "virt,gic-version=3",
    .emulated_cpu = "a64fx",
    .boot_line = "console=ttyAMA0",
    .early_console = "earlycon",
    .compiler_packages = "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
    .agent = agent_image_arm64,
    .agent_end = agent_image_arm64_end,
};

static const struct target *const targets[] = {&target_amd64, &target_i386, &target_arm64};

const struct target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT(targets); i++)
        if (text_equal(targets[i]->name, name))
            return targets[i];
    return NULL;
}

char *target_find_qemu(const struct target *target, struct error *err)
{
    OWNED_MEMORY char *rhel = machine_path("/usr/libexec/qemu-kvm");
    char *path = child_find_tool(target->qemu, target->qemu_package, err);

    if (path || target->arch != ARCH_X86 || access(rhel, X_OK) < 0)
        return path;
    *err = (struct error){0};
    return TAKE(rhel);
}

bool guest_has_qemu(void)
{
    OWNED_MEMORY char *path = target_find_qemu(&target_amd64, &(struct error){0});

    return path != NULL;
}

bool target_has_9p(const struct target *target)
{
    OWNED_MEMORY char *path = target_find_qemu(target, &(struct error){0});
    SCOPED(buffer) devices = {0};

    return path &&
           child_run_tool(&(struct tool){.argv = LIST(target->qemu, "-device", "help"),
                                         .path = path,
                                         .output = &devices},
                          &(struct error){0}) &&
           strstr(buffer_text(&devices), "virtio-9p-pci");
}

bool target_check(const struct target *target, struct error *err)
{
    if (target->agent == target->agent_end) {
        error_hint(err, "install %s, then rebuild spectax", target->compiler_packages);
        return fail(err, ERROR_UNAVAILABLE,
                    "this spectax was built without %s, which %s guests need",
                    target->compiler_packages, target->name);
    }

    OWNED_MEMORY char *path = target_find_qemu(target, err);
    return path || fail_within(err, "--guest needs QEMU");
}

bool target_check_program(const struct target *target, const char *path, struct error *err)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf32_Ehdr header;

    if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine == target->elf_machine ||
        (target == &target_amd64 && header.e_machine == EM_386))
        return true;
    error_hint(err, "such a guest runs the built-in workloads and static programs built for it");
    return fail(err, ERROR_UNAVAILABLE,
                "%s is not a program for %s, which this kernel is built for", path, target->name);
}
