#include "plan/plan.h"

#include <math.h>

#include "base/text.h"
#include "plan/build.h"
#include "plan/slices.h"
#include "plan/variables.h"
#include "switch/choice.h"

static json_t *axes_to_json(const struct plan *plan)
{
    json_t *axes = json_array();

    for (const struct axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++)
        json_array_append_new(axes, json_pack("{ss ss so}", "name", axis->name, "kind",
                                              axis->is_factor ? "factor" : "param", "values",
                                              json_text_list(&axis->values)));
    return axes;
}

static json_t *cells_to_json(const struct plan *plan)
{
    json_t *cells = json_array();

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        json_t *indices = json_array();

        for (size_t axis = 0; axis < plan->axis_count; axis++)
            json_array_append_new(indices, json_count(plan_cell(plan, cell)[axis]));
        json_array_append_new(cells, indices);
    }
    return cells;
}

static json_t *metrics_to_json(const struct plan *plan)
{
    json_t *metrics = json_array();

    for (const struct metric *one = plan->metrics; one < plan->metrics + plan->metric_count; one++)
        json_array_append_new(
            metrics, json_pack("{ss ss ss so}", "name", one->name, "unit", one->unit, "better",
                               stats_better_names[one->better], "regex", json_bytes(one->regex)));
    return metrics;
}

static json_t *statuses_to_json(const struct plan *plan)
{
    json_t *statuses = json_array();

    for (size_t status = 0; status < EXIT_STATUSES; status++)
        if (plan->ok_status[status])
            json_array_append_new(statuses, json_count(status));
    return statuses;
}

static json_t *service_to_json(const struct service_plan *service)
{
    if (!service->script)
        return json_null();
    return json_pack("{so so so sf}", "script", json_bytes(service->script), "ready",
                     json_bytes(service->ready), "cpus", json_text(service->cpus), "timeout_s",
                     service->timeout_s);
}

static json_t *constants_to_json(const struct plan *plan)
{
    json_t *constants = json_object();

    for (size_t i = 0; i < plan->constant_count; i++)
        json_object_set_new(constants, plan->constants[i].name,
                            json_path(plan->constants[i].value));
    return constants;
}

static json_t *templates_to_json(const struct plan *plan)
{
    json_t *templates = json_object();

    for (size_t i = 0; i < plan->template_count; i++)
        json_object_set_new(templates, plan->templates[i].name,
                            json_bytes(plan->templates[i].text));
    return templates;
}

static json_t *limit_to_json(const struct gate_plan *gate, enum gate_kind kind)
{
    return gate->kind == kind ? json_real(gate->limit) : json_null();
}

json_t *plan_to_json(const struct plan *plan)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"workload", json_text(plan->workload)},
        {"recipe", json_text(plan->recipe)},
        {"arguments", json_bytes_list(&plan->arguments)},
        {"is_script", json_boolean(plan->is_script)},
        {"compares_commands", json_boolean(plan->compares_commands)},
        {"title", json_bytes(plan->title)},
        {"command", json_bytes_list(&plan->command)},
        {"folder", json_path(plan->folder)},
        {"input", json_bytes(plan->input)},
        {"output", json_string(plan_output_names[plan->output])},
        {"ok_status", statuses_to_json(plan)},
        {"setup", json_bytes_list(&plan->setup)},
        {"prepare", json_bytes_list(&plan->prepare)},
        {"cleanup", json_bytes_list(&plan->cleanup)},
        {"service", service_to_json(&plan->service)},
        {"external_server", json_boolean(plan->external_server)},
        {"drop_caches", json_boolean(plan->drop_caches)},
        {"user", json_text(plan->user)},
        {"unset", json_bytes_list(&plan->unset)},
        {"env", json_bytes_list(&plan->environment)},
        {"files", templates_to_json(plan)},
        {"constants", constants_to_json(plan)},
        {"deciding_names", json_text_list(&plan->deciding_names)},
        {"reader", json_text(plan->reader)},
        {"decimal", json_text(number_style_mark_name(plan->decimal))},
        {"observe", json_string(plan_observe_names[plan->observe])},
        {"axes", axes_to_json(plan)},
        {"cells", cells_to_json(plan)},
        {"metrics", metrics_to_json(plan)},
        {"headline", json_string(plan->metrics[plan->headline].name)},
        {"unit", json_string(plan->rule.unit == UNIT_BOOT ? "boot" : "process")},
        {"runs", plan->rule.runs ? json_count(plan->rule.runs) : json_null()},
        {"precision", json_real(plan->rule.precision)},
        {"budget_s", json_real(plan->rule.budget_s)},
        {"extendable", json_boolean(plan->rule.is_extendable)},
        {"warmup", json_count(plan->warmup)},
        {"timeout_s", plan->timeout_s > 0 ? json_real(plan->timeout_s) : json_null()},
        {"seed", json_integer((json_int_t)plan->seed)},
        {"cpus", json_text(plan->cpus)},
        {"fail_above", limit_to_json(&plan->gate, GATE_FAIL_ABOVE)},
        {"fail_unless_below", limit_to_json(&plan->gate, GATE_FAIL_UNLESS_BELOW)},
        {"stibp_always_on", json_boolean(plan->stibp_always_on)},
        {"guest", guest_plan_to_json(&plan->guest)},
        {"system", system_plan_to_json(&plan->system)},
        {"slices", slice_plan_to_json(&plan->slices)},
    };
    json_t *object = json_object();

    for (size_t i = 0; i < COUNT(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}

static bool damaged(struct error *err, const char *key)
{
    return fail(err, ERROR_USAGE, "the plan's '%s' is missing or damaged", key);
}

static bool read_axes(struct plan *plan, const json_t *axes, struct error *err)
{
    if (json_array_size(axes) > PLAN_MOST_AXES)
        return damaged(err, "axes");
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const json_t *stored = json_array_get(axes, i);
        struct axis *axis = APPEND(plan->axes, plan->axis_count);

        axis->name = xstrdup(json_text_at(stored, "name", ""));
        axis->is_factor = text_equal(json_text_at(stored, "kind", ""), "factor");
        if (!*axis->name || (i && axis[-1].is_factor && !axis->is_factor) ||
            !json_to_bytes_list(json_object_get(stored, "values"), &axis->values) ||
            axis->values.count > PLAN_MOST_CELLS)
            return damaged(err, "axes");
    }
    return true;
}

static bool read_cells(struct plan *plan, const json_t *cells, struct error *err)
{
    plan->cell_count = json_array_size(cells);
    if (!plan->cell_count || plan->cell_count > PLAN_MOST_CELLS)
        return damaged(err, "cells");

    plan->cells = xcalloc(plan->cell_count * plan->axis_count, sizeof(size_t));
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        for (size_t axis = 0; axis < plan->axis_count; axis++) {
            const json_t *stored = json_array_get(json_array_get(cells, cell), axis);
            size_t index = (size_t)json_integer_value(stored);

            if (!json_is_integer(stored) || index >= plan->axes[axis].values.count)
                return damaged(err, "cells");
            plan->cells[cell * plan->axis_count + axis] = index;
        }
    }
    /* The search finds each in its own place only if they are distinct and in order. */
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (plan_find_cell(plan, plan_cell(plan, cell)) != cell)
            return damaged(err, "cells");
    return true;
}

static bool read_metrics(struct plan *plan, const json_t *object, struct error *err)
{
    const json_t *metrics = json_object_get(object, "metrics");

    if (json_array_size(metrics) > PLAN_MOST_METRICS)
        return damaged(err, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const json_t *stored = json_array_get(metrics, i);
        struct metric *metric = APPEND(plan->metrics, plan->metric_count);
        int better = text_index(stats_better_names, json_text_at(stored, "better", ""));

        metric->name = xstrdup(json_text_at(stored, "name", ""));
        metric->unit = xstrdup(json_text_at(stored, "unit", ""));
        metric->regex = json_to_bytes(json_object_get(stored, "regex"));
        if (better < 0 || !*metric->name)
            return damaged(err, "metrics");
        metric->better = (enum better)better;
    }
    plan->headline = plan_find_metric(plan, json_text_at(object, "headline", ""));
    return plan->headline != NOT_FOUND || damaged(err, "headline");
}

static bool read_job(struct plan *plan, const json_t *object, struct error *err)
{
    const json_t *statuses = json_object_get(object, "ok_status");
    int output = text_index(plan_output_names, json_text_at(object, "output", "pipe"));

    plan->workload = json_to_bytes(json_object_get(object, "workload"));
    plan->folder = json_to_path(json_object_get(object, "folder"));
    plan->input = json_to_bytes(json_object_get(object, "input"));
    plan->cpus = json_to_bytes(json_object_get(object, "cpus"));
    if (output < 0)
        return damaged(err, "output");
    plan->output = (enum output)output;
    plan->ok_status[0] = !statuses;
    for (size_t i = 0; i < json_array_size(statuses); i++)
        plan->ok_status[(size_t)json_integer_value(json_array_get(statuses, i)) % EXIT_STATUSES] =
            true;
    if (!json_to_bytes_list(json_object_get(object, "command"), &plan->command) ||
        !json_to_bytes_list(json_object_get(object, "setup"), &plan->setup) ||
        !json_to_bytes_list(json_object_get(object, "prepare"), &plan->prepare) ||
        !json_to_bytes_list(json_object_get(object, "cleanup"), &plan->cleanup) ||
        !plan->command.count)
        return damaged(err, "command");
    return true;
}

static double number_at(const json_t *object, const char *key, double otherwise)
{
    double value = json_number_value(json_object_get(object, key));

    return json_is_number(json_object_get(object, key)) && value >= 0 && value < 1e9 ? value
                                                                                     : otherwise;
}

static bool read_named_texts(struct plan *plan, const json_t *object, struct error *err)
{
    const char *name;
    json_t *stored;

    json_object_foreach (json_object_get(object, "constants"), name, stored) {
        OWNED_MEMORY char *value = json_to_path(stored);

        if (!value || !plan_check_name(name, err) || plan->constant_count == PLAN_MOST_CONSTANTS)
            return damaged(err, "constants");
        plan_set_constant(plan, name, value);
    }
    json_object_foreach (json_object_get(object, "files"), name, stored) {
        char *text = plan_check_file_name(name, err) ? json_to_bytes(stored) : NULL;

        if (!text)
            return damaged(err, "files");
        *APPEND(plan->templates, plan->template_count) = (struct template){xstrdup(name), text};
    }
    return true;
}

static bool read_environment(struct plan *plan, const json_t *object, struct error *err)
{
    const json_t *service = json_object_get(object, "service");
    int observe = text_index(plan_observe_names, json_text_at(object, "observe", ""));

    plan->service = (struct service_plan){
        .script = json_to_bytes(json_object_get(service, "script")),
        .ready = json_to_bytes(json_object_get(service, "ready")),
        .cpus = json_to_bytes(json_object_get(service, "cpus")),
        .timeout_s = number_at(service, "timeout_s", 0),
    };
    plan->recipe = json_to_bytes(json_object_get(object, "recipe"));
    plan->user = json_to_bytes(json_object_get(object, "user"));
    plan->reader = json_to_bytes(json_object_get(object, "reader"));
    plan->observe = observe < 0 ? OBSERVE_NOTHING : (enum observe)observe;
    plan->is_script = json_is_true(json_object_get(object, "is_script"));
    plan->compares_commands = json_is_true(json_object_get(object, "compares_commands"));
    plan->title = json_to_bytes(json_object_get(object, "title"));
    plan->decimal = number_style_of_mark(json_text_at(object, "decimal", ""));
    plan->external_server = json_is_true(json_object_get(object, "external_server"));
    plan->drop_caches = json_is_true(json_object_get(object, "drop_caches"));
    if (!json_to_bytes_list(json_object_get(object, "arguments"), &plan->arguments) ||
        !json_to_bytes_list(json_object_get(object, "deciding_names"), &plan->deciding_names) ||
        !json_to_bytes_list(json_object_get(object, "unset"), &plan->unset))
        return damaged(err, "arguments");
    if (!json_to_bytes_list(json_object_get(object, "env"), &plan->environment))
        return damaged(err, "env");
    for (size_t i = 0; i < plan->environment.count; i++)
        if (!variables_check_one(plan->environment.items[i], err))
            return damaged(err, "env");
    return read_named_texts(plan, object, err);
}

static struct gate_plan read_gate(const json_t *object)
{
    double above = number_at(object, "fail_above", NAN);
    double below = number_at(object, "fail_unless_below", NAN);

    if (!isnan(below))
        return (struct gate_plan){GATE_FAIL_UNLESS_BELOW, below};
    return isnan(above) ? (struct gate_plan){0} : (struct gate_plan){GATE_FAIL_ABOVE, above};
}

static void read_limits(struct plan *plan, const json_t *object)
{
    bool boots = text_equal(json_text_at(object, "unit", ""), "boot");

    plan->rule = (struct stopping_rule){
        .unit = boots ? UNIT_BOOT : UNIT_PROCESS,
        .runs = (size_t)number_at(object, "runs", 0),
        .precision = number_at(object, "precision", plan->rule.precision),
        .budget_s = number_at(object, "budget_s", plan->rule.budget_s),
        .is_extendable = json_is_true(json_object_get(object, "extendable")),
    };
    plan->warmup = (size_t)number_at(object, "warmup", 0);
    plan->timeout_s = number_at(object, "timeout_s", 0);
    plan->gate = read_gate(object);
    plan->seed = (uint64_t)json_integer_value(json_object_get(object, "seed"));
}

struct plan *plan_from_json(const json_t *object, struct error *err)
{
    OWNED(plan) *plan = plan_new();

    read_limits(plan, object);
    if (!read_job(plan, object, err) || !read_axes(plan, json_object_get(object, "axes"), err) ||
        !read_cells(plan, json_object_get(object, "cells"), err) ||
        !read_metrics(plan, object, err) || !read_environment(plan, object, err) ||
        !(guest_plan_from_json(&plan->guest, json_object_get(object, "guest")) ||
          damaged(err, "guest")) ||
        !(system_plan_from_json(&plan->system, json_object_get(object, "system")) ||
          damaged(err, "system")))
        return NULL;
    plan->stibp_always_on = json_is_true(json_object_get(object, "stibp_always_on"));
    for (struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count; axis++)
        axis->via = switch_recorded(catalog_factor(axis->name), plan_venue(plan),
                                    strlist_has(&plan->system.knob_factors, axis->name));
    return slice_plan_from_json(plan, json_object_get(object, "slices")) || damaged(err, "slices")
               ? TAKE(plan)
               : NULL;
}
