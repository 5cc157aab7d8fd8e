/* Signs that a file was read as written, but not as it was meant. */
#include "import/steps.h"

#include "base/text.h"
#include "import/names.h"

/* A factor with more levels than this, all of them numbers, is likely something else. */
#define MANY_LEVELS 4
#define MOST_NAMED 5

static void doubt_numbers(const struct axis *axis, struct warnings *warnings)
{
    bool numbers = true;

    for (size_t i = 0; i < axis->values.count; i++)
        numbers &= !axis->values.items[i][strspn(axis->values.items[i], "0123456789.,:eE+- /T")];
    if (axis->is_factor && numbers && axis->values.count > 1 &&
        (axis->values.count > MANY_LEVELS || name_is_counter(axis->name)))
        warnings_add(warnings, "factor-assumed",
                     "'%s' is taken as a factor with %zu levels; if it is not one, name it with "
                     "--param, --block, --metric or --ignore",
                     axis->name, axis->values.count);
}

/* A spreadsheet capitalises words unasked. */
static void doubt_spellings(const struct axis *axis, struct warnings *warnings)
{
    OWNED_JSON json_t *seen = json_object();

    for (size_t i = 0; i < axis->values.count; i++) {
        const char *value = axis->values.items[i];
        OWNED_MEMORY char *lower = text_lower(value);
        const char *twin = json_text_at(seen, lower, NULL);

        if (twin) {
            warnings_add(warnings, "similar-values",
                         "'%s' and '%s' are taken as different values of %s", twin, value,
                         axis->name);
            return;
        }
        json_object_set_new(seen, lower, json_text(value));
    }
}

static void doubt_summary(const struct axis *axis, struct warnings *warnings)
{
    const char *last = axis->values.items[axis->values.count - 1];

    if (name_is_summary(last))
        warnings_add(warnings, "summary-row",
                     "'%s' is taken as a value of %s; if its row sums up the others, "
                     "delete it",
                     last, axis->name);
}

/* A benchmark that one side lacks, as when it failed there, has nothing to be compared with. */
static void doubt_gaps(const struct plan *plan, struct warnings *warnings)
{
    OWNED_JSON json_t *sides = json_object();
    SCOPED(strlist) names = {0};
    size_t count = 0;

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        OWNED_MEMORY char *levels = plan_cell_name(plan, cell, AXES_FACTORS);

        json_object_set_new(sides, levels, json_true());
    }
    for (size_t first = 0, end = 0; first < plan->cell_count; first = end) {
        while (end < plan->cell_count && plan_same_params(plan, first, end))
            end++;
        if (end - first < json_object_size(sides) && count++ < MOST_NAMED)
            strlist_adopt(&names, plan_cell_name(plan, first, AXES_PARAMS));
    }
    if (count > MOST_NAMED)
        strlist_format(&names, "%zu more", count - MOST_NAMED);

    OWNED_MEMORY char *list = strlist_join_and(&names);
    if (count)
        warnings_add(warnings, "unmatched",
                     "some levels have no samples for %s, and so are not compared there", list);
}

void doubts_list(const struct dataset *dataset, const struct plan *plan, struct warnings *warnings)
{
    for (const struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count;
         axis++) {
        doubt_numbers(axis, warnings);
        doubt_spellings(axis, warnings);
        doubt_summary(axis, warnings);
    }
    doubt_gaps(plan, warnings);
    if (!dataset->paired && dataset->row_count > plan->cell_count && plan_factor_count(plan))
        warnings_add(
            warnings, "unpaired",
            "the samples are unpaired: if all runs of one configuration came before those of "
            "another, the intervals do not allow for changes in the machine's speed over time");
}
