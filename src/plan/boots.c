#include "plan/boots.h"

#include <stdlib.h>

#include "base/text.h"
#include "plan/levels.h"

static struct boot boot_of(const struct plan *plan, size_t cell, bool siblings)
{
    SCOPED(settings) settings = {0};

    if (plan_boots(plan))
        levels_settings(plan, cell, &settings);
    return (struct boot){
        .kernel = settings.kernel ? xstrdup(settings.kernel) : NULL,
        .cpu = settings.cpu ? xstrdup(settings.cpu) : NULL,
        .words = settings_boot_words(&settings, ARCH_X86),
        .arm64_words = settings_boot_words(&settings, ARCH_ARM64),
        .siblings = siblings,
    };
}

static void boot_clear(struct boot *boot)
{
    free(boot->kernel);
    free(boot->cpu);
    free(boot->words);
    free(boot->arm64_words);
    free(boot->group.cells);
}

static bool same_boot(const struct boot *one, const struct boot *other)
{
    return text_equal(one->kernel ?: "", other->kernel ?: "") &&
           text_equal(one->cpu ?: "", other->cpu ?: "") && text_equal(one->words, other->words) &&
           text_equal(one->arm64_words, other->arm64_words);
}

void boots_list(const struct plan *plan, struct boots *boots)
{
    bool siblings = boots_need_siblings(plan);

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        struct boot boot = boot_of(plan, cell, siblings);
        size_t at = 0;

        while (at < boots->count && !same_boot(&boots->items[at], &boot))
            at++;
        if (at == boots->count)
            *APPEND(boots->items, boots->count) = boot;
        else
            boot_clear(&boot);
        *APPEND(boots->items[at].group.cells, boots->items[at].group.count) = cell;
    }
}

void boots_clear(struct boots *boots)
{
    for (size_t i = 0; i < boots->count; i++)
        boot_clear(&boots->items[i]);
    free(boots->items);
    *boots = (struct boots){0};
}

const char *boot_words_on(const struct boot *boot, unsigned arch)
{
    return arch == ARCH_ARM64 ? boot->arm64_words : boot->words;
}

char *boot_name(const struct boot *boot)
{
    SCOPED(buffer) name = {0};

    if (boot->kernel)
        buffer_format(&name, "kernel=%s ", boot->kernel);
    if (boot->cpu)
        buffer_format(&name, "guest-cpu=%s ", boot->cpu);
    buffer_add_text(&name, boot->words);
    return text_trim(text_printable(buffer_text(&name)));
}

bool boots_need_siblings(const struct plan *plan)
{
    SCOPED(settings) settings = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct axis *one = &plan->axes[axis];

        for (size_t i = 0; i < one->values.count && one->via->scope == SCOPE_BOOT; i++)
            one->via->ask(catalog_factor(one->name), one->values.items[i], &settings);
    }
    return settings.needs_siblings || plan->guest.siblings;
}
