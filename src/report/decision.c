#include "report/decision.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "render/figures.h"
#include "report/turning_off.h"

/* Every pair of levels is judged, and a mitigation has few. */
#define MOST_LEVELS 32

enum stance {
    STANCE_NEITHER,
    STANCE_OPEN,
    STANCE_PROTECTED,
};

static bool is_among(const char *const *words, const char *text)
{
    while (*words && strcasecmp(*words, text) != 0)
        words++;
    return *words != NULL;
}

static enum stance stance_of(const struct axis *axis, size_t value)
{
    const struct factor *factor = catalog_factor(axis->name);
    const char *name = axis->values.items[value];
    const struct level *level = factor ? catalog_level(factor, name) : NULL;
    bool is_off = is_among(LIST("off", "0", "no", "none", "false", "disabled"), name);

    if (level)
        return level->workload ? STANCE_NEITHER : level->protects ? STANCE_PROTECTED : STANCE_OPEN;
    /* SMT protects by being off. */
    return is_off == (catalog_find_mechanism(axis->name) == &catalog_smt) ? STANCE_PROTECTED
                                                                          : STANCE_OPEN;
}

static size_t first_with(const struct axis *axis, enum stance stance)
{
    for (size_t value = 0; value < axis->values.count; value++)
        if (stance_of(axis, value) == stance)
            return value;
    return NOT_FOUND;
}

static struct judgement judge_move(const struct report *report, size_t from, size_t to)
{
    struct interval unknown = {NAN, NAN, NAN};

    /* No choice can rest on the speed of requests that failed, or on numbers in two units. */
    if (report->failing[from] || report->failing[to] ||
        report->result->unit_changed[report->plan->headline])
        return (struct judgement){.ratio = unknown, .verdict = VERDICT_UNCLEAR};
    return report_judge_pair(report, to, from);
}

static struct interval gain_of(const struct report *report, struct interval ratio)
{
    struct interval cost = stats_cost(ratio, report_headline(report)->better);

    return (struct interval){-cost.value, -cost.high, -cost.low};
}

/* A tail, a spread, a size or one part of the time says nothing of how much a machine gets done. */
bool decision_counts_machines(const struct report *report)
{
    const struct metric *metric = report_headline(report);
    OWNED_MEMORY char *name = xstrdup(metric->name);
    const char *const *others = LIST("max", "maximum", "longest", "worst", "shortest", "stddev",
                                     "jitter", "percentile", "errors", "rss", "memory");

    if (text_index(LIST("bytes", "count"), metric->unit) >= 0 ||
        is_among(LIST("user", "system"), name))
        return false;
    for (char *rest = name, *word;
         metric->better == BETTER_LOWER && (word = strsep(&rest, "_- ("));)
        if (is_among(others, word) || (tolower((unsigned char)*word) == 'p' && word[1] == '9'))
            return false;
    return true;
}

/* Of the servers that run with it, how many the same work would not need without. */
static struct interval machines_of(const struct report *report, struct interval ratio)
{
    const struct metric *headline = report_headline(report);
    double servers = (double)report->questions.servers;

    if (!report->questions.servers || !decision_counts_machines(report))
        return (struct interval){NAN, NAN, NAN};
    if (headline->better == BETTER_HIGHER)
        ratio = (struct interval){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
    return (struct interval){servers * (1 - ratio.value), servers * (1 - ratio.high),
                             servers * (1 - ratio.low)};
}

/* One sample a cell gives no interval and no verdict. The report says so, and shows the figure. */
static bool is_sure(struct judgement judgement)
{
    return judgement.verdict != VERDICT_UNCLEAR || isnan(judgement.ratio.low);
}

/* An earlier decision on the same two levels and the same kernel, whose exposure holds here too. */
static const struct decision *find_twin(const struct report *report, const struct decisions *list)
{
    const struct decision *last = &list->items[list->count - 1];
    const struct cell_result *cells = report->result->cells;

    for (size_t back = 1; back < list->count && back <= MOST_LEVELS; back++) {
        const struct decision *one = last - back;
        const json_t *here = cells[last->on].evidence;
        const json_t *there = cells[one->on].evidence;
        bool same = one->axis == last->axis &&
                    plan_cell(report->plan, one->on)[one->axis] ==
                        plan_cell(report->plan, last->on)[one->axis] &&
                    plan_cell(report->plan, one->off)[one->axis] ==
                        plan_cell(report->plan, last->off)[one->axis];

        for (const char *const *key = LIST("kernel", "boot_words", "vulnerabilities"); same && *key;
             key++)
            same = json_object_get(here, *key) == json_object_get(there, *key) ||
                   json_equal(json_object_get(here, *key), json_object_get(there, *key));
        if (same)
            return one;
    }
    return NULL;
}

static struct decision *add_decision(const struct report *report, const char *name, size_t axis,
                                     size_t on, size_t off, struct decisions *list)
{
    struct judgement judgement = judge_move(report, on, off);
    struct decision *decision = APPEND(list->items, list->count);
    bool was_read_back = !in_force_is_assumed(report, axis);

    *decision = (struct decision){
        .name = name,
        .axis = axis,
        .on = on,
        .off = off,
        .in_force = in_force(report, axis, on, off),
        .gain = gain_of(report, judgement.ratio),
        .cost = stats_cost(judge_move(report, off, on).ratio, report_headline(report)->better),
        .machines = {NAN, NAN, NAN},
        .verdict = judgement.verdict,
        /* Of a user's own factor, only the substitution is checked. */
        .verified = was_read_back && result_is_verified(report->result, on) &&
                    result_is_verified(report->result, off),
        .cheaper.cell = NOT_FOUND,
    };
    if (!is_sure(judgement) || (was_read_back && !decision->verified))
        decision->gain.value = decision->cost.value = NAN;
    else if (decision->in_force && judgement.verdict != VERDICT_SAME)
        decision->machines = machines_of(report, judgement.ratio);

    const struct decision *twin = find_twin(report, list);
    if (twin)
        exposure_copy(&decision->exposure, &twin->exposure);
    else
        turning_off_assess(report, axis, on, off, name, &decision->exposure);
    return decision;
}

/* Ranks a level that opens nothing more above any that does, and then by what it gains. */
static bool is_better_choice(const struct cheaper *candidate, const struct cheaper *best)
{
    bool opens = !candidate->is_judged || candidate->exposure.opened.count;
    bool best_opens = !best->is_judged || best->exposure.opened.count;

    if (best->cell == NOT_FOUND)
        return true;
    return opens != best_opens ? !opens : candidate->gain.value > best->gain.value;
}

static void find_cheaper(const struct report *report, struct decision *decision)
{
    const struct axis *axis = &report->plan->axes[decision->axis];

    for (size_t value = 0; value < axis->values.count; value++) {
        size_t other = result_sibling(report->result, decision->on, decision->axis, value);

        if (other == NOT_FOUND || other == decision->on ||
            stance_of(axis, value) != STANCE_PROTECTED)
            continue;
        decision->level = plan_value(report->plan, decision->on, decision->axis);

        struct judgement move = judge_move(report, decision->on, other);
        struct cheaper candidate = {.cell = other, .gain = gain_of(report, move.ratio)};
        if (!decision->in_force || !is_sure(move) || move.verdict == VERDICT_SAME ||
            !(candidate.gain.value > 0))
            continue;
        candidate.is_judged =
            turning_off_for_level(report, decision->axis, decision->on, other, &candidate.exposure);
        if (is_better_choice(&candidate, &decision->cheaper)) {
            exposure_clear(&decision->cheaper.exposure);
            decision->cheaper = candidate;
        } else {
            exposure_clear(&candidate.exposure);
        }
    }
}

static void decide_each(const struct report *report, size_t axis, struct decisions *list)
{
    const struct plan *plan = report->plan;
    size_t all_on = strlist_find(&plan->axes[axis].values, EACH_ALL_ON);

    for (size_t off = 0; off < plan->cell_count; off++) {
        const char *level = plan_value(plan, off, axis);
        const char *name = text_equal(level, EACH_ALL_OFF) ? "mitigations" : each_mechanism(level);
        size_t on = result_sibling(report->result, off, axis, all_on);

        if (name && turning_off_knows(name) && on != NOT_FOUND &&
            !report->result->cells[off].skipped)
            add_decision(report, name, axis, on, off, list);
    }
}

/* What the reader runs now: the baseline if one was named, and otherwise every protection. */
static void find_usual_levels(const struct report *report, size_t *usual)
{
    for (size_t i = 0; i < report->plan->axis_count; i++) {
        const struct axis *axis = &report->plan->axes[i];
        size_t protected = first_with(axis, STANCE_PROTECTED);
        bool is_first = report->questions.baseline || !turning_off_knows(axis->name);

        usual[i] = is_first || protected == NOT_FOUND ? 0 : protected;
    }
}

/* For each protected level, the pair of cells among `first` to `end` that is nearest to usual. */
static void decide_factor(const struct report *report, size_t axis, size_t first, size_t end,
                          const size_t *usual, struct decisions *list)
{
    const struct plan *plan = report->plan;
    const struct axis *factor = &plan->axes[axis];
    size_t open = first_with(factor, STANCE_OPEN);

    for (size_t value = 0; value < factor->values.count && open != NOT_FOUND; value++) {
        size_t best = NOT_FOUND;
        size_t fewest = SIZE_MAX;

        if (stance_of(factor, value) != STANCE_PROTECTED)
            continue;
        for (size_t cell = first; cell < end; cell++) {
            size_t unusual = 0;

            if (plan_cell(plan, cell)[axis] != value || report->result->cells[cell].skipped ||
                result_sibling(report->result, cell, axis, open) == NOT_FOUND)
                continue;
            for (size_t other = 0; other < plan->axis_count; other++)
                unusual += plan_cell(plan, cell)[other] != usual[other];
            best = unusual < fewest ? cell : best;
            fewest = unusual < fewest ? unusual : fewest;
        }
        if (best != NOT_FOUND)
            find_cheaper(report,
                         add_decision(report, factor->name, axis, best,
                                      result_sibling(report->result, best, axis, open), list));
    }
}

void decisions_list(const struct report *report, struct decisions *list)
{
    const struct plan *plan = report->plan;
    size_t usual[PLAN_MOST_AXES];

    if (report_is_emulated(report) || !report->result->blocks)
        return;
    find_usual_levels(report, usual);
    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++) {
        if (text_equal(plan->axes[axis].name, "each"))
            decide_each(report, axis, list);
        else if (turning_off_knows(plan->axes[axis].name) &&
                 plan->axes[axis].values.count <= MOST_LEVELS)
            for (size_t first = 0; first < plan->cell_count;
                 first = report_group_end(report, first))
                decide_factor(report, axis, first, report_group_end(report, first), usual, list);
    }
}

char *decision_context(const struct report *report, const struct decision *decision)
{
    const struct plan *plan = report->plan;
    struct buffer text = {0};

    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        if (axis != decision->axis)
            buffer_format(&text, "%s%s=%s", text.length ? " " : "", plan->axes[axis].name,
                          plan_value(plan, decision->on, axis));
    return buffer_take(&text);
}

static json_t *vectors_json(unsigned vectors)
{
    SCOPED(strlist) names = {0};

    catalog_vector_names(vectors, &names);
    return json_text_list(&names);
}

static json_t *cheaper_json(const struct report *report, const struct decision *one)
{
    if (one->cheaper.cell == NOT_FOUND)
        return json_null();

    json_t *object = figures_json("gain", one->cheaper.gain);
    json_object_set_new(object, "level",
                        json_text(plan_value(report->plan, one->cheaper.cell, one->axis)));
    json_object_set_new(object, "exposes",
                        one->cheaper.is_judged ? json_text_list(&one->cheaper.exposure.opened)
                                               : json_null());
    return object;
}

static json_t *decision_json(const struct report *report, const struct decision *one)
{
    const struct questions *questions = &report->questions;
    const struct exposure *exposure = &one->exposure;
    json_t *object = json_pack(
        "{so so so ss sb so so so so so so so}", "mechanism", json_text(one->name), "levels",
        plan_cell_json(report->plan, one->on, AXES_FACTORS), "params",
        plan_cell_json(report->plan, one->on, AXES_PARAMS), "verdict",
        stats_verdict_names[one->verdict], "verified", one->verified, "boot_parameter",
        json_text(one->in_force ? exposure->boot : NULL), "exposes",
        json_text_list(&exposure->opened), "not_affected", json_text_list(&exposure->unaffected),
        "vectors", vectors_json(exposure->vectors), "threat_vectors",
        questions->has_threat ? vectors_json(exposure->vectors & questions->threat.vectors)
                              : json_null(),
        "cheaper", cheaper_json(report, one), "machines",
        isnan(one->machines.value) ? json_null() : figures_json("value", one->machines));

    json_object_update_new(object, figures_json("gain", one->gain));
    json_object_set_new(object, "in_force", json_boolean(one->in_force));
    json_object_set_new(object, "cost_of_turning_on", figures_json("value", one->cost));
    return object;
}

json_t *decisions_to_json(const struct report *report)
{
    SCOPED(decisions) list = {0};
    json_t *array = json_array();

    decisions_list(report, &list);
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, decision_json(report, &list.items[i]));
    return array;
}

void decisions_clear(struct decisions *list)
{
    for (size_t i = 0; i < list->count; i++) {
        exposure_clear(&list->items[i].exposure);
        exposure_clear(&list->items[i].cheaper.exposure);
    }
    free(list->items);
    *list = (struct decisions){0};
}
