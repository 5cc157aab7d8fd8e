/* FreeBSD: a machine as its sysctls describe it. */
#include <stdlib.h>

#include "base/text.h"
#include "catalog/knob_switches.h"
#include "machine/system.h"
#include "platform/sysctl.h"

#define MDS_STATE "hw.mds_disable_state"
#define TAA_STATE "machdep.mitigations.taa.state"

static const char *const facts[] = {
    "kern.ostype",   "kern.osrelease",
    "kern.vm_guest", "kern.smp.threads_per_core",
    "hw.model",      "hw.machine",
    "hw.ncpu",       "vm.pmap.pcid_enabled",
    MD_CLEAR_NAME,   NULL,
};

/* What the kernel is really doing. The sysctls that request a state do not prove it. */
static const char *const states[] = {
    "vm.pmap.pti",
    "hw.ibrs_active",
    "machdep.mitigations.flush_rsb_ctxsw",
    MDS_STATE,
    "hw.spec_store_bypass_disable_active",
    TAA_STATE,
    "machdep.mitigations.rngds.state",
    NULL,
};

static void take(const char *const *names, struct snapshot *snapshot)
{
    for (; *names; names++) {
        OWNED_MEMORY char *path = xformat(SYSCTL_DIRECTORY "%s", *names);
        OWNED_MEMORY char *value = machine_sysctl(*names);

        if (value)
            snapshot_add(snapshot, path, value);
    }
}

static char *command_line(void)
{
    OWNED_MEMORY char *pti = machine_kenv("vm.pmap.pti");
    OWNED_MEMORY char *trial = machine_kenv("spectax.trial");
    SCOPED(strlist) parameters = {0};

    if (pti)
        strlist_add(&parameters, strtol(pti, NULL, 0) ? "pti=on" : "pti=off");
    if (trial)
        strlist_format(&parameters, "spectax.trial=%s", trial);
    return strlist_join(&parameters, " ");
}

static void take_snapshot(struct snapshot *snapshot)
{
    OWNED_MEMORY char *line = command_line();

    take(facts, snapshot);
    take(states, snapshot);
    snapshot_add(snapshot, "/proc/cmdline", line);
}

static const char *get(const struct snapshot *snapshot, const char *name)
{
    OWNED_MEMORY char *path = xformat(SYSCTL_DIRECTORY "%s", name);

    return snapshot_get(snapshot, path);
}

/* The kernel says VERW whenever it was told to, also where that clears nothing. */
static const char *why_verw_is_ineffective(const struct snapshot *snapshot)
{
    if (text_equal(get(snapshot, MDS_STATE), "inactive"))
        return "hw.mds_disable has since turned VERW off";
    if (text_equal(get(snapshot, MDS_STATE), "VERW") &&
        !text_equal(get(snapshot, MD_CLEAR_NAME), "1"))
        return "the CPU does not report MD_CLEAR, without which VERW clears nothing";
    return NULL;
}

static void add_state(const struct snapshot *snapshot, const char *name, struct machine *machine)
{
    OWNED_MEMORY char *value = text_printable(get(snapshot, name));
    const char *doubt = text_equal(value, "VERW") ? why_verw_is_ineffective(snapshot) : NULL;

    if (doubt) {
        OWNED_MEMORY char *raw = xformat("%s=%s", name, value);
        const char *subject = text_equal(name, TAA_STATE) ? "tsx_async_abort" : "mds";

        machine_add(machine, subject, raw, SOURCE_KNOB)->reason = xstrdup(doubt);
    } else if (*value) {
        machine_add_knob(machine, name, value);
    }
}

static void describe(const struct snapshot *snapshot, struct machine *machine)
{
    const char *guest = get(snapshot, "kern.vm_guest");
    const char *arch = get(snapshot, "hw.machine");
    const char *threads = get(snapshot, "kern.smp.threads_per_core");
    const char *pcid = get(snapshot, "vm.pmap.pcid_enabled");
    bool virtual = *guest && !text_equal(guest, "none");

    *machine = (struct machine){
        .os = OS_FREEBSD,
        .cpu = text_printable(get(snapshot, "hw.model")),
        .microcode = xstrdup(""),
        .kernel = text_printable(get(snapshot, "kern.osrelease")),
        .arch = text_printable(text_equal(arch, "amd64") ? "x86_64" : arch),
        .boot_params = catalog_filter_boot_line(snapshot_get(snapshot, "/proc/cmdline")),
        .hypervisor = text_printable(virtual && !text_equal(guest, "generic") ? guest : ""),
        .cpu_count = strtoul(get(snapshot, "hw.ncpu"), NULL, 10),
        .smt = strtol(threads, NULL, 10) > 1,
        .smt_known = *threads != '\0',
        .virtual = virtual,
        .virtual_known = *guest != '\0',
        .pcid = text_equal(pcid, "1"),
        .pcid_known = *pcid != '\0',
    };
    for (const char *const *name = states; *name; name++)
        add_state(snapshot, *name, machine);
    machine_settle(machine);
}

/* The columns are user, nice, system, interrupt and idle. */
static struct cpu_ticks cpu_ticks(void)
{
    OWNED_MEMORY char *text = machine_sysctl("kern.cp_time") ?: xstrdup("");
    char *next = text;
    struct cpu_ticks ticks = {0};

    for (int column = 0; column < 4; column++)
        ticks.busy += strtod(next, &next);
    ticks.idle = strtod(next, NULL);
    return ticks;
}

const struct os os_freebsd = {
    .id = OS_FREEBSD,
    .name = "FreeBSD",
    .knob_settings = catalog_sysctl_settings,
    .facts[FACT_RELEASE] = "kern.osrelease",
    .facts[FACT_BOOT_ID] = "kern.boot_id",
    .facts[FACT_LOAD] = "vm.loadavg",
    .facts[FACT_CLOCK_SOURCE] = "kern.timecounter.hardware",
    .read = machine_sysctl,
    .command_line = command_line,
    .cpu_ticks = cpu_ticks,
    .take_snapshot = take_snapshot,
    .describe = describe,
};
