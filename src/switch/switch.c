#include "switch/switch.h"

#include <stdlib.h>

#include "catalog/knob_switches.h"

bool switch_refuse(struct refusal *refusal, enum refusal_code code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    memory_replace(&refusal->reason, xvformat(format, arguments));
    va_end(arguments);
    refusal->code = code;
    return false;
}

void refusal_clear(struct refusal *refusal)
{
    free(refusal->reason);
    *refusal = (struct refusal){0};
}

char *settings_boot_words(const struct settings *settings, unsigned arch)
{
    SCOPED(strlist) words = {0};

    /* The user's own go first and whole: the kernel takes a parameter's last value. */
    if (settings->own_words)
        strlist_add(&words, settings->own_words);
    strlist_add_all(
        &words, strlist_view(arch == ARCH_ARM64 ? &settings->arm64.words : &settings->x86.words));
    return strlist_join(&words, " ");
}

void settings_apply_to_job(const struct settings *settings, struct job *job)
{
    const char *inherited = getenv("LD_PRELOAD");

    for (size_t control = 0; control < SPECULATION_CONTROLS; control++)
        job->how.speculation[control] = settings->speculation[control];
    job->how.pti = settings->pti;
    job->how.find_allocators = settings->preload != NULL;
    if (settings->preload && *settings->preload)
        strlist_format(&job->environment, "LD_PRELOAD=%s%s%s", settings->preload,
                       inherited ? ":" : "", inherited ?: "");
}

void settings_clear(struct settings *settings)
{
    boot_line_clear(&settings->x86);
    boot_line_clear(&settings->arm64);
    free(settings->preload);
}

void evidence_clear(struct evidence *evidence)
{
    json_decref(evidence->facts);
    free(evidence->refusal);
    free(evidence->doubt);
    free(evidence->note);
    *evidence = (struct evidence){0};
}

unsigned switch_kinds_of(const struct factor *factor, const struct site *site)
{
    const struct freebsd_factor *on_freebsd = catalog_freebsd_factor(factor->name);

    if (site->machine.os != OS_FREEBSD)
        return factor->switches;
    return on_freebsd ? on_freebsd->switches : 0;
}

bool switch_offer_boot_line(const struct factor *factor, const struct site *site,
                            struct refusal *refusal)
{
    unsigned kinds = switch_kinds_of(factor, site) & SWITCH_BOOT;
    SCOPED(strlist) flags = {0};

    if (kinds & site->venue->switches)
        return true;
    for (const struct venue_kind *venue = venue_kinds; venue->name; venue++)
        if (kinds & venue->switches)
            strlist_add(&flags, venue->flag);
    strlist_sort(&flags);

    OWNED_MEMORY char *either = strlist_join(&flags, " or ");
    return switch_refuse(refusal, kinds ? REFUSAL_NEEDS_FLAG : REFUSAL_OTHER_SWITCH, "%s%s", either,
                         flags.count > 1 ? " to change the kernel command line" : "");
}
