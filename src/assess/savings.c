/* Ways to pay less that leave the boundaries as they are. */
#include "assess/internal.h"

#include <stdlib.h>

#include "base/text.h"
#include "render/figures.h"

/* A call that is rarer than this among a service's calls is not worth avoiding. */
#define LEAST_CALL_FRACTION 0.1

const char *const saving_kind_names[] = {"cheaper-level", "stray-ssbd", "fewer-calls"};

/* On x86, in order of preference. Each is offered only where it opens nothing. */
static const struct {
    const char *mechanism;
    const char *words;
    unsigned needs; /* an enum cpu_feature, or 0 */
    const char *remark;
} cheaper_levels[] = {
    {"pti", "pti=auto", 0, " It does make the kernel's address layout easier to find."},
    {"ibrs", "spectre_v2=eibrs", CPU_EIBRS, ""},
    {"ibrs", "spectre_v2=retpoline", 0, ""},
    {"ibrs", "spectre_v2=retpoline retbleed=stuff", 0,
     " Unlike IBRS, it makes a Retbleed attack impractical rather than impossible."},
    {"retpoline", "spectre_v2=eibrs", CPU_EIBRS, ""},
    {"ibpb", "spec_rstack_overflow=safe-ret", 0, ""},
    {"ibpb", "retbleed=unret", 0, ""},
    {"verw", "tsx=off", 0, " Programs can then no longer use TSX."},
    {"its", "indirect_target_selection=on", 0, ""},
};

static struct saving *add_saving(struct assessment *assessment, enum saving_kind kind,
                                 const char *service, double most)
{
    struct saving *saving = APPEND(assessment->savings, assessment->saving_count);

    *saving = (struct saving){kind, service, .most = most};
    return saving;
}

static bool opens_nothing(const struct machine *machine, const char *words)
{
    OWNED_MEMORY char *line = exposure_apply_words(machine->boot_params, words);
    SCOPED(strlist) opened = {0};

    exposure_list(machine, line, NULL, &opened);
    exposure_unlisted(machine, line, NULL, &opened);
    return machine->vulnerability_count && !opened.count;
}

static void add_cheaper_level(struct assessment *assessment, const struct choice *choice)
{
    const struct machine *machine = &assessment->machine;
    const char *name = choice->mechanism->name;

    for (size_t i = 0; i < COUNT(cheaper_levels); i++) {
        const char *words = cheaper_levels[i].words;
        unsigned needs = cheaper_levels[i].needs;
        SCOPED(boot_change) change = {0};

        if (!text_equal(cheaper_levels[i].mechanism, name) ||
            (needs && machine_has(machine, (enum cpu_feature)needs) != ANSWER_YES) ||
            !boot_change_predict(assessment, name, words, &change) ||
            !opens_nothing(machine, words))
            continue;

        OWNED_MEMORY char *instead = sentences_titles(&change.started, NULL);
        struct saving *saving =
            add_saving(assessment, SAVING_CHEAPER_LEVEL, NULL, change.gain.value);
        saving->words = xstrdup(words);
        saving->text = xformat(
            "Boot with %s. That %s %s%s%s%s, and opens no known vulnerability.%s", words,
            *instead ? "replaces" : "turns off", choice->mechanism->title, *instead ? " with " : "",
            instead, *instead ? ", which usually costs less" : "", cheaper_levels[i].remark);
        saving->confirm = boot_change_confirm(assessment, words);
        boot_commands(json_object_get(assessment->record, "boot_loader"), machine->boot_params,
                      words, &saving->instructions);
        return;
    }
}

static char *name_of(const struct cost_sheet *sheet)
{
    return sheet->name ? sentences_short_name(sheet->name) : xstrdup("This workload");
}

static void add_stray_ssbd(struct assessment *assessment, const struct cost_sheet *sheet,
                           double weight)
{
    const struct priced *ssbd = cost_sheet_find(sheet, "ssbd");
    double share = ssbd && !ssbd->is_predicted ? ssbd->share.value : 0;
    OWNED_MEMORY char *name = name_of(sheet);

    for (size_t i = 0; i < sheet->unpriced_count; i++)
        if (text_equal(sheet->unpriced[i].mechanism, "ssbd") && !sheet->unpriced[i].is_predicted)
            share = NAN;
    /* On arm64 the kernel relies on it too. */
    if (share == 0 || weight < NEGLIGIBLE_SHARE || machine_runs(&assessment->machine, "ssbd") ||
        machine_arch(&assessment->machine) != ARCH_X86)
        return;

    struct saving *saving = add_saving(assessment, SAVING_STRAY_SSBD, sheet->name, share * weight);
    saving->text = xformat("%s runs with SSBD, perhaps by accident. Dropping it gives up a "
                           "protection: scripts or plug-ins there could then read that service's "
                           "memory (CVE-2018-3639). Drop it only if it runs no untrusted code.",
                           name);
    opting_out_steps(assessment, catalog_mechanism("ssbd"), &saving->instructions);
    saving->confirm = confirm_command(assessment, "", "ssbd");
}

/* What the mechanisms that charge for the kernel's work take of a sheet's time. */
static double share_by_calls(const struct cost_sheet *sheet)
{
    double share = 0;

    for (const struct priced *one = sheet->priced; one < sheet->priced + sheet->priced_count;
         one++) {
        const struct mechanism *known = catalog_mechanism(one->mechanism);

        if (known && !one->is_predicted &&
            known->taxes & (EVENT_SYSCALL | EVENT_RETURN | EVENT_BRANCH))
            share += one->share.value;
    }
    return share;
}

static void add_fewer_calls(struct assessment *assessment, const struct cost_sheet *sheet,
                            double weight)
{
    double most = weight * share_by_calls(sheet);
    const char *remedy = NULL;
    SCOPED(strlist) calls = {0};
    double fraction = 0;

    for (size_t i = 0; i < sheet->top_call_count; i++) {
        const struct top_call *call = &sheet->top_calls[i];

        if (!call->remedy || !(call->fraction >= LEAST_CALL_FRACTION) ||
            !text_equal(call->remedy, remedy ?: call->remedy))
            continue;
        remedy = call->remedy;
        fraction += call->fraction;
        strlist_add(&calls, call->name);
    }
    if (!remedy || !(most >= NEGLIGIBLE_SHARE))
        return;

    OWNED_MEMORY char *name = name_of(sheet);
    OWNED_MEMORY char *names = strlist_join_and(&calls);
    add_saving(assessment, SAVING_FEWER_CALLS, sheet->name, most)->text =
        xformat("%s could make fewer system calls (%.0f%% are %s): %s.", name, 100 * fraction,
                names, remedy);
}

static int largest_first(const void *left_item, const void *right_item)
{
    const struct saving *left = left_item;
    const struct saving *right = right_item;
    double difference = fmax(right->most, 0) - fmax(left->most, 0);

    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(left->text, right->text);
}

void savings_list(struct assessment *assessment)
{
    const struct cost_estimate *estimate = assessment->estimate;
    const struct cost_sheet *sheets = estimate->services ?: &estimate->whole;

    for (size_t i = 0; i < assessment->choice_count; i++)
        if (machine_arch(&assessment->machine) == ARCH_X86 && !assessment->choices[i].is_opt_in &&
            !(assessment->choices[i].share.value < NEGLIGIBLE_SHARE))
            add_cheaper_level(assessment, &assessment->choices[i]);
    for (size_t i = 0; i < (estimate->service_count ?: 1) && !assessment->is_idle; i++) {
        add_stray_ssbd(assessment, &sheets[i], sheets[i].cpu_s / estimate->whole.cpu_s);
        add_fewer_calls(assessment, &sheets[i], sheets[i].cpu_s / estimate->whole.cpu_s);
    }
    if (assessment->saving_count)
        qsort(assessment->savings, assessment->saving_count, sizeof(*assessment->savings),
              largest_first);
}
