/* A table that is being read, for use inside import/table/. */
#pragma once

#include "import/table/decimal.h"
#include "import/table/table.h"

enum role {
    ROLE_NAMELESS,
    ROLE_IGNORED,
    ROLE_BLOCK,
    ROLE_AXIS,
    ROLE_METRIC,
    ROLE_LEVEL, /* each of its values is a sample of its own */
    ROLE_UNIT,
};

struct column {
    enum role role;
    size_t index;       /* of its axis or metric */
    double finest_step; /* a spreadsheet drops trailing zeros, so the longest value tells */
    size_t unit_column; /* of a metric, or NOT_FOUND */
};

struct sheet {
    struct dataset *dataset;
    struct records *header;
    struct survey survey;
    struct choice choice;
    struct column *columns;
    size_t headline;   /* the metric that every row must have */
    size_t level_axis; /* of a table with a column for each level, or NOT_FOUND */
    struct decimal decimal;
};

static inline bool holds_values(const struct column *column)
{
    return column->role == ROLE_METRIC || column->role == ROLE_LEVEL;
}

/* Gives each column its role, from the sheet's choice, and claims its axis or metric. */
bool roles_assign(struct sheet *sheet, struct error *err);
