/* A plan as it stands in a result file. docs/result-format.md lists the keys. */
#pragma once

#include "plan/plan.h"

json_t *plan_to_json(const struct plan *plan);
/* Whatever the input, the plan that it returns is safe to index. */
struct plan *plan_from_json(const json_t *object, struct error *err);
