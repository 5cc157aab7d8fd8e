#include "cli/system/preview.h"

#include "base/text.h"
#include "base/units.h"
#include "campaign/init.h"
#include "campaign/kernels.h"
#include "campaign/loader.h"
#include "cli/console.h"
#include "plan/boots.h"
#include "plan/levels.h"
#include "runner/workspace.h"
#include "system/mounts.h"

/* Shutting down, plus the shortest wait for the machine to become idle. */
#define BESIDES_BOOTING_S 10
#define UNKNOWN_BOOT_S 120

static size_t count_reboots(const struct plan *plan, const struct site *site)
{
    SCOPED(boots) boots = {0};
    size_t made = 0;

    boots_list(plan, &boots);
    for (const struct boot *boot = boots.items; boot < boots.items + boots.count; boot++) {
        bool is_needed = false;

        for (size_t i = 0; i < boot->group.count && !is_needed; i++) {
            SCOPED(refusal) refusal = {0};

            is_needed =
                levels_find_refused(plan, boot->group.cells[i], site, &refusal) == NOT_FOUND;
        }
        made += is_needed;
    }
    return made * plan->rule.runs + 1;
}

static double seconds_a_reboot(const struct plan *plan)
{
    double boot_s = init_here()->boot_seconds(!plan->system.kexec);

    return (boot_s > 0 ? boot_s : UNKNOWN_BOOT_S) + BESIDES_BOOTING_S;
}

static void show_exposure(const struct plan *plan, const struct site *site)
{
    SCOPED(exposed) exposed = {0};

    exposed_list(plan, site, &exposed);
    for (size_t i = 0; i < exposed.lines.count; i++)
        console_note("the whole machine is exposed while it runs with %s", exposed.lines.items[i]);
    if (plan_find_axis(plan, "cmdline") != NOT_FOUND)
        console_note("spectax can tell what your own boot parameters expose only if it knows them");
    else if (!exposed.lines.count)
        console_note(
            "no configuration exposes a vulnerability that the kernel now reports as mitigated");
}

/* Swap with a random key needs no passphrase, and is not LUKS. */
static bool has_encrypted_volume(void)
{
    SCOPED(mounts) mounts = {0};
    SCOPED(strlist) paths = {0};

    machine_glob("/sys/dev/block/*/dm/uuid", &paths);
    machine_glob("/sys/block/dm-*/dm/uuid", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *uuid = machine_read(paths.items[i]);

        if (text_after(uuid, "CRYPT-LUKS"))
            return true;
    }
    mounts_list(&mounts);
    for (size_t i = 0; i < mounts.count; i++)
        if (text_after(mounts.items[i].source, "/dev/mapper/luks-"))
            return true;
    return false;
}

static void show_obstacles(void)
{
    OWNED_MEMORY char *inhibitors =
        init_here()->name_inhibitors ? init_here()->name_inhibitors() : NULL;

    if (has_encrypted_volume())
        console_warn("a disk is encrypted with LUKS, so each reboot may wait for its passphrase at "
                     "the console. A TPM key that is bound to the kernel command line will not "
                     "unlock it, since every trial boot changes that line");
    if (inhibitors)
        console_note("reboots are now blocked by %s", inhibitors);
    if (init_here()->force_restart)
        console_note("an inhibitor lock delays a reboot only for the time of --settle");
}

void preview_show_refused(const struct plan *plan, const struct site *site)
{
    size_t reboots = count_reboots(plan, site);
    OWNED_MEMORY char *total = units_duration(seconds_a_reboot(plan) * (double)reboots);

    console_note("a machine that allows it would reboot %zu times, which takes about %s, plus the "
                 "time of the samples",
                 reboots, total);
    console_note("what it would expose depends on its CPU, so repeat the dry run there");
    show_obstacles();
}

void preview_show(const struct plan *plan, const struct site *site)
{
    if (!site->venue->restarts_host) {
        if (levels_find_scope(plan, SCOPE_MACHINE) != NOT_FOUND)
            show_exposure(plan, site);
        return;
    }

    size_t reboots = count_reboots(plan, site);
    double each_s = seconds_a_reboot(plan);
    OWNED_MEMORY char *each = units_duration(each_s);
    OWNED_MEMORY char *total = units_duration(each_s * (double)reboots);
    console_note(
        "this machine will reboot %zu times through %s, the last time into its normal boot, "
        "and everything on it stops each time",
        reboots, loader_for(plan->system.kexec)->name);
    console_note("that takes about %s (%s for each reboot), plus the time of the samples", total,
                 each);
    show_exposure(plan, site);
    show_obstacles();
    if (plan->folder && workspace_is_lost_at_boot(plan->folder))
        console_warn("the current directory may not survive a reboot, and every sample runs in it");
    OWNED_MEMORY char *newer = kernels_newer();
    if (newer)
        console_note("the kernel %s is installed and newer than this one: if it is the default, a "
                     "normal reboot starts it, as after a panic or at the end of the campaign",
                     newer);
    if (plan->gate.kind) {
        OWNED_MEMORY char *warning =
            xformat("this command ends before the first sample, so its exit status cannot reflect "
                    "%s. Give that option to 'spectax report' afterwards",
                    gate_plan_option(&plan->gate));

        console_warn(warning);
    }
    if (plan->setup.count && !plan->recipe)
        console_warn(
            "anything that --setup leaves running stops at the first reboot; --service starts a "
            "server in every boot");
}

json_t *preview_to_json(const struct plan *plan, const struct site *site)
{
    if (!site->venue->restarts_host)
        return NULL;

    size_t reboots = count_reboots(plan, site);
    SCOPED(exposed) exposed = {0};
    exposed_list(plan, site, &exposed);
    return json_pack("{ss so sf so}", "loader", loader_for(plan->system.kexec)->name, "reboots",
                     json_count(reboots), "seconds", seconds_a_reboot(plan) * (double)reboots,
                     "exposed", json_text_list(&exposed.lines));
}
