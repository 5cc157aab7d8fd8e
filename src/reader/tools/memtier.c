/* With --run-count, memtier_benchmark prints its best run, its worst run and their mean, and with
 * --print-all-runs each run before them. The best and the worst are never read. */
#include "base/text.h"
#include "reader/tools/documents.h"
#include "reader/tools/readers.h"

enum {
    RATE,
    SET_RATE,
    GET_RATE,
    LATENCY,
    P99_LATENCY,
    BYTE_RATE,
    COLUMNS = FIRST_OWN_FACT, /* how many figures a row has */
    LATENCY_COLUMN,
    P99_COLUMN,
    SKIPPING,
};

static const struct tool_metric metrics[] = {
    [RATE] = {RATE_METRIC("ops_per_second")},
    [SET_RATE] = {RATE_METRIC("set_per_second")},
    [GET_RATE] = {RATE_METRIC("get_per_second")},
    [LATENCY] = {TIME_METRIC("latency")},
    [P99_LATENCY] = {TIME_METRIC("p99_latency")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    {0},
};

#define MEAN_OF_RUNS "the figures are memtier_benchmark's mean of several runs"

static bool take_mean(struct scan *scan)
{
    if (!scan_has(scan, RATE)) {
        scan_forget(scan, SKIPPING);
        scan_warn(scan, MEAN_OF_RUNS);
    }
    return true;
}

static bool take_header(struct scan *scan)
{
    SCOPED(strlist) words = {0};
    double column = 0;

    if (scan_has(scan, SKIPPING))
        return true;
    if (scan_has(scan, RATE))
        scan_next_run(scan);
    strlist_split(&words, strstr(scan->line, "Ops/sec"), " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];

        /* The second word of "Avg. Latency" or "p99 Latency". */
        if (text_equal(word, "Latency") && !strchr(words.items[i - 1], '/'))
            continue;
        if (text_equal(word, "Latency") || text_equal(word, "Avg."))
            scan_set(scan, LATENCY_COLUMN, column);
        if (text_equal(word, "p99"))
            scan_set(scan, P99_COLUMN, column);
        column++;
    }
    scan_set(scan, COLUMNS, column);
    return true;
}

/* A cell may hold "---" or "nan". */
static void take_cell(struct scan *scan, const struct strlist *cells, double column, int fact,
                      double unit)
{
    struct number number;

    if (!isnan(column) &&
        number_parse_as(cells->items[1 + (size_t)column], NUMBER_UNGROUPED, &number,
                        &(struct error){0}) &&
        number.value >= 0)
        scan->facts[fact] = number_scaled(number, unit);
}

static bool take_row(struct scan *scan)
{
    int fact = scan->rule->into[0];
    OWNED_MEMORY char *label = xmemdup(scan->rule->form, strcspn(scan->rule->form, "|"));
    SCOPED(strlist) cells = {0};

    if (scan_has(scan, SKIPPING) || !scan_has(scan, COLUMNS))
        return true;
    strlist_split(&cells, strstr(scan->line, label), " ");
    if ((double)cells.count != 1 + scan->facts[COLUMNS].value || scan_has(scan, fact))
        return scan_refuse(scan, "the row does not fit the table's header");
    take_cell(scan, &cells, 0, fact, 1);
    if (fact == RATE) {
        take_cell(scan, &cells, scan->facts[LATENCY_COLUMN].value, LATENCY, 1e-3);
        take_cell(scan, &cells, scan->facts[P99_COLUMN].value, P99_LATENCY, 1e-3);
        take_cell(scan, &cells, scan->facts[COLUMNS].value - 1, BYTE_RATE, 1024);
    }
    return true;
}

static const struct setting settings[] = {
    {"threads", "%d Threads$"},
    {"connections", "%d Connections per thread"},
    {0},
};

static const struct rule rules[] = {
    {"handle error response", rule_refuse, .text = "the server refused requests"},
    {"Interrupted by user", .act = rule_refuse},
    {"Connection error:", .act = rule_refuse},
    {"connection dropped", .act = rule_refuse},
    {"%d Threads$", rule_start, .into = {UNUSED}},
    {"ALL STATS$", .act = rule_start},
    {"RUN #%i RESULTS$", rule_start, .into = {UNUSED}},
    {"BEST RUN RESULTS$", rule_count, .into = {SKIPPING}},
    {"WORST RUN RESULTS$", rule_count, .into = {SKIPPING}},
    {"AGGREGATED AVERAGE RESULTS*)$", .act = take_mean},
    {"Type Ops/sec", .act = take_header},
    {"Sets| %n", take_row, .into = {SET_RATE}},
    {"Gets| %n", take_row, .into = {GET_RATE}},
    {"Totals| %n", take_row, .into = {RATE}},
    {0},
};

static void take_figure(struct scan *scan, int fact, const json_t *object, const char *key,
                        double unit)
{
    scan_set(scan, fact, document_number(object, key) * unit);
}

static bool take_section(struct scan *scan, const json_t *section)
{
    const json_t *totals = json_object_get(section, "Totals");

    if (text_equal(json_text_at(json_object_get(section, "Runtime"), "Interrupted", ""), "true"))
        return fail(scan->err, ERROR_FAILED, "the run was aborted");
    scan_next_run(scan);
    take_figure(scan, RATE, totals, "Ops/sec", 1);
    take_figure(scan, SET_RATE, json_object_get(section, "Sets"), "Ops/sec", 1);
    take_figure(scan, GET_RATE, json_object_get(section, "Gets"), "Ops/sec", 1);
    take_figure(scan, LATENCY, totals, "Latency", 1e-3);
    take_figure(scan, P99_LATENCY, json_object_get(totals, "Percentile Latencies"), "p99.00", 1e-3);
    take_figure(scan, BYTE_RATE, totals, "KB/sec", 1024);
    /* Some versions write a zero here. */
    if (scan->facts[LATENCY].value == 0)
        scan_forget(scan, LATENCY);
    if (document_number(totals, "Connection Errors") > 0)
        return fail(scan->err, ERROR_FAILED, "the run had connection errors");
    return true;
}

static bool read_document(void *context, json_t *document)
{
    struct scan *scan = context;
    const char *title;
    json_t *section;

    json_object_foreach (document, title, section) {
        bool is_mean =
            text_after(title, "AGGREGATED") && !json_object_get(document, "RUN #1 RESULTS");

        if ((is_mean || text_equal(title, "ALL STATS") || text_after(title, "RUN #")) &&
            !take_section(scan, section))
            return false;
        if (is_mean) {
            /* In this section the JSON's percentiles disagree with the table's. */
            scan_forget(scan, P99_LATENCY);
            scan_warn(scan, MEAN_OF_RUNS);
        }
    }
    return true;
}

static bool read_json(struct scan *scan, const char *text)
{
    OWNED_MEMORY char *tidy = form_tidy_text(text);

    return documents_read(tidy, "memtier_benchmark", "\"run_count\"", read_document, scan,
                          scan->err);
}

const struct tool_reader memtier_reader = {
    .name = "memtier",
    .summary = "Redis and memcached load from memtier_benchmark, as text or JSON",
    .metrics = metrics,
    .signs = LIST("Connections per thread", "Misses/sec"),
    .settings = settings,
    .rules = rules,
    .read_otherwise = read_json,
    .sought = "table with a row 'Totals'",
    .hint = "memtier_benchmark prints it on stdout when a run ends; progress lines are not enough",
};
