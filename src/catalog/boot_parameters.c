#include "catalog/boot_parameters.h"

#include "base/buffer.h"
#include "base/text.h"
#include "catalog/vectors.h"

/* x86 keeps 2048 bytes of a command line, and the venue adds parameters of its own. */
#define LONGEST_CMDLINE 1024

void cmdline_split(const char *line, struct strlist *parameters)
{
    SCOPED(buffer) word = {0};
    bool quoted = false;

    for (;; line++) {
        if (*line == '"')
            quoted = !quoted;
        else if (*line && (quoted || !isspace((unsigned char)*line)))
            buffer_add(&word, line, 1);
        else if (word.length)
            strlist_adopt(parameters, buffer_take(&word));
        if (!*line)
            return;
    }
}

void cmdline_split_normalized(const char *line, struct strlist *parameters)
{
    SCOPED(strlist) all = {0};

    cmdline_split(line, &all);
    for (size_t i = 0; i < all.count && !text_equal(all.items[i], "--"); i++) {
        for (char *at = all.items[i]; *at && *at != '='; at++)
            if (*at == '-')
                *at = '_';
        strlist_add(parameters, all.items[i]);
    }
}

char *cmdline_join(const struct strlist *parameters)
{
    struct buffer line = {0};

    for (size_t i = 0; i < parameters->count; i++) {
        const char *quote = strpbrk(parameters->items[i], " \t") ? "\"" : "";

        buffer_separate(&line, " ");
        buffer_format(&line, "%s%s%s", quote, parameters->items[i], quote);
    }
    return buffer_take(&line);
}

static char *subject_of(const char *parameter)
{
    /* arm64's nospectre_bhb is not the negation of a spectre_bhb=. */
    const char *name =
        text_equal(parameter, "nospectre_bhb") ? parameter : text_after(parameter, "no") ?: parameter;

    return xmemdup(name, strcspn(name, "="));
}

bool cmdline_conflicts(const char *parameter, const struct strlist *others)
{
    OWNED_MEMORY char *subject = subject_of(parameter);

    for (size_t i = 0; i < others->count; i++) {
        OWNED_MEMORY char *other = subject_of(others->items[i]);

        if (text_equal(subject, other))
            return true;
    }
    return false;
}

/* For two levels that both protect, or of which neither does. */
static const struct {
    const char *one;
    const char *other;
    const char *both;
} joint_values[] = {
    {"spectre_v2=eibrs", "spectre_v2=retpoline,generic", "spectre_v2=eibrs,retpoline"},
    {"spectre_v2=eibrs", "spectre_v2=retpoline,lfence", "spectre_v2=eibrs,lfence"},
    {"spectre_v2=off", "spectre_v2=retpoline,generic", "spectre_v2=retpoline,generic"},
    {"spectre_v2_user=prctl", "spectre_v2_user=prctl,ibpb", "spectre_v2_user=prctl"},
    {"spectre_v2_user=on", "spectre_v2_user=prctl,ibpb", "spectre_v2_user=on"},
    {"retbleed=auto", "retbleed=unret", "retbleed=unret"},
    {"retbleed=auto", "retbleed=stuff", "retbleed=stuff"},
};

static const char *joint_value(const char *earlier, const char *later)
{
    for (size_t i = 0; i < COUNT(joint_values); i++) {
        const char *const *pair = LIST(joint_values[i].one, joint_values[i].other);

        if (text_index(pair, earlier) >= 0 && text_index(pair, later) >= 0 &&
            !text_equal(earlier, later))
            return joint_values[i].both;
    }
    return later;
}

static void add_word(struct boot_line *line, const char *word, bool protects)
{
    size_t name_length = strcspn(word, "=") + 1;
    size_t at = 0;

    while (at < line->words.count && strncmp(line->words.items[at], word, name_length) != 0)
        at++;
    if (at == line->words.count) {
        strlist_add(&line->words, word);
    } else {
        char **earlier = &line->words.items[at];

        if (strlist_has(&line->protecting, *earlier) == protects)
            memory_replace(earlier, xstrdup(joint_value(*earlier, word)));
        else if (protects)
            memory_replace(earlier, xstrdup(word));
    }
    if (protects)
        strlist_add(&line->protecting, line->words.items[at]);
}

void boot_line_add(struct boot_line *line, const char *words, bool protects)
{
    SCOPED(strlist) split = {0};

    strlist_split(&split, words, " ");
    for (size_t i = 0; i < split.count; i++)
        add_word(line, split.items[i], protects);
}

void boot_line_clear(struct boot_line *line)
{
    strlist_clear(&line->words);
    strlist_clear(&line->protecting);
}

bool catalog_parse_mitigations(const char *level, struct mitigations_options *options,
                               struct error *err)
{
    SCOPED(strlist) parts = {0};
    SCOPED(strlist) vectors = {0};
    bool all_known = true;

    *options = (struct mitigations_options){0};
    strlist_split(&parts, text_after(level, "auto,") ?: level, ",");
    for (size_t i = 0; i < parts.count; i++) {
        unsigned dropped = catalog_dropped_vector(parts.items[i]);
        bool nosmt = text_equal(parts.items[i], "nosmt");

        options->dropped_vectors |= dropped;
        options->nosmt |= nosmt;
        all_known &= dropped || nosmt;
    }
    if (parts.count && all_known)
        return true;
    *options = (struct mitigations_options){0};
    catalog_vector_names(ANY_VECTOR, &vectors);

    OWNED_MEMORY char *names = strlist_join(&vectors, ", no_");
    error_hint(err, "the levels are off, on, auto, and any of nosmt, no_%s joined by '\\,'", names);
    return fail(err, ERROR_USAGE, "'%s' is not one of its levels", level);
}

char *catalog_mitigations_parameter(const struct mitigations_options *options)
{
    SCOPED(strlist) vectors = {0};
    struct buffer word = {0};

    buffer_format(&word, "mitigations=auto%s", options->nosmt ? ",nosmt" : "");
    catalog_vector_names(options->dropped_vectors, &vectors);
    for (size_t i = 0; i < vectors.count; i++)
        buffer_format(&word, ",no_%s", vectors.items[i]);
    return buffer_take(&word);
}

bool catalog_check_cmdline(const char *words, struct error *err)
{
    bool quoted = false;

    if (strlen(words) > LONGEST_CMDLINE)
        return fail(err, ERROR_USAGE, "a level may have at most %d bytes", LONGEST_CMDLINE);
    for (const char *at = words; *at; at++) {
        if (!isprint((unsigned char)*at))
            return fail(err, ERROR_USAGE, "boot parameters must be printable ASCII, on one line");
        quoted ^= *at == '"';
    }
    if (quoted)
        return fail(err, ERROR_USAGE, "'%s' leaves a quote open", words);
    if (text_has_word(words, "--"))
        return fail(err, ERROR_USAGE,
                    "what follows '--' in '%s' would go to init, not to the kernel", words);
    return true;
}
