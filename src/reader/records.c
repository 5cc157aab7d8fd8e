#include "reader/records.h"

#include "base/text.h"

/* Far more than a header has. It bounds the work on what is no CSV. */
#define MOST_FIELDS 4096

static void add_windows_byte(struct buffer *text, unsigned char byte)
{
    /* From 0x80. From 0xa0 on, a byte is its own code point. */
    static const unsigned short points[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
    };

    buffer_add_code_point(text, byte < 0xa0 ? points[byte - 0x80] : byte);
}

char *records_decode(const char *text)
{
    bool is_utf8 = text_is_utf8(text);
    struct buffer plain = {0};

    for (const char *at = text; *at; at++) {
        /* Files that were joined keep their byte-order marks. */
        if (text_after(at, "\xef\xbb\xbf"))
            at += 2;
        else if (*at == '\r')
            buffer_add_text(&plain, at[1] == '\n' ? "" : "\n");
        else if (!is_utf8 && *at & 0x80)
            add_windows_byte(&plain, (unsigned char)*at);
        else
            buffer_add(&plain, at, 1);
    }
    return text_plain_spaces(buffer_take(&plain));
}

const char *records_skip_fence(const char *text)
{
    text += strspn(text, " \t\n");
    if (text_after(text, "```"))
        text += strcspn(text, "\n");
    return text + strspn(text, " \t\n");
}

static void read_quoted(struct records *records, struct buffer *field)
{
    const char *at = records->at + 1;

    for (; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1) {
        records->next_line += *at == '\n';
        buffer_add(field, at, 1);
    }
    records->has_open_quote |= !*at;
    records->at = at + (*at != '\0');
}

static void read_field(struct records *records, struct buffer *field)
{
    const char ends[] = {records->separator, '\n', '\0'};

    records->at += strspn(records->at, " ");
    /* ="007" is how a spreadsheet is told to keep text as it is. */
    records->at += text_after(records->at, "=\"") != NULL;

    bool quoted = *records->at == '"';
    if (quoted)
        read_quoted(records, field);

    size_t length = strcspn(records->at, ends);
    records->has_open_quote |= quoted && strspn(records->at, " \t") < length;
    buffer_add(field, records->at, length);
    records->at += length;
}

static void read_record(struct records *records)
{
    SCOPED(buffer) field = {0};

    strlist_clear(&records->fields);
    records->line = records->next_line++;
    records->has_open_quote = false;
    for (records->width = 1;; records->width++) {
        buffer_truncate(&field, 0);
        read_field(records, &field);

        const char *text = field.length ? text_trim(field.data) : "";
        /* The apostrophe that keeps text from being a formula. */
        text += *text == '\'' && text[1] && strchr("=+-@", text[1]);
        while (*text && records->fields.count < records->width &&
               records->fields.count < MOST_FIELDS)
            strlist_add(&records->fields, records->fields.count + 1 < records->width ? "" : text);
        if (!*records->at || *records->at++ == '\n')
            return;
    }
}

bool records_next(struct records *records)
{
    while (*records->at) {
        read_record(records);
        if (records->has_open_quote ||
            (records->fields.count && !text_after(records->fields.items[0], "```")))
            return true;
    }
    return false;
}

struct records records_after(const struct records *records)
{
    return (struct records){
        .at = records->at, .separator = records->separator, .next_line = records->next_line};
}

void records_clear(struct records *records)
{
    strlist_clear(&records->fields);
}
