#include "cli/options.h"

#include "base/cpus.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/console.h"
#include "plan/build.h"
#include "status/audit.h"

#define MOST_RUNS 100000000
/* Every JSON reader holds whole numbers up to this exactly. */
#define LARGEST_SEED ((UINT64_C(1) << 53) - 1)

enum key {
    VARY,
    PARAM,
    METRIC,
    RATE,
    HEADLINE,
    SETUP,
    PREPARE,
    CLEANUP,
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
    GUEST,
    KERNEL,
    ACCEL,
    GUEST_CPU,
    STAGE,
    DRY_RUN,
    FAIL_ABOVE,
    FORMAT,
    OUTPUT_PATH,
    THREAT,
    REQUIRE,
    PROCESS,
    PROCESSES,
    STATUS_FORMAT,
    JSON,
    HELP,
};

static const struct option {
    const char *name;
    const char *argument; /* NULL: it takes none */
    enum key key;
    unsigned group;
    const char *help;
} options[] = {
    {"--vary", "F[=a,b,...]", VARY, FOR_RUN,
     "compare a factor's levels (default off,on); the first is the baseline, and {F} stands for "
     "the level in the command and hooks"},
    {"--param", "P=a,b,...", PARAM, FOR_RUN, "repeat the comparison for each value; {P} likewise"},
    {"--metric", "NAME=REGEX", METRIC, FOR_RUN,
     "a number from the output, lower is better: the first group of the last match"},
    {"--rate", "NAME=REGEX", RATE, FOR_RUN, "the same, higher is better"},
    {"--headline", "NAME", HEADLINE, FOR_RUN,
     "the metric that decides (default: the first given, else wall)"},
    {"--setup", "CMD", SETUP, FOR_RUN, "a shell hook on the host, at the start"},
    {"--prepare", "CMD", PREPARE, FOR_RUN,
     "a shell hook before each sample, where the sample runs"},
    {"--cleanup", "CMD", CLEANUP, FOR_RUN, "a shell hook on the host, at the end"},
    {"--input", "FILE", INPUT, FOR_RUN, "the command's stdin (default /dev/null)"},
    {"--output", "WHERE", OUTPUT, FOR_RUN, "its stdout: pipe (default), null or inherit"},
    {"--ok-status", "LIST", OK_STATUS, FOR_RUN, "exit statuses that mean success (default 0)"},
    {"--runs", "N", RUNS, FOR_RUN, "exactly N blocks; a block runs every cell once"},
    {"--precision", "P%", PRECISION, FOR_RUN,
     "else stop once intervals are this narrow (default 1%)"},
    {"--budget", "T", BUDGET, FOR_RUN, "or after this long (default 60s), but not before 3 blocks"},
    {"--warmup", "N", WARMUP, FOR_RUN,
     "unrecorded runs of each cell first, and in each boot (default 1)"},
    {"--timeout", "T", TIMEOUT, FOR_RUN, "fail when a sample takes longer, as in 0.5s or 2m"},
    {"--seed", "N", SEED, FOR_RUN, "for the order of the cells (default: random)"},
    {"--cpus", "LIST", CPUS, FOR_RUN, "run the samples, or QEMU, on these CPUs, as in 0,2-3"},
    {"--guest", NULL, GUEST, FOR_GUEST, "use throw-away QEMU guests that see this machine's files"},
    {"--kernel", "K", KERNEL, FOR_GUEST, "an image with its modules, a .deb, or debian:PACKAGE"},
    {"--accel", "HOW", ACCEL, FOR_GUEST, "auto (default), kvm, or tcg to emulate"},
    {"--guest-cpu", "MODEL", GUEST_CPU, FOR_GUEST,
     "QEMU's CPU (default: host, or Haswell emulated)"},
    {"--stage", "DIR", STAGE, FOR_RUN, "copy a folder to a guest disk, at the same path"},
    {"--dry-run", NULL, DRY_RUN, FOR_RUN, "print the plan and its length, and run nothing"},
    {"--fail-above", "P%", FAIL_ABOVE, FOR_RUN, "exit 4 when a headline cost is surely above P"},
    {"-o", "RESULT", OUTPUT_PATH, FOR_RUN,
     "the result file (default: under $XDG_STATE_HOME/spectax)"},
    {"--format", "FORMAT", FORMAT, FOR_REPORT, "text (default) or json"},
    {"-o", "FILE", OUTPUT_PATH, FOR_REPORT, "write the report to a file"},
    {"--threat", "KIND", THREAT, FOR_STATUS,
     "judge the state for single-tenant, multi-user, containers or hypervisor, or for a list of "
     "user_kernel, user_user, guest_host, guest_guest and cross_thread"},
    {"--require", "all|NAME,...", REQUIRE, FOR_STATUS, "exit 4 when one is vulnerable or unknown"},
    {"-p", "PID", PROCESS, FOR_STATUS, "one process's speculation state"},
    {"--processes", NULL, PROCESSES, FOR_STATUS, "those that run with SSBD or STIBP on, and why"},
    {"--format", "FORMAT", STATUS_FORMAT, FOR_STATUS,
     "text (default), json, markdown, csv or prometheus"},
    {"--json", NULL, JSON, FOR_ALL, "print one JSON document"},
    {"--help", NULL, HELP, FOR_ALL, "print this help"},
};

static bool choose(const char *const *names, const char *text, int *choice, struct error *err)
{
    if (!parse_choice(names, text, err))
        return false;
    *choice = text_index(names, text);
    return true;
}

static bool read_count(const char *text, uint64_t least, size_t *count, struct error *err)
{
    uint64_t value;

    if (!parse_whole(text, least, MOST_RUNS, &value, err))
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

static bool apply_to_plan(struct plan *plan, enum key key, const char *value, struct error *err)
{
    int choice = 0;
    bool valid = true;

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
    case INPUT:
        memory_replace(&plan->input, xstrdup(value));
        return true;
    case OUTPUT:
        valid = choose(plan_output_names, value, &choice, err);
        plan->output = (enum output)choice;
        return valid;
    case OK_STATUS:
        memset(plan->ok_status, 0, sizeof(plan->ok_status));
        return parse_ranges(value, plan->ok_status, EXIT_STATUSES, err);
    case RUNS:
        return read_count(value, 1, &plan->rule.runs, err);
    case PRECISION:
        return read_precision(value, &plan->rule.precision, err);
    case BUDGET:
        return parse_duration(value, &plan->rule.budget_s, err);
    case WARMUP:
        return read_count(value, 0, &plan->warmup, err);
    case TIMEOUT:
        return parse_duration(value, &plan->timeout_s, err);
    case SEED:
        return parse_whole(value, 0, LARGEST_SEED, &plan->seed, err);
    case CPUS:
        memory_replace(&plan->cpus, xstrdup(value));
        return cpus_check(value, err);
    case FAIL_ABOVE:
        return parse_percent(value, &plan->fail_above, err) &&
               (plan->fail_above < 1e6 || fail(err, ERROR_USAGE, "'%s' is too large", value));
    case GUEST:
        plan->guest.enabled = true;
        return true;
    case KERNEL:
    case GUEST_CPU:
        memory_replace(key == KERNEL ? &plan->guest.kernel : &plan->guest.cpu, xstrdup(value));
        return true;
    case ACCEL:
        valid = choose(plan_accel_names, value, &choice, err);
        plan->guest.accel = (enum accel)choice;
        return valid;
    case STAGE:
        strlist_add(&plan->guest.stages, value);
        return true;
    default:
        return true;
    }
}

static bool apply_to_status(struct status_request *status, enum key key, const char *value,
                            struct error *err)
{
    switch (key) {
    case THREAT:
        if (status->threat.name)
            return fail(err, ERROR_USAGE, "give it once, with commas between its parts");
        return catalog_parse_deployment(value, &status->threat, err);
    case REQUIRE:
        return audit_parse_required(value, &status->required, err);
    case PROCESS:
        return parse_whole(value, 1, INT32_MAX, &status->pid, err);
    case PROCESSES:
        status->processes = true;
        return true;
    default:
        status->format = value;
        if (text_equal(value, "json"))
            console_use_json();
        return parse_choice(LIST("text", "json", "markdown", "csv", "prometheus"), value, err);
    }
}

static bool apply(struct request *request, enum key key, const char *value, struct error *err)
{
    request->help |= key == HELP;
    request->dry_run |= key == DRY_RUN;
    request->has_seed |= key == SEED;
    request->has_warmup |= key == WARMUP;
    request->has_limit |= key == PRECISION || key == BUDGET;
    if (key == HEADLINE)
        request->headline = value;
    if (key == OUTPUT_PATH)
        request->output_path = value;
    if (key == JSON || (key == FORMAT && text_equal(value, "json")))
        console_use_json();
    return key == FORMAT ? parse_choice(LIST("text", "json"), value, err)
                         : apply_to_plan(request->plan, key, value, err);
}

static const struct option *find_option(const char *name, unsigned groups, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (const struct option *option = options; option < options + COUNT(options); option++) {
        if (!(option->group & groups))
            continue;
        if (text_equal(option->name, text_equal(name, "-h") ? "--help" : name))
            return option;
        strlist_add(&names, option->name);
    }

    const char *closest = text_closest(strlist_view(&names), name);
    if (closest)
        error_hint(err, "did you mean %s?", closest);
    else
        error_hint(err, "--help lists the options%s",
                   groups & FOR_RUN ? "; a command and its own options go after '--'" : "");
    error_set(err, ERROR_USAGE, "unknown option %s", name);
    return NULL;
}

/* Returns the last word that it has used, or NULL. */
static char **parse_option(char **word, unsigned groups, struct request *request, struct error *err)
{
    bool is_long = (*word)[1] == '-';
    size_t length = is_long ? strcspn(*word, "=") : 2;
    OWNED_MEMORY char *name = xmemdup(*word, length);
    const char *value = (*word)[length] ? *word + length + is_long : NULL;
    const struct option *option = find_option(name, groups, err);

    if (!option)
        return NULL;
    if (option->argument && !value && word[1] && !text_equal(word[1], "--"))
        value = *++word;
    if (option->argument && (!value || !*value))
        error_set(err, ERROR_USAGE, "%s needs a value: %s %s", name, name, option->argument);
    else if (!option->argument && value)
        error_set(err, ERROR_USAGE, "%s takes no value", name);
    else if (option->group == FOR_STATUS
                 ? apply_to_status(&request->status, option->key, value ?: "", err)
                 : apply(request, option->key, value ?: "", err))
        return word;
    else
        error_prefix(err, "%s", name);
    return NULL;
}

bool options_parse(char **words, unsigned groups, struct request *request, struct error *err)
{
    request->plan = plan_new();
    for (; *words; words++) {
        if (text_equal(*words, "--")) {
            request->has_command = true;
            strlist_add_all(groups & FOR_RUN ? &request->plan->command : &request->operands,
                            (const char *const *)words + 1);
            return true;
        }
        if ((*words)[0] != '-' || !(*words)[1])
            strlist_add(&request->operands, *words);
        else
            words = parse_option(words, groups | FOR_ALL, request, err);
        if (!words)
            return false;
    }
    return true;
}

void options_describe(unsigned groups, struct buffer *text)
{
    struct style style = console_style();
    SCOPED(table) table = {0};

    style.width = style.width ?: 100;
    table_add_column(&table, "Options:", COLUMN_LEFT);
    table_add_column(&table, "", COLUMN_LEFT);
    for (const struct option *option = options; option < options + COUNT(options); option++) {
        if (!(option->group & (groups | FOR_ALL)))
            continue;
        table_adopt(
            &table, TONE_PLAIN,
            xformat("  %s%s%s", option->name, option->argument ? " " : "", option->argument ?: ""));
        table_add(&table, TONE_PLAIN, option->help);
    }
    table_render(&table, &style, text);
}

void request_clear(struct request *request)
{
    plan_free(request->plan);
    strlist_clear(&request->operands);
    strlist_clear(&request->status.required);
}
