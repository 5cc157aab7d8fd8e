/* The environment variables that a plan sets for what it runs, each as "NAME=VALUE". */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

bool variables_check_one(const char *assignment, struct error *err);
char *variables_name(const char *assignment);
const char *variables_value(const char *assignment);
/* The place in the list of the one with this assignment's name, or NOT_FOUND. */
size_t variables_find(const struct strlist *list, const char *assignment);
/* Takes over `assignment`, which replaces any of its name. */
void variables_set(struct strlist *list, char *assignment);
