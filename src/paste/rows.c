#include "paste/rows.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

#define MAIL_WIDTH 76

/* No replacement is longer than what it replaces. */
static const struct {
    const char *found;
    const char *meant;
} substitutes[] = {
    {"\xef\xbc\x9a", ":"}, /* a full-width colon */
    {"\xe2\x94\x82", "|"}, /* a table's rule */
    {"\033(B", ""},        /* the end of tput's reset */
    {"&nbsp;", " "},
    {"&gt;", ">"},
    {"&quot;", "\""},
    {"<br>", "\n"},
    {"<br/>", "\n"},
    {"<br />", "\n"},
    {"\\_", "_"}, /* as Markdown editors escape it */
    {"\t", " "},
    {"&#x2F;", "/"},
    {"&#47;", "/"},
    {"&#43;", "+"},
    {"&lt;", "<"},
    /* A mail's source, in quoted-printable. */
    {"=C2=A0", " "},
    {"=3D", "="},
};

/* The length of a window title or link, which shells put in their prompts. */
static size_t title_length(const char *text)
{
    if (!text_after(text, "\033]"))
        return 0;

    size_t length = 2 + strcspn(text + 2, "\a\033\n");
    return length + (text[length] == '\a') + (text_after(text + length, "\033\\") ? 2 : 0);
}

/* The length of what quoted-printable adds at a line's end: spaces spelt out, or a soft break. */
static size_t mail_ending_length(const char *at, size_t column)
{
    const char *end = at;

    while (text_after(end, "=20"))
        end += strlen("=20");
    if (end > at)
        return *end == '\n' || text_after(end, "=\n") || end - at > 3 ? (size_t)(end - at) : 0;
    return text_after(at, "=\n") && column >= MAIL_WIDTH - 4 && column < MAIL_WIDTH && at[-1] != '='
               ? 2
               : 0;
}

char *rows_clean(const char *bytes, size_t length)
{
    char *text = text_plain_spaces(text_plain(bytes, length));
    char *out = text;
    const char *line = text;

    for (const char *at = text; *at;) {
        const char *meant = "";
        size_t skipped =
            *at == '=' ? mail_ending_length(at, (size_t)(at - line)) : title_length(at);
        bool suspect = *at < ' ' || *at > '~' || strchr("&<\\=", *at);

        for (size_t i = 0; suspect && !skipped && i < COUNT(substitutes); i++) {
            if (*at == *substitutes[i].found && text_after(at, substitutes[i].found)) {
                skipped = strlen(substitutes[i].found);
                meant = substitutes[i].meant;
            }
        }
        if (at[skipped ? skipped - 1 : 0] == '\n')
            line = at + (skipped ?: 1);
        if (!skipped)
            *out++ = *at++;
        else if (*meant)
            *out++ = *meant;
        at += skipped;
    }
    *out = '\0';
    text_make_printable(text, (size_t)(out - text), true);
    return text;
}

size_t rows_margin(const char *line)
{
    return strspn(line, " >#|");
}

/* The length of a log's time or of a line number, with the margin after it. */
static size_t stamp_length(const char *text)
{
    size_t length = strspn(text, "[ ");

    if (!isdigit((unsigned char)text[length]))
        return 0;
    length += strspn(text + length, "0123456789");

    bool is_time = strchr("-:.", text[length]) && text[length];
    if (is_time)
        length += strspn(text + length, "0123456789-:.,+TZ]");
    if (is_time && text[length] == ' ' && strspn(text + length + 1, "0123456789") == 2 &&
        text[length + 3] == ':')
        length += 1 + strspn(text + length + 1, "0123456789:.,+Z]");

    size_t margin = rows_margin(text + length);
    char next = text[length + margin];
    /* "ori31 speculation" may be wrapped before its digits. */
    return text[length] == ' ' && next && (is_time || margin > 1 || !islower((unsigned char)next))
               ? length + margin
               : 0;
}

size_t rows_margin_and_stamp(const char *line)
{
    size_t margin = rows_margin(line);

    return margin + stamp_length(line + margin);
}

void rows_split(char *text, struct rows *rows)
{
    rows->storage = text;
    /* Output that was logged as one string. */
    for (char *at = text; (at = strchr(at, '\\')); at++)
        if (at[1] == 'n' || at[1] == 'r' || at[1] == 't')
            memset(at, at[1] == 't' ? ' ' : '\n', 2);
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t margin = rows_margin_and_stamp(line);
        size_t end = strlen(line);
        size_t mark = margin;
        while (end > margin && line[end - 1] == ' ')
            line[--end] = '\0';
        while (mark && line[mark - 1] == ' ')
            mark--;
        if (end > margin)
            *APPEND(rows->items, rows->count) =
                (struct row){line + margin, (unsigned)margin, mark && line[mark - 1] == '#'};
    }
}

void rows_clear(struct rows *rows)
{
    free(rows->storage);
    free(rows->items);
}
