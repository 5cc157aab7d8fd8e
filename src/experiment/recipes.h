/* The experiment files under recipes/, which the build embeds. */
#pragma once

#include "base/error.h"

struct recipe {
    const char *name;
    const char *text;
};

/* Ends with a NULL name. */
extern const struct recipe recipes[];

const struct recipe *recipe_find(const char *name);
/* Whether it names a recipe or a built-in workload. If not, suggests one. */
bool recipe_check_workload(const char *name, struct error *err);
