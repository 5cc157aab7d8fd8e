#include "reader/tools/readers.h"

enum {
    RATE,
    LATENCY,
    P99_LATENCY,
    MAX_LATENCY,
    BYTE_RATE,
    ERRORS,
    PLANNED = FIRST_OWN_FACT,
    ELAPSED,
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

static const struct setting settings[] = {
    {"url", "test @"},
    {"threads", "%d threads and"},
    {"connections", "threads and %d connections"},
    {0},
};

static const struct rule rules[] = {
    {"unable to connect to", rule_refuse, .text = "the run did not start"},
    {"Running %s test @", rule_start, .into = {PLANNED}},
    {"Latency %s %s %s", rule_take, .into = {LATENCY, UNUSED, MAX_LATENCY}},
    {"99%% %s$", rule_most, .into = {P99_LATENCY}},
    /* wrk2 may list the corrected and the uncorrected distribution; the corrected is higher. */
    {"99.000%% %s$", rule_most, .into = {P99_LATENCY}},
    {"%d requests in %s", rule_take, .into = {REQUESTS, ELAPSED}},
    {"Socket errors: connect %d, read %d, write %d, timeout %d", rule_add,
     .into = {ERRORS, ERRORS, ERRORS, ERRORS}},
    {"Non-2xx or 3xx responses: %d", rule_add, .into = {ERRORS}},
    {"Socket errors:", rule_refuse, .text = "the count of errors cannot be read"},
    {"Non-2xx or 3xx", rule_refuse, .text = "the count of errors cannot be read"},
    {"Requests/sec: %n", rule_take, .into = {RATE}},
    {"Transfer/sec: %b", rule_take, .into = {BYTE_RATE}},
    {0},
};

static bool conclude(struct scan *scan)
{
    /* Both times are rounded: 90 s is announced as "2m". */
    struct number planned = scan->facts[PLANNED];
    struct number elapsed = scan->facts[ELAPSED];

    if (elapsed.value + elapsed.step < planned.value - planned.step / 2)
        return fail(scan->err, ERROR_FAILED, "the run was aborted after %g s of %g s",
                    elapsed.value, planned.value);
    scan_check_rate(scan, RATE, ELAPSED);
    /* The lines about errors come between the count and the rate, and only when there are any. */
    if (scan_has(scan, REQUESTS))
        scan_add(scan, ERRORS, (struct number){0});
    return true;
}

const struct tool_reader wrk_reader = {
    .name = "wrk",
    .summary = "HTTP load, from wrk or wrk2",
    .metrics = metrics,
    .signs = LIST("Thread Stats"),
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line 'Requests/sec:'",
    .hint = "wrk prints it on stdout when a run ends",
    .failed = "socket errors and error responses",
};
