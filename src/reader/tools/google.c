/* Google Benchmark's JSON, CSV and console table. Each is turned into rows with the keys of the
 * JSON, whose values are numbers, or texts as they were printed. */
#include "base/text.h"
#include "reader/records.h"
#include "reader/tools/documents.h"
#include "reader/tools/readers.h"
#include "reader/unit.h"

#define LONGEST_ROW (8 * FORM_LONGEST_LINE)
#define MOST_CELLS 1000000

enum {
    REAL_TIME,
    CPU_TIME,
    BYTE_RATE,
    ITEM_RATE,
};

/* Their names are also the keys of a row. */
static const struct tool_metric metrics[] = {
    [REAL_TIME] = {TIME_METRIC("real_time")},
    [CPU_TIME] = {TIME_METRIC("cpu_time")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [ITEM_RATE] = {RATE_METRIC("items_per_second")},
    {0},
};

/* Any other key is a counter of the benchmark's own. */
static const char standard_keys[] =
    "name family_index per_family_instance_index run_name run_type repetitions repetition_index "
    "threads iterations real_time cpu_time time_unit bytes_per_second items_per_second label "
    "error_occurred error_message skipped skip_message";

static bool add_document(void *rows, json_t *document)
{
    json_t *list = json_object_get(document, "benchmarks");

    if (json_object_get(document, "context") ||
        json_object_get(json_array_get(list, 0), "cpu_time"))
        json_array_extend(rows, list);
    return true;
}

static bool read_json(const char *text, json_t *rows, struct error *err)
{
    OWNED_MEMORY char *valid = form_tidy_text(text);

    /* It prints these words, which JSON does not have. */
    for (const char *const *word = LIST(": NaN", ": -NaN", ": Infinity", ": -Infinity"); *word;
         word++)
        memory_replace(&valid, text_replace(valid, *word, ": null"));
    return documents_read(valid, "Google Benchmark", "\"context\"", add_document, rows, err);
}

/* The table that is being read. */
struct table_head {
    char separator;         /* of CSV; 0 for the console's table */
    struct strlist columns; /* in the console's table, only those of the counters */
};

static void table_head_clear(struct table_head *head)
{
    head->separator = 0;
    strlist_clear(&head->columns);
}

static bool take_csv_header(const char *line, struct table_head *head)
{
    for (const char *separator = ",;\t";
         *separator && strlen(line) <= LONGEST_ROW && strstr(line, "real_time"); separator++) {
        SCOPED(records) record = {.at = line, .separator = *separator};
        const struct strlist *columns = &record.fields;

        if (records_next(&record) && strlist_has(columns, "name") &&
            strlist_has(columns, "real_time") && strlist_has(columns, "time_unit")) {
            table_head_clear(head);
            head->separator = *separator;
            strlist_add_all(&head->columns, strlist_view(columns));
            return true;
        }
    }
    return false;
}

static json_t *csv_row(const char *line, const struct table_head *head)
{
    SCOPED(records) record = {.at = line, .separator = head->separator};
    const struct strlist *fields = &record.fields;
    OWNED_JSON json_t *row = json_object();

    if (!records_next(&record))
        return NULL;
    for (size_t i = 0; i < fields->count && i < head->columns.count; i++)
        if (*fields->items[i])
            json_object_set_new(row, head->columns.items[i], json_text(fields->items[i]));
    /* Notes from stderr may stand between the rows. */
    if (*line != '"' && !json_object_get(row, "time_unit") &&
        !json_object_get(row, "error_occurred"))
        return NULL;
    return json_object_size(row) ? json_incref(row) : NULL;
}

static json_t *unfinished_row(const char *line, const char *mark, const char *key)
{
    const char *at = strstr(line, mark);
    OWNED_MEMORY char *name = at ? xmemdup(line, (size_t)(at - line)) : NULL;

    return at ? json_pack("{so sb so}", "name", json_text(name), key, true, "error_message",
                          json_text(at + strlen(mark)))
              : NULL;
}

/* A name may hold spaces, so the row is found by its times: NAME TIME UNIT CPU UNIT ITERATIONS. */
static json_t *console_row(const char *line, const struct table_head *head)
{
    SCOPED(strlist) words = {0};
    SCOPED(buffer) name = {0};
    size_t at = 1;

    strlist_split(&words, line, " ");
    for (; at + 3 < words.count; at++) {
        buffer_separate(&name, " ");
        buffer_add_text(&name, words.items[at - 1]);
        if (text_has_word("ns us ms s", words.items[at + 1]) &&
            text_equal(words.items[at + 1], words.items[at + 3]) && number_marks(words.items[at]))
            break;
    }
    if (at + 3 >= words.count)
        return unfinished_row(line, " ERROR OCCURRED: ", "error_occurred")
                   ?: unfinished_row(line, " SKIPPED: ", "skipped");

    char *const *word = words.items + at;
    if (!word[4] || !number_marks(word[4]))
        return NULL;

    json_t *row = json_pack("{so so so so so}", "name", json_text(name.data), "real_time",
                            json_text(word[0]), "time_unit", json_text(word[1]), "cpu_time",
                            json_text(word[2]), "iterations", json_text(word[4]));
    for (size_t i = 0; word[5 + i]; i++) {
        char *value = word[5 + i];
        const char *key = i < head->columns.count ? head->columns.items[i] : strsep(&value, "=");

        if (value && !json_object_get(row, key))
            json_object_set_new(row, key, json_text(value));
    }
    return row;
}

static bool read_tables(const char *text, json_t *rows, struct error *err)
{
    SCOPED(table_head) head = {0};
    SCOPED(buffer) tidy = {0};
    OWNED_MEMORY char *copy = text_plain_spaces(xstrdup(text));
    size_t cells = 0;

    for (char *rest = copy; rest;) {
        const char *line = text_unquoted(strsep(&rest, "\n"));

        if (strlen(line) > LONGEST_ROW && head.separator)
            return fail(err, ERROR_FAILED, "a row is longer than %zu bytes", LONGEST_ROW);
        if (!*line || take_csv_header(line, &head))
            continue;
        form_tidy_line(line, strnlen(line, LONGEST_ROW), &tidy);

        const char *counters = text_after(buffer_text(&tidy), "Benchmark Time CPU Iterations");
        if (counters) {
            table_head_clear(&head);
            strlist_split(&head.columns, strstr(counters, "UserCounters") ? "" : counters, " ");
            continue;
        }

        json_t *row =
            head.separator ? csv_row(line, &head) : console_row(buffer_text(&tidy), &head);
        cells += json_object_size(row);
        if (row)
            json_array_append_new(rows, row);
        if (cells > MOST_CELLS)
            return fail(err, ERROR_FAILED, "the table has more than %d cells", MOST_CELLS);
    }
    return true;
}

static const char *name_at(const json_t *rows, size_t place)
{
    return json_text_at(json_array_get(rows, place), "name", "");
}

/* How many rows from `first` on sum up a benchmark's repetitions. Only recent JSON marks them.
 * Elsewhere they start with NAME_mean, and share NAME and their count of iterations. */
static size_t count_aggregates(const json_t *rows, size_t first, char **benchmark)
{
    const json_t *row = json_array_get(rows, first);
    const char *name = name_at(rows, first);
    const char *type = json_text_at(row, "run_type", NULL);
    size_t end = first + 1;

    if (type) {
        *benchmark = xstrdup(json_text_at(row, "run_name", name));
        return text_equal(type, "aggregate");
    }
    if (text_ends_with(name, "_BigO") || text_ends_with(name, "_RMS"))
        return 1;
    if (!text_ends_with(name, "_mean"))
        return 0;
    *benchmark = xmemdup(name, strlen(name) - strlen("_mean"));
    for (; end < json_array_size(rows); end++) {
        const char *statistic = text_after(name_at(rows, end), *benchmark);

        if (!statistic || *statistic != '_' || text_ends_with(statistic, "_mean") ||
            text_equal(name_at(rows, end), name_at(rows, end + 1)) ||
            !json_equal(json_object_get(row, "iterations"),
                        json_object_get(json_array_get(rows, end), "iterations")))
            break;
    }
    return end > first + 1 || (first && text_equal(name_at(rows, first - 1), *benchmark))
               ? end - first
               : 0;
}

/* On the console, a rate has a prefix. For bytes that is a power of 1024, even without its "i". */
static bool parse_value(const char *text, size_t metric, struct number *number, struct error *err)
{
    static const char prefixes[] = "num kMGTP";
    struct printed_unit unit;
    size_t length = metric >= BYTE_RATE ? unit_split(text, &unit) : 0;
    const char *prefix = length && *unit.text ? strchr(prefixes, *unit.text) : NULL;
    OWNED_MEMORY char *digits = xmemdup(text, length ?: strlen(text));

    if (!number_parse(digits, number, err))
        return false;
    if (prefix)
        *number =
            number_scaled(*number, pow(metric == BYTE_RATE || unit.text[1] == 'i' ? 1024 : 1000,
                                       (double)(prefix - strchr(prefixes, ' '))));
    return number->value >= 0 || fail(err, ERROR_FAILED, "it is negative");
}

static bool is_set(const json_t *row, const char *key)
{
    OWNED_MEMORY char *text = text_lower(json_text_at(row, key, ""));

    return json_is_true(json_object_get(row, key)) || (*text && !text_equal(text, "false"));
}

static bool take_row(json_t *row, const char *name, struct benchmarks *set, struct error *err)
{
    double seconds = unit_factor(json_text_at(row, "time_unit", ""), "s");
    double family = document_number(row, "family_index");
    /* Two benchmarks can be registered under one name. */
    OWNED_JSON json_t *settings =
        isnan(family) ? NULL : json_pack("{so}", "family", json_sprintf("%.0f", family));
    struct number *values = benchmarks_add(set, name, settings, err);
    const char *key;
    json_t *value;

    if (!values)
        return false;
    for (size_t i = 0; metrics[i].name; i++) {
        const char *text = json_text_at(row, metrics[i].name, NULL);

        values[i].value = document_number(row, metrics[i].name);
        if (text && !parse_value(text, i, &values[i], err))
            return fail_within(err, "%s", metrics[i].name);
        values[i] = number_scaled(values[i], i <= CPU_TIME ? seconds : 1);
    }
    json_object_foreach (row, key, value) {
        OWNED_MEMORY char *what = xformat("the counter '%s'", key);

        if (!text_has_word(standard_keys, key))
            benchmarks_leave_out(set, what, "the output does not say whether more is better");
    }
    return (*name && !isnan(values[REAL_TIME].value)) ||
           fail(err, ERROR_FAILED, "it lacks its name, its real_time or its time_unit");
}

static bool read_benchmarks(const char *text, struct benchmarks *set, struct error *err)
{
    OWNED_JSON json_t *rows = json_array();
    bool has_aggregates = false;

    if ((strstr(text, "\"benchmarks\"") && !read_json(text, rows, err)) ||
        (!json_array_size(rows) && !read_tables(text, rows, err)))
        return false;
    for (size_t i = 0, aggregates; i < json_array_size(rows); i += aggregates ?: 1) {
        json_t *row = json_array_get(rows, i);
        const char *name = name_at(rows, i);
        const char *message = json_text_at(row, "error_message", "");
        OWNED_MEMORY char *summed_up = NULL;

        aggregates = count_aggregates(rows, i, &summed_up);
        has_aggregates |= aggregates > 0;
        if (aggregates && text_ends_with(name, "_mean") && !json_object_get(set->places, summed_up))
            benchmarks_leave_out(set, summed_up, "it has only aggregates, and no samples");
        if (aggregates)
            continue;
        if (is_set(row, "error_occurred"))
            benchmarks_note_failure(set, name, message);
        else if (is_set(row, "skipped") || *message)
            benchmarks_leave_out(set, name, "it was skipped");
        else if (!take_row(row, name, set, err))
            return fail_within(err, "result %zu", i + 1);
    }
    if (set->sample_count || !has_aggregates)
        return true;
    error_hint(err, "run it without --benchmark_report_aggregates_only and "
                    "--benchmark_display_aggregates_only");
    return fail(err, ERROR_FAILED, "Google Benchmark's output has only aggregates, and no samples");
}

const struct tool_reader google_reader = {
    .name = "google-benchmark",
    .summary = "C++ benchmarks, as a console table, JSON or CSV",
    .metrics = metrics,
    .needs_whole_output = true,
    .signs = LIST("\"num_cpus\"", "\"time_unit\"", "cpu_time,time_unit", "cpu_time;time_unit",
                  "CPU   Iterations"),
    .read_benchmarks = read_benchmarks,
    .sought = "row with a benchmark's time",
    .hint = "check that --benchmark_filter matches a benchmark",
    .choosing = "run one at a time, as with --param name=A,B and --benchmark_filter='^{name}$'",
};
