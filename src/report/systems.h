/* How the sides of an import differ, where its files record their mitigation state. */
#pragma once

#include "report/report.h"

/* An object for each side but the baseline. docs/result-format.md lists the keys. */
json_t *systems_differences(const struct report *report);
