/* No report contradicts itself: its JSON, and what it prints, are read back and checked. */
#include "base/text.h"
#include "render/figures.h"
#include "report/formats.h"
#include "report/gate.h"
#include "result/result.h"
#include "support/check.h"
#include "support/generated.h"

#define RESULTS test_rounds(100)
#define INTERVAL_LEAD "(95% interval: "

/* One report, in each of its forms. */
struct forms {
    const struct report *report;
    json_t *json;
    const char *headline;
    const char *summary;
    bool is_rate;
    struct buffer markdown;
    struct buffer text;
    struct buffer html;
    struct buffer csv;
};

static uint64_t current_seed;
static const struct forms *current;
/* How often each kind of check had something to look at. */
static struct {
    size_t typical, sure, withheld, sums, decisions, quoted, breaches, shifts, rows;
} seen;

static bool or_show_report(bool holds)
{
    if (!holds)
        fputs(current->text.data, stderr);
    return holds;
}

#define require(condition) \
    assert_that(or_show_report(condition), "seed %llu: %s", (unsigned long long)current_seed, \
                #condition)

static void forms_clear(struct forms *forms)
{
    json_decref(forms->json);
    buffer_clear(&forms->markdown);
    buffer_clear(&forms->text);
    buffer_clear(&forms->html);
    buffer_clear(&forms->csv);
}

static double number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool agree(double one, double other)
{
    return (isnan(one) && isnan(other)) || fabs(one - other) <= 1e-8 * fmax(1, fabs(one));
}

static bool has_verdict(const json_t *object, const char *verdict)
{
    return text_equal(json_text_at(object, "verdict", ""), verdict);
}

static bool is_sure(const json_t *object)
{
    return has_verdict(object, "worse") || has_verdict(object, "better");
}

static json_t *metric_of(const json_t *cell, const char *name)
{
    return json_object_get(json_object_get(cell, "metrics"), name);
}

static bool has_reason_to_withhold(const struct forms *forms)
{
    return warnings_has(&forms->report->warnings, "carry-over") ||
           strstr(forms->summary, "requests failed") || strstr(forms->summary, "unit changed");
}

/* A verdict says what its interval does, unless the page says why not. */
static void check_verdict(const struct forms *forms, const json_t *one, bool is_rate, bool decides)
{
    double low = number(one, "low");
    double high = number(one, "high");

    if (isnan(number(one, "ratio")))
        return;
    require(isnan(low) || (low < number(one, "ratio") && number(one, "ratio") < high));
    if (has_verdict(one, "same"))
        require(low >= 0.99 && high <= 1.01);
    if (is_sure(one))
        require(has_verdict(one, "worse") == is_rate ? high < 1 : low > 1);
    if (decides && has_verdict(one, "unclear") && (low > 1 || high < 1) &&
        (low < 0.99 || high > 1.01)) {
        require(has_reason_to_withhold(forms));
        seen.withheld++;
    }
}

/* The cell with these parameters and levels, after `factor` is set to `level`. */
static json_t *find_cell(const struct forms *forms, const json_t *like, const char *factor,
                         const char *level)
{
    OWNED_JSON json_t *levels = json_deep_copy(json_object_get(like, "levels"));
    size_t i;
    json_t *cell;

    json_object_set_new(levels, factor, json_string(level));
    json_array_foreach (json_object_get(forms->json, "cells"), i, cell)
        if (json_equal(json_object_get(cell, "levels"), levels) &&
            json_equal(json_object_get(cell, "params"), json_object_get(like, "params")))
            return cell;
    return NULL;
}

static double value_of(const struct forms *forms, const json_t *cell)
{
    return number(metric_of(cell, forms->headline), "compared_value");
}

/* Returns how many cells are surely different. */
static size_t check_cells(const struct forms *forms)
{
    const json_t *baseline = NULL;
    size_t sure = 0;
    size_t i;
    json_t *cell;

    json_array_foreach (json_object_get(forms->json, "cells"), i, cell) {
        const char *name;
        json_t *one;

        if (has_verdict(metric_of(cell, forms->headline), "baseline")) {
            baseline = cell;
            continue;
        }
        sure += is_sure(metric_of(cell, forms->headline));
        json_object_foreach (json_object_get(cell, "metrics"), name, one) {
            const json_t *base = metric_of(baseline, name);

            check_verdict(forms, one, text_equal(json_text_at(one, "better", ""), "higher"),
                          text_equal(name, forms->headline));
            require(!(number(one, "center_low") >= number(one, "center_high")));
            if (isnan(number(one, "ratio")))
                continue;
            require(agree(number(one, "ratio"),
                          number(one, "compared_value") / number(base, "compared_value")));
            require(agree(number(json_object_get(one, "total"), "ratio"),
                          number(one, "center") / number(base, "center")));
            require(agree(number(one, "low"),
                          number(json_object_get(one, json_text_at(one, "method", "")), "low")));
            seen.typical += text_equal(json_text_at(one, "method", ""), "typical");
        }
    }
    return sure;
}

/* An effect is the geometric mean of its pairs of cells. Returns how many are sure. */
static size_t check_effects(const struct forms *forms)
{
    size_t sure = 0;
    size_t i;
    json_t *effect;

    json_array_foreach (json_object_get(forms->json, "effects"), i, effect) {
        const char *factor = json_text_at(effect, "factor", "");
        double logs = 0;
        double pairs = 0;
        size_t j;
        json_t *cell;

        if (!json_is_true(json_object_get(effect, "headline")))
            continue;
        check_verdict(forms, effect, forms->is_rate, true);
        sure += is_sure(effect);
        json_array_foreach (json_object_get(forms->json, "cells"), j, cell) {
            const json_t *base =
                find_cell(forms, cell, factor, json_text_at(effect, "baseline", ""));
            const json_t *own = metric_of(cell, forms->headline);

            if (!base ||
                cell != find_cell(forms, cell, factor, json_text_at(effect, "level", "")) ||
                !json_equal(json_object_get(cell, "params"), json_object_get(effect, "params")))
                continue;
            logs += log(value_of(forms, cell) / value_of(forms, base));
            pairs++;
            if (json_object_size(json_object_get(cell, "levels")) == 1)
                require(agree(number(own, "low"), number(effect, "low")) &&
                        has_verdict(own, json_text_at(effect, "verdict", "")));
        }
        if (!forms->report->sides[0])
            require(agree(exp(logs / pairs), number(effect, "ratio")));
    }
    return sure;
}

static void check_sums(const struct forms *forms)
{
    double power = forms->is_rate ? -1 : 1;
    size_t i;
    json_t *both;

    json_array_foreach (json_object_get(forms->json, "interactions"), i, both) {
        const json_t *sum = json_object_get(both, "additivity");
        const struct plan *plan = forms->report->plan;
        const struct axis *first = &plan->axes[plan->axis_count - 2];
        const struct axis *second = &plan->axes[plan->axis_count - 1];

        if (!sum || json_array_size(json_object_get(forms->json, "skipped")))
            continue;

        const json_t *alone = find_cell(forms, both, second->name, second->values.items[0]);
        const json_t *other = find_cell(forms, both, first->name, first->values.items[0]);
        const json_t *together =
            find_cell(forms, both, first->name,
                      json_text_at(json_object_get(both, "levels"), first->name, ""));
        double ratios[] = {number(metric_of(alone, forms->headline), "ratio"),
                           number(metric_of(other, forms->headline), "ratio"),
                           number(metric_of(together, forms->headline), "ratio")};
        require(agree(number(sum, "apart"), pow(ratios[0], power) + pow(ratios[1], power) - 2));
        require(agree(number(sum, "together"), pow(ratios[2], power) - 1));
        require(agree(number(json_object_get(sum, "excess"), "value"),
                      number(sum, "together") - number(sum, "apart")));
        require(agree(number(both, "ratio"), ratios[2] / ratios[0] / ratios[1]));
        seen.sums++;
    }
}

static void check_decisions(const struct forms *forms, size_t sure)
{
    size_t i;
    json_t *decision;

    json_array_foreach (json_object_get(forms->json, "decisions"), i, decision) {
        const char *name = json_text_at(decision, "mechanism", "");
        const json_t *on = find_cell(forms, decision, name, "on");
        const json_t *off = find_cell(forms, decision, name, "off");
        const json_t *row = metric_of(on, forms->headline);
        double ratio = value_of(forms, off) / value_of(forms, on);

        require(isnan(number(decision, "gain")) ||
                agree(number(decision, "gain"), forms->is_rate ? ratio - 1 : 1 - ratio));
        require(sure || !is_sure(decision));
        /* With one sample a cell there is no interval, and the page says that it may be noise. */
        require(is_sure(decision) || isnan(number(decision, "low")) ||
                !json_is_object(json_object_get(decision, "machines")));
        if (!has_verdict(metric_of(off, forms->headline), "baseline"))
            continue;
        /* It is the table's row, turned round. */
        require(has_verdict(decision, "better") == has_verdict(row, "worse"));
        require(has_verdict(decision, "worse") == has_verdict(row, "better"));
        require(has_verdict(decision, "same") == has_verdict(row, "same"));
        require(isnan(number(decision, "low")) ||
                agree(number(decision, "low"),
                      forms->is_rate ? 1 / number(row, "high") - 1 : 1 - 1 / number(row, "low")));
        seen.decisions++;
    }
}

static void check_shifts(const struct forms *forms)
{
    double sign = forms->is_rate ? -1 : 1;
    size_t i;
    json_t *shift;

    json_array_foreach (json_object_get(forms->json, "shifts"), i, shift) {
        require(agree(number(shift, "ratio"),
                      (1 + sign * number(json_object_get(shift, "after"), "cost")) /
                          (1 + sign * number(json_object_get(shift, "before"), "cost"))));
        check_verdict(forms, shift, forms->is_rate, false);
        seen.shifts++;
    }
}

/* "8.380 ms" or "12.5 k/s" as a number. */
static double read_value(const char *text)
{
    char *unit;
    double value = strtod(text, &unit);
    int prefix = text_index(LIST(" us", " ms", " k/s", " M/s"), unit);

    return prefix < 0 ? value : value * (double[]){1e-6, 1e-3, 1e3, 1e6}[prefix];
}

/* "+1.2 to +3.4%", "+96% or more" or "-96% or less" as fractions. */
static struct interval read_range(const char *text)
{
    char *rest;
    double first = strtod(text, &rest) / 100;

    rest += *rest == '%';
    if (text_after(text, FIGURES_TOO_WIDE))
        return (struct interval){NAN, -INFINITY, INFINITY};
    if (text_after(rest, " or more"))
        return (struct interval){NAN, first, INFINITY};
    if (text_after(rest, " or less"))
        return (struct interval){NAN, -INFINITY, first};
    return text_after(rest, " to ") ? (struct interval){NAN, first, strtod(rest + 4, NULL) / 100}
                                    : (struct interval){NAN, NAN, NAN};
}

static const char *entry(const struct strlist *titles, const struct strlist *row, const char *title)
{
    size_t column = strlist_find(titles, title);

    return column < row->count ? row->items[column] : NULL;
}

/* What the printed tables hold, as they are read. */
struct reading {
    double baseline;
    size_t sure_rows;
    struct interval quoted; /* the closing sentence's interval, as a cost */
    bool found_quoted;
};

/* A printed percentage may be off by half of its last digit. */
static double slack(double fraction)
{
    return fabs(fraction) >= 0.99 ? 0.0051 : 0.00051;
}

/* "a factor of 2.35" has fewer digits than "+134.6%". Whole percentages are rounded outwards. */
static bool is_quoted(const struct forms *forms, double bound, double quoted, double outwards)
{
    const char *interval = strstr(forms->summary, INTERVAL_LEAD) ?: "";
    double beyond = outwards * (quoted - bound);

    if (isinf(bound) || isinf(quoted))
        return bound == quoted;
    if (strstr(forms->summary, " a factor of "))
        return fabs(beyond) <= 0.011 * (2 + fabs(bound));
    if (strcspn(interval, ".") > strcspn(interval, ")"))
        return beyond >= -1e-9 && beyond < 0.01 - 1e-9;
    return fabs(beyond) <= 1e-9;
}

static void check_cost_row(const struct forms *forms, const struct strlist *titles,
                           const struct strlist *row, struct reading *reading)
{
    const char *printed = entry(titles, row, "throughput lost") ?: entry(titles, row, "time added") ?: entry(titles, row, "cost");
    const char *verdict = entry(titles, row, "verdict") ?: "";
    const char *value = entry(titles, row, text_equal(forms->headline, "wall") ? "wall time" : forms->headline) ?: entry(titles, row, forms->headline) ?: entry(titles, row, "after");
    const char *interval = entry(titles, row, "95% interval") ?: "";

    if (!printed)
        return;
    if (entry(titles, row, "before"))
        reading->baseline = read_value(entry(titles, row, "before"));
    if (text_equal(verdict, "baseline") || text_equal(printed, "baseline")) {
        require(value != NULL);
        reading->baseline = read_value(value);
        return;
    }

    double cost = strtod(printed, NULL) / 100;
    double ratio = forms->is_rate ? 1 - cost : 1 + cost;
    struct interval range = read_range(interval);
    if (value)
        require(fabs(read_value(value) / reading->baseline - ratio) <=
                slack(cost) + 0.0011 * ratio);
    require(isnan(range.low) || range.low < range.high);
    require(!strstr(interval, "e+"));
    require(!(cost + slack(cost) < range.low || cost - slack(cost) > range.high));
    require(!text_after(verdict, "worse") || range.low >= 0);
    require(!text_after(verdict, "better") || range.high <= 0);
    /* Text and the page print the same figures. */
    require(strstr(forms->text.data, printed) && strstr(forms->text.data, interval));
    require(strstr(forms->html.data, printed) && strstr(forms->html.data, interval));
    reading->sure_rows += text_after(verdict, "worse") || text_after(verdict, "better");
    reading->found_quoted |= is_quoted(forms, range.low, reading->quoted.low, -1) &&
                             is_quoted(forms, range.high, reading->quoted.high, 1);
    seen.rows++;
}

/* "(7.4 to 8.9%)" in the closing sentence, as the table would give it. */
static struct interval read_quoted(const struct forms *forms)
{
    const char *lead = strstr(forms->summary, INTERVAL_LEAD);
    struct interval range = read_range(lead ? lead + strlen(INTERVAL_LEAD) : "");
    bool is_fall =
        strstr(forms->summary, " lowers ") || strstr(forms->summary, " of its throughput");

    if (strstr(forms->summary, " a factor of "))
        range = (struct interval){NAN, 100 * range.low - 1, 100 * range.high - 1};
    return is_fall == forms->is_rate ? range : (struct interval){NAN, -range.high, -range.low};
}

static void check_printed(const struct forms *forms, size_t sure)
{
    struct reading reading = {.quoted = read_quoted(forms)};
    OWNED_MEMORY char *markdown = xstrdup(forms->markdown.data);
    SCOPED(strlist) titles = {0};

    for (char *rest = markdown, *line; (line = strsep(&rest, "\n"));) {
        SCOPED(strlist) row = {0};

        if (*line != '|')
            strlist_clear(&titles);
        if (*line != '|' || text_after(line, "| ---"))
            continue;
        for (char *text; (text = strsep(&line, "|"));)
            strlist_add(&row, text_trim(text));
        if (titles.count)
            check_cost_row(forms, &titles, &row, &reading);
        else
            strlist_add_all(&titles, strlist_view(&row));
    }
    require(!sure == !reading.sure_rows);
    require(strstr(forms->text.data, forms->summary));
    if (sure) {
        require(reading.found_quoted);
        seen.quoted++;
    }
}

/* The headline's rows come first, in the order of the JSON's cells. */
static void check_csv(const struct forms *forms)
{
    OWNED_MEMORY char *csv = xstrdup(forms->csv.data);
    const json_t *cells = json_object_get(forms->json, "cells");
    SCOPED(strlist) titles = {0};
    char *rest = csv;

    strlist_split(&titles, text_trim(strsep(&rest, "\n")), ",");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *one = metric_of(json_array_get(cells, i), forms->headline);
        SCOPED(strlist) row = {0};

        for (char *line = text_trim(strsep(&rest, "\n")), *text; (text = strsep(&line, ","));)
            strlist_add(&row, text);
        for (const char *const *key = LIST("center", "compared_value", "ratio", "low", "high");
             *key; key++) {
            const char *text = entry(&titles, &row, *key);

            require(text && agree(*text ? strtod(text, NULL) : NAN, number(one, *key)));
        }
        require(has_verdict(one, entry(&titles, &row, "verdict")));
    }
}

static void check_gate(const struct forms *forms)
{
    const struct report *report = forms->report;
    bool is_above = false;

    for (const char *const *list = LIST("cells", "effects"); *list; list++) {
        size_t i;
        json_t *one;

        json_array_foreach (json_object_get(forms->json, *list), i, one) {
            const json_t *row = metric_of(one, forms->headline) ?: one;
            double least = forms->is_rate ? 1 - number(row, "high") : number(row, "low") - 1;

            is_above |= !json_is_false(json_object_get(one, "headline")) &&
                        has_verdict(row, "worse") && report->plan->gate.kind &&
                        least > report->plan->gate.limit;
        }
    }
    /* A limit below 1% can be passed by a cost that is called the same. */
    require(is_above == (gate_find_breach(report) != NOT_FOUND) ||
            (!is_above && report->plan->gate.limit < SAME_WITHIN) ||
            (is_above && strstr(forms->text.data, "--fail-above allows for that")));
    seen.breaches += is_above;
}

static void check_report(struct report *report)
{
    SCOPED(forms) forms = {.report = report};
    SCOPED(document) document = {0};

    report->questions.servers = 200;
    report->questions.wants_decision = true;
    forms.json = report_to_json(report);
    forms.headline = json_text_at(forms.json, "headline", "");
    forms.summary = json_text_at(forms.json, "summary", "");
    forms.is_rate = report_headline(report)->better == BETTER_HIGHER;
    report_view(report).describe(report_view(report).subject, &(struct printer){0}, &document);
    format_named("markdown")->render(&document, &(struct style){0}, &forms.markdown);
    text_format.render(&document, &(struct style){.in_full = true}, &forms.text);
    format_named("html")->render(&document, &(struct style){0}, &forms.html);
    format_write(format_named("csv"), report_view(report), &(struct printer){.text = &forms.csv});
    current = &forms;

    size_t sure = check_cells(&forms) + check_effects(&forms);
    if (report->has_intervals && report->deciding_count)
        require(!sure == (text_after(forms.summary, "Inconclusive: ") ||
                          text_after(forms.summary, "No difference: ")));
    seen.sure += sure > 0;
    check_sums(&forms);
    check_decisions(&forms, sure);
    check_shifts(&forms);
    check_gate(&forms);
    check_printed(&forms, sure);
    check_csv(&forms);
    current = NULL;
}

static void check_comparison(struct result *before, const struct report *own, uint64_t seed)
{
    OWNED(writer) *after = generated_result(seed, seed + RESULTS);
    OWNED(report) *other = report_new(after->result);
    OWNED(result) *joined =
        join_results((struct result *const[]){before, after->result}, NULL, &(struct error){0});

    assert_non_null(joined);
    joined->plan->gate = before->plan->gate;

    OWNED(report) *change = report_of_change(joined, own, other);
    check_report(change);
}

TEST(no_generated_report_contradicts_itself)
{
    for (uint64_t seed = 0; seed < RESULTS; seed++) {
        OWNED(writer) *writer = generated_result(seed, seed);
        struct result *result = writer->result;

        current_seed = seed;
        if (seed % 5 == 4)
            result_rebase(result, result_is_imported(result) ? "pti=on" : "ssbd=on",
                          &(struct error){0});

        OWNED(report) *report = report_new(result);
        check_report(report);
        if (seed % 3 == 0)
            check_comparison(result, report, seed);
    }
    print_message("# checked %zu printed rows, %zu typical ratios, %zu sure reports, %zu withheld "
                  "verdicts, %zu sums, "
                  "%zu decisions, %zu sentences, %zu breaches and %zu shifts\n",
                  seen.rows, seen.typical, seen.sure, seen.withheld, seen.sums, seen.decisions,
                  seen.quoted, seen.breaches, seen.shifts);
    assert_true(seen.rows && seen.typical && seen.sure && seen.withheld && seen.sums &&
                seen.decisions && seen.quoted && seen.breaches && seen.shifts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_generated_report_contradicts_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
