#include "cli/system/ways.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "knob/reach.h"
#include "knob/request.h"
#include "machine/machine.h"
#include "plan/switches.h"
#include "venue/reboot/campaign.h"

/* The switches that reach every reserved factor of the plan that a task cannot. */
static unsigned common_switches(const struct plan *plan, const struct error *err)
{
    unsigned switches = SWITCH_KNOB | SWITCH_BOOT;
    bool is_cause = system_plan_is_intrusive(&plan->system);

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct factor *factor = catalog_factor(plan->axes[axis].name);
        bool named = factor && strstr(err->message, factor->name);

        if (!factor || factor->proof == PROOF_MAPS || (switches_of(factor) & SWITCH_TASK && !named))
            continue;
        switches &= switches_of(factor);
        is_cause |= named;
    }
    if (plan->system.tune)
        return is_cause ? switches : SWITCH_KNOB;
    return is_cause && !plan->guest.enabled ? switches : 0;
}

static bool has_knob_only_level(const struct plan *plan)
{
    for (const struct axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        for (size_t i = 0; i < axis->values.count; i++) {
            const struct knob_setting *setting =
                knob_setting_for(axis->name, axis->values.items[i]);

            if (setting && setting->is_knob_only)
                return true;
        }
    }
    return false;
}

static char *command_with(const struct plan *plan, unsigned way, const char *const *flags)
{
    const char *const *dropped =
        way == SWITCH_REBOOT ? LIST("--reboot", "--kexec")
        : way == SWITCH_KNOB
            ? LIST("--reboot", "--kexec", "--yes", "--settle", "--change-system")
            : LIST("--reboot", "--kexec", "--yes", "--settle", "--change-system", "--tune");
    SCOPED(strlist) words = {0};
    bool in_command = false;

    if (way != SWITCH_GUEST && (getuid() || getenv("SUDO_UID")))
        strlist_add(&words, "sudo");
    strlist_add_all(&words, LIST("spectax", "run"));
    strlist_add_all(&words, flags);
    for (size_t i = 0; i < plan->arguments.count; i++) {
        const char *word = plan->arguments.items[i];
        OWNED_MEMORY char *name = xmemdup(word, strcspn(word, "="));

        in_command |= text_equal(word, "--");
        if (in_command || text_index(dropped, name) < 0)
            strlist_add(&words, word);
        else
            i += text_equal(word, "--settle");
    }
    return text_shell_line(strlist_view(&words));
}

static char *knob_lacks(const struct plan *plan)
{
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const char *name = plan->axes[axis].name;
        const struct factor *factor = catalog_factor(name);
        const struct knob_setting *setting = knob_setting_for(name, NULL);
        char *refusal = setting && !(switches_of(factor) & SWITCH_TASK && plan->axis_count > 1)
                            ? knob_refusal(name)
                            : NULL;

        if (refusal)
            return refusal;
    }
    return reach_is_privileged()
               ? NULL
               : xstrdup("it needs root, who alone can see whether it would work");
}

/* Turns to kexec where only that works. */
static char *reboot_lacks(bool *kexec)
{
    struct error err = {0};

    if (campaign_check_machine(*kexec, &err))
        return NULL;
    if (campaign_check_machine(!*kexec, &(struct error){0})) {
        *kexec = !*kexec;
        return NULL;
    }
    return xstrdup(err.message);
}

static char *guest_lacks(void)
{
    OWNED_MEMORY char *qemu = child_find_tool("qemu-system-x86_64", "", &(struct error){0});
    SCOPED(machine) machine = {0};

    machine_describe_this(&machine);
    if (!qemu)
        return xstrdup("QEMU is not installed; Debian has it in qemu-system-x86");
    if (!machine.can_host_guests || access("/dev/kvm", R_OK | W_OK) < 0)
        return xstrdup("KVM cannot be used, so the costs would be the emulator's");
    return NULL;
}

static void add_way(json_t *ways, const char *name, char *command, char *lacks)
{
    OWNED_MEMORY char *owned_command = command;
    OWNED_MEMORY char *owned_lacks = lacks;

    json_array_append_new(ways,
                          json_pack("{ss so so}", "switch", name, "command",
                                    json_text(owned_command), "lacks", json_text(owned_lacks)));
}

static json_t *list_ways(const struct plan *plan, unsigned switches)
{
    json_t *ways = json_array();
    bool kexec = plan->system.kexec;

    if (switches & SWITCH_KNOB && !(plan->system.change_system && reach_is_privileged()))
        add_way(ways, "knob", command_with(plan, SWITCH_KNOB, LIST("--change-system")),
                knob_lacks(plan));
    if (has_knob_only_level(plan))
        return ways;
    if (switches & SWITCH_REBOOT) {
        char *lacks = reboot_lacks(&kexec);

        add_way(ways, "reboot",
                command_with(plan, SWITCH_REBOOT,
                             kexec ? LIST("--reboot", "--kexec") : LIST("--reboot")),
                lacks);
    }
    if (switches & SWITCH_GUEST && !plan->guest.enabled)
        add_way(ways, "guest", command_with(plan, SWITCH_GUEST, LIST("--guest")), guest_lacks());
    return ways;
}

/* Not as a paragraph: a command that is wrapped cannot be pasted. */
static void print_ways(const json_t *ways)
{
    SCOPED(buffer) text = {0};

    for (size_t i = 0; i < json_array_size(ways); i++) {
        const json_t *way = json_array_get(ways, i);
        OWNED_MEMORY char *command = text_printable(json_text_at(way, "command", ""));
        OWNED_MEMORY char *lacks = text_printable(json_text_at(way, "lacks", "it lacks nothing"));

        buffer_format(&text, "%s    %s\n      here: %s\n", i ? "" : "  the ways to run it:\n",
                      command, lacks);
    }
    file_write_all(STDERR_FILENO, text.data, text.length);
}

int ways_fail(const struct plan *plan, const struct error *err)
{
    unsigned switches =
        err->kind == ERROR_UNAVAILABLE && plan->arguments.count ? common_switches(plan, err) : 0;
    if (!switches)
        return console_fail(err);

    OWNED_JSON json_t *ways = list_ways(plan, switches);
    if (console_is_json()) {
        json_t *error = console_error_json(err);

        json_object_set(error, "ways", ways);
        console_print_json(json_pack("{si so}", "format", JSON_OUTPUT_FORMAT, "error", error));
    }

    int status = console_explain(err);
    print_ways(ways);
    return status;
}
