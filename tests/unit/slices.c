/* The scheduler of slices, on simulated guests that share one CPU of changing speed. */
#include "plan/slices.h"
#include "base/clock.h"
#include "base/text.h"
#include "plan/build.h"
#include "report/report.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"
#include "support/noise.h"

#define STEP_S 0.001
/* What a turn loses to cold caches. */
#define COLD_S 0.001

static struct {
    struct random random;
    double now_s;
    double speed;
    double cost; /* of pti=on */
    bool clocks_run_on;
    const char *dies; /* the boot words of a guest that dies in its third turn */
    size_t up;
    size_t most_up;
    const char *last_argument;
    size_t unfinished;
    size_t mismatches; /* samples that ran beside one with another parameter */
} world;

struct guest {
    const char *words;
    double left_s;
    double own_s;
    double start_s;
    size_t turns;
    bool is_down;
};

static struct venue *open_beside(struct venue *first, const struct plan *plan)
{
    (void)first;
    (void)plan;
    return xcalloc(1, sizeof(struct guest));
}

static struct venue *open_first(const struct plan *plan, const struct progress *progress,
                                struct error *err)
{
    (void)progress;
    (void)err;
    return open_beside(NULL, plan);
}

static bool boot(struct venue *venue, const struct boot *wanted, struct error *err)
{
    (void)err;
    *(struct guest *)venue = (struct guest){.words = wanted->words};
    fake.booted_with = wanted->words;
    world.most_up = ++world.up > world.most_up ? world.up : world.most_up;
    return true;
}

static void begin(struct guest *guest, const struct job *job)
{
    guest->left_s = 0.5 * (text_has_word(guest->words, "pti=on") ? 1 + world.cost : 1);
    guest->own_s = 0;
    guest->start_s = world.now_s;
    if (world.unfinished++ && !text_equal(world.last_argument, job->argv.items[1]))
        world.mismatches++;
    world.last_argument = job->argv.items[1];
}

/* The speed jumps about twice a second. Returns whether the job has ended. */
static bool work(struct guest *guest, double length_s, struct outcome *outcome)
{
    for (double end_s = world.now_s + length_s; world.now_s < end_s && guest->left_s > 0;) {
        if (noise_uniform(&world.random) < 2 * STEP_S)
            world.speed = 0.6 + 0.4 * noise_uniform(&world.random);

        double step_s = fmin(STEP_S, guest->left_s / world.speed + 1e-12);
        guest->left_s -= step_s * world.speed;
        guest->own_s += step_s;
        world.now_s += step_s;
    }
    outcome->facts.wall_ns =
        llround((world.clocks_run_on ? world.now_s - guest->start_s : guest->own_s) * NS_PER_S);
    world.unfinished -= guest->left_s <= 0;
    return guest->left_s <= 0;
}

static size_t run(struct venue *venue, const struct job *jobs, size_t count,
                  struct outcome *outcomes, struct error *err)
{
    (void)count;
    (void)err;
    begin((struct guest *)venue, jobs);
    return work((struct guest *)venue, INFINITY, outcomes);
}

static bool take_turn(struct venue *venue, struct job_turn *turn, struct outcome *outcome,
                      struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    double start_s = world.now_s;

    if (turn->job)
        begin(guest, turn->job);
    guest->is_down = ++guest->turns == 3 && text_equal(guest->words, world.dies ?: "");
    if (guest->is_down) {
        world.unfinished--;
        return error_set(err, ERROR_FAILED, "the guest's kernel panicked"), false;
    }
    guest->left_s += COLD_S;
    turn->has_ended = work(guest, clock_seconds(turn->request.length_ns), outcome);
    turn->took_ns = llround((world.now_s - start_s) * NS_PER_S);
    return true;
}

static bool is_down(const struct venue *venue)
{
    return ((const struct guest *)venue)->is_down;
}

static void leave(struct venue *venue)
{
    world.up -= ((struct guest *)venue)->words != NULL;
    ((struct guest *)venue)->words = NULL;
}

static void close_guest(struct venue *venue)
{
    free(venue);
}

static struct writer *study(const char *const *axes, bool slices, size_t runs, uint64_t seed)
{
    OWNED(plan) *plan = fake_plan(axes, true, runs);
    OWNED_JSON json_t *machine = json_object();
    const struct venue_ops ops = {
        .open = open_first,
        .open_beside = open_beside,
        .boot = boot,
        .enter = fake_venue.enter,
        .run = run,
        .take_turn = take_turn,
        .is_down = is_down,
        .leave = leave,
        .close = close_guest,
    };
    struct error err = {0};

    plan->seed = seed;
    plan->slices.is_forbidden = !slices;
    plan->guest.memory_mib = 16;
    world.random = random_stream(seed, 0);
    world.speed = 1;
    assert_that(plan_complete(plan, fake_site(plan), NULL, &err), "%s", err.message);

    struct writer *writer = writer_in_memory(plan, machine, &err);
    assert_that(runner_resume(writer, fake_site(plan), &ops, &progress_silent, &err), "%s",
                err.message);
    assert_int_equal(world.up, 0);
    return writer;
}

static struct judgement judge_pti(bool slices, size_t runs, uint64_t seed)
{
    OWNED(writer) *writer = study(LIST("pti"), slices, runs, seed);
    OWNED(report) *report = report_new(writer->result);

    return *report_judgement(report, 0);
}

static int reset(void **state)
{
    (void)state;
    memset(&world, 0, sizeof(world));
    return 0;
}

TEST(slices_narrow_the_interval_and_cold_caches_do_not_dilute_the_cost)
{
    world.cost = 1;

    struct judgement sliced = judge_pti(true, 40, 1);
    struct judgement whole = judge_pti(false, 40, 1);
    /* With longer turns for the longer job, it would be 1.95. */
    assert_near(sliced.ratio.value, 2, 0.015);
    assert_that(3 * sliced.error < whole.error, "%g against %g", sliced.error, whole.error);
}

TEST(false_alarms_stay_at_five_percent)
{
    unsigned tries = test_rounds(100);
    unsigned alarms = 0;

    for (unsigned seed = 0; seed < tries; seed++)
        alarms += stats_is_sure(judge_pti(true, 4, seed).verdict);
    /* Two standard errors above the rate. */
    assert_that(alarms <= 0.05 * tries + 2 * sqrt(0.05 * 0.95 * tries), "%u in %u", alarms, tries);
}

TEST(guests_are_at_the_same_parameter_at_the_same_time)
{
    OWNED(writer) *writer = study(LIST("?n=1,2,3,4", "pti"), true, 5, 1);

    assert_int_equal(world.most_up, 2);
    assert_int_equal(world.mismatches, 0);
    assert_int_equal(writer->result->cells[7].units, 5);
}

TEST(many_guests_run_in_even_groups)
{
    OWNED(writer) *writer = study(LIST("cmdline=a,b,c,d,e,f,g,h,i"), true, 2, 1);

    assert_int_equal(world.most_up, 5);
    assert_int_equal(writer->result->cells[8].units, 2);
}

TEST(a_clock_that_keeps_running_ends_the_slices_and_spoils_no_sample)
{
    world.clocks_run_on = true;

    OWNED(writer) *writer = study(LIST("pti"), true, 3, 1);
    assert_true(warnings_has(&writer->result->warnings, "slices-dropped"));
    for (size_t i = 0; i < writer->result->sample_count; i++)
        assert_true(result_sample_value(writer->result, &writer->result->samples[i], 0) < 0.85);
}

TEST(a_guest_that_dies_in_its_turn_is_skipped_and_the_others_finish)
{
    world.dies = "b";

    OWNED(writer) *writer = study(LIST("cmdline=a,b,c"), true, 2, 1);
    assert_contains(writer->result->cells[1].skipped ?: "", "panicked");
    assert_int_equal(writer->result->cells[0].units + writer->result->cells[2].units, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(slices_narrow_the_interval_and_cold_caches_do_not_dilute_the_cost,
                               reset),
        cmocka_unit_test_setup(false_alarms_stay_at_five_percent, reset),
        cmocka_unit_test_setup(guests_are_at_the_same_parameter_at_the_same_time, reset),
        cmocka_unit_test_setup(many_guests_run_in_even_groups, reset),
        cmocka_unit_test_setup(a_clock_that_keeps_running_ends_the_slices_and_spoils_no_sample,
                               reset),
        cmocka_unit_test_setup(a_guest_that_dies_in_its_turn_is_skipped_and_the_others_finish,
                               reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
