#include "base/json.h"

#include <math.h>
#include <stdlib.h>

#include "base/environment.h"
#include "base/text.h"

/* What Jansson has asked for, with malloc's own share, since json_parse began. */
static size_t allocated;

struct feed {
    const char *at;
    size_t left;
};

static void *counting_malloc(size_t size)
{
    allocated += size + 2 * sizeof(size_t);
    return malloc(size);
}

/* Jansson does not survive every failed allocation, so it is the input that ends at the limit. */
static size_t feed_parser(void *into, size_t room, void *data)
{
    struct feed *feed = data;
    size_t length = allocated > JSON_MOST_MEMORY ? 0 : feed->left < room ? feed->left : room;

    memcpy(into, feed->at, length);
    feed->at += length;
    feed->left -= length;
    return length;
}

json_t *json_parse(const char *text, size_t length, size_t flags, struct json_parsing *parsing)
{
    allocated = 0;
    json_set_alloc_funcs(counting_malloc, free);

    json_t *value =
        json_load_callback(feed_parser, &(struct feed){text, length}, flags, &parsing->error);
    json_set_alloc_funcs(malloc, free);
    parsing->memory = allocated;
    parsing->is_too_large = !value && allocated > JSON_MOST_MEMORY;
    return value;
}

bool json_refuse_size(struct error *err)
{
    return fail(err, ERROR_USAGE,
                "its JSON has too many values: they need more than the limit of %zu MiB of memory",
                JSON_MOST_MEMORY >> 20);
}

void json_add_encoded(struct buffer *buffer, const char *bytes, size_t length)
{
    size_t copied = 0;

    for (size_t at = 0; at < length; at++) {
        uint32_t point = 0;
        size_t size = (unsigned char)bytes[at] < 0xc0
                          ? 0
                          : text_invisible_at(bytes + at, length - at, &point);

        if (!size)
            continue;
        buffer_add(buffer, bytes + copied, at - copied);
        if (point > 0xffff)
            buffer_format(buffer, "\\u%04X", 0xd7c0 + (point >> 10));
        buffer_format(buffer, "\\u%04X", point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
        copied = at + size;
    }
    buffer_add(buffer, bytes + copied, length - copied);
}

static int add_to_buffer(const char *bytes, size_t length, void *buffer)
{
    json_add_encoded(buffer, bytes, length);
    return 0;
}

void json_add_line(struct buffer *text, const json_t *document, size_t flags)
{
    json_dump_callback(document, add_to_buffer, text, flags | JSON_REAL_PRECISION(15));
    buffer_add_text(text, "\n");
}

void json_round_reals(json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;

    json_object_foreach (value, key, item)
        json_round_reals(item);
    json_array_foreach (value, index, item)
        json_round_reals(item);
    if (!json_is_real(value) || json_real_value(value) == 0)
        return;

    /* Powers of ten are exact up to 1e22, so the result is the double that its digits stand for. */
    double places = fmin(13 - floor(log10(fabs(json_real_value(value)))), 22);
    double scale = pow(10, fabs(places));
    json_real_set(value, places > 0 ? round(json_real_value(value) * scale) / scale
                                    : round(json_real_value(value) / scale) * scale);
}

json_t *json_finite(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    if (text_is_utf8(text))
        return json_string(text);

    OWNED_MEMORY char *printable = text_printable(text);
    return json_string(printable);
}

json_t *json_bytes(const char *bytes)
{
    if (!bytes || text_is_utf8(bytes))
        return json_text(bytes);

    SCOPED(buffer) hex = {0};
    for (; *bytes; bytes++)
        buffer_format(&hex, "%02x", (unsigned char)*bytes);
    return json_pack("{ss}", "hex", hex.data);
}

static json_t *list_of(const struct strlist *list, json_t *(*convert)(const char *))
{
    json_t *array = json_array();

    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, convert(list->items[i]));
    return array;
}

json_t *json_text_list(const struct strlist *list)
{
    return list_of(list, json_text);
}

json_t *json_bytes_list(const struct strlist *list)
{
    return list_of(list, json_bytes);
}

char *json_to_bytes(const json_t *value)
{
    if (json_is_string(value))
        return xstrdup(json_string_value(value));

    const char *hex = json_text_at(value, "hex", "-");
    size_t length = strlen(hex);
    if (length % 2 || strspn(hex, "0123456789abcdef") != length)
        return NULL;

    char *bytes = xcalloc(length / 2 + 1, 1);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return bytes;
}

bool json_to_bytes_list(const json_t *array, struct strlist *list)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        char *bytes = json_to_bytes(json_array_get(array, i));

        if (!bytes)
            return false;
        strlist_adopt(list, bytes);
    }
    return !array || json_is_array(array);
}

const char *json_text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : otherwise;
}

bool json_index_at(const json_t *object, const char *key, size_t limit, size_t *index)
{
    const json_t *value = json_object_get(object, key);

    *index = (size_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0 && *index < limit;
}

json_t *json_path(const char *path)
{
    OWNED_MEMORY char *abbreviated = path ? home_abbreviate(path) : NULL;

    return json_bytes(abbreviated);
}

char *json_to_path(const json_t *value)
{
    OWNED_MEMORY char *abbreviated = json_to_bytes(value);

    return abbreviated ? home_expand(abbreviated) : NULL;
}
