#include "report/report.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

bool report_is_verified(const struct report *report, size_t comparison)
{
    const struct comparison *one = &report->comparisons.items[comparison];

    for (size_t i = 0; i < one->term_count; i++)
        if (!result_is_verified(report->result, one->terms[i].cell))
            return false;
    return true;
}

const struct metric *report_headline(const struct report *report)
{
    return &report->plan->metrics[report->plan->headline];
}

size_t report_metric_in_turn(const struct report *report, size_t turn)
{
    return turn ? turn - (turn <= report->plan->headline) : report->plan->headline;
}

struct interval report_baseline_ratio(struct interval center)
{
    double ratio = center.value > 0 ? 1 : NAN;
    double bound = isnan(center.low) ? NAN : ratio;

    return (struct interval){ratio, bound, bound};
}

bool report_shows_cell(const struct report *report, size_t cell)
{
    const struct cell_result *cells = report->result->cells;

    return !cells[cell].skipped && !(report->sides[0] && cells[cell ^ 1].skipped);
}

size_t report_group_end(const struct report *report, size_t cell)
{
    size_t end = cell;

    while (end < report->plan->cell_count && plan_same_params(report->plan, cell, end))
        end++;
    return end;
}

const char *report_guest_kernel(const struct report *report)
{
    const char *found = NULL;

    for (size_t cell = 0; cell < report->plan->cell_count && plan_venue(report->plan)->is_isolated;
         cell++) {
        const char *kernel = json_text_at(report->result->cells[cell].evidence, "kernel", NULL);

        if (found && kernel && !text_equal(found, kernel))
            return NULL;
        found = found ?: kernel;
    }
    return found;
}

bool report_is_emulated(const struct report *report)
{
    return text_equal(report->result->basis, "emulated");
}

const struct finding *report_finding(const struct report *report, size_t comparison, size_t metric)
{
    return &report->findings[comparison * report->plan->metric_count + metric];
}

const struct judgement *report_judgement(const struct report *report, size_t comparison)
{
    return &report_finding(report, comparison, report->plan->headline)->judgement;
}

char *report_value_text(const struct report *report, size_t cell, size_t metric)
{
    return units_value(report_value(report, cell, metric), report->plan->metrics[metric].unit);
}

bool report_is_coarse(const struct report *report, size_t metric)
{
    for (size_t cell = 0; cell < report->plan->cell_count; cell++)
        if (result_is_coarse(report->result, cell, metric))
            return true;
    return false;
}

bool report_has_metric(const struct report *report, size_t metric)
{
    for (size_t cell = 0; cell < report->plan->cell_count; cell++)
        if (result_has_metric(report->result, cell, metric))
            return true;
    return false;
}

void report_add_varied(struct buffer *text, const struct plan *plan, size_t cell, enum axes which,
                       size_t except)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (which & (plan->axes[axis].is_factor ? AXES_FACTORS : AXES_PARAMS) && axis != except &&
            plan->axes[axis].values.count > 1)
            buffer_format(text, "%s%s=%s", text->length ? " " : "", plan->axes[axis].name,
                          plan_value(plan, cell, axis));
}

static const char *title_of(const struct report *report, const struct axis *axis)
{
    bool is_ibpb_alone = text_equal(axis->name, "ib") && !plan_boots(report->plan) &&
                         machine_ib_is_ibpb_alone(&report->machine);

    return catalog_title(is_ibpb_alone ? "ibpb" : axis->name);
}

static void add_effect(struct buffer *text, const struct report *report,
                       const struct comparison *effect, bool capital)
{
    const struct axis *axis = &report->plan->axes[effect->axes[0]];
    const char *level = plan_value(report->plan, effect->terms[0].cell, effect->axes[0]);
    const char *baseline = plan_value(report->plan, effect->terms[1].cell, effect->axes[0]);
    const char *title = title_of(report, axis);

    if (report->plan->compares_commands && text_equal(axis->name, PLAN_COMMAND_FACTOR))
        buffer_format(text, "%s'%s' instead of '%s'", capital ? "Running " : "", level, baseline);
    else if (title && text_equal(baseline, "off") && text_equal(level, "on"))
        buffer_add_text(text, title);
    else if (title && text_equal(baseline, "off") && text_equal(level, "one"))
        buffer_format(text, "%s on one thread", title);
    else if (title && text_equal(baseline, "on") && text_equal(level, "off"))
        buffer_format(text, "%s %s", capital ? "Disabling" : "disabling", title);
    else
        buffer_format(text, "%s=%s", axis->name, level);
}

char *report_subject(const struct report *report, size_t comparison, bool capital)
{
    const struct comparison *one = &report->comparisons.items[comparison];
    SCOPED(buffer) text = {0};

    if (report->sides[SIDE_BEFORE])
        buffer_add_text(&text, capital ? "The change" : "the change");
    else if (one->kind == COMPARE_EFFECT)
        add_effect(&text, report, one, capital);
    else
        report_add_varied(&text, report->plan, one->terms[0].cell, AXES_FACTORS, NOT_FOUND);
    return text_printable(buffer_text(&text));
}

char *report_conditions(const struct report *report, size_t cell)
{
    SCOPED(buffer) params = {0};

    report_add_varied(&params, report->plan, cell, AXES_PARAMS, NOT_FOUND);

    OWNED_MEMORY char *text = xformat("%s%s", params.length ? " at " : "", buffer_text(&params));
    return text_printable(text);
}
