#include "paste/rows.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

/* No replacement is longer than what it replaces. */
static const struct {
    const char *found;
    const char *meant;
} substitutes[] = {
    {"\xef\xbb\xbf", ""},  /* a byte order mark, where files were joined */
    {"\xe2\x80\x8b", ""},  /* a space of no width */
    {"\xc2\xa0", " "},     /* a no-break space */
    {"\xe2\x80\xaf", " "}, /* a narrow one */
    {"\xef\xbc\x9a", ":"}, /* a full-width colon */
    {"\xe2\x94\x82", "|"}, /* a table's rule */
    {"\033(B", ""},        /* the end of tput's reset */
    {"&nbsp;", " "},       {"&gt;", ">"},    {"&quot;", "\""}, {"<br>", "\n"},
    {"<br/>", "\n"},       {"<br />", "\n"}, {"\\_", "_"}, /* as Markdown editors escape it */
    {"\t", " "},
};

/* The length of a window title or link, which shells put in their prompts. */
static size_t title_length(const char *text)
{
    if (!text_after(text, "\033]"))
        return 0;

    size_t length = 2 + strcspn(text + 2, "\a\033\n");
    return length + (text[length] == '\a') + (text_after(text + length, "\033\\") ? 2 : 0);
}

char *rows_clean(const char *bytes, size_t length)
{
    char *text = text_plain(bytes, length);
    char *out = text;

    for (const char *at = text; *at;) {
        const char *meant = "";
        size_t skipped = title_length(at);
        bool suspect = *at < ' ' || *at > '~' || *at == '&' || *at == '<' || *at == '\\';

        for (size_t i = 0; suspect && !skipped && i < COUNT(substitutes); i++) {
            if (*at == *substitutes[i].found && text_after(at, substitutes[i].found)) {
                skipped = strlen(substitutes[i].found);
                meant = substitutes[i].meant;
            }
        }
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

void rows_split(char *text, struct rows *rows)
{
    rows->storage = text;
    /* Output that was logged as one string. */
    for (char *at = text; (at = strchr(at, '\\')); at++)
        if (at[1] == 'n' || at[1] == 'r' || at[1] == 't')
            memset(at, at[1] == 't' ? ' ' : '\n', 2);
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t margin = rows_margin(line);
        size_t mark = margin;
        size_t end = strlen(line);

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
