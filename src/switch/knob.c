/* Files and sysctls that switch the whole machine while it runs. knob/ writes and restores them. */
#include "base/text.h"
#include "knob/request.h"
#include "switch/switch.h"

static bool knob_offer(const struct factor *factor, const char *level, const struct site *site,
                       struct refusal *refusal)
{
    const struct knob_setting *setting = knob_setting_for(factor->name, level);

    if (!setting)
        return switch_refuse(refusal, REFUSAL_OTHER_SWITCH, "no run-time setting has this level");

    OWNED_MEMORY char *why = knob_refusal(factor->name);
    if (site->consent & CONSENT_CHANGE_SYSTEM && !site->venue->is_isolated)
        return !why || switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", why);
    /* A knob that this kernel lacks is not suggested where a boot parameter would do. */
    if (why && !setting->is_knob_only && switch_kinds_of(factor, site) & SWITCH_BOOT)
        return switch_refuse(refusal, REFUSAL_OTHER_SWITCH, "%s", why);
    return switch_refuse(refusal, REFUSAL_NEEDS_FLAG, "--change-system %s",
                         catalog_knob_named(setting->knob)->purpose);
}

static void knob_ask(const struct factor *factor, const char *level, struct settings *settings)
{
    settings->knobs.settings[settings->knobs.count++] = knob_setting_for(factor->name, level);
}

static char *knob_prove(const struct factor *factor, const char *level,
                        const struct readback *readback, struct evidence *evidence)
{
    const struct knob_setting *setting = knob_setting_for(factor->name, level);

    (void)evidence;
    /* Knobs are set within a boot, after its other levels are proved. */
    if (readback->stage == STAGE_BOOT ||
        text_equal(json_text_at(readback->knobs, setting->knob, ""), setting->value))
        return NULL;
    return xformat("%s does not read %s", setting->knob, setting->value);
}

static void knob_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    (void)factor;
    (void)site;
    error_hint(err, "'spectax factors --change-system' lists what this kernel can switch");
}

const struct switch_ops knob_switch = {
    .scope = SCOPE_MACHINE,
    .offer = knob_offer,
    .ask = knob_ask,
    .prove = knob_prove,
    .hint = knob_hint,
};
