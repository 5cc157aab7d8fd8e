#include "machine/machine.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "catalog/factors.h"

static char *cpu_field(const char *cpuinfo, const char *name)
{
    return text_field(cpuinfo, name) ?: xstrdup("");
}

static size_t count_cpus(const char *cpuinfo)
{
    size_t count = text_after(cpuinfo, "processor") != NULL;

    for (const char *at = cpuinfo; (at = strstr(at, "\nprocessor")); at++)
        count++;
    return count;
}

static bool has_mixed_cores(const struct snapshot *snapshot)
{
    long least = 0;
    long most = 0;

    for (size_t i = 0; i < snapshot->paths.count; i++) {
        if (!text_ends_with(snapshot->paths.items[i], "/cpu_capacity"))
            continue;
        long capacity = strtol(snapshot->contents.items[i], NULL, 10);
        least = !least || capacity < least ? capacity : least;
        most = capacity > most ? capacity : most;
    }
    /* Cores of one type differ by a few percent where some may boost higher. */
    return least < most - most / 10 || *snapshot_get(snapshot, "/sys/devices/cpu_atom/cpus");
}

static void read_vulnerabilities(const struct snapshot *snapshot, struct machine *machine,
                                 struct strlist *always, struct strlist *conditional)
{
    for (size_t i = 0; i < snapshot->paths.count; i++) {
        const char *name = text_after(snapshot->paths.items[i], VULNERABILITIES_FOLDER);
        if (!name)
            continue;

        struct vulnerability *next = APPEND(machine->vulnerabilities, machine->vulnerability_count);
        next->name = text_printable(name);
        next->raw = text_printable(snapshot->contents.items[i]);
        next->state = catalog_state(next->raw);
        catalog_exposures(next->raw, &next->exposures);
        catalog_mechanisms_in(name, next->raw, always, conditional);
    }
}

void machine_describe(const struct snapshot *snapshot, struct machine *machine)
{
    const char *cpuinfo = snapshot_get(snapshot, "/proc/cpuinfo");
    OWNED_MEMORY char *flags = cpu_field(cpuinfo, "flags");
    SCOPED(strlist) always = {0};
    SCOPED(strlist) conditional = {0};

    *machine = (struct machine){
        .cpu = cpu_field(cpuinfo, "model name"),
        .microcode = cpu_field(cpuinfo, "microcode"),
        .kernel = xstrdup(snapshot_get(snapshot, "/proc/sys/kernel/osrelease")),
        .arch = xstrdup(snapshot_get(snapshot, "/proc/sys/kernel/arch")),
        .boot_words = catalog_filter_boot_line(snapshot_get(snapshot, "/proc/cmdline")),
        .cpu_count = count_cpus(cpuinfo),
        .smt = text_equal(snapshot_get(snapshot, "/sys/devices/system/cpu/smt/active"), "1"),
        .virtual = text_has_word(flags, "hypervisor"),
        .mixed_cores = has_mixed_cores(snapshot),
        .can_host_guests = text_has_word(flags, "vmx") || text_has_word(flags, "svm"),
    };
    read_vulnerabilities(snapshot, machine, &always, &conditional);
    /* An immune CPU says "Not affected" even while PTI runs. */
    if (text_has_word(flags, "pti"))
        strlist_add_once(&always, "pti");

    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const char *name = catalog_mechanisms[i].name;

        if (strlist_has(&always, name))
            strlist_add(&machine->mechanisms, name);
        else if (strlist_has(&conditional, name))
            strlist_add(&machine->conditional_mechanisms, name);
    }
}

void machine_describe_this(struct machine *machine)
{
    SCOPED(snapshot) snapshot = {0};
    struct utsname names;

    snapshot_take(&snapshot);
    machine_describe(&snapshot, machine);
    /* Kernels before 6.1 have no file for it. */
    if (!*machine->arch && uname(&names) == 0)
        memory_replace(&machine->arch, xstrdup(names.machine));
}

static json_t *known(const char *text)
{
    return json_text(*text ? text : NULL);
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *vulnerabilities = json_object();

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

        json_object_set_new(vulnerabilities, one->name,
                            json_pack("{ss so so}", "state", catalog_state_names[one->state], "raw",
                                      json_text(one->raw), "partial",
                                      json_text_list(&one->exposures)));
    }

    json_t *object = json_object();
    json_object_set_new(object, "cpu", known(machine->cpu));
    json_object_set_new(object, "microcode", known(machine->microcode));
    json_object_set_new(object, "cpus", json_count(machine->cpu_count));
    json_object_set_new(object, "smt", json_boolean(machine->smt));
    json_object_set_new(object, "virtual", json_boolean(machine->virtual));
    json_object_set_new(object, "arch", known(machine->arch));
    json_object_set_new(object, "kernel", known(machine->kernel));
    json_object_set_new(object, "boot_words", json_text(machine->boot_words));
    json_object_set_new(object, "vulnerabilities", vulnerabilities);
    json_object_set_new(object, "mechanisms", json_text_list(&machine->mechanisms));
    json_object_set_new(object, "conditional_mechanisms",
                        json_text_list(&machine->conditional_mechanisms));
    return object;
}

void machine_clear(struct machine *machine)
{
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        free(machine->vulnerabilities[i].name);
        free(machine->vulnerabilities[i].raw);
        strlist_clear(&machine->vulnerabilities[i].exposures);
    }
    free(machine->vulnerabilities);
    free(machine->cpu);
    free(machine->microcode);
    free(machine->kernel);
    free(machine->arch);
    free(machine->boot_words);
    strlist_clear(&machine->mechanisms);
    strlist_clear(&machine->conditional_mechanisms);
    *machine = (struct machine){0};
}
