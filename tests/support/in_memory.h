/* What writer_create_imported makes, but with no file. */
#pragma once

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
