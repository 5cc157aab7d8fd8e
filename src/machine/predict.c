#include "machine/predict.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "machine/system.h"

#define V2 "spectre_v2"
#define SSB "spec_store_bypass"

bool selection_guess(struct selection *selection, enum guess guess)
{
    selection->guesses->needed |= guess;
    return selection->guesses->chosen & guess;
}

void selection_report(struct selection *selection, const char *name, const char *format, ...)
{
    const struct vulnerability *one = machine_find(selection->machine, name);
    va_list arguments;

    if (!one || one->state == STATE_NOT_AFFECTED || one->source != SOURCE_KERNEL)
        return;
    va_start(arguments, format);
    memory_replace(&selection->texts[one - selection->machine->vulnerabilities],
                   xvformat(format, arguments));
    va_end(arguments);
}

static bool is_mitigated(const struct machine *machine, const char *name)
{
    return machine_is_affected(machine, name) &&
           machine_find(machine, name)->state == STATE_MITIGATED;
}

/* Follows arch/arm64/kernel/proton-pack.c, and cpufeature.c for KPTI. */
static void predict_arm64(struct selection *selection)
{
    const struct machine *machine = selection->machine;
    const struct boot_options *options = &selection->options;
    const char *kpti = boot_options_last(options, "kpti");
    const char *ssbd =
        boot_options_choice(options, "ssbd", LIST("force-on", "force-off", "kernel"));
    bool ebpf = machine_says(machine, V2, "Unprivileged eBPF enabled");
    bool firmware = !selection_guess(selection, GUESS_OLD_MICROCODE);
    bool csv2 = machine_says(machine, V2, "CSV2") ||
                (ebpf && !selection_guess(selection, GUESS_RARE_MODEL));
    bool hardened = !options->off && !boot_options_has(options, "nospectre_v2") &&
                    (is_mitigated(machine, V2) || ebpf || firmware);
    bool has_bhb =
        !is_mitigated(machine, V2) || machine_find(machine, V2)->meaning.has_field[SUBISSUE_BHI];
    bool clears_bhb = !options->off && !boot_options_has(options, "nospectre_bhb") &&
                      (machine_says(machine, V2, "BHB") || ebpf || firmware);
    bool kpti_off = *kpti && (strchr("0nNfF", *kpti) || !strncasecmp(kpti, "of", 2));

    /* KASLR can keep KPTI on under mitigations=off, but that is not known here. */
    selection->pti =
        !kpti_off && (*kpti || (!options->off && machine_is_affected(machine, "meltdown")));
    selection_report(selection, "meltdown", selection->pti ? "Mitigation: PTI" : "Vulnerable");
    selection_report(selection, "spectre_v1", "Mitigation: __user pointer sanitization");
    if (!csv2 && !hardened)
        selection_report(selection, V2, "Vulnerable");
    else
        selection_report(selection, V2, "%s%s%s",
                         ebpf && clears_bhb ? "Vulnerable: Unprivileged eBPF enabled, "
                                            : "Mitigation: ",
                         csv2 ? "CSV2" : "Branch predictor hardening",
                         !has_bhb     ? ""
                         : clears_bhb ? ", BHB"
                                      : ", but not BHB");
    if (options->off || text_equal(ssbd, "force-off") || !(is_mitigated(machine, SSB) || firmware))
        selection_report(selection, SSB, "Vulnerable");
    else
        selection_report(selection, SSB, "Mitigation: Speculative Store Bypass disabled via prctl");
}

static void predict_freebsd(struct selection *selection)
{
    const struct {
        const char *name;
        const char *const *settings;
        const char *off;
        const char *text;
    } rules[] = {
        {"meltdown", LIST("vm.pmap.pti"), "0", "Mitigation: PTI"},
        {V2, LIST("hw.ibrs_disable", "machdep.mitigations.ibrs.disable"), "1", "Mitigation: IBRS"},
        {SSB, LIST("hw.spec_store_bypass_disable", "machdep.mitigations.ssb.disable"), "0",
         "Mitigation: Speculative Store Bypass disabled"},
        {"mds", LIST("hw.mds_disable", "machdep.mitigations.mds.disable"), "0",
         "Mitigation: Clear CPU buffers"},
        {"tsx_async_abort", LIST("machdep.mitigations.taa.enable"), "0",
         "Mitigation: Clear CPU buffers"},
        {"srbds", LIST("machdep.mitigations.rngds.enable"), "0", "Mitigation: Microcode"},
    };
    const struct machine *machine = selection->machine;
    const struct vulnerability *taa = machine_find(machine, "tsx_async_abort");

    for (size_t i = 0; i < COUNT(rules); i++) {
        const struct vulnerability *one = machine_find(machine, rules[i].name);

        for (const char *const *setting = rules[i].settings; one && *setting; setting++) {
            const char *value = boot_options_last(&selection->options, *setting);
            char **text = &selection->texts[one - machine->vulnerabilities];
            bool off = text_equal(value, rules[i].off);
            bool clears = strstr(rules[i].text, "buffers") != NULL;

            /* FreeBSD accepts a request without the hardware for it. */
            if (off)
                memory_replace(text, xstrdup("Vulnerable"));
            else if (*value && one->state != STATE_MITIGATED &&
                     !selection_guess(selection, GUESS_OLD_MICROCODE))
                memory_replace(text, xformat("%s%s", rules[i].text,
                                             clears && selection->smt ? "; SMT vulnerable" : ""));
            if (off && text_equal(one->name, "mds") && taa &&
                strlist_has(&taa->meaning.always, "verw"))
                memory_replace(&selection->texts[taa - machine->vulnerabilities],
                               xstrdup("Vulnerable"));
        }
    }
}

static bool parameter_turns_off(const char *word, const struct vulnerability *one)
{
    const struct known_vulnerability *known = catalog_vulnerability(one->name);

    for (size_t i = 0; i < one->meaning.always.count; i++)
        if (text_has_word(catalog_mechanism(one->meaning.always.items[i])->switches.other ?: "",
                          word))
            return true;
    if (!known || text_after(word, "mitigations="))
        return false;
    /* Without the kernel's own wording there is no telling which mode is the weaker. */
    if (text_equal(one->name, V2) || text_equal(one->name, "retbleed") ||
        text_equal(one->name, "indirect_target_selection"))
        if (text_after(word, "spectre_v2=") || text_after(word, "nospectre_v2") ||
            text_after(word, "noibrs"))
            return true;
    return catalog_parameter_turns_off(word, known) ||
           text_has_word(known->switches.other ?: "", word);
}

/* For whatever has no model of its own: a parameter that turns its mitigation off opens it. */
static void predict_the_rest(struct selection *selection)
{
    const struct machine *machine = selection->machine;

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        bool stopped = !(selection->options.vectors & ANY_DOMAIN);

        if (selection->texts[i] || one->state == STATE_NOT_AFFECTED)
            continue;
        for (size_t at = 0; at < selection->options.words.count; at++)
            stopped |= parameter_turns_off(selection->options.words.items[at], one);
        if (stopped)
            selection->texts[i] = xstrdup("Vulnerable");
    }
}

/* Enterprise kernels take in so much that their number says little. */
static unsigned choose_version(struct selection *selection)
{
    unsigned version = boot_options_version(selection->machine->kernel);

    if (version && (version < LINUX(5, 0) || !strstr(selection->machine->kernel, ".el")))
        return version;
    if (selection_guess(selection, GUESS_NEW_KERNEL))
        return LINUX(6, 18);
    return selection_guess(selection, GUESS_OLD_KERNEL) ? LINUX(6, 1) : LINUX(6, 12);
}

static void run_selection(struct selection *selection, const char *line)
{
    const struct machine *machine = selection->machine;
    unsigned arch = machine_arch(machine);

    selection->texts = xcalloc(machine->vulnerability_count + 1, sizeof(char *));
    selection->version = choose_version(selection);
    boot_options_read(line, arch & ARCH_X86 ? selection->version : 0, &selection->options);
    if (!machine_os(machine)->has_command_line) {
        predict_freebsd(selection);
        return;
    }
    if (arch != ARCH_ARM64 && (boot_options_has(&selection->options, "nosmt") ||
                               boot_options_has(&selection->options, "nosmt=force")))
        selection->smt = false;
    if (arch == ARCH_ARM64)
        predict_arm64(selection);
    else if (arch == ARCH_X86)
        predict_x86(selection);
    predict_the_rest(selection);
}

static void selection_clear(struct selection *selection)
{
    for (size_t i = 0; selection->texts && i < selection->machine->vulnerability_count; i++)
        free(selection->texts[i]);
    free(selection->texts);
    boot_options_clear(&selection->options);
}

/* Whether a boot starts with sibling threads, before the kernel reads its line. */
static bool has_siblings(const struct machine *machine, struct guesses *guesses)
{
    enum answer siblings = machine_has(machine, CPU_SIBLINGS);
    SCOPED(selection) present = {.machine = machine, .guesses = guesses, .smt = true};

    if (siblings != ANSWER_UNKNOWN)
        return siblings == ANSWER_YES;
    guesses->needed |= GUESS_NO_SIBLINGS;
    if (machine->boot_known && machine_smt(machine) == ANSWER_NO &&
        machine_arch(machine) == ARCH_X86) {
        run_selection(&present, machine->boot_params);
        /* The line would have left them on, so it is the firmware that has them off. */
        if (present.smt)
            return false;
    }
    return !(guesses->chosen & GUESS_NO_SIBLINGS);
}

static void copy_vulnerability(const struct vulnerability *one, struct machine *booted)
{
    struct vulnerability *copy = machine_add(booted, one->name, one->raw, one->source);

    if (one->source == SOURCE_KERNEL)
        return;
    copy->state = one->state;
    strlist_add_all(&copy->meaning.always, strlist_view(&one->meaning.always));
    strlist_add_all(&copy->meaning.conditional, strlist_view(&one->meaning.conditional));
}

static void copy_facts(const struct machine *machine, struct machine *booted)
{
    *booted = (struct machine){
        .cpu = xstrdup(machine->cpu),
        .microcode = xstrdup(machine->microcode),
        .kernel = xstrdup(machine->kernel),
        .arch = xstrdup(!*machine->arch && machine_arch(machine) == ARCH_X86 ? "x86_64"
                                                                             : machine->arch),
        .hypervisor = xstrdup(machine->hypervisor),
        .cpu_count = machine->cpu_count,
        .virtual = machine->virtual,
        .virtual_known = machine->virtual_known,
        .can_host_guests = machine->can_host_guests,
        .pcid = machine->pcid,
        .pcid_known = machine->pcid_known,
        .os = machine->os,
        .features_present = machine->features_present,
        .features_absent = machine->features_absent,
    };
    if (machine_has(machine, CPU_SRSO_USER_KERNEL_NO) == ANSWER_YES)
        booted->features_present |= CPU_SRSO_USER_KERNEL_NO;
}

void predict_boot(const struct machine *machine, const char *line, struct guesses *guesses,
                  bool model_only, struct machine *booted)
{
    bool siblings = has_siblings(machine, guesses);
    bool smt_now = siblings && machine_smt(machine) != ANSWER_NO;
    SCOPED(selection)
    next = {.machine = machine, .guesses = guesses, .smt = line ? siblings : smt_now};
    SCOPED(selection) present = {.machine = machine, .guesses = guesses, .smt = smt_now};

    run_selection(&next, line ?: machine->boot_params);
    run_selection(&present, machine->boot_params);

    OWNED_MEMORY char *words = strlist_join(&next.options.words, " ");
    copy_facts(machine, booted);
    booted->boot_params = catalog_filter_boot_line(words);
    booted->boot_known = line || machine->boot_known;
    booted->smt = next.smt;
    booted->smt_known = true;
    if (next.pti)
        strlist_add(&booted->mechanisms, "pti");
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        /* The kernel's own text is better than the model's, as it reflects the kernel's build. */
        bool unchanged = !model_only && (machine->boot_known || !line) &&
                         !one->meaning.hides_fields && next.texts[i] && present.texts[i] &&
                         text_equal(next.texts[i], present.texts[i]);

        if (unchanged || !next.texts[i])
            copy_vulnerability(one, booted);
        else
            machine_add(booted, one->name, next.texts[i], SOURCE_KERNEL);
    }
    machine_settle(booted);
    /* Where the model has no rule, dropping an attack vector is taken to open that vector. */
    for (size_t i = 0; i < booted->vulnerability_count; i++) {
        struct vulnerability *one = &booted->vulnerabilities[i];
        const struct known_vulnerability *known = catalog_vulnerability(one->name);

        if (!known || !next.texts[i])
            one->meaning.open[SUBISSUE_MAIN] |= present.options.vectors & ~next.options.vectors &
                                                (known ? known->vectors : ANY_VECTOR);
    }
}
