#include "machine/system.h"

#include <errno.h>
#include <sys/utsname.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "base/text.h"
#include "platform/sysctl.h"

static const struct os *const systems[] = {[OS_LINUX] = &os_linux, [OS_FREEBSD] = &os_freebsd};

const struct os *machine_os(const struct machine *machine)
{
    return systems[machine->os];
}

const struct os *os_named(const char *name)
{
    for (size_t i = 0; i < COUNT(systems); i++)
        if (text_equal(systems[i]->name, name))
            return systems[i];
    return &os_linux;
}

const struct os *os_here(void)
{
    if (!machine_is_stand_in())
        return platform_is_freebsd ? &os_freebsd : &os_linux;

    int saved = errno;
    OWNED_MEMORY char *type = machine_sysctl("kern.ostype");
    errno = saved;
    return type ? &os_freebsd : &os_linux;
}

char *os_read(enum os_fact fact)
{
    const struct os *os = os_here();

    return os->read(os->facts[fact]) ?: xstrdup("");
}

bool machine_require_linux(const char *what, struct error *err)
{
    return os_here() == &os_linux || fail(err, ERROR_UNAVAILABLE, "%s is Linux-only", what);
}

void snapshot_take(struct snapshot *snapshot)
{
    snapshot->stand_in = machine_is_stand_in();
    os_here()->take_snapshot(snapshot);
}

void machine_describe(const struct snapshot *snapshot, struct machine *machine)
{
    os_named(snapshot_get(snapshot, SYSCTL_DIRECTORY "kern.ostype"))->describe(snapshot, machine);
    machine->stand_in = snapshot->stand_in;
}

static const char *name_hypervisor(void)
{
#if defined(__x86_64__) || defined(__i386__)
    static const struct {
        const char *signature;
        const char *name;
    } hypervisors[] = {
        {"KVMKVMKVM", "KVM"},           {"TCGTCGTCGTCG", HYPERVISOR_EMULATOR},
        {"Microsoft Hv", "Microsoft"},  {"VMwareVMware", "VMware"},
        {"XenVMMXenVMM", "Xen"},        {"bhyve bhyve", "bhyve"},
        {"VBoxVBoxVBox", "VirtualBox"},
    };
    unsigned highest_leaf;
    unsigned signature[4] = {0};

    __cpuid(0x40000000, highest_leaf, signature[0], signature[1], signature[2]);
    for (size_t i = 0; i < COUNT(hypervisors) && highest_leaf; i++)
        if (text_after((const char *)signature, hypervisors[i].signature))
            return hypervisors[i].name;
#endif
    return "";
}

/* arm64 has no flag for it. Under a hypervisor the cores are generic, and an emulator names its
 * model. */
static void detect_arm_guest(struct machine *machine)
{
    OWNED_MEMORY char *board = machine_read("/sys/firmware/devicetree/base/compatible");
    OWNED_MEMORY char *core = machine_read("/sys/firmware/devicetree/base/cpus/cpu@0/compatible");

    if (!text_equal(board, "linux,dummy-virt"))
        return;
    machine->virtual = machine->virtual_known = true;
    if (*core && !text_after(core, "arm,arm"))
        memory_replace(&machine->hypervisor, xstrdup(HYPERVISOR_EMULATOR));
}

void machine_describe_this(struct machine *machine)
{
    SCOPED(snapshot) snapshot = {0};
    struct utsname names;

    snapshot_take(&snapshot);
    machine_describe(&snapshot, machine);
    /* Kernels before 6.1 have no file for it. */
    if (!*machine->arch && uname(&names) == 0)
        memory_replace(&machine->arch, xstrdup(names.machine));
    /* The name comes from the real CPU, so it does not apply to a stand-in root. */
    if (machine->virtual && !machine->stand_in)
        memory_replace(&machine->hypervisor, xstrdup(name_hypervisor()));
    detect_arm_guest(machine);
}
