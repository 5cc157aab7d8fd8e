#include "catalog/knob_switches.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "platform/sysctl.h"

#define CPUS "/sys/devices/system/cpu/"
#define DEBUGFS(file) \
    .name = (file), .role = ROLE_SWITCH, .place = "/sys/kernel/debug/x86/" file, \
    .purpose = "to write RHEL 7's debugfs file", \
    .missing = "only RHEL 7 kernels have it, with debugfs mounted"
#define SYSCTL(sysctl, its_role) \
    .name = (sysctl), .kind = KNOB_SYSCTL, .role = (its_role), .place = (sysctl), \
    .purpose = "to set the sysctl", \
    .missing = (its_role) == ROLE_SWITCH ? "FreeBSD has it on amd64" : NULL
#define GOVERNOR_SETTING(pattern) \
    .name = (pattern), .role = ROLE_DRAGGED, .place = CPUS pattern, .leader = "governor"

const struct knob catalog_knobs[] = {
    {DEBUGFS("pti_enabled")},
    /* Before retp_enabled, which most of its values move. */
    {DEBUGFS("ibrs_enabled")},
    /* On CPUs with Retbleed, late kernels take a 1 as a request for IBRS. */
    {DEBUGFS("retp_enabled"), .second_way_to_1 = "2"},
    {DEBUGFS("ibpb_enabled")},
    {DEBUGFS("ssbd_enabled")},
    {SYSCTL("hw.ibrs_disable", ROLE_SWITCH)},
    {SYSCTL("hw.ibrs_active", ROLE_PROOF)},
    {SYSCTL("hw.spec_store_bypass_disable", ROLE_SWITCH)},
    {SYSCTL("hw.spec_store_bypass_disable_active", ROLE_PROOF)},
    {SYSCTL("hw.mds_disable", ROLE_SWITCH)},
    {SYSCTL("hw.mds_disable_state", ROLE_PROOF)},
    {SYSCTL(MD_CLEAR_NAME, ROLE_PROOF)},
    {
        .name = "smt/control",
        .role = ROLE_SWITCH,
        .place = CPUS "smt/control",
        .purpose = "to switch it while the machine runs",
        .missing = "Linux has it since 4.19",
        .values_when_fixed = LIST("forceoff", "notsupported", "notimplemented"),
        .moves_cpus = true,
    },
    {.name = "smt/active", .role = ROLE_PROOF, .place = CPUS "smt/active"},
    {
        .name = "online",
        .role = ROLE_DRAGGED,
        .place = CPUS "cpu[0-9]*/online",
        .leader = "smt/control",
    },
    {.name = "cpuset", .kind = KNOB_CPUSET_CPUS, .role = ROLE_DRAGGED, .leader = "smt/control"},
    {
        .name = "cpuset tasks",
        .kind = KNOB_CPUSET_TASKS,
        .role = ROLE_DRAGGED,
        .leader = "smt/control",
        .is_unverifiable = true,
    },
    {
        .name = "governor",
        .role = ROLE_TUNING,
        .place = CPUS "cpu[0-9]*/cpufreq/scaling_governor",
        .tuned = "performance",
    },
    {.name = "no_turbo", .role = ROLE_TUNING, .place = CPUS "intel_pstate/no_turbo", .tuned = "1"},
    {.name = "boost", .role = ROLE_TUNING, .place = CPUS "cpufreq/boost", .tuned = "0"},
    /* A governor that is left forgets its settings. */
    {GOVERNOR_SETTING("cpufreq/ondemand/*")},
    {GOVERNOR_SETTING("cpufreq/conservative/*")},
    {GOVERNOR_SETTING("cpufreq/schedutil/*")},
    {GOVERNOR_SETTING("cpu[0-9]*/cpufreq/ondemand/*")},
    {GOVERNOR_SETTING("cpu[0-9]*/cpufreq/conservative/*")},
    {GOVERNOR_SETTING("cpu[0-9]*/cpufreq/schedutil/*")},
    {GOVERNOR_SETTING("cpu[0-9]*/cpufreq/scaling_setspeed")},
    {GOVERNOR_SETTING("cpu[0-9]*/cpufreq/energy_performance_preference")},
    {0},
};

#define LEVEL(name, level_name, file, written) \
    .factor = (name), .level = (level_name), .knob = (file), .value = (written)
#define NUMBER(name, written) LEVEL(name, written, name "_enabled", written), .is_knob_only = true

const struct knob_setting catalog_knob_settings[] = {
    {LEVEL("smt", "on", "smt/control", "on"), .like = "smt=on", .proof = "smt/active",
     .proof_start = "1"},
    {LEVEL("smt", "off", "smt/control", "off"), .like = "nosmt", .proof = "smt/active",
     .proof_start = "0"},
    {LEVEL("pti", "off", "pti_enabled", "0"), .like = "pti=off"},
    {LEVEL("pti", "on", "pti_enabled", "1"), .like = "pti=on"},
    {LEVEL("retpoline", "off", "retp_enabled", "0"), .like = "spectre_v2=off"},
    {LEVEL("retpoline", "on", "retp_enabled", "1"), .like = "spectre_v2=retpoline"},
    {LEVEL("ibrs", "off", "ibrs_enabled", "0"), .like = "spectre_v2=off"},
    {LEVEL("ibrs", "on", "ibrs_enabled", "1"), .like = "spectre_v2=ibrs"},
    {NUMBER("ibrs", "0"), .like = "spectre_v2=off"},
    {NUMBER("ibrs", "1"), .like = "spectre_v2=ibrs"},
    {NUMBER("ibrs", "2"), .like = "spectre_v2=ibrs"},
    {NUMBER("ibrs", "3"), .like = "spectre_v2=retpoline"},
    {NUMBER("ibrs", "4"), .like = "spectre_v2=eibrs"},
    {LEVEL("eibrs", "off", "ibrs_enabled", "0"), .like = "spectre_v2=off"},
    {LEVEL("eibrs", "on", "ibrs_enabled", "4"), .like = "spectre_v2=eibrs"},
    {LEVEL("ibpb", "off", "ibpb_enabled", "0"), .like = "spectre_v2_user=off"},
    {LEVEL("ibpb", "on", "ibpb_enabled", "1"), .like = "spectre_v2_user=prctl,ibpb"},
    {NUMBER("ibpb", "0"), .like = "spectre_v2_user=off"},
    {NUMBER("ibpb", "1"), .like = "spectre_v2_user=prctl,ibpb"},
    {NUMBER("ibpb", "2"), .like = "spectre_v2_user=prctl,ibpb"},
    {LEVEL("ssbd", "off", "ssbd_enabled", "0"), .like = "spec_store_bypass_disable=off"},
    {LEVEL("ssbd", "on", "ssbd_enabled", "1"), .like = "spec_store_bypass_disable=on"},
    {NUMBER("ssbd", "0"), .like = "spec_store_bypass_disable=off"},
    {NUMBER("ssbd", "1"), .like = "spec_store_bypass_disable=on"},
    {NUMBER("ssbd", "2"), .like = "spec_store_bypass_disable=prctl"},
    {NUMBER("ssbd", "3"), .like = "spec_store_bypass_disable=seccomp"},
    {0},
};

const struct knob_coupling catalog_knob_couplings[] = {
    {"ibrs_enabled", "1", "retp_enabled", "1", "0"},
    {"ibrs_enabled", "2", "retp_enabled", "1", "0"},
    {"ibrs_enabled", "4", "retp_enabled", "1", "0"},
    {"ibrs_enabled", "3", "retp_enabled", "0", "1"},
    {"retp_enabled", "1", "ibrs_enabled", "1", "0"},
    {"retp_enabled", "1", "ibrs_enabled", "4", "0"},
    {"retp_enabled", "1", "ibrs_enabled", "2", "3"},
    {"retp_enabled", "0", "ibrs_enabled", "3", "0"},
    {"ibpb_enabled", "2", "ibrs_enabled", "1", "0"},
    {"ibpb_enabled", "2", "ibrs_enabled", "2", "0"},
    {"ibrs_enabled", "1", "ibpb_enabled", "2", "1"},
    {"ibrs_enabled", "2", "ibpb_enabled", "2", "1"},
    {0},
};

const struct knob *catalog_knob_named(const char *name)
{
    for (const struct knob *knob = catalog_knobs; knob->name; knob++)
        if (text_equal(knob->name, name))
            return knob;
    return NULL;
}

static const struct freebsd_factor freebsd_factors[] = {
    {"pti", SWITCH_TASK | SWITCH_REBOOT, LIST("off", "on"), "vm.pmap.pti=0"},
    {"ibrs", SWITCH_KNOB, LIST("off", "on"), "hw.ibrs_disable=1"},
    {"ssbd", SWITCH_KNOB, LIST("off", "on"), "hw.spec_store_bypass_disable=0"},
    {"verw", SWITCH_KNOB, LIST("off", "on", "software"), "hw.mds_disable=0"},
};

#define SYSCTL_LEVEL(name, level, sysctl, written, state, reads) \
    LEVEL(name, level, sysctl, written), .proof = (state), .proof_start = (reads)
#define IBRS(level, written, reads) \
    SYSCTL_LEVEL("ibrs", level, "hw.ibrs_disable", written, "hw.ibrs_active", reads)
#define SSBD(level, written) \
    SYSCTL_LEVEL("ssbd", level, "hw.spec_store_bypass_disable", written, \
                 "hw.spec_store_bypass_disable_active", written)
#define VERW(level, written, reads) \
    SYSCTL_LEVEL("verw", level, "hw.mds_disable", written, "hw.mds_disable_state", reads)

/* All three are called "disable", and only for IBRS does 0 protect. */
const struct knob_setting catalog_sysctl_settings[] = {
    {IBRS("off", "1", "0")},
    {IBRS("on", "0", "1")},
    {SSBD("off", "0")},
    {SSBD("on", "1")},
    {VERW("off", "0", "inactive")},
    /* The state reads VERW on any Intel CPU, also where the instruction clears nothing. */
    {VERW("on", "1", "VERW"), .feature = MD_CLEAR_NAME},
    {VERW("software", "2", "software")},
    {0},
};

const struct freebsd_factor *catalog_freebsd_factor(const char *name)
{
    for (size_t i = 0; i < COUNT(freebsd_factors); i++)
        if (text_equal(freebsd_factors[i].name, name))
            return &freebsd_factors[i];
    return NULL;
}
