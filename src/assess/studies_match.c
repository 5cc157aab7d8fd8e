/* Checks that results are of one machine, and finds the estimates that a measurement confirms. */
#include "assess/studies.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/decision.h"

/* Enough for "postgres" to stand for "postgresql", and "redis" for "redis-server". */
#define LEAST_COMMON_LETTERS 5
#define MAJOR_SERVICES 6

static bool is_same_hardware(const struct machine *one, const struct machine *other)
{
    return text_equal(one->cpu, other->cpu) && text_equal(one->arch, other->arch) &&
           one->cpu_count == other->cpu_count && one->virtual == other->virtual &&
           one->stand_in == other->stand_in && one->os == other->os;
}

static bool is_same_state(const struct machine *one, const struct machine *other)
{
    return text_equal(one->kernel, other->kernel) && text_equal(one->microcode, other->microcode) &&
           text_equal(one->boot_params, other->boot_params);
}

static char *name_machine(const struct machine *machine)
{
    OWNED_MEMORY char *name =
        xformat("%s%s, %zu CPUs%s", machine->stand_in ? "a stand-in for " : "", machine->cpu,
                machine->cpu_count, machine->virtual ? ", virtual" : "");

    return text_printable(name);
}

static bool check_machine(struct studies *studies, const struct report *report, struct error *err)
{
    size_t first = 0;

    while (first < studies->count && result_is_imported(studies->items[first].report->result))
        first++;
    if (result_is_imported(report->result)) {
        warnings_add(&studies->warnings, "machine-unknown",
                     "study %zu is imported, so it may be of another machine", studies->count + 1);
        return true;
    }
    if (first == studies->count)
        return true;

    const struct machine *known = &studies->items[first].report->machine;
    OWNED_MEMORY char *this = name_machine(&report->machine);
    OWNED_MEMORY char *that = name_machine(known);
    if (!is_same_hardware(known, &report->machine)) {
        error_hint(err, "give a directory to merge many hosts, or use 'spectax compare'");
        return fail(err, ERROR_USAGE, "it is of another machine (%s) than result %zu (%s)", this,
                    first + 1, that);
    }
    if (!is_same_state(known, &report->machine))
        warnings_add(&studies->warnings, "machine-changed",
                     "study %zu ran with another kernel, microcode or boot parameters than study "
                     "%zu, so neither can confirm the other",
                     studies->count + 1, first + 1);
    return true;
}

bool studies_add(struct studies *studies, const struct result *result, struct error *err)
{
    OWNED(report) *report = report_new(result);
    OWNED_MEMORY char *label = xformat("study %zu", studies->count + 1);
    OWNED_MEMORY char *subject = plan_heading(result->plan);

    if (!check_machine(studies, report, err))
        return false;
    report->questions = studies->questions;
    warnings_add_all(&studies->warnings, &report->warnings, label);

    struct study *study = APPEND(studies->items, studies->count);
    study->report = TAKE(report);
    if (result->estimate) {
        study->estimate = cost_estimate_from_json(result->estimate);
        memory_replace(&subject, xstrdup(study->estimate->subject));
    }
    study->title = text_printable(json_text_at(result->estimate, "title", subject));
    if (assessment_applies(result->estimate, &studies->questions)) {
        study->assessment = assessment_new(result->estimate, &studies->questions);
        warnings_add_all(&studies->warnings, &study->assessment->warnings, label);
    }
    return true;
}

static bool have_same_values(const struct plan *estimated, const struct plan *measured, size_t cell)
{
    if (plan_param_count(estimated) != plan_param_count(measured))
        return false;
    for (const struct axis *axis = estimated->axes;
         axis < estimated->axes + plan_param_count(estimated); axis++) {
        size_t twin = plan_find_axis(measured, axis->name);

        if (twin == NOT_FOUND || axis->values.count != 1 ||
            !text_equal(axis->values.items[0], plan_value(measured, cell, twin)))
            return false;
    }
    /* How long a benchmark runs does not change what it does. */
    for (const struct constant *one = estimated->constants;
         one < estimated->constants + estimated->constant_count; one++)
        if (!text_equal(one->name, "seconds") &&
            !text_equal(one->value, plan_constant(measured, one->name) ?: ""))
            return false;
    return true;
}

static bool is_same_workload(const struct plan *estimated, const struct plan *measured, size_t cell)
{
    OWNED_MEMORY char *one = plan_title(estimated);
    OWNED_MEMORY char *other = plan_title(measured);
    OWNED_MEMORY char *one_variables = strlist_join(&estimated->environment, "\n");
    OWNED_MEMORY char *other_variables = strlist_join(&measured->environment, "\n");

    return text_equal(one, other) && text_equal(one_variables, other_variables) &&
           text_equal(estimated->service.script ?: "", measured->service.script ?: "") &&
           have_same_values(estimated, measured, cell);
}

/* The server that a study starts, or else its command. "" where it cannot be told. */
static char *measured_program(const struct plan *plan)
{
    SCOPED(strlist) words = {0};
    size_t at = 0;

    if (plan->service.script)
        strlist_split(&words, plan->service.script, " \t\n{}'\"");
    else if (!plan->is_script && !plan->workload && !plan->external_server)
        strlist_add_all(&words, strlist_view(&plan->command));
    for (size_t i = 0; i + 1 < words.count && plan->service.script; i++)
        at = text_equal(words.items[i], "exec") ? i + 1 : at;

    const char *path = words.count ? words.items[at] : "";
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return xstrdup(text_index(LIST("sh", "bash", "env", "sudo", "cd"), name) < 0 ? name : "");
}

/* A unit or a container is named after its program, more or less. */
static bool is_named_after(const char *name, enum service_kind kind, const char *program)
{
    OWNED_MEMORY char *stem = xmemdup(name, strcspn(name, "@."));
    const char *rest = text_after(stem, program);

    if (!*program || kind == SERVICE_PROGRAM)
        return *program && text_equal(name, program);
    /* "postgres-exporter" is another program, and "redis" is the same as "redis-server". */
    return text_equal(stem, program) ||
           (strlen(stem) >= LEAST_COMMON_LETTERS && text_after(program, stem) &&
            text_index(LIST("d", "-server"), text_after(program, stem)) >= 0) ||
           (rest && text_equal(program, "postgres") && text_equal(rest, "ql"));
}

/* The subject of a watch is "process 12 (NAME)" or "KIND NAME", or a list of those. */
static bool watched_only(const char *subject, const char *program)
{
    SCOPED(strlist) words = {0};

    strlist_split(&words, subject, " ()");
    if (words.count == 3 && text_equal(words.items[0], "process"))
        return is_named_after(words.items[2], SERVICE_PROGRAM, program);

    int kind = words.count == 2 ? text_index(service_kind_names, words.items[0]) : -1;
    return kind >= 0 && is_named_after(words.items[1], (enum service_kind)kind, program);
}

/* As a share of the time with the mitigation on, which is what an estimate gives. */
static struct interval share_of(const struct report *report, const struct decision *decision)
{
    struct interval gain = decision->gain;

    if (report_headline(report)->better == BETTER_LOWER)
        return gain;
    return (struct interval){gain.value / (1 + gain.value), gain.low / (1 + gain.low),
                             gain.high / (1 + gain.high)};
}

/* A measurement, beside its row among the costs. */
struct measured {
    size_t cell;
    bool can_confirm;
};

static void add_measured(struct studies *studies, size_t index, struct measured **measured,
                         size_t *count)
{
    const struct report *report = studies->items[index].report;
    SCOPED(decisions) list = {0};

    decisions_list(report, &list);
    for (const struct decision *one = list.items; one < list.items + list.count; one++) {
        const struct level *level = plan_level(report->plan, one->on, one->axis);
        OWNED_MEMORY char *conditions = report_conditions(report, one->on);
        OWNED_MEMORY char *context = decision_context(report, one);
        OWNED_MEMORY char *workload = xformat("%s%s%s%s", studies->items[index].title, conditions,
                                              *context ? " with " : "", context);
        bool is_other_mechanism = level && level->runs;

        *APPEND(studies->costs, studies->cost_count) = (struct study_cost){
            index,
            text_printable(workload),
            is_other_mechanism ? xformat("%s=%s", one->name, level->name) : xstrdup(one->name),
            report_headline(report)->name,
            share_of(report, one),
            .replaces = NOT_FOUND,
        };
        *APPEND(*measured, *count) = (struct measured){
            one->on, one->verified && isfinite(one->gain.value) && isfinite(one->gain.low) &&
                         decision_counts_machines(report) &&
                         text_equal(plan_basis(report->plan), "measured") &&
                         !report_is_emulated(report)};
    }
}

/* The factor `ib` switches IBPB and STIBP together. */
static bool measures(const char *factor, const struct cost_sheet *sheet, const char *mechanism)
{
    return text_equal(factor, mechanism) ||
           (text_equal(factor, "ib") && text_equal(mechanism, "ibpb") &&
            !cost_sheet_find(sheet, "stibp"));
}

static bool confirms(const struct report *measurement, size_t cell, const struct study *study,
                     const struct cost_sheet *sheet)
{
    OWNED_MEMORY char *program = measured_program(measurement->plan);
    const json_t *observations = json_object_get(study->report->result->estimate, "observations");

    return text_equal(json_text_at(observations, "basis", plan_basis(study->report->plan)),
                      "measured") &&
           is_same_state(&measurement->machine, &study->report->machine) &&
           (sheet->name ? is_named_after(sheet->name, sheet->kind, program)
                        : watched_only(study->estimate->subject, program) ||
                              is_same_workload(study->report->plan, measurement->plan, cell));
}

static void add_estimated(struct studies *studies, const struct measured *measured, size_t count,
                          const struct cost_sheet *sheet, struct study_cost cost)
{
    const struct study *study = &studies->items[cost.study];
    bool is_replaced = false;

    for (size_t i = 0; i < count; i++) {
        struct study_cost *row = &studies->costs[i];

        if (!measured[i].can_confirm || !measures(row->mechanism, sheet, cost.mechanism) ||
            !confirms(studies->items[row->study].report, measured[i].cell, study, sheet))
            continue;
        row->replaces = cost.study;
        row->estimated = cost.share;
        is_replaced = true;
    }
    if (is_replaced)
        return;
    cost.workload = xstrdup(sheet->name ?: study->title);
    cost.mechanism = xstrdup(cost.mechanism);
    cost.is_minor |= cost.share.high < NEGLIGIBLE_SHARE;
    cost.replaces = NOT_FOUND;
    *APPEND(studies->costs, studies->cost_count) = cost;
}

static void add_estimate(struct studies *studies, size_t index, const struct measured *measured,
                         size_t count)
{
    const struct cost_estimate *estimate = studies->items[index].estimate;
    const struct cost_sheet *sheets = estimate->services ?: &estimate->whole;

    for (size_t at = 0; at < (estimate->service_count ?: 1); at++) {
        const struct cost_sheet *sheet = &sheets[at];
        struct study_cost cost = {
            .study = index,
            .is_minor =
                at >= MAJOR_SERVICES || sheet->cpu_s < NEGLIGIBLE_SHARE * estimate->whole.cpu_s,
        };

        for (size_t i = 0; i < sheet->priced_count + sheet->unpriced_count; i++) {
            bool is_priced = i < sheet->priced_count;

            cost.mechanism = is_priced ? sheet->priced[i].mechanism
                                       : sheet->unpriced[i - sheet->priced_count].mechanism;
            cost.share = is_priced && !text_equal(sheet->priced[i].method, METHOD_SAMPLED)
                             ? sheet->priced[i].share
                             : RANGE_UNKNOWN;
            cost.is_predicted = is_priced ? sheet->priced[i].is_predicted
                                          : sheet->unpriced[i - sheet->priced_count].is_predicted;
            add_estimated(studies, measured, count, sheet, cost);
        }
    }
}

void studies_settle(struct studies *studies)
{
    OWNED_MEMORY struct measured *measured = NULL;
    size_t count = 0;

    for (size_t i = 0; i < studies->count; i++)
        if (!studies->items[i].estimate)
            add_measured(studies, i, &measured, &count);
    for (size_t i = 0; i < studies->count; i++)
        if (studies->items[i].estimate && !studies->items[i].estimate->is_emulated)
            add_estimate(studies, i, measured, count);
}

void studies_clear(struct studies *studies)
{
    for (size_t i = 0; i < studies->count; i++) {
        assessment_free(studies->items[i].assessment);
        cost_estimate_free(studies->items[i].estimate);
        report_free(studies->items[i].report);
        free(studies->items[i].title);
    }
    for (size_t i = 0; i < studies->cost_count; i++) {
        free(studies->costs[i].workload);
        free(studies->costs[i].mechanism);
    }
    free(studies->items);
    free(studies->costs);
    warnings_clear(&studies->warnings);
}
