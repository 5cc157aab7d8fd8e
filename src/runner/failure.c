#include "runner/failure.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "reader/metrics.h"

#define SHELL_HINT "the command runs with no shell; for shell syntax write: -- sh -c '...'"

const char *failure_find_shell_syntax(const struct strlist *argv)
{
    for (size_t i = 1; i < argv->count; i++)
        if (text_index(LIST("<", ">", ">>", "2>", "2>&1", ">/dev/null", "|", "||", "&&", "&"),
                       argv->items[i]) >= 0)
            return argv->items[i];
    return NULL;
}

static bool not_started(const char *program, int cause, struct error *err)
{
    if (strpbrk(program, " |<>;&"))
        error_hint(
            err,
            "give the command as separate words after '--', without quotes around it; " SHELL_HINT);
    else if (strchr(program, '='))
        error_hint(err, "to set a variable, write: -- env %s COMMAND", program);
    else if (cause == ENOEXEC)
        error_hint(err, "a script needs a first line such as #!/bin/sh");
    return fail(err, ERROR_FAILED, "cannot run '%s': %s", program,
                cause == ENOENT && !strchr(program, '/') ? "command not found" : strerror(cause));
}

static bool bad_status(const struct job *job, int status, const char *subject, struct error *err)
{
    OWNED_MEMORY char *ending = child_describe_status(status);

    if (failure_find_shell_syntax(&job->argv))
        error_hint(err, SHELL_HINT);
    else if (job->how.kind == JOB_COMMAND && WIFEXITED(status))
        error_hint(err, "check that the command succeeds when you run it without "
                        "spectax. If that status means success, add it to --ok-status");
    return fail(err, ERROR_FAILED, "%s %s", subject, ending);
}

bool failure_check(const struct job *job, const struct outcome *outcome, const bool *ok_status,
                   struct error *err)
{
    const char *subject = job->how.kind == JOB_HOOK ? "the hook" : "the command";
    int status = (int)outcome->facts.status;

    if (outcome->facts.ending == ENDED_BY_ITSELF && WIFEXITED(status) &&
        (ok_status ? ok_status[WEXITSTATUS(status)] : status == 0))
        return true;

    metrics_show_output(outcome, err);
    switch (outcome->facts.ending) {
    case ENDED_NO_INPUT:
        return fail(err, ERROR_FAILED, "cannot open the input %s: %s", job->input ?: "/dev/null",
                    strerror(status));
    case ENDED_NO_PROGRAM:
        return not_started(job->argv.items[0], status, err);
    case ENDED_NO_USER:
        return fail(err, ERROR_FAILED, "cannot become the user %lld: %s", (long long)job->how.uid,
                    strerror(status));
    case ENDED_NO_CPUS:
        return fail(err, ERROR_USAGE, "--service-cpus %s names a CPU that is absent or not allowed",
                    job->cpus ?: "");
    case ENDED_TIMEOUT:
        return fail(err, ERROR_FAILED, "%s timed out after %g s (--timeout), and was ended",
                    subject, clock_seconds(job->how.timeout_ns));
    case ENDED_STOPPED:
        if (status == SIGTTIN || status == SIGTTOU)
            error_hint(err,
                       "it wants the terminal, perhaps for a password; make it run unattended");
        return fail(err, ERROR_FAILED, "%s was stopped by signal %d (%s)", subject, status,
                    strsignal(status));
    default:
        return bad_status(job, status, subject, err);
    }
}

bool failure_in_cell(const struct plan *plan, size_t cell, struct error *err)
{
    OWNED_MEMORY char *name = plan_cell_name(plan, cell, AXES_ALL);

    err->cell_number = cell + 1;
    return *name && err->kind != ERROR_INTERRUPTED ? fail_within(err, "%s", name) : false;
}

bool failure_check_server(const struct outcome *outcome, struct error *err)
{
    if (outcome->service.state != SERVICE_DIED && outcome->service.state != SERVICE_DETACHED)
        return true;

    OWNED_MEMORY char *ending = child_describe_status((int)outcome->service.status);
    error_add_output(err, outcome->service_log.data, outcome->service_log.length);
    if (outcome->service.state == SERVICE_DIED)
        return fail(err, ERROR_FAILED, "the server died: it %s", ending);
    error_hint(err, "keep it in the foreground: no '&', and an option such as nginx's -g 'daemon "
                    "off;' or redis-server's --daemonize no");
    return fail(err, ERROR_FAILED,
                "the server daemonised: its command exited and left processes behind, which were "
                "ended");
}
