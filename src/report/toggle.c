#include "report/toggle.h"

#include <math.h>
#include <stdlib.h>

/* A turn's noise grows with its work and a toggle's cost does not, so the shortest tell most. */
#define POINTS_FOR_COST 3

static int by_work(const void *left, const void *right)
{
    double a = ((const struct sweep_point *)left)->work;
    double b = ((const struct sweep_point *)right)->work;

    return (a > b) - (a < b);
}

static size_t verified_cell(const struct result *result, size_t work, const char *level)
{
    const struct plan *plan = result->plan;
    size_t cell =
        plan_find_cell(plan, (size_t[]){work, strlist_find(&plan->axes[1].values, level)});

    return cell != NOT_FOUND && !result->cells[cell].skipped && result_is_verified(result, cell)
               ? cell
               : NOT_FOUND;
}

static void list_points(const struct result *result, struct toggle *toggle)
{
    const struct plan *plan = result->plan;

    if (!plan->workload || !result->blocks || plan->axis_count != 2 ||
        plan_find_axis(plan, "work") != 0 || plan_find_axis(plan, "ssbd") != 1 ||
        plan_factor_count(plan) != 1 || toggle->total_metric == NOT_FOUND ||
        toggle->work_metric == NOT_FOUND)
        return;
    for (size_t i = 0; i < plan->axes[0].values.count; i++) {
        struct sweep_point point = {
            strtod(plan->axes[0].values.items[i], NULL),
            verified_cell(result, i, "off"),
            verified_cell(result, i, "one"),
            verified_cell(result, i, "on"),
        };

        if (point.off == NOT_FOUND || point.one == NOT_FOUND || point.on == NOT_FOUND) {
            toggle->point_count = 0;
            return;
        }
        *APPEND(toggle->points, toggle->point_count) = point;
    }
    qsort(toggle->points, toggle->point_count, sizeof(*toggle->points), by_work);
}

/* With one thread protected half the turns are slowed; what remains beyond that is the toggle. */
static struct interval cost_of_toggle(const struct report *report, const struct toggle *toggle)
{
    size_t count = toggle->point_count < POINTS_FOR_COST ? toggle->point_count : POINTS_FOR_COST;
    struct weighted_cell cells[3 * POINTS_FOR_COST];

    for (size_t i = 0; i < count; i++) {
        cells[3 * i] = (struct weighted_cell){toggle->points[i].one, 1 / (double)count};
        cells[3 * i + 1] = (struct weighted_cell){toggle->points[i].off, -0.5 / (double)count};
        cells[3 * i + 2] = (struct weighted_cell){toggle->points[i].on, -0.5 / (double)count};
    }
    return report_sum(report, cells, 3 * count, toggle->total_metric, 1);
}

static struct interval toggling_over_both(const struct report *report, const struct toggle *toggle,
                                          size_t at)
{
    const struct weighted_cell cells[] = {{toggle->points[at].one, 1}, {toggle->points[at].on, -1}};

    return report_sum(report, cells, COUNT(cells), toggle->total_metric, toggle->point_count);
}

static double work_time(const struct report *report, const struct toggle *toggle, size_t at)
{
    return report_center(report, toggle->points[at].off, toggle->work_metric).value;
}

static void find_break_even(const struct report *report, struct toggle *toggle)
{
    const struct sweep_point *points = toggle->points;
    size_t wins = toggle->point_count;

    /* From the longest work down, past lengths that are too noisy to tell, to where it loses. */
    size_t ahead = toggle->point_count;
    for (; ahead && !(toggling_over_both(report, toggle, ahead - 1).low > 0); ahead--)
        if (toggling_over_both(report, toggle, ahead - 1).high < 0)
            wins = ahead - 1;
    if (ahead)
        toggle->break_even.low = points[ahead - 1].work;
    if (wins == toggle->point_count)
        return;
    toggle->break_even.high = points[wins].work;

    while (wins && toggling_over_both(report, toggle, wins - 1).value < 0)
        wins--;
    if (!wins)
        return;
    double before = toggling_over_both(report, toggle, wins - 1).value;
    double share = before / (before - toggling_over_both(report, toggle, wins).value);
    toggle->break_even.value = (1 - share) * points[wins - 1].work + share * points[wins].work;
    toggle->break_even_s =
        (1 - share) * work_time(report, toggle, wins - 1) + share * work_time(report, toggle, wins);
}

void toggle_analyse(const struct report *report, struct toggle *toggle)
{
    *toggle = (struct toggle){
        .total_metric = plan_find_metric(report->plan, "total_time"),
        .work_metric = plan_find_metric(report->plan, "work_time"),
        .break_even = {NAN, NAN, NAN},
        .break_even_s = NAN,
    };
    list_points(report->result, toggle);
    if (!toggle->point_count)
        return;
    toggle->cost_s = cost_of_toggle(report, toggle);
    find_break_even(report, toggle);
}

void toggle_clear(struct toggle *toggle)
{
    free(toggle->points);
    *toggle = (struct toggle){0};
}
