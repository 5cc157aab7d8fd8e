#include "plan/gate.h"

#include "base/parse.h"

#define LARGEST_LIMIT 1e6

static const struct option_row rows[] = {
    {"--fail-above", "P%", GATE_FAIL_ABOVE,
     "exit with status 4 when the whole interval of a cost is above P"},
    {"--fail-unless-below", "P%", GATE_FAIL_UNLESS_BELOW,
     "exit with status 4 unless the whole interval of every cost is below P"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct gate_plan *gate = target;

    if (gate->kind && gate->kind != (enum gate_kind)key)
        return fail(err, ERROR_USAGE, "%s is given too: choose one of them",
                    gate_plan_option(gate));
    gate->kind = (enum gate_kind)key;
    return parse_percent(value, &gate->limit, err) &&
           (gate->limit < LARGEST_LIMIT || fail(err, ERROR_USAGE, "'%s' is too large", value));
}

const struct option_table gate_plan_options = {rows, apply};

const char *gate_plan_option(const struct gate_plan *gate)
{
    return rows[gate->kind == GATE_FAIL_UNLESS_BELOW].name;
}
