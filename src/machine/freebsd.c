#include "machine/freebsd.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/factors.h"
#include "machine/knobs.h"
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

/* The requests beside them prove nothing. */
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
        OWNED_MEMORY char *path = xformat(SYSCTL_FOLDER "%s", *names);
        OWNED_MEMORY char *value = machine_sysctl(*names);

        if (value)
            snapshot_add(snapshot, path, value);
    }
}

void freebsd_take_snapshot(struct snapshot *snapshot)
{
    OWNED_MEMORY char *line = machine_boot_line();

    take(facts, snapshot);
    take(states, snapshot);
    snapshot_add(snapshot, "/proc/cmdline", line);
}

static const char *get(const struct snapshot *snapshot, const char *name)
{
    OWNED_MEMORY char *path = xformat(SYSCTL_FOLDER "%s", name);

    return snapshot_get(snapshot, path);
}

bool freebsd_is_in(const struct snapshot *snapshot)
{
    return *get(snapshot, "kern.ostype") != '\0';
}

/* The kernel says VERW whenever it was told to, also where that clears nothing. */
static const char *doubt_verw(const struct snapshot *snapshot)
{
    if (text_equal(get(snapshot, MDS_STATE), "inactive"))
        return "hw.mds_disable has turned VERW off since";
    if (text_equal(get(snapshot, MDS_STATE), "VERW") &&
        !text_equal(get(snapshot, MD_CLEAR_NAME), "1"))
        return "the CPU does not report MD_CLEAR, without which VERW clears nothing";
    return NULL;
}

static void add_state(const struct snapshot *snapshot, const char *name, struct machine *machine)
{
    OWNED_MEMORY char *value = text_printable(get(snapshot, name));
    const char *doubt = text_equal(value, "VERW") ? doubt_verw(snapshot) : NULL;

    if (doubt) {
        OWNED_MEMORY char *raw = xformat("%s=%s", name, value);
        const char *subject = text_equal(name, TAA_STATE) ? "tsx_async_abort" : "mds";

        machine_add(machine, subject, raw, SOURCE_KNOB)->reason = xstrdup(doubt);
    } else if (*value) {
        machine_add_knob(machine, name, value);
    }
}

void freebsd_describe(const struct snapshot *snapshot, struct machine *machine)
{
    const char *guest = get(snapshot, "kern.vm_guest");
    const char *arch = get(snapshot, "hw.machine");
    const char *threads = get(snapshot, "kern.smp.threads_per_core");
    const char *pcid = get(snapshot, "vm.pmap.pcid_enabled");
    bool virtual = *guest && !text_equal(guest, "none");

    *machine = (struct machine){
        .freebsd = true,
        .cpu = text_printable(get(snapshot, "hw.model")),
        .microcode = xstrdup(""),
        .kernel = text_printable(get(snapshot, "kern.osrelease")),
        .arch = text_printable(text_equal(arch, "amd64") ? "x86_64" : arch),
        .boot_words = catalog_filter_boot_line(snapshot_get(snapshot, "/proc/cmdline")),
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
