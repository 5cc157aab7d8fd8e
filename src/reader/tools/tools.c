#include "reader/tools/tools.h"

#include <strings.h>

#include "base/text.h"
#include "reader/tools/readers.h"

#define TRIED_BYTES ((size_t)128 << 10)

const struct tool_reader *const tool_readers[] = {
    &pgbench_reader,    &siege_reader,     &wrk_reader,  &ab_reader,     &sysbench_reader,
    &redis_reader,      &memtier_reader,   &fio_reader,  &iperf3_reader, &stress_ng_reader,
    &perf_bench_reader, &perf_stat_reader, &go_reader,   &google_reader, &sqlplus_reader,
    &psql_reader,       &mysql_reader,     &time_reader, NULL,
};

const struct tool_reader *tool_reader_find(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++) {
        if (text_equal((*reader)->name, name))
            return *reader;
        strlist_add(&names, (*reader)->name);
    }

    OWNED_MEMORY char *all = strlist_join(&names, ", ");
    OWNED_MEMORY char *shown = text_printable(name);
    error_hint(err, "there are readers for %s", all);
    error_suggest(err, strlist_view(&names), strcasecmp(name, "mariadb") == 0 ? "mysql" : name);
    error_set(err, ERROR_USAGE, "there is no reader for '%.60s'", shown);
    return NULL;
}

size_t tool_headline(const struct tool_reader *reader, const char *command)
{
    return reader->headline_of ? reader->headline_of(command) : 0;
}

static double count_errors(const struct scan *scan)
{
    for (int i = 0; scan->reader->metrics[i].name; i++)
        if (text_equal(scan->reader->metrics[i].name, METRIC_ERRORS))
            return scan_or_zero(scan, i);
    return 0;
}

static bool check_headline(const struct scan *scan)
{
    const struct tool_reader *reader = scan->reader;
    const struct tool_metric *metric = &reader->metrics[scan->reading->headline];
    double value = scan->facts[scan->reading->headline].value;

    if (scan->facts[REQUESTS].value == 0 && count_errors(scan) > 0)
        return fail(scan->err, ERROR_FAILED, "%s completed no requests (%s: %.0f)", reader->name,
                    reader->failed, count_errors(scan));
    if (scan->facts[REQUESTS].value == 0)
        return fail(scan->err, ERROR_FAILED, "%s completed no requests", reader->name);
    if (value == 0 && metric->better == BETTER_HIGHER)
        return fail(scan->err, ERROR_FAILED,
                    "%s gives a rate of zero: it did no work, or ran too briefly to time it",
                    reader->name);
    if (!isnan(value))
        return true;
    error_hint(scan->err, "%s", reader->hint);
    if (scan->earlier_runs)
        return fail(scan->err, ERROR_FAILED, "the last of %zu runs of %s has no %s",
                    scan->earlier_runs + 1, reader->name, reader->sought);
    return fail(scan->err, ERROR_FAILED, "no result of %s: there is no %s", reader->name,
                reader->sought);
}

static void add_warnings(const struct scan *scan)
{
    struct reading *reading = scan->reading;
    const struct number *headline = &reading->values[reading->headline];
    struct warnings all = {0};

    if (reading->errors > 0)
        warnings_add(&all, "failed-requests",
                     "%s had errors (%s: %.0f), which its figures may hide: a server that fails "
                     "quickly is not fast",
                     scan->reader->name, scan->reader->failed, reading->errors);
    if (scan->earlier_runs)
        warnings_add(&all, "several-runs",
                     "the output holds %zu runs of %s; only the last was read",
                     scan->earlier_runs + 1, scan->reader->name);
    if (scan->may_be_cut)
        warnings_add(&all, "doubtful-number",
                     "the output ends in a number that may have lost its last digits");
    if (headline->value == 0)
        warnings_add(&all, "coarse-metric",
                     "elapsed reads as zero: the run is too short for the digits that %s prints",
                     scan->reader->name);
    warnings_add_all(&all, &reading->warnings, NULL);
    warnings_clear(&reading->warnings);
    reading->warnings = all;
}

static bool conclude(struct scan *scan)
{
    return !scan->reader->conclude || scan->reader->conclude(scan);
}

static bool fill_reading(struct scan *scan)
{
    struct reading *reading = scan->reading;

    if (!check_headline(scan))
        return false;
    for (int i = 0; scan->reader->metrics[i].name; i++)
        reading->values[i] = scan->facts[i];
    reading->errors = count_errors(scan);
    reading->requests = scan->facts[REQUESTS].value;
    add_warnings(scan);
    return true;
}

static bool scan_text(struct scan *scan, const char *text)
{
    const struct tool_reader *reader = scan->reader;

    return grammar_scan(scan, text) &&
           (!reader->read_otherwise || scan_has(scan, 0) || reader->read_otherwise(scan, text));
}

static bool refuse_failure(const struct benchmarks *set, struct error *err)
{
    return fail(err, ERROR_FAILED, "a benchmark failed: %s",
                error_quote(err, set->failure, strlen(set->failure)));
}

static bool read_combined(const struct tool_reader *reader, const char *text,
                          struct reading *reading, struct error *err)
{
    SCOPED(benchmarks) set = {0};

    if (!tool_read_all(reader, text, &set, err))
        return false;
    if (set.failure)
        return refuse_failure(&set, err);
    for (size_t i = 0; reader->metrics[i].name; i++)
        reading->values[i] = benchmarks_geometric_mean(&set, i);
    if (!(reading->values[0].value > 0))
        return fail(err, ERROR_FAILED, "%s gives no %s above zero for a benchmark", reader->name,
                    reader->metrics[0].name);
    if (set.names.count > 1)
        warnings_add(&reading->warnings, "several-benchmarks",
                     "the output holds %zu benchmarks, so each metric is their geometric mean, "
                     "which can hide a large cost in one: %s",
                     set.names.count, reader->choosing);
    if (set.sample_count > set.names.count)
        warnings_add(&reading->warnings, "several-runs",
                     "the output holds several runs of a benchmark; their mean was taken");
    warnings_add_all(&reading->warnings, &set.warnings, NULL);
    return true;
}

bool tool_read(const struct tool_reader *reader, const char *text, struct reading *reading,
               struct error *err)
{
    struct scan scan = {.reader = reader, .reading = reading, .err = err};

    reading_clear(reading);
    if (reader->read_benchmarks)
        return read_combined(reader, text, reading, err);
    return scan_text(&scan, text) && conclude(&scan) && fill_reading(&scan);
}

static bool add_run(struct scan *scan)
{
    struct benchmarks *set = scan->all;
    struct reading *reading = scan->reading;

    if (!conclude(scan))
        return false;
    if (!scan_has(scan, (int)reading->headline) && scan->facts[REQUESTS].value != 0) {
        warnings_add(&set->warnings, "tool-output", "a run of %s has no %s, and is left out",
                     scan->reader->name, scan->reader->sought);
        return true;
    }
    if (set->sample_count && set->headline != reading->headline)
        return fail(scan->err, ERROR_FAILED, "it measures something else than the runs before it");

    OWNED_JSON json_t *settings = json_copy(scan->settings);
    struct number *values =
        fill_reading(scan) ? benchmarks_add(set, "", settings, scan->err) : NULL;
    if (!values)
        return false;
    memcpy(values, reading->values, sizeof(reading->values));
    set->headline = reading->headline;
    if (set->warnings.texts.count < BENCHMARKS_MOST_WARNINGS)
        warnings_add_all(&set->warnings, &reading->warnings, NULL);
    return true;
}

static bool end_run(struct scan *scan)
{
    /* A copy, which knows nothing of the other runs. */
    struct scan run = *scan;

    run.earlier_runs = 0;
    run.may_be_cut &= !*scan->line;
    if (!add_run(&run))
        return scan->earlier_runs || *scan->line
                   ? fail_within(scan->err, "run %zu", scan->earlier_runs + 1)
                   : false;
    reading_clear(scan->reading);
    json_object_update(scan->settings, scan->next_settings);
    json_object_clear(scan->next_settings);
    return true;
}

static bool read_runs(const struct tool_reader *reader, const char *text, struct benchmarks *set,
                      struct error *err)
{
    SCOPED(reading) reading = {0};
    OWNED_JSON json_t *settings = json_object();
    OWNED_JSON json_t *next_settings = json_object();
    struct scan scan = {
        .reader = reader,
        .end_run = end_run,
        .all = set,
        .settings = settings,
        .next_settings = next_settings,
        .reading = &reading,
        .err = err,
    };

    reading_clear(&reading);
    if (!scan_text(&scan, text))
        return false;
    if (scan.is_interim)
        scan_warn(&scan, "the last report is of a run that had not ended");
    scan.is_interim = false;
    scan_next_run(&scan);
    return !scan.has_failed;
}

bool tool_read_all(const struct tool_reader *reader, const char *text, struct benchmarks *set,
                   struct error *err)
{
    benchmarks_clear(set);
    for (const struct tool_metric *metric = reader->metrics; metric->name; metric++)
        set->metrics[set->metric_count++] = *metric;
    if (reader->read_benchmarks ? !reader->read_benchmarks(text, set, err)
                                : !read_runs(reader, text, set, err))
        return false;
    if (set->sample_count)
        return benchmarks_finish(set, err);
    if (set->failure)
        return refuse_failure(set, err);
    error_hint(err, "%s", reader->hint);
    return fail(err, ERROR_FAILED, "no result of %s: there is no %s", reader->name, reader->sought);
}

static bool has_sign(const struct tool_reader *reader, const char *text)
{
    for (const char *const *sign = reader->signs; sign && *sign; sign++)
        if (strstr(text, *sign))
            return true;
    return false;
}

static bool can_read(const struct tool_reader *reader, const char *text)
{
    SCOPED(benchmarks) set = {0};

    return tool_read_all(reader, text, &set, &(struct error){0});
}

static size_t count_fitting(bool (*fits)(const struct tool_reader *, const char *),
                            const char *text, const struct tool_reader **last)
{
    size_t count = 0;

    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++) {
        if (fits(*reader, text)) {
            *last = *reader;
            count++;
        }
    }
    return count;
}

const struct tool_reader *tool_recognise(const char *text)
{
    const struct tool_reader *reader = NULL;
    size_t length = strlen(text);
    size_t count = count_fitting(has_sign, text, &reader);

    /* A summary is at the end, and trying every reader on all of a long text would be slow. */
    if (!count)
        count = count_fitting(can_read, text + (length > TRIED_BYTES ? length - TRIED_BYTES : 0),
                              &reader);
    return count == 1 ? reader : NULL;
}

void reading_clear(struct reading *reading)
{
    warnings_clear(&reading->warnings);
    *reading = (struct reading){.requests = NAN};
    for (size_t i = 0; i < TOOL_MOST_METRICS; i++)
        reading->values[i].value = NAN;
}
