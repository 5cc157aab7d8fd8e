#include "result/join.h"

#include "base/text.h"
#include "plan/cells.h"

const char *const join_side_names[] = {[SIDE_BEFORE] = "before", [SIDE_AFTER] = "after", NULL};

/* The side's metric that means the same as `metric`, or NOT_FOUND. */
static size_t find_twin(const struct plan *plan, const struct metric *metric)
{
    size_t twin = plan_find_metric(plan, metric->name);

    if (twin == NOT_FOUND || plan->metrics[twin].better != metric->better)
        return NOT_FOUND;

    const char *unit = plan->metrics[twin].unit;
    return !*unit || !*metric->unit || text_equal(unit, metric->unit) ? twin : NOT_FOUND;
}

static char *list_metrics(const struct plan *plan, const struct plan *unless_in)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < plan->metric_count; i++)
        if (!unless_in || find_twin(unless_in, &plan->metrics[i]) == NOT_FOUND)
            strlist_add(&names, plan->metrics[i].name);
    return strlist_join(&names, ", ");
}

static bool join_metrics(struct plan *joined, const struct plan *before, const struct plan *after,
                         const char *headline, struct error *err)
{
    for (const struct metric *one = before->metrics; one < before->metrics + before->metric_count;
         one++)
        if (find_twin(after, one) != NOT_FOUND)
            *APPEND(joined->metrics, joined->metric_count) = (struct metric){
                .name = xstrdup(one->name),
                .unit = xstrdup(one->unit),
                .better = one->better,
            };

    joined->headline = plan_find_metric(joined, headline ?: before->metrics[before->headline].name);
    if (joined->headline == NOT_FOUND && !headline)
        joined->headline = plan_find_metric(joined, after->metrics[after->headline].name);
    if (joined->headline != NOT_FOUND)
        return true;

    OWNED_MEMORY char *shared = list_metrics(joined, NULL);
    if (!joined->metric_count)
        return fail(err, ERROR_USAGE,
                    "the two results have no metric in common: one has '%s', the other '%s'",
                    before->metrics[before->headline].name, after->metrics[after->headline].name);
    error_hint(err, "give --headline one of: %s", shared);
    return fail(err, ERROR_USAGE, "the metric '%s' is not in both results",
                headline ?: before->metrics[before->headline].name);
}

static bool join_axes(struct plan *joined, const struct plan *before, const struct plan *after,
                      struct error *err)
{
    for (const struct axis *one = before->axes; one && one < before->axes + before->axis_count;
         one++) {
        if (plan_find_axis(after, one->name) != NOT_FOUND &&
            plan_find_axis(joined, one->name) == NOT_FOUND)
            APPEND(joined->axes, joined->axis_count)->name = xstrdup(one->name);
    }
    if (joined->axis_count == PLAN_MOST_AXES)
        return fail(err, ERROR_USAGE, "results with %d axes cannot be compared", PLAN_MOST_AXES);

    char *name = xstrdup("result");
    while (plan_find_axis(joined, name) != NOT_FOUND)
        memory_replace(&name, xformat("%s_", name));

    struct axis *side = APPEND(joined->axes, joined->axis_count);
    *side = (struct axis){.name = name, .is_factor = true};
    strlist_add_all(&side->values, join_side_names);
    return true;
}

/* An axis that the other side lacks would make several cells stand for one. */
static bool check_own_axes(const struct plan *joined, const struct plan *plan, enum side side,
                           struct error *err)
{
    for (const struct axis *one = plan->axes; one && one < plan->axes + plan->axis_count; one++) {
        if (one->values.count < 2 || plan_find_axis(joined, one->name) < joined->axis_count - 1)
            continue;
        error_hint(err, "run both with the same --vary and --param; one value is enough");
        return fail(err, ERROR_USAGE,
                    "only the %s result varies '%s', so the two have no configuration in common",
                    side == SIDE_BEFORE ? "first" : "second", one->name);
    }
    return true;
}

/* Gives an axis the values of both sides, and each cell its index into them. */
static void merge_axis(struct plan *joined, size_t axis, struct result *const sides[SIDES])
{
    struct strlist *merged = &joined->axes[axis].values;
    OWNED_JSON json_t *places = json_object();
    size_t *index = joined->cells + axis;

    for (size_t side = 0; side < SIDES; side++) {
        const struct plan *plan = sides[side]->plan;
        size_t own = plan_find_axis(plan, joined->axes[axis].name);

        for (const char *const *value = strlist_view(&plan->axes[own].values); *value; value++) {
            if (json_object_get(places, *value))
                continue;
            json_object_set_new_nocheck(places, *value, json_count(merged->count));
            strlist_add(merged, *value);
        }
        for (size_t cell = 0; cell < plan->cell_count; cell++, index += joined->axis_count)
            *index =
                (size_t)json_integer_value(json_object_get(places, plan_value(plan, cell, own)));
    }
}

/* Both sides get a cell for each that either has. The caller frees the origins that it returns. */
static size_t *join_cells(struct plan *joined, struct result *const sides[SIDES])
{
    size_t width = joined->axis_count;
    size_t before_count = sides[SIDE_BEFORE]->plan->cell_count;
    size_t count = before_count + sides[SIDE_AFTER]->plan->cell_count;

    /* First a row for each cell of each side, sorted, so that twins stand together. */
    joined->cells = xcalloc(count * width, sizeof(size_t));
    joined->cell_count = count;
    for (size_t axis = 0; axis + 1 < width; axis++)
        merge_axis(joined, axis, sides);

    OWNED_MEMORY size_t *row_of = cells_sort(joined);
    OWNED_MEMORY size_t *rows = TAKE(joined->cells);
    OWNED_MEMORY size_t *pair_of = xcalloc(count, sizeof(size_t));
    size_t *origins = xcalloc(SIDES * count, sizeof(size_t));

    joined->cells = xcalloc(SIDES * count * width, sizeof(size_t));
    joined->cell_count = 0;
    for (size_t row = 0; row < count; row++) {
        const size_t *indices = rows + row * width;
        bool is_new = !row || memcmp(indices, indices - width, width * sizeof(size_t)) != 0;

        for (size_t side = 0; side < SIDES && is_new; side++) {
            size_t *cell = joined->cells + joined->cell_count * width;

            memcpy(cell, indices, width * sizeof(size_t));
            cell[width - 1] = side;
            origins[joined->cell_count++] = NOT_FOUND;
        }
        pair_of[row] = joined->cell_count - SIDES;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_after = i >= before_count;

        origins[pair_of[row_of[i]] + is_after] = is_after ? i - before_count : i;
    }
    return origins;
}

static const char *why_absent(const struct result *side, size_t cell, const struct metric *headline)
{
    if (cell == NOT_FOUND)
        return "only the other result has this configuration";
    if (side->cells[cell].skipped)
        return side->cells[cell].skipped;
    if (!side->cells[cell].units)
        return "it has no complete round";
    return result_has_metric(side, cell, find_twin(side->plan, headline))
               ? NULL
               : "not every sample has the metric";
}

static void copy_cell(struct result *joined, size_t cell, const struct result *side, size_t own)
{
    const struct plan *plan = joined->plan;
    const char *absent = why_absent(side, own, &plan->metrics[plan->headline]);
    const struct series *twins[PLAN_MOST_METRICS];
    double values[PLAN_MOST_METRICS];

    joined->cells[cell].origin = own;
    if (absent) {
        joined->cells[cell].skipped = xstrdup(absent);
        return;
    }
    for (size_t metric = 0; metric < plan->metric_count; metric++) {
        twins[metric] = &side->cells[own].series[find_twin(side->plan, &plan->metrics[metric])];
        joined->cells[cell].series[metric].coarsest_step = twins[metric]->coarsest_step;
    }
    for (size_t unit = 0; unit < side->cells[own].units; unit++) {
        for (size_t metric = 0; metric < plan->metric_count; metric++)
            values[metric] = twins[metric]->values[unit];
        result_add_unit(joined, cell, values, 0);
    }
    joined->cells[cell].samples = side->cells[own].samples;
    joined->cells[cell].evidence = json_incref(side->cells[own].evidence);
    joined->cells[cell].doubted = side->cells[own].doubted;
}

/* The one that says least about real hardware. */
static const char *weaker_basis(const char *one, const char *other)
{
    const char *const *order = LIST(BASIS_STAND_IN, "emulated", "imported", "guest", "measured");

    return text_index(order, one) <= text_index(order, other) ? one : other;
}

/* A recipe's defaults change between releases. A program's path may be the change under test. */
static void warn_of_defaults(const struct plan *before, const struct plan *after,
                             struct warnings *warnings)
{
    SCOPED(strlist) changes = {0};

    for (size_t i = 0; i < before->constant_count; i++) {
        const struct constant *old = &before->constants[i];
        const char *value = plan_constant(after, old->name);

        if (value && *value != '/' && !text_equal(value, old->value))
            strlist_format(&changes, "%s from %s to %s", old->name, old->value, value);
    }

    OWNED_MEMORY char *list = strlist_join(&changes, ", ");
    if (changes.count)
        warnings_add(warnings, WARNING_DEFAULTS_DIFFER,
                     "the workload's settings changed (%s), which can hide any other difference: "
                     "give both runs the same values with --param",
                     list);
}

static void add_warnings(struct result *joined, struct result *const sides[SIDES])
{
    struct warnings *warnings = &joined->warnings;

    warnings_add(
        warnings, "not-interleaved",
        "the two runs were not interleaved, so the intervals do not include drift between them: a "
        "difference may come from the time of day or other load, and not from your change");
    if (!text_equal(sides[SIDE_BEFORE]->basis, sides[SIDE_AFTER]->basis))
        warnings_add(warnings, WARNING_BASIS_DIFFERS,
                     "the basis is '%s' before and '%s' after, so the figures are not comparable",
                     sides[SIDE_BEFORE]->basis, sides[SIDE_AFTER]->basis);
    if (result_is_sliced(sides[SIDE_BEFORE]) != result_is_sliced(sides[SIDE_AFTER]))
        warnings_add(warnings, WARNING_SLICES_DIFFER,
                     "only the %s result ran in slices, which can change absolute values by a "
                     "tenth or more: run both with --slice, or both with --no-slice",
                     result_is_sliced(sides[SIDE_BEFORE]) ? "first" : "second");
    warn_of_defaults(sides[SIDE_BEFORE]->plan, sides[SIDE_AFTER]->plan, warnings);
    for (size_t side = 0; side < SIDES; side++) {
        const char *name = join_side_names[side];
        OWNED_MEMORY char *metrics = list_metrics(sides[side]->plan, sides[!side]->plan);

        if (*metrics)
            warnings_add(warnings, "metrics-differ", "%s: only this result has %s", name, metrics);
        if (sides[side]->stop == STOP_NOT_YET)
            warnings_add(warnings, "unfinished", "%s: the result is unfinished%s", name,
                         sides[side]->is_cut ? ", and its last line is cut off" : "");
        warnings_add_all(warnings, &sides[side]->warnings, name);
    }
}

struct result *join_results(struct result *const sides[SIDES], const char *headline,
                            struct error *err)
{
    const struct plan *before = sides[SIDE_BEFORE]->plan;
    const struct plan *after = sides[SIDE_AFTER]->plan;
    struct plan *plan = plan_new();

    if (!join_metrics(plan, before, after, headline, err) || !join_axes(plan, before, after, err) ||
        !check_own_axes(plan, before, SIDE_BEFORE, err) ||
        !check_own_axes(plan, after, SIDE_AFTER, err)) {
        plan_free(plan);
        return NULL;
    }
    strlist_add_all(&plan->command, strlist_view(&after->command));
    plan->workload = after->workload ? xstrdup(after->workload) : NULL;
    plan->compares_commands = before->compares_commands && after->compares_commands;
    plan->slices.enabled =
        result_is_sliced(sides[SIDE_BEFORE]) && result_is_sliced(sides[SIDE_AFTER]);

    OWNED_MEMORY size_t *origins = join_cells(plan, sides);
    OWNED(result) *joined = result_of_plan(plan, sides[SIDE_AFTER]->machine);
    bool any = false;
    joined->basis = weaker_basis(sides[SIDE_BEFORE]->basis, sides[SIDE_AFTER]->basis);
    joined->pairing = PAIRING_NONE;
    joined->extensions = sides[SIDE_BEFORE]->extensions + sides[SIDE_AFTER]->extensions;
    joined->stop = sides[SIDE_BEFORE]->stop && sides[SIDE_AFTER]->stop ? STOP_RUNS : STOP_NOT_YET;
    for (size_t side = 0; side < SIDES; side++)
        for (size_t cell = side; cell < plan->cell_count; cell += SIDES)
            copy_cell(joined, cell, sides[side], origins[cell]);
    for (size_t cell = 0; cell < plan->cell_count; cell += SIDES)
        any |= !joined->cells[cell].skipped && !joined->cells[cell + 1].skipped;
    if (!any) {
        error_set(err, ERROR_USAGE, "the two results have no measured configuration in common");
        return NULL;
    }
    for (size_t metric = 0; metric < plan->metric_count; metric++)
        for (size_t side = 0; side < SIDES; side++)
            joined->unit_changed[metric] |=
                sides[side]->unit_changed[find_twin(sides[side]->plan, &plan->metrics[metric])];
    add_warnings(joined, sides);
    return TAKE(joined);
}
