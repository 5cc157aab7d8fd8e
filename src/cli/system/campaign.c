/* `spectax campaign`: the state of a reboot campaign, and the step that runs in each boot. */
#include "campaign/campaign.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "campaign/state.h"
#include "campaign/trial.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/system/consent.h"

static const struct option_row rows[] = {
    {"--step", NULL, 0,
     "take this boot's samples and reboot (used by the campaign's boot service)"},
    {0},
};

static const struct option_table campaign_options = {.rows = rows};

static void show(void)
{
    SCOPED(campaign_state) campaign = {0};
    SCOPED(buffer) text = {0};
    bool exists = campaign_exists();
    bool in_trial = trial_is_running();
    /* Only root can read it. */
    const char *path =
        campaign_state_load(&campaign, &(struct error){0}) ? campaign.result_path : NULL;
    OWNED_MEMORY char *printable = text_printable(path ?: "");

    consent_warn_of_leftovers();
    if (console_is_json()) {
        console_print_json(json_pack("{sb sb so}", "under_way", exists, "trial_boot", in_trial,
                                     "result", json_text(path)));
        return;
    }
    buffer_format(&text, "%s campaign is under way, and this is %s\n", exists ? "a" : "no",
                  in_trial ? "a trial boot" : "the normal boot");
    if (path)
        buffer_format(&text, "its result so far is in %s\n", printable);
    console_print(&text);
}

static int command_campaign(struct request *request)
{
    struct error err = {0};

    interrupt_install();
    if (request_value(request, "--step"))
        return campaign_step(&console_progress, &err) ? EXIT_DONE : console_fail(&err);
    show();
    return EXIT_DONE;
}

const struct command campaign_command = {
    .name = "campaign",
    .operands = "",
    .options = OPTION_TABLES(&campaign_options),
    .run = command_campaign,
    .summary = "show whether a reboot campaign is under way",
    .examples = LIST("spectax campaign"),
};
