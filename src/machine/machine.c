#include "machine/machine.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/knobs.h"

const char *const machine_source_names[] = {
    [SOURCE_KERNEL] = "kernel",
    [SOURCE_KNOB] = "knob",
    [SOURCE_CHECKER] = "checker",
    [SOURCE_LOG] = "log",
    NULL,
};

const char *const machine_feature_names[] = {
    "ibrs",      "ibrs_enhanced",       "ibpb",     "stibp", "ssbd", "md_clear",
    "flush_l1d", "srso_user_kernel_no", "siblings", NULL,
};

struct vulnerability *machine_add(struct machine *machine, const char *name, const char *raw,
                                  enum state_source source)
{
    struct vulnerability *next = APPEND(machine->vulnerabilities, machine->vulnerability_count);

    next->name = text_printable(name);
    next->raw = text_printable(raw);
    next->state = STATE_UNKNOWN;
    next->source = source;
    return next;
}

void machine_add_flags(struct machine *machine, const char *flags)
{
    /* It comes after both "pcid" and "hypervisor", on every 64-bit CPU of interest. */
    bool far_enough = text_has_word(flags, "lahf_lm");

    machine->virtual |= text_has_word(flags, "hypervisor");
    machine->virtual_known |= far_enough || machine->virtual;
    machine->pcid |= text_has_word(flags, "pcid");
    machine->pcid_known |= far_enough || machine->pcid;
    machine->can_host_guests |= text_has_word(flags, "vmx") || text_has_word(flags, "svm");
    for (unsigned bit = 0; machine_feature_names[bit]; bit++)
        if (text_has_word(flags, machine_feature_names[bit]))
            machine->features_present |= 1U << bit;
    if (text_has_word(flags, "autoibrs"))
        machine->features_present |= CPU_EIBRS;
    /* An immune CPU says "Not affected" even while PTI runs. */
    if (text_has_word(flags, "pti"))
        strlist_add_once(&machine->mechanisms, "pti");
}

void machine_add_family(struct machine *machine, const char *family)
{
    /* Every Zen 5 has this property, and /proc/cpuinfo does not show its flag. */
    if (text_equal(family, "26"))
        machine->features_present |= CPU_SRSO_USER_KERNEL_NO;
}

void machine_add_knob(struct machine *machine, const char *knob, const char *value)
{
    const struct knob_value *row = catalog_knob_value(knob, value);
    const char *name = catalog_knob(knob)->vulnerability;
    struct vulnerability *one =
        machine_find(machine, name) ?: machine_add(machine, name, "", SOURCE_KNOB);

    if (row && row->mechanism && one->source != SOURCE_KNOB)
        strlist_add(row->conditional ? &machine->conditional_mechanisms : &machine->mechanisms,
                    row->mechanism);
    if (one->source != SOURCE_KNOB)
        return;
    memory_replace(&one->raw, xformat("%s%s%s=%s", one->raw, *one->raw ? ", " : "", knob, value));
    if (!row)
        strlist_format(&one->meaning.unrecognised, "%s=%s", knob, value);
    if (row && row->mechanism)
        strlist_add_once(row->conditional ? &one->meaning.conditional : &one->meaning.always,
                         row->mechanism);
    if (row && row->mitigates)
        one->state = STATE_MITIGATED;
    memory_replace(&one->reason,
                   one->state == STATE_MITIGATED
                       ? NULL
                       : xstrdup("these settings show no full mitigation, and do not tell "
                                 "whether the CPU needs one"));
}

struct vulnerability *machine_find(const struct machine *machine, const char *name)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (text_equal(machine->vulnerabilities[i].name, name))
            return &machine->vulnerabilities[i];
    return NULL;
}

struct vulnerability *machine_entry(const struct machine *machine, size_t index)
{
    if (index < machine->vulnerability_count)
        return &machine->vulnerabilities[index];
    index -= machine->vulnerability_count;
    return index < machine->other_cve_count ? &machine->other_cves[index] : NULL;
}

bool machine_is_emulated(const struct machine *machine)
{
    return text_equal(machine->hypervisor ?: "", HYPERVISOR_EMULATOR);
}

bool machine_runs(const struct machine *machine, const char *mechanism)
{
    return strlist_has(&machine->mechanisms, mechanism);
}

bool machine_runs_any(const struct machine *machine, const char *const *mechanisms)
{
    for (; mechanisms && *mechanisms; mechanisms++)
        if (machine_runs(machine, *mechanisms))
            return true;
    return false;
}

bool machine_ib_is_ibpb_alone(const struct machine *machine)
{
    return strlist_has(&machine->conditional_mechanisms, "ibpb") &&
           !strlist_has(&machine->conditional_mechanisms, "stibp");
}

bool machine_hides(const struct machine *machine, const char *mechanism)
{
    const struct vulnerability *spectre_v2 = machine_find(machine, "spectre_v2");
    const struct mechanism *known = catalog_mechanism(mechanism);

    return spectre_v2 && spectre_v2->meaning.hides_fields && !machine_runs(machine, mechanism) &&
           known && known->visibility > (machine->log_was_read ? VISIBLE_IN_LOG : VISIBLE_ALWAYS);
}

bool vulnerability_is_partial(const struct vulnerability *one)
{
    return one->state == STATE_MITIGATED && one->meaning.exposures.count;
}

const char *vulnerability_state_text(const struct vulnerability *one)
{
    return vulnerability_is_partial(one) ? "mitigated in part" : catalog_state_names[one->state];
}

enum state vulnerability_subissue_state(const struct vulnerability *one, enum subissue subissue)
{
    const struct meaning *meaning = &one->meaning;

    /* The checker tests each of L1TF's CVEs, and the worst verdict is kept. */
    if (one->state == STATE_NOT_AFFECTED ||
        (one->source == SOURCE_CHECKER && text_equal(one->name, "l1tf")))
        return one->state;
    if (subissue == SUBISSUE_COUNT || !meaning->has_field[subissue])
        return one->state == STATE_VULNERABLE && !meaning->hides_fields ? STATE_VULNERABLE
                                                                        : STATE_UNKNOWN;
    /* Like any other mitigation, a flush that SMT undermines counts as partial. */
    if (subissue == SUBISSUE_VMX)
        return catalog_has_field(one->raw, "VMX: vulnerable") ||
                       catalog_has_field(one->raw, "L1D vulnerable")
                   ? STATE_VULNERABLE
                   : STATE_MITIGATED;
    if (meaning->open[subissue] || (subissue == SUBISSUE_IBPB && meaning->open[SUBISSUE_STIBP]))
        return STATE_VULNERABLE;
    if (subissue == SUBISSUE_BHI && catalog_has_field(one->raw, "BHI: Not affected"))
        return STATE_NOT_AFFECTED;
    if (subissue == SUBISSUE_PBRSB && catalog_has_field(one->raw, "PBRSB-eIBRS: Not affected"))
        return STATE_NOT_AFFECTED;
    return STATE_MITIGATED;
}

void machine_clear(struct machine *machine)
{
    struct vulnerability *one;

    for (size_t i = 0; (one = machine_entry(machine, i)); i++) {
        free(one->name);
        free(one->raw);
        free(one->reason);
        meaning_clear(&one->meaning);
    }
    free(machine->vulnerabilities);
    free(machine->other_cves);
    free(machine->cpu);
    free(machine->microcode);
    free(machine->kernel);
    free(machine->arch);
    free(machine->boot_params);
    free(machine->hypervisor);
    strlist_clear(&machine->mechanisms);
    strlist_clear(&machine->conditional_mechanisms);
    strlist_clear(&machine->differences);
    json_decref(machine->hygiene);
    *machine = (struct machine){0};
}
