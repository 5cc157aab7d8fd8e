/* Repairs the line breaks of text that was filled like prose. */
#include "paste/readers.h"

#include "base/text.h"
#include "catalog/wordings.h"
#include "paste/names.h"

/* The longest value fills fewer rows than this. */
#define ROWS_BETWEEN_LABELS 6

/* Makes one space of whatever separates `end` from `next`, if that follows. */
static bool close_gap(char *end, const char *next)
{
    size_t gap = strspn(end, GAP);

    if (!gap || !text_after(end + gap, next))
        return false;
    *end = ' ';
    memmove(end + 1, end + gap, strlen(next));
    memset(end + 1 + strlen(next), ' ', gap - 1);
    return true;
}

static void break_findings(char *text)
{
    for (char *at = text; (at = strstr(at, "/sys")); at++)
        close_gap(at + strlen("/sys"), "interface:");
    for (char *at = text; (at = strstr(at, "CVE-")); at++) {
        char *end = at + strlen("CVE-") + strspn(at + strlen("CVE-"), "0123456789-");

        if ((close_gap(end, "aka") || text_after(end, " [")) && at > text && at[-1] == ' ')
            at[-1] = '\n';
    }
    for (char *at = text; (at = strchr(at, ' ')); at++)
        if ((at[1] == '*' || at[1] == '>') && (at[2] == ' ' || at[2] == '\n'))
            *at = '\n';
}

void reflow_text(char *text)
{
    if (strstr(text, "STATUS:"))
        break_findings(text);
}

/* Counts up to two. */
static size_t count_labels(const char *text)
{
    struct name name = {0};
    size_t count = 0;

    if (!strchr(text, ':'))
        return 0;
    while (count < 2 && names_find(text, name.end, &name))
        count += name.is_known && !name.is_knob && text[name.end] == ':';
    return count;
}

/* The labels that end in this row, though the first may start in the one before. */
static size_t count_ending_labels(const struct rows *rows, size_t at)
{
    const char *text = rows->items[at].text;
    const char *before = at ? rows->items[at - 1].text : "";

    if (!strchr(text, ':'))
        return 0;

    const char *colon = strrchr(before, ':');
    OWNED_MEMORY char *joined = xformat("%s %s", colon ? colon + 1 : before, text);
    return count_labels(joined);
}

/* Whether a label follows another's value in one row, or is broken between two. */
static bool is_filled(const struct rows *rows, size_t at)
{
    const char *text = rows->items[at].text;
    size_t count = count_labels(text);
    struct name name;

    if (count < 2)
        return count_ending_labels(rows, at) > count;
    return names_find(text, 0, &name) &&
           catalog_has_lead(text + name.end + strspn(text + name.end, ": "));
}

/* The rows lie in order in their storage, with at least a NUL between them. */
static void join(struct rows *rows, size_t first, size_t last)
{
    char *end = strchr(rows->storage + (rows->items[first].text - rows->storage), '\0');

    for (size_t at = first + 1; at <= last; at++) {
        size_t length = strlen(rows->items[at].text);

        memmove(end + 1, rows->items[at].text, length + 1);
        *end = ' ';
        end += 1 + length;
    }
}

void reflow_rows(struct rows *rows)
{
    size_t kept = 0;

    for (size_t at = 0; at < rows->count;) {
        size_t last = at;
        bool filled = false;

        if (count_ending_labels(rows, at) ||
            (at + 1 < rows->count && count_ending_labels(rows, at + 1))) {
            for (size_t next = at; next < rows->count && next <= last + ROWS_BETWEEN_LABELS; next++)
                if (count_ending_labels(rows, next))
                    last = next;
        }
        for (size_t next = at; next <= last && last > at && !filled; next++)
            filled = is_filled(rows, next);
        if (filled && last + 1 < rows->count && text_ends_with(rows->items[last].text, ":"))
            last++;
        if (filled)
            join(rows, at, last);
        for (size_t next = at; next <= (filled ? at : last); next++)
            rows->items[kept++] = rows->items[next];
        at = last + 1;
    }
    rows->count = kept;
}
