#include "status/threat.h"

#include <stdlib.h>

#include "base/text.h"
#include "machine/inference.h"

/* What one vulnerability's words say that the mechanism guards. */
static unsigned guarded_for(const struct machine *machine, const struct mechanism *known,
                            const struct vulnerability *one)
{
    bool is_main = text_equal(one->name, known->serves[0]);
    /* A mechanism of the siblings' boundary does not cover the kernel's by serving retbleed. */
    unsigned served = is_main || known->vectors & CROSS_THREAD
                          ? known->vectors
                          : machine_vectors_of(machine, one->name) & ANY_DOMAIN;
    bool tasks_may_ask = is_main && known->process_factor;

    if (strlist_has(&one->meaning.conditional, known->name))
        return tasks_may_ask ? served : served & FROM_GUEST;
    if (!strlist_has(&one->meaning.always, known->name))
        return 0;
    /* For tsa, verw may run at one boundary alone. */
    return (served | known->vectors) &
           ~(text_equal(one->name, "tsa") ? one->meaning.open[SUBISSUE_MAIN] : 0);
}

unsigned threat_guarded_by(const struct machine *machine, const char *mechanism)
{
    const struct mechanism *known = catalog_mechanism(mechanism);
    unsigned vectors = 0;

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        vectors |= guarded_for(machine, known, &machine->vulnerabilities[i]);
    /* On arm64 the kernel runs with it too. */
    if (text_equal(mechanism, "ssbd") && machine_arch(machine) == ARCH_ARM64)
        return ANY_DOMAIN;
    /* A CPU flag or a knob names a mechanism with no vulnerability. */
    return vectors ?: known->vectors;
}

static void add_notes(const struct machine *machine, struct threat *threat)
{
    unsigned vectors = threat->deployment.vectors;
    bool has_opt_in = false;

    for (size_t i = 0; i < machine->conditional_mechanisms.count; i++)
        has_opt_in |=
            catalog_mechanism(machine->conditional_mechanisms.items[i])->process_factor != NULL;
    if (vectors & USER_USER && has_opt_in)
        strlist_add(
            &threat->notes,
            "Where IBPB, STIBP or SSBD is opt-in, it protects only the processes that ask for it.");
    if (machine_is_guest(machine))
        strlist_add(&threat->notes,
                    "This is a virtual machine. Its protection from other guests depends on the "
                    "host, which may use SMT, and cannot be seen from here.");
    if (threat->boot_line && machine->boot_known &&
        text_equal(threat->boot_line, machine->boot_params))
        strlist_add(&threat->notes,
                    "These boot parameters are already in use, so nothing needs to change.");
    if (threat->boot_line && *machine->boot_params &&
        !text_equal(threat->boot_line, machine->boot_params))
        strlist_format(&threat->notes, "These parameters replace '%s'.", machine->boot_params);
    if (threat->boot_line && !machine->boot_known)
        strlist_add(&threat->notes,
                    "The input does not show the present kernel command line. Add these parameters "
                    "to it, remove any others that turn mitigations off (such as mitigations=off), "
                    "and keep any that force one on.");
    if (threat->gaps_left.count) {
        OWNED_MEMORY char *names = strlist_join(&threat->gaps_left, ", ");

        strlist_format(&threat->notes,
                       "Even with these parameters, the following may still be exploitable: %s. To "
                       "mitigate them takes newer microcode, another kernel, a change on the host "
                       "or a more expensive setting; see 'spectax explain NAME'.",
                       names);
    }
    const struct vulnerability *v2 = machine_find(machine, "spectre_v2");
    if (vectors & TO_KERNEL && v2 && v2->state == STATE_MITIGATED &&
        !v2->meaning.has_field[SUBISSUE_BHI] && machine_arch(machine) == ARCH_X86 &&
        machine_is_amd(machine) != ANSWER_YES)
        strlist_add(&threat->notes, "The kernel does not report on Branch History Injection (BHI), "
                                    "so treat it as unmitigated.");
    if (machine->other_cve_count)
        strlist_add(
            &threat->notes,
            "This advice leaves out the CVEs that only spectre-meltdown-checker reports on.");
    strlist_add(&threat->notes, "This advice covers only the listed vulnerabilities. After "
                                "changing boot parameters, reboot and run 'spectax status' again.");
}

bool threat_rests_on_log(const struct machine *machine)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (machine->vulnerabilities[i].source == SOURCE_LOG)
            return true;
    return false;
}

void threat_assess(const struct machine *machine, const struct deployment *deployment,
                   struct threat *threat)
{
    const struct strlist *active[] = {&machine->mechanisms, &machine->conditional_mechanisms};
    SCOPED(openings) left = {0};

    *threat = (struct threat){.deployment = *deployment};
    for (size_t kind = 0; kind < COUNT(active); kind++) {
        for (size_t i = 0; i < active[kind]->count; i++) {
            const char *name = active[kind]->items[i];
            bool guards = threat_guarded_by(machine, name) & deployment->vectors;

            strlist_add(guards ? &threat->guarding : &threat->idle, name);
        }
    }
    exposure_of(machine, NULL, &threat->open);
    for (size_t i = 0; i < threat->open.count; i++)
        strlist_add(threat->open.items[i].vectors & deployment->vectors ? &threat->gaps
                                                                        : &threat->other_gaps,
                    threat->open.items[i].name);
    threat->boot_line = advice_boot_line(machine, deployment->vectors, &threat->notes);
    if (threat->boot_line) {
        exposure_of(machine, threat->boot_line, &left);
        threat->given_up_vectors =
            exposure_list(machine, threat->boot_line, NULL, &threat->given_up);
        threat->given_up_vectors |=
            exposure_unlisted(machine, threat->boot_line, NULL, &threat->given_up);
    }
    openings_names(&left, deployment->vectors, &threat->gaps_left);
    add_notes(machine, threat);
}

json_t *threat_to_json(const struct threat *threat)
{
    SCOPED(strlist) vectors = {0};

    catalog_vector_names(threat->deployment.vectors, &vectors);
    return json_pack(
        "{so so ss so so so so so so so so}", "name", json_text(threat->deployment.name), "vectors",
        json_text_list(&vectors), "assumes", threat->deployment.assumes, "guarding",
        json_text_list(&threat->guarding), "not_guarding", json_text_list(&threat->idle), "gaps",
        json_text_list(&threat->gaps), "other_gaps", json_text_list(&threat->other_gaps),
        "boot_line", json_text(threat->boot_line), "gaps_left", json_text_list(&threat->gaps_left),
        "given_up", json_text_list(&threat->given_up), "notes", json_text_list(&threat->notes));
}

void threat_clear(struct threat *threat)
{
    strlist_clear(&threat->guarding);
    strlist_clear(&threat->idle);
    strlist_clear(&threat->given_up);
    strlist_clear(&threat->gaps);
    strlist_clear(&threat->other_gaps);
    strlist_clear(&threat->gaps_left);
    strlist_clear(&threat->notes);
    openings_clear(&threat->open);
    free(threat->boot_line);
}
