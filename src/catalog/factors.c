#include "catalog/factors.h"

#include "base/text.h"
#include "catalog/mechanisms.h"
#include "platform/speculation.h"

const struct factor *catalog_factor_at(size_t index)
{
    for (const struct factor *one = catalog_process_factors; one->name; one++)
        if (!index--)
            return one;
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        if (catalog_mechanisms[i].factor && !index--)
            return catalog_mechanisms[i].factor;
    for (const struct factor *one = catalog_other_factors; one->name; one++)
        if (!index--)
            return one;
    return NULL;
}

size_t catalog_factor_count(void)
{
    size_t count = 0;

    while (catalog_factor_at(count))
        count++;
    return count;
}

const struct factor *catalog_factor(const char *name)
{
    const struct factor *one;

    for (size_t i = 0; (one = catalog_factor_at(i)); i++)
        if (text_equal(one->name, name))
            return one;
    return NULL;
}

const char *catalog_title(const char *name)
{
    const struct factor *factor = catalog_factor(name);
    const struct mechanism *mechanism =
        text_equal(name, catalog_smt.name) ? &catalog_smt : catalog_mechanism(name);

    return mechanism ? mechanism->title : factor ? factor->title : NULL;
}

const struct level *catalog_level(const struct factor *factor, const char *name)
{
    for (const struct level *level = factor->levels; level->name; level++)
        if (text_equal(level->name, name))
            return level;
    return NULL;
}

void catalog_reserved_names(struct strlist *names)
{
    for (size_t i = 0; i < catalog_factor_count(); i++)
        strlist_add_once(names, catalog_factor_at(i)->name);
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        strlist_add_once(names, catalog_mechanisms[i].name);
    strlist_add_all(names, LIST("port", "dir"));
}

void catalog_switch_names(unsigned switches, struct strlist *names)
{
    static const char *const by_bit[] = {"task", "knob", "guest", "reboot"};

    for (size_t bit = 0; bit < COUNT(by_bit); bit++)
        if (switches & 1U << bit)
            strlist_add(names, by_bit[bit]);
}

int64_t catalog_prctl_request(const struct level *level)
{
    /* Off is asked for too, since the state is inherited. */
    return level->protects != level->enable_protects ? PR_SPEC_DISABLE : PR_SPEC_ENABLE;
}

char *catalog_prctl_refusal(const struct factor *factor, const struct level *level, int64_t state)
{
    if (state < 0)
        return xformat("the kernel does not offer the prctl (%s)", strerror((int)-state));
    if (state == PR_SPEC_NOT_AFFECTED)
        return xstrdup("the kernel says that this CPU is not affected, so nothing can be switched");

    uint64_t bits = (uint64_t)state;
    bool protects = bits & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE);
    if (level->enable_protects && bits & PR_SPEC_FORCE_DISABLE)
        return xformat("a process may ask for it only if the CPU supports it and the kernel was "
                       "booted with %s",
                       factor->prctl_word);
    if (level->boot && bits & PR_SPEC_PRCTL)
        return xstrdup("the kernel ignored the boot parameter, and still lets each process choose");
    protects ^= level->enable_protects;
    if (protects == level->protects && (!level->workload || bits & PR_SPEC_PRCTL))
        return NULL;
    if (bits & PR_SPEC_FORCE_DISABLE)
        return xstrdup("a parent process or a seccomp filter, as in many containers, has forced it "
                       "on permanently");
    if (bits & PR_SPEC_PRCTL)
        return xstrdup("the kernel refused the prctl or ignored it");
    if (protects)
        return xformat("the kernel has it on for every process; a process may choose only under "
                       "%s",
                       factor->prctl_word);
    return xformat("this kernel does not let a process choose. Either the CPU or hypervisor lacks "
                   "the feature, or a boot parameter has turned it off (%s allows the choice)",
                   factor->prctl_word);
}

const char *each_mechanism(const char *level)
{
    return text_after(level, EACH_PREFIX);
}

const char *each_off_words(const char *mechanism, unsigned arch)
{
    const struct factor *factor =
        mechanism && catalog_mechanism(mechanism) ? catalog_factor(mechanism) : NULL;
    const struct level *off = factor ? catalog_level(factor, "off") : NULL;

    if (!off)
        return NULL;
    return arch == ARCH_ARM64 ? off->boot_arm64 : factor->off_alone ?: off->boot;
}

void each_list_mechanisms(struct strlist *names)
{
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const char *name = catalog_mechanisms[i].name;

        if (each_off_words(name, ARCH_X86) || each_off_words(name, ARCH_ARM64))
            strlist_add(names, name);
    }
}
