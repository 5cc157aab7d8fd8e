/* Any bytes as a result file, through to both reports. */
#include <stdlib.h>
#include <string.h>

#include "report/formats.h"
#include "result/read.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED_MEMORY char *bytes = xmemdup(data, size);
    FILE *stream = fmemopen(bytes, size, "r");
    struct file_end end;

    if (!stream)
        return 0;
    OWNED(result) *result = result_read(stream, "input", &end, &(struct error){0});
    fclose(stream);
    if (!result)
        return 0;

    OWNED(report) *report = report_new(result);
    OWNED_JSON json_t *document = report_to_json(report);
    SCOPED(buffer) text = {0};
    report_to_text(report, &(struct style){.width = 20 + size % 80}, true, &text);
    if (!json_object_get(document, "cells") || memchr(text.data, '\033', text.length))
        abort();
    return 0;
}
