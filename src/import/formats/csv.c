/* A table with commas, semicolons, tabs or bars between its columns. */
#include "import/format.h"
#include "import/table/table.h"

static bool recognises(const struct import_input *input)
{
    return !input->is_json;
}

static bool read_csv(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    SCOPED(records) header = {0};

    if (!input->options->metrics.count)
        strlist_add_once(&dataset->formats, "CSV");
    return header_find(input->text, input->options, &header, err) &&
           table_read(dataset, input->options, &header, err);
}

const struct import_format csv_import = {recognises, read_csv, .is_table = true};
