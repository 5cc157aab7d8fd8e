/* Any bytes as a file to import, through to every report. */
#include <string.h>

#include "fuzz/target.h"
#include "import/dataset.h"
#include "support/in_memory.h"
#include "support/render_all.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(import_options) options = {0};
    SCOPED(buffer) text = {0};
    OWNED(dataset) *dataset = dataset_new();
    struct error err = {0};

    buffer_add(&text, data, size);
    if (strstr(buffer_text(&text), "tps ="))
        options.reader = tool_reader_find("pgbench", &err);
    else if (!strstr(buffer_text(&text), "results"))
        strlist_add(&options.metrics, "v");
    if (strstr(buffer_text(&text), "rate")) {
        strlist_add(&options.metrics, "rate");
        strlist_add(&options.rates, "rate");
    }
    if (strstr(buffer_text(&text), "size"))
        strlist_add(&options.params, "size");
    for (size_t file = 0; file <= size % 2; file++) {
        const char *labels = size % 4 != 3 ? "" : file ? "smt=off" : "smt=on";

        if (!import_add(dataset, &options, &(struct import_source){"input", labels, &text}, &err))
            return 0;
    }

    OWNED(writer) *writer = writer_of_dataset(dataset, &options, &err);
    if (writer)
        render_everything(writer->result, size / 4);
    return 0;
}
