#include "machine/machine.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/vulnerabilities.h"

const char *const machine_source_names[] = {
    [SOURCE_KERNEL] = "kernel",
    [SOURCE_KNOB] = "knob",
    [SOURCE_CHECKER] = "checker",
    NULL,
};

void machine_begin(struct machine *machine)
{
    *machine = (struct machine){
        .cpu = xstrdup(""),
        .microcode = xstrdup(""),
        .kernel = xstrdup(""),
        .arch = xstrdup(""),
        .boot_words = xstrdup(""),
        .hypervisor = xstrdup(""),
    };
}

struct vulnerability *machine_add(struct machine *machine, const char *name, const char *raw,
                                  enum source source)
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
    /* An immune CPU says "Not affected" even while PTI runs. */
    if (text_has_word(flags, "pti"))
        strlist_add_once(&machine->mechanisms, "pti");
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct vulnerability *)left)->name,
                  ((const struct vulnerability *)right)->name);
}

void machine_settle(struct machine *machine)
{
    SCOPED(strlist) always = machine->mechanisms;
    SCOPED(strlist) conditional = machine->conditional_mechanisms;

    machine->mechanisms = machine->conditional_mechanisms = (struct strlist){0};
    if (machine->vulnerability_count)
        qsort(machine->vulnerabilities, machine->vulnerability_count, sizeof(struct vulnerability),
              compare_names);
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        struct vulnerability *one = &machine->vulnerabilities[i];

        if (one->source == SOURCE_KERNEL) {
            catalog_interpret(one->name, one->raw, machine->virtual_known && !machine->virtual,
                              &one->meaning);
            one->state = one->meaning.state;
            /* On 32-bit Arm these words stand for any of several mechanisms. */
            if (text_after(machine->arch, "armv") && strstr(one->raw, "Unprivileged eBPF"))
                strlist_clear(&one->meaning.always);
        }
        strlist_add_all(&always, strlist_view(&one->meaning.always));
        strlist_add_all(&conditional, strlist_view(&one->meaning.conditional));
    }

    const struct vulnerability *meltdown = machine_find(machine, "meltdown");
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const char *name = catalog_mechanisms[i].name;

        /* The CPU's flag is set at boot, and RHEL 7 can turn PTI off later. */
        if (text_equal(name, "pti") && meltdown && meltdown->source == SOURCE_KERNEL &&
            meltdown->state == STATE_VULNERABLE)
            continue;
        if (strlist_has(&always, name))
            strlist_add(&machine->mechanisms, name);
        else if (strlist_has(&conditional, name))
            strlist_add(&machine->conditional_mechanisms, name);
    }
}

struct vulnerability *machine_find(const struct machine *machine, const char *name)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        if (text_equal(machine->vulnerabilities[i].name, name))
            return &machine->vulnerabilities[i];
    return NULL;
}

bool machine_runs(const struct machine *machine, const char *mechanism)
{
    return strlist_has(&machine->mechanisms, mechanism);
}

bool vulnerability_is_partial(const struct vulnerability *one)
{
    return one->state == STATE_MITIGATED && one->meaning.exposures.count;
}

static json_t *known(const char *text)
{
    return json_text(*text ? text : NULL);
}

static json_t *answer(bool is_known, bool value)
{
    return is_known ? json_boolean(value) : json_null();
}

static json_t *vulnerability_to_json(const struct vulnerability *one)
{
    json_t *object = json_pack(
        "{ss so so ss so}", "state", catalog_state_names[one->state], "raw", json_text(one->raw),
        "partial", json_text_list(&one->meaning.exposures), "source",
        machine_source_names[one->source], "mechanisms", json_text_list(&one->meaning.always));

    if (one->reason)
        json_object_set_new(object, "reason", json_text(one->reason));
    if (one->meaning.unrecognised.count)
        json_object_set_new(object, "unrecognised", json_text_list(&one->meaning.unrecognised));
    return object;
}

static void add_checker_parts(const struct machine *machine, json_t *object)
{
    OWNED_JSON json_t *other_cves = json_object();

    for (size_t i = 0; i < machine->other_cve_count; i++)
        json_object_set_new(other_cves, machine->other_cves[i].cve,
                            json_pack("{ss so}", "state",
                                      catalog_state_names[machine->other_cves[i].state], "raw",
                                      json_text(machine->other_cves[i].raw)));
    if (machine->other_cve_count)
        json_object_set(object, "other_cves", other_cves);
    if (machine->differences.count)
        json_object_set_new(object, "differences", json_text_list(&machine->differences));
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *vulnerabilities = json_object();
    json_t *object = json_object();
    SCOPED(strlist) turned_off = {0};

    for (size_t i = 0; i < machine->vulnerability_count; i++)
        json_object_set_new(vulnerabilities, machine->vulnerabilities[i].name,
                            vulnerability_to_json(&machine->vulnerabilities[i]));
    catalog_boot_turns_off(machine->boot_words, &turned_off);

    json_object_set_new(object, "cpu", known(machine->cpu));
    json_object_set_new(object, "microcode", known(machine->microcode));
    json_object_set_new(object, "cpus",
                        machine->cpu_count ? json_count(machine->cpu_count) : json_null());
    json_object_set_new(object, "smt", answer(machine->smt_known, machine->smt));
    json_object_set_new(object, "pcid", answer(machine->pcid_known, machine->pcid));
    json_object_set_new(object, "virtual", answer(machine->virtual_known, machine->virtual));
    json_object_set_new(object, "hypervisor", known(machine->hypervisor));
    json_object_set_new(object, "arch", known(machine->arch));
    json_object_set_new(object, "os", json_string(machine->freebsd ? "FreeBSD" : "Linux"));
    json_object_set_new(object, "kernel", known(machine->kernel));
    json_object_set_new(object, "boot_words",
                        json_text(machine->boot_known ? machine->boot_words : NULL));
    json_object_set_new(object, "boot_turns_off", json_text_list(&turned_off));
    json_object_set_new(object, "vulnerabilities", vulnerabilities);
    json_object_set_new(object, "mechanisms", json_text_list(&machine->mechanisms));
    json_object_set_new(object, "conditional_mechanisms",
                        json_text_list(&machine->conditional_mechanisms));
    add_checker_parts(machine, object);
    if (machine->hygiene)
        json_object_set(object, "hygiene", machine->hygiene);
    return object;
}

void machine_clear(struct machine *machine)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        free(machine->vulnerabilities[i].name);
        free(machine->vulnerabilities[i].raw);
        free(machine->vulnerabilities[i].reason);
        meaning_clear(&machine->vulnerabilities[i].meaning);
    }
    for (size_t i = 0; i < machine->other_cve_count; i++) {
        free(machine->other_cves[i].cve);
        free(machine->other_cves[i].raw);
    }
    free(machine->vulnerabilities);
    free(machine->other_cves);
    free(machine->cpu);
    free(machine->microcode);
    free(machine->kernel);
    free(machine->arch);
    free(machine->boot_words);
    free(machine->hypervisor);
    strlist_clear(&machine->mechanisms);
    strlist_clear(&machine->conditional_mechanisms);
    strlist_clear(&machine->differences);
    json_decref(machine->hygiene);
    *machine = (struct machine){0};
}
