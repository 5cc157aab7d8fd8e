#include "render/json_writer.h"

#include <math.h>
#include <string.h>

#include "render/figures.h"

#define INDENT 2
/* Longer keys and texts, and deeper nesting, take the slow way. */
#define SHORT_TEXT 64
#define SHALLOW 15

/* A member is put together here and added at once: most of the time would go in calls otherwise. */
struct line {
    char text[2 + INDENT * SHALLOW + 2 * (SHORT_TEXT + 4) + DIGITS_ROOM];
    char *end;
};

static void new_line(struct json_writer *writer)
{
    buffer_add(writer->out, "\n", 1);
    buffer_add_repeated(writer->out, ' ', INDENT * writer->depth);
}

static int add_indented(const char *text, size_t length, void *context)
{
    struct json_writer *writer = context;

    for (const char *end; (end = memchr(text, '\n', length)); text = end + 1) {
        json_add_encoded(writer->out, text, (size_t)(end - text));
        new_line(writer);
        length -= (size_t)(end - text) + 1;
    }
    json_add_encoded(writer->out, text, length);
    return 0;
}

static void add_tree(struct json_writer *writer, const json_t *tree)
{
    json_dump_callback(tree, add_indented, writer,
                       JSON_ENCODE_ANY | JSON_INDENT(INDENT) |
                           JSON_REAL_PRECISION(DIGITS_SIGNIFICANT));
}

static void flush(struct json_writer *writer, struct line *line)
{
    buffer_add(writer->out, line->text, (size_t)(line->end - line->text));
    line->end = line->text;
}

static void add_text(struct json_writer *writer, struct line *line, const char *text)
{
    char *to = line->end;
    size_t length = 0;

    *to++ = '"';
    for (char letter; length < SHORT_TEXT && (letter = text[length]) >= ' ' && letter <= '~' &&
                      letter != '"' && letter != '\\';
         length++)
        *to++ = letter;
    *to++ = '"';
    if (!text[length]) {
        line->end = to;
        return;
    }

    OWNED_JSON json_t *string = json_text(text);
    flush(writer, line);
    add_tree(writer, string);
}

static void begin_member(struct json_writer *writer, struct line *line, const char *key)
{
    line->end = line->text;
    if (writer->has_members)
        *line->end++ = ',';
    writer->has_members = true;
    if (writer->depth > SHALLOW) {
        flush(writer, line);
        new_line(writer);
    } else if (writer->depth) {
        *line->end++ = '\n';
        memset(line->end, ' ', (size_t)INDENT * SHALLOW);
        line->end += INDENT * writer->depth;
    }
    if (key) {
        add_text(writer, line, key);
        *line->end++ = ':';
        *line->end++ = ' ';
    }
}

static void write_word(struct json_writer *writer, const char *key, const char *word)
{
    struct line line;

    begin_member(writer, &line, key);
    while (*word)
        *line.end++ = *word++;
    flush(writer, &line);
}

void json_write_open(struct json_writer *writer, const char *key, char bracket)
{
    write_word(writer, key, (char[]){bracket, '\0'});
    writer->depth++;
    writer->has_members = false;
}

void json_write_close(struct json_writer *writer, char bracket)
{
    writer->depth--;
    if (writer->has_members)
        new_line(writer);
    buffer_add(writer->out, &bracket, 1);
    writer->has_members = true;
}

static void write_digits(struct json_writer *writer, const char *key, double value, bool is_real)
{
    struct line line;

    begin_member(writer, &line, key);

    char *end = digits_write(line.end, value);
    if (!end) {
        OWNED_JSON json_t *number = json_finite(value);

        flush(writer, &line);
        add_tree(writer, number);
        return;
    }
    /* As in jansson, a real number never looks like an integer. */
    if (is_real && !memchr(line.end, '.', (size_t)(end - line.end))) {
        *end++ = '.';
        *end++ = '0';
    }
    line.end = end;
    flush(writer, &line);
}

void json_write_number(struct json_writer *writer, const char *key, double value)
{
    if (isfinite(value))
        write_digits(writer, key, value, true);
    else
        write_word(writer, key, "null");
}

void json_write_count(struct json_writer *writer, const char *key, size_t count)
{
    write_digits(writer, key, (double)count, false);
}

void json_write_text(struct json_writer *writer, const char *key, const char *text)
{
    struct line line;

    if (!text) {
        write_word(writer, key, "null");
        return;
    }
    begin_member(writer, &line, key);
    add_text(writer, &line, text);
    flush(writer, &line);
}

void json_write_bool(struct json_writer *writer, const char *key, bool value)
{
    write_word(writer, key, value ? "true" : "false");
}

void json_write_tree(struct json_writer *writer, const char *key, const json_t *tree)
{
    write_word(writer, key, "");
    add_tree(writer, tree);
}
