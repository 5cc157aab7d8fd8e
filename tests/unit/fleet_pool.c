/* The interval over hosts, by hand and by seeded simulation. */
#include "fleet/pool.h"

#include "base/memory.h"
#include "support/check.h"
#include "support/noise.h"

#define FLEETS 4000
#define MOST_HOSTS 30
#define BLOCKS 5
#define TRUE_RATIO 1.05

static struct host_figure figure_of(double ratio, double error)
{
    return (struct host_figure){{ratio - 1, NAN, NAN}, log(ratio), error, .is_coarse = false};
}

TEST(the_interval_is_students_on_the_hosts_log_ratios)
{
    struct host_figure hosts[] = {figure_of(exp(0.1), 0), figure_of(exp(0.2), 0),
                                  figure_of(exp(0.3), 0)};
    struct pooled time = pool_ratios(hosts, 3, BETTER_LOWER);
    struct pooled rate = pool_ratios(hosts, 3, BETTER_HIGHER);
    double half_width = 4.302653 * 0.1 / sqrt(3);

    assert_near(time.cost.value, expm1(0.2), 1e-9);
    assert_near(time.cost.low, expm1(0.2 - half_width), 1e-6);
    assert_near(time.cost.high, expm1(0.2 + half_width), 1e-6);
    assert_near(rate.cost.low, -time.cost.high, 1e-12);
    assert_int_equal(time.verdict, VERDICT_UNCLEAR);
}

TEST(one_host_gives_no_interval_however_well_it_was_measured)
{
    struct host_figure host = figure_of(2, 1e-6);
    struct host_figure share = {{0.1, 0.05, 0.2}, NAN, .error = NAN};
    struct pooled pooled = pool_ratios(&host, 1, BETTER_LOWER);

    assert_near(pooled.cost.value, 1, 1e-12);
    assert_true(isnan(pooled.cost.low) && isnan(pooled.cost.high));
    assert_int_equal(pooled.verdict, VERDICT_UNCLEAR);
    pooled = pool_shares(&share, 1);
    assert_true(isnan(pooled.cost.low) && isnan(pooled.cost.high));
}

TEST(noisy_or_coarse_hosts_that_happen_to_agree_are_not_called_the_same)
{
    struct host_figure noisy[] = {figure_of(1.001, 0.05), figure_of(1.001, 0.05)};
    struct host_figure exact[] = {figure_of(1.001, 1e-5), figure_of(1.001, 1e-5)};

    assert_int_equal(pool_ratios(noisy, 2, BETTER_LOWER).verdict, VERDICT_UNCLEAR);
    assert_int_equal(pool_ratios(exact, 2, BETTER_LOWER).verdict, VERDICT_SAME);
    exact[1].is_coarse = true;
    assert_int_equal(pool_ratios(exact, 2, BETTER_LOWER).verdict, VERDICT_UNCLEAR);
}

TEST(more_hosts_do_not_narrow_an_estimates_own_range)
{
    struct host_figure hosts[MOST_HOSTS];

    for (size_t i = 0; i < MOST_HOSTS; i++)
        hosts[i] = (struct host_figure){{0.1, 0.05, 0.2}, NAN, .error = NAN};

    struct interval share = pool_shares(hosts, MOST_HOSTS).cost;
    assert_near(share.low, 0.05, 1e-12);
    assert_near(share.high, 0.2, 1e-12);
    hosts[0].cost = (struct interval){0.9, 0.8, 1};
    share = pool_shares(hosts, 2).cost;
    assert_true(share.low == 0 && share.high == 1);
}

struct world {
    const char *name;
    double between; /* the spread of the hosts' true log ratios */
    double within;  /* of one sample */
    bool is_skewed;
    double least_coverage;
};

static struct host_figure measure_host(const struct world *world, struct random *random)
{
    /* Both have mean 0 and variance 1. */
    double own = world->is_skewed ? -log(noise_uniform(random)) - 1 : noise_normal(random);
    double off[BLOCKS];
    double on[BLOCKS];
    /* Some hosts are much noisier than others. */
    double noise = world->within * exp(0.5 * noise_normal(random));

    for (size_t i = 0; i < BLOCKS; i++) {
        off[i] = exp(noise * noise_normal(random));
        on[i] = TRUE_RATIO * exp(world->between * own + noise * noise_normal(random));
    }

    struct estimator total =
        stats_estimate(&(struct contrast){(struct term[]){{on, 1}, {off, -1}}, 2}, BLOCKS).total;
    return figure_of(exp(total.value), total.error);
}

static double coverage(const struct world *world, size_t host_count)
{
    struct random random = random_stream(1, host_count);
    size_t covered = 0;

    for (size_t fleet = 0; fleet < FLEETS; fleet++) {
        struct host_figure hosts[MOST_HOSTS];

        for (size_t i = 0; i < host_count; i++)
            hosts[i] = measure_host(world, &random);

        struct interval cost = pool_ratios(hosts, host_count, BETTER_LOWER).cost;
        covered += cost.low <= TRUE_RATIO - 1 && TRUE_RATIO - 1 <= cost.high;
    }
    return (double)covered / FLEETS;
}

TEST(the_interval_covers_the_groups_true_cost)
{
    /* 95% less three standard errors of the simulation. Student's t is known to miss with skew. */
    static const struct world worlds[] = {
        {"hosts alike", 0, 0.03, false, 0.94},
        {"hosts differ as much as samples", 0.03, 0.03, false, 0.94},
        {"hosts differ, samples hardly", 0.03, 0.001, false, 0.94},
        {"a few hosts pay far more", 0.03, 0.001, true, 0.86},
    };
    static const size_t sizes[] = {2, 3, 10, MOST_HOSTS};

    for (const struct world *world = worlds; world < worlds + COUNT(worlds); world++) {
        for (size_t i = 0; i < COUNT(sizes); i++) {
            double share = coverage(world, sizes[i]);

            print_message("# %s, %zu hosts: %.1f%%\n", world->name, sizes[i], 100 * share);
            assert_that(share >= world->least_coverage, "the interval is too narrow");
            assert_that(sizes[i] < MOST_HOSTS || share <= 0.98, "the interval is too wide");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_is_students_on_the_hosts_log_ratios),
        cmocka_unit_test(one_host_gives_no_interval_however_well_it_was_measured),
        cmocka_unit_test(noisy_or_coarse_hosts_that_happen_to_agree_are_not_called_the_same),
        cmocka_unit_test(more_hosts_do_not_narrow_an_estimates_own_range),
        cmocka_unit_test(the_interval_covers_the_groups_true_cost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
