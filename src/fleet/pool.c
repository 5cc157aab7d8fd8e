#include "fleet/pool.h"

#include <math.h>

#include "base/memory.h"
#include "estimate/range.h"

/* The mean of the figures' log ratios, or of an estimate's shares, and its error over hosts. */
static struct estimator mean_of(const struct host_figure *figures, size_t count)
{
    OWNED_MEMORY double *values = xcalloc(count, sizeof(double));

    for (size_t i = 0; i < count; i++)
        values[i] = isnan(figures[i].log_ratio) ? figures[i].cost.value : figures[i].log_ratio;
    return stats_estimate(&(struct contrast){&(struct term){values, 1}, 1}, count).difference;
}

/* The error of the mean if the figures differed by nothing but their own noise. */
static double own_error(const struct host_figure *figures, size_t count)
{
    double squares = 0;

    for (size_t i = 0; i < count; i++)
        squares += isnan(figures[i].error) ? 0 : figures[i].error * figures[i].error;
    return sqrt(squares) / (double)count;
}

static struct interval mean_costs(const struct host_figure *figures, size_t count)
{
    struct interval sum = {0};

    for (size_t i = 0; i < count; i++)
        sum = range_add(sum, figures[i].cost);
    return (struct interval){sum.value / (double)count, sum.low / (double)count,
                             sum.high / (double)count};
}

static bool any_is_coarse(const struct host_figure *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (figures[i].is_coarse)
            return true;
    return false;
}

static struct pooled with_extremes(struct interval cost, enum verdict verdict,
                                   const struct host_figure *figures, size_t count)
{
    struct pooled pooled = {cost, INFINITY, -INFINITY, verdict};

    for (size_t i = 0; i < count; i++) {
        pooled.least = fmin(pooled.least, figures[i].cost.value);
        pooled.most = fmax(pooled.most, figures[i].cost.value);
    }
    return pooled;
}

struct pooled pool_ratios(const struct host_figure *figures, size_t count, enum better better)
{
    struct estimator mean = mean_of(figures, count);

    /* A few hosts may agree by luck more closely than any of them was measured. */
    if (count > 1)
        mean.error = fmax(mean.error, own_error(figures, count));

    /* Hosts that agree exactly, with one block each, show nothing of the spread. */
    if (mean.error == 0)
        mean.error = NAN;

    struct interval ratio = stats_ratio(&mean, QUANTILE_PLAIN);
    bool is_small = ratio.low >= 1 - SAME_WITHIN && ratio.high <= 1 + SAME_WITHIN;
    enum verdict verdict = !is_small                       ? stats_direction(ratio, 1, better)
                           : any_is_coarse(figures, count) ? VERDICT_UNCLEAR
                                                           : VERDICT_SAME;
    return with_extremes(stats_cost(ratio, better), verdict, figures, count);
}

struct pooled pool_shares(const struct host_figure *figures, size_t count)
{
    struct estimator mean = mean_of(figures, count);
    double half_width = stats_half_width(&mean, QUANTILE_PLAIN);
    /* A wrong price is wrong on every host, so more hosts do not narrow an estimate's range. */
    struct interval share = mean_costs(figures, count);

    share.low -= half_width;
    share.high += half_width;
    share.low = share.low < 0 ? 0 : share.low;
    share.high = share.high > 1 ? fmax(1, share.value) : share.high;
    return with_extremes(share, VERDICT_UNCLEAR, figures, count);
}

struct host_figure pool_repeats(const struct host_figure *figures, size_t count, enum better better)
{
    if (count == 1)
        return figures[0];
    if (isnan(figures[0].log_ratio))
        return (struct host_figure){mean_costs(figures, count), NAN, NAN, .host = figures[0].host};
    return (struct host_figure){
        .cost = pool_ratios(figures, count, better).cost,
        .log_ratio = mean_of(figures, count).value,
        .error = own_error(figures, count),
        .is_coarse = any_is_coarse(figures, count),
        .host = figures[0].host,
    };
}
