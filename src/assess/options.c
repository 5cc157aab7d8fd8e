/* For each mechanism that is paid for: how to turn it off, what that gains and what it opens. */
#include "assess/internal.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/factors.h"
#include "machine/boot_options.h"
#include "render/figures.h"

/* A cost whose range reaches this is not called negligible, however small its likeliest value. */
#define NEGLIGIBLE_AT_MOST 0.02

const char *const advice_names[] = {"keep", "consider", "negligible"};

/* For x86, where the catalog's parameters may not stop a mechanism or may give up more. */
static const struct {
    const char *mechanism;
    const char *words;
} other_ways[] = {
    {"ssbd", "spec_store_bypass_disable=prctl"},
    {"rsb-fill", "spectre_v2=off"},
    {"ibpb", "spectre_v2_user=prctl retbleed=off spec_rstack_overflow=off"},
    {"call-depth", "retbleed=off indirect_target_selection=off"},
    {"l1d-flush", "l1tf=off"},
};

static bool may_run(const struct machine *machine, const char *mechanism)
{
    return machine_runs(machine, mechanism) ||
           strlist_has(&machine->conditional_mechanisms, mechanism);
}

static bool stops(const struct machine *now, const struct machine *booted, const char *mechanism)
{
    return machine_runs(now, mechanism) ? !machine_runs(booted, mechanism)
                                        : may_run(now, mechanism) && !may_run(booted, mechanism);
}

/* Whether it costs nothing only because another mechanism's thunk does its work. */
static bool is_covered(const struct machine *machine, const struct thunk *thunk)
{
    return machine_runs_any(machine, thunk->replaced_by);
}

static bool starts(const struct machine *now, const struct machine *booted,
                   const struct mechanism *one)
{
    return machine_runs(booted, one->name) &&
           (!machine_runs(now, one->name) ||
            is_covered(now, &one->return_thunk) > is_covered(booted, &one->return_thunk) ||
            is_covered(now, &one->branch_thunk) > is_covered(booted, &one->branch_thunk));
}

static struct interval gain_of(const struct assessment *assessment, const char *mechanism,
                               const struct boot_change *change)
{
    const struct cost_sheet *whole = &assessment->estimate->whole;
    struct interval gain = cost_sheet_find(whole, mechanism) ? range_exact(0) : RANGE_UNKNOWN;

    for (size_t i = 0; i < change->stopped.count; i++) {
        const struct priced *one = cost_sheet_find(whole, change->stopped.items[i]);

        if (one && !one->is_predicted)
            gain = range_add(gain, one->share);
    }
    gain.low *= change->started.count ? 0 : 1;
    return range_within(gain, 0, 1);
}

bool boot_change_predict(const struct assessment *assessment, const char *mechanism,
                         const char *words, struct boot_change *change)
{
    const struct machine *now = &assessment->machine;
    OWNED_MEMORY char *line = exposure_apply_words(now->boot_params, words);
    SCOPED(machine) booted = {0};

    exposure_predict(now, line, &booted);
    if (!stops(now, &booted, mechanism))
        return false;
    boot_change_clear(change);
    change->words = xstrdup(words);
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct mechanism *one = &catalog_mechanisms[i];

        if (stops(now, &booted, one->name))
            strlist_add(&change->stopped, one->name);
        else if (starts(now, &booted, one))
            strlist_add(&change->started, one->name);
    }
    change->gain = gain_of(assessment, mechanism, change);
    return true;
}

void boot_change_clear(struct boot_change *change)
{
    memory_replace(&change->words, NULL);
    strlist_clear(&change->stopped);
    strlist_clear(&change->started);
}

char *confirm_command(const struct assessment *assessment, const char *flags, const char *factor)
{
    const json_t *observations = json_object_get(assessment->record, "observations");
    OWNED_MEMORY char *workload =
        text_printable(json_text_at(observations, "workload", "-- YOUR BENCHMARK"));
    OWNED_MEMORY char *quoted = text_shell_line(LIST(factor));
    bool is_guest = text_equal(json_text_at(observations, "basis", ""), "guest");

    return xformat("%sspectax run %s--vary %s %s", *flags && !is_guest ? "sudo " : "",
                   is_guest ? "--guest " : flags, quoted, workload);
}

char *boot_change_confirm(const struct assessment *assessment, const char *words)
{
    OWNED_MEMORY char *factor = xformat("cmdline=default,%s", words);

    return confirm_command(assessment, "--reboot ", factor);
}

/* A parameter that does nothing today could turn off a mitigation that a later kernel adds. */
static void drop_needless_words(const struct assessment *assessment, struct choice *choice)
{
    SCOPED(strlist) words = {0};
    SCOPED(strlist) kept = {0};

    strlist_split(&words, choice->change.words, " ");
    for (size_t i = 0; i < words.count; i++) {
        SCOPED(strlist) rest = {0};

        strlist_add_all(&rest, strlist_view(&kept));
        strlist_add_all(&rest, strlist_view(&words) + i + 1);

        OWNED_MEMORY char *fewer = strlist_join(&rest, " ");
        if (!rest.count ||
            !boot_change_predict(assessment, choice->mechanism->name, fewer, &choice->change))
            strlist_add(&kept, words.items[i]);
    }
}

static bool find_boot_change(const struct assessment *assessment, struct choice *choice)
{
    const char *name = choice->mechanism->name;
    const char *usual = turning_off_parameters(&assessment->machine, name);

    for (size_t i = 0; i < COUNT(other_ways) && machine_arch(&assessment->machine) == ARCH_X86; i++)
        if (text_equal(other_ways[i].mechanism, name) &&
            boot_change_predict(assessment, name, other_ways[i].words, &choice->change))
            return true;
    return usual && *usual && boot_change_predict(assessment, name, usual, &choice->change);
}

static char *describe_boot_change(const struct choice *choice)
{
    const struct boot_change *change = &choice->change;
    OWNED_MEMORY char *others = sentences_titles(&change->stopped, choice->mechanism->name);
    OWNED_MEMORY char *instead = sentences_titles(&change->started, NULL);
    OWNED_MEMORY char *gain = figures_percent(change->gain.value, false);
    OWNED_MEMORY char *range = figures_percent_range(change->gain, false);
    struct buffer text = {0};

    buffer_format(&text, "Booting with %s turns it off%s%s.", change->words,
                  *others ? ", and with it " : "", others);
    if (isnan(change->gain.value))
        buffer_add_text(&text, " The gain could not be estimated.");
    else if (!*instead)
        buffer_format(&text, " That frees an estimated %s of the CPU time (range: %s).", gain,
                      range);
    else
        buffer_format(&text, " That frees less than the %s that is paid now, and perhaps nothing.",
                      gain);
    if (*instead)
        buffer_format(&text, " The kernel then uses %s instead, at a cost that is not known.",
                      instead);
    return buffer_take(&text);
}

static void plan_boot_change(const struct assessment *assessment, struct choice *choice)
{
    const struct mechanism *mechanism = choice->mechanism;

    if (!find_boot_change(assessment, choice)) {
        strlist_add(&choice->change.stopped, mechanism->name);
        choice->how = xformat("spectax knows no boot parameter that turns it off on this machine; "
                              "see 'spectax explain %s'.",
                              mechanism->name);
        choice->confirm = confirm_command(assessment, "--reboot ", "mitigations");
        return;
    }

    /* Where the usual parameters apply, the mechanism's own factor also verifies the switch. */
    const char *usual = each_off_words(mechanism->name, machine_arch(&assessment->machine));
    bool is_usual = usual && text_equal(usual, choice->change.words) &&
                    !mechanism->process_factor && !catalog_factor(mechanism->name)->off_alone;
    drop_needless_words(assessment, choice);
    choice->how = describe_boot_change(choice);
    choice->confirm = is_usual ? confirm_command(assessment, "--reboot ", mechanism->name)
                               : boot_change_confirm(assessment, choice->change.words);
    boot_commands(json_object_get(assessment->record, "boot_loader"),
                  assessment->machine.boot_params, choice->change.words, &choice->instructions);
}

static char *name_payers(const struct cost_estimate *estimate, const char *mechanism)
{
    enum {
        MOST_NAMED = 3
    };
    SCOPED(strlist) names = {0};
    size_t count = 0;

    for (size_t i = 0; i < estimate->service_count; i++) {
        const struct cost_sheet *service = &estimate->services[i];
        bool pays = cost_sheet_find(service, mechanism);

        for (size_t at = 0; at < service->unpriced_count; at++)
            pays |= text_equal(service->unpriced[at].mechanism, mechanism);
        if (pays && count++ < MOST_NAMED)
            strlist_adopt(&names, sentences_short_name(service->name));
    }
    if (count > MOST_NAMED)
        strlist_format(&names, "%zu more", count - MOST_NAMED);
    return count ? strlist_join_and(&names) : xstrdup("the workload");
}

void opting_out_steps(const struct assessment *assessment, const struct mechanism *mechanism,
                      struct instructions *instructions)
{
    const struct machine *machine = &assessment->machine;
    bool is_ssbd = text_equal(mechanism->name, "ssbd");
    bool is_by_seccomp =
        is_ssbd ? machine_says(machine, "spec_store_bypass",
                               "Speculative Store Bypass disabled via prctl and seccomp")
                : strstr(machine->boot_params, "spectre_v2_user=seccomp") ||
                      boot_options_version(machine->kernel) < LINUX(5, 16);

    strlist_format(
        &instructions->apply,
        "# in the service, or in what starts it, remove the setting that calls prctl with %s",
        is_ssbd ? "PR_SPEC_STORE_BYPASS" : "PR_SPEC_INDIRECT_BRANCH");
    if (is_by_seccomp)
        strlist_add(&instructions->apply,
                    "# this kernel also turns it on under seccomp: keep the seccomp profile, and "
                    "add SECCOMP_FILTER_FLAG_SPEC_ALLOW to its flags");
    strlist_add(&instructions->apply, "# restart it, and check with: spectax status -p PID");
    strlist_add(&instructions->undo, "# restore the settings of the service, and restart it");
}

/* A boot parameter would also take it from every process that needs it. */
static void plan_opting_out(const struct assessment *assessment, struct choice *choice)
{
    const char *factor = choice->mechanism->process_factor;
    OWNED_MEMORY char *payers = name_payers(assessment->estimate, choice->mechanism->name);
    const struct strlist *conditional = &assessment->machine.conditional_mechanisms;

    for (const char *const *name = strlist_view(conditional); *name; name++)
        if (text_equal(catalog_mechanism(*name)->process_factor ?: "", factor))
            strlist_add(&choice->change.stopped, *name);
    choice->change.gain = gain_of(assessment, choice->mechanism->name, &choice->change);

    OWNED_MEMORY char *others = sentences_titles(&choice->change.stopped, choice->mechanism->name);
    choice->how =
        xformat("It is on only for %s, so turn it off there and not at boot.%s%s%s", payers,
                *others ? " The same switch controls " : "", others, *others ? "." : "");
    opting_out_steps(assessment, choice->mechanism, &choice->instructions);
    choice->confirm = confirm_command(assessment, "", factor);
}

static char *describe_risk(const struct choice *choice, const struct questions *questions)
{
    OWNED_MEMORY char *risk = exposure_describe(&choice->exposure, questions);

    /* That sentence leaves a long list of CVEs out. */
    return choice->cves.count > 1 && !strstr(risk, choice->cves.items[0])
               ? xformat("%s See %s and %zu more.", risk, choice->cves.items[0],
                         choice->cves.count - 1)
               : TAKE(risk);
}

static void judge(const struct assessment *assessment, struct choice *choice)
{
    const struct machine *machine = &assessment->machine;
    struct questions questions = assessment->questions;
    struct exposure *exposure = &choice->exposure;

    turning_off_judge(machine, choice->change.words, &choice->change.stopped, exposure);
    /* What the kernel says that they guard counts too, so that two choices can be combined. */
    for (size_t i = 0; i < choice->change.stopped.count; i++)
        exposure->vectors |= threat_guarded_by(machine, choice->change.stopped.items[i]);
    questions.threat.vectors = assessment->needed;
    for (size_t i = 0; i < exposure->opened.count; i++)
        sentences_add_cves(exposure->opened.items[i], &choice->cves);
    choice->risk = describe_risk(choice, &questions);
    questions.has_threat = exposure->vectors & assessment->needed && questions.has_threat;
    choice->harm = describe_risk(choice, &questions);
    if (exposure->vectors & assessment->needed)
        choice->advice = ADVICE_KEEP;
    else if (choice->share.value < NEGLIGIBLE_SHARE && choice->share.high < NEGLIGIBLE_AT_MOST)
        choice->advice = ADVICE_NEGLIGIBLE;
    else
        choice->advice = ADVICE_CONSIDER;
}

static void add_choice(struct assessment *assessment, const char *name, struct interval share)
{
    const struct mechanism *mechanism = catalog_mechanism(name);

    for (size_t i = 0; i < assessment->choice_count; i++)
        if (assessment->choices[i].mechanism == mechanism)
            return;
    if (!mechanism) {
        warnings_add(&assessment->warnings, "unknown-mechanism",
                     "this version of spectax does not know the mitigation '%s', and gives no "
                     "advice on it",
                     name);
        return;
    }

    struct choice *choice = APPEND(assessment->choices, assessment->choice_count);
    *choice = (struct choice){
        .mechanism = mechanism,
        .share = share,
        .is_opt_in = mechanism->process_factor && !machine_runs(&assessment->machine, name) &&
                     may_run(&assessment->machine, name),
        .change.gain = RANGE_UNKNOWN,
    };
    if (choice->is_opt_in)
        plan_opting_out(assessment, choice);
    else
        plan_boot_change(assessment, choice);
    judge(assessment, choice);
}

void choices_list(struct assessment *assessment)
{
    const struct cost_sheet *whole = &assessment->estimate->whole;

    /* A cost that is not known may be the largest. */
    for (size_t i = 0; i < whole->unpriced_count; i++)
        if (!whole->unpriced[i].is_predicted && !whole->unpriced[i].is_conditional)
            add_choice(assessment, whole->unpriced[i].mechanism, RANGE_UNKNOWN);
    for (size_t i = 0; i < whole->priced_count; i++)
        if (!whole->priced[i].is_predicted)
            add_choice(assessment, whole->priced[i].mechanism, whole->priced[i].share);
    for (size_t i = 0; i < whole->unpriced_count; i++)
        if (!whole->unpriced[i].is_predicted)
            add_choice(assessment, whole->unpriced[i].mechanism, RANGE_UNKNOWN);
}
