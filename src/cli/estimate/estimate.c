/* `spectax estimate`: what the mitigations cost a workload, with nothing switched. */

#include "base/environment.h"
#include "base/interrupt.h"
#include "base/parse.h"
#include "base/text.h"
#include "campaign/loader.h"
#include "catalog/mechanisms.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/estimate/workload.h"
#include "cli/report/show.h"
#include "cli/run/planning.h"
#include "estimate/opt_in.h"
#include "estimate/watch.h"
#include "machine/system.h"
#include "plan/build.h"
#include "result/read.h"

struct estimating {
    struct site site;
    json_t *host; /* the site's machine, as it is recorded */
    json_t *boot_loader;
    struct watch_target target;
    size_t targets;
    double duration_s; /* 0: not given */
    struct question question;
    struct calibration *calibration;
    struct calibrations cached;
    struct planning planning;
    struct observations observations;
    struct machine earlier_host; /* under --from */
};

static void estimating_clear(struct estimating *estimating)
{
    site_clear(&estimating->site);
    json_decref(estimating->host);
    json_decref(estimating->boot_loader);
    watch_target_clear(&estimating->target);
    strlist_clear(&estimating->question.with);
    calibration_free(estimating->calibration);
    calibrations_clear(&estimating->cached);
    planning_clear(&estimating->planning);
    observations_clear(&estimating->observations);
    machine_clear(&estimating->earlier_host);
}

enum {
    PROCESS,
    UNIT,
    CONTAINER,
    CGROUP,
    MACHINE,
    DURATION,
    WITH,
    UNCHECKED, /* read by its name */
};

static const struct option_row own_rows[] = {
    {"-p", "PID|NAME,...", PROCESS,
     "watch running processes, or all those of a program, with their children"},
    {"--unit", "UNIT", UNIT, "watch a systemd unit, such as nginx or nginx.service"},
    {"--container", "NAME|ID", CONTAINER, "watch a container, or a pod given as NAMESPACE/NAME"},
    {"--cgroup", "PATH", CGROUP, "watch a control group, and those below it"},
    {"-a", NULL, MACHINE, "watch the whole machine"},
    {"--duration", "T", DURATION, "watch this long (default 10s); end a command's runs after T"},
    {"--calibration", "RESULT", UNCHECKED,
     "use the costs in this result of 'spectax calibrate', for example from an identical machine"},
    {"--from", "RESULT", UNCHECKED,
     "price what an earlier estimate saw again, with today's model and calibrations"},
    {"--with", "MECHANISM", WITH,
     "also predict the cost of a mitigation that is off now, such as pti"},
    {"-o", "RESULT", UNCHECKED,
     "the result file (default: under $XDG_STATE_HOME/spectax); with --format prometheus, the file "
     "for the metrics unless it ends in .jsonl"},
    {0},
};

/* These are passed on to `run`'s options of the same names. */
static const struct option_row run_rows[] = {
    {"--param", "P=a,b,...", 0,
     "estimate for each value; {P} stands for it in the command and hooks"},
    {"--runs", "N", 0,
     "average N pairs of runs (default 1); one counts events, and the other measures the time"},
    {"--warmup", "N", 0, "runs to discard first (default 0; 1 in a guest or with a server)"},
    {"--setup", "CMD", 0, "a shell command to run once, at the start"},
    {"--prepare", "CMD", 0, "a shell command to run before each run"},
    {"--cleanup", "CMD", 0, "a shell command to run once, at the end"},
    {"--service", "CMD", 0, "a server for the command; the estimate covers both"},
    {"--ready", "CMD", 0, "a shell command that succeeds once the server is up"},
    {"--input", "FILE", 0, "the command's stdin (default /dev/null)"},
    {"--output", "WHERE", 0, "the command's stdout: pipe (default), null or inherit"},
    {"--ok-status", "LIST", 0, "exit statuses that mean success (default 0)"},
    {"--cpus", "LIST", 0, "run the command, or QEMU, on these CPUs"},
    {0},
};

static bool add_mechanisms(struct strlist *with, const char *list, struct error *err)
{
    SCOPED(strlist) names = {0};
    SCOPED(strlist) known = {0};

    parse_list(list, &names);
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        strlist_add(&known, catalog_mechanisms[i].name);
    for (size_t i = 0; i < names.count; i++) {
        strlist_add_once(with, names.items[i]);
        if (strlist_has(&known, names.items[i]))
            continue;
        error_hint(err, "'spectax factors' lists the mitigations");
        error_suggest(err, strlist_view(&known), names.items[i]);
        return fail(err, ERROR_USAGE, "there is no mitigation called '%s'", names.items[i]);
    }
    return true;
}

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct estimating *estimating = target;

    if (key <= MACHINE && estimating->targets++ &&
        (key == MACHINE || estimating->target.scope == TRACK_MACHINE))
        return fail(err, ERROR_USAGE, "-a watches the whole machine, so it takes no other target");
    switch (key) {
    case PROCESS:
        return watch_target_process(&estimating->target, value, err);
    case UNIT:
        return watch_target_unit(&estimating->target, value, err);
    case CONTAINER:
        return watch_target_container(&estimating->target, value, err);
    case CGROUP:
        return watch_target_cgroup(&estimating->target, value, err);
    case MACHINE:
        watch_target_machine(&estimating->target);
        return true;
    case DURATION:
        return workload_parse_duration(value, &estimating->duration_s, err);
    case WITH:
        return add_mechanisms(&estimating->question.with, value, err);
    default:
        return true;
    }
}

static const struct option_table own_options = {own_rows, apply};
static const struct option_table options_for_run = {.rows = run_rows};

static bool is_for_run(const struct given_option *given)
{
    return given->table == &options_for_run || given->table == &guest_plan_options;
}

static bool load_prices(struct estimating *estimating, const char *path, struct error *err)
{
    cache_load(&estimating->cached);
    estimating->question.cached = &estimating->cached;
    if (!path)
        return true;

    OWNED(result) *result = result_open(path, err);
    OWNED_MEMORY char *short_path = home_abbreviate(path);
    OWNED_MEMORY char *name = xformat("the calibration %s", short_path);
    estimating->calibration = result ? calibration_new(result, name, err) : NULL;
    estimating->question.given = estimating->calibration;
    return estimating->calibration || fail_within(err, "--calibration");
}

static bool check_basis(const struct estimating *estimating, const char *basis, struct error *err)
{
    return !estimating->calibration ||
           calibration_check_basis(estimating->calibration,
                                   machine_json_basis(estimating->host, basis), err);
}

/* Every result file starts with a plan. This one is never run. */
static bool make_idle_plan(struct estimating *estimating, const char *subject, struct error *err)
{
    struct plan *plan = estimating->planning.draft.plan = plan_new();

    plan->observe = OBSERVE_ESTIMATE;
    strlist_add(&plan->command, subject);
    return plan_complete(plan, &estimating->site, NULL, err);
}

static bool observe_from_file(struct estimating *estimating, const struct request *request,
                              const char *path, struct error *err)
{
    bool has_more = estimating->targets || estimating->duration_s > 0 || request->has_command ||
                    request->operands.count;

    for (size_t i = 0; i < request->option_count; i++)
        has_more |= is_for_run(&request->options[i]);
    if (has_more)
        return fail(
            err, ERROR_USAGE,
            "--from runs and watches nothing, so it takes no target, command or option for them");

    OWNED(result) *result = result_open(path, err);
    if (!result)
        return false;
    if (!result->estimate)
        return fail(err, ERROR_USAGE, "--from: %s is not an estimate", path);
    if (!observations_from_record(result->estimate, &estimating->observations)) {
        error_hint(err, "'spectax report' still shows it. For today's figures, estimate again");
        return fail(err, ERROR_USAGE,
                    "--from: %s has no raw observations, as it was made by an "
                    "earlier release",
                    path);
    }
    json_decref(estimating->host);
    estimating->host = json_incref(result->machine);
    estimating->boot_loader = json_incref(json_object_get(result->estimate, "boot_loader"));
    machine_from_json(result->machine, &estimating->earlier_host);
    estimating->question.host = &estimating->earlier_host;
    return check_basis(estimating, estimating->observations.basis, err) &&
           make_idle_plan(estimating, estimating->observations.subject, err);
}

static bool observe_by_watching(struct estimating *estimating, const struct request *request,
                                struct error *err)
{
    if (request->has_command || request->operands.count)
        return fail(err, ERROR_USAGE,
                    "give either something to watch (-p, --unit, --container, --cgroup, -a) or "
                    "something to run, not both");
    for (size_t i = 0; i < request->option_count; i++)
        if (is_for_run(&request->options[i]))
            return fail(err, ERROR_USAGE,
                        "%s is for a command or a workload, and cannot be used with something that "
                        "is already running",
                        request->options[i].row->name);

    if (!check_basis(estimating, "measured", err) ||
        !make_idle_plan(estimating, estimating->target.title, err) ||
        !watch(&estimating->target,
               estimating->duration_s > 0 ? estimating->duration_s : USUAL_DURATION_S,
               &console_progress, &estimating->observations, err))
        return false;
    estimating->observations.machine = json_incref(estimating->host);
    return true;
}

static bool read_as_run(const struct request *request, struct planning *planning, struct error *err)
{
    SCOPED(request) for_run = {.has_command = request->has_command};

    for (size_t i = 0; i < request->option_count; i++)
        if (is_for_run(&request->options[i]))
            request_add(&for_run, &run_command, request->options[i].row->name,
                        request->options[i].value);
    strlist_add_all(&for_run.operands, strlist_view(&request->operands));
    strlist_add_all(&for_run.command, strlist_view(&request->command));
    return planning_read(&for_run, planning, err);
}

static void apply_duration(struct plan *plan, double duration_s)
{
    OWNED_MEMORY char *seconds = xformat("%.0f", ceil(duration_s));

    if (plan->recipe && plan_constant(plan, "seconds"))
        memory_replace(&plan_set_constant(plan, "seconds", seconds)->emulated, NULL);
    else if (plan->recipe || plan->workload)
        console_warn(
            "--duration does nothing, because spectax starts this workload itself, with a fixed "
            "amount of work. To watch a program that is already running, use -p NAME");
    else
        plan->timeout_s = duration_s;
}

static bool observe_by_running(struct estimating *estimating, const struct request *request,
                               struct error *err)
{
    struct planning *planning = &estimating->planning;

    if (!request->has_command && !request->operands.count) {
        error_hint(err, "give -p PID or NAME, --unit UNIT, --container NAME, -a, one of 'spectax "
                        "workloads', or a command after '--'");
        return fail(err, ERROR_USAGE, "there is nothing to estimate");
    }
    if (request->operands.count > 1 && !request->has_command) {
        OWNED_MEMORY char *line = text_shell_line(strlist_view(&request->operands));

        error_hint(err, "a command goes after '--', as in: spectax estimate -- %s", line);
        return fail(err, ERROR_USAGE, "unexpected argument '%s'", request->operands.items[1]);
    }
    if (!read_as_run(request, planning, err))
        return false;

    struct plan *plan = planning->draft.plan;
    if (estimating->duration_s > 0)
        apply_duration(plan, estimating->duration_s);
    return workload_prepare(plan, planning->draft.has_warmup, err) &&
           planning_settle(planning, &estimating->site, err) &&
           check_basis(estimating, plan_basis(plan), err) &&
           workload_observe(plan, &estimating->site, estimating->host, &estimating->observations,
                            err);
}

static bool observe(struct estimating *estimating, const struct request *request, struct error *err)
{
    const char *earlier = request_value(request, "--from");

    if (earlier)
        return observe_from_file(estimating, request, earlier, err);
    if (!(estimating->targets ? observe_by_watching(estimating, request, err)
                              : observe_by_running(estimating, request, err)))
        return false;
    if (text_equal(estimating->observations.basis, "measured"))
        estimating->boot_loader = loader_describe();
    opt_in_add_prices(&estimating->observations, &estimating->question.with);
    return true;
}

static json_t *record_of(const struct estimating *estimating)
{
    OWNED(cost_estimate) *estimate = summary_new(&estimating->observations, &estimating->question);
    json_t *record = cost_estimate_to_json(estimate);

    if (estimating->boot_loader)
        json_object_set(record, "boot_loader", estimating->boot_loader);
    json_object_set_new(record, "observations", observations_to_json(&estimating->observations));
    return record;
}

/* -o names the result, but whoever asks for metrics means the file for those. */
static bool choose_paths(const struct request *request, struct show_options *show,
                         const char **result_path, struct error *err)
{
    for (size_t i = 0; i < request->option_count; i++) {
        const char *value = request->options[i].value;

        if (!text_equal(request->options[i].row->name, "-o"))
            continue;
        if (!show_wants_metrics(show) || text_ends_with(value, ".jsonl"))
            *result_path = value;
        else
            show->path = text_equal(value, "-") ? NULL : value;
    }
    if (*result_path && text_ends_with(*result_path, ".prom"))
        console_warn("-o names the result file here. For metrics, add --format prometheus");
    return show_check_paths(show, NULL, err) &&
           (!*result_path || writer_check_unused(*result_path, err));
}

static int command_estimate(struct request *request)
{
    SCOPED(estimating) estimating = {0};
    const char *path = NULL;
    struct show_options show = {0};
    struct error err = {0};

    site_open(&estimating.site);
    estimating.host = machine_to_json(&estimating.site.machine);
    estimating.question.host = &estimating.site.machine;
    interrupt_install();
    if (!machine_require_linux("estimate", &err) || !show_read_options(request, &show, &err) ||
        !request_apply(request, &own_options, &estimating, &err) ||
        !choose_paths(request, &show, &path, &err) ||
        !load_prices(&estimating, request_value(request, "--calibration"), &err) ||
        !observe(&estimating, request, &err))
        return console_fail(&err);

    const struct plan *plan = estimating.planning.draft.plan;
    OWNED(writer) *writer = show_wants_metrics(&show) && !path
                                ? writer_in_memory(plan, estimating.host, &err)
                                : writer_create(path, plan, estimating.host, &err);
    if (!writer || !writer_add(writer, &err, "estimate", "o", record_of(&estimating)) ||
        !writer_add_end(writer, STOP_RUNS, &err) || !writer_sync(writer, &err))
        return console_fail(&err);

    int status = show_result(writer->result, &show, writer->path);
    return interrupt_signal() ? EXIT_SIGNAL + interrupt_signal() : status;
}

const struct command estimate_command = {
    .name = "estimate",
    .operands = "-p PID|NAME | --unit UNIT | -a | WORKLOAD | -- COMMAND [ARG...]",
    .most_operands = NOT_FOUND,
    .takes_command = true,
    .options = OPTION_TABLES(&own_options, &show_format_options, &show_decision_options,
                             &options_for_run, &guest_plan_options),
    .run = command_estimate,
    .summary = "estimate the cost with no reboot (a command runs twice)",
    .examples = LIST("sudo spectax estimate -p 1234 --duration 30s",
                     "sudo spectax estimate --unit postgresql -p pgbouncer",
                     "sudo spectax estimate --with pti -- tar cf /dev/stdout /usr/include",
                     "spectax calibrate --guest && spectax estimate --guest pgbench"),
};
