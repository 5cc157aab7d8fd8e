/* Experiments on recorded timings, decided by the product's own stopping rule and estimators. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "stats/carry_over.h"
#include "stats/verdict.h"

#define REPLAYS 2000
/* Beyond this a trace would repeat itself. */
#define REPLAY_MOST_BLOCKS 1000
#define TRACE_COUNT 4

extern const char *const trace_names[TRACE_COUNT];

struct trace {
    double *seconds;
    size_t count;
};

/* What is planted in a trace. Zero plants nothing. */
struct scenario {
    double cost;        /* on every sample of the second cell */
    double tail_share;  /* of its samples take twice as long */
    double boot_spread; /* above zero, each value is a boot of its own */
    double stall_share; /* of all samples take `stall_factor` times as long */
    double stall_factor;
    double slow_share; /* of all samples take 30% longer, which makes two clusters */
    double pareto;     /* every sample is multiplied by a Pareto variate with this index */
    double lognormal;  /* or by a log-normal one with this deviation */
    double carry_over; /* a sample that follows the first cell is this much quicker */
    bool is_quiet;     /* noise of 0.3% in place of the trace's */
    bool is_shuffled;  /* the trace is drawn from at random, which takes its drift out */
    bool is_extendable;
    double sample_s; /* what a usual sample takes of the budget, if not its recorded time */
    double budget_s;
    size_t runs;
};

struct replay {
    const struct trace *trace;
    struct scenario scenario;
    struct random random;
    size_t at;
    bool follows_first;
    double elapsed_s;
};

struct replayed {
    double values[2][REPLAY_MOST_BLOCKS];
    struct turn turns[2 * REPLAY_MOST_BLOCKS];
    size_t blocks;
    struct stopping_rule rule;
    size_t extensions;
    enum stop stop;
};

void trace_load(const char *name, struct trace *trace);
void trace_clear(struct trace *trace);

struct replay replay_for(const struct trace *trace, struct scenario scenario, uint64_t seed);
double replay_draw(struct replay *replay, bool treated);
/* Two cells in shuffled blocks, until the default rule or the scenario's stops them. */
void replay_run(struct replay *replay, struct replayed *run);
/* Goes on as `resume --more` would. */
void replay_extend(struct replay *replay, struct replayed *run, struct extension more);
/* Of the second cell against the first. */
struct finding replay_judge(const struct replayed *run);
struct carry_over replay_carry_over(const struct replayed *run);
