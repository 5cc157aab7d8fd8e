/* An event of the cpu, memory or any other test stands for a transaction, so all have `tps`. */
#include "reader/tools/readers.h"

enum {
    TPS,
    QUERY_RATE,
    BYTE_RATE,
    LATENCY,
    P95_LATENCY,
    P99_LATENCY,
    MAX_LATENCY,
    ELAPSED,
    ERRORS,
    EVENTS = FIRST_OWN_FACT,
    EVENT_RATE,
    RECONNECTS,
};

static const struct tool_metric metrics[] = {
    [TPS] = {RATE_METRIC("tps")},
    [QUERY_RATE] = {RATE_METRIC("queries_per_second")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [LATENCY] = {TIME_METRIC("latency")},
    [P95_LATENCY] = {TIME_METRIC("p95_latency")},
    [P99_LATENCY] = {TIME_METRIC("p99_latency")},
    [MAX_LATENCY] = {TIME_METRIC("max_latency")},
    [ELAPSED] = {TIME_METRIC("elapsed")},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

static const struct setting settings[] = {
    {"threads", "Number of threads: %d"},
    {"primes", "Prime numbers limit: %d"},
    {"block", "block size:"},
    {"operation", "operation:"},
    {"test", "Doing"},
    {0},
};

static const struct rule rules[] = {
    {"FATAL:", .act = rule_refuse},
    {"Running the test with following options", .act = rule_start},
    /* Databases. */
    {"transactions: %d (%n per sec", rule_take, .into = {REQUESTS, TPS}},
    {"transactions:", rule_refuse, .text = "the rate of transactions cannot be read"},
    {"queries: %d (%n per sec", rule_take, .into = {UNUSED, QUERY_RATE}},
    {"ignored errors: %d (", rule_take, .into = {ERRORS}},
    {"deadlocks: %d (", rule_take, .into = {ERRORS}},
    {"reconnects: %d (", rule_take, .into = {RECONNECTS}},
    /* cpu and memory. */
    {"events per second: %n", rule_take, .into = {TPS}},
    {"Total operations: %d (%n per second", rule_take, .into = {REQUESTS, TPS}},
    {"%d (%n ops/sec)", rule_take, .into = {REQUESTS, TPS}},
    {"transferred*(%b/sec)", rule_take, .into = {BYTE_RATE}},
    /* fileio: 0.4, 1.0 and 1.1. */
    {"%n Requests/sec executed", rule_take, .into = {TPS}},
    {"read, MiB/s: %n", rule_take, .into = {BYTE_RATE}, .unit = 0x1p20},
    {"written, MiB/s: %n", rule_add, .into = {BYTE_RATE}, .unit = 0x1p20},
    {"read: IOPS=%n %b/s", rule_take, .into = {TPS, BYTE_RATE}},
    {"write: IOPS=%n %b/s", rule_add, .into = {TPS, BYTE_RATE}},
    {"fsync: IOPS=%n", rule_add, .into = {TPS}},
    /* Every test. */
    {"events/s (eps): %n", rule_take, .into = {EVENT_RATE}},
    {"total time: %s", rule_take, .into = {ELAPSED}},
    {"time elapsed: %s", rule_take, .into = {ELAPSED}},
    {"total number of events: %d", rule_take, .into = {EVENTS}},
    {"avg: %s$", rule_take, .into = {LATENCY}},
    {"avg: %n$", rule_take, .into = {LATENCY}, .unit = 1e-3},
    {"max: %s$", rule_take, .into = {MAX_LATENCY}},
    {"max: %n$", rule_take, .into = {MAX_LATENCY}, .unit = 1e-3},
    {"95*percentile: %s$", rule_take, .into = {P95_LATENCY}},
    {"95th percentile: %n$", rule_take, .into = {P95_LATENCY}, .unit = 1e-3},
    {"99*percentile: %s$", rule_take, .into = {P99_LATENCY}},
    {"99th percentile: %n$", rule_take, .into = {P99_LATENCY}, .unit = 1e-3},
    {0},
};

static bool conclude(struct scan *scan)
{
    if (!scan_has(scan, REQUESTS))
        scan->facts[REQUESTS] = scan->facts[EVENTS];
    if (!scan_has(scan, TPS))
        scan->facts[TPS] = scan->facts[EVENT_RATE];
    if (!scan_has(scan, TPS))
        scan_set_rate(scan, TPS, scan->facts[EVENTS].value, scan->facts[ELAPSED]);
    if (scan_or_zero(scan, RECONNECTS) > 0)
        scan_warn(scan, "sysbench reconnected to the server during the run");
    return true;
}

const struct tool_reader sysbench_reader = {
    .name = "sysbench",
    .summary = "database, cpu, memory, fileio, threads and mutex tests",
    .metrics = metrics,
    .signs = LIST("Running the test with following options"),
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line 'transactions:' or 'total number of events:'",
    .hint = "sysbench prints it when its 'run' command ends; progress lines are not enough",
    .failed = "ignored errors or deadlocks",
};
