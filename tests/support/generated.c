#include "support/generated.h"

#include "base/text.h"
#include "plan/build.h"
#include "support/check.h"
#include "support/fake_venue.h"
#include "support/imported.h"
#include "support/noise.h"

#define PICK(random, ...) \
    ((const double[]){__VA_ARGS__}[random_below(random, COUNT(((const double[]){__VA_ARGS__})))])

static struct world {
    struct random random;
    double costs[3]; /* of the first factor, of the second, and of both beyond those */
    double noise;
    double stall_share;
    double slow_share;
    double tail_share;
    double carry_over;
    bool fails;
    bool was_off;
} world;

static void invent_world(uint64_t seed)
{
    struct random *random = &world.random;

    *random = random_stream(seed, 1);
    for (size_t i = 0; i < COUNT(world.costs); i++)
        world.costs[i] = PICK(random, 0, 0, 0, 0.005, 0.02, 0.05, -0.05, 0.3, 2);
    world.noise = PICK(random, 0, 0.002, 0.02, 0.02, 0.05, 0.1, 0.4);
    world.stall_share = PICK(random, 0, 0, 0, 0.03);
    world.slow_share = PICK(random, 0, 0, 0, 0.5);
    world.tail_share = PICK(random, 0, 0, 0, 0.1);
    world.carry_over = PICK(random, 0, 0, 0, 0, 0.1);
    world.fails = !random_below(random, 12);
    world.was_off = false;
}

static double time_of(bool first, bool second, double size)
{
    struct random *random = &world.random;
    double time = 0.05 * size * (1 + world.costs[0] * first) * (1 + world.costs[1] * second) *
                  (1 + world.costs[2] * (first && second)) * (1 - world.carry_over * world.was_off);

    world.was_off = !first;
    time *= noise_uniform(random) < world.stall_share ? PICK(random, 10, 500) : 1;
    time *= noise_uniform(random) < world.slow_share ? 1.3 : 1;
    time *= first && noise_uniform(random) < world.tail_share ? 2 : 1;
    return time * exp(world.noise * noise_normal(random));
}

static double sample(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    bool first = fake_has_argument(job, "ssbd=on");
    double time = time_of(first, fake_has_argument(job, "ib=on") || fake_has_argument(job, "x=c"),
                          fake_has_argument(job, "p=2") ? 3 : 1);

    (void)boot_params;
    buffer_format(&outcome->streams[STREAM_OUT].head, "tps=%.4f errors=%d\n", 100 / time,
                  world.fails && first);
    return time;
}

static struct writer *generate_run(struct random *design)
{
    const char *axes[4] = {"ssbd"};
    size_t count = 1;
    struct error err = {0};

    if (random_below(design, 2))
        axes[count++] = random_below(design, 2) ? "ib" : "x=a,b,c";
    if (!random_below(design, 3))
        axes[count++] = "?p=1,2";

    struct plan *plan = fake_plan(axes, false, (size_t)PICK(design, 0, 1, 3, 10, 10, 25, 25, 40));
    if (random_below(design, 2))
        assert_true(plan_add_metric(plan, "tps=tps=(\\S+)", BETTER_HIGHER, &err) &&
                    plan_add_metric(plan, "errors=errors=(\\S+)", BETTER_LOWER, &err));
    /* The fake's samples take no time, so an adaptive run ends by a coarse precision. */
    plan->rule.precision = 1;
    plan->seed = random_below(&world.random, 1000);
    fake.sample = sample;

    struct writer *writer = fake_run(plan, &err);
    assert_that(!err.kind, "%s", err.message);
    return writer;
}

static struct writer *generate_import(struct random *design)
{
    bool is_paired = random_below(design, 2);
    bool is_rate = random_below(design, 2);
    size_t cells = (size_t)PICK(design, 2, 2, 3, 4, 4);
    size_t sizes = 1 + random_below(design, 2);
    size_t blocks = (size_t)PICK(design, 1, 4, 10, 25, 40);
    SCOPED(buffer) csv = {0};

    buffer_format(&csv, "p,%spti,%sv\n", is_paired ? "block," : "", cells > 2 ? "ibrs," : "");
    for (size_t row = 0; row < blocks * sizes * cells; row++) {
        size_t cell = row % cells;
        size_t size = 1 + row / cells % sizes;
        size_t block = row / cells / sizes;
        double time = time_of(cell & 1, cell & 2, (double)size);

        if (!is_paired && block > 2 && !random_below(&world.random, 4))
            continue;
        buffer_format(&csv, "%zu,", size);
        if (is_paired)
            buffer_format(&csv, "%zu,", block);
        buffer_format(&csv, "%s,%s%.6f\n", cell & 1 ? "on" : "off",
                      cells == 2 ? ""
                      : cell & 2 ? "on,"
                                 : "off,",
                      is_rate ? 100 / time : 1000 * time);
    }

    struct imported imported = imported_from(csv.data, is_rate ? BETTER_HIGHER : BETTER_LOWER);
    assert_that(imported.report, "%s", imported.err.message);
    report_free(imported.report);
    return imported.writer;
}

struct writer *generated_result(uint64_t design, uint64_t seed)
{
    struct random random = random_stream(design, 0);

    invent_world(seed);

    struct writer *writer =
        random_below(&random, 2) ? generate_run(&random) : generate_import(&random);
    struct result *result = writer->result;
    if (result->plan->cell_count > 2 && !random_below(&world.random, 6))
        result->cells[random_below(&world.random, result->plan->cell_count)].skipped =
            xstrdup("left out");
    if (!random_below(&world.random, 4))
        result->plan->gate = (struct gate_plan){GATE_FAIL_ABOVE, PICK(&world.random, 0, 0.03, 0.5)};
    result->unit_changed[result->plan->headline] = !random_below(&world.random, 30);
    return writer;
}
