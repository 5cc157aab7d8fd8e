/* Prints a result in the form that was asked for. */
#pragma once

#include "report/formats.h"

/* Warnings go to stderr, and also into text that is headed somewhere else. */
void show_render(const struct report *report, bool to_file, struct buffer *text);
/* After a run that ended with `failure`, or with NULL. Returns the exit status. */
int show_run(const struct result *result, const char *path, const struct error *failure);
