#include "stats/shape.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/memory.h"

/* The least distance between clusters: in standard deviations within them, and as a log ratio. */
#define CLUSTER_DEVIATIONS 8
#define CLUSTER_DISTANCE 0.05

double stats_mean(const double *values, size_t count)
{
    double sum = 0;

    /* Measured from the first value, equal values give exactly that value and no spread. */
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

double stats_sum_of_squares(const double *values, size_t count)
{
    double mean = stats_mean(values, count);
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum;
}

double stats_winsorise(double *values, size_t count, size_t cut)
{
    OWNED_MEMORY double *copy = (void *)xmemdup(values, count * sizeof(double));
    double lowest = gsl_stats_select(copy, 1, count, cut);
    double highest = gsl_stats_select(copy, 1, count, count - cut - 1);
    double above = 0;

    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] < lowest ? lowest : values[i] > highest ? highest : values[i];
        above += values[i] - lowest;
    }
    return lowest + (above - (double)cut * (highest - lowest)) / (double)(count - 2 * cut);
}

/* Splits sorted logarithms where the least variance is left. Each side gets at least a sixth. */
static void find_clusters(const double *logs, size_t count, struct shape *shape)
{
    size_t least = count < 12 ? 2 : count / 6;
    double mean = stats_mean(logs, count);
    double best = 0;
    double below = 0;
    size_t split = 0;

    for (size_t i = 1; i + least <= count; i++) {
        below += logs[i - 1] - mean;

        double explained = below * below / (double)i / (double)(count - i);
        if (i >= least && explained > best) {
            best = explained;
            split = i;
        }
    }
    if (!split)
        return;

    double lower = stats_mean(logs, split);
    double upper = stats_mean(logs + split, count - split);
    double within =
        stats_sum_of_squares(logs, split) + stats_sum_of_squares(logs + split, count - split);
    shape->has_two_clusters =
        upper - lower >
        fmax(CLUSTER_DISTANCE, CLUSTER_DEVIATIONS * sqrt(within / (double)(count - 2)));
    shape->clusters[0] = exp(lower);
    shape->clusters[1] = exp(upper);
}

struct shape stats_shape(const double *values, size_t count)
{
    struct shape shape = {0};

    for (size_t i = 0; i < count; i++)
        if (!(values[i] > 0))
            return shape;
    if (!count)
        return shape;

    OWNED_MEMORY double *sorted = (void *)xmemdup(values, count * sizeof(double));
    gsl_sort(sorted, 1, count);
    shape.median = sqrt(sorted[(count - 1) / 2]) * sqrt(sorted[count / 2]);
    shape.least = sorted[0];
    shape.most = sorted[count - 1];
    for (size_t i = 0; i < count; i++) {
        shape.high_stalls += sorted[i] > STALL_FACTOR * shape.median;
        shape.low_stalls += sorted[i] < shape.median / STALL_FACTOR;
    }
    if (count < CLUSTERS_FROM_VALUES)
        return shape;
    for (size_t i = 0; i < count; i++)
        sorted[i] = log(sorted[i]);
    find_clusters(sorted, count, &shape);
    return shape;
}
