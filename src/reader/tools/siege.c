#include "reader/tools/readers.h"

/* Siege stops at this many failures unless told otherwise, and in JSON does not say that it did. */
#define DEFAULT_FAILURE_LIMIT 1024

enum {
    RATE,
    LATENCY,
    MAX_LATENCY,
    ERRORS,
    ELAPSED = FIRST_OWN_FACT,
    SUCCESSFUL,
};

static const struct tool_metric metrics[] = {
    [RATE] = {RATE_METRIC("requests_per_second")},
    [LATENCY] = {TIME_METRIC("latency")},
    [MAX_LATENCY] = {TIME_METRIC("max_latency")},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

/* The JSON is read by rules too, because siege may print "nan" in it. */
static const struct setting settings[] = {
    {"users", "Preparing %d concurrent users"},
    {0},
};

static const struct rule rules[] = {
    {"aborted due to excessive socket failure", .act = rule_refuse},
    {"Transactions: %d hits", rule_take, .into = {REQUESTS}},
    {"Elapsed time: %s", rule_take, .into = {ELAPSED}},
    {"Response time: %s", rule_take, .into = {LATENCY}},
    {"Transaction rate: %n trans/sec", rule_take, .into = {RATE}},
    {"Successful transactions: %d", rule_take, .into = {SUCCESSFUL}},
    {"Failed transactions: %d", rule_take, .into = {ERRORS}},
    /* Older versions give seconds with no unit; newer ones give "ms". */
    {"Longest transaction: %n$", rule_take, .into = {MAX_LATENCY}},
    {"Longest transaction: %s", rule_take, .into = {MAX_LATENCY}},
    {"\"transactions\" : %i", rule_take, .into = {REQUESTS}},
    {"\"elapsed_time\" : %n", rule_take, .into = {ELAPSED}},
    {"\"response_time\" : %n", rule_take, .into = {LATENCY}},
    {"\"transaction_rate\" : %n", rule_take, .into = {RATE}},
    {"\"successful_transactions\" : %i", rule_take, .into = {SUCCESSFUL}},
    {"\"failed_transactions\" : %i", rule_take, .into = {ERRORS}},
    {"\"longest_transaction\" : %n", rule_take, .into = {MAX_LATENCY}},
    {0},
};

static bool conclude(struct scan *scan)
{
    struct number *rate = &scan->facts[RATE];
    /* A 4xx answer is a transaction, and neither a successful nor a failed one. */
    double refused = scan->facts[REQUESTS].value - scan->facts[SUCCESSFUL].value;

    if (scan_or_zero(scan, ERRORS) >= DEFAULT_FAILURE_LIMIT)
        scan_warn(scan, "siege may have stopped early, as it does at 1024 failures by default");
    if (refused > 0)
        scan_add(scan, ERRORS, (struct number){refused, 0});
    scan_check_rate(scan, RATE, ELAPSED);
    /* Its clock ticks a hundred times a second, however many digits the rate has. */
    if (scan_or_zero(scan, ELAPSED) > 0)
        rate->step = fmax(rate->step, rate->value * 0.01 / scan->facts[ELAPSED].value);
    return true;
}

const struct tool_reader siege_reader = {
    .name = "siege",
    .summary = "HTTP load, as text or JSON",
    .metrics = metrics,
    .signs = LIST("** SIEGE "),
    .settings = settings,
    .rules = rules,
    .all_rules_act = true,
    .conclude = conclude,
    .sought = "'Transaction rate:' or \"transaction_rate\"",
    .hint = "siege prints its text on stderr (add 2>&1), and with --quiet only its JSON",
    .failed = "failed or 4xx transactions",
};
