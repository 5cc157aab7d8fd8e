#include "plan/plan.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

const char *const plan_output_names[] = {
    [OUTPUT_PIPE] = "pipe",
    [OUTPUT_NULL] = "null",
    [OUTPUT_INHERIT] = "inherit",
    NULL,
};

const char *const plan_observe_names[] = {
    [OBSERVE_NOTHING] = "nothing",
    [OBSERVE_PROFILE] = "profile",
    [OBSERVE_ESTIMATE] = "estimate",
    NULL,
};

struct plan *plan_new(void)
{
    struct plan *plan = xcalloc(1, sizeof(*plan));

    plan->ok_status[0] = true;
    plan->rule = (struct stopping_rule){.precision = 0.01, .budget_s = 60};
    plan->warmup = 1;
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->axis_count; i++) {
        free(plan->axes[i].name);
        free(plan->axes[i].origin);
        strlist_clear(&plan->axes[i].values);
    }
    for (size_t i = 0; i < plan->metric_count; i++) {
        free(plan->metrics[i].name);
        free(plan->metrics[i].unit);
        free(plan->metrics[i].regex);
    }
    for (size_t i = 0; i < plan->constant_count; i++) {
        free(plan->constants[i].name);
        free(plan->constants[i].value);
        free(plan->constants[i].emulated);
        free(plan->constants[i].in_bursts);
    }
    for (size_t i = 0; i < plan->template_count; i++) {
        free(plan->templates[i].name);
        free(plan->templates[i].text);
    }
    strlist_clear(&plan->arguments);
    strlist_clear(&plan->unset);
    strlist_clear(&plan->environment);
    strlist_clear(&plan->deciding_names);
    strlist_clear(&plan->command);
    strlist_clear(&plan->setup);
    strlist_clear(&plan->prepare);
    strlist_clear(&plan->cleanup);
    guest_plan_clear(&plan->guest);
    strlist_clear(&plan->system.knob_factors);
    free(plan->constants);
    free(plan->templates);
    free(plan->service.script);
    free(plan->service.ready);
    free(plan->service.cpus);
    free(plan->user);
    free(plan->title);
    free(plan->reader);
    free(plan->recipe);
    free(plan->workload);
    free(plan->folder);
    free(plan->input);
    free(plan->axes);
    free(plan->cells);
    free(plan->metrics);
    free(plan->cpus);
    free(plan);
}

size_t plan_factor_count(const struct plan *plan)
{
    size_t count = 0;

    for (size_t i = 0; i < plan->axis_count; i++)
        count += plan->axes[i].is_factor;
    return count;
}

size_t plan_param_count(const struct plan *plan)
{
    return plan->axis_count - plan_factor_count(plan);
}

size_t plan_find_axis(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->axis_count; i++)
        if (text_equal(plan->axes[i].name, name))
            return i;
    return NOT_FOUND;
}

size_t plan_find_metric(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->metric_count; i++)
        if (text_equal(plan->metrics[i].name, name))
            return i;
    return NOT_FOUND;
}

static struct constant *find_constant(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->constant_count; i++)
        if (text_equal(plan->constants[i].name, name))
            return &plan->constants[i];
    return NULL;
}

const char *plan_constant(const struct plan *plan, const char *name)
{
    const struct constant *constant = find_constant(plan, name);

    return constant ? constant->value : NULL;
}

struct constant *plan_set_constant(struct plan *plan, const char *name, const char *value)
{
    struct constant *constant =
        find_constant(plan, name) ?: APPEND(plan->constants, plan->constant_count);

    memory_replace(&constant->name, xstrdup(name));
    memory_replace(&constant->value, xstrdup(value));
    return constant;
}

bool plan_reads_output(const struct plan *plan)
{
    return plan->reader || plan->metrics[0].regex;
}

const struct venue_kind *plan_venue(const struct plan *plan)
{
    return venue_kind_named(plan->guest.enabled ? "guest" : plan->system.venue ?: "host");
}

void plan_fill_site(const struct plan *plan, struct site *site)
{
    site->venue = plan_venue(plan);
    site->consent = (plan->system.change_system ? CONSENT_CHANGE_SYSTEM : 0) |
                    (plan->system.reboot ? CONSENT_REBOOT : 0);
}

bool plan_boots(const struct plan *plan)
{
    return plan_venue(plan)->boots_kernels;
}

bool plan_is_emulated(const struct plan *plan)
{
    return plan->guest.enabled && plan->guest.accel != ACCEL_KVM;
}

const char *plan_basis(const struct plan *plan)
{
    return plan_is_emulated(plan) ? "emulated" : plan_venue(plan)->basis;
}

const char *const *plan_commands(const struct plan *plan)
{
    size_t axis = plan->compares_commands ? plan_find_axis(plan, PLAN_COMMAND_FACTOR) : NOT_FOUND;

    return strlist_view(axis == NOT_FOUND ? &(struct strlist){0} : &plan->axes[axis].values);
}

char *plan_heading(const struct plan *plan)
{
    return plan->title ? text_printable(plan->title) : plan_title(plan);
}

char *plan_title(const struct plan *plan)
{
    SCOPED(strlist) words = {0};

    if (plan->recipe)
        return text_printable(plan->recipe);
    strlist_add_all(&words, plan_commands(plan));
    /* A built-in's settings that vary are in the table. */
    for (size_t i = 0; i < plan->command.count && !plan->compares_commands; i++)
        if (!plan->workload || !strstr(plan->command.items[i], "={"))
            strlist_add(&words, plan->command.items[i]);

    OWNED_MEMORY char *line =
        plan->workload ? strlist_join(&words, " ") : text_shell_line(strlist_view(&words));
    return text_printable(line);
}

const size_t *plan_cell(const struct plan *plan, size_t cell)
{
    return plan->cells + cell * plan->axis_count;
}

const char *plan_value(const struct plan *plan, size_t cell, size_t axis)
{
    return plan->axes[axis].values.items[plan_cell(plan, cell)[axis]];
}

size_t plan_find_cell(const struct plan *plan, const size_t *indices)
{
    for (size_t low = 0, high = plan->cell_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const size_t *there = plan_cell(plan, middle);
        size_t axis = 0;

        while (axis < plan->axis_count && there[axis] == indices[axis])
            axis++;
        if (axis == plan->axis_count)
            return middle;
        if (there[axis] < indices[axis])
            low = middle + 1;
        else
            high = middle;
    }
    return NOT_FOUND;
}

bool plan_same_params(const struct plan *plan, size_t cell, size_t other)
{
    return memcmp(plan_cell(plan, cell), plan_cell(plan, other),
                  plan_param_count(plan) * sizeof(size_t)) == 0;
}

bool plan_cells_agree(const struct plan *plan, size_t cell, size_t other, const bool *marked)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (marked[axis] && plan_cell(plan, cell)[axis] != plan_cell(plan, other)[axis])
            return false;
    return true;
}

const struct level *plan_level(const struct plan *plan, size_t cell, size_t axis)
{
    const struct factor *factor = catalog_factor(plan->axes[axis].name);

    return factor ? catalog_level(factor, plan_value(plan, cell, axis)) : NULL;
}

static bool is_among(const struct axis *axis, enum axes which)
{
    return which & (axis->is_factor ? AXES_FACTORS : AXES_PARAMS);
}

char *plan_cell_name(const struct plan *plan, size_t cell, enum axes which)
{
    SCOPED(buffer) name = {0};

    for (size_t i = 0; i < plan->axis_count; i++) {
        if (!is_among(&plan->axes[i], which))
            continue;
        buffer_separate(&name, " ");
        buffer_format(&name, "%s=%s", plan->axes[i].name, plan_value(plan, cell, i));
    }
    return text_printable(buffer_text(&name));
}

json_t *plan_cell_json(const struct plan *plan, size_t cell, enum axes which)
{
    json_t *object = json_object();

    for (size_t i = 0; i < plan->axis_count; i++)
        if (is_among(&plan->axes[i], which))
            json_object_set_new(object, plan->axes[i].name, json_text(plan_value(plan, cell, i)));
    return object;
}
