#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "reader/tools/tools.h"

#define READ_LIMIT ((size_t)64 << 20)

static void print_table(const struct table *table)
{
    SCOPED(buffer) text = {0};
    struct style style = console_style();

    table_render(table, &style, &text);
    console_print(&text);
}

static int list_readers(void)
{
    OWNED_JSON json_t *readers = json_object();
    SCOPED(table) table = {0};

    table_add_columns(&table, LIST("tool", "headline", "reads"), COLUMN_LEFT);
    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++) {
        json_t *metrics = json_object();

        for (const struct tool_metric *metric = (*reader)->metrics; metric->name; metric++)
            json_object_set_new(metrics, metric->name,
                                json_pack("{ss ss}", "unit", metric->unit, "better",
                                          stats_better_names[metric->better]));
        json_object_set_new(
            readers, (*reader)->name,
            json_pack("{ss so}", "summary", (*reader)->summary, "metrics", metrics));
        table_add(&table, TONE_STRONG, (*reader)->name);
        table_add(&table, TONE_PLAIN,
                  (*reader)->headline_of ? "by its mode" : (*reader)->metrics[0].name);
        table_add(&table, TONE_PLAIN, (*reader)->summary);
    }
    if (console_is_json())
        console_print_json(json_pack("{sO}", "readers", readers));
    else
        print_table(&table);
    return EXIT_DONE;
}

/* Without the noise that a change of unit leaves in the last bits. */
static char *exact_text(double value)
{
    return xformat("%.13g", value);
}

static json_t *reading_to_json(const struct tool_reader *reader, const struct reading *reading)
{
    json_t *metrics = json_object();

    for (size_t i = 0; reader->metrics[i].name; i++) {
        const struct tool_metric *metric = &reader->metrics[i];
        OWNED_MEMORY char *value = exact_text(reading->values[i].value);

        if (!isnan(reading->values[i].value))
            json_object_set_new(metrics, metric->name,
                                json_pack("{so ss ss}", "value", json_finite(strtod(value, NULL)),
                                          "unit", metric->unit, "better",
                                          stats_better_names[metric->better]));
    }
    return warnings_to_json(json_pack("{ss ss so}", "tool", reader->name, "headline",
                                      reader->metrics[reading->headline].name, "metrics", metrics),
                            &reading->warnings);
}

static void print_reading(const struct tool_reader *reader, const struct reading *reading)
{
    SCOPED(table) table = {0};

    table_add_column(&table, "metric", COLUMN_LEFT);
    table_add_column(&table, "value", COLUMN_RIGHT);
    table_add_columns(&table, LIST("unit", "better"), COLUMN_LEFT);
    for (size_t i = 0; reader->metrics[i].name; i++) {
        const struct tool_metric *metric = &reader->metrics[i];
        bool headline = i == reading->headline;

        if (isnan(reading->values[i].value))
            continue;
        table_add(&table, headline ? TONE_STRONG : TONE_PLAIN, metric->name);
        table_adopt(&table, TONE_PLAIN, exact_text(reading->values[i].value));
        table_add(&table, TONE_PLAIN, metric->unit);
        table_adopt(
            &table, TONE_PLAIN,
            xformat("%s%s", stats_better_names[metric->better], headline ? " (headline)" : ""));
    }
    print_table(&table);
}

static bool read_file(const struct tool_reader *reader, const char *path, struct reading *reading,
                      struct error *err)
{
    SCOPED(buffer) text = {0};

    if (!input_read(path, READ_LIMIT, "give only the part with the tool's summary", &text, err))
        return false;

    OWNED_MEMORY char *plain = text_plain(buffer_text(&text), text.length);
    if (!plain[strspn(plain, " \t\n")]) {
        error_hint(err, "some tools print their result on stderr: add 2>&1");
        return fail(err, ERROR_USAGE, "it is empty");
    }
    if (tool_read(reader, plain, reading, err))
        return true;

    const struct tool_reader *fitting = tool_recognise(plain);
    if (fitting && fitting != reader)
        error_hint(err, "it reads as the output of %s: try 'spectax read %s'", fitting->name,
                   fitting->name);
    /* Here the text is the user's input, not a workload that failed. */
    err->kind = ERROR_USAGE;
    return false;
}

static int command_read(struct request *request)
{
    SCOPED(reading) reading = {0};
    struct error err = {0};

    if (!request->operands.count)
        return list_readers();

    const struct tool_reader *reader = tool_reader_find(request->operands.items[0], &err);
    const char *path = request->operands.items[1] ?: "-";
    if (!reader)
        return console_fail(&err);
    if (!read_file(reader, path, &reading, &err)) {
        error_prefix(&err, "%s", input_name(path));
        return console_fail(&err);
    }
    if (console_is_json())
        console_print_json(reading_to_json(reader, &reading));
    else
        print_reading(reader, &reading);
    for (size_t i = 0; i < reading.warnings.texts.count; i++)
        console_warn(reading.warnings.texts.items[i]);
    return EXIT_DONE;
}

const struct command read_command = {
    .name = "read",
    .operands = "TOOL [FILE|-]",
    .most_operands = 2,
    .run = command_read,
    .summary = "show the metrics that spectax finds in a benchmark tool's output",
    .examples = LIST("spectax read", "spectax read pgbench run.log",
                     "siege -b -t10s http://localhost/ 2>&1 | spectax read siege --json"),
};
