#include "campaign/campaign.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/text.h"
#include "campaign/init.h"
#include "campaign/kernels.h"
#include "campaign/state.h"
#include "campaign/trial.h"
#include "runner/hooks.h"
#include "runner/proof.h"
#include "system/root.h"
#include "system/user.h"

#define MAX_TRIES 3
#define DEFAULT_SETTLE_S 120
#define LOCK_WAIT_S 10
/* After this long, nobody expects the machine to reboot by itself. */
#define LONGEST_PAUSE_S (24 * 3600)

struct campaign {
    struct campaign_state state;
    struct writer *writer; /* NULL where the result cannot be opened */
    struct workspace workspace;
    const struct plan *plan; /* the workspace's */
    struct boots boots;
    const struct progress *progress;
};

static void campaign_clear(struct campaign *campaign)
{
    workspace_clear(&campaign->workspace);
    boots_clear(&campaign->boots);
    writer_free(campaign->writer);
    campaign_state_clear(&campaign->state);
}

static bool open_result(struct campaign *campaign, struct error *err)
{
    campaign->writer = result_copy_open(&campaign->state, err);
    if (!campaign->writer)
        return false;

    OWNED_MEMORY char *dir = json_to_bytes(json_object_get(campaign->state.workspace, "dir"));
    OWNED_MEMORY char *port = json_to_bytes(json_object_get(campaign->state.workspace, "port"));
    workspace_init(&campaign->workspace, campaign->writer->result->plan, dir, port);
    campaign->plan = campaign->workspace.plan;
    boots_list(campaign->plan, &campaign->boots);
    return true;
}

/* Saving the state commits the new records and the new phase at once. */
static bool commit(struct campaign *campaign, enum phase phase, struct error *err)
{
    if (campaign->writer && !writer_sync(campaign->writer, err))
        return false;
    if (campaign->writer)
        campaign->state.result_bytes = campaign->writer->length;
    campaign->state.phase = phase;
    return campaign_state_save(&campaign->state, err);
}

static void export_result(const struct campaign *campaign)
{
    struct error err = {0};

    if (!result_copy_export(campaign->state.result_path, &err))
        progress_note(campaign->progress, "%s", err.message);
}

static void warn(struct campaign *campaign, const char *text)
{
    progress_note(campaign->progress, "%s", text);
    if (campaign->writer)
        writer_warn(campaign->writer, &(struct error){0}, "campaign-note", "%s", text);
}

static void record_failure(struct campaign *campaign, const struct error *cause)
{
    if (campaign->writer && campaign->writer->result->stop == STOP_NOT_YET)
        writer_add_failure(campaign->writer, cause, &(struct error){0});
}

static bool check_owners(const struct plan *plan, struct error *err)
{
    const char *program = plan->command.count ? plan->command.items[0] : "";
    OWNED_MEMORY char *path =
        *program == '/' ? xstrdup(program) : xformat("%s/%s", plan->folder ?: "", program);

    /* A directory service may be down in this boot, and the workload must not run as root. */
    return user_find_ids(plan->user, &(struct user_ids){0}, err) &&
           workspace_check_owners(plan->folder ?: "", err) && workspace_check_owners(path, err);
}

static void clean_up(struct campaign *campaign)
{
    struct hooks hooks = {.progress = campaign->progress};
    OWNED_MEMORY char *scratch = json_to_bytes(json_object_get(campaign->state.workspace, "dir"));
    struct error err = {0};

    if (campaign->plan && check_owners(campaign->plan, &err))
        hooks.workspace = &campaign->workspace;
    if (scratch)
        scratch_hold(scratch);
    if (!hooks_clean_up(&hooks, &err) || err.kind)
        warn(campaign, err.message);
}

static bool uninstall(struct error *err)
{
    return init_remove(err) && campaign_state_remove(err);
}

static bool finish(struct campaign *campaign, struct error *err)
{
    /* No later boot may continue. The state stays, so that `restore` can try again. */
    if (!campaign->state.loader->cancel(err)) {
        commit(campaign, PHASE_RETURNING, &(struct error){0});
        init_remove(&(struct error){0});
        return false;
    }
    clean_up(campaign);
    return result_copy_hand_over(campaign->state.result_path, campaign->progress, err) &&
           uninstall(err);
}

static double settle_s(const struct campaign *campaign)
{
    return campaign->plan && campaign->plan->system.settle_s > 0 ? campaign->plan->system.settle_s
                                                                 : DEFAULT_SETTLE_S;
}

/* The shutdown that we request may kill systemctl before it reports success. */
static bool restart(const struct campaign *campaign, const char *verb, struct error *err)
{
    return init_is_preempted() || init_restart(verb, settle_s(campaign), campaign->progress, err) ||
           init_is_preempted();
}

static bool return_by_kexec(const struct campaign *campaign)
{
    const struct campaign_state *state = &campaign->state;
    SCOPED(strlist) parameters = {0};
    struct error ignored = {0};

    cmdline_split(state->original_line, &parameters);
    return kexec_loader.arm(state->original_release, &parameters, &ignored) &&
           restart(campaign, kexec_loader.restart, &ignored);
}

/* Every campaign ends here, successful or not. In the normal boot it can finish at once. */
static bool return_to_normal_boot(struct campaign *campaign, struct error *err)
{
    struct campaign_state *state = &campaign->state;
    struct error unsaved = {0};

    if (!trial_is_running())
        return finish(campaign, err);
    state->tries = state->phase == PHASE_RETURNING ? state->tries + 1 : 1;
    if (state->tries > MAX_TRIES) {
        warn(campaign,
             "the machine keeps coming up in a trial boot: check its boot loader, and reboot");
        return finish(campaign, err);
    }

    bool saved = commit(campaign, PHASE_RETURNING, &unsaved);
    if (!saved)
        progress_note(campaign->progress, "%s", unsaved.message);
    /* If the entry remains, a reboot may lead back here. That is safe only if tries are counted. */
    if (!state->loader->cancel(err) && (!saved || state->loader->is_armed()))
        return false;
    export_result(campaign);
    progress_note(campaign->progress, "returning to the normal boot");
    /* The original command line has no panic=, so kexec only a kernel that worked before. */
    bool knows_kernel = campaign->plan && campaign->writer->result->blocks &&
                        plan_find_axis(campaign->plan, "kernel") == NOT_FOUND;
    return (state->loader == &kexec_loader && state->tries == 1 && knows_kernel &&
            return_by_kexec(campaign)) ||
           restart(campaign, "reboot", err);
}

/* Records the failure and ends the campaign. Always returns false. */
static bool give_up(struct campaign *campaign, const struct error *cause)
{
    struct error later = {0};

    record_failure(campaign, cause);
    if (!return_to_normal_boot(campaign, &later))
        progress_note(campaign->progress, "%s; 'sudo spectax restore' tries again", later.message);
    return false;
}

static const struct boot *current_boot(const struct campaign *campaign)
{
    return &campaign->boots.items[campaign->state.boot];
}

static char *trial_release(const struct campaign *campaign)
{
    return kernels_release(current_boot(campaign)->kernel ?: campaign->state.original_release);
}

static char *name_trial(const struct campaign *campaign)
{
    OWNED_MEMORY char *name = boot_name(current_boot(campaign));

    return xstrdup(*name ? name : "the kernel's defaults");
}

static bool arm(struct campaign *campaign, struct error *err)
{
    struct campaign_state *state = &campaign->state;
    OWNED_MEMORY char *release = trial_release(campaign);
    OWNED_MEMORY char *name = name_trial(campaign);
    SCOPED(strlist) parameters = {0};

    memory_replace(
        &state->token,
        xformat("%08" PRIx64,
                random_stream((uint64_t)clock_now_ns(), (uint64_t)getpid()).state >> 32));
    state->tries++;
    if (!trial_cmdline_for(&campaign->boots, state->boot, state->original_line, state->token,
                           &parameters, err) ||
        !commit(campaign, PHASE_ARMED, err))
        return false;
    export_result(campaign);
    progress_note(campaign->progress, "round %zu of %zu: rebooting with %s",
                  campaign->writer->result->blocks + 1, campaign->plan->rule.runs, name);
    return state->loader->arm(release, &parameters, err) ||
           fail_within(err, "%s", state->loader->name);
}

static bool choose_next(struct campaign *campaign, struct error *err)
{
    struct campaign_state *state = &campaign->state;

    state->tries = 0;
    return runner_next_boot(campaign->writer, &state->block, &state->boot, err);
}

static bool set_up(struct campaign *campaign, const struct site *site, struct error *err)
{
    struct workspace *workspace = &campaign->workspace;
    struct hooks hooks = {.progress = campaign->progress, .keeps_scratch = true};
    bool done = runner_start(campaign->writer, site, err) && hooks_set_up(&hooks, workspace, err);

    local_agent_stop(&hooks.agent);
    json_object_update_new(campaign->state.workspace,
                           json_pack("{so so}", "dir", json_bytes(workspace->dir), "port",
                                     json_bytes(workspace->port)));
    return done;
}

bool campaign_begin(const struct writer *writer, const struct site *site,
                    const struct progress *progress, struct error *err)
{
    const struct plan *plan = writer->result->plan;
    const struct loader *loader = loader_choose(plan->system.kexec, err);
    SCOPED(campaign) campaign = {.progress = progress};

    if (!loader || !lock_take_for_study(err))
        return false;
    campaign_state_init(&campaign.state, loader);
    if (!result_copy_import(&campaign.state, writer, err) || !open_result(&campaign, err)) {
        uninstall(&(struct error){0});
        return false;
    }
    if (!set_up(&campaign, site, err) || !choose_next(&campaign, err))
        return give_up(&campaign, err);
    if (campaign.state.boot == NOT_FOUND)
        return finish(&campaign, err);
    return (commit(&campaign, PHASE_STARTING, err) && init_install(err) && interrupt_check(err) &&
            arm(&campaign, err)) ||
           give_up(&campaign, err);
}

/* Without a usable state, all that can be done is to remove everything. */
static bool remove_damaged(const struct progress *progress, struct error *err)
{
    return loader_cancel_all(err) && result_copy_hand_over(NULL, progress, err) && uninstall(err);
}

bool campaign_launch(const struct progress *progress, struct error *err)
{
    SCOPED(campaign) campaign = {.progress = progress};

    if (!campaign_exists())
        return true;
    if (!campaign_state_load(&campaign.state, err))
        return false;
    open_result(&campaign, &(struct error){0});
    return (interrupt_check(err) && restart(&campaign, campaign.state.loader->restart, err)) ||
           give_up(&campaign, err);
}

static bool skip_boot(struct campaign *campaign, const char *reason, struct error *err)
{
    return proof_skip_group(campaign->writer, NULL, &current_boot(campaign)->group, NOT_FOUND,
                            reason, err);
}

static bool sample(struct campaign *campaign, struct error *err)
{
    struct campaign_state *state = &campaign->state;
    OWNED_MEMORY char *wanted = trial_release(campaign);
    OWNED_MEMORY char *running = kernels_release(NULL);
    OWNED_MEMORY char *mismatch = xformat("the kernel %s came up in place of %s", running, wanted);
    bool is_idle;

    if (!text_equal(wanted, running))
        return skip_boot(campaign, mismatch, err);
    if (!commit(campaign, PHASE_SAMPLING, err) ||
        !init_wait_until_idle(settle_s(campaign), &is_idle, err))
        return false;
    if (!is_idle)
        warn(campaign,
             "the machine was still busy after a boot when sampling began: raise --settle, or "
             "disable what runs at boot");
    return runner_sample_boot(campaign->writer, &campaign->workspace, &state->block, state->boot,
                              campaign->progress, err);
}

static bool note_failed_try(struct campaign *campaign, struct error *err)
{
    const struct campaign_state *state = &campaign->state;
    OWNED_MEMORY char *name = name_trial(campaign);
    const char *fate = state->phase == PHASE_ARMED ? "did not come up" : "was cut short";
    OWNED_MEMORY char *text = xformat("a boot with %s %s", name, fate);
    OWNED_MEMORY char *last_text = xformat("%s, %d times", text, MAX_TRIES);

    warn(campaign, text);
    if (!writer_add(campaign->writer, err, "failed_boot", "{so so so so}", "block",
                    json_count(campaign->writer->result->blocks), "boot", json_text(name), "try",
                    json_count(state->tries), "reason", json_text(fate)))
        return false;
    return state->tries < MAX_TRIES ||
           (skip_boot(campaign, last_text, err) && choose_next(campaign, err));
}

/* Samples the current trial or records its failure, and then chooses the next one. */
static bool close_trial(struct campaign *campaign, bool was_armed, struct error *err)
{
    const struct campaign_state *state = &campaign->state;
    OWNED_MEMORY char *token = trial_token();
    bool came_up = token && text_equal(token, state->token);

    if (state->boot >= campaign->boots.count)
        return fail(err, ERROR_FAILED, "the campaign's state does not match its plan");
    if (state->phase == PHASE_STARTING)
        return fail(err, ERROR_FAILED, "the machine restarted before the campaign had begun");
    if (was_armed) {
        loader_suggest_kexec(err);
        return fail(err, ERROR_UNAVAILABLE, "%s %s the one-shot entry", state->loader->name,
                    came_up ? "did not clear" : "ignored");
    }
    if (campaign_state_age_s() > LONGEST_PAUSE_S)
        return fail(err, ERROR_FAILED, "the campaign has made no progress for more than a day");
    if (came_up && state->phase == PHASE_ARMED)
        return check_owners(campaign->plan, err) && sample(campaign, err) &&
               choose_next(campaign, err);
    return note_failed_try(campaign, err);
}

static bool step(struct campaign *campaign, struct error *err)
{
    struct campaign_state *state = &campaign->state;
    bool was_armed = state->loader->is_armed();
    bool opened = open_result(campaign, err);

    if (state->phase == PHASE_RETURNING) {
        if (!trial_is_running() && !campaign_state_is_original_boot(state))
            warn(campaign, "the campaign ended in the default boot, whose kernel or command line "
                           "differs from the one that it began with");
        if (!trial_is_running())
            progress_note(campaign->progress, "the campaign has ended: see %s", state->result_path);
        return return_to_normal_boot(campaign, err);
    }
    if (!opened || !state->loader->cancel(err) || !close_trial(campaign, was_armed, err) ||
        !(init_is_preempted() || interrupt_check(err)))
        return !init_is_preempted() && give_up(campaign, err);
    if (state->boot == NOT_FOUND) {
        state->boot = 0;
        return return_to_normal_boot(campaign, err);
    }
    return (arm(campaign, err) && restart(campaign, state->loader->restart, err)) ||
           give_up(campaign, err);
}

bool campaign_step(const struct progress *progress, struct error *err)
{
    SCOPED(campaign) campaign = {.progress = progress};
    struct error later = {0};

    if (!lock_take(LOCK_WAIT_S, err)) {
        if (trial_is_running())
            progress_note(progress,
                          "this is still a trial boot: run 'sudo spectax restore --reboot'");
        return false;
    }
    if (!campaign_exists())
        return fail(err, ERROR_USAGE, "there is no campaign to continue");
    if (campaign_state_load(&campaign.state, err) &&
        campaign_state_become_user(&campaign.state, err))
        return step(&campaign, err);
    if (remove_damaged(progress, &later) && trial_is_running())
        restart(&campaign, "reboot", &later);
    return false;
}

bool campaign_abort(const struct progress *progress, struct error *err)
{
    SCOPED(campaign) campaign = {.progress = progress};
    struct error cause = {0};

    if (!campaign_state_load(&campaign.state, &cause) ||
        !campaign_state_become_user(&campaign.state, &cause)) {
        progress_note(progress, "%s", cause.message);
        return remove_damaged(progress, err);
    }
    if (!open_result(&campaign, &cause))
        progress_note(progress, "%s", cause.message);
    if (campaign.state.phase != PHASE_RETURNING)
        record_failure(&campaign,
                       &(struct error){.kind = ERROR_INTERRUPTED,
                                       .message = "the campaign was aborted by 'spectax restore'"});
    progress_note(progress, "the campaign's samples so far are in %s", campaign.state.result_path);
    return finish(&campaign, err);
}
