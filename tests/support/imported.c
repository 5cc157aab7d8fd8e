#include "support/imported.h"

#include <string.h>

#include "support/in_memory.h"

static struct imported import_texts(const char *const *texts, const struct import_options *options)
{
    OWNED(dataset) *dataset = dataset_new();
    struct imported imported = {0};

    for (; *texts; texts++) {
        SCOPED(buffer) text = {0};

        buffer_add_text(&text, *texts);
        if (!import_add(dataset, options, &(struct import_source){"test.csv", "", &text},
                        &imported.err))
            return imported;
    }
    imported.writer = writer_of_dataset(dataset, options, &imported.err);
    if (imported.writer)
        imported.report = report_new(imported.writer->result);
    return imported;
}

struct imported imported_from(const char *csv, enum better better)
{
    SCOPED(import_options) options = {0};

    strlist_add(&options.metrics, "v");
    if (better == BETTER_HIGHER)
        strlist_add(&options.rates, "v");
    if (strncmp(csv, "p,", 2) == 0)
        strlist_add(&options.params, "p");
    return import_texts(LIST(csv), &options);
}

struct imported imported_files(const char *const *texts)
{
    return import_texts(texts, &(struct import_options){0});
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
