/* `spectax calibrate`: a run of the built-in suite, whose result is kept for `estimate`. */
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/run/planning.h"
#include "estimate/calibration.h"
#include "machine/machine.h"
#include "machine/system.h"
#include "result/read.h"
#include "result/writer.h"
#include "system/user.h"

static bool chooses_operations(const struct request *request)
{
    for (size_t i = 0; i < request->option_count; i++)
        if (text_equal(request->options[i].row->name, "--param") &&
            text_after(request->options[i].value, "operations="))
            return true;
    return false;
}

/* The mitigations with a cost per event that can be switched with the options given. */
static char *usual_factor(const struct request *request)
{
    SCOPED(machine) machine = {0};
    SCOPED(strlist) running = {0};
    OWNED_MEMORY char *knob = machine_path("/sys/kernel/debug/x86/pti_enabled");

    if (request_value(request, "--guest"))
        return xstrdup("pti");
    if (!request_value(request, "--reboot")) {
        if (request_value(request, "--change-system") && access(knob, F_OK) == 0)
            return xstrdup("pti");
        console_note("without a reboot, only IBPB and STIBP can be calibrated. For the others, add "
                     "--reboot, on this machine or an identical one");
        return xstrdup("ib");
    }
    machine_describe_this(&machine);
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct mechanism *one = &catalog_mechanisms[i];

        if (one->taxes & EVENT_SYSCALL && one->factor && machine_runs(&machine, one->name))
            strlist_add(&running, one->name);
    }

    OWNED_MEMORY char *names = strlist_join(&running, ",");
    return running.count > 1 ? xformat("each=%s", names) : xstrdup(running.count ? names : "pti");
}

static char *usual_path(struct error *err)
{
    OWNED_MEMORY char *folder = user_directory(USER_STATE, err);

    if (!folder)
        return NULL;
    file_make_directories(folder, 0700);
    return xformat("%s/calibration-%lld-%d.jsonl", folder, (long long)time(NULL), getpid());
}

/* Turns the request into one for `run suite`. It borrows `path` and `factor`, which may be NULL. */
static void add_defaults(struct request *request, const char *path, const char *factor)
{
    bool boots = request_value(request, "--guest") || request_value(request, "--reboot");

    if (factor)
        request_add(request, &run_command, "--vary", factor);
    if (!chooses_operations(request))
        request_add(request, &run_command, "--param", "operations=entries");
    if (!boots && !request_value(request, "--runs") && !request_value(request, "--budget"))
        request_add(request, &run_command, "--budget", "15s");
    request_add(request, &run_command, "-o", path);
    strlist_add(&request->operands, "suite");
    request->is_calibration = true;
}

static void keep(const char *entry)
{
    struct error err = {0};
    OWNED(result) *result = result_open(entry, &err);
    SCOPED(strlist) names = {0};

    if (!result)
        unlink(entry);
    /* One that is unfinished counts once it has been resumed. */
    if (!result || result->stop == STOP_NOT_YET)
        return;

    OWNED(calibration) *calibration = calibration_new(result, "this result", &err);
    if (!calibration || !cache_keep(entry, &err)) {
        console_warn(err.message);
        unlink(entry);
        return;
    }
    for (size_t i = 0; i < calibration->price_count; i++)
        strlist_add(&names, calibration->prices[i].mechanism);

    OWNED_MEMORY char *priced = strlist_join(&names, ", ");
    console_note("spectax estimate%s will now use this calibration for %s",
                 plan_venue(result->plan)->is_isolated ? " --guest" : "", priced);
}

static int command_calibrate(struct request *request)
{
    struct error err = {0};

    /* First, since it decides whose home gets the result. */
    if ((request_value(request, "--change-system") || request_value(request, "--reboot")) &&
        !user_become_invoker(&err))
        return console_fail(&err);

    const char *given_path = request_value(request, "-o");
    OWNED_MEMORY char *path = given_path ? xstrdup(given_path) : usual_path(&err);
    OWNED_MEMORY char *entry = NULL;

    if (!machine_require_linux("calibrate", &err) || !path ||
        (given_path && !writer_check_unused(path, &err)))
        return console_fail(&err);

    OWNED_MEMORY char *factor = request_value(request, "--vary") ? NULL : usual_factor(request);
    add_defaults(request, path, factor);
    /* Beforehand, since a run that reboots does not come back here. */
    if (!request_value(request, "--dry-run") && !(entry = cache_expect(path, &err)))
        console_warn(err.message);

    int status = run_command.run(request);
    if (entry)
        keep(entry);
    return status;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .operands = "",
    .options = run_option_tables,
    .run = command_calibrate,
    .summary = "measure what each mitigation costs per event, to improve estimates",
    .examples = LIST("sudo spectax calibrate --reboot -o twin.jsonl", "spectax calibrate --guest",
                     "spectax calibrate --guest --vary each"),
};
