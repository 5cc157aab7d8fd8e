#include "reader/tools/readers.h"

enum {
    RATE,
    LATENCY,
    P99_LATENCY,
    MAX_LATENCY,
    BYTE_RATE,
    ERRORS,
    FAILED = FIRST_OWN_FACT,
    OTHER_LENGTH,
    NOT_2XX,
    WRITE_ERRORS,
    UNFINISHED,
};

static const struct tool_metric metrics[] = {
    [RATE] = {RATE_METRIC("requests_per_second")},
    [LATENCY] = {TIME_METRIC("latency")},
    [P99_LATENCY] = {TIME_METRIC("p99_latency")},
    [MAX_LATENCY] = {TIME_METRIC("max_latency")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

/* After Ctrl-C ab prints its usual summary. Only the progress lines show that it did not finish. */
static bool note_progress(struct scan *scan)
{
    scan_set(scan, UNFINISHED, scan->rule->unit);
    return true;
}

static bool start(struct scan *scan)
{
    scan_forget(scan, UNFINISHED);
    return rule_start(scan);
}

static const struct setting settings[] = {
    {"path", "Document Path:"},
    {"concurrency", "Concurrency Level: %d"},
    {0},
};

static const struct rule rules[] = {
    {"Total of %i requests completed", .act = rule_refuse},
    {"Test aborted after", .act = rule_refuse},
    {"This is ApacheBench", .act = start},
    {"(be patient)*..done", .act = note_progress},
    {"Finished %i requests", .act = note_progress},
    {"(be patient)...", note_progress, .unit = 1},
    {"Completed %i requests", note_progress, .unit = 1},
    {"Complete requests: %d", rule_take, .into = {REQUESTS}},
    {"Failed requests: %d", rule_take, .into = {FAILED}},
    {"(Connect:*Length: %d,", rule_take, .into = {OTHER_LENGTH}},
    {"Write errors: %d", rule_take, .into = {WRITE_ERRORS}},
    {"Non-2xx responses: %d", rule_take, .into = {NOT_2XX}},
    {"Non-2xx responses", rule_refuse, .text = "the count of errors cannot be read"},
    {"Requests per second: %n [", rule_take, .into = {RATE}},
    {"Requests per second: %n$", rule_take, .into = {RATE}},
    {"Time per request: %t [ms] (mean)", rule_take, .into = {LATENCY}, .unit = 1e-3},
    {"Transfer rate: %n [Kbytes/sec] received", rule_take, .into = {BYTE_RATE}, .unit = 1024},
    {"99%% %n$", rule_take, .into = {P99_LATENCY}, .unit = 1e-3},
    {"100%% %n (longest", rule_take, .into = {MAX_LATENCY}, .unit = 1e-3},
    {0},
};

static bool conclude(struct scan *scan)
{
    double failed = scan_or_zero(scan, FAILED);
    double not_2xx = scan_or_zero(scan, NOT_2XX);
    /* An error page has another length than the good one, and is then in both counts. */
    double in_both = fmin(fmin(scan->facts[OTHER_LENGTH].value, failed), not_2xx);

    if (scan_has(scan, FAILED) || scan_has(scan, NOT_2XX))
        scan_set(scan, ERRORS, failed + not_2xx - in_both + scan_or_zero(scan, WRITE_ERRORS));
    if (scan->facts[OTHER_LENGTH].value > not_2xx)
        scan_warn(scan, "ab fails an answer whose length is not that of the first; give it -l if "
                        "the page varies");
    if (scan->facts[UNFINISHED].value == 1)
        scan_warn(scan, "ab did not say that it finished, so it may have been interrupted");
    return true;
}

const struct tool_reader ab_reader = {
    .name = "ab",
    .summary = "HTTP load, from ApacheBench",
    .metrics = metrics,
    .signs = LIST("This is ApacheBench"),
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line 'Requests per second:'",
    .hint = "ab prints it on stdout when a run ends, unless -w asks for HTML",
    .failed = "failed and non-2xx requests",
};
