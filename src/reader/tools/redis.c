/* Every test of a run sends as many requests, so the harmonic mean of their rates is the rate of
 * the whole run. */
#include <stdlib.h>

#include "base/text.h"
#include "reader/tools/readers.h"

/* The form of each built-in test's title, and its metric. */
#define EACH_TEST(X) \
    X("PING_INLINE|", "ping_inline") \
    X("PING_MBULK|", "ping_mbulk") \
    X("PING_BULK|", "ping_bulk") \
    X("SET|", "set") \
    X("GET|", "get") \
    X("INCR|", "incr") \
    X("LPUSH|", "lpush") \
    X("RPUSH|", "rpush") \
    X("LPOP|", "lpop") \
    X("RPOP|", "rpop") \
    X("SADD|", "sadd") \
    X("HSET|", "hset") \
    X("SPOP|", "spop") \
    X("ZADD|", "zadd") \
    X("ZPOPMIN|", "zpopmin") \
    X("LRANGE_100|", "lrange_100") \
    X("LRANGE_300|", "lrange_300") \
    X("LRANGE_500|", "lrange_500") \
    X("LRANGE_600|", "lrange_600") \
    X("MSET|", "mset") \
    X("XADD|", "xadd")
#define TITLE(title, name) title,
#define METRIC(title, name) {RATE_METRIC(name "_per_second")},

/* With --threads, the end of a test is noticed only by a timer. */
#define THREADS_STEP_S 0.25
#define THREADS_WARNING \
    "with --threads, redis-benchmark times a test in steps of 250 ms, so a cost can hide between " \
    "two steps: raise -n until a test takes 30 s, or leave --threads out"

static const char *const titles[] = {EACH_TEST(TITLE)};

enum {
    RATE,
    LATENCY,
    P99_LATENCY,
    MAX_LATENCY,
    FIRST_TEST,
    OTHER_TEST = FIRST_OWN_FACT,
    FILLING, /* the pushes that make the list for LRANGE */
    CURRENT, /* the fact for the test that is being printed */
    TESTS,
    SECONDS_EACH, /* the sum, over the tests, of the time for one request */
    LATENCIES,
    TEST_REQUESTS, /* of the test that is being printed */
    THREADED,
};

static const struct tool_metric metrics[] = {
    [RATE] = {RATE_METRIC("requests_per_second")},
    [LATENCY] = {TIME_METRIC("latency")},
    [P99_LATENCY] = {TIME_METRIC("p99_latency")},
    [MAX_LATENCY] = {TIME_METRIC("max_latency")},
    EACH_TEST(METRIC){0},
};

static int test_on_line(const struct scan *scan)
{
    if (scan_line_has(scan, "(needed to"))
        return FILLING;
    for (size_t i = 0; i < COUNT(titles); i++)
        if (scan_line_has(scan, titles[i]))
            return FIRST_TEST + (int)i;
    return OTHER_TEST;
}

static void begin_test(struct scan *scan, int test)
{
    if (scan_has(scan, test))
        scan_next_run(scan);
    scan_set(scan, CURRENT, test);
}

static bool take_title(struct scan *scan)
{
    begin_test(scan, test_on_line(scan));
    return true;
}

static bool take_requests(struct scan *scan)
{
    scan->facts[TEST_REQUESTS] = scan->fields.numbers[0];
    return rule_add(scan);
}

static void warn_of_threads(const struct number *rate, struct reading *reading)
{
    if (rate->step > SAME_WITHIN * rate->value)
        warnings_add(&reading->warnings, "coarse-metric", THREADS_WARNING);
}

static bool take_rate(struct scan *scan)
{
    struct number rate = scan->fields.numbers[0];

    /* An excerpt may lack the titles. */
    if (!scan_has(scan, CURRENT) || scan_has(scan, (int)scan->facts[CURRENT].value))
        begin_test(scan, OTHER_TEST);

    int test = (int)scan->facts[CURRENT].value;
    if (scan_has(scan, THREADED) && scan->facts[TEST_REQUESTS].value > 0)
        rate.step = fmax(rate.step, rate.value * rate.value * THREADS_STEP_S /
                                        scan->facts[TEST_REQUESTS].value);
    scan->facts[test] = rate;
    if (test == FILLING)
        return true;
    scan->facts[RATE] = rate;
    scan_add(scan, TESTS, (struct number){1, 0});
    scan_add(scan, SECONDS_EACH,
             (struct number){1 / rate.value, rate.step / (rate.value * rate.value)});
    return rate.value > 0 || fail(scan->err, ERROR_FAILED, "a test has a rate of zero");
}

/* The last six fields are the mean, the least, p50, p95, p99 and the most, in milliseconds. */
static bool take_latencies(struct scan *scan)
{
    const struct number *last = &scan->fields.numbers[scan->fields.count - 6];

    if (scan->facts[CURRENT].value == (double)FILLING)
        return true;
    scan_add(scan, LATENCIES, (struct number){1, 0});
    scan_add(scan, LATENCY, number_scaled(last[0], 1e-3));
    scan_keep_largest(scan, P99_LATENCY, number_scaled(last[4], 1e-3));
    scan_keep_largest(scan, MAX_LATENCY, number_scaled(last[5], 1e-3));
    return true;
}

static bool take_row(struct scan *scan)
{
    return take_title(scan) && take_rate(scan) && (scan->fields.count == 1 || take_latencies(scan));
}

#define BAD_CSV "the CSV is not as redis-benchmark wrote it"

/* The forms would also fit the end of a row whose start is damaged. */
static bool take_csv_row(struct scan *scan)
{
    size_t separators = 0;

    for (const char *at = scan->line; (at = strstr(at, "\",\"")); at++)
        separators++;
    return separators == scan->fields.count ? take_row(scan) : scan_refuse(scan, BAD_CSV);
}

#define TOO_SHORT .act = rule_refuse, .text = "a test was too short to time; raise -n"

static const struct setting settings[] = {
    {"clients", "%d parallel clients"},
    {"payload", "%d bytes payload"},
    {0},
};

static const struct rule rules[] = {
    {"Error from server", rule_refuse, .text = "the server refused requests"},
    {"Could not connect to", .act = rule_refuse},
    {"^Error: ", .act = rule_refuse},
    {"All clients disconnected", .act = rule_refuse},
    {"inf requests per second", TOO_SHORT},
    {"nan requests per second", TOO_SHORT},
    {"\",\"inf\"", TOO_SHORT},
    {"====== *======", .act = take_title},
    {"%d requests completed in", take_requests, .into = {REQUESTS}},
    {"multi-thread: yes", rule_count, .into = {THREADED}},
    {"throughput summary: %n requests per second", .act = take_rate},
    {"%t %t %t %t %t %t$", .act = take_latencies},
    /* -q */
    {": %n requests per second", .act = take_row},
    /* Before version 6.2. */
    {"%n requests per second", .act = take_rate},
    /* --csv, which has only the rate before version 6.2. */
    {"\"test\",\"rps\",\"avg_latency_ms\",", .act = rule_skip},
    {"\",\"%n\",\"%t\",\"%t\",\"%t\",\"%t\",\"%t\",\"%t\"$", .act = take_csv_row},
    {"\",\"%n\"$", .act = take_csv_row},
    {"^\"*\",\"", rule_refuse, .text = BAD_CSV},
    {"avg_latency_ms", rule_refuse, .text = BAD_CSV},
    {0},
};

static void describe_tests(struct scan *scan)
{
    SCOPED(buffer) tests = {0};

    for (size_t i = 0; i < COUNT(titles); i++) {
        if (scan_has(scan, FIRST_TEST + (int)i)) {
            buffer_separate(&tests, "+");
            buffer_add(&tests, titles[i], strlen(titles[i]) - 1);
        }
    }
    scan_describe(scan, "tests", tests.length ? tests.data : "other");
}

static bool conclude(struct scan *scan)
{
    double tests = scan_or_zero(scan, TESTS);
    struct number *latency = &scan->facts[LATENCY];

    if (scan_has(scan, CURRENT) && !scan_has(scan, (int)scan->facts[CURRENT].value))
        return fail(scan->err, ERROR_FAILED, "the output ends before the rate of its last test");
    describe_tests(scan);
    if (scan->facts[LATENCIES].value == tests)
        *latency = (struct number){latency->value / tests, latency->step / tests};
    else
        scan_forget(scan, LATENCY);
    if (tests > 1)
        scan_set_rate(scan, RATE, tests, scan->facts[SECONDS_EACH]);
    if (scan_has(scan, THREADED))
        warn_of_threads(&scan->facts[RATE], scan->reading);
    if (tests <= 1) {
        for (size_t i = 0; i < COUNT(titles); i++)
            scan_forget(scan, FIRST_TEST + (int)i);
        return true;
    }
    /* Percentiles cannot be combined. */
    scan_forget(scan, P99_LATENCY);
    if (scan_has(scan, OTHER_TEST))
        scan_warn(scan, "requests_per_second combines several tests, not all of them built in");
    return true;
}

/* With -q or --csv, the output shows neither the threads nor how long a test took. */
static void note_command(const char *command, double wall_s, struct reading *reading)
{
    const char *threads = strstr(command, "--threads ");
    double tests = 0;

    if ((threads ? strtol(threads + strlen("--threads "), NULL, 10) < 1
                 : !text_has_word(command, "--cluster")) ||
        !isnan(reading->requests))
        return;
    for (size_t i = 0; i < COUNT(titles); i++)
        tests += !isnan(reading->values[FIRST_TEST + i].value);

    double share = THREADS_STEP_S * fmax(tests, 1) / wall_s;
    for (size_t i = 0; metrics[i].name; i++)
        if (metrics[i].better == BETTER_HIGHER)
            reading->values[i].step =
                fmax(reading->values[i].step, share * reading->values[i].value);
    warn_of_threads(&reading->values[RATE], reading);
}

const struct tool_reader redis_reader = {
    .name = "redis-benchmark",
    .summary = "Redis and Valkey tests: in full, with -q or with --csv",
    .metrics = metrics,
    .note_command = note_command,
    .needs_whole_output = true,
    .signs = LIST("throughput summary:"),
    .settings = settings,
    .rules = rules,
    .conclude = conclude,
    .sought = "line with 'requests per second'",
    .hint = "redis-benchmark prints it on stdout when a test ends; progress lines are not enough",
};
