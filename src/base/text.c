#include "base/text.h"

#include "base/buffer.h"

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);

    return length >= strlen(suffix) && text_equal(text + length - strlen(suffix), suffix);
}

static bool is_space(char byte)
{
    return isspace((unsigned char)byte);
}

bool text_has_word(const char *text, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = text; length && (at = strstr(at, word)); at++)
        if ((at == text || is_space(at[-1])) && (!at[length] || is_space(at[length])))
            return true;
    return false;
}

char *text_trim(char *text)
{
    size_t start = 0;
    size_t end = strlen(text);

    while (end && is_space(text[end - 1]))
        end--;
    while (start < end && is_space(text[start]))
        start++;
    memmove(text, text + start, end - start);
    text[end - start] = '\0';
    return text;
}

char *text_lower(const char *text)
{
    char *lower = xstrdup(text);

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

char *text_replace(const char *text, const char *old, const char *new)
{
    struct buffer result = {0};

    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        buffer_format(&result, "%.*s%s", (int)(at - text), text, new);
    buffer_add_text(&result, text);
    return buffer_take(&result);
}

char *text_field(const char *text, const char *name)
{
    while (*text) {
        const char *rest = text_after(text, name);

        if (rest && *(rest += strspn(rest, " \t")) == ':')
            return text_trim(xmemdup(rest + 1, strcspn(rest + 1, "\n")));
        text += strcspn(text, "\n");
        text += *text != '\0';
    }
    return NULL;
}

int text_index(const char *const *list, const char *text)
{
    for (int i = 0; list[i]; i++)
        if (text_equal(list[i], text))
            return i;
    return -1;
}

enum {
    LONGEST_NAME = 40,
};

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows = strlen(left);
    size_t columns = strlen(right);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};

    if (rows > LONGEST_NAME || columns > LONGEST_NAME)
        return SIZE_MAX;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ =
                tolower((unsigned char)left[i - 1]) != tolower((unsigned char)right[j - 1]);
            cost[i][j] =
                smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *const *candidates, const char *text)
{
    const char *closest = NULL;
    size_t limit = strlen(text) < 3 ? 1 : strlen(text) < 5 ? 2 : 3;

    for (; *candidates; candidates++) {
        size_t distance = edit_distance(text, *candidates);

        if (distance < limit) {
            limit = distance;
            closest = *candidates;
        }
    }
    return closest;
}

/* The length of the UTF-8 sequence at `text`, or 0 when it is invalid. */
static size_t decode(const char *text, size_t available, uint32_t *point)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

    if (!length || length > available || lead >= 0xf8)
        return 0;
    *point = length == 1 ? lead : lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)text[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | ((unsigned char)text[i] & 0x3fU);
    }
    if (*point < lowest[length] || *point > 0x10ffff || (*point >= 0xd800 && *point < 0xe000))
        return 0;
    return length;
}

bool text_is_utf8(const char *text)
{
    uint32_t point;

    for (size_t left = strlen(text), length; left; left -= length, text += length) {
        length = decode(text, left, &point);
        if (!length)
            return false;
    }
    return true;
}

static size_t point_width(uint32_t point)
{
    if (point >= 0x300 && point < 0x370)
        return 0;
    bool wide = (point >= 0x2e80 && point < 0xa4d0) || (point >= 0xac00 && point < 0xd7a4) ||
                (point >= 0xff00 && point < 0xff61) || point >= 0x1f300;
    return wide ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;

    for (size_t left = strlen(text); left;) {
        uint32_t point = '?';
        size_t length = decode(text, left, &point);

        width += length ? point_width(point) : 1;
        length += !length;
        left -= length;
        text += length;
    }
    return width;
}

/* Unicode's format controls and line separators: they show nothing, or reorder what is shown. */
static bool is_invisible(uint32_t point)
{
    static const uint32_t ranges[][2] = {
        {0xad, 0xad},       {0x34f, 0x34f},     {0x61c, 0x61c},     {0x115f, 0x1160},
        {0x180e, 0x180e},   {0x200b, 0x200f},   {0x2028, 0x202e},   {0x2060, 0x206f},
        {0x3164, 0x3164},   {0xfeff, 0xfeff},   {0xffa0, 0xffa0},   {0xfff9, 0xfffb},
        {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe007f},
    };

    for (size_t i = 0; i < COUNT(ranges) && point >= ranges[i][0]; i++)
        if (point <= ranges[i][1])
            return true;
    return false;
}

size_t text_invisible_at(const char *text, size_t length, uint32_t *point)
{
    size_t size = decode(text, length, point);

    return size && is_invisible(*point) ? size : 0;
}

/* Persian, the Indic scripts and emoji need the two joiners between their own characters. */
static bool joins_letters(const char *text, size_t length, size_t at, uint32_t point)
{
    return (point == 0x200c || point == 0x200d) && at && (unsigned char)text[at - 1] >= 0x80 &&
           at + 3 < length && (unsigned char)text[at + 3] >= 0x80;
}

void text_make_printable(char *text, size_t length, bool keep_newlines)
{
    for (size_t at = 0; at < length;) {
        uint32_t point = (unsigned char)text[at];

        if (point >= ' ' && point <= '~') {
            at++;
            continue;
        }

        size_t size = decode(text + at, length - at, &point);
        if (size && (point == '\t' || point == '\n'))
            text[at] = keep_newlines ? (char)point : (char)' ';
        else if (!size || point < 0x20 || (point >= 0x7f && point < 0xa0) ||
                 (is_invisible(point) && !joins_letters(text, length, at, point)))
            memset(text + at, '?', size + !size);
        at += size + !size;
    }
}

char *text_printable(const char *text)
{
    char *copy = xstrdup(text);

    text_make_printable(copy, strlen(copy), false);
    return copy;
}

char *text_plain(const char *bytes, size_t length)
{
    char *plain = xcalloc(length + 1, 1);
    size_t used = 0;

    for (size_t at = 0; at < length; at++) {
        char next = at + 1 < length ? bytes[at + 1] : (char)'\0';

        if (bytes[at] == '\033' && next == '[') {
            for (at += 2; at < length && bytes[at] >= ' ' && bytes[at] < '@';)
                at++;
        } else if (bytes[at] != '\r' && bytes[at] != '\0') {
            plain[used++] = bytes[at];
        } else if (next != '\n') {
            plain[used++] = '\n';
        }
    }
    return plain;
}

char *text_plain_spaces(char *text)
{
    char *out = text;

    for (size_t at = 0, length = strlen(text), size; at < length; at += size) {
        uint32_t point = 0;

        size = decode(text + at, length - at, &point) ?: 1;
        if (point == 0xa0 || point == 0x2009 || point == 0x202f)
            *out++ = ' ';
        else if (point != 0x200b && point != 0xfeff)
            out = (char *)memmove(out, text + at, size) + size;
    }
    *out = '\0';
    return text;
}

const char *text_unquoted(const char *line)
{
    line += strspn(line, " \t>");
    return text_after(line, "```") ? line + strlen(line) : line;
}

bool text_is_shell_safe(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+=.,/:@%", *at))
            return false;
    return *word != '\0';
}

char *text_shell_line(const char *const *words)
{
    struct buffer line = {0};

    for (; *words; words++) {
        OWNED_MEMORY char *escaped = text_replace(*words, "'", "'\\''");

        buffer_separate(&line, " ");
        buffer_format(&line, text_is_shell_safe(*words) ? "%s" : "'%s'", escaped);
    }
    return buffer_take(&line);
}
