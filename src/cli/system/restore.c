/* `spectax restore`: undoes whatever a study has left, and aborts a campaign. */
#include "base/interrupt.h"
#include "campaign/campaign.h"
#include "campaign/init.h"
#include "campaign/state.h"
#include "campaign/trial.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "knob/journal.h"
#include "system/root.h"

/* A watchdog may be restoring the knobs right now. */
#define LOCK_WAIT_S 5

static const struct option_row rows[] = {
    {"--reboot", NULL, 0,
     "reboot into the normal boot, if this one has a campaign's boot parameters"},
    {"--forget", NULL, 0, "discard saved settings that cannot be restored, and change nothing"},
    {0},
};

static const struct option_table restore_options = {.rows = rows};

static bool undo(bool forgets, struct strlist *done, struct error *err)
{
    bool had_campaign = campaign_exists();
    bool had_journal = journal_is_pending();
    struct error later = {0};

    if (!had_campaign && !had_journal && !(root_exists(STATE_DIRECTORY) && root_is_available()))
        return true;
    if (had_campaign && root_is_available()) {
        root_replace(CAMPAIGN_ABORT_PATH, "", 0, 0644, &later);
        init_here()->stop_service();
    }
    if (!lock_take(LOCK_WAIT_S, err))
        return false;

    bool restored = forgets ? root_remove(JOURNAL_PATH, err) : journal_restore(done, err);
    if (restored && had_journal)
        strlist_add(done, forgets ? "the saved settings were discarded"
                                  : "all kernel settings are restored");
    /* A campaign that was interrupted before it saved its state has left only files. */
    if (!campaign_exists())
        return restored && campaign_state_remove(err);
    /* Stop the reboots even if a knob could not be restored. */
    if (!campaign_abort(&console_progress, restored ? err : &later))
        return false;
    strlist_add(done, "the campaign was aborted, and its boot service and boot entry were removed");
    return restored;
}

static void show(const struct strlist *done, bool in_trial, bool reboots)
{
    SCOPED(buffer) text = {0};

    if (in_trial && !reboots)
        console_warn(
            "the machine still runs a trial boot, which may have mitigations off: "
            "any reboot returns to the normal one, as does 'sudo spectax restore --reboot'");
    if (console_is_json()) {
        console_print_json(
            json_pack("{so sb}", "restored", json_text_list(done), "trial_boot", in_trial));
        return;
    }
    for (size_t i = 0; i < done->count; i++)
        buffer_format(&text, "%s\n", done->items[i]);
    if (reboots)
        buffer_add_text(&text, "rebooting into the normal boot\n");
    else if (!done->count && !in_trial)
        buffer_add_text(&text, "nothing to restore\n");
    console_print(&text);
}

static int command_restore(struct request *request)
{
    SCOPED(strlist) done = {0};
    struct error err = {0};

    /* Half a restore is worse than a late Ctrl-C. */
    interrupt_install();
    if (!undo(request_value(request, "--forget"), &done, &err))
        return console_fail(&err);

    bool in_trial = trial_is_running();
    bool reboots = in_trial && request_value(request, "--reboot");
    if (reboots && !lock_take(LOCK_WAIT_S, &err))
        return console_fail(&err);
    show(&done, in_trial, reboots);
    return !reboots || init_restart("reboot", 0, &console_progress, &err) ? EXIT_DONE
                                                                          : console_explain(&err);
}

const struct command restore_command = {
    .name = "restore",
    .operands = "",
    .options = OPTION_TABLES(&restore_options),
    .run = command_restore,
    .summary = "undo a study's changes, and abort a reboot campaign",
    .examples = LIST("sudo spectax restore"),
};
