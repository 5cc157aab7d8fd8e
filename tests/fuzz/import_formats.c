/* Any bytes as files to import with no options, so that each format is found by its own signs. */
#include <string.h>

#include "fuzz/target.h"
#include "support/in_memory.h"
#include "support/render_all.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct import_options options = {0};
    OWNED(dataset) *dataset = dataset_new();
    struct error err = {0};

    /* A form feed ends a file. */
    for (size_t start = 0, length; start <= size; start += length + 1) {
        const uint8_t *end = start < size ? memchr(data + start, '\f', size - start) : NULL;
        SCOPED(buffer) text = {0};

        length = end ? (size_t)(end - data) - start : size - start;
        buffer_add(&text, data + start, length);
        if (!import_add(dataset, &options, &(struct import_source){"input", "", &text}, &err))
            return 0;
    }

    OWNED(writer) *writer = writer_of_dataset(dataset, &options, &err);
    if (writer)
        render_everything(writer->result, size);
    return 0;
}
