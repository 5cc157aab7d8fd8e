/* Go's benchmark text: a name, a count of iterations, and pairs of a value and its unit. Lines of
 * the form "key: value" describe the results below them. */
#include <stdlib.h>

#include "base/text.h"
#include "reader/tools/readers.h"
#include "reader/unit.h"

#define DIGITS "0123456789"
#define MOST_SETTINGS 16

enum {
    TIME,
    BYTE_RATE,
    BYTES,
    ALLOCATIONS,
};

static const struct tool_metric metrics[] = {
    [TIME] = {TIME_METRIC("time_per_op")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [BYTES] = {"bytes_per_op", "bytes", BETTER_LOWER},
    [ALLOCATIONS] = {COUNT_METRIC("allocs_per_op")},
    {0},
};

static const struct {
    const char *unit;
    size_t metric;
    double factor;
} standard_units[] = {
    {"ns/op", TIME, 1e-9}, {"sec/op", TIME, 1}, {"MB/s", BYTE_RATE, 1e6},
    {"B/s", BYTE_RATE, 1}, {"B/op", BYTES, 1},  {"allocs/op", ALLOCATIONS, 1},
};

struct parser {
    struct benchmarks *set;
    json_t *settings;
    json_t *opening;    /* the settings at a package's first result, or NULL */
    json_t *directions; /* from lines such as "Unit hits better=higher" */
    char *waiting;      /* a benchmark whose own output came between its name and its result */
    bool is_running;    /* -v has announced a benchmark, so other lines are its own output */
    struct error *err;
};

static void parser_clear(struct parser *parser)
{
    json_decref(parser->settings);
    json_decref(parser->opening);
    json_decref(parser->directions);
    free(parser->waiting);
}

static bool is_count(const char *word)
{
    return *word && !word[strspn(word, DIGITS)];
}

/* A unit of the benchmark's own, such as "p99-ns" or "reqs/s". Its values keep that unit. */
static size_t find_own_metric(struct parser *parser, const char *unit)
{
    const char *dash = strrchr(unit, '-');
    const char *base = unit_base(dash ? dash + 1 : unit, &(double){0});
    const char *better = json_text_at(parser->directions, unit, NULL);
    OWNED_MEMORY char *name = text_replace(unit, "/", "_per_");
    OWNED_MEMORY char *what = xformat("the metric '%s'", unit);

    if (!better && !base && !text_ends_with(unit, "/op")) {
        benchmarks_leave_out(parser->set, what, "the output does not say whether more is better");
        return NOT_FOUND;
    }
    for (char *at = name; *at; at++)
        *at = text_is_word_byte(*at) ? *at : '_';

    bool is_higher = better ? text_equal(better, "better=higher") : base && strchr(base, '/');
    size_t place = benchmarks_find_metric(
        parser->set, (struct tool_metric){name, unit, is_higher ? BETTER_HIGHER : BETTER_LOWER});
    if (place == NOT_FOUND)
        benchmarks_leave_out(parser->set, what, "its name is taken, or there are too many metrics");
    return place;
}

static bool take_value(struct parser *parser, const char *text, const char *unit,
                       struct number *values)
{
    size_t known = 0;
    struct number number;

    while (known < COUNT(standard_units) && !text_equal(standard_units[known].unit, unit))
        known++;
    if (known == COUNT(standard_units)) {
        size_t place = find_own_metric(parser, unit);

        if (place != NOT_FOUND && number_parse_marked(text, MARK_POINT, &number))
            values[place] = number;
        else if (place != NOT_FOUND)
            benchmarks_leave_out(parser->set, unit, "a value of it is not a number");
        return true;
    }
    if (!number_parse(text, &number, parser->err))
        return false;
    if (standard_units[known].metric >= BYTES)
        number.step = 0;
    values[standard_units[known].metric] = number_scaled(number, standard_units[known].factor);
    return number.value >= 0 || fail(parser->err, ERROR_FAILED, "a value in %s is negative", unit);
}

static bool is_result(char *const *words, size_t count)
{
    return count >= 3 && is_count(words[0]) && number_marks(words[1]) && !number_marks(words[2]);
}

static bool take_result(struct parser *parser, const char *name, char *const *words, size_t count)
{
    struct number *values = benchmarks_add(parser->set, name, parser->settings, parser->err);

    parser->is_running = false;
    parser->opening = parser->opening ?: json_incref(parser->settings);
    if (!values)
        return false;
    if (count % 2 == 0)
        return fail(parser->err, ERROR_FAILED, "the last value has no unit: the line is cut off");
    for (size_t i = 1; i < count; i += 2)
        if (!take_value(parser, words[i], words[i + 1], values))
            return false;
    return true;
}

static void stop_waiting(struct parser *parser, char *next)
{
    if (parser->waiting)
        benchmarks_leave_out(parser->set, parser->waiting, "its line has no result");
    memory_replace(&parser->waiting, next);
}

static void take_setting(struct parser *parser, const char *line)
{
    size_t length = strcspn(line, ": ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    if (!islower((unsigned char)*line) || length > 40 || !text_after(line + length, ": "))
        return;

    OWNED_MEMORY char *key = xmemdup(line, length);
    OWNED_JSON json_t *old = parser->settings;
    parser->settings = json_copy(old);
    if (json_object_size(old) < MOST_SETTINGS || json_object_get(old, key))
        json_object_set_new(parser->settings, key, json_text(line + length + 2));
}

/* What a benchmark printed may have looked like a setting, and does not hold for the next run. */
static void end_package(struct parser *parser)
{
    parser->is_running = false;
    if (parser->opening) {
        json_decref(parser->settings);
        parser->settings = TAKE(parser->opening);
    }
}

/* The name without "Benchmark", or NULL for another word. */
static const char *name_in(const char *word)
{
    const char *name = text_after(word, "Benchmark");

    if (!name || islower((unsigned char)*name))
        return NULL;
    return !*name || *name == '-' || *name == '/' ? word : name + (*name == '_' && name[1]);
}

static bool take_line(struct parser *parser, const char *line)
{
    SCOPED(strlist) words = {0};
    const char *failed = strstr(line, "--- FAIL: ");
    const char *skipped = strstr(line, "--- SKIP: Benchmark");

    strlist_split(&words, failed ?: skipped ?: line, " ");
    if (text_equal(line, "PASS") || text_equal(line, "FAIL"))
        end_package(parser);
    if (failed || skipped) {
        const char *name = words.count > 2 ? name_in(words.items[2]) ?: words.items[2] : "";

        memory_replace(&parser->waiting, NULL);
        if (failed)
            benchmarks_note_failure(parser->set, name, "");
        else
            benchmarks_leave_out(parser->set, name, "it was skipped");
        return true;
    }
    if (text_after(line, "panic: ") || text_after(line, "signal: ") ||
        (text_after(line, "FAIL ") && !parser->set->failure)) {
        benchmarks_note_failure(parser->set, "the rest of a package", line);
        return true;
    }

    /* A log may have put the time or a host's name before the line. */
    size_t first = 0;
    while (first < words.count && !name_in(words.items[first]))
        first++;
    if (first < words.count && is_result(words.items + first + 1, words.count - first - 1)) {
        stop_waiting(parser, NULL);
        return take_result(parser, name_in(words.items[first]), words.items + first + 1,
                           words.count - first - 1);
    }
    if (parser->waiting && strstr(line, " ns/op") && is_result(words.items, words.count)) {
        OWNED_MEMORY char *name = TAKE(parser->waiting);

        return take_result(parser, name, words.items, words.count);
    }
    if (!first && words.count > 1 && !text_equal(words.items[0], "Benchmark"))
        stop_waiting(parser, xstrdup(name_in(words.items[0])));
    else if (words.count > 2 && text_equal(words.items[0], "Unit") && strstr(line, " better="))
        json_object_set_new(
            parser->directions, words.items[1],
            json_string(text_has_word(line, "better=higher") ? "better=higher" : ""));
    else if (strstr(line, " ns/op") && is_result(words.items, words.count))
        benchmarks_leave_out(parser->set, "a result", "its line has no name");
    else if (!first && words.count == 1)
        parser->is_running = true;
    else if (!parser->waiting && !parser->is_running)
        take_setting(parser, line);
    return true;
}

/* The text inside the events of `go test -json`. Other lines stay as they are. */
static char *unwrap_events(const char *text)
{
    struct buffer plain = {0};

    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] != '\0';

        OWNED_JSON json_t *event =
            text_after(text, "{\"") ? json_parse(text, length, 0, &(struct json_parsing){0}) : NULL;
        if (json_object_get(event, "Action"))
            buffer_add_text(&plain, json_text_at(event, "Output", ""));
        else
            buffer_add(&plain, text, length);
    }
    return buffer_take(&plain);
}

static void drop_common_procs(struct benchmarks *set)
{
    const char *first = set->names.count ? strrchr(set->names.items[0], '-') : NULL;

    if (!first || !is_count(first + 1) || strlen(first) > 5)
        return;

    OWNED_MEMORY char *suffix = xstrdup(first);
    for (size_t i = 0; i < set->names.count; i++)
        if (!text_ends_with(set->names.items[i], suffix))
            return;
    for (size_t i = 0; i < set->names.count; i++)
        *strrchr(set->names.items[i], '-') = '\0';
    set->procs = strtoul(suffix + 1, NULL, 10);
}

static bool read_benchmarks(const char *text, struct benchmarks *set, struct error *err)
{
    SCOPED(parser)
    parser = {.set = set, .settings = json_object(), .directions = json_object(), .err = err};
    OWNED_MEMORY char *plain = unwrap_events(text);
    OWNED_MEMORY char *tidy = form_tidy_text(plain);
    char *rest = tidy;

    for (size_t number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");

        if (strlen(line) > FORM_LONGEST_LINE && name_in(line))
            return fail(err, ERROR_FAILED, "line %zu is too long for a benchmark's result", number);
        if (*line && strlen(line) <= FORM_LONGEST_LINE && !take_line(&parser, line))
            return fail_within(err, "line %zu", number);
    }
    stop_waiting(&parser, NULL);
    drop_common_procs(set);
    return true;
}

const struct tool_reader go_reader = {
    .name = "go-bench",
    .summary = "Go's benchmarks, from go test -bench, also with -json",
    .metrics = metrics,
    .needs_whole_output = true,
    .signs = LIST("goarch: ", "--- FAIL: Benchmark"),
    .read_benchmarks = read_benchmarks,
    .sought = "line such as 'BenchmarkName-8 1000 128.1 ns/op'",
    .hint = "go test runs benchmarks only with -bench, as in: go test -run '^$' -bench .",
    .choosing = "run one at a time, as with --param name=A,B and -bench '^Benchmark{name}$'",
};
