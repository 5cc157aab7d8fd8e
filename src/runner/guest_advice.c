/* Warns when a study's guests run other mitigations than their host, whose costs they then miss. */
#include "base/text.h"
#include "machine/inference.h"
#include "runner/runner.h"

/* What Linux 6.12 runs by default on QEMU's models under emulation. */
static const struct model {
    const char *name;
    enum answer is_amd;
    const char *const *mechanisms;
} models[] = {
    {"Haswell", ANSWER_NO, LIST("pti", "verw", "retpoline", "rsb-fill", "its")},
    {"Skylake-Server", ANSWER_NO, LIST("pti", "verw", "ibrs", "rsb-fill", "bhb-clear", "its")},
    {"EPYC", ANSWER_YES, LIST("retpoline", "rsb-fill", "safe-ret", "unret")},
    {"EPYC-Milan", ANSWER_YES, LIST("retpoline", "rsb-fill", "safe-ret", "verw")},
};

static void list_missing(const char *const *names, const char *const *among, struct strlist *titles)
{
    for (; *names; names++)
        if (text_index(among, *names) < 0)
            strlist_add(titles, catalog_title(*names) ?: *names);
}

static const char *closest_model(const struct machine *host)
{
    const char *best = NULL;
    size_t fewest = SIZE_MAX;

    for (const struct model *model = models; model < models + COUNT(models); model++) {
        SCOPED(strlist) differences = {0};

        if (machine_is_amd(host) != ANSWER_UNKNOWN && machine_is_amd(host) != model->is_amd)
            continue;
        list_missing(model->mechanisms, strlist_view(&host->mechanisms), &differences);
        list_missing(strlist_view(&host->mechanisms), model->mechanisms, &differences);
        if (differences.count < fewest) {
            fewest = differences.count;
            best = model->name;
        }
    }
    return best;
}

static void add_remedy(const struct plan *plan, const struct machine *host, struct buffer *text)
{
    const char *closest = plan_is_emulated(plan) ? closest_model(host) : "host";

    if (text_equal(closest, plan->guest.cpu))
        buffer_format(text, ". %s is already the closest CPU model", closest);
    else
        buffer_format(text, ". The closest CPU model is --guest-cpu %s", closest);
}

/* Whether the guests run something that the host does not, and that is no factor of the study. */
static bool has_unasked(const struct plan *plan, const struct strlist *in_guests,
                        const struct machine *host)
{
    for (const char *const *name = strlist_view(in_guests); *name; name++)
        if (!machine_runs(host, *name) && plan_find_axis(plan, *name) == NOT_FOUND)
            return true;
    return false;
}

void advice_on_guest(const struct result *result, const struct machine *host,
                     struct warnings *warnings)
{
    const struct plan *plan = result->plan;
    SCOPED(strlist) in_guests = {0};
    SCOPED(strlist) extra = {0};
    SCOPED(strlist) missing = {0};
    SCOPED(buffer) text = {0};
    bool is_comparable = false;

    /* With several CPU models, the differences are the point. */
    if (!plan_venue(plan)->is_isolated || !plan->guest.cpu || !host->vulnerability_count)
        return;
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        SCOPED(machine) guest = {0};

        machine_from_json(result->cells[cell].evidence, &guest);
        if (catalog_arch(guest.arch) != catalog_arch(host->arch) || !*guest.arch)
            continue;
        is_comparable = true;
        for (size_t i = 0; i < guest.mechanisms.count; i++)
            strlist_add_once(&in_guests, guest.mechanisms.items[i]);
    }
    list_missing(strlist_view(&in_guests), strlist_view(&host->mechanisms), &extra);
    list_missing(strlist_view(&host->mechanisms), strlist_view(&in_guests), &missing);
    if (!is_comparable || !(missing.count || has_unasked(plan, &in_guests, host)))
        return;

    OWNED_MEMORY char *extra_names = strlist_join_and(&extra);
    OWNED_MEMORY char *missing_names = strlist_join_and(&missing);
    buffer_add_text(&text, "the guest's mitigations are not this machine's:");
    if (extra.count)
        buffer_format(&text, " only the guest runs %s%s", extra_names, missing.count ? ";" : "");
    if (missing.count)
        buffer_format(&text, " only this machine runs %s", missing_names);
    add_remedy(plan, host, &text);
    warnings_add(warnings, "guest-differs-from-host", "%s", buffer_text(&text));
}
