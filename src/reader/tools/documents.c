#include "reader/tools/documents.h"

#include <math.h>
#include <string.h>

bool documents_read(const char *text, const char *tool, const char *sign, document_action *act,
                    void *context, struct error *err)
{
    const char *end = text + strlen(text);

    for (const char *at = text; (at = strchr(at, '{'));) {
        struct json_parsing parsing;
        OWNED_JSON json_t *document = json_parse(
            at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &parsing);
        size_t length = parsing.error.position > 0 ? (size_t)parsing.error.position : 1;

        if (parsing.is_too_large)
            return json_refuse_size(err);
        if (!document && memmem(at, length, sign, strlen(sign)))
            return fail(err, ERROR_FAILED, "%s's JSON is cut off or damaged", tool);
        if (document && !act(context, document))
            return false;
        at += length;
    }
    return true;
}

double document_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);

    return json_is_number(value) && number >= 0 && number < 1e30 ? number : NAN;
}
