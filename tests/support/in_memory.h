/* What writer_create_imported makes, but with no file. */
#pragma once

#include <stdlib.h>

#include "import/dataset.h"
#include "result/writer.h"

static inline struct writer *writer_imported_in_memory(const struct plan *plan, bool paired,
                                                       struct error *err)
{
    OWNED_JSON json_t *machine = json_object();
    struct writer *writer = writer_in_memory(plan, machine, err);

    if (writer) {
        writer->result->basis = "imported";
        writer->result->pairing = paired ? PAIRING_BLOCKS : PAIRING_NONE;
    }
    return writer;
}

/* NULL if the dataset is refused. What was accepted must make a result. */
static inline struct writer *
writer_of_dataset(struct dataset *dataset, const struct import_options *options, struct error *err)
{
    OWNED(plan) *plan = dataset_plan(dataset, options, err);

    if (!plan)
        return NULL;
    strlist_add(&plan->command, "test.csv");

    struct writer *writer = writer_imported_in_memory(plan, dataset->paired, err);
    if (!writer || !dataset_write(dataset, writer, err))
        abort();
    return writer;
}
