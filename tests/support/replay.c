#include "support/replay.h"

#include "base/file.h"
#include "plan/plan.h"
#include "support/check.h"
#include "support/noise.h"

#define SAMPLES_PER_BOOT 10
#define BOOT_S 5
/* About what a sample of any trace takes. */
#define USUAL_S 0.01

const char *const trace_names[TRACE_COUNT] = {"cpu-quiet", "cpu-busy", "syscall-quiet",
                                              "fork-busy"};

void trace_load(const char *name, struct trace *trace)
{
    OWNED_MEMORY char *path = xformat("tests/support/traces/%s.txt", name);
    SCOPED(buffer) text = {0};

    assert_that(file_read(path, 1 << 20, &text), "cannot read %s", path);
    for (char *at = text.data, *end; strtod(at, &end) > 0; at = end)
        *APPEND(trace->seconds, trace->count) = strtod(at, NULL);
    assert_that(trace->count >= 1000, "%s is too short", path);
}

void trace_clear(struct trace *trace)
{
    free(trace->seconds);
}

struct replay replay_for(const struct trace *trace, struct scenario scenario, uint64_t seed)
{
    struct replay replay = {trace, scenario, random_stream(seed, trace->count), 0, false, 0};

    replay.at = random_below(&replay.random, trace->count);
    return replay;
}

static bool happens(struct replay *replay, double share)
{
    return share && noise_uniform(&replay->random) < share;
}

/* What strikes either cell alike. */
static double disturbance(struct replay *replay)
{
    const struct scenario *scenario = &replay->scenario;
    double factor = replay->follows_first ? 1 - scenario->carry_over : 1;

    factor *= happens(replay, scenario->stall_share) ? scenario->stall_factor : 1;
    factor *= happens(replay, scenario->slow_share) ? 1.3 : 1;
    if (scenario->pareto)
        factor *= pow(noise_uniform(&replay->random), -1 / scenario->pareto);
    if (scenario->lognormal)
        factor *= exp(scenario->lognormal * noise_normal(&replay->random));
    return factor;
}

double replay_draw(struct replay *replay, bool treated)
{
    const struct scenario *scenario = &replay->scenario;
    size_t samples = scenario->boot_spread ? SAMPLES_PER_BOOT : 1;
    double sum = 0;

    if (scenario->is_shuffled)
        replay->at = random_below(&replay->random, replay->trace->count);
    for (size_t i = 0; i < samples; i++)
        sum += scenario->is_quiet ? USUAL_S * exp(0.003 * noise_normal(&replay->random))
                                  : replay->trace->seconds[replay->at++ % replay->trace->count];
    if (treated)
        sum *=
            (1 + scenario->cost) * (noise_uniform(&replay->random) < scenario->tail_share ? 2 : 1);
    sum *= disturbance(replay);
    replay->follows_first = !treated;
    replay->elapsed_s += sum * (scenario->sample_s ? scenario->sample_s / USUAL_S : 1) +
                         (scenario->boot_spread ? BOOT_S : 0);
    if (scenario->boot_spread)
        sum *= exp(scenario->boot_spread * noise_normal(&replay->random));
    return sum / (double)samples;
}

static void run_to_end(struct replay *replay, struct replayed *run)
{
    struct contrast contrast = {(struct term[]){{run->values[1], 1}, {run->values[0], -1}}, 2};

    run->stop = STOP_NOT_YET;
    while (run->stop == STOP_NOT_YET && run->blocks < REPLAY_MOST_BLOCKS) {
        size_t order[] = {0, 1};

        random_shuffle(&replay->random, order, 2);
        for (size_t i = 0; i < 2; i++) {
            run->values[order[i]][run->blocks] = replay_draw(replay, order[i] == 1);
            run->turns[2 * run->blocks + i] = (struct turn){order[i], run->blocks};
        }
        run->stop = stats_stop(&run->rule, &contrast, 1, ++run->blocks, replay->elapsed_s);
    }
}

void replay_run(struct replay *replay, struct replayed *run)
{
    OWNED(plan) *defaults = plan_new();

    run->rule = defaults->rule;
    run->rule.unit = replay->scenario.boot_spread ? UNIT_BOOT : UNIT_PROCESS;
    run->rule.budget_s = replay->scenario.budget_s ?: run->rule.budget_s;
    run->rule.runs = replay->scenario.runs;
    run->rule.is_extendable = replay->scenario.is_extendable;
    run->blocks = run->extensions = 0;
    replay->elapsed_s = 0;
    run_to_end(replay, run);
}

void replay_extend(struct replay *replay, struct replayed *run, struct extension more)
{
    run->rule = stats_extend(run->rule, more, run->blocks, replay->elapsed_s);
    run->extensions++;
    run_to_end(replay, run);
}

struct finding replay_judge(const struct replayed *run)
{
    struct contrast contrast = {(struct term[]){{run->values[1], 1}, {run->values[0], -1}}, 2};
    struct estimate estimate = stats_estimate_against(&contrast, run->blocks, run->values[0]);
    struct judging judging = {
        .unit = run->rule.unit,
        .stop = run->stop,
        .is_extendable = run->rule.is_extendable,
        .extensions = run->extensions,
    };

    return (struct finding){estimate, stats_judge(&estimate, &judging)};
}

struct carry_over replay_carry_over(const struct replayed *run)
{
    return stats_carry_over(&(struct sequence){(const double *[]){run->values[0], run->values[1]},
                                               2, run->blocks, run->turns, 2 * run->blocks});
}
