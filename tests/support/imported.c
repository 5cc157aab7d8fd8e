#include "support/imported.h"

#include <string.h>

#include "support/in_memory.h"

struct imported imported_from(const char *csv, enum better better)
{
    SCOPED(import_options) options = {0};
    SCOPED(buffer) text = {0};
    OWNED(dataset) *dataset = dataset_new();
    struct imported imported = {0};
    struct error *err = &imported.err;

    buffer_add_text(&text, csv);
    strlist_add(&options.metrics, "v");
    if (better == BETTER_HIGHER)
        strlist_add(&options.rates, "v");
    if (strncmp(csv, "p,", 2) == 0)
        strlist_add(&options.params, "p");
    if (!import_add(dataset, &options, &(struct import_source){"test.csv", "", &text}, err))
        return imported;

    OWNED(plan) *plan = dataset_plan(dataset, &options, err);
    if (!plan)
        return imported;
    strlist_add(&plan->command, "test.csv");
    imported.writer = writer_imported_in_memory(plan, dataset->paired, err);
    if (imported.writer && dataset_write(dataset, imported.writer, err))
        imported.report = report_new(imported.writer->result);
    return imported;
}

struct judgement imported_judgement(const struct imported *imported, size_t cell)
{
    const struct report *report = imported->report;

    return report_finding(report, report->cell_comparisons[cell], 0)->judgement;
}

void imported_clear(struct imported *imported)
{
    report_free(imported->report);
    writer_free(imported->writer);
}
