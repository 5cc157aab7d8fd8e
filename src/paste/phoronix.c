/* The Phoronix Test Suite's security notes: "NAME: TEXT + NAME: TEXT", on one line or on many. It
 * drops the commas and some words of the kernel's texts, which are put back here. */
#include <stdlib.h>

#include "base/text.h"
#include "paste/names.h"
#include "paste/readers.h"

#define VALUE_ENDS "\n\"<|`"
#define MOST_LINES 5
#define MOST_WORDS_IN_FIELD 10
/* Far more than the systems of one result have. It bounds the work. */
#define MOST_ENTRIES 1000

static const char *const spellings[][2] = {
    {"\\/", "/"},
    {"Mitigation of", "Mitigation:"},
    {"SSB", "Speculative Store Bypass"},
    {"Clear buffers", "Clear CPU buffers"},
    {"exit userspace", "exit to userspace"},
    {" plus ", " + "},
};

static bool is_known_field(const char *name, const char *field)
{
    OWNED_MEMORY char *text = xformat("Vulnerable: %s", field);
    SCOPED(meaning) meaning = {0};

    catalog_interpret(name, text, false, &meaning);
    return !meaning.unrecognised.count;
}

/* The most words that make up one known field, or 0. */
static size_t count_field_words(const char *name, char *const *words)
{
    SCOPED(buffer) field = {0};
    size_t most = 0;

    for (size_t i = 0; i < MOST_WORDS_IN_FIELD && words[i] && *words[i] != '+'; i++) {
        buffer_format(&field, " %s", words[i]);
        most = is_known_field(name, field.data) ? i + 1 : most;
        if (strpbrk(words[i], ";,"))
            break;
    }
    return most;
}

/* The kernel's text. An unknown word joins the field before it, which it may reverse. */
static char *restore(const char *name, const char *value, size_t *unknown_words)
{
    OWNED_MEMORY char *spelt = xstrdup(value);
    SCOPED(strlist) words = {0};
    struct buffer text = {0};
    size_t at = 0;

    for (size_t i = 0; i < COUNT(spellings); i++)
        memory_replace(&spelt, text_replace(spelt, spellings[i][0], spellings[i][1]));
    if (text_after(spelt, "vulnerable"))
        memory_replace(&spelt, xformat("Processor %s", spelt));
    strlist_split(&words, spelt, " ");
    while (at < words.count && !catalog_has_lead(buffer_text(&text))) {
        buffer_separate(&text, " ");
        buffer_add_text(&text, words.items[at++]);
    }
    *unknown_words = 0;
    for (bool after_unknown = false; at < words.count;) {
        char last = text.data[text.length - 1];
        bool is_plus = *words.items[at] == '+';
        size_t count = after_unknown && last == ':' ? 0 : count_field_words(name, words.items + at);
        bool opens_field = count || (!after_unknown && isupper((unsigned char)*words.items[at]));

        buffer_add_text(&text, opens_field && !strchr(":;,+", last) ? "," : "");
        after_unknown = !count && !is_plus;
        *unknown_words += after_unknown;
        for (size_t end = at + (count ?: 1); at < end; at++)
            buffer_format(&text, " %s", words.items[at]);
    }
    return buffer_take(&text);
}

struct entry {
    const char *start; /* NULL: there is none */
    const char *value;
    size_t name_length;
    bool after_plus;
};

static struct entry find_entry(const char *text, const char *from, size_t within)
{
    for (const char *colon = from; *colon && (size_t)(colon - from) < within; colon++) {
        if (*colon != ':')
            continue;

        struct entry entry = {colon, colon + 1 + strspn(colon + 1, GAP), 0, false};
        for (; entry.start > from && strchr(FILE_NAME_BYTES, entry.start[-1]); entry.start--)
            entry.name_length++;
        if (!entry.name_length || entry.name_length >= LONGEST_NAME || entry.value == colon + 1 ||
            (entry.start > text && !strchr(GAP "\"", entry.start[-1])))
            continue;

        const char *before = entry.start;
        while (before > text && strchr(GAP, before[-1]))
            before--;
        entry.after_plus = before > text && before < entry.start && before[-1] == '+';

        OWNED_MEMORY char *name = xmemdup(entry.start, entry.name_length);
        if (catalog_vulnerability(name) || (entry.after_plus && catalog_has_lead(entry.value)))
            return entry;
    }
    return (struct entry){0};
}

/* Up to the end of the line or the next entry, which `next` is set to if it is on this line. */
static char *take_piece(const char *text, const char **at, struct entry *next)
{
    size_t length = 0;

    while (length < LONGEST_VALUE && (*at)[length] && !strchr(VALUE_ENDS, (*at)[length]))
        length++;
    *next = find_entry(text, *at, length);
    length = next->start ? (size_t)(next->start - *at) : length;

    char *piece = xmemdup(*at, length);
    *at += length;
    while (length && strchr(" +-", piece[length - 1]))
        piece[--length] = '\0';
    return piece;
}

static size_t count_unknown_words(const char *name, const char *value)
{
    size_t count;

    free(restore(name, value, &count));
    return count;
}

/* Moves `end` past the value, and past the lines that it was wrapped onto. Those are the lines up
 * to the list's next entry, or else as many as carry it on in known words. */
static char *take_value(const char *text, const char *name, const char **end)
{
    struct entry next;
    char *value = take_piece(text, end, &next);
    SCOPED(buffer) joined = {0};
    const char *at = *end;

    buffer_add_text(&joined, value);
    for (int lines = 0;
         lines < MOST_LINES && !next.start && *at == '\n' && joined.length < LONGEST_VALUE;
         lines++) {
        at += strspn(at, GAP);
        at += rows_margin_and_stamp(at);

        OWNED_MEMORY char *more = take_piece(text, &at, &next);
        if (strstr(more, "Security") || strstr(more, "SELinux"))
            break;
        buffer_format(&joined, " %s", more);
        if (next.after_plus ||
            count_unknown_words(name, joined.data) <= count_unknown_words(name, value)) {
            memory_replace(&value, xstrdup(joined.data));
            *end = at;
        }
    }
    return value;
}

static void read_system(struct gathering *gathering, const char *text)
{
    OWNED_MEMORY char *cpu = xstrdup("");

    for (const char *const *label = LIST("PROCESSOR:", "Processor:"); *label; label++) {
        for (const char *at = text; (at = strstr(at, *label)) && !gathering->failed;) {
            at += strlen(*label);

            OWNED_MEMORY char *line = xmemdup(at, strnlen(at, 200));
            line[strcspn(line, "@(," VALUE_ENDS)] = '\0';
            /* The notes on the processor have this label too. */
            if (!strchr(line, ':'))
                gathering_add_fact(gathering, "the CPU", &cpu, line);
        }
    }
    gathering_offer_cpu(gathering, cpu);
    facts_read_summary(gathering, text, "Microcode:");
}

char *phoronix_take(struct gathering *gathering, const char *text)
{
    struct buffer rest = {0};
    const char *copied = text;
    size_t count = 0;

    for (const char *at = text; !gathering->failed;) {
        struct entry entry = find_entry(text, at, SIZE_MAX);
        if (!entry.start)
            break;

        OWNED_MEMORY char *name = xmemdup(entry.start, entry.name_length);
        struct entry next;
        at = entry.value;

        OWNED_MEMORY char *first = take_piece(text, &at, &next);
        next = find_entry(text, entry.value, (size_t)(at - entry.value) + 4 * LONGEST_NAME);
        /* Other listings have the same names, but the kernel's own punctuation. */
        if (strstr(first, "Mitigation:") || strstr(first, "Mitigation;") ||
            !(entry.after_plus || next.after_plus || strstr(first, "Mitigation of")))
            continue;
        if (++count > MOST_ENTRIES) {
            gathering_refuse_length(gathering);
            break;
        }
        at = entry.value;

        OWNED_MEMORY char *value = take_value(text, name, &at);
        OWNED_MEMORY char *raw = restore(name, value, &(size_t){0});
        gathering_add_kernel_text(gathering, name, raw, false);
        buffer_add(&rest, copied, (size_t)(entry.start - copied));
        copied = at;
    }
    if (count)
        read_system(gathering, text);
    buffer_add_text(&rest, copied);
    return buffer_take(&rest);
}
