/* When a factor cannot be switched: the commands that could switch it, and what each one needs. */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "campaign/campaign.h"
#include "cli/console.h"
#include "cli/system/consent.h"
#include "plan/levels.h"
#include "switch/choice.h"
#include "system/root.h"
#include "system/user.h"
#include "venue/venue.h"

struct alternative {
    const char *name;
    const char *venue;
    unsigned consent;
    const char *const *dropped; /* options that would not go with it */
    /* Adds the options that select it. Returns what the machine lacks for it, or NULL. */
    char *(*select)(const struct plan *plan, const struct site *site, struct strlist *options);
};

static char *select_knob(const struct plan *plan, const struct site *site, struct strlist *options)
{
    (void)plan;
    (void)site;
    strlist_add(options, "--change-system");
    return root_is_available()
               ? NULL
               : xstrdup("it needs root, and only root can check whether it would work");
}

/* Adds or drops --kexec if only the other method works. */
static char *select_reboot(const struct plan *plan, const struct site *site,
                           struct strlist *options)
{
    bool kexec = plan->system.kexec;
    struct error err = {0};
    bool works = campaign_check_machine(kexec, &err);

    /* If kexec works here and the plan was still refused, kexec may be the cause. */
    if ((!works || (kexec && site->venue->restarts_host)) &&
        campaign_check_machine(!kexec, &(struct error){0})) {
        kexec = !kexec;
        works = true;
    }
    strlist_add_all(options, kexec ? LIST("--reboot", "--kexec") : LIST("--reboot"));
    return works ? NULL : xstrdup(err.message);
}

static char *select_guest(const struct plan *plan, const struct site *site, struct strlist *options)
{
    (void)plan;
    strlist_add(options, "--guest");
    if (!guest_has_qemu())
        return xstrdup("QEMU is not installed; Debian has it in qemu-system-x86");
    if (!site_has_kvm(site))
        return xstrdup("KVM is not available inside this machine, so the guest would measure QEMU "
                       "and not this CPU");
    return NULL;
}

static const struct alternative alternatives[] = {
    {"knob", "host", CONSENT_CHANGE_SYSTEM,
     LIST("--reboot", "--kexec", "--yes", "--settle", "--change-system"), select_knob},
    {"reboot", "reboot", CONSENT_REBOOT, LIST("--reboot", "--kexec"), select_reboot},
    {"guest", "guest", 0,
     LIST("--reboot", "--kexec", "--yes", "--settle", "--change-system", "--tune"), select_guest},
};

static char *command_with(const struct plan *plan, const struct alternative *way,
                          const struct strlist *options)
{
    SCOPED(strlist) words = {0};
    bool in_command = false;

    if (way->consent && user_identity().needs_sudo)
        strlist_add(&words, "sudo");
    strlist_add_all(&words, LIST("spectax", "run"));
    strlist_add_all(&words, strlist_view(options));
    for (size_t i = 0; i < plan->arguments.count; i++) {
        const char *word = plan->arguments.items[i];
        OWNED_MEMORY char *name = xmemdup(word, strcspn(word, "="));

        in_command |= text_equal(word, "--");
        if (in_command || text_index(way->dropped, name) < 0)
            strlist_add(&words, word);
        else
            i += text_equal(word, "--settle");
    }
    return text_shell_line(strlist_view(&words));
}

/*
 * Whether a switch applies to every factor at that site, and the site is of use to one of them.
 * `obstacle` gets the first reason why a level would still not be reached.
 */
static bool would_apply(const struct plan *plan, const struct site *there, char **obstacle)
{
    bool is_of_use = plan->system.tune && there->consent & CONSENT_CHANGE_SYSTEM;

    for (const struct axis *axis = plan->axes; axis && axis < plan->axes + plan->axis_count;
         axis++) {
        const struct factor *factor = catalog_factor(axis->name);
        SCOPED(refusal) refusal = {0};
        const struct switch_ops *via =
            factor ? switch_choose(factor, &axis->values, there, &refusal) : &own_switch;

        if (!via || levels_refusal_of_name(axis->name))
            return false;
        if (refusal.code && !*obstacle)
            *obstacle = xformat("%s cannot be switched: %s", axis->name, refusal.reason);
        is_of_use |= via->scope >= SCOPE_MACHINE ||
                     (via == &task_switch &&
                      switch_kinds_of(factor, there) & there->venue->switches & SWITCH_BOOT);
    }
    return is_of_use;
}

/* Adds them to `text` too, but not as paragraphs: a command that is wrapped cannot be pasted. */
static json_t *list_alternatives(const struct plan *plan, const struct site *site,
                                 struct buffer *text)
{
    json_t *ways = json_array();

    for (const struct alternative *way = alternatives; way < alternatives + COUNT(alternatives);
         way++) {
        struct site there = *site;
        SCOPED(strlist) options = {0};
        OWNED_MEMORY char *obstacle = NULL;

        there.venue = venue_kind_named(way->venue);
        there.consent = way->consent | (way->consent ? site->consent & CONSENT_CHANGE_SYSTEM : 0);
        if (!would_apply(plan, &there, &obstacle))
            continue;

        OWNED_MEMORY char *lacks = way->select(plan, site, &options);
        bool was_refused = there.venue == site->venue && there.consent == site->consent &&
                           strlist_has(&options, "--kexec") == plan->system.kexec;
        /* The same command again is of use only with sudo before it. */
        if (was_refused && (obstacle || root_is_available()))
            continue;

        OWNED_MEMORY char *command = command_with(plan, way, &options);
        json_array_append_new(ways,
                              json_pack("{ss so so}", "switch", way->name, "command",
                                        json_text(command), "lacks", json_text(obstacle ?: lacks)));

        OWNED_MEMORY char *state = text_printable(obstacle ?: lacks ?: "");
        text_make_printable(command, strlen(command), false);
        buffer_format(text, "    %s\n      %s%s\n", command, *state ? "no: " : "yes: ready to run",
                      state);
    }
    return ways;
}

int alternatives_fail(const struct plan *plan, const struct site *site, const struct error *err)
{
    bool is_refusal = err->code && text_equal(err->code, ERROR_CODE_REFUSED);

    if (err->kind != ERROR_UNAVAILABLE || !plan->arguments.count || plan_venue(plan)->is_isolated ||
        !(is_refusal || system_plan_is_intrusive(&plan->system) || plan->system.tune))
        return console_fail(err);

    /* An error may come before the site has the plan's options. */
    struct site asked = *site;
    plan_fill_site(plan, &asked);

    SCOPED(buffer) text = {0};
    buffer_add_text(&text, "  The methods that can switch it, and whether they work here:\n");

    OWNED_JSON json_t *ways = list_alternatives(plan, &asked, &text);
    if (!json_array_size(ways))
        return console_fail(err);
    if (console_is_json()) {
        json_t *error = console_error_json(err);

        json_object_set(error, "ways", ways);
        console_print_json(json_pack("{so}", "error", error));
    }

    /* The error names flags that may not work here either, which only the list can tell. */
    struct error shown = *err;
    bool has_way = false;
    for (size_t i = 0; i < json_array_size(ways); i++)
        has_way |= json_is_null(json_object_get(json_array_get(ways, i), "lacks"));
    if (is_refusal)
        error_hint(&shown, "'spectax factors' lists what can be switched here");
    if (is_refusal && !has_way)
        fail_within(&shown, "this machine has no working way to measure this");

    int status = console_explain(&shown);
    file_write_all(STDERR_FILENO, text.data, text.length);
    return status;
}
