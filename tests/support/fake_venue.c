#include "support/fake_venue.h"
#include "support/fake_site.h"

#include <linux/prctl.h>

#include "base/clock.h"
#include "base/text.h"
#include "plan/build.h"
#include "support/check.h"

struct fake fake;

static bool fake_probe(struct plan *plan, const struct site *site, bool dry_run,
                       const struct progress *progress, struct error *err)
{
    return host_venue.probe(plan, site, dry_run, progress, err);
}

static struct venue *fake_open(const struct plan *plan, const struct progress *progress,
                               struct error *err)
{
    return host_venue.open(plan, progress, err);
}

static bool obeys(const char *word)
{
    return text_has_word(fake.booted_with, word) &&
           !(fake.ignored_boot_word && text_equal(fake.ignored_boot_word, word));
}

static bool fake_boot(struct venue *venue, const struct boot *boot, struct error *err)
{
    (void)venue;
    (void)err;
    fake.boots++;
    fake.booted_with = boot->words;
    return true;
}

static bool fake_enter(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    (void)venue;
    (void)err;
    snapshot_add(snapshot, "/proc/cmdline", fake.booted_with);
    snapshot_add(snapshot, "/proc/cpuinfo",
                 obeys("pti=off") || obeys("mitigations=off") ? "flags : fpu" : "flags : fpu pti");
    snapshot_add(snapshot, VULNERABILITIES_DIRECTORY "spectre_v2",
                 obeys("spectre_v2=off") || obeys("mitigations=off")
                     ? "Vulnerable"
                     : "Mitigation: Retpolines; RSB filling");
    return true;
}

static size_t fake_run_jobs(struct venue *venue, const struct job *jobs, size_t count,
                            struct outcome *outcomes, struct error *err)
{
    (void)venue;
    (void)err;
    for (size_t i = 0; i < count; i++) {
        for (size_t control = 0; control < SPECULATION_CONTROLS; control++)
            outcomes[i].facts.speculation[control] =
                fake.stuck_state[control]
                    ?: jobs[i].how.speculation[control] | (int64_t)PR_SPEC_PRCTL;
        if (jobs[i].how.kind == JOB_PROBE)
            continue;

        OWNED_MEMORY char *arguments = strlist_join(&jobs[i].argv, " ");
        strlist_format(&fake.order, "%s|%s", fake.booted_with, arguments);
        outcomes[i].facts.wall_ns =
            llround(fake.sample(&jobs[i], fake.booted_with, &outcomes[i]) * NS_PER_S);
        fake.samples++;
        if (outcomes[i].facts.status)
            return i + 1;
    }
    return count;
}

static void fake_leave(struct venue *venue)
{
    (void)venue;
    fake.booted_with = "";
}

static void fake_close(struct venue *venue)
{
    host_venue.close(venue);
}

const struct venue_ops fake_venue = {
    .probe = fake_probe,
    .open = fake_open,
    .boot = fake_boot,
    .enter = fake_enter,
    .run = fake_run_jobs,
    .leave = fake_leave,
    .close = fake_close,
};

struct plan *fake_plan(const char *const *axes, bool guest, size_t runs)
{
    struct plan *plan = plan_new();
    struct error err = {0};

    strlist_clear(&fake.order);
    fake = (struct fake){0};
    plan->guest = (struct guest_plan){.enabled = guest, .accel = guest ? ACCEL_TCG : ACCEL_AUTO};
    plan->rule.runs = runs;
    plan->warmup = 0;
    /* The fake is in one boot at a time. tests/unit/slices.c has a venue for several. */
    plan->slices.is_forbidden = true;
    plan->seed = 1;
    strlist_add(&plan->command, "fake");
    for (; *axes; axes++) {
        const char *axis = *axes + (**axes == '?');
        int length = (int)strcspn(axis, "=");

        assert_that(plan_add_axis(plan, axis, **axes != '?', &err), "%s", err.message);
        strlist_format(&plan->command, "%.*s={%.*s}", length, axis, length, axis);
    }
    return plan;
}

struct writer *fake_run(struct plan *plan, struct error *err)
{
    OWNED(plan) *owned = plan;
    OWNED_JSON json_t *machine = json_object();

    assert_that(owned->cells || plan_complete(owned, fake_site(owned), NULL, err), "%s",
                err->message);
    struct writer *writer = writer_in_memory(owned, machine, err);
    assert_that(writer, "%s", err->message);
    runner_resume(writer, fake_site(writer->result->plan), &fake_venue, &progress_silent, err);
    return writer;
}

bool fake_has_argument(const struct job *job, const char *argument)
{
    return strlist_has(&job->argv, argument);
}
