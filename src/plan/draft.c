#include "plan/draft.h"

#include <sched.h>
#include <stdlib.h>

#include "base/cpus.h"
#include "base/parse.h"
#include "base/text.h"
#include "plan/build.h"
#include "plan/variables.h"
#include "reader/tools/tools.h"

/* Every JSON reader holds whole numbers up to this exactly. */
#define LARGEST_SEED ((UINT64_C(1) << 53) - 1)

enum {
    VARY,
    PARAM,
    METRIC,
    RATE,
    DECIMAL,
    READ,
    HEADLINE,
    SETUP,
    PREPARE,
    CLEANUP,
    SERVICE,
    READY,
    SERVICE_CPUS,
    SERVICE_TIMEOUT,
    DROP_CACHES,
    ENV,
    INPUT,
    OUTPUT,
    OK_STATUS,
    RUNS,
    PRECISION,
    BUDGET,
    WARMUP,
    TIMEOUT,
    SEED,
    CPUS,
    PROFILE,
    TITLE,
};

static const struct option_row rows[] = {
    {"--vary", "F[=a,b,...]", VARY,
     "compare the levels of a factor, such as a mitigation (default off,on). The first is the "
     "baseline, and {F} in the command or a hook is replaced by the level"},
    {"--param", "P=a,b,...", PARAM, "repeat the comparison for each value, which replaces {P}"},
    {"--metric", "NAME=REGEX", METRIC,
     "take a number from the command's output: the first group of the regex's last match. Lower is "
     "better"},
    {"--rate", "NAME=REGEX", RATE, "like --metric, but higher is better"},
    {"--decimal", "point|comma", DECIMAL,
     "the decimal mark in what --metric and --rate read, for numbers such as 1,234"},
    {"--read", "TOOL", READ,
     "take the metrics from this tool's output; 'spectax read' lists the tools"},
    {"--headline", "NAME", HEADLINE,
     "the main metric (default: the first one given, else the tool's, else wall time)"},
    {"--setup", "CMD", SETUP, "run this shell command on the host at the start"},
    {"--prepare", "CMD", PREPARE,
     "run this shell command before each sample, in the guest if there is one"},
    {"--cleanup", "CMD", CLEANUP, "run this shell command on the host at the end"},
    {"--service", "CMD", SERVICE,
     "a shell command for a server that stays in the foreground. It runs with the levels under "
     "test and is restarted in every round; {port} is a free port and {dir} a scratch directory"},
    {"--ready", "CMD", READY,
     "a shell command that succeeds once the server is ready (default: wait until it listens on "
     "{port})"},
    {"--service-cpus", "LIST", SERVICE_CPUS, "run the server on these CPUs"},
    {"--service-timeout", "T", SERVICE_TIMEOUT,
     "how long the server may take to start (default 30s) and to stop (10s)"},
    {"--drop-caches", NULL, DROP_CACHES,
     "empty the page cache before each sample: all of it in a guest or with --change-system, else "
     "of {dir} and the files that the command names"},
    {"--env", "NAME=VALUE", ENV,
     "set a variable for the command, the server and the hooks; {F} in the value is replaced"},
    {"--input", "FILE", INPUT, "the command's stdin (default /dev/null)"},
    {"--output", "WHERE", OUTPUT, "the command's stdout: pipe (default), null or inherit"},
    {"--ok-status", "LIST", OK_STATUS, "exit statuses that mean success (default 0)"},
    {"--runs", "N", RUNS, "run exactly N rounds; a round runs every configuration once"},
    {"--precision", "P%", PRECISION,
     "without --runs, stop once the intervals are this narrow (default 1%)"},
    {"--budget", "T", BUDGET,
     "without --runs, stop after this long (default 60s), but not before 3 rounds"},
    {"--warmup", "N", WARMUP,
     "unrecorded runs of each configuration, at the start and after each boot or server start "
     "(default 1)"},
    {"--timeout", "T", TIMEOUT, "fail when a sample takes longer, as in 0.5s or 2m"},
    {"--seed", "N", SEED, "the seed for the random order of the samples (default: random)"},
    {"--cpus", "LIST", CPUS, "run the samples, or QEMU, on these CPUs, as in 0,2-3"},
    {"--profile", NULL, PROFILE,
     "profile each configuration, and show the functions whose share of the time changed most"},
    {"--title", "TEXT", TITLE, "a name for the study, shown in reports and by 'spectax list'"},
    {0},
};

static bool read_count(const char *text, uint64_t least, size_t *count, struct error *err)
{
    uint64_t value;

    if (!parse_whole(text, least, PLAN_MOST_RUNS, &value, err))
        return false;
    *count = (size_t)value;
    return true;
}

static bool read_precision(const char *text, double *precision, struct error *err)
{
    return parse_percent(text, precision, err) &&
           ((*precision > 0 && *precision <= 1) ||
            fail(err, ERROR_USAGE, "'%s' must be above 0%% and at most 100%%", text));
}

static bool set_variable(struct draft *draft, const char *assignment, struct error *err)
{
    struct strlist *variables = &draft->plan->environment;
    /* A recipe is read last, and gives way to the file that builds on it too. */
    size_t fixed = draft->plan->recipe ? variables->count : draft->fixed_variables;

    if (!variables_check_one(assignment, err))
        return false;
    if (variables_find(variables, assignment) >= fixed)
        variables_set(variables, xstrdup(assignment));
    return true;
}

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct draft *draft = target;
    struct plan *plan = draft->plan;

    switch (key) {
    case VARY:
    case PARAM:
        return plan_add_axis(plan, value, key == VARY, err);
    case METRIC:
    case RATE:
        return plan_add_metric(plan, value, key == RATE ? BETTER_HIGHER : BETTER_LOWER, err);
    case SETUP:
    case PREPARE:
    case CLEANUP:
        strlist_add(key == SETUP     ? &plan->setup
                    : key == PREPARE ? &plan->prepare
                                     : &plan->cleanup,
                    value);
        return true;
    case DECIMAL:
        plan->decimal = number_style_of_mark(value);
        return parse_choice(LIST("point", "comma"), value, err);
    case ENV:
        return set_variable(draft, value, err);
    case TITLE:
        memory_replace(&plan->title, xstrdup(value));
        return true;
    case READ:
        memory_replace(&plan->reader, xstrdup(value));
        return tool_reader_find(value, err) != NULL;
    case HEADLINE:
        memory_replace(&draft->headline, xstrdup(value));
        return true;
    case SERVICE:
    case READY:
        memory_replace(key == SERVICE ? &plan->service.script : &plan->service.ready,
                       xstrdup(value));
        return true;
    case SERVICE_CPUS:
        memory_replace(&plan->service.cpus, xstrdup(value));
        return parse_ranges(value, (bool[CPU_SETSIZE]){false}, CPU_SETSIZE, err);
    case SERVICE_TIMEOUT:
        return parse_duration(value, &plan->service.timeout_s, err);
    case DROP_CACHES:
        plan->drop_caches = true;
        return true;
    case PROFILE:
        plan->observe = OBSERVE_PROFILE;
        return true;
    case INPUT:
        memory_replace(&plan->input, xstrdup(value));
        return true;
    case OUTPUT:
        plan->output = (enum output)text_index(plan_output_names, value);
        return parse_choice(plan_output_names, value, err);
    case OK_STATUS:
        memset(plan->ok_status, 0, sizeof(plan->ok_status));
        return parse_ranges(value, plan->ok_status, EXIT_STATUSES, err);
    case RUNS:
        return read_count(value, 1, &plan->rule.runs, err);
    case PRECISION:
        draft->has_limit = true;
        return read_precision(value, &plan->rule.precision, err);
    case BUDGET:
        draft->has_limit = draft->has_budget = true;
        return parse_duration(value, &plan->rule.budget_s, err);
    case WARMUP:
        draft->has_warmup = true;
        return read_count(value, 0, &plan->warmup, err);
    case TIMEOUT:
        return parse_duration(value, &plan->timeout_s, err);
    case SEED:
        draft->has_seed = true;
        return parse_whole(value, 0, LARGEST_SEED, &plan->seed, err);
    case CPUS:
        memory_replace(&plan->cpus, xstrdup(value));
        return cpus_check(value, err);
    default:
        return true;
    }
}

const struct option_table draft_options = {rows, apply};

void draft_clear(struct draft *draft)
{
    plan_free(draft->plan);
    free(draft->headline);
}
