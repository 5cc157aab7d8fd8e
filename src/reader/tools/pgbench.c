#include "reader/tools/readers.h"

enum {
    TPS,
    LATENCY,
    LATENCY_STDDEV,
    ERRORS,
    TPS_WITH_CONNECTING = FIRST_OWN_FACT,
    TPS_UNLABELLED,
    PLANNED,
    SKIPPED,
};

static const struct tool_metric metrics[] = {
    [TPS] = {RATE_METRIC("tps")},
    [LATENCY] = {TIME_METRIC("latency")},
    [LATENCY_STDDEV] = {TIME_METRIC("latency_stddev")},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

static const struct setting settings[] = {
    {"script", "transaction type:"},
    {"scale", "scaling factor: %d"},
    {"mode", "query mode:"},
    {"clients", "number of clients: %d"},
    {"threads", "number of threads: %d"},
    {0},
};

static const struct rule rules[] = {
    {"Run was aborted", .act = rule_refuse},
    {"client %i aborted", .act = rule_refuse},
    {"Client %i aborted", .act = rule_refuse},
    {"client %i script %i aborted", .act = rule_refuse},
    /* The figures of one script among several. */
    {"- number of", .act = rule_skip},
    {"- latency", .act = rule_skip},
    {"pgbench (%i", rule_start, .into = {UNUSED}},
    {"transaction type:", .act = rule_start},
    {"number of transactions actually processed: %d/%d", rule_take, .into = {REQUESTS, PLANNED}},
    {"number of transactions actually processed: %d", rule_take, .into = {REQUESTS}},
    {"number of failed transactions: %d", rule_take, .into = {ERRORS}},
    {"number of failed transactions", rule_refuse, .text = "the count of errors cannot be read"},
    {"number of transactions skipped: %d", rule_take, .into = {SKIPPED}},
    {"latency average = %s", rule_take, .into = {LATENCY}},
    {"latency average: %s", rule_take, .into = {LATENCY}},
    {"latency stddev = %s", rule_take, .into = {LATENCY_STDDEV}},
    {"latency stddev: %s", rule_take, .into = {LATENCY_STDDEV}},
    {"tps = %n (including connections", rule_take, .into = {TPS_WITH_CONNECTING}},
    {"tps = %n (excluding connections", rule_take, .into = {TPS}},
    {"tps = %n (without initial", rule_take, .into = {TPS}},
    {"tps = %n (including reconnection", rule_take, .into = {TPS}},
    {"^tps = %n$", rule_take, .into = {TPS_UNLABELLED}},
    {0},
};

static bool conclude(struct scan *scan)
{
    double ended =
        scan->facts[REQUESTS].value + scan_or_zero(scan, ERRORS) + scan_or_zero(scan, SKIPPED);

    if (ended < scan->facts[PLANNED].value)
        return fail(scan->err, ERROR_FAILED, "the run was aborted after %.0f of %.0f transactions",
                    ended, scan->facts[PLANNED].value);
    if (!scan_has(scan, TPS) && scan_has(scan, TPS_WITH_CONNECTING)) {
        scan->facts[TPS] = scan->facts[TPS_WITH_CONNECTING];
        scan_warn(scan, "tps includes the time to connect: the line that excludes it is missing");
    }
    if (!scan_has(scan, TPS) && scan_has(scan, TPS_UNLABELLED)) {
        scan->facts[TPS] = scan->facts[TPS_UNLABELLED];
        scan_warn(scan, "the line with tps lacks its end, so the number may have been cut");
    }
    if (scan_or_zero(scan, SKIPPED) > 0)
        scan_warn(scan, "pgbench skipped transactions that were too late for --latency-limit");
    /* Some 9.x versions print this when a number of transactions was asked for. */
    if (scan->facts[LATENCY].value == 0)
        scan_forget(scan, LATENCY);
    /* Before version 15 any failure aborts the run. */
    if (scan_has(scan, REQUESTS))
        scan_add(scan, ERRORS, (struct number){0});
    return true;
}

const struct tool_reader pgbench_reader = {
    .name = "pgbench",
    .summary = "PostgreSQL's benchmark",
    .metrics = metrics,
    .signs = LIST("number of transactions actually processed"),
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line 'tps = ...'",
    .hint = "pgbench prints it on stdout when a run ends; progress lines are not enough",
    .failed = "failed transactions",
};
