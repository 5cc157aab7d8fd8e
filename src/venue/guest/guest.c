/* The venue that is a throw-away QEMU guest: every visit is a fresh boot. */
#include <math.h>
#include <stdlib.h>

#include "agent/guest_init.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "system/kernel_log.h"
#include "venue/guest/guest.h"
#include "venue/guest/qemu.h"

/* With less memory than this, a boot that fails has most likely run out of it. */
#define SCARCE_MEMORY_MIB 256
#define USUAL_WAIT_S 60
#define LEAST_WAIT_S 10

/* What guests boot from. Those that run side by side share it. */
struct guest_files {
    struct kernels kernels;
    enum share share;
    struct stages stages;
    struct cpu_model *cpus; /* those used so far */
    size_t cpu_count;
    size_t users;
};

struct guest {
    const struct plan *plan;
    const struct progress *progress;
    struct guest_files *files;
    const struct kernel *running;
    struct qemu qemu;
};

static void guest_close(struct venue *venue)
{
    struct guest *guest = (struct guest *)venue;

    qemu_kill(&guest->qemu);
    if (!--guest->files->users) {
        stages_clear(&guest->files->stages);
        kernels_clear(&guest->files->kernels);
        for (size_t i = 0; i < guest->files->cpu_count; i++)
            cpu_model_clear(&guest->files->cpus[i]);
        free(guest->files->cpus);
        free(guest->files);
    }
    free(guest);
}

static struct venue *guest_open(const struct plan *plan, const struct progress *progress,
                                struct error *err)
{
    struct guest *guest = xcalloc(1, sizeof(*guest));

    guest->plan = plan;
    guest->progress = progress;
    guest->files = xcalloc(1, sizeof(*guest->files));
    guest->files->users = 1;
    if (!kernels_find(plan, false, progress, &guest->files->kernels, err) ||
        !stages_build(&plan->guest.stages, &guest->files->stages, err)) {
        guest_close((struct venue *)guest);
        return NULL;
    }
    guest->files->share = share_choose(plan, &guest->files->kernels);
    if (guest->files->share == SHARE_COPIES)
        progress_note(
            progress,
            "a kernel or QEMU has no 9p driver, and virtiofs needs its driver, virtiofsd and root: "
            "the guest has only the command, its libraries and what --stage names");
    return (struct venue *)guest;
}

static struct venue *guest_open_beside(struct venue *venue, const struct plan *plan)
{
    struct guest *first = (struct guest *)venue;
    struct guest *guest = xcalloc(1, sizeof(*guest));

    *guest = (struct guest){.plan = plan, .progress = first->progress, .files = first->files};
    guest->files->users++;
    return (struct venue *)guest;
}

static bool make_files(const struct guest *guest, struct kernel *kernel, struct error *err)
{
    unsigned drivers = DRIVERS_LINK | (guest->files->share == SHARE_9P ? DRIVERS_9P : 0) |
                       (guest->files->share == SHARE_VIRTIOFS ? DRIVERS_VIRTIOFS : 0) |
                       (guest->files->stages.count ? DRIVERS_DISK : 0) |
                       (guest->plan->guest.network ? DRIVERS_NETWORK : 0);

    if (kernel->image_fd >= 0)
        return true;
    if (!modules_load(&kernel->modules, drivers, err))
        return false;
    file_close(&kernel->initramfs_fd);
    kernel->initramfs_fd =
        initramfs_open(guest->plan, kernel, guest->files->share, &guest->files->stages, err);
    if (kernel->initramfs_fd >= 0)
        kernel->image_fd = kernel_open_for_boot(kernel, err);
    return kernel->image_fd >= 0;
}

static bool check_programs(const struct plan *plan, const struct boot *boot,
                           const struct target *target, struct error *err)
{
    SCOPED(strlist) programs = {0};

    for (size_t i = 0; i < boot->group.count; i++)
        share_list_programs(plan, boot->group.cells[i], &programs);
    for (size_t i = 0; i < programs.count; i++)
        if (!target_check_program(target, programs.items[i], err))
            return false;
    return true;
}

/* If the plan also has x86 kernels, --guest-cpu applies only to those. */
static const char *name_cpu(const struct guest *guest, const struct boot *boot,
                            const struct target *target)
{
    const char *asked = boot->cpu ?: guest->plan->guest.cpu;
    bool is_own = asked != NULL;

    for (size_t i = 0; i < guest->files->kernels.count && target->arch == ARCH_ARM64; i++)
        is_own &= !kernel_is_ready(&guest->files->kernels.items[i]) ||
                  guest->files->kernels.items[i].target == target;
    return is_own ? asked : target->emulated_cpu;
}

static const struct cpu_model *cpu_for(const struct guest *guest, const struct boot *boot,
                                       const struct target *target, struct error *err)
{
    struct guest_files *files = guest->files;
    const char *name = name_cpu(guest, boot, target);
    struct cpu_model model = {0};

    for (size_t i = 0; i < files->cpu_count; i++)
        if (text_equal(files->cpus[i].name, name))
            return &files->cpus[i];
    if (!cpu_model_settle(&model, name, &guest->plan->guest, target, err)) {
        cpu_model_clear(&model);
        return NULL;
    }
    *APPEND(files->cpus, files->cpu_count) = model;
    return &files->cpus[files->cpu_count - 1];
}

/* Both tries fit in --timeout, unless that is too short for any boot. */
static int boot_wait_s(const struct plan *plan)
{
    if (plan->guest.boot_timeout_s > 0)
        return (int)ceil(plan->guest.boot_timeout_s);
    if (plan->timeout_s > 0)
        return (int)fmin(fmax(plan->timeout_s / 2, LEAST_WAIT_S), USUAL_WAIT_S);
    return USUAL_WAIT_S;
}

static bool boot_with_second_try(struct guest *guest, struct qemu_setup *setup, struct error *err)
{
    if (qemu_boot(&guest->qemu, setup, guest->progress, err))
        return true;
    if (!qemu_was_silent(&guest->qemu))
        return false;
    progress_note(guest->progress, "%s; booting it once more", err->message);
    *err = (struct error){0};
    qemu_kill(&guest->qemu);
    setup->verbose = true;
    return qemu_boot(&guest->qemu, setup, guest->progress, err);
}

static bool explain_boot(const struct qemu_setup *setup, struct error *err)
{
    if (err->kind != ERROR_FAILED)
        return false;
    if (setup->memory_mib < SCARCE_MEMORY_MIB) {
        error_hint(err, "give a larger --guest-memory");
        return fail_within(err, "with only %zu MiB of memory", setup->memory_mib);
    }
    if (!setup->kernel->modules.directory && !*err->hint) {
        error_hint(err,
                   "without modules it needs virtio-pci and virtio-console built in, and for a "
                   "command 9p and overlayfs");
        return fail_within(err,
                           "no modules were found beside this kernel, so it may lack a driver");
    }
    return false;
}

static bool guest_boot(struct venue *venue, const struct boot *boot, struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    const struct plan *plan = guest->plan;
    size_t at = 0;

    while (boot->kernel && at + 1 < guest->files->kernels.count &&
           !text_equal(guest->files->kernels.items[at].name, boot->kernel))
        at++;

    struct kernel *kernel = &guest->files->kernels.items[at];
    if (kernel->fault.kind) {
        *err = kernel->fault;
        return false;
    }
    if (!check_programs(plan, boot, kernel->target, err) || !make_files(guest, kernel, err))
        return false;

    struct qemu_setup setup = {
        .plan = plan,
        .boot = boot,
        .kernel = kernel,
        .cpu = cpu_for(guest, boot, kernel->target, err),
        .vcpus = plan->guest.vcpus ?: 1U + boot->siblings,
        .memory_mib = plan->guest.memory_mib ?: GUEST_USUAL_MEMORY_MIB,
        .share = guest->files->share,
        .stages = &guest->files->stages,
        .boot_wait_s = boot_wait_s(plan),
    };
    guest->running = kernel;
    return setup.cpu && (boot_with_second_try(guest, &setup, err) || explain_boot(&setup, err));
}

static bool guest_enter(struct venue *venue, struct snapshot *snapshot, struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    struct link *link = &guest->qemu.link;

    if (!link_set_context(link, guest->files->share == SHARE_NONE ? NULL : guest->plan->folder,
                          NULL, err) ||
        !link_take_snapshot(link, snapshot, err))
        return qemu_explain(&guest->qemu, err);
    snapshot_add(snapshot, KERNEL_LOG_PATH, snapshot_get(snapshot, GUEST_LOG_PATH));
    /* Kernels before 6.1 have no file for it. */
    if (!*snapshot_get(snapshot, "/proc/sys/kernel/arch"))
        snapshot_add(snapshot, "/proc/sys/kernel/arch", guest->running->target->uname);

    const char *release = snapshot_get(snapshot, "/proc/sys/kernel/osrelease");
    if (!text_equal(release, guest->running->release))
        return fail(err, ERROR_FAILED, "the guest runs Linux %s, and its image said %s", release,
                    guest->running->release);
    /* Beside other guests, it runs only while it has a job. */
    return !guest->plan->slices.enabled ||
           (monitor_open(&guest->qemu, err) && monitor_pause(&guest->qemu, NULL, err));
}

/* Each request to a share raises an interrupt: "25:  1234  56  PCI-MSI ... virtio0-requests". */
static int64_t count_share_requests(const struct buffer *interrupts)
{
    SCOPED(strlist) lines = {0};
    int64_t requests = 0;

    strlist_split(&lines, buffer_text(interrupts), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *at = strstr(lines.items[i], "-requests") ? strchr(lines.items[i], ':') : NULL;

        /* One column for each CPU. */
        for (const char *start = NULL; at && at != start;) {
            start = at + (*at == ':');
            requests += strtoll(start, &at, 10);
        }
    }
    return requests;
}

static bool send_job(struct qemu *qemu, struct job job, struct error *err)
{
    char interrupts[] = "/proc/interrupts";

    if (job.how.kind == JOB_COMMAND)
        job.counters = interrupts;
    return link_send_jobs(&qemu->link, &job, 1, err) || qemu_explain(qemu, err);
}

static bool receive_outcome(struct qemu *qemu, struct outcome *outcome, struct error *err)
{
    if (!link_receive_outcomes(&qemu->link, 1, outcome, err))
        return qemu_explain(qemu, err);

    int64_t requests = count_share_requests(&outcome->counters_after) -
                       count_share_requests(&outcome->counters_before);
    outcome->facts.share_wait_ns = requests * qemu->hello.share_request_ns;
    return true;
}

static size_t guest_run(struct venue *venue, const struct job *jobs, size_t count,
                        struct outcome *outcome, struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    struct qemu *qemu = &guest->qemu;
    bool is_paused = guest->plan->slices.enabled;

    (void)count;
    return (!is_paused || monitor_continue(qemu, -1, err)) && send_job(qemu, jobs[0], err) &&
           receive_outcome(qemu, outcome, err) && (!is_paused || monitor_pause(qemu, NULL, err));
}

static bool guest_take_turn(struct venue *venue, struct job_turn *turn, struct outcome *outcome,
                            struct error *err)
{
    struct qemu *qemu = &((struct guest *)venue)->qemu;
    int64_t start_ns = clock_now_ns();
    int cpu = -1;

    if (!monitor_continue(qemu, (int)turn->request.cpu, err) ||
        (turn->job && !send_job(qemu, *turn->job, err)))
        return false;
    if (!link_await_answer(&qemu->link, turn->request.length_ns, &turn->has_ended, err))
        return qemu_explain(qemu, err);
    if ((turn->has_ended && !receive_outcome(qemu, outcome, err)) ||
        !monitor_pause(qemu, &cpu, err))
        return false;
    turn->report.cpu = cpu;
    turn->took_ns = clock_now_ns() - start_ns;
    return true;
}

static bool guest_is_down(const struct venue *venue)
{
    const struct link *link = &((const struct guest *)venue)->qemu.link;

    return link->closed || link->fell_silent;
}

static void guest_leave(struct venue *venue)
{
    qemu_kill(&((struct guest *)venue)->qemu);
}

const struct venue_ops guest_venue = {
    .probe = guest_probe,
    .open = guest_open,
    .open_beside = guest_open_beside,
    .boot = guest_boot,
    .enter = guest_enter,
    .run = guest_run,
    .take_turn = guest_take_turn,
    .is_down = guest_is_down,
    .leave = guest_leave,
    .close = guest_close,
};
