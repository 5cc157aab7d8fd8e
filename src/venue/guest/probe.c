/* Chooses the guest settings that the user did not give. */
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "base/text.h"
#include "plan/cells.h"
#include "system/kernel_log.h"
#include "venue/guest/guest.h"
#include "venue/guest/stage.h"

#define KVM_WAIT_S 15

/* Boots one kernel with nothing shared or staged, and reads its state. */
static bool try_boot(const struct plan *plan, const struct guest_plan *guest, char *words,
                     const struct progress *progress, struct machine *machine, struct error *err)
{
    char workload[] = "syscall";
    struct plan trial = {
        .workload = workload, .guest = *guest, .cpus = plan->cpus, .timeout_s = plan->timeout_s};
    struct boot boot = {
        .words = words, .arm64_words = words, .siblings = boots_need_siblings(plan)};
    SCOPED(snapshot) snapshot = {0};

    size_t cpus = plan_find_axis(plan, "guest-cpu");

    trial.guest.stages = (struct strlist){0};
    if (!guest->cpu && cpus != NOT_FOUND)
        trial.guest.cpu = plan->axes[cpus].values.items[0];
    struct venue *venue = guest_venue.open(&trial, progress, err);
    if (!venue)
        return false;

    bool booted = guest_venue.boot(venue, &boot, err) && guest_venue.enter(venue, &snapshot, err);
    guest_venue.close(venue);
    if (booted)
        kernel_log_describe(&snapshot, machine);
    return booted;
}

static bool any_is(const struct kernels *kernels, unsigned arch)
{
    for (const struct kernel *one = kernels->items; one < kernels->items + kernels->count; one++)
        if (!one->fault.kind && (one->target ? one->target->arch : ARCH_X86) == arch)
            return true;
    return false;
}

/* /dev/kvm can exist, and even open, where no guest ever runs. Only a boot proves that it works. */
static bool try_kvm(const struct plan *plan, const struct kernels *kernels,
                    const struct machine *host, bool dry_run, const struct progress *progress,
                    struct error *err)
{
    struct guest_plan guest = plan->guest;
    char host_cpu[] = "host";
    char no_words[] = "";

    if (any_is(kernels, ARCH_ARM64))
        return fail(err, ERROR_UNAVAILABLE, "this CPU cannot run an arm64 kernel");
    if (access("/dev/kvm", R_OK | W_OK) < 0)
        return fail(err, ERROR_UNAVAILABLE, "/dev/kvm: %s", strerror(errno));
    if (!host->can_host_guests)
        return fail(err, ERROR_UNAVAILABLE, "this CPU offers neither vmx nor svm");

    guest.accel = ACCEL_KVM;
    guest.cpu = guest.cpu ?: host_cpu;
    guest.boot_timeout_s = guest.boot_timeout_s > 0 ? guest.boot_timeout_s : KVM_WAIT_S;
    /* One kernel that is broken says nothing about KVM. */
    for (size_t i = 0; i < kernels->count && !dry_run && err->kind != ERROR_INTERRUPTED; i++) {
        SCOPED(machine) machine = {0};

        if (!kernel_is_ready(&kernels->items[i]))
            continue;
        guest.kernel = kernels->items[i].path;
        *err = (struct error){0};
        if (try_boot(plan, &guest, no_words, &progress_silent, &machine, err))
            return true;
        progress->tick();
    }
    return dry_run;
}

static bool settle_accel(struct plan *plan, const struct kernels *kernels,
                         const struct machine *host, bool dry_run, const struct progress *progress,
                         struct error *err)
{
    if (plan->guest.accel == ACCEL_TCG)
        return true;
    if (try_kvm(plan, kernels, host, dry_run, progress, err)) {
        plan->guest.accel = ACCEL_KVM;
        return true;
    }
    if (err->kind == ERROR_INTERRUPTED || err->kind == ERROR_USAGE)
        return false;
    if (plan->guest.accel == ACCEL_KVM) {
        error_hint(
            err,
            "--accel tcg uses emulation instead, but its costs are not those of real hardware");
        return fail(err, ERROR_UNAVAILABLE, "KVM does not work here: %s", err->message);
    }
    progress_note(progress, "KVM does not work here (%s), so the guest is emulated", err->message);
    *err = (struct error){0};
    plan->guest.accel = ACCEL_TCG;
    return true;
}

static bool settle_each(struct plan *plan, const struct kernels *kernels,
                        const struct progress *progress, struct error *err)
{
    struct guest_plan guest = plan->guest;
    SCOPED(strlist) running = {0};
    char all_on[] = "mitigations=auto";
    size_t booted = 0;

    if (plan_find_axis(plan, "guest-cpu") != NOT_FOUND) {
        error_hint(err, "name the mitigations, as in each=pti,verw, or give one --guest-cpu");
        return fail(err, ERROR_USAGE,
                    "--vary each cannot choose mitigations for several CPU models");
    }
    for (const struct kernel *one = kernels->items; one < kernels->items + kernels->count; one++) {
        SCOPED(machine) machine = {0};

        if (!kernel_is_ready(one))
            continue;
        guest.kernel = one->path;
        guest.cpu =
            one->target->arch == ARCH_ARM64 && any_is(kernels, ARCH_X86) ? NULL : plan->guest.cpu;
        progress->update("booting to see which mitigations are active", NAN, false);
        *err = (struct error){0};
        booted += try_boot(plan, &guest, all_on, progress, &machine, err);
        if (err->kind == ERROR_INTERRUPTED)
            return false;
        strlist_add_all(&running, strlist_view(&machine.mechanisms));
    }
    if (booted)
        *err = (struct error){0};
    else if (!err->kind)
        progress_note(
            progress,
            "'--vary each' gets a level for every mitigation once the kernel is downloaded");
    return booted ? each_settle(plan, &running, err) : !err->kind;
}

static bool settle_stibp(struct plan *plan, const struct kernels *kernels, bool dry_run,
                         const struct progress *progress, struct error *err)
{
    struct guest_plan guest = plan->guest;
    char words[] = STIBP_ON_REQUEST;
    SCOPED(machine) machine = {0};
    struct error cause = {0};

    if (dry_run || plan_find_axis(plan, "stibp") == NOT_FOUND || !kernel_is_ready(kernels->items))
        return true;
    guest.kernel = kernels->items[0].path;
    progress->update("booting to see how this CPU uses STIBP", NAN, false);
    /* A kernel that does not boot is reported by the run itself. */
    try_boot(plan, &guest, words, progress, &machine, &cause);
    plan->stibp_always_on = machine_runs(&machine, "stibp");
    if (cause.kind == ERROR_INTERRUPTED)
        *err = cause;
    return cause.kind != ERROR_INTERRUPTED;
}

static bool check_siblings(const struct plan *plan, const struct machine *host,
                           const struct progress *progress, struct error *err)
{
    if (!boots_need_siblings(plan))
        return true;
    if (plan->guest.vcpus % 2)
        return fail(err, ERROR_USAGE, "SMT in the guest needs an even number of --vcpus");
    if (plan->guest.accel == ACCEL_KVM && !host->smt)
        progress_note(progress,
                      "this machine has no SMT, so the guest's sibling threads are whole cores");
    return true;
}

bool guest_probe(struct plan *plan, const struct site *site, bool dry_run,
                 const struct progress *progress, struct error *err)
{
    bool has_axis = plan_find_axis(plan, "kernel") != NOT_FOUND;
    const struct machine *host = &site->machine;
    SCOPED(kernels) kernels = {0};

    /* A set-up hook may still make the directories. */
    if (!plan->setup.count && !stages_check(&plan->guest.stages, err))
        return false;
    if (!text_equal(host->arch, "x86_64"))
        return fail(err, ERROR_UNAVAILABLE, "--guest needs an x86-64 machine, not %s", host->arch);
    if (!has_axis && !plan->guest.kernel)
        plan->guest.kernel = guest_default_kernel(plan, host->kernel, progress);
    if (!kernels_find(plan, dry_run, progress, &kernels, err))
        return false;
    if (!has_axis && kernels.items[0].path)
        memory_replace(&plan->guest.kernel, xstrdup(kernels.items[0].path));
    plan->guest.real_features = true; /* for the test of KVM */
    if (!settle_accel(plan, &kernels, host, dry_run, progress, err))
        return false;
    /* With one thread a core, a kernel chooses other mitigations than the host's has. */
    plan->guest.siblings = plan->guest.accel == ACCEL_KVM && host->smt &&
                           !boots_need_siblings(plan) &&
                           (plan->guest.vcpus ? plan->guest.vcpus % 2 == 0 : !plan->cpus);
    if (!check_siblings(plan, host, progress, err))
        return false;

    bool has_cpu = plan->guest.cpu || plan_find_axis(plan, "guest-cpu") != NOT_FOUND;
    /* The usual emulated CPU refuses the controls whose cost it could not show. */
    plan->guest.real_features = has_cpu || plan->guest.accel == ACCEL_KVM;
    if (!has_cpu)
        plan->guest.cpu = xstrdup(plan->guest.accel == ACCEL_KVM ? "host"
                                  : any_is(&kernels, ARCH_X86)   ? target_amd64.emulated_cpu
                                                                 : target_arm64.emulated_cpu);
    return settle_stibp(plan, &kernels, dry_run, progress, err) &&
           (!each_is_open(plan) || settle_each(plan, &kernels, progress, err));
}
