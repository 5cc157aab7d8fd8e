/* From a sample's outcome to the value of each of the plan's metrics. */
#pragma once

#include "runner/visit.h"

/* `steps` gets what the last digit was worth, for numbers that were printed or counted in ticks. */
bool values_read(struct visit *visit, size_t cell, const struct outcome *outcome, json_t *values,
                 json_t *steps, struct error *err);
