#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

enum encoding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
};

struct lines {
    FILE *stream;
    enum encoding encoding;
    struct buffer current;
    unsigned char chunk[65536];
    size_t chunk_at;
    size_t chunk_length;
    size_t offset;
    size_t number;
    int cause;
};

static size_t available(struct lines *lines)
{
    if (lines->chunk_at == lines->chunk_length) {
        lines->chunk_at = 0;
        lines->chunk_length = fread(lines->chunk, 1, sizeof(lines->chunk), lines->stream);
        if (ferror(lines->stream))
            lines->cause = errno;
    }
    return lines->chunk_length - lines->chunk_at;
}

static const unsigned char *consume(struct lines *lines, size_t length)
{
    lines->chunk_at += length;
    lines->offset += length;
    return lines->chunk + lines->chunk_at - length;
}

/* Spaces, digits and line ends put a NUL in every other byte of UTF-16, whatever the language. */
static enum encoding guess_encoding(const unsigned char *bytes, size_t length)
{
    size_t pairs = (length < 512 ? length : 512) / 2;
    size_t little = 0;
    size_t big = 0;

    for (size_t i = 0; i < pairs; i++) {
        little += bytes[2 * i] && !bytes[2 * i + 1];
        big += !bytes[2 * i] && bytes[2 * i + 1];
    }
    return 3 * little > pairs ? UTF16_LITTLE : 3 * big > pairs ? UTF16_BIG : UTF8;
}

struct lines *lines_new(FILE *stream)
{
    struct lines *lines = xcalloc(1, sizeof(*lines));
    const unsigned char *start = lines->chunk;

    lines->stream = stream;
    if (available(lines) < 3)
        return lines;
    if (memcmp(start, "\xef\xbb\xbf", 3) == 0) {
        consume(lines, 3);
    } else if (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0) {
        lines->encoding = start[0] == 0xff ? UTF16_LITTLE : UTF16_BIG;
        consume(lines, 2);
    } else {
        lines->encoding = guess_encoding(start, available(lines));
    }
    return lines;
}

void lines_free(struct lines *lines)
{
    if (lines)
        buffer_clear(&lines->current);
    free(lines);
}

static bool next_unit(struct lines *lines, uint32_t *unit)
{
    if (available(lines) < 2)
        return false;
    const unsigned char *pair = consume(lines, 2);
    bool little = lines->encoding == UTF16_LITTLE;
    *unit = (uint32_t)pair[little] << 8 | pair[!little];
    return true;
}

/* Both add some text to the current line, and return false at the end of the file. */
static bool read_utf16(struct lines *lines)
{
    uint32_t point;
    uint32_t low;

    if (!next_unit(lines, &point))
        return false;
    if (point >= 0xd800 && point < 0xdc00 && next_unit(lines, &low))
        point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
    buffer_add_code_point(&lines->current, point);
    return true;
}

static bool read_utf8(struct lines *lines)
{
    size_t length = available(lines);
    const unsigned char *start = lines->chunk + lines->chunk_at;
    const unsigned char *newline = memchr(start, '\n', length);

    if (newline)
        length = (size_t)(newline - start) + 1;
    buffer_add(&lines->current, consume(lines, length), length);
    return length > 0;
}

bool lines_next(struct lines *lines, struct line *line)
{
    struct buffer *text = &lines->current;
    bool terminated = false;

    buffer_truncate(text, 0);
    while (!terminated && (lines->encoding == UTF8 ? read_utf8(lines) : read_utf16(lines))) {
        terminated = text->data[text->length - 1] == '\n';
        if (text->length > LINES_LONGEST) {
            lines->cause = EFBIG;
            break;
        }
    }
    if (lines->cause || !text->length)
        return false;
    while (text->length && strchr("\r\n", text->data[text->length - 1]))
        buffer_truncate(text, text->length - 1);
    *line = (struct line){text->data, text->length, ++lines->number, lines->offset, terminated};
    return true;
}

bool lines_check(const struct lines *lines, struct error *err)
{
    if (lines->cause == EFBIG)
        return fail(err, ERROR_USAGE, "line %zu is longer than the limit of %zu MiB",
                    lines->number + 1, LINES_LONGEST >> 20);
    if (lines->cause)
        return fail(err, ERROR_USAGE, "%s", strerror(lines->cause));
    return true;
}

bool lines_are_utf16(const struct lines *lines)
{
    return lines->encoding != UTF8;
}
