#include "report/warnings.h"

#include <math.h>

#include "base/text.h"

static void warn_of_coarse_metrics(const struct result *result, struct strlist *warnings)
{
    for (size_t metric = 0; metric < result->plan->metric_count; metric++) {
        size_t cell = 0;

        while (cell < result->plan->cell_count && !result_is_coarse(result, cell, metric))
            cell++;
        if (cell < result->plan->cell_count)
            strlist_format(
                warnings,
                "%s is printed too coarsely: its last digit is more than 1%% of it, so a "
                "small cost can hide and it is never called the same%s",
                result->plan->metrics[metric].name,
                result_is_imported(result) ? "" : "; print more digits, or do more work");
    }
}

static void warn_of_headlines(const struct report *report, struct strlist *warnings)
{
    const struct metric *headline = &report->plan->metrics[report->plan->headline];
    bool zero = false;

    for (size_t i = 0; i < report->comparisons.count; i++) {
        const struct estimate *estimate =
            &report_finding(report, i, report->plan->headline)->estimate;

        if (!report->comparisons.items[i].decides)
            continue;
        zero |= estimate->blocks && isnan(estimate->total.value);
        if (!stats_cost_in_tail(estimate))
            continue;

        OWNED_MEMORY char *subject = report_subject(report, i);
        strlist_format(warnings,
                       "the difference that %s makes sits in a few samples: the figure is that of "
                       "the totals, and a typical sample differs by %+.1f%%",
                       subject, 100 * expm1(estimate->typical.value));
    }
    if (zero)
        strlist_format(warnings,
                       "a mean of %s is zero or less, so it has a difference but no ratio",
                       headline->name);
}

static void list_mechanisms(const struct result *result, size_t cell, struct strlist *names)
{
    json_to_bytes_list(json_object_get(result->cells[cell].evidence, "mechanisms"), names);
}

static void add_missing(const struct strlist *from, const struct strlist *in, const char *except,
                        struct strlist *missing)
{
    for (size_t i = 0; i < from->count; i++)
        if (!strlist_has(in, from->items[i]) && !text_equal(from->items[i], except))
            strlist_add_once(missing, from->items[i]);
}

/* One boot word can move several mechanisms, and the cost is then that of them all. */
static void warn_of_couplings(const struct report *report, const struct comparison *effect,
                              struct strlist *warnings)
{
    const struct factor *factor = catalog_factor(report->plan->axes[effect->axes[0]].name);
    SCOPED(strlist) moved = {0};

    if (!factor || factor->proof != PROOF_MECHANISM || !report->result->blocks)
        return;
    for (size_t i = 0; i < effect->term_count; i += 2) {
        SCOPED(strlist) with = {0};
        SCOPED(strlist) without = {0};

        list_mechanisms(report->result, effect->terms[i].cell, &with);
        list_mechanisms(report->result, effect->terms[i + 1].cell, &without);
        add_missing(&with, &without, factor->name, &moved);
        add_missing(&without, &with, factor->name, &moved);
    }

    OWNED_MEMORY char *names = strlist_join(&moved, ", ");
    OWNED_MEMORY char *text =
        xformat("switching %s also switches %s: the cost shown is that of them together",
                factor->name, names);
    text_make_printable(text, strlen(text), false);
    if (moved.count)
        strlist_add_once(warnings, text);
}

void warnings_list(const struct report *report, struct strlist *warnings)
{
    const struct result *result = report->result;

    strlist_add_all(warnings, strlist_view(&result->warnings));
    if (result->is_cut)
        strlist_add(warnings, "the file's last line is cut off, and was left out");
    warn_of_coarse_metrics(result, warnings);
    warn_of_headlines(report, warnings);
    for (size_t i = 0; i < report->comparisons.count; i++)
        if (report->comparisons.items[i].kind == COMPARE_EFFECT)
            warn_of_couplings(report, &report->comparisons.items[i], warnings);
}
