#include "reader/tools/tools.h"

#include <strings.h>

#include "base/text.h"
#include "reader/tools/readers.h"

const struct tool_reader *const tool_readers[] = {
    &pgbench_reader,   &siege_reader,
    &wrk_reader,       &ab_reader,
    &sysbench_reader,  &redis_reader,
    &fio_reader,       &perf_bench_reader,
    &perf_stat_reader, &sqlplus_reader,
    &psql_reader,      &mysql_reader,
    &time_reader,      NULL,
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

bool tool_read(const struct tool_reader *reader, const char *text, struct reading *reading,
               struct error *err)
{
    struct scan scan = {.reader = reader, .reading = reading, .err = err};

    reading_clear(reading);
    if (!grammar_scan(&scan, text) ||
        (reader->read_otherwise && !scan_has(&scan, 0) && !reader->read_otherwise(&scan, text)) ||
        (reader->conclude && !reader->conclude(&scan)) || !check_headline(&scan))
        return false;
    for (int i = 0; reader->metrics[i].name; i++)
        reading->values[i] = scan.facts[i];
    reading->errors = count_errors(&scan);
    reading->requests = scan.facts[REQUESTS].value;
    add_warnings(&scan);
    return true;
}

void reading_clear(struct reading *reading)
{
    warnings_clear(&reading->warnings);
    *reading = (struct reading){.requests = NAN};
    for (size_t i = 0; i < TOOL_MOST_METRICS; i++)
        reading->values[i].value = NAN;
}
