/* What a study exposes on the whole machine while it runs, for the user to agree to. */

#include "base/text.h"
#include "campaign/trial.h"
#include "catalog/knob_switches.h"
#include "cli/system/preview.h"
#include "machine/exposure.h"
#include "machine/inference.h"
#include "machine/system.h"
#include "plan/levels.h"

/* Parameters whose effect cannot be predicted: they hide CPU features, or hold back microcode. */
static bool has_unpredictable_word(const char *words)
{
    return strstr(words, "clearcpuid=") || strstr(words, "dis_ucode_ldr") ||
           strstr(words, "microcode=");
}

static void add_beyond(const struct machine *machine, const char *line, const char *base,
                       struct strlist *names)
{
    bool kernel_reports = !machine_os(machine)->has_command_line;

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        kernel_reports |= machine->vulnerabilities[i].source == SOURCE_KERNEL;
    exposure_list(machine, line, base, names);
    exposure_unlisted(machine, line, base, names);
    if (!kernel_reports)
        typical_exposure(machine_arch(machine), ANSWER_UNKNOWN, line, base ?: machine->boot_params,
                         names);
}

/* Nothing is known of another kernel's fixes, so it may open whatever this one closes. */
static void add_all_affected(const struct machine *machine, struct strlist *names)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (machine->vulnerabilities[i].state != STATE_NOT_AFFECTED)
            strlist_add_once(names, machine->vulnerabilities[i].name);
}

/* On FreeBSD, the settings that turn the cell's unprotected levels off. */
static char *freebsd_line(const struct plan *plan, size_t cell)
{
    SCOPED(strlist) settings = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct freebsd_factor *factor = catalog_freebsd_factor(plan->axes[axis].name);

        if (factor && plan->axes[axis].via->scope >= SCOPE_MACHINE &&
            text_equal(plan_value(plan, cell, axis), "off"))
            strlist_add(&settings, factor->off);
    }
    return strlist_join(&settings, " ");
}

/* A knob brings the sibling threads online whichever parameter took them offline at boot. */
static char *without_nosmt(const char *line)
{
    OWNED_MEMORY char *plain = text_replace(line, ",nosmt", "");
    SCOPED(strlist) words = {0};

    strlist_split(&words, plain, " ");
    for (size_t i = 0; i < words.count; i++)
        if (text_equal(words.items[i], "l1tf=full"))
            memory_replace(&words.items[i], xstrdup("l1tf=flush"));
    return strlist_join(&words, " ");
}

/* The boot line whose effect is that of the cell's boot and knobs together. */
static char *linux_line(const char *kept, const struct settings *settings, unsigned arch)
{
    OWNED_MEMORY char *words = settings_boot_words(settings, arch);
    char *line = xformat("%s %s", kept, words);

    for (size_t i = 0; i < settings->knobs.count; i++) {
        if (text_equal(settings->knobs.settings[i]->like, "smt=on"))
            memory_replace(&line, without_nosmt(line));
        memory_replace(&line, exposure_apply_words(line, settings->knobs.settings[i]->like));
    }
    return line;
}

struct cell_exposure {
    bool is_reachable;
    struct strlist opened; /* beyond the present boot */
    struct strlist open;   /* those, and what the cell's levels keep open that is open now */
    struct strlist blamed; /* those of `open` that one of its levels is blamed for */
};

static void judge_cell(const struct plan *plan, size_t cell, const struct machine *machine,
                       const char *kept, struct cell_exposure *exposure)
{
    SCOPED(settings) settings = {0};

    levels_settings(plan, cell, &settings);

    OWNED_MEMORY char *line = !machine_os(machine)->has_command_line
                                  ? freebsd_line(plan, cell)
                                  : linux_line(kept, &settings, catalog_arch(machine->arch));
    add_beyond(machine, line, NULL, &exposure->opened);
    if ((settings.kernel && !text_equal(settings.kernel, machine->kernel)) ||
        has_unpredictable_word(settings.own_words ?: ""))
        add_all_affected(machine, &exposure->opened);
    strlist_add_all(&exposure->open, strlist_view(&exposure->opened));
    if (machine_os(machine)->has_command_line)
        add_beyond(machine, line, kept, &exposure->open);
    strlist_sort(&exposure->open);
}

static void add_line(struct strlist *lines, const char *subject, const struct strlist *names)
{
    OWNED_MEMORY char *list = strlist_join(names, ", ");
    OWNED_MEMORY char *line = xformat("%s: %s", subject, list);

    if (names->count)
        strlist_add_once(lines, line);
}

/* A level is blamed for what is open in all of its cells. */
static void blame_level(const struct plan *plan, size_t axis, size_t value,
                        struct cell_exposure *cells, struct strlist *lines)
{
    const struct axis *one = &plan->axes[axis];
    OWNED_MEMORY char *subject = xformat("%s=%s", one->name, one->values.items[value]);
    SCOPED(strlist) shared = {0};
    bool is_first = true;

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        if (!cells[cell].is_reachable || plan_cell(plan, cell)[axis] != value)
            continue;

        SCOPED(strlist) so_far = shared;
        shared = (struct strlist){0};
        for (const char *const *name = strlist_view(&cells[cell].open); *name; name++)
            if (is_first || strlist_has(&so_far, *name))
                strlist_add(&shared, *name);
        is_first = false;
    }
    add_line(lines, subject, &shared);
    for (size_t cell = 0; cell < plan->cell_count; cell++)
        if (cells[cell].is_reachable && plan_cell(plan, cell)[axis] == value)
            strlist_add_all(&cells[cell].blamed, strlist_view(&shared));
}

void exposed_list(const struct plan *plan, const struct site *site, struct exposed *exposed)
{
    if (site->venue->is_isolated || !site->consent)
        return;

    OWNED_MEMORY char *kept = trial_kept_parameters(plan, &site->machine);
    OWNED_MEMORY struct cell_exposure *cells = xcalloc(plan->cell_count, sizeof(*cells));

    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        SCOPED(refusal) refusal = {0};

        cells[cell].is_reachable = levels_find_refused(plan, cell, site, &refusal) == NOT_FOUND;
        if (cells[cell].is_reachable)
            judge_cell(plan, cell, &site->machine, kept, &cells[cell]);
    }
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        for (size_t value = 0;
             plan->axes[axis].via->scope != SCOPE_TEXT && value < plan->axes[axis].values.count;
             value++)
            blame_level(plan, axis, value, cells, &exposed->lines);
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        OWNED_MEMORY char *subject = plan_cell_name(plan, cell, AXES_ALL);
        SCOPED(strlist) by_combination = {0};

        for (const char *const *name = strlist_view(&cells[cell].open); *name; name++)
            if (!strlist_has(&cells[cell].blamed, *name))
                strlist_add(&by_combination, *name);
        add_line(&exposed->lines, subject, &by_combination);
        for (const char *const *name = strlist_view(&cells[cell].opened); *name; name++)
            strlist_add_once(&exposed->names, *name);
        strlist_clear(&cells[cell].opened);
        strlist_clear(&cells[cell].open);
        strlist_clear(&cells[cell].blamed);
    }
    strlist_sort(&exposed->names);
}

void exposed_clear(struct exposed *exposed)
{
    strlist_clear(&exposed->names);
    strlist_clear(&exposed->lines);
}
