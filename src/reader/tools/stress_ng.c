/* Each stressor is a benchmark. Their "bogo ops" differ in kind, so they are never added up. */
#include "base/text.h"
#include "reader/tools/readers.h"

enum {
    RATE,
    CPU_RATE,
};

static const struct tool_metric metrics[] = {
    [RATE] = {RATE_METRIC("ops_per_second")},
    [CPU_RATE] = {RATE_METRIC("ops_per_cpu_second")},
    {0},
};

static const char *const signs_of_failure[] = {
    "unsuccessful run completed", "terminated with an error", "stress-ng: fail:",
    "metrics are untrustworthy",  "finished prematurely",     NULL,
};

struct parser {
    struct benchmarks *set;
    json_t *settings;
    bool has_table;
    char *stressor; /* in YAML, the one that is being described */
    struct number cpu_rate;
    struct error *err;
};

static void parser_clear(struct parser *parser)
{
    json_decref(parser->settings);
    memory_replace(&parser->stressor, NULL);
}

static bool has_count(const char *form, const char *line)
{
    struct fields fields;

    return form_find(form, line, &fields, &(struct error){0}) == FORM_FOUND &&
           fields.numbers[0].value > 0;
}

static bool add(struct parser *parser, const char *name, struct number rate, struct number cpu_rate)
{
    if (rate.value == 0) {
        benchmarks_leave_out(parser->set, name, "it did no work");
        return true;
    }

    struct number *values = benchmarks_add(parser->set, name, parser->settings, parser->err);
    if (!values)
        return false;
    values[RATE] = rate;
    /* It is printed as zero when no CPU time was counted. */
    if (cpu_rate.value > 0)
        values[CPU_RATE] = cpu_rate;
    return true;
}

/* NAME, the operations, three times, and then the two rates. */
static bool take_row(struct parser *parser, const char *message)
{
    SCOPED(strlist) words = {0};
    struct number numbers[7];
    size_t count = 1;

    strlist_split(&words, message, " ");
    while (count < words.count && count < COUNT(numbers) && *words.items[count] != '-' &&
           number_parse(words.items[count], &numbers[count], &(struct error){0}))
        count++;
    if (count == COUNT(numbers))
        return add(parser, words.items[0], numbers[5], numbers[6]);
    return count < 2 || count < words.count || !strchr(message, '.') ||
           fail(parser->err, ERROR_FAILED, "a stressor's row is cut off");
}

static bool take_yaml(struct parser *parser, const char *line)
{
    const char *name = text_after(line, "- stressor: ");
    struct fields fields;

    if (name) {
        memory_replace(&parser->stressor, xmemdup(name, strcspn(name, " ")));
        parser->cpu_rate.value = NAN;
    }
    if (form_find("^bogo-ops-per-second-usr-sys-time: %n", line, &fields, parser->err) ==
        FORM_FOUND)
        parser->cpu_rate = fields.numbers[0];
    if (!parser->stressor ||
        form_find("^bogo-ops-per-second-real-time: %n", line, &fields, parser->err) != FORM_FOUND)
        return true;
    return add(parser, parser->stressor, fields.numbers[0], parser->cpu_rate);
}

static bool take_line(struct parser *parser, const char *line)
{
    const char *own = strstr(line, "stress-ng: ");
    const char *message = own && strstr(own, "] ") ? strstr(own, "] ") + 2 : line;
    const char *hogs = text_after(message, "dispatching hogs: ");
    bool has_failed =
        has_count("^failed: %i", message) || has_count("^metrics untrustworthy: %i", message);

    for (const char *const *sign = signs_of_failure; *sign; sign++)
        has_failed |= strstr(line, *sign) != NULL;
    if (has_failed)
        return fail(parser->err, ERROR_FAILED, "a stressor failed: %s",
                    error_quote(parser->err, message, strlen(message)));
    if (has_count("^skipped: %i", message))
        benchmarks_leave_out(parser->set, "a stressor", message);
    if (hogs) {
        json_decref(parser->settings);
        parser->settings = json_pack("{so}", "stressors", json_text(hogs));
    }
    parser->has_table |= text_after(message, "stressor bogo ops") != NULL;
    if (!parser->has_table && !take_yaml(parser, line))
        return false;
    return !(own || parser->has_table) || take_row(parser, message);
}

static bool read_benchmarks(const char *text, struct benchmarks *set, struct error *err)
{
    SCOPED(parser) parser = {.set = set, .err = err};
    OWNED_MEMORY char *tidy = form_tidy_text(text);
    char *rest = tidy;

    for (size_t number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");

        if (*line && strlen(line) <= FORM_LONGEST_LINE && !take_line(&parser, line))
            return fail_within(err, "line %zu", number);
    }
    return true;
}

const struct tool_reader stress_ng_reader = {
    .name = "stress-ng",
    .summary = "stressors, with --metrics or --metrics-brief, as text or YAML",
    .metrics = metrics,
    .needs_whole_output = true,
    .signs = LIST("stress-ng: ", "bogo-ops-per-second"),
    .read_benchmarks = read_benchmarks,
    .sought = "row with a stressor's bogo ops",
    .hint = "add --metrics-brief; older versions print on stderr, so add 2>&1 too",
    .choosing = "run one at a time, as with --param name=get,switch and --{name} 1",
};
