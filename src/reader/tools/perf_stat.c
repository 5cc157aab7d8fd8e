#include "reader/tools/readers.h"

enum {
    ELAPSED,
    USER_TIME,
    SYSTEM_TIME,
    TASK_CLOCK,
    CYCLES,
    INSTRUCTIONS,
    BRANCHES,
    BRANCH_MISSES,
    CACHE_MISSES,
    METRICS,
    DURATION = FIRST_OWN_FACT,
    TIMES_SEEN, /* one for each metric */
};

static const struct tool_metric metrics[] = {
    [ELAPSED] = {TIME_METRIC("elapsed")},
    [USER_TIME] = {TIME_METRIC("user_time")},
    [SYSTEM_TIME] = {TIME_METRIC("system_time")},
    [TASK_CLOCK] = {TIME_METRIC("task_clock")},
    [CYCLES] = {COUNT_METRIC("cycles")},
    [INSTRUCTIONS] = {COUNT_METRIC("instructions")},
    [BRANCHES] = {COUNT_METRIC("branches")},
    [BRANCH_MISSES] = {COUNT_METRIC("branch_misses")},
    [CACHE_MISSES] = {COUNT_METRIC("cache_misses")},
    {0},
};

static bool take_counter(struct scan *scan)
{
    if (scan_has(scan, ELAPSED))
        scan_next_run(scan);
    scan_add(scan, TIMES_SEEN + scan->rule->into[0], (struct number){1, 0});
    return rule_add(scan);
}

#define KILLED \
    .act = rule_warn, .text = "the command under perf stat seems to have died of a signal"

static const struct setting settings[] = {
    {"command", "counter stats for"},
    {0},
};

static const struct rule rules[] = {
    {": Interrupt$", KILLED},
    {": Terminated$", KILLED},
    {": Killed$", KILLED},
    {": Aborted$", KILLED},
    {": Segmentation fault$", KILLED},
    {": Bus error$", KILLED},
    {": Illegal instruction$", KILLED},
    {"Workload failed", .act = rule_refuse},
    {"Performance counter stats for", .act = rule_start},
    {"<not counted>", rule_warn, .text = "perf did not count some events, which are left out"},
    {"%t +- %t seconds time elapsed", rule_take, .into = {ELAPSED, UNUSED}},
    {"+-*seconds time elapsed", rule_refuse, .text = "the mean time cannot be read"},
    {"%t seconds time elapsed", rule_take, .into = {ELAPSED}},
    {"%t seconds user", rule_take, .into = {USER_TIME}},
    {"%t seconds sys", rule_take, .into = {SYSTEM_TIME}},
    {"^%n msec task-clock|", take_counter, .into = {TASK_CLOCK}, .unit = 1e-3},
    {"^%n task-clock*(msec)", take_counter, .into = {TASK_CLOCK}, .unit = 1e-3},
    /* Each core type of a hybrid CPU is scaled up to the whole time, so their sum is no count. */
    {"^%i*cpu_core/", rule_warn,
     .text = "this CPU has two types of core: their counters are left out, and times depend on "
             "where the command ran"},
    {"^%d cycles|", take_counter, .into = {CYCLES}},
    {"^%d cpu-cycles|", take_counter, .into = {CYCLES}},
    {"^%d instructions|", take_counter, .into = {INSTRUCTIONS}},
    {"^%d branches|", take_counter, .into = {BRANCHES}},
    {"^%d branch-misses|", take_counter, .into = {BRANCH_MISSES}},
    {"^%d cache-misses|", take_counter, .into = {CACHE_MISSES}},
    /* -x and -j have the time only as an event. */
    {"^%i,ns,duration_time|", rule_take, .into = {DURATION}, .unit = 1e-9},
    {"^%i;ns;duration_time|", rule_take, .into = {DURATION}, .unit = 1e-9},
    {"^{\"counter-value\" : \"%t\", \"unit\" : \"ns\", \"event\" : \"duration_time|", rule_take,
     .into = {DURATION}, .unit = 1e-9},
    {0},
};

static bool conclude(struct scan *scan)
{
    if (!scan_has(scan, ELAPSED))
        scan->facts[ELAPSED] = scan->facts[DURATION];
    for (int metric = 0; metric < METRICS; metric++) {
        if (scan_or_zero(scan, TIMES_SEEN + metric) > 1) {
            scan_forget(scan, metric);
            scan_warn(scan, "an event that is listed more than once is left out");
        }
    }
    return true;
}

const struct tool_reader perf_stat_reader = {
    .name = "perf-stat",
    .summary = "a command's times and counters",
    .metrics = metrics,
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line with 'seconds time elapsed'",
    .hint = "perf stat prints it on stderr (add 2>&1); with -x or -j, add -e duration_time",
};
