/* Keeps all values of a metric in one unit: the first that it was printed in. */
#include "result/writer.h"

#include <math.h>

#include "reader/unit.h"

#define CODE "unit-changed"

static char *describe_change(const char *metric, const char *first, const char *other)
{
    return xformat("%s is given in '%s' and in '%s', which spectax cannot convert, so it gets no "
                   "verdict: have it printed in one unit",
                   metric, *first ? first : "no unit", *other ? other : "no unit");
}

bool printed_units_record(struct writer *writer, size_t metric, const char *unit, struct error *err)
{
    return writer->result->printed_units[metric] ||
           writer_add(writer, err, "unit", "{ss so}", "metric",
                      writer->result->plan->metrics[metric].name, "text", json_text(unit));
}

bool printed_units_warn(struct writer *writer, size_t metric, const char *unit, struct error *err)
{
    const struct result *result = writer->result;
    const char *name = result->plan->metrics[metric].name;
    OWNED_MEMORY char *text = describe_change(name, result->printed_units[metric], unit);

    return result->unit_changed[metric] ||
           writer_add(writer, err, "warning", "{ss so ss}", "code", CODE, "text", json_text(text),
                      "metric", name);
}

bool printed_units_convert(struct writer *writer, size_t metric, const char *unit,
                           struct number *number, struct error *err)
{
    if (!printed_units_record(writer, metric, unit, err))
        return false;

    double factor = unit_factor(unit, writer->result->printed_units[metric]);
    if (isnan(factor))
        return printed_units_warn(writer, metric, unit, err);
    *number = (struct number){number->value * factor, number->step * factor};
    return true;
}

static void scale(struct result *result, size_t metric, double factor)
{
    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        struct series *series = &result->cells[cell].series[metric];

        series->coarsest_step *= factor;
        for (size_t unit = 0; unit < result->cells[cell].units; unit++)
            series->values[unit] *= factor;
    }
    for (size_t row = 0; row < result->raw_rows; row++)
        result->raw[row * result->plan->metric_count + metric] *= factor;
}

void printed_units_match(const struct result *first, struct result *second)
{
    for (size_t metric = 0; metric < second->plan->metric_count; metric++) {
        const char *name = second->plan->metrics[metric].name;
        size_t twin = plan_find_metric(first->plan, name);
        const char *from = second->printed_units[metric];
        const char *to = twin == NOT_FOUND ? NULL : first->printed_units[twin];

        if (!from || !to)
            continue;
        if (!isnan(unit_factor(from, to))) {
            scale(second, metric, unit_factor(from, to));
            continue;
        }

        OWNED_MEMORY char *text = describe_change(name, to, from);
        warnings_add(&second->warnings, CODE, "%s", text);
        second->unit_changed[metric] = true;
    }
}
