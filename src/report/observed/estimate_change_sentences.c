/* The conclusion of a comparison of two estimates. */
#include "base/text.h"
#include "catalog/factors.h"
#include "render/figures.h"
#include "report/observed/cost_sum.h"
#include "report/observed/estimate_change.h"

/* System calls per CPU second that differ by more than this factor are worth a mention. */
#define LIKE_LOAD 1.25

static void add_cause(struct strlist *causes, const char *what, const char *old, const char *new)
{
    if (!text_equal(old, new))
        strlist_format(causes, "%s (%s to %s)", what, *old ? old : "none", *new ? new : "none");
}

static void list_causes(const struct machine *old, const struct machine *new,
                        struct strlist *causes)
{
    /* An empty text is a fact that was not recorded, except for a boot line that is known. */
    if (*old->cpu && *new->cpu)
        add_cause(causes, "CPU", old->cpu, new->cpu);
    if (*old->kernel && *new->kernel)
        add_cause(causes, "kernel", old->kernel, new->kernel);
    if (*old->microcode && *new->microcode)
        add_cause(causes, "microcode", old->microcode, new->microcode);
    if (old->boot_known && new->boot_known)
        add_cause(causes, "boot parameters", old->boot_params, new->boot_params);
    if (old->smt_known && new->smt_known)
        add_cause(causes, "SMT", old->smt ? "on" : "off", new->smt ? "on" : "off");
}

static char *moved_mechanisms(const struct estimate_change *change, enum movement movement)
{
    SCOPED(strlist) titles = {0};

    for (size_t i = 0; i < change->mechanism_count; i++) {
        const struct mechanism_change *one = &change->mechanisms[i];
        enum coverage less = one->coverage[movement == MOVEMENT_ADDED ? SIDE_BEFORE : SIDE_AFTER];
        enum coverage more = one->coverage[movement == MOVEMENT_ADDED ? SIDE_AFTER : SIDE_BEFORE];

        if (one->movement == movement)
            strlist_format(&titles, "%s%s", catalog_title(one->name) ?: one->name,
                           more == COVERAGE_ON_REQUEST   ? " (on request only)"
                           : less == COVERAGE_ON_REQUEST ? " (for processes that do not ask for it)"
                                                         : "");
    }
    return strlist_join_and(&titles);
}

static bool has_unknown_state(const struct estimate_change *change)
{
    for (size_t i = 0; i < change->mechanism_count; i++)
        for (size_t side = 0; side < SIDES; side++)
            if (change->mechanisms[i].coverage[side] == COVERAGE_UNKNOWN)
                return true;
    return !change->sides[SIDE_BEFORE].machine.vulnerability_count ||
           !change->sides[SIDE_AFTER].machine.vulnerability_count;
}

static void say_mechanisms(const struct estimate_change *change, struct buffer *text)
{
    OWNED_MEMORY char *added = moved_mechanisms(change, MOVEMENT_ADDED);
    OWNED_MEMORY char *removed = moved_mechanisms(change, MOVEMENT_REMOVED);
    SCOPED(strlist) causes = {0};

    list_causes(&change->sides[SIDE_BEFORE].machine, &change->sides[SIDE_AFTER].machine, &causes);

    OWNED_MEMORY char *cause = strlist_join_and(&causes);
    if (!*added && !*removed) {
        if (has_unknown_state(change))
            buffer_add_text(text, "One kernel does not report all of its mitigations, so it is not "
                                  "known whether they changed.");
        else if (causes.count)
            buffer_format(text, "The change of %s neither added nor removed a mitigation.", cause);
        else
            buffer_add_text(text, "The same mitigations are in force.");
        return;
    }
    if (causes.count)
        buffer_format(text, "The change of %s", cause);
    else
        buffer_add_text(text,
                        "A change that the results do not record, such as a run-time setting,");
    buffer_format(text, "%s%s%s%s%s.", *added ? " added " : "", added,
                  *added && *removed ? ", and" : "", *removed ? " removed " : "", removed);
    if (causes.count > 1)
        buffer_add_text(text, " The results do not show which of these changes did that.");
}

static char *total_text(const struct cost_sheet *sheet)
{
    OWNED_MEMORY char *share = figures_percent(sheet->total.value, false);
    OWNED_MEMORY char *range = figures_percent_range(sheet->total, false);

    return isnan(sheet->total.value)
               ? xstrdup("unknown")
               : xformat("%s%s (range: %s)", sheet->is_floor ? "at least " : "", share, range);
}

static void say_load(const struct cost_sheet *before, const struct cost_sheet *after,
                     struct buffer *text)
{
    double old = before->calls.value / before->cpu_s;
    double new = after->calls.value / after->cpu_s;

    if (new > old * LIKE_LOAD || old > new *LIKE_LOAD)
        buffer_format(text,
                      " The load differed too (%.0f system calls per CPU second before, and %.0f "
                      "after), which may be the cause.",
                      old, new);
    else
        buffer_add_text(text, " A different load can also cause that.");
}

static void say_total(const struct estimate_change *change, struct buffer *text)
{
    const struct cost_sheet *before = &change->sides[SIDE_BEFORE].estimate->whole;
    const struct cost_sheet *after = &change->sides[SIDE_AFTER].estimate->whole;
    OWNED_MEMORY char *old = total_text(before);
    OWNED_MEMORY char *new = total_text(after);

    if (change->obstacle) {
        buffer_format(text,
                      " The estimates cannot be compared, because %s. A difference between their "
                      "figures does not show a change in cost.",
                      change->obstacle);
        return;
    }
    buffer_format(text, " The mitigations' share of the CPU time was %s before, and %s after.", old,
                  new);
    if (change->movement == MOVEMENT_NOT_COMPARABLE) {
        buffer_add_text(text, " These cannot be compared, because some mitigation was estimated "
                              "by different methods, or could not be estimated.");
    } else if (change->movement == MOVEMENT_UNCLEAR) {
        buffer_add_text(text, " The ranges overlap, so they show no clear change.");
    } else {
        buffer_format(text, " The ranges do not overlap, so %s is %s.",
                      before->is_floor && after->is_floor ? "the part that could be estimated"
                                                          : "the share",
                      movement_names[change->movement]);
        say_load(before, after, text);
    }
}

char *estimate_change_summary(const struct estimate_change *change)
{
    const struct cost_estimate *before = change->sides[SIDE_BEFORE].estimate;
    const struct cost_estimate *after = change->sides[SIDE_AFTER].estimate;
    struct buffer text = {0};

    say_mechanisms(change, &text);
    say_total(change, &text);
    if (before->whole.is_predicted || after->whole.is_predicted)
        buffer_add_text(&text, " A predicted figure includes a mitigation that was off.");
    if (before->is_emulated || after->is_emulated)
        buffer_add_text(&text, " An emulated cost is the emulator's, not the hardware's.");
    if (text_equal(before->basis, BASIS_STAND_IN) || text_equal(after->basis, BASIS_STAND_IN))
        buffer_add_text(&text, " " STAND_IN_NOTICE ".");
    return buffer_take(&text);
}
