/* What makes a figure doubtful: stalls, two clusters of values, and carry-over between samples. */
#include "report/report.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "stats/shape.h"

/* A stall makes a time long, and a rate low. */
static size_t stalls_in(const struct report *report, size_t cell)
{
    const struct shape *shape = &report->shapes[cell];

    return report_headline(report)->better == BETTER_LOWER ? shape->high_stalls : shape->low_stalls;
}

bool report_has_stall(const struct report *report, const struct weighted_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (stalls_in(report, cells[i].cell))
            return true;
    return false;
}

static struct carry_over find_carry_over(const struct report *report)
{
    const struct result *result = report->result;
    OWNED_MEMORY size_t *places = xcalloc(report->plan->cell_count, sizeof(size_t));
    const double *values[CARRY_OVER_MOST_CELLS];
    size_t cells[CARRY_OVER_MOST_CELLS] = {0};
    struct sequence sequence = {.values = values, .blocks = result->blocks};

    /* Imported rows need not be in the order taken. */
    if (result->pairing != PAIRING_RUN)
        return (struct carry_over){0};
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        if (result->cells[cell].skipped)
            continue;
        if (sequence.cells == CARRY_OVER_MOST_CELLS)
            return (struct carry_over){0};
        places[cell] = sequence.cells;
        cells[sequence.cells] = cell;
        values[sequence.cells++] = result->cells[cell].series[report->plan->headline].values;
    }

    OWNED_MEMORY struct turn *turns = xcalloc(result->sample_count, sizeof(*turns));
    for (size_t i = 0; i < result->sample_count; i++)
        if (!result->cells[result->samples[i].cell].skipped)
            turns[sequence.turn_count++] =
                (struct turn){places[result->samples[i].cell], result->samples[i].block};
    sequence.turns = turns;

    struct carry_over found = stats_carry_over(&sequence);
    found.cell = cells[found.cell];
    return found;
}

void disturbances_find(struct report *report)
{
    report->shapes = xcalloc(report->plan->cell_count, sizeof(*report->shapes));
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        const struct cell_result *recorded = &report->result->cells[cell];

        /* A count, as of errors, may well be ten times its median. */
        if (report_shows_cell(report, cell) && !text_equal(report_headline(report)->unit, "count"))
            report->shapes[cell] =
                stats_shape(recorded->series[report->plan->headline].values, recorded->units);
    }
    report->carry_over = find_carry_over(report);
    for (size_t side = 0; side < SIDES && report->sides[side]; side++)
        if (fabs(report->sides[side]->carry_over.size) > fabs(report->carry_over.size))
            report->carry_over =
                (struct carry_over){NOT_FOUND, report->sides[side]->carry_over.size};
}

/* " at ssbd=on and 2 other cells", or nothing where there is only one cell. */
static char *say_where(const struct report *report, size_t cell, size_t count)
{
    OWNED_MEMORY char *name = plan_cell_name(report->plan, cell, AXES_ALL);

    if (count > 1)
        return xformat(" at %s and %zu other configuration%s", name, count - 1,
                       units_plural(count - 1));
    return xformat("%s%s", *name ? " at " : "", name);
}

static void warn_of_stalls(const struct report *report, struct warnings *warnings)
{
    size_t first = 0;
    size_t cells = 0;
    size_t stalls = 0;

    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        stalls += stalls_in(report, cell);
        if (stalls_in(report, cell) && !cells++)
            first = cell;
    }
    if (!cells)
        return;

    const struct metric *headline = report_headline(report);
    const struct shape *shape = &report->shapes[first];
    OWNED_MEMORY char *where = say_where(report, first, cells);
    OWNED_MEMORY char *usual = units_value(shape->median, headline->unit);
    OWNED_MEMORY char *stalled =
        units_value(headline->better == BETTER_LOWER ? shape->most : shape->least, headline->unit);

    warnings_add(warnings, "stall",
                 "%zu sample%s stalled%s: for example, %s was %s where it is usually %s. %s",
                 stalls, units_plural(stalls), where, headline->name, stalled, usual,
                 report_is_trimmed(report, first, report->plan->headline)
                     ? "The averages leave stalls out, so this result would miss a cost that comes "
                       "only as rare long pauses"
                     : "A stall distorts the mean and widens the interval; find its cause, or take "
                       "more samples");
}

static void warn_of_clusters(const struct report *report, struct warnings *warnings)
{
    size_t first = 0;
    size_t cells = 0;

    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        const struct shape *shape = &report->shapes[cell];
        double step = report->result->cells[cell].series[report->plan->headline].coarsest_step;

        /* Two neighbouring values of a last digit are no clusters. */
        if (shape->has_two_clusters && shape->clusters[1] - shape->clusters[0] > 1.5 * step &&
            !cells++)
            first = cell;
    }
    if (!cells)
        return;

    const struct metric *headline = report_headline(report);
    OWNED_MEMORY char *where = say_where(report, first, cells);
    OWNED_MEMORY char *lower = units_value(report->shapes[first].clusters[0], headline->unit);
    OWNED_MEMORY char *upper = units_value(report->shapes[first].clusters[1], headline->unit);

    warnings_add(warnings, "two-clusters",
                 "the samples of %s%s fall into two clusters (%snear %s and %s). Something changes "
                 "between samples, such as the CPU, its clock or a cache, so this result is less "
                 "reliable. An idle machine or --cpus may help",
                 headline->name, where, cells > 1 ? "in the first, " : "", lower, upper);
}

static void warn_of_carry_over(const struct report *report, const char *prefix,
                               struct warnings *warnings)
{
    if (report->carry_over.size == 0)
        return;

    OWNED_MEMORY char *name = plan_cell_name(report->plan, report->carry_over.cell, AXES_ALL);
    warnings_add(
        warnings, "carry-over",
        "%s%s is %.0f%% %s in a sample that follows %s than in other samples, so one run "
        "affects the next, as through a cache. Differences of that size are reported as unclear. "
        "To start every sample alike, warm up before each: give the same command to "
        "--prepare",
        prefix, report_headline(report)->name, 100 * fabs(expm1(report->carry_over.size)),
        report->carry_over.size > 0 ? "higher" : "lower", name);
}

void disturbances_warn(const struct report *report, struct warnings *warnings)
{
    warn_of_stalls(report, warnings);
    warn_of_clusters(report, warnings);
    if (report->carry_over.size != 0 && report->plan->gate.kind == GATE_FAIL_ABOVE)
        warnings_add(
            warnings, "carry-over",
            "carry-over may bias a ratio by up to %.0f%%. --fail-above allows for that, so "
            "it can pass although a cost in the table is above its limit",
            100 * expm1(CARRY_OVER_MOST_BIAS * fabs(report->carry_over.size)));
    if (report->sides[SIDE_BEFORE]) {
        warn_of_carry_over(report->sides[SIDE_BEFORE], "before: ", warnings);
        warn_of_carry_over(report->sides[SIDE_AFTER], "after: ", warnings);
    } else {
        warn_of_carry_over(report, "", warnings);
    }
}
