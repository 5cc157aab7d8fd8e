#include "cli/system/consent.h"

#include <poll.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "campaign/campaign.h"
#include "campaign/state.h"
#include "campaign/trial.h"
#include "cli/console.h"
#include "cli/system/preview.h"
#include "knob/journal.h"
#include "runner/knobs.h"
#include "system/root.h"
#include "system/user.h"

bool consent_choose(struct plan *plan, struct error *err)
{
    if (!system_plan_check(&plan->system, &plan->guest, err))
        return false;
    if (plan_venue(plan)->restarts_host && !plan->rule.runs)
        plan->rule.runs = REBOOT_USUAL_BLOCKS;
    /* A built-in workload needs no directory, and the current one may not survive a reboot. */
    if (plan_venue(plan)->restarts_host && plan->workload && !plan->input && !plan->setup.count &&
        !plan->prepare.count && !plan->cleanup.count)
        memory_replace(&plan->folder, xstrdup("/"));
    return !system_plan_is_intrusive(&plan->system) || user_become_invoker(err);
}

struct writer *consent_reopen(const char *path, bool extends, const struct site *site,
                              struct error *err)
{
    struct stat status;
    bool is_invokers = stat(path, &status) == 0 && status.st_uid && status.st_uid == site->user.uid;

    if (is_invokers && !user_become_invoker(err))
        return NULL;

    /* The file's owner controls its plan, so root must not run it. */
    OWNED(writer) *writer = extends ? writer_reopen_to_extend(path, err) : writer_reopen(path, err);
    if (!writer || geteuid() != 0 || (!extends && writer->result->stop != STOP_NOT_YET) ||
        (fstat(writer->fd, &status) == 0 && status.st_uid == 0))
        return TAKE(writer);
    error_hint(err,
               "its owner can resume it, with sudo if it needs root; if you trust the commands in "
               "it, make root its owner");
    error_set(err, ERROR_USAGE,
              "%s belongs to another user, so root will not run the commands in it", path);
    return NULL;
}

bool consent_check(const struct plan *plan, const struct site *site, struct error *err)
{
    bool needs_root =
        knobs_are_needed(plan) || site->venue->restarts_host ||
        (plan->system.change_system && plan->drop_caches && !site->venue->is_isolated);

    if (needs_root && !root_is_available())
        return fail(err, ERROR_UNAVAILABLE, "%s needs root",
                    site->venue->restarts_host ? site->venue->flag : "--change-system");
    return !site->venue->restarts_host || campaign_check(plan, site, err);
}

static bool ask(struct error *err)
{
    static const char question[] = "Reboot this machine now? [y/N] ";
    struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
    char answer[64] = "";

    if (!isatty(STDIN_FILENO)) {
        error_hint(err, "add --yes to agree without being asked");
        return fail(err, ERROR_UNAVAILABLE,
                    "cannot ask for confirmation without a terminal, so nothing was changed");
    }
    file_write_all(STDERR_FILENO, question, strlen(question));
    poll(watched, COUNT(watched), -1);
    if (!interrupt_check(err))
        return false;
    if (read(STDIN_FILENO, answer, sizeof(answer) - 1) > 0 &&
        (!strcasecmp(text_trim(answer), "y") || !strcasecmp(answer, "yes")))
        return true;
    return fail(err, ERROR_UNAVAILABLE, "you did not agree, so nothing was changed");
}

bool consent_confirm(const struct plan *plan, const struct site *site, struct error *err)
{
    if (!knobs_are_needed(plan) && !site->venue->restarts_host)
        return true;
    preview_show(plan, site);
    if (site->venue->restarts_host && !plan->system.yes && !ask(err))
        return false;
    if (!lock_take_for_study(err))
        return false;
    if (!journal_is_pending())
        return true;
    error_hint(err, "run 'sudo spectax restore' first");
    return fail(err, ERROR_UNAVAILABLE, "an earlier run has not restored this machine's settings");
}

int consent_launch(struct writer *writer, const struct site *site, bool is_new)
{
    OWNED_MEMORY char *report = text_shell_line(LIST("spectax", "report", writer->path));
    struct error err = {0};

    if (!campaign_begin(writer, site, &console_progress, &err)) {
        if (is_new && !campaign_exists())
            writer_discard(writer);
        return console_fail(&err);
    }
    console_note(
        "the campaign continues by itself. '%s' shows the results so far, and 'sudo spectax "
        "restore' aborts it",
        report);
    if (console_is_json())
        console_print_json(json_pack("{sb so so}", "complete", false, "result",
                                     json_text(writer->path), "campaign",
                                     preview_to_json(writer->result->plan, site)));
    return campaign_launch(&console_progress, &err) ? EXIT_DONE : console_explain(&err);
}

void consent_warn_of_leftovers(void)
{
    if (journal_is_pending())
        console_warn(
            "a study has changed this machine's kernel settings, which may leave it exposed; if "
            "the study is no longer running, 'sudo spectax restore' restores them");
    if (campaign_exists())
        console_warn(
            "a reboot campaign is under way and will reboot this machine; 'sudo spectax restore' "
            "aborts it");
    else if (trial_is_running())
        console_warn("this boot is left over from an aborted campaign, and may have mitigations "
                     "off; 'sudo spectax restore --reboot' returns to the normal one");
}
