/* Tables of any origin: with a row for each sample, or with a column for each level. */
#pragma once

#include "import/dataset.h"
#include "reader/records.h"
#include "reader/unit.h"

/* `header` is at the column names. The line of a table that has none is 0. */
bool table_read(struct dataset *dataset, const struct import_options *options,
                struct records *header, struct error *err);

/* Finds a CSV file's separator, and leaves `records` at its column names, below any title. */
bool header_find(const char *text, const struct import_options *options, struct records *records,
                 struct error *err);

/*
 * Finds a column that gives the unit of a metric's values, and so is not a factor.
 * `is_axis` marks the columns that would be factors or parameters, and `metric` is the place of
 * the values. Returns the column's place, or NOT_FOUND.
 */
size_t unit_column_find(const struct records *header, const bool *is_axis, size_t metric,
                        bool is_only_metric);

const char *field_at(const struct records *row, size_t column);
/* Empty, or "n/a" and the like. */
bool field_is_missing(const char *text);
/* A copy of the number in "980 ms". Without a unit that spectax knows, a copy of the whole text. */
char *field_split(const char *text, struct printed_unit *unit);
/* 1000 for the unit "k", and so on. Otherwise 1. */
double field_multiple(const char *unit);
/* A number, with or without a unit. */
bool field_is_quantity(const char *text);

/* What a column holds. */
struct contents {
    bool is_filled;
    bool is_numeric;  /* these three are judged by the first rows */
    bool is_relative; /* "+5%" or "1.3x" */
    bool is_directed; /* its values have a unit of time or rate */
    char *unit;       /* from a row of units or from its name, or "" */
};

struct survey {
    struct contents *columns;
    size_t count;
};

/* Also moves `header` past a row of units. */
void survey_table(struct records *header, struct survey *survey);
void survey_clear(struct survey *survey);

/* The user's options, completed. It has either metrics or levels; one level is a lone column. */
struct choice {
    struct import_options columns;
    bool is_guessed;
    bool is_directed; /* with levels: the user has said which way is better */
    enum better better;
    const char *name; /* that the user gave the values, or NULL */
};

bool columns_choose(struct records *header, const struct survey *survey,
                    const struct import_options *options, struct dataset *dataset,
                    struct choice *choice, struct error *err);
