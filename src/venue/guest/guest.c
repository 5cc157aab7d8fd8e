/* The venue that is a throw-away QEMU guest: every visit is a fresh boot. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/machine.h"
#include "venue/guest/image.h"
#include "venue/guest/initramfs.h"
#include "venue/guest/kernel.h"
#include "venue/guest/qemu.h"
#include "venue/venue.h"

/* It needs PTI, and QEMU emulates it well. */
#define EMULATED_CPU "Haswell"
#define PATIENCE_S 60
#define KVM_PATIENCE_S 15

struct guest {
    const struct plan *plan;
    const struct observer *observer;
    bool has_modules;
    struct stages stages;
    struct qemu_setup setup;
    struct qemu qemu;
};

static void guest_free(struct guest *guest)
{
    if (!guest)
        return;
    qemu_kill(&guest->qemu);
    stages_clear(&guest->stages);
    file_close(&guest->setup.kernel);
    file_close(&guest->setup.initramfs);
    free(guest);
}
DEFINE_OWNED(guest)

static struct guest *guest_new(const struct plan *plan, const struct strlist *folders,
                               const struct observer *observer, struct error *err)
{
    OWNED(guest) *guest = xcalloc(1, sizeof(*guest));
    SCOPED(modules) modules = {0};

    guest->plan = plan;
    guest->observer = observer;
    guest->setup = (struct qemu_setup){
        .accel = plan->guest.accel,
        .cpu = plan->guest.cpu,
        .host_cpus = plan->cpus,
        .kernel = -1,
        .initramfs = -1,
        .stages = &guest->stages,
        .boot_words = "",
        .patience_s = PATIENCE_S,
    };

    OWNED_MEMORY char *release = image_release(plan->guest.kernel, err);
    if (!release)
        return NULL;
    modules_find(plan->guest.kernel, release, &modules);
    guest->has_modules = modules.folder != NULL;
    if (!modules_load(&modules, folders->count > 0, err) ||
        !stages_build(folders, &guest->stages, err))
        return NULL;
    guest->setup.initramfs = initramfs_open(&modules, &guest->stages, err);
    if (guest->setup.initramfs >= 0)
        guest->setup.kernel = image_open_for_boot(plan->guest.kernel, err);
    return guest->setup.kernel < 0 ? NULL : TAKE(guest);
}

/* /dev/kvm can exist, and even open, where no guest ever runs. Only a boot tells. */
static bool try_kvm(const struct plan *plan, bool dry_run, const struct observer *observer,
                    struct error *err)
{
    SCOPED(machine) machine = {0};

    machine_describe_this(&machine);
    if (access("/dev/kvm", R_OK | W_OK) < 0)
        return fail(err, ERROR_UNAVAILABLE, "/dev/kvm: %s", strerror(errno));
    if (!machine.can_host_guests)
        return fail(err, ERROR_UNAVAILABLE, "this CPU offers neither vmx nor svm");
    if (dry_run)
        return true;

    OWNED(guest) *guest = guest_new(plan, &(struct strlist){0}, observer, err);
    if (!guest)
        return false;
    guest->setup.accel = ACCEL_KVM;
    guest->setup.cpu = plan->guest.cpu ?: "host";
    guest->setup.patience_s = KVM_PATIENCE_S;
    return qemu_boot(&guest->qemu, &guest->setup, observer, err);
}

static bool settle_accel(struct plan *plan, bool dry_run, const struct observer *observer,
                         struct error *err)
{
    if (plan->guest.accel == ACCEL_TCG)
        return true;
    if (try_kvm(plan, dry_run, observer, err)) {
        plan->guest.accel = ACCEL_KVM;
        return true;
    }
    if (err->kind == ERROR_INTERRUPTED || err->kind == ERROR_USAGE)
        return false;
    if (plan->guest.accel == ACCEL_KVM) {
        error_hint(err, "--accel tcg emulates instead, and its costs are the emulator's");
        return fail(err, ERROR_UNAVAILABLE, "KVM does not work here: %s", err->message);
    }
    observer_note(observer, "KVM does not work here (%s), so the guest is emulated", err->message);
    *err = (struct error){0};
    plan->guest.accel = ACCEL_TCG;
    return true;
}

static bool guest_probe(struct plan *plan, bool dry_run, const struct observer *observer,
                        struct error *err)
{
    SCOPED(machine) machine = {0};

    /* A set-up hook may still make the folders. */
    if (!plan->setup.count && !stages_check(&plan->guest.stages, err))
        return false;
    machine_describe_this(&machine);
    if (!text_equal(machine.arch, "x86_64"))
        return fail(err, ERROR_UNAVAILABLE, "--guest needs an x86-64 machine, not %s",
                    machine.arch);
    if (!qemu_check_installed(err) || !kernel_settle(&plan->guest.kernel, dry_run, observer, err) ||
        !settle_accel(plan, dry_run, observer, err))
        return false;
    if (!plan->guest.cpu)
        plan->guest.cpu = xstrdup(plan->guest.accel == ACCEL_KVM ? "host" : EMULATED_CPU);
    return true;
}

static struct venue *guest_open(const struct plan *plan, const struct observer *observer,
                                struct error *err)
{
    return (struct venue *)guest_new(plan, &plan->guest.stages, observer, err);
}

static bool guest_boot(struct venue *venue, const struct boot *boot, struct error *err)
{
    struct guest *guest = (struct guest *)venue;

    if (boot->kernel)
        return fail(err, ERROR_UNAVAILABLE, "a guest has one kernel, which --kernel names");
    guest->setup.boot_words = boot->words;
    if (qemu_boot(&guest->qemu, &guest->setup, guest->observer, err))
        return true;
    if (!guest->has_modules && !*err->hint)
        error_hint(err, "no modules were found beside this kernel; without them it needs virtio, "
                        "9p and overlayfs built in");
    if (!guest->qemu.link.fell_silent)
        return false;
    observer_note(guest->observer, "%s; booting it once more", err->message);
    *err = (struct error){0};
    qemu_kill(&guest->qemu);
    return qemu_boot(&guest->qemu, &guest->setup, guest->observer, err);
}

static bool guest_enter(struct venue *venue, const char *boot_words, struct snapshot *snapshot,
                        struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    struct link *link = &guest->qemu.link;

    (void)boot_words;
    return (link_set_context(link, guest->plan->folder, NULL, err) &&
            link_take_snapshot(link, snapshot, err)) ||
           qemu_explain(&guest->qemu, err);
}

static size_t guest_run(struct venue *venue, const struct job *jobs, size_t count,
                        struct outcome *outcomes, struct error *err)
{
    struct guest *guest = (struct guest *)venue;
    struct job first = jobs[0];
    char interrupts[] = "/proc/interrupts";

    (void)count;
    if (first.how.kind == JOB_COMMAND)
        first.counters = interrupts;
    return link_run(&guest->qemu.link, &first, 1, outcomes, err) || qemu_explain(&guest->qemu, err);
}

/* The share answers each request with an interrupt: "25:   1234   PCI-MSI ...  virtio0-requests".
 */
static int64_t count_share_requests(const struct buffer *interrupts)
{
    SCOPED(strlist) lines = {0};

    strlist_split(&lines, buffer_text(interrupts), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *colon = strchr(lines.items[i], ':');

        if (colon && text_ends_with(lines.items[i], "-requests"))
            return strtoll(colon + 1, NULL, 10);
    }
    return 0;
}

static int64_t guest_share_wait_ns(const struct venue *venue, const struct outcome *outcome)
{
    int64_t requests = count_share_requests(&outcome->counters_after) -
                       count_share_requests(&outcome->counters_before);

    return requests * ((const struct guest *)venue)->qemu.hello.share_request_ns;
}

static void guest_leave(struct venue *venue)
{
    qemu_kill(&((struct guest *)venue)->qemu);
}

static void guest_close(struct venue *venue)
{
    guest_free((struct guest *)venue);
}

const struct venue_ops guest_venue = {
    .probe = guest_probe,
    .open = guest_open,
    .boot = guest_boot,
    .enter = guest_enter,
    .run = guest_run,
    .share_wait_ns = guest_share_wait_ns,
    .leave = guest_leave,
    .close = guest_close,
};
