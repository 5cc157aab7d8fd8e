#include "machine/boot_options.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/boot_parameters.h"
#include "catalog/vectors.h"

unsigned boot_options_version(const char *release)
{
    char *rest;
    unsigned long major = strtoul(release, &rest, 10);
    unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;

    return major < 1000 && minor < 1000 ? LINUX((unsigned)major, (unsigned)minor) : 0;
}

/* A later mitigations= never restores a vector that an earlier one dropped. */
static void read_with_vectors(const char *value, struct boot_options *options)
{
    const char *rest = text_after(value, "auto,nosmt");
    SCOPED(strlist) parts = {0};

    if (rest) {
        options->off = false;
        options->auto_nosmt = true;
        options->vectors |= CROSS_THREAD;
    } else if ((rest = text_after(value, "auto"))) {
        options->off = false;
    } else if ((rest = text_after(value, "off"))) {
        options->off = true;
        options->auto_nosmt = false;
        options->vectors = 0;
    }
    strlist_split(&parts, text_after(rest ?: value, ",") ?: "", ",");
    for (size_t i = 0; i < parts.count && catalog_dropped_vector(parts.items[i]); i++)
        options->vectors &= ~catalog_dropped_vector(parts.items[i]);
    options->auto_nosmt &= (options->vectors & CROSS_THREAD) != 0;
}

void boot_options_read(const char *line, unsigned version, struct boot_options *options)
{
    *options = (struct boot_options){.vectors = ANY_VECTOR};
    cmdline_split_normalized(line, &options->words);
    for (size_t i = 0; i < options->words.count; i++) {
        const char *value = text_after(options->words.items[i], "mitigations=");

        if (value && version >= ATTACK_VECTORS_SINCE) {
            read_with_vectors(value, options);
        } else if (value && text_index(LIST("off", "auto", "auto,nosmt"), value) >= 0) {
            options->off = text_equal(value, "off");
            options->auto_nosmt = text_equal(value, "auto,nosmt");
            options->vectors = options->off ? 0 : ANY_VECTOR;
        }
    }
}

bool boot_options_has(const struct boot_options *options, const char *word)
{
    return strlist_has(&options->words, word);
}

const char *boot_options_choice(const struct boot_options *options, const char *name,
                                const char *const *choices)
{
    for (size_t i = options->words.count; i--;) {
        const char *value = text_after(text_after(options->words.items[i], name) ?: "", "=");

        if (value && (!choices || text_index(choices, value) >= 0))
            return value;
    }
    return "";
}

const char *boot_options_last(const struct boot_options *options, const char *name)
{
    return boot_options_choice(options, name, NULL);
}

void boot_options_clear(struct boot_options *options)
{
    strlist_clear(&options->words);
}
