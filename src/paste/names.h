/* Finds the names of vulnerabilities and knobs in a line, whatever stands around them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define LONGEST_NAME 48
#define FILE_NAME_BYTES "abcdefghijklmnopqrstuvwxyz0123456789_"

struct name {
    char text[LONGEST_NAME]; /* as the sysfs file or the knob is called */
    size_t start;
    size_t end;
    bool is_knob;
    bool is_known;
    bool announced; /* by the folder's path or by "Vulnerability" */
};

/* The first at or after `from`. */
bool names_find(const char *line, size_t from, struct name *name);
/* A label at `start` that is shaped like a vulnerability's and that a colon closes. */
bool names_read_label(const char *line, size_t start, struct name *name);
