#include "plan/build.h"

#include <ctype.h>

#include "base/cpus.h"
#include "base/parse.h"
#include "base/text.h"
#include "catalog/workloads.h"
#include "machine/system.h"
#include "plan/expand.h"
#include "plan/levels.h"
#include "plan/variables.h"
#include "reader/tools/tools.h"
#include "switch/choice.h"
#include "system/user.h"

#define LONGEST_NAME 40

bool plan_check_name(const char *name, struct error *err)
{
    bool valid = (isalpha((unsigned char)*name) || *name == '_') && strlen(name) <= LONGEST_NAME;

    for (const char *at = name; *at; at++)
        valid &= isalnum((unsigned char)*at) || strchr("_-.", *at);
    if (valid)
        return true;
    if (strchr(name, ','))
        error_hint(err, "give the option once for each name");
    return fail(err, ERROR_USAGE,
                "'%s' is not a name: a letter, then up to %d letters, digits, '_', '-' and '.'",
                name, LONGEST_NAME - 1);
}

bool plan_check_own_name(const char *name, struct error *err)
{
    SCOPED(strlist) reserved = {0};

    catalog_reserved_names(&reserved);
    return plan_check_name(name, err) &&
           (!strlist_has(&reserved, name) ||
            fail(err, ERROR_USAGE, "the name '%s' is reserved: choose another", name));
}

bool plan_check_room_for_constant(const struct plan *plan, struct error *err)
{
    /* Two more for {dir} and {port}. */
    return plan->constant_count + 2 < PLAN_MOST_CONSTANTS ||
           fail(err, ERROR_USAGE, "at most %d settings and programs may be given",
                PLAN_MOST_CONSTANTS - 2);
}

bool plan_check_file_name(const char *name, struct error *err)
{
    return (*name && *name != '.' && !strchr(name, '/') && text_is_shell_safe(name)) ||
           fail(err, ERROR_USAGE, "'%s' is not a plain file name, such as server.conf", name);
}

static bool check_distinct_names(const struct plan *plan, struct error *err)
{
    SCOPED(strlist) variables = {0};

    for (size_t i = 0; i < plan->axis_count; i++) {
        OWNED_MEMORY char *variable = expand_variable_name(plan->axes[i].name);

        if (!strlist_add_once(&variables, variable))
            return fail(err, ERROR_USAGE, "'%s' is given twice, or shares $%s with another name",
                        plan->axes[i].name, variable);
    }
    for (size_t i = 0; i < plan->metric_count; i++)
        if (plan_find_metric(plan, plan->metrics[i].name) != i)
            return fail(err, ERROR_USAGE, "there is a metric '%s' already: choose another name",
                        plan->metrics[i].name);
    return true;
}

static bool check_distinct_values(const struct axis *axis, struct error *err)
{
    SCOPED(strlist) sorted = {0};

    strlist_add_all(&sorted, strlist_view(&axis->values));
    strlist_sort(&sorted);
    for (size_t i = 0; i < sorted.count; i++) {
        if (!*sorted.items[i])
            return fail(err, ERROR_USAGE, "a value is empty");
        if (!text_is_utf8(sorted.items[i]))
            return fail(err, ERROR_USAGE, "'%s' is not UTF-8", sorted.items[i]);
        if (i && text_equal(sorted.items[i], sorted.items[i - 1]))
            return fail(err, ERROR_USAGE, "'%s' is given twice", sorted.items[i]);
    }
    if (axis->is_factor && sorted.count < 2) {
        error_hint(err, "to hold it at one value, use --param");
        return fail(err, ERROR_USAGE, "a factor needs two levels or more");
    }
    return true;
}

static bool check_setting(const struct axis *axis, const struct workload_param *param,
                          struct error *err)
{
    uint64_t number;

    for (size_t i = 0; i < axis->values.count; i++)
        if (!(param->choices ? parse_choice(param->choices, axis->values.items[i], err)
                             : parse_whole(axis->values.items[i], 1, param->most, &number, err)))
            return false;
    return true;
}

/* Two levels that change nothing would be reported as "no cost". */
static bool check_is_used(const struct plan *plan, const char *name, struct strlist *known,
                          struct error *err)
{
    if (expand_users(plan, name))
        return true;

    for (size_t i = 0; i < plan->command.count; i++)
        expand_list_placeholders(plan->command.items[i], known);
    expand_list_placeholders(plan->service.script ?: "", known);
    for (size_t i = 0; i < plan->constant_count; i++)
        strlist_add(known, plan->constants[i].name);
    if (plan->workload || plan->recipe)
        error_hint(err, "see 'spectax workloads %s' and 'spectax factors'",
                   plan->workload ?: plan->recipe);
    else
        error_hint(err, "write {%s} in the command or a hook, or see 'spectax factors'", name);
    error_suggest(err, strlist_view(known), name);
    return fail(err, ERROR_USAGE, "spectax knows no factor of this name, and nothing uses {%s}",
                name);
}

static bool check_levels(const struct plan *plan, const struct axis *axis, const struct site *site,
                         struct error *err)
{
    bool is_each = text_equal(axis->name, "each");

    if (text_equal(axis->name, "kernel") && plan->guest.kernel)
        return fail(err, ERROR_USAGE, "--kernel names a kernel too: give only one of them");
    if (text_equal(axis->name, "guest-cpu") && plan->guest.cpu)
        return fail(err, ERROR_USAGE, "--guest-cpu names a CPU model too: give only one of them");
    if (is_each && !axis->is_factor)
        return fail(err, ERROR_USAGE, "each cannot be a parameter: write --vary each");
    if (is_each && plan_find_axis(plan, "mitigations") != NOT_FOUND)
        return fail(err, ERROR_USAGE, "each already varies mitigations: give only one of the two");
    for (size_t i = 0; i < axis->values.count; i++)
        if (!switch_check_level(catalog_factor(axis->name), axis->values.items[i], site,
                                plan->workload, err))
            return false;
    return true;
}

static bool check_axis(const struct plan *plan, const struct axis *axis, const struct site *site,
                       struct error *err)
{
    const struct factor *factor = catalog_factor(axis->name);
    const struct workload *workload = plan->workload ? catalog_workload(plan->workload) : NULL;
    SCOPED(strlist) known = {0};

    if (!check_distinct_values(axis, err))
        return false;
    if (factor)
        return check_levels(plan, axis, site, err);
    if (text_equal(axis->name, "port") || text_equal(axis->name, "dir"))
        return fail(err, ERROR_USAGE, "the name is reserved: choose another");
    catalog_reserved_names(&known);
    if (strlist_has(&known, axis->name))
        return true;
    for (const struct workload_param *param = workload ? workload->params : NULL;
         param && param->name; param++) {
        if (text_equal(param->name, axis->name))
            return check_setting(axis, param, err);
        strlist_add(&known, param->name);
    }
    return check_is_used(plan, axis->name, &known, err);
}

static bool check_options(const struct plan *plan, struct error *err)
{
    const struct service_plan *service = &plan->service;

    if (!system_plan_check(&plan->system, &plan->guest, err))
        return false;
    if (plan->output == OUTPUT_NULL && plan_reads_output(plan))
        return fail(err, ERROR_USAGE, "--output null discards the output that '%s' is read from",
                    plan->metrics[0].name);
    if (plan->decimal && (plan->workload || !plan->metrics[0].regex))
        return fail(err, ERROR_USAGE, "--decimal is for --metric and --rate on a command's output");
    if (plan_find_axis(plan, "allocator") != NOT_FOUND &&
        variables_find(&plan->environment, "LD_PRELOAD=") != NOT_FOUND)
        return fail(err, ERROR_USAGE,
                    "--env cannot set LD_PRELOAD, because that is how the allocator is chosen");
    if (!service->script && (service->ready || service->cpus))
        return fail(err, ERROR_USAGE, "--ready and --service-cpus need --service");
    if (service->cpus && !plan_venue(plan)->is_isolated && !cpus_check(service->cpus, err))
        return fail_within(err, "--service-cpus");
    if ((plan->reader && !tool_reader_find(plan->reader, err)) ||
        !user_find_ids(plan->user, &(struct user_ids){0}, err))
        return false;
    /* A gate that can never fail would pass every regression. */
    if (plan->gate.kind && !plan_factor_count(plan))
        return fail(err, ERROR_USAGE, "%s needs a comparison: add --vary",
                    gate_plan_option(&plan->gate));
    if (plan->gate.kind && plan->rule.runs == 1)
        return fail(err, ERROR_USAGE, "%s needs an interval, which one run cannot give",
                    gate_plan_option(&plan->gate));
    return true;
}

/* The first option that only Linux has, or NULL. */
static const char *find_linux_only_option(const struct plan *plan)
{
    if (plan_venue(plan)->is_isolated)
        return plan_venue(plan)->flag;
    if (plan->system.kexec)
        return "--kexec";
    if (plan->system.tune)
        return "--tune";
    if (plan->drop_caches && plan->system.change_system)
        return "dropping the whole system's caches";
    if (plan->observe != OBSERVE_NOTHING)
        return plan->observe == OBSERVE_PROFILE ? "--profile" : "an estimate";
    return NULL;
}

bool plan_check(struct plan *plan, const struct site *site, struct error *err)
{
    if (!expand_check_size(plan, err) || !check_distinct_names(plan, err) ||
        !check_options(plan, err))
        return false;
    for (size_t i = 0; i < plan->axis_count; i++) {
        const struct axis *axis = &plan->axes[i];

        if (check_axis(plan, axis, site, err))
            continue;
        if (axis->origin)
            return fail_within(err, "%s: %s", axis->origin, axis->name);
        return fail_within(err, "%s %s", axis->is_factor ? "--vary" : "--param", axis->name);
    }

    const char *linux_only = find_linux_only_option(plan);
    return (!linux_only || machine_require_linux(linux_only, err)) &&
           levels_choose_switches(plan, site, err) && delegation_check(plan, err);
}
