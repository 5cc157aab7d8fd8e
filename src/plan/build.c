#include "plan/build.h"

#include "base/parse.h"
#include "base/text.h"
#include "catalog/workloads.h"
#include "plan/cells.h"
#include "plan/slices.h"
#include "reader/metrics.h"
#include "reader/tools/tools.h"

#define MOST_OWN_METRICS 32

static char *split_name(const char *text, const char **rest, struct error *err)
{
    size_t length = strcspn(text, "=");
    OWNED_MEMORY char *name = xmemdup(text, length);

    *rest = text[length] ? text + length + 1 : NULL;
    return plan_check_name(name, err) ? TAKE(name) : NULL;
}

/* Parameters stay ahead of the factors. */
static struct axis *insert_axis(struct plan *plan, const char *name, bool is_factor)
{
    size_t place = is_factor ? plan->axis_count : plan_param_count(plan);

    APPEND(plan->axes, plan->axis_count);
    memmove(&plan->axes[place + 1], &plan->axes[place],
            (plan->axis_count - 1 - place) * sizeof(*plan->axes));
    plan->axes[place] = (struct axis){.name = xstrdup(name), .is_factor = is_factor};
    return &plan->axes[place];
}

static bool check_room_for_axis(const struct plan *plan, struct error *err)
{
    return plan->axis_count < PLAN_MOST_AXES ||
           fail(err, ERROR_USAGE,
                "a plan may have at most %d factors and parameters, and %d configurations",
                PLAN_MOST_AXES, PLAN_MOST_CELLS);
}

bool plan_adopt_axis(struct plan *plan, struct axis *axis, struct error *err)
{
    if (!check_room_for_axis(plan, err))
        return false;

    struct axis *place = insert_axis(plan, axis->name, axis->is_factor);
    place->values = axis->values;
    place->origin = TAKE(axis->origin);
    axis->values = (struct strlist){0};
    return true;
}

bool plan_add_axis(struct plan *plan, const char *text, bool is_factor, struct error *err)
{
    const char *values;
    OWNED_MEMORY char *name = split_name(text, &values, err);

    if (!name || !check_room_for_axis(plan, err))
        return false;
    if (!values && !is_factor && !catalog_factor(name))
        return fail(err, ERROR_USAGE, "'%s' needs its values, as in %s=1,4,16", name, name);

    struct axis *axis = insert_axis(plan, name, is_factor);
    if (values)
        parse_list(values, &axis->values);
    return true;
}

static void append_metric(struct plan *plan, const char *name, const char *unit, char *regex,
                          enum better better)
{
    *APPEND(plan->metrics, plan->metric_count) =
        (struct metric){xstrdup(name), xstrdup(unit), regex, better};
}

bool plan_add_metric(struct plan *plan, const char *text, enum better better, struct error *err)
{
    const char *regex;

    if (!strchr(text, '=') || strcspn(text, "( ") < strcspn(text, "="))
        return fail(err, ERROR_USAGE, "'%s' is not NAME=REGEX, as in 'tps=tps = ([0-9.]+)'", text);

    OWNED_MEMORY char *name = split_name(text, &regex, err);
    OWNED(pattern) *pattern = name ? pattern_new(regex, err) : NULL;
    if (!pattern)
        return false;
    if (plan->metric_count == MOST_OWN_METRICS)
        return fail(err, ERROR_USAGE, "at most %d metrics may be given", MOST_OWN_METRICS);
    append_metric(plan, name, better == BETTER_HIGHER ? "1/s" : "", xstrdup(regex), better);
    return true;
}

bool plan_use_workload(struct plan *plan, const char *name, bool keep_warmup, struct error *err)
{
    const struct workload *workload = catalog_workload(name);

    if (!workload)
        return fail(err, ERROR_USAGE, "there is no built-in workload '%s'", name);
    plan->workload = xstrdup(name);
    if (workload->warms_itself && !keep_warmup)
        plan->warmup = 0;
    return true;
}

static void add_workload_defaults(struct plan *plan, const struct workload *workload)
{
    for (const struct workload_param *param = workload->params; param->name; param++) {
        size_t axis = plan_find_axis(plan, param->name);

        if (axis == NOT_FOUND && strchr(param->usual, ','))
            parse_list(param->usual, &insert_axis(plan, param->name, false)->values);
        else if (axis != NOT_FOUND && !plan->axes[axis].values.count)
            strlist_add_all(&plan->axes[axis].values, param->choices);
    }
    for (const struct workload_metric *metric = workload->metrics; metric->name; metric++)
        append_metric(plan, metric->name, metric->unit, xformat("^%s=(.*)$", metric->name),
                      metric->is_rate ? BETTER_HIGHER : BETTER_LOWER);
}

/* A metric of the user's own takes the place of the reader's of that name. */
static const char *add_reader_metrics(struct plan *plan)
{
    const struct tool_reader *reader = tool_reader_find(plan->reader, &(struct error){0});
    OWNED_MEMORY char *line = strlist_join(&plan->command, " ");
    bool has_own = plan->metric_count > 0;

    for (const struct tool_metric *metric = reader->metrics; metric->name; metric++)
        if (plan_find_metric(plan, metric->name) == NOT_FOUND)
            append_metric(plan, metric->name, metric->unit, NULL, metric->better);
    return has_own ? NULL : reader->metrics[tool_headline(reader, line)].name;
}

static bool choose_headline(struct plan *plan, const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    plan->headline = name ? plan_find_metric(plan, name) : 0;
    if (plan->headline != NOT_FOUND)
        return true;
    for (size_t i = 0; i < plan->metric_count; i++)
        strlist_add(&names, plan->metrics[i].name);
    OWNED_MEMORY char *known = strlist_join(&names, ", ");
    error_hint(err, "the metrics are %s", known);
    return fail(err, ERROR_USAGE, "--headline: there is no metric '%s'", name);
}

bool plan_complete(struct plan *plan, const struct site *site, const char *headline,
                   struct error *err)
{
    if (plan->workload)
        add_workload_defaults(plan, catalog_workload(plan->workload));

    const char *readers_headline = plan->reader ? add_reader_metrics(plan) : NULL;
    for (size_t i = 0; i < metrics_of_usage_count; i++)
        append_metric(plan, metrics_of_usage[i].name, metrics_of_usage[i].unit, NULL, BETTER_LOWER);
    if (plan->service.script)
        append_metric(plan, METRIC_SERVER_CPU, "s", NULL, BETTER_LOWER);
    if (plan->service.script &&
        (plan->reader || plan_find_metric(plan, METRIC_REQUESTS) != NOT_FOUND))
        append_metric(plan, METRIC_SERVER_CPU_PER_REQUEST, "s", NULL, BETTER_LOWER);
    plan->rule.unit = plan_boots(plan) || plan->service.script ? UNIT_BOOT : UNIT_PROCESS;
    return cells_list(plan, err) && choose_headline(plan, headline ?: readers_headline, err) &&
           plan_check(plan, site, err) && slices_settle(plan, err);
}

void plan_settle_workload(struct plan *plan)
{
    const struct workload *workload = plan->workload ? catalog_workload(plan->workload) : NULL;

    for (size_t i = 0; i < plan->constant_count && plan_is_emulated(plan); i++)
        if (plan->constants[i].emulated)
            memory_replace(&plan->constants[i].value, TAKE(plan->constants[i].emulated));
    for (size_t i = 0; i < plan->constant_count && slices_are_bursts(plan); i++)
        if (plan->constants[i].in_bursts)
            memory_replace(&plan->constants[i].value, TAKE(plan->constants[i].in_bursts));
    if (!workload || plan->command.count)
        return;
    strlist_add(&plan->command, workload->name);
    for (const struct workload_param *param = workload->params; param->name; param++) {
        const char *value = plan_is_emulated(plan) ? param->emulated : NULL;

        if (plan_find_axis(plan, param->name) != NOT_FOUND)
            strlist_format(&plan->command, "%s={%s}", param->name, param->name);
        else
            strlist_format(&plan->command, "%s=%s", param->name, value ?: param->usual);
    }
    if (workload->thread_factor && plan_find_axis(plan, workload->thread_factor) != NOT_FOUND)
        strlist_format(&plan->command, "%s={%s}", workload->thread_factor, workload->thread_factor);
}
