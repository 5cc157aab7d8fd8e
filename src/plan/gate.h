/* The part of a plan that turns a cost into an exit status. report/gate.h judges it. */
#pragma once

#include "base/option.h"

enum gate_kind {
    GATE_NONE,
    GATE_FAIL_ABOVE,
    GATE_FAIL_UNLESS_BELOW,
};

struct gate_plan {
    enum gate_kind kind;
    double limit; /* a cost, as a fraction */
};

/* Its target is a gate_plan. */
extern const struct option_table gate_plan_options;

/* The option that asked for it. Not for GATE_NONE. */
const char *gate_plan_option(const struct gate_plan *gate);
