#include "runner/runner.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "plan/order.h"
#include "runner/fingerprint.h"
#include "runner/hooks.h"
#include "runner/knobs.h"
#include "runner/lanes.h"
#include "runner/steps.h"
#include "runner/workspace.h"

#define WARMUP_ROUND MOST_ROUNDS_PER_BOOT
/* Also the most that a kill can lose of samples that have run. */
#define AHEAD_S 0.05
#define SHARED_SIGNAL_MS 50

static void run_clear(struct run *run)
{
    visit_clear(&run->visit);
    comparisons_clear(&run->comparisons);
    boots_clear(&run->boots);
    json_decref(run->stamps);
}

static struct run run_for(struct writer *writer, struct workspace *workspace,
                          const struct site *site, const struct progress *progress)
{
    struct run run = {
        .writer = writer,
        .result = writer->result,
        .plan = writer->result->plan,
        .progress = progress,
        .visit = {.writer = writer, .workspace = workspace, .site = site},
    };

    boots_list(run.plan, &run.boots);
    return run;
}

static bool run_round(struct run *run, const struct cell_group *group, size_t round,
                      struct error *err)
{
    OWNED_MEMORY size_t *cells = order_of_cells(run->plan, run->result->blocks, round, group);
    bool warmup = round == WARMUP_ROUND;

    for (size_t i = 0; i < group->count; i++)
        if (!run_take_sample(run, &run->visit, cells[i], warmup, err))
            return false;
    return true;
}

/* Takes the samples of the next few blocks in one go, where they are short enough to gain. */
static bool run_ahead(struct run *run, const struct cell_group *group, struct error *err)
{
    const struct result *result = run->result;
    size_t cells[MOST_AHEAD];
    size_t count = 0;

    if (run->visit.ahead.next < run->visit.ahead.count || !result->blocks || run->visit.knob_hold ||
        prepare_is_needed(run->plan) || run->plan->observe || run->plan->output == OUTPUT_INHERIT)
        return true;

    double blocks =
        fmin(AHEAD_S * (double)result->blocks / result->elapsed_s,
             (double)stats_blocks_to_go(&result->rule, result->blocks, result->elapsed_s));
    for (size_t next = 0; (double)next + 1 <= blocks && count + group->count <= MOST_AHEAD;
         next++) {
        OWNED_MEMORY size_t *order = order_of_cells(run->plan, result->blocks + next, 0, group);

        for (size_t i = 0; i < group->count; i++)
            if (!result->cells[order[i]].skipped)
                cells[count++] = order[i];
    }
    return count < 2 || sampling_run_ahead(&run->visit, cells, count, err);
}

static bool warm_up(struct run *run, const struct cell_group *group, struct error *err)
{
    for (size_t i = 0; i < run_warmup_rounds(run->plan); i++)
        if (!run_round(run, group, WARMUP_ROUND, err))
            return false;
    return true;
}

static bool run_rounds(struct run *run, const struct cell_group *group, struct error *err)
{
    for (size_t round = 0; round < run_rounds_per_boot(run); round++) {
        int64_t start_ns = interrupt_awake_ns();

        if (!run_round(run, group, round, err))
            return false;
        run->longest_round_s = fmax(run->longest_round_s, interrupt_awake_seconds_since(start_ns));
    }
    return true;
}

static bool run_servers(struct run *run, const struct cell_group *all, struct error *err)
{
    SCOPED(cell_groups) groups = order_of_servers(run->plan, run->result->blocks, all);

    for (size_t i = 0; i < groups.count; i++) {
        const struct cell_group *group = &groups.items[i];
        bool running = false;

        if (!run_has_cell(run, group))
            continue;
        run_show_progress(run, "starting", "the server");
        if (!server_start(&run->visit, group, &running, err))
            return false;
        if (running && !(warm_up(run, group, err) && run_rounds(run, group, err) &&
                         server_stop(&run->visit, err)))
            return false;
    }
    return true;
}

static bool run_setting(struct run *run, const struct cell_group *group, bool is_fresh,
                        struct error *err)
{
    if (run->plan->service.script)
        return run_servers(run, group, err);
    return (!is_fresh || warm_up(run, group, err)) &&
           (plan_boots(run->plan) || run_ahead(run, group, err)) && run_rounds(run, group, err);
}

static bool run_settings(struct run *run, const struct boot *boot, bool is_fresh, struct error *err)
{
    if (!run->visit.knob_hold)
        return run_setting(run, &boot->group, is_fresh, err);

    SCOPED(cell_groups)
    groups = order_of_knob_settings(run->plan, run->result->blocks, &boot->group);
    for (size_t i = 0; i < groups.count; i++) {
        const struct cell_group *group = &groups.items[i];

        if (run_has_cell(run, group) && !knobs_enter(&run->visit, group, err))
            return false;
        if (run_has_cell(run, group) && !run_setting(run, group, is_fresh, err))
            return false;
    }
    return true;
}

static bool run_boot(struct run *run, const struct boot *boot, struct error *err)
{
    bool restarts = plan_boots(run->plan);
    bool is_fresh = !run->visit.entered;

    if (is_fresh) {
        run_show_progress(run, restarts ? "booting" : "starting", boot->words);
        if (!visit_enter(&run->visit, boot, err))
            return false;
    }
    if (!run_settings(run, boot, is_fresh, err) && !visit_skip_dead_boot(&run->visit, boot, err))
        return false;
    if (restarts)
        visit_leave(&run->visit);
    return true;
}

static bool close_block(struct run *run, struct open_block block, struct error *err)
{
    OWNED_JSON json_t *stamps = TAKE(run->stamps);

    return (!stamps || fingerprint_record(stamps, run->writer, err)) &&
           writer_add(run->writer, err, "block", "{so sf so*}", "block",
                      json_count(run->result->blocks), "seconds", block.seconds, "round_s",
                      run->result->blocks ? NULL : json_real(block.round_s));
}

static bool run_boots(struct run *run, struct error *err)
{
    OWNED_MEMORY size_t *order = order_of_boots(run->plan, run->result->blocks, run->boots.count);

    for (size_t i = 0; i < run->boots.count; i++) {
        const struct boot *boot = &run->boots.items[order[i]];

        if (run_has_cell(run, &boot->group) && !run_boot(run, boot, err))
            return false;
    }
    return true;
}

static bool run_block(struct run *run, struct lanes *lanes, struct error *err)
{
    run->block_start_ns = interrupt_awake_ns();
    run->longest_round_s = 0;
    return (lanes->count ? lanes_take_block(lanes, err) : run_boots(run, err)) &&
           close_block(run,
                       (struct open_block){interrupt_awake_seconds_since(run->block_start_ns),
                                           run->longest_round_s},
                       err);
}

static bool run_blocks(struct writer *writer, struct workspace *workspace, const struct site *site,
                       const struct venue_ops *ops, const struct progress *progress,
                       struct error *err)
{
    SCOPED(run) run = run_for(writer, workspace, site, progress);
    SCOPED(lanes) lanes = {0};
    enum stop stop = STOP_NOT_YET;

    if (writer->path)
        run.stamps = fingerprint_stamps(run.plan);
    progress->update("preparing", NAN, false);

    bool done = visit_open(&run.visit, ops, progress, err) && knobs_open(&run.visit, err) &&
                (!run.plan->slices.enabled || lanes_open(&lanes, &run, err));
    while (done && (stop = run_decide(&run)) == STOP_NOT_YET)
        done = run_block(&run, &lanes, err);

    SCOPED(warnings) warnings = {0};
    advice_on_waiting(run.result, &warnings);
    advice_on_guest(run.result, &site->machine, &warnings);
    done = writer_warn_all(writer, &warnings, done ? err : &(struct error){0}) && done;
    return knobs_close(&run.visit, done && writer_add_end(writer, stop, err), err);
}

static bool awaits_samples(const struct result *result, const struct cell_group *group)
{
    for (const size_t *cell = group->cells; cell < group->cells + group->count; cell++)
        if (!result->cells[*cell].skipped && !result->cells[*cell].open_samples)
            return true;
    return false;
}

bool runner_next_boot(struct writer *writer, struct open_block *block, size_t *boot,
                      struct error *err)
{
    SCOPED(run) run = run_for(writer, NULL, NULL, &progress_silent);
    enum stop stop;

    while ((stop = run_decide(&run)) == STOP_NOT_YET) {
        OWNED_MEMORY size_t *order = order_of_boots(run.plan, run.result->blocks, run.boots.count);

        for (size_t i = 0; i < run.boots.count; i++) {
            *boot = order[i];
            if (awaits_samples(run.result, &run.boots.items[*boot].group))
                return true;
        }
        if (!close_block(&run, *block, err))
            return false;
        *block = (struct open_block){0};
    }
    *boot = NOT_FOUND;
    return writer_add_end(writer, stop, err);
}

bool runner_sample_boot(struct writer *writer, struct workspace *workspace,
                        struct open_block *block, size_t boot, const struct progress *progress,
                        struct error *err)
{
    SCOPED(site) site = {0};
    SCOPED(run) run = run_for(writer, workspace, &site, progress);

    site_open(&site);
    plan_fill_site(run.plan, &site);
    /* Nobody is there to give --force, so a program that changes between boots gets the warning. */
    writer->accepts_changes = true;
    if (chdir(run.plan->folder ?: "/") == 0)
        run.stamps = fingerprint_stamps(run.plan);
    run.block_start_ns = interrupt_awake_ns();

    bool done = visit_open(&run.visit, &reboot_venue, progress, err) &&
                knobs_open(&run.visit, err) && run_boot(&run, &run.boots.items[boot], err) &&
                (!run.stamps || fingerprint_record(run.stamps, writer, err));
    block->seconds += interrupt_awake_seconds_since(run.block_start_ns);
    block->round_s = fmax(block->round_s, run.longest_round_s);
    return knobs_close(&run.visit, done, err);
}

bool runner_start(struct writer *writer, const struct site *site, struct error *err)
{
    SCOPED(warnings) warnings = {0};

    advice_list(writer->result->plan, site, &warnings);
    return writer_add(writer, err, "start", "{sI}", "time", (json_int_t)time(NULL)) &&
           writer_warn_all(writer, &warnings, err) && proof_skip_refused(writer, site, err);
}

/* A signal to all processes, as from systemctl stop, may end the workload before spectax has it. */
static void notice_shared_signal(struct error *err)
{
    struct error interruption = {0};

    if (interrupt_fd() >= 0)
        poll(&(struct pollfd){interrupt_fd(), POLLIN, 0}, 1, SHARED_SIGNAL_MS);
    if (!interrupt_check(&interruption))
        *err = interruption;
}

bool runner_resume(struct writer *writer, const struct site *site, const struct venue_ops *ops,
                   const struct progress *progress, struct error *err)
{
    SCOPED(workspace) workspace = {0};
    struct hooks hooks = {.progress = progress};
    /* What goes wrong after the first failure must not hide it. */
    struct error later = {0};

    if (site->venue->restarts_host)
        return fail(err, ERROR_USAGE, "this command cannot be used with --reboot");
    /* What --setup builds can be checked only after it has run. */
    bool has_setup = writer->result->plan->setup.count > 0;
    if ((!has_setup && !fingerprint_check(writer, err)) || !runner_start(writer, site, err))
        return false;
    interrupt_watch_suspension();

    workspace_init(&workspace, writer->result->plan, NULL, NULL);

    bool done = hooks_set_up(&hooks, &workspace, err) &&
                (!has_setup || fingerprint_check(writer, err)) &&
                run_blocks(writer, &workspace, site, ops, progress, err);
    if (!done && err->kind == ERROR_FAILED)
        notice_shared_signal(err);
    if (!done)
        writer_add_failure(writer, err, &later);
    done = writer_sync(writer, done ? err : &later) && done;

    if (hooks_clean_up(&hooks, done ? err : &later))
        return done;
    if (!done)
        progress_note(progress, "%s", later.message);
    return false;
}

bool runner_survey(struct writer *writer, const struct site *site, const struct venue_ops *ops,
                   const struct progress *progress, struct error *err)
{
    SCOPED(workspace) workspace = {0};
    SCOPED(run) run = run_for(writer, &workspace, site, progress);

    workspace_init(&workspace, run.plan, NULL, NULL);
    if (!visit_open(&run.visit, ops, progress, err))
        return false;
    for (size_t i = 0; i < run.boots.count; i++) {
        if (!visit_enter(&run.visit, &run.boots.items[i], err))
            return false;
        visit_leave(&run.visit);
    }
    return true;
}
