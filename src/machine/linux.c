/* Linux: a machine as /proc and /sys describe it. */
#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/system.h"

static void take_snapshot(struct snapshot *snapshot)
{
    SCOPED(strlist) paths = {0};

    for (const char *const *pattern = snapshot_patterns; *pattern; pattern++)
        machine_glob(*pattern, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *path = machine_path(paths.items[i]);
        SCOPED(buffer) content = {0};

        if (!file_read(path, (size_t)8 << 20, &content)) {
            strlist_add(&snapshot->unread_reasons, strerror(errno));
            strlist_add(&snapshot->unread_paths, paths.items[i]);
            buffer_truncate(&content, 0);
        }
        snapshot_add(snapshot, paths.items[i], buffer_text(&content));
    }
}

static char *cpu_field(const char *cpuinfo, const char *name)
{
    OWNED_MEMORY char *value = text_field(cpuinfo, name);

    return text_printable(value ?: "");
}

static size_t count_cpus(const char *cpuinfo)
{
    size_t count = text_after(cpuinfo, "processor") != NULL;

    for (const char *at = cpuinfo; (at = strstr(at, "\nprocessor")); at++)
        count++;
    return count;
}

static bool has_mixed_cores(const struct snapshot *snapshot)
{
    long least = 0;
    long most = 0;

    for (size_t i = 0; i < snapshot->paths.count; i++) {
        if (!text_ends_with(snapshot->paths.items[i], "/cpu_capacity"))
            continue;
        long capacity = strtol(snapshot->contents.items[i], NULL, 10);
        least = !least || capacity < least ? capacity : least;
        most = capacity > most ? capacity : most;
    }
    /* Cores of one type differ by a few percent where some may boost higher. */
    return least < most - most / 10 || *snapshot_get(snapshot, "/sys/devices/cpu_atom/cpus");
}

static bool has_smt(const struct snapshot *snapshot, const char *cpuinfo)
{
    const char *active = snapshot_get(snapshot, "/sys/devices/system/cpu/smt/active");
    OWNED_MEMORY char *threads = cpu_field(cpuinfo, "siblings");
    OWNED_MEMORY char *cores = cpu_field(cpuinfo, "cpu cores");

    /* Kernels before 4.19 have no file for it. */
    return *active ? text_equal(active, "1") : strtol(threads, NULL, 10) > strtol(cores, NULL, 10);
}

/* arm64 gives numbers in place of a name. */
static char *name_cpu(const char *cpuinfo)
{
    OWNED_MEMORY char *name = cpu_field(cpuinfo, "model name");
    OWNED_MEMORY char *maker = cpu_field(cpuinfo, "CPU implementer");
    OWNED_MEMORY char *part = cpu_field(cpuinfo, "CPU part");

    if (*name)
        return TAKE(name);
    return *part ? xformat("Arm implementer %s part %s", maker, part) : cpu_field(cpuinfo, "cpu");
}

static void read_vulnerabilities(const struct snapshot *snapshot, struct machine *machine)
{
    for (size_t i = 0; i < snapshot->paths.count; i++) {
        const char *name = text_after(snapshot->paths.items[i], VULNERABILITIES_DIRECTORY);
        if (!name)
            continue;

        size_t unread = strlist_find(&snapshot->unread_paths, snapshot->paths.items[i]);
        struct vulnerability *one =
            machine_add(machine, name, snapshot->contents.items[i], SOURCE_KERNEL);
        if (unread != NOT_FOUND)
            one->reason =
                xformat("its file cannot be read: %s", snapshot->unread_reasons.items[unread]);
        else if (!*one->raw)
            one->reason = xstrdup("its file is empty");
    }
}

/* Unlike a paste's, these flags are complete, so one that is missing is a fact too. */
static void add_features(const struct snapshot *snapshot, const char *flags,
                         struct machine *machine)
{
    const char *control = snapshot_get(snapshot, "/sys/devices/system/cpu/smt/control");
    const unsigned shown =
        CPU_IBRS | CPU_EIBRS | CPU_IBPB | CPU_STIBP | CPU_SSBD | CPU_MD_CLEAR | CPU_FLUSH_L1D;

    machine_add_flags(machine, flags);
    if (*flags)
        machine->features_absent = shown & ~machine->features_present;
    if (machine->smt || text_equal(control, "off"))
        machine->features_present |= CPU_SIBLINGS;
    else if (text_equal(control, "notsupported"))
        machine->features_absent |= CPU_SIBLINGS;
}

static void describe(const struct snapshot *snapshot, struct machine *machine)
{
    const char *cpuinfo = snapshot_get(snapshot, "/proc/cpuinfo");
    OWNED_MEMORY char *flags = cpu_field(cpuinfo, "flags");
    OWNED_MEMORY char *family = cpu_field(cpuinfo, "cpu family");

    *machine = (struct machine){
        .cpu = name_cpu(cpuinfo),
        .microcode = cpu_field(cpuinfo, "microcode"),
        .kernel = text_printable(snapshot_get(snapshot, "/proc/sys/kernel/osrelease")),
        .arch = text_printable(snapshot_get(snapshot, "/proc/sys/kernel/arch")),
        .boot_params = catalog_filter_boot_line(snapshot_get(snapshot, "/proc/cmdline")),
        .hypervisor = xstrdup(""),
        .cpu_count = count_cpus(cpuinfo),
        .smt = has_smt(snapshot, cpuinfo),
        .mixed_cores = has_mixed_cores(snapshot),
        .smt_known = !snapshot->is_partial || strstr(cpuinfo, "siblings") ||
                     *snapshot_get(snapshot, "/sys/devices/system/cpu/smt/active"),
        .virtual_known = *flags != '\0',
        .pcid_known = *flags != '\0',
        .boot_known = !snapshot->is_partial || *snapshot_get(snapshot, "/proc/cmdline"),
    };
    add_features(snapshot, flags, machine);
    machine_add_family(machine, family);
    read_vulnerabilities(snapshot, machine);
    machine_settle(machine);
}

static char *command_line(void)
{
    return machine_read("/proc/cmdline");
}

static struct cpu_ticks cpu_ticks(void)
{
    OWNED_MEMORY char *text = machine_read("/proc/stat");

    return proc_parse_cpu_ticks(text);
}

const struct os os_linux = {
    .id = OS_LINUX,
    .name = "Linux",
    .has_command_line = true,
    .knob_settings = catalog_knob_settings,
    .facts[FACT_RELEASE] = "/proc/sys/kernel/osrelease",
    .facts[FACT_BOOT_ID] = "/proc/sys/kernel/random/boot_id",
    .facts[FACT_LOAD] = "/proc/loadavg",
    .facts[FACT_CLOCK_SOURCE] = "/sys/devices/system/clocksource/clocksource0/current_clocksource",
    .read = machine_read,
    .command_line = command_line,
    .cpu_ticks = cpu_ticks,
    .take_snapshot = take_snapshot,
    .describe = describe,
};
