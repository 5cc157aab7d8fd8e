/* Names with values. A value stands after its name (lscpu, grep, sysctl), or on a later line (cat,
 * tail, a loop), and may be wrapped onto the lines that follow. */
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "catalog/knobs.h"
#include "paste/names.h"
#include "paste/readers.h"

#define BETWEEN " :=|\"'*`,->.]"
/* lscpu sets the rest of a value at least this much further in than its label. */
#define HANGING_INDENT ((size_t)6)
#define NEAR_ROWS 4

struct listing {
    struct gathering *gathering;
    const struct rows *rows;
    size_t at;
    /* Names that await values, and the values since. They pair up only if they are as many. */
    struct strlist names;
    struct strlist values;
    bool file_follows;     /* the names came from a file's path, and not from prose */
    size_t heading_column; /* of the last name, where it was a heading; else NOT_FOUND */
    bool in_list;          /* the last row was an entry, or a list's heading */
    const char *lead;      /* what stood before that entry's name, such as a translated word */
    size_t lead_length;
    /* The names read so far, and the host that stood before each, as pdsh and clush print it. */
    struct strlist prefixed_names;
    struct strlist hosts;
};

struct entry {
    struct name name;
    const char *value;
};

static void add(struct listing *listing, const char *name, const char *value)
{
    if (!catalog_knob(name))
        gathering_add_kernel_text(listing->gathering, name, value, false);
    else
        gathering_add_knob(listing->gathering, name, value);
}

static void pair_up(struct listing *listing)
{
    for (size_t i = 0; i < listing->values.count; i++) {
        if (listing->names.count == listing->values.count)
            add(listing, listing->names.items[i], listing->values.items[i]);
        else
            listing->gathering->nameless++;
    }
    strlist_clear(&listing->names);
    strlist_clear(&listing->values);
}

static bool is_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits && strchr(" \"'|,", text[digits]);
}

static bool looks_like_state(const struct name *name, const char *value)
{
    if (!name->is_knob)
        return catalog_has_lead(value);
    return is_number(value) ||
           (text_ends_with(name->text, "state") && isalpha((unsigned char)*value));
}

static bool closed_by_colon(const char *line, const struct name *name)
{
    return line[name->end + strspn(line + name->end, " ")] == ':';
}

/* Korean puts its word for vulnerability after the name, and Serbian a quotation mark. */
static size_t foreign_suffix_length(const char *rest)
{
    size_t length = *rest == ' ';

    while (length < LONGEST_NAME && (unsigned char)rest[length] > '~')
        length++;
    return rest[length] == ':' ? length : 0;
}

/* The first name at or after `from` that has a value beside it. */
static bool find_entry(const char *line, size_t from, struct entry *entry)
{
    for (struct name *name = &entry->name; names_find(line, from, name); from = name->end) {
        const char *rest = line + name->end + foreign_suffix_length(line + name->end);
        size_t gap = strspn(rest, BETWEEN);

        entry->value = rest + gap;
        /* grep -n numbers the one line of each file. */
        if (text_after(rest, ":1:"))
            entry->value = rest + strlen(":1:");
        /* "cat pti_enabled 2>/dev/null" and "sysctl hw.ibrs_disable=0" are commands. */
        if (name->is_knob && *rest != ':' &&
            (memmem(line, name->start > 200 ? 200 : name->start, "sysctl ", 7) ||
             (*rest == ' ' && text_ends_with(name->text, "state") && gap == 1)))
            continue;
        if (gap && looks_like_state(name, entry->value))
            return true;
        /* The line broke inside the leading words. */
        if (name->is_known && !name->is_knob && closed_by_colon(line, name) &&
            text_index(LIST("Not", "KVM:", "Processor"), entry->value) >= 0)
            return true;
        if (name->announced && closed_by_colon(line, name) && *entry->value &&
            (name->is_known || line[name->start - 1] == '/'))
            return true;
    }
    return false;
}

/* In a list, a label with a name or a wording that is new is an entry too. */
static bool find_unknown_entry(const struct listing *listing, const char *line, struct entry *entry)
{
    size_t start = listing->lead_length;
    struct entry next;

    if (!listing->in_list || strncmp(line, listing->lead, start) != 0)
        start = 0;
    if (catalog_has_lead(line) || !names_read_label(line, start, &entry->name) ||
        entry->name.is_knob)
        return false;
    entry->value = line + entry->name.end + strspn(line + entry->name.end, BETWEEN);

    bool beside_list =
        listing->in_list || (listing->at + 1 < listing->rows->count &&
                             find_entry(listing->rows->items[listing->at + 1].text, 0, &next));
    return beside_list && *entry->value &&
           (entry->name.is_known || entry->name.announced ||
            (catalog_has_lead(entry->value) && !text_equal(entry->value, "Unknown")));
}

/* Drops what closes a table's row, a quoted string or a line of code. */
static char *bare_value(const char *value, size_t length, bool is_knob)
{
    char *text = xmemdup(value, length < LONGEST_VALUE ? length : LONGEST_VALUE);
    char *flags = strstr(text, " Flags:");
    const char *changed = is_knob ? strstr(text, "-> ") : NULL;

    text[strcspn(text, "\"|`")] = '\0';
    if (flags)
        *flags = '\0';
    /* Closing tags of HTML and of forums. */
    for (char *slash = text; (slash = strchr(slash, '/')); slash++)
        if (slash > text && (slash[-1] == '<' || slash[-1] == '['))
            slash[-1] = '\0';
    if (changed)
        memmove(text, changed + 3, strlen(changed + 3) + 1);
    if (is_knob && is_number(text))
        text[strspn(text, "0123456789")] = '\0';
    for (size_t end = strlen(text); end && strchr(" '*", text[end - 1]); end--)
        text[end - 1] = '\0';
    if (text_ends_with(text, "',"))
        text[strlen(text) - 2] = '\0';
    return text;
}

/* Where a value ends, in a line that holds the next entry too. */
static const char *end_before(const char *line, const char *value, const struct name *next)
{
    const char *end = line + next->start;

    if (next->announced && end > value && end[-1] == ' ')
        end--;
    while (end > value && end[-1] != ' ')
        end--;
    return end;
}

/* The length of the tag that a log, a diff or a parallel shell has put before an entry. */
static size_t tag_length(const char *text)
{
    size_t length = *text == '+' || *text == '-' ? 1 : strcspn(text, " ");
    struct name name;

    return length && strchr("+-:]", text[length - 1]) && names_find(text, 0, &name) &&
                   name.start >= length
               ? length
               : 0;
}

/* An entry's name, or a label whose value is on the next row. */
static bool find_label(const char *text, struct name *name)
{
    struct entry entry;

    if (!find_entry(text, 0, &entry))
        return names_find(text, 0, name) && closed_by_colon(text, name);
    *name = entry.name;
    return true;
}

/* The indent from which a row counts as the rest of a value. Prose may be indented too, but not as
 * far as the values. */
static size_t hanging_indent(const struct row *row, size_t value_offset)
{
    OWNED_MEMORY char *label = xmemdup(row->text, value_offset < LONGEST_VALUE ? value_offset : 0);
    size_t column = text_width(label);

    return row->indent + (column > 2 * HANGING_INDENT ? column - HANGING_INDENT : HANGING_INDENT);
}

/* Takes over `value`, which starts `offset` bytes into its row, and moves past the rows that it was
 * wrapped onto. */
static char *unwrap(struct listing *listing, const char *name, char *value, size_t offset)
{
    const struct row *first = &listing->rows->items[listing->at];
    size_t hanging = hanging_indent(first, offset);
    size_t tag = tag_length(first->text);

    for (; listing->at + 1 < listing->rows->count && strlen(value) < LONGEST_VALUE &&
           !catalog_knob(name);
         listing->at++) {
        const struct row *next = &listing->rows->items[listing->at + 1];
        size_t skipped =
            strncmp(first->text, next->text, tag) == 0 ? tag + strspn(next->text + tag, " ") : 0;
        const char *text = next->text + skipped;
        struct name label;
        /* In filled text, the next entry starts in the row where this one ends. */
        bool is_last = find_label(text, &label);
        OWNED_MEMORY char *more = bare_value(
            text, is_last ? (size_t)(end_before(text, text, &label) - text) : strlen(text), false);
        bool hangs = !is_last && next->indent + skipped >= hanging;

        if (!*more || !(hangs || catalog_continues(name, value, more)))
            break;
        memory_replace(&value, catalog_unwrap(value, more));
        if (is_last)
            break;
    }
    return value;
}

/* A table with a column for each machine. */
static void refuse_second_column(struct listing *listing, const struct entry *entry,
                                 const char *value)
{
    OWNED_MEMORY char *row = xmemdup(entry->value, strnlen(entry->value, LONGEST_VALUE));
    const char *gap = text_after(row, "Not affected") ?: strchr(row, '|') ?: strstr(row, "   ");

    if (!gap || gap == row || gap[-1] == ':' || gap[-1] == ';')
        return;
    gap += strspn(gap, " |,");
    if (!catalog_has_lead(gap))
        return;

    OWNED_MEMORY char *second = bare_value(gap, strlen(gap), false);
    if (!text_equal(value, second))
        gathering_conflict(listing->gathering, entry->name.text, value, second);
}

static void refuse_second_host(struct listing *listing, const char *line, const struct entry *entry)
{
    size_t length = strcspn(line, ": /");

    if (!isalpha((unsigned char)*line) || line[length] != ':' || length >= entry->name.start ||
        !catalog_has_lead(entry->value))
        return;

    OWNED_MEMORY char *host = xmemdup(line, length);
    size_t earlier = strlist_find(&listing->prefixed_names, entry->name.text);
    if (earlier >= listing->hosts.count) {
        strlist_add(&listing->prefixed_names, entry->name.text);
        strlist_add(&listing->hosts, host);
    } else if (!text_equal(listing->hosts.items[earlier], host)) {
        gathering_conflict(listing->gathering, "the host", listing->hosts.items[earlier], host);
    }
}

static void read_entries(struct listing *listing, const char *line, struct entry entry)
{
    struct entry next;

    listing->lead = line;
    listing->lead_length = entry.name.start;
    listing->in_list = true;
    refuse_second_host(listing, line, &entry);
    for (; find_entry(line, (size_t)(entry.value - line), &next) && !listing->gathering->failed;
         entry = next) {
        OWNED_MEMORY char *value = bare_value(
            entry.value, (size_t)(end_before(line, entry.value, &next.name) - entry.value),
            entry.name.is_knob);

        add(listing, entry.name.text, value);
    }

    OWNED_MEMORY char *value = unwrap(
        listing, entry.name.text, bare_value(entry.value, strlen(entry.value), entry.name.is_knob),
        (size_t)(entry.value - line));
    refuse_second_column(listing, &entry, value);
    /* cat's complaint stands where the file's content would have. */
    if (listing->values.count < listing->names.count && !catalog_has_lead(value) &&
        !entry.name.is_knob &&
        text_equal(listing->names.items[listing->values.count], entry.name.text)) {
        strlist_add(&listing->values, value);
        return;
    }
    pair_up(listing);
    add(listing, entry.name.text, value);
}

/* "{pti,ibrs}_enabled" names two files. */
static char *expand_braces(const char *line)
{
    const char *open = strchr(line, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    const char *start = open;
    SCOPED(strlist) choices = {0};
    struct buffer out = {0};

    if (!close || strlen(line) > LONGEST_VALUE)
        return xstrdup(line);
    while (start > line && start[-1] != ' ')
        start--;

    OWNED_MEMORY char *inside = xmemdup(open + 1, (size_t)(close - open - 1));
    int suffix = (int)strcspn(close + 1, " ");
    strlist_split(&choices, inside, ",");
    buffer_add(&out, line, (size_t)(start - line));
    for (size_t i = 0; i < choices.count; i++)
        buffer_format(&out, "%.*s%s%.*s ", (int)(open - start), start, choices.items[i], suffix,
                      close + 1);
    buffer_add_text(&out, close + 1 + suffix);
    return buffer_take(&out);
}

static bool has_words(const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i]; i++)
        if (isalnum((unsigned char)text[i]))
            return true;
    return false;
}

/* A command that prints files, or a heading that is a name and no more. */
static bool read_names(struct listing *listing, const char *text)
{
    OWNED_MEMORY char *line = expand_braces(text);
    bool command = text_has_word(line, "cat") || strstr(line, "$cat ") || strstr(line, "#cat ") ||
                   strstr(line, "sysctl -n ");
    struct name name;

    if (!names_find(line, 0, &name))
        return false;

    bool is_path = name.start && line[name.start - 1] == '/';
    if (!command && (has_words(line + name.end, LONGEST_VALUE) || strstr(line, "echo ") ||
                     (!is_path && !closed_by_colon(line, &name) && has_words(line, name.start))))
        return false;
    /* Headings with nothing between them are `ls`, whose names must not take one value each. */
    if (command || listing->values.count || name.start != listing->heading_column)
        pair_up(listing);
    listing->heading_column = command ? NOT_FOUND : name.start;
    listing->file_follows = is_path && (command || !has_words(line, strcspn(line, "/")));
    do
        strlist_add(&listing->names, name.text);
    while (listing->names.count < MOST_NAMES && names_find(line, name.end, &name));
    return true;
}

static bool read_value(struct listing *listing, const struct row *row)
{
    size_t next = listing->values.count;
    const char *name = next < listing->names.count ? listing->names.items[next] : "";
    bool is_knob =
        listing->names.count && catalog_knob(listing->names.items[listing->names.count - 1]);
    OWNED_MEMORY char *bare = bare_value(row->text, strlen(row->text), false);
    bool is_state =
        is_knob ? *bare && !bare[strspn(bare, "0123456789")]
                : catalog_has_lead(row->text) ||
                      (*name && strlen(row->text) > 3 && catalog_continues(name, "", row->text));
    /* Right after a file's path, anything but a prompt is what the file says. */
    bool is_content = *name && listing->names.count == 1 && listing->file_follows && !is_knob &&
                      !row->after_hash && isalpha((unsigned char)*row->text) &&
                      !strpbrk(row->text, "$#@%/");

    if (!is_content && !(is_state && (listing->names.count || !text_after(row->text, "Unknown"))))
        return false;

    if (next >= MOST_NAMES) {
        listing->gathering->nameless++;
        return true;
    }

    char *value = unwrap(listing, name, bare_value(row->text, strlen(row->text), is_knob), 0);
    /* Prose may open with the same words. */
    if (listing->names.count || text_equal(value, "Not affected") ||
        text_after(value, "Mitigation:") ||
        (text_after(value, "Vulnerable:") && !text_after(value, "Vulnerable: CVE-")) ||
        text_equal(value, "Vulnerable"))
        strlist_add(&listing->values, value);
    free(value);
    return true;
}

/* A rule or a fence between a name and its value changes nothing. */
static bool is_decoration(const char *text)
{
    return text_after(text, "```") || (!has_words(text, LONGEST_VALUE) && !strpbrk(text, "$%"));
}

/* An entry whose label was broken, which must not vanish without a word. */
static bool is_stray_state(const struct listing *listing, const char *text)
{
    const char *colon = strchr(text, ':');
    struct entry next;

    if (listing->at + 1 < listing->rows->count &&
        (strstr(text, " Vulnerable") || strstr(text, " Mitigation") ||
         strstr(text, " Not affected")) &&
        find_entry(listing->rows->items[listing->at + 1].text, 0, &next))
        return true;
    return colon && catalog_has_lead(colon + 1 + strspn(colon + 1, " "));
}

void listing_read(struct gathering *gathering, const struct rows *rows)
{
    struct listing listing = {.gathering = gathering, .rows = rows, .lead = ""};
    size_t near_list = 0;

    for (; listing.at < rows->count && !gathering->failed; listing.at++) {
        const struct row *row = &rows->items[listing.at];
        struct entry entry;

        if (find_entry(row->text, 0, &entry) || find_unknown_entry(&listing, row->text, &entry)) {
            read_entries(&listing, row->text, entry);
            near_list = listing.at + NEAR_ROWS;
            continue;
        }
        listing.in_list = text_equal(row->text, "Vulnerabilities:");
        listing.lead_length = 0;
        if (listing.values.count)
            near_list = listing.at + NEAR_ROWS;
        if (is_decoration(row->text) || read_names(&listing, row->text) ||
            read_value(&listing, row))
            continue;
        pair_up(&listing);
        if (listing.at < near_list && is_stray_state(&listing, row->text))
            gathering->nameless++;
    }
    pair_up(&listing);
    strlist_clear(&listing.prefixed_names);
    strlist_clear(&listing.hosts);
}
