/* Series of points over two axes. A page draws them; text and Markdown leave them out. */
#pragma once

#include "base/strlist.h"
#include "stats/estimate.h"

struct plot_axis {
    const char *unit;     /* as units_value takes it, or "%" for fractions; borrowed; NULL: none */
    bool log;             /* ignored unless every value is positive */
    bool at_points;       /* on x only: the ticks are where the first series has its points */
    struct strlist names; /* on x only: where given, 0, 1, 2, ... stand for these */
};

struct plot_point {
    double x;
    struct interval y; /* with NaN bounds, a bare point */
};

struct plot_series {
    char *name;
    size_t colour; /* by default its place in the plot */
    bool dashed;
    struct plot_point *points;
    size_t point_count;
};

struct plot {
    char *x_title;
    char *y_title;
    struct plot_axis x;
    struct plot_axis y;
    bool scatter;     /* small dots with no line; an interval is then a range of samples */
    double reference; /* the height of a marked line, or NaN */
    struct plot_series *series;
    size_t series_count;
};

/* The series holds until the next is added. */
struct plot_series *plot_add_series(struct plot *plot, const char *name);
/* In ascending order of x. A point that is not finite is left out. */
void plot_add_point(struct plot_series *series, double x, struct interval y);
