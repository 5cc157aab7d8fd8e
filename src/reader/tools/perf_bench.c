#include "base/text.h"
#include "reader/tools/readers.h"

enum {
    ELAPSED,
    OP_RATE,
    BYTE_RATE,
    LATENCY,
};

static const struct tool_metric metrics[] = {
    [ELAPSED] = {TIME_METRIC("elapsed")},
    [OP_RATE] = {RATE_METRIC("ops_per_second")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [LATENCY] = {TIME_METRIC("latency")},
    {0},
};

static const struct setting settings[] = {
    {"benchmark", "# Running"},
    {0},
};

static const struct rule rules[] = {
    {"Running */*benchmark", .act = rule_start},
    {"Executed %d", rule_take, .into = {REQUESTS}},
    {"Total time: %t [sec]", rule_take, .into = {ELAPSED}},
    {"%n usecs/op$", rule_take, .into = {LATENCY}, .unit = 1e-6},
    {"%d ops/sec$", rule_take, .into = {OP_RATE}},
    /* These run for a fixed time, which is no metric. The rate is that of one thread. */
    {"Averaged %d operations/sec", rule_take, .into = {OP_RATE}},
    /* The futex benchmarks that wake threads list each round, then the mean. */
    {"[Run %i]", .act = rule_skip},
    {"threads in %s (+-", rule_take, .into = {ELAPSED}},
    {"threads) in %s (+-", rule_take, .into = {ELAPSED}},
    {"%b/sec$", rule_take, .into = {BYTE_RATE}},
    {0},
};

static bool conclude(struct scan *scan)
{
    scan->reading->headline = scan_has(scan, OP_RATE)     ? OP_RATE
                              : scan_has(scan, BYTE_RATE) ? BYTE_RATE
                                                          : ELAPSED;
    return true;
}

static size_t headline_of(const char *command)
{
    static const struct {
        const char *word;
        size_t metric;
    } modes[] = {
        {"messaging", ELAPSED}, {"pipe", OP_RATE},  {"syscall", OP_RATE},  {"hash", OP_RATE},
        {"lock-pi", OP_RATE},   {"epoll", OP_RATE}, {"memcpy", BYTE_RATE}, {"memset", BYTE_RATE},
    };
    const char *arguments = strstr(command, " bench ") ?: "";

    for (size_t i = 0; i < COUNT(modes); i++)
        if (text_has_word(arguments, modes[i].word))
            return modes[i].metric;
    return ELAPSED;
}

const struct tool_reader perf_bench_reader = {
    .name = "perf-bench",
    .summary = "perf bench sched, syscall, futex, mem and epoll wait",
    .metrics = metrics,
    .headline_of = headline_of,
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line with 'Total time:', 'ops/sec' or 'GB/sec'",
    .hint = "use perf bench's default format: '--format simple' prints a number with no unit",
};
