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

static void add_metric(json_t *metrics, const struct tool_metric *metric, double value)
{
    OWNED_MEMORY char *text = exact_text(value);

    if (!isnan(value))
        json_object_set_new(metrics, metric->name,
                            json_pack("{so ss ss}", "value", json_finite(strtod(text, NULL)),
                                      "unit", metric->unit, "better",
                                      stats_better_names[metric->better]));
}

/* For each benchmark, the means of its samples. */
static json_t *benchmarks_to_json(const struct benchmarks *set)
{
    json_t *all = json_object();

    for (size_t i = 0; i < set->names.count; i++)
        json_object_set_new(all, set->names.items[i], json_object());
    for (size_t metric = 0; metric < set->metric_count; metric++) {
        OWNED_MEMORY struct number *means = benchmarks_means(set, metric);

        for (size_t i = 0; i < set->names.count; i++)
            add_metric(json_object_get(all, set->names.items[i]), &set->metrics[metric],
                       means[i].value);
    }
    return all;
}

static json_t *reading_to_json(const struct tool_reader *reader, const struct reading *reading,
                               const struct benchmarks *set)
{
    json_t *metrics = json_object();

    for (size_t i = 0; reader->metrics[i].name; i++)
        add_metric(metrics, &reader->metrics[i], reading->values[i].value);
    return warnings_to_json(json_pack("{ss ss so so*}", "tool", reader->name, "headline",
                                      reader->metrics[reading->headline].name, "metrics", metrics,
                                      "benchmarks",
                                      set->names.count ? benchmarks_to_json(set) : NULL),
                            &reading->warnings);
}

static void print_benchmarks(const struct benchmarks *set)
{
    const struct tool_metric *metric = &set->metrics[set->headline];
    OWNED_MEMORY struct number *means = benchmarks_means(set, set->headline);
    SCOPED(table) table = {0};
    SCOPED(buffer) gap = {0};

    table_add_column(&table, "benchmark", COLUMN_LEFT);
    table_add_column(&table, metric->name, COLUMN_RIGHT);
    table_add_column(&table, "unit", COLUMN_LEFT);
    for (size_t i = 0; i < set->names.count; i++) {
        table_add(&table, TONE_PLAIN, set->names.items[i]);
        table_adopt(&table, TONE_PLAIN, exact_text(means[i].value));
        table_add(&table, TONE_PLAIN, metric->unit);
    }
    print_table(&table);
    buffer_add_text(&gap, "\n");
    console_print(&gap);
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
                      struct benchmarks *set, struct error *err)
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
        return !reader->read_benchmarks || tool_read_all(reader, plain, set, err);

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
    SCOPED(benchmarks) set = {0};
    struct error err = {0};

    if (!request->operands.count)
        return list_readers();

    const struct tool_reader *reader = tool_reader_find(request->operands.items[0], &err);
    const char *path = request->operands.items[1] ?: "-";
    if (!reader)
        return console_fail(&err);
    if (!read_file(reader, path, &reading, &set, &err)) {
        error_prefix(&err, "%s", input_name(path));
        return console_fail(&err);
    }
    if (set.names.count > 1 && !console_is_json())
        print_benchmarks(&set);
    if (console_is_json())
        console_print_json(reading_to_json(reader, &reading, &set));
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
