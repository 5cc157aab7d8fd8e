#include "agent/wire.h"

#include <string.h>
#include <unistd.h>

/* It leads the message, and each field. */
struct header {
    uint32_t kind;
    uint32_t length;
};

static struct header header_at(const struct buffer *bytes, size_t offset)
{
    struct header header;

    memcpy(&header, bytes->data + offset, sizeof(header));
    return header;
}

void wire_begin(struct buffer *message, enum message type)
{
    struct header header = {type, 0};

    buffer_truncate(message, 0);
    buffer_add(message, &header, sizeof(header));
}

void wire_add(struct buffer *message, uint32_t tag, const void *bytes, size_t length)
{
    struct header header = {tag, (uint32_t)length};

    buffer_add(message, &header, sizeof(header));
    buffer_add(message, bytes, length);
    buffer_add(message, "", 1);

    header = header_at(message, 0);
    header.length = (uint32_t)(message->length - sizeof(header));
    memcpy(message->data, &header, sizeof(header));
}

void wire_add_text(struct buffer *message, uint32_t tag, const char *text)
{
    if (text)
        wire_add(message, tag, text, strlen(text));
}

enum wire_state wire_measure(const struct buffer *bytes, size_t *length)
{
    if (bytes->length < sizeof(struct header))
        return WIRE_PARTIAL;

    struct header header = header_at(bytes, 0);
    if (header.kind < MESSAGE_GUEST || header.kind > MESSAGE_ALIVE || header.length > WIRE_LARGEST)
        return WIRE_BROKEN;
    *length = sizeof(header) + header.length;
    return bytes->length < *length ? WIRE_PARTIAL : WIRE_WHOLE;
}

void wire_extract(struct buffer *bytes, size_t length, struct buffer *message)
{
    buffer_truncate(message, 0);
    buffer_add(message, bytes->data, length);
    memmove(bytes->data, bytes->data + length, bytes->length - length);
    buffer_truncate(bytes, bytes->length - length);
}

enum message wire_type(const struct buffer *message)
{
    return (enum message)header_at(message, 0).kind;
}

bool wire_next(const struct buffer *message, struct field *field)
{
    size_t at = field->next ? field->next : sizeof(struct header);

    if (at + sizeof(struct header) >= message->length)
        return false;

    struct header header = header_at(message, at);
    at += sizeof(header);
    if (header.length >= message->length - at || message->data[at + header.length])
        return false;
    *field = (struct field){header.kind, message->data + at, header.length, at + header.length + 1};
    return true;
}

void wire_copy(const struct field *field, void *into, size_t size)
{
    if (field->length == size)
        memcpy(into, field->data, size);
}

bool wire_receive(int link, struct buffer *pending, struct buffer *message)
{
    char chunk[4096];
    size_t length = 0;
    enum wire_state state;

    while ((state = wire_measure(pending, &length)) == WIRE_PARTIAL) {
        ssize_t got = read(link, chunk, sizeof(chunk));

        if (got <= 0)
            return false;
        buffer_add(pending, chunk, (size_t)got);
    }
    if (state == WIRE_WHOLE)
        wire_extract(pending, length, message);
    return state == WIRE_WHOLE;
}
