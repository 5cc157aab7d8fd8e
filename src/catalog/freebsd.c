#include "catalog/freebsd.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "platform/sysctl.h"

static const struct freebsd_factor factors[] = {
    {"pti", SWITCH_TASK | SWITCH_REBOOT, LIST("off", "on"), "vm.pmap.pti=0"},
    {"ibrs", SWITCH_KNOB, LIST("off", "on"), "hw.ibrs_disable=1"},
    {"ssbd", SWITCH_KNOB, LIST("off", "on"), "hw.spec_store_bypass_disable=0"},
    {"verw", SWITCH_KNOB, LIST("off", "on", "software"), "hw.mds_disable=0"},
};

#define LEVEL(name, level_name, sysctl, written, state, reads) \
    .factor = (name), .level = (level_name), .knob = (sysctl), .value = (written), \
    .proof = (state), .proof_start = (reads)
#define IBRS(level, written, reads) \
    LEVEL("ibrs", level, "hw.ibrs_disable", written, "hw.ibrs_active", reads)
#define SSBD(level, written) \
    LEVEL("ssbd", level, "hw.spec_store_bypass_disable", written, \
          "hw.spec_store_bypass_disable_active", written)
#define VERW(level, written, reads) \
    LEVEL("verw", level, "hw.mds_disable", written, "hw.mds_disable_state", reads)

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
    for (size_t i = 0; i < COUNT(factors); i++)
        if (text_equal(factors[i].name, name))
            return &factors[i];
    return NULL;
}
