/* Works out whether a CSV file's decimal mark is a point or a comma. */
#pragma once

#include "base/warnings.h"
#include "reader/number.h"

/* Of one column of values. Zero-initialise it. */
struct magnitudes {
    double largest_marked; /* with its mark taken as a decimal one */
    double largest_hundreds;
};

struct decimal {
    unsigned marks; /* those that all values so far allow */
    char *example;  /* in quotes: the value that settled the mark, or else an ambiguous one */
    /* The rest is evidence for a file in which every value reads both ways, as 43.508 does. */
    char *with_point; /* the first number that has one, and may mean it as a decimal mark */
    char *with_comma;
    struct magnitudes *columns;
    size_t column_count;
};

/* A field that is measured, in the column called `name`. Fails unless it fits those before it. */
bool decimal_add_value(struct decimal *decimal, size_t column, const char *name, const char *text,
                       struct error *err);
/* A level, or a field that is ignored. */
void decimal_add_other(struct decimal *decimal, const char *text);
/* After the last field: leaves one mark in `marks`, or fails because the file is ambiguous. */
bool decimal_settle(struct decimal *decimal, char separator, struct warnings *warnings,
                    struct error *err);
void decimal_clear(struct decimal *decimal);
