#include "catalog/knobs.h"

#include "base/memory.h"
#include "base/text.h"

#define OFF NULL, false, false
#define ON(mechanism) mechanism, true, false
#define ON_REQUEST(mechanism) mechanism, true, true
/* FreeBSD accepts a request without the hardware for it: only the read-back counts. */
#define REQUEST NULL, false, false
#define MACHDEP "machdep.mitigations."

const struct knob_value catalog_knob_values[] = {
    {"pti_enabled", "0", "meltdown", OFF},
    {"pti_enabled", "1", "meltdown", ON("pti")},
    {"retp_enabled", "0", "spectre_v2", OFF},
    {"retp_enabled", "1", "spectre_v2", ON("retpoline")},
    {"ibrs_enabled", "0", "spectre_v2", OFF},
    {"ibrs_enabled", "1", "spectre_v2", ON("ibrs")},
    {"ibrs_enabled", "2", "spectre_v2", ON("ibrs")},
    /* In user space only. */
    {"ibrs_enabled", "3", "spectre_v2", "ibrs", false, false},
    {"ibrs_enabled", "4", "spectre_v2", ON("eibrs")},
    {"ibpb_enabled", "0", "spectre_v2", OFF},
    {"ibpb_enabled", "1", "spectre_v2", "ibpb", false, false},
    {"ibpb_enabled", "2", "spectre_v2", "ibpb", false, false},
    {"ssbd_enabled", "0", "spec_store_bypass", OFF},
    {"ssbd_enabled", "1", "spec_store_bypass", ON("ssbd")},
    {"ssbd_enabled", "2", "spec_store_bypass", ON_REQUEST("ssbd")},
    {"ssbd_enabled", "3", "spec_store_bypass", ON_REQUEST("ssbd")},

    {"vm.pmap.pti", "0", "meltdown", OFF},
    {"vm.pmap.pti", "1", "meltdown", ON("pti")},
    {"hw.ibrs_disable", "*", "spectre_v2", REQUEST},
    {"hw.ibrs_active", "0", "spectre_v2", OFF},
    {"hw.ibrs_active", "1", "spectre_v2", ON("ibrs")},
    {"hw.mds_disable", "*", "mds", REQUEST},
    {"hw.mds_disable_state", "inactive", "mds", OFF},
    {"hw.mds_disable_state", "VERW", "mds", ON("verw")},
    {"hw.mds_disable_state", "software*", "mds", ON("verw")},
    {"hw.spec_store_bypass_disable", "*", "spec_store_bypass", REQUEST},
    {"hw.spec_store_bypass_disable_active", "0", "spec_store_bypass", OFF},
    {"hw.spec_store_bypass_disable_active", "1", "spec_store_bypass", ON("ssbd")},
    {MACHDEP "ibrs.disable", "*", "spectre_v2", REQUEST},
    {MACHDEP "ibrs.active", "0", "spectre_v2", OFF},
    {MACHDEP "ibrs.active", "1", "spectre_v2", ON("ibrs")},
    {MACHDEP "flush_rsb_ctxsw", "0", "spectre_v2", OFF},
    {MACHDEP "flush_rsb_ctxsw", "1", "spectre_v2", "rsb-fill", false, false},
    {MACHDEP "mds.disable", "*", "mds", REQUEST},
    {MACHDEP "mds.state", "inactive", "mds", OFF},
    {MACHDEP "mds.state", "VERW", "mds", ON("verw")},
    {MACHDEP "mds.state", "software*", "mds", ON("verw")},
    {MACHDEP "ssb.disable", "*", "spec_store_bypass", REQUEST},
    {MACHDEP "ssb.active", "0", "spec_store_bypass", OFF},
    {MACHDEP "ssb.active", "1", "spec_store_bypass", ON("ssbd")},
    {MACHDEP "taa.enable", "*", "tsx_async_abort", REQUEST},
    {MACHDEP "taa.state", "inactive", "tsx_async_abort", OFF},
    {MACHDEP "taa.state", "TSX disabled", "tsx_async_abort", ON(NULL)},
    {MACHDEP "taa.state", "VERW", "tsx_async_abort", ON("verw")},
    {MACHDEP "taa.state", "Mitigated in microcode", "tsx_async_abort", ON(NULL)},
    {MACHDEP "taa.state", "TSX not present", "tsx_async_abort", OFF},
    {MACHDEP "rngds.state", "Not applicable", "srbds", OFF},
    {MACHDEP "rngds.state", "RDSEED not serialized", "srbds", OFF},
    {MACHDEP "rngds.state", "Mitigated", "srbds", ON("srbds-microcode")},
};

const size_t catalog_knob_value_count = COUNT(catalog_knob_values);

const struct knob_value *catalog_knob(const char *name)
{
    for (size_t i = 0; i < COUNT(catalog_knob_values); i++)
        if (text_equal(catalog_knob_values[i].knob, name))
            return &catalog_knob_values[i];
    return NULL;
}

const struct knob_value *catalog_knob_value(const char *name, const char *value)
{
    for (size_t i = 0; i < COUNT(catalog_knob_values); i++) {
        const struct knob_value *row = &catalog_knob_values[i];
        size_t length = strcspn(row->value, "*");

        if (text_equal(row->knob, name) &&
            strncmp(row->value, value, length + !row->value[length]) == 0)
            return row;
    }
    return NULL;
}

bool catalog_knob_is_freebsd(const char *name)
{
    return strchr(name, '.') != NULL;
}
