#include "reader/tools/readers.h"

enum {
    ELAPSED,
    USER_TIME,
    SYSTEM_TIME,
    PEAK_MEMORY,
};

static const struct tool_metric metrics[] = {
    [ELAPSED] = {TIME_METRIC("elapsed")},
    [USER_TIME] = {TIME_METRIC("user_time")},
    [SYSTEM_TIME] = {TIME_METRIC("system_time")},
    [PEAK_MEMORY] = {"peak_memory", "bytes", BETTER_LOWER},
    {0},
};

/* The command itself may print such a line as "user 5". */
static bool take_after_real(struct scan *scan)
{
    return !scan_has(scan, ELAPSED) || scan_has(scan, scan->rule->into[0]) || rule_take(scan);
}

static bool take_gnu_line(struct scan *scan)
{
    rule_take(scan);
    scan_set(scan, PEAK_MEMORY, scan->fields.numbers[4].value * 1024);
    return true;
}

#define FAILED \
    .act = rule_warn, .text = "the timed command failed, so it may not have done its work"

static const struct setting settings[] = {
    {"command", "Command being timed:"},
    {0},
};

static const struct rule rules[] = {
    {"Command terminated by signal", .act = rule_refuse},
    {"command terminated abnormally", .act = rule_refuse},
    {"Command exited with non-zero status", FAILED},
    {"Exit status: 0$", .act = rule_skip},
    {"Exit status: %i$", FAILED},
    {": command not found", FAILED},
    {"^^C", rule_warn, .text = "the timed command seems to have been interrupted"},
    /* GNU time, then with -v; BusyBox's -v has units. */
    {"%tuser %tsystem %celapsed*+%iavgdata %imaxresident", take_gnu_line,
     .into = {USER_TIME, SYSTEM_TIME, ELAPSED, UNUSED, UNUSED}},
    {"%tuser %tsystem %celapsed", rule_take, .into = {USER_TIME, SYSTEM_TIME, ELAPSED}},
    {"Command being timed:", .act = rule_start},
    {"User time (seconds): %t", rule_take, .into = {USER_TIME}},
    {"System time (seconds): %t", rule_take, .into = {SYSTEM_TIME}},
    {"(h:mm:ss or m:ss): %s$", rule_take, .into = {ELAPSED}},
    {"(h:mm:ss or m:ss): %c$", rule_take, .into = {ELAPSED}},
    {"Maximum resident set size (kbytes): %d", rule_take, .into = {PEAK_MEMORY}, .unit = 1024},
    /* zsh, tcsh, the BSDs and fish. */
    {"%s user %s system %i%% cpu %c total", rule_take,
     .into = {USER_TIME, SYSTEM_TIME, UNUSED, ELAPSED}},
    {"%tu %ts %c %t%%", rule_take, .into = {USER_TIME, SYSTEM_TIME, ELAPSED, UNUSED}},
    {"%t real %t user %t sys", rule_take, .into = {ELAPSED, USER_TIME, SYSTEM_TIME}},
    {"^Executed in %s fish", rule_take, .into = {ELAPSED}},
    {"^usr time %s", take_after_real, .into = {USER_TIME}},
    {"^sys time %s", take_after_real, .into = {SYSTEM_TIME}},
    /* bash, ksh and BusyBox, then -p. */
    {"real %s user %s sys %s", rule_take, .into = {ELAPSED, USER_TIME, SYSTEM_TIME}},
    {"real %s$", rule_take, .into = {ELAPSED}},
    {"user %s$", take_after_real, .into = {USER_TIME}},
    {"sys %s$", take_after_real, .into = {SYSTEM_TIME}},
    {"^real %t$", rule_take, .into = {ELAPSED}},
    {"^user %t$", take_after_real, .into = {USER_TIME}},
    {"^sys %t$", take_after_real, .into = {SYSTEM_TIME}},
    {0},
};

const struct tool_reader time_reader = {
    .name = "time",
    .summary = "GNU, BSD and BusyBox time, and that of bash, zsh, ksh, tcsh and fish",
    .metrics = metrics,
    .settings = settings,
    .rules = rules,
    .sought = "line with the real or elapsed time",
    .hint = "time prints on stderr; to keep a shell's, write { time COMMAND; } 2>FILE",
};
