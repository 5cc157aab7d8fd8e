#include "report/change.h"

#include <math.h>

#include "base/text.h"
#include "render/figures.h"

static bool have_same_levels(const struct plan *joined, const struct report *const sides[SIDES],
                             const size_t cells[SIDES])
{
    for (size_t axis = 0; axis + 1 < joined->axis_count; axis++) {
        const char *values[SIDES];

        for (size_t side = 0; side < SIDES; side++)
            values[side] = plan_value(sides[side]->plan, cells[side],
                                      plan_find_axis(sides[side]->plan, joined->axes[axis].name));
        if (!text_equal(values[SIDE_BEFORE], values[SIDE_AFTER]))
            return false;
    }
    return true;
}

bool change_find_shift(const struct report *report, size_t cell, struct shift *shift)
{
    const struct metric *headline = report_headline(report);
    const struct finding *findings[SIDES];
    size_t baselines[SIDES];
    bool withheld = false;

    if (!report_shows_cell(report, cell))
        return false;
    for (size_t side = 0; side < SIDES; side++) {
        const struct report *own = report->sides[side];
        size_t comparison = own->cell_comparisons[report->result->cells[cell + side].origin];

        if (comparison == NOT_FOUND)
            return false;

        size_t metric = plan_find_metric(own->plan, headline->name);
        findings[side] = report_finding(own, comparison, metric);
        baselines[side] = own->comparisons.items[comparison].terms[1].cell;
        withheld |= report_withheld(own, own->comparisons.items[comparison].terms, 2, metric) !=
                    WITHHELD_NOT;
        shift->costs[side] = stats_cost(findings[side]->judgement.ratio, headline->better);
    }

    /* Every cell but a baseline can have a shift. */
    size_t shifts = report->deciding_count - (report->deciding_count > 0);
    shift->ratio = stats_shift(findings[SIDE_BEFORE], findings[SIDE_AFTER], shifts);
    shift->verdict =
        withheld ? VERDICT_UNCLEAR : stats_direction(shift->ratio, 1, headline->better);
    return have_same_levels(report->plan, report->sides, baselines) && !isnan(shift->ratio.value);
}

static void add_fact(json_t *facts, const char *name, const char *text)
{
    if (text && *text)
        json_object_set_new(facts, name, json_text(text));
}

static json_t *facts_of_side(const struct report *side, const struct plan *joined)
{
    const struct plan *plan = side->plan;
    json_t *facts = facts_of_machine(side->result->machine);
    OWNED_MEMORY char *title = plan_title(plan);
    OWNED_MEMORY char *variables = text_shell_line(strlist_view(&plan->environment));

    add_fact(facts, "basis", side->result->basis);
    add_fact(facts, result_is_imported(side->result) ? "source" : "command", title);
    add_fact(facts, "title", plan->title);
    add_fact(facts, "environment", variables);
    add_fact(facts, "pinned to", plan->cpus);
    add_fact(facts, "guest CPU", plan->guest.cpu);
    if (plan->guest.cpu) {
        add_fact(facts, "guest CPU's added controls", plan->guest.real_features ? "yes" : "no");
        add_fact(facts, "guest with the host's SMT", plan->guest.siblings ? "yes" : "no");
    }
    add_fact(facts, "guest kernel", report_guest_kernel(side));
    add_fact(facts, "spectax", side->result->version);
    for (const struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count; axis++)
        if (plan_find_axis(joined, axis->name) == NOT_FOUND)
            add_fact(facts, axis->name, axis->values.items[0]);
    return facts;
}

json_t *change_differences(const struct report *report)
{
    OWNED_JSON json_t *before = facts_of_side(report->sides[SIDE_BEFORE], report->plan);
    OWNED_JSON json_t *after = facts_of_side(report->sides[SIDE_AFTER], report->plan);

    return facts_differences(before, after);
}

void change_add_json(const struct report *report, json_t *document)
{
    json_t *shifts = json_array();

    for (size_t cell = 0; cell < report->plan->cell_count; cell += SIDES) {
        struct shift shift;

        if (!change_find_shift(report, cell, &shift))
            continue;

        json_t *object =
            json_pack("{so so so ss}", "params", plan_cell_json(report->plan, cell, AXES_PARAMS),
                      "before", figures_json("cost", shift.costs[SIDE_BEFORE]), "after",
                      figures_json("cost", shift.costs[SIDE_AFTER]), "verdict",
                      stats_verdict_names[shift.verdict]);
        json_object_update_new(object, figures_json("ratio", shift.ratio));
        json_array_append_new(shifts, object);
    }
    json_object_set_new(document, "differences", change_differences(report));
    json_object_set_new(document, "shifts", shifts);
    json_object_set(document, "machine_before", report->sides[SIDE_BEFORE]->result->machine);
}
