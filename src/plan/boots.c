#include "plan/boots.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/boot_words.h"
#include "catalog/mechanisms.h"
#include "plan/each.h"
#include "plan/switches.h"

static void add_level(const struct factor *factor, const char *value, unsigned arch,
                      struct boot_line *line)
{
    const struct level *level = catalog_level(factor, value);
    struct mitigations_options options;

    if (factor->prctl_needs_word && arch == ARCH_X86)
        boot_line_add(line, factor->prctl_word, true);
    if (level) {
        boot_line_add(line, (arch == ARCH_ARM64 ? level->boot_arm64 : level->boot) ?: "",
                      level->protects);
    } else if (factor->proof == PROOF_EACH) {
        boot_line_add(line, "mitigations=auto", true);
        boot_line_add(line, each_off_words(each_mechanism(value), arch) ?: "", false);
    } else if (factor->proof == PROOF_ANY &&
               catalog_parse_mitigations(value, &options, &(struct error){0})) {
        OWNED_MEMORY char *word = catalog_mitigations_word(&options);

        boot_line_add(line, word, true);
    }
}

static char *words_of(const struct plan *plan, size_t cell, unsigned arch)
{
    size_t cmdline = plan_find_axis(plan, "cmdline");
    SCOPED(boot_line) line = {0};

    /* The user's own go first and whole: the kernel takes a parameter's last value. */
    SCOPED(strlist) words = {0};
    if (cmdline != NOT_FOUND && !plan_level(plan, cell, cmdline))
        strlist_add(&words, plan_value(plan, cell, cmdline));
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct factor *factor = catalog_factor(plan->axes[axis].name);

        if (factor && switches_may_boot(plan, factor))
            add_level(factor, plan_value(plan, cell, axis), arch, &line);
    }
    strlist_add_all(&words, strlist_view(&line.words));
    return strlist_join(&words, " ");
}

static void boot_clear(struct boot *boot)
{
    free(boot->kernel);
    free(boot->words);
    free(boot->arm64_words);
    free(boot->cells);
}

static bool same_boot(const struct boot *one, const struct boot *other)
{
    return text_equal(one->kernel ?: "", other->kernel ?: "") &&
           text_equal(one->words, other->words) && text_equal(one->arm64_words, other->arm64_words);
}

void boots_list(const struct plan *plan, struct boots *boots)
{
    size_t kernel = plan_find_axis(plan, "kernel");
    bool siblings = boots_need_siblings(plan);

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        struct boot boot = {
            .kernel = kernel == NOT_FOUND ? NULL : xstrdup(plan_value(plan, cell, kernel)),
            .words = words_of(plan, cell, ARCH_X86),
            .arm64_words = words_of(plan, cell, ARCH_ARM64),
            .siblings = siblings,
        };
        size_t at = 0;

        while (at < boots->count && !same_boot(&boots->items[at], &boot))
            at++;
        if (at == boots->count)
            *APPEND(boots->items, boots->count) = boot;
        else
            boot_clear(&boot);
        *APPEND(boots->items[at].cells, boots->items[at].cell_count) = cell;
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
    OWNED_MEMORY char *name =
        boot->kernel ? xformat("kernel=%s %s", boot->kernel, boot->words) : xstrdup(boot->words);

    return text_printable(text_trim(name));
}

bool boots_need_siblings(const struct plan *plan)
{
    for (const struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count;
         axis++) {
        const struct factor *factor = catalog_factor(axis->name);

        if (text_index(LIST("smt", "stibp"), axis->name) >= 0)
            return true;
        for (size_t i = 0; factor && factor->proof != PROOF_KERNEL && i < axis->values.count; i++)
            if (strstr(axis->values.items[i], "nosmt"))
                return true;
    }
    return false;
}
