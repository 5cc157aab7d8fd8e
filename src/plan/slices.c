#include "plan/slices.h"

#include "base/parse.h"
#include "machine/system.h"
#include "plan/expand.h"
#include "plan/order.h"

#define USUAL_LENGTH_S 0.02
#define SHORTEST_S 0.001
#define LONGEST_S 10

enum {
    SLICE,
    NO_SLICE,
    LENGTH,
};

static const struct option_row rows[] = {
    {"--slice", NULL, SLICE,
     "start the configurations together and run them in short turns, which cancels most noise. "
     "Each gets its own {dir} and {port}. This is the default for guests and recipes"},
    {"--no-slice", NULL, NO_SLICE, "run each configuration from start to end by itself"},
    {"--slice-length", "T", LENGTH, "the mean length of a turn (default 20ms)"},
    {0},
};

static bool is_valid_length(double length_s)
{
    return length_s >= SHORTEST_S && length_s <= LONGEST_S;
}

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct slice_plan *slices = target;

    if (key == LENGTH)
        return parse_duration(value, &slices->length_s, err) &&
               (is_valid_length(slices->length_s) ||
                fail(err, ERROR_USAGE, "'%s' is not from 1ms to 10s", value));
    slices->is_required = key == SLICE;
    slices->is_forbidden = key == NO_SLICE;
    return true;
}

const struct option_table slice_plan_options = {rows, apply};

static bool would_separate(const struct plan *plan, size_t axis)
{
    if (plan_boots(plan))
        return plan->axes[axis].via->scope == SCOPE_BOOT;
    /* Parameters are never compared, so their values need not run together. */
    return plan->axes[axis].is_factor && (!plan->service.script || server_depends_on(plan, axis));
}

bool slices_separate(const struct plan *plan, size_t axis)
{
    return plan->slices.enabled && would_separate(plan, axis);
}

/* It stops counting once it is past the limit. */
static size_t count_lanes(const struct plan *plan)
{
    size_t count = 1;

    for (size_t axis = 0; axis < plan->axis_count && count <= PLAN_MOST_LANES; axis++)
        count *= would_separate(plan, axis) ? plan->axes[axis].values.count : 1;
    return count;
}

size_t slices_lane_count(const struct plan *plan)
{
    return plan->slices.enabled && !plan_boots(plan) ? count_lanes(plan) : 1;
}

size_t slices_lane_of(const struct plan *plan, size_t cell)
{
    size_t lane = 0;

    for (size_t axis = 0; axis < plan->axis_count && !plan_boots(plan); axis++)
        if (slices_separate(plan, axis))
            lane = lane * plan->axes[axis].values.count + plan_cell(plan, cell)[axis];
    return lane;
}

bool slices_are_bursts(const struct plan *plan)
{
    return plan->slices.enabled && plan->service.script && !plan_boots(plan);
}

static const char *obstacle_to_guests(const struct plan *plan)
{
    for (size_t axis = plan_param_count(plan); axis < plan->axis_count; axis++)
        if (would_separate(plan, axis))
            return plan->guest.network
                       ? "the network goes on while a guest is paused, which hides waiting"
                       : NULL;
    return "the levels that are compared all run in one guest";
}

static const char *obstacle_to_servers(const struct plan *plan)
{
    if (count_lanes(plan) > 1 &&
        !((expand_users(plan, "port") | expand_users(plan, "dir")) & USED_BY_SERVICE))
        return "the servers would all listen at the same address; use {port} or {dir} for it";
    return NULL;
}

/* Every copy's hook runs before any copy starts, so the last would set the level for all. */
static bool prepare_sets_shared_level(const struct plan *plan)
{
    if ((expand_users(plan, "port") | expand_users(plan, "dir")) & USED_BY_SAMPLE)
        return false;
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        if (would_separate(plan, axis) && expand_is_passed_by_prepare(plan, plan->axes[axis].name))
            return true;
    return false;
}

static const char *obstacle_to_commands(const struct plan *plan)
{
    if (prepare_sets_shared_level(plan))
        return "--prepare would set one level for all copies of the command; use {dir} in both";
    if (plan_reads_output(plan))
        return "a program that times itself would count the other configurations' turns too";
    if (plan->external_server)
        return "the server goes on working while its client is paused";
    if (plan->drop_caches)
        return "the configurations would fill the emptied cache for each other";
    if (plan->observe != OBSERVE_NOTHING)
        return "a profile would include the pauses";
    if (!machine_require_linux("--slice", &(struct error){0}))
        return "only Linux can pause a command here";
    return NULL;
}

const char *slices_find_obstacle(const struct plan *plan)
{
    if (!plan_factor_count(plan) || plan->observe == OBSERVE_ESTIMATE)
        return "nothing is compared";
    if (plan_venue(plan)->restarts_host || plan->system.knob_factors.count || plan->system.tune)
        return "this study changes the whole machine, which has one state at a time";
    if (plan_boots(plan))
        return obstacle_to_guests(plan);
    if (count_lanes(plan) > PLAN_MOST_LANES)
        return "more than 32 configurations would run together";
    return plan->service.script ? obstacle_to_servers(plan) : obstacle_to_commands(plan);
}

bool slices_settle(struct plan *plan, struct error *err)
{
    struct slice_plan *slices = &plan->slices;
    const char *obstacle = slices_find_obstacle(plan);

    if (slices->is_required && obstacle) {
        error_hint(err, "leave out --slice");
        return fail(err, ERROR_USAGE, "--slice cannot be used: %s", obstacle);
    }
    /* Turns would mix the samples' output in the middle of a line. */
    bool is_default = (slices->is_preferred || plan_boots(plan)) && plan->output != OUTPUT_INHERIT;

    slices->enabled = !obstacle && !slices->is_forbidden && (slices->is_required || is_default);
    if (slices->length_s > 0 && (!slices->enabled || slices_are_bursts(plan)))
        return fail(err, ERROR_USAGE,
                    "--slice-length is for commands under --slice, and for guests that take turns");
    slices->length_s = slices->length_s > 0 ? slices->length_s : USUAL_LENGTH_S;
    return true;
}

json_t *slice_plan_to_json(const struct slice_plan *slices)
{
    if (!slices->enabled)
        return json_null();
    return json_pack("{sf sb}", "length_s", slices->length_s, "required", slices->is_required);
}

bool slice_plan_from_json(struct plan *plan, const json_t *object)
{
    plan->slices = (struct slice_plan){
        .enabled = json_is_object(object),
        .is_required = json_is_true(json_object_get(object, "required")),
        .length_s = json_number_value(json_object_get(object, "length_s")),
    };
    return !plan->slices.enabled ||
           (is_valid_length(plan->slices.length_s) && !plan_venue(plan)->restarts_host &&
            (plan_boots(plan) || count_lanes(plan) <= PLAN_MOST_LANES));
}
