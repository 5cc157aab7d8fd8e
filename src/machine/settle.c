/*
 * The last step of describing a machine: it interprets the kernel's texts. Some mean more, or less,
 * in the light of another file, the CPU or the state of SMT.
 */
#include <stdlib.h>

#include "base/text.h"
#include "machine/boot_options.h"
#include "machine/inference.h"
#include "machine/machine.h"

static void expose(struct vulnerability *one, enum subissue part, unsigned vectors, const char *why)
{
    one->meaning.open[part] |= vectors;
    strlist_add_once(&one->meaning.exposures, why);
}

static bool has_intel_eibrs(const struct machine *machine, const struct vulnerability *spectre_v2)
{
    return catalog_has_field(spectre_v2->raw, "Enhanced IBRS") ||
           (strlist_has(&spectre_v2->meaning.always, "eibrs") &&
            machine_is_amd(machine) != ANSWER_YES &&
            !spectre_v2->meaning.has_field[SUBISSUE_STIBP]);
}

static void check_spectre_v2(const struct machine *machine, struct vulnerability *one)
{
    const struct meaning *meaning = &one->meaning;
    bool smt = machine_smt(machine) != ANSWER_NO;

    if (one->source != SOURCE_KERNEL || meaning->hides_fields || machine_arch(machine) != ARCH_X86)
        return;
    if (!meaning->has_field[SUBISSUE_IBPB] && machine_has(machine, CPU_IBPB) != ANSWER_YES)
        expose(one, SUBISSUE_IBPB, USER_USER | GUEST_GUEST, "no IBPB");
    if (smt && catalog_has_field(one->raw, "STIBP: disabled"))
        expose(one, SUBISSUE_STIBP, CROSS_THREAD, "STIBP: disabled");
    if (smt && !meaning->has_field[SUBISSUE_STIBP] && !has_intel_eibrs(machine, one))
        expose(one, SUBISSUE_STIBP, CROSS_THREAD, "no STIBP");
}

/* From Linux 6.16 until commit 930f2361fe54, this file names IBRS even when none runs. */
static void check_retbleed(const struct machine *machine, struct vulnerability *one)
{
    const struct vulnerability *spectre_v2 = machine_find(machine, "spectre_v2");
    unsigned version = boot_options_version(machine->kernel);

    if (one->state != STATE_MITIGATED ||
        (!catalog_has_field(one->raw, "IBRS") && !catalog_has_field(one->raw, "Enhanced IBRS")))
        return;
    if (!spectre_v2 || spectre_v2->state == STATE_UNKNOWN) {
        if (version && version < LINUX(6, 16))
            return;
        one->state = STATE_UNKNOWN;
        one->meaning.remark = "some kernels name IBRS here when it is off, and only spectre_v2 "
                              "could confirm it";
    } else if (!strlist_has(&spectre_v2->meaning.always, "ibrs") &&
               !strlist_has(&spectre_v2->meaning.always, "eibrs")) {
        one->state = STATE_VULNERABLE;
        one->meaning.remark = "the kernel names IBRS here, but spectre_v2 shows that it is off";
        strlist_clear(&one->meaning.always);
    }
}

static void check_srso(const struct machine *machine, struct vulnerability *one)
{
    if (machine_has(machine, CPU_SRSO_USER_KERNEL_NO) == ANSWER_YES) {
        one->meaning.closed |= USER_KERNEL;
        if (one->state == STATE_VULNERABLE)
            one->meaning.remark = "this CPU itself stops processes from attacking the kernel this "
                                  "way (CPU flag srso_user_kernel_no). Attacks by virtual "
                                  "machines, or between processes, may still work";
    } else if (catalog_has_field(one->raw, "IBPB on VMEXIT only")) {
        expose(one, SUBISSUE_MAIN, USER_KERNEL, "IBPB on VMEXIT only");
        one->meaning.remark = "this protects the host from guests. Processes can still attack the "
                              "kernel, unless the CPU has srso_user_kernel_no, as Zen 5 does";
    }
}

/* The emulator does not ask for STIBP, so the conditional mode does not protect it. */
static void check_vmscape(const struct machine *machine, struct vulnerability *one)
{
    const struct vulnerability *spectre_v2 = machine_find(machine, "spectre_v2");

    if (one->state != STATE_MITIGATED || machine_smt(machine) == ANSWER_NO ||
        (spectre_v2 && (strlist_has(&spectre_v2->meaning.always, "stibp") ||
                        has_intel_eibrs(machine, spectre_v2))))
        return;
    expose(one, SUBISSUE_MAIN, GUEST_HOST, "SMT without STIBP");
    one->meaning.remark = "while SMT is on, a guest can attack from a sibling thread unless STIBP "
                          "is on for all tasks (spectre_v2_user=on)";
}

/* Linux's own wording says this, but a knob's or the checker's does not. */
static void check_buffer_clearing(const struct machine *machine, struct vulnerability *one)
{
    if (one->source == SOURCE_KERNEL || one->source == SOURCE_LOG ||
        one->state != STATE_MITIGATED || machine_smt(machine) == ANSWER_NO ||
        (one->source == SOURCE_KNOB && !strlist_has(&one->meaning.always, "verw")))
        return;
    expose(one, SUBISSUE_MAIN, CROSS_THREAD, "SMT vulnerable");
    one->meaning.remark = "clearing CPU buffers does not protect sibling threads while SMT is on";
}

static void cross_check(struct machine *machine)
{
    static const struct {
        const char *name;
        void (*check)(const struct machine *machine, struct vulnerability *one);
    } checks[] = {
        {"spectre_v2", check_spectre_v2},
        {"retbleed", check_retbleed},
        {"spec_rstack_overflow", check_srso},
        {"vmscape", check_vmscape},
        {"mds", check_buffer_clearing},
        {"tsx_async_abort", check_buffer_clearing},
        {"mmio_stale_data", check_buffer_clearing},
    };

    for (size_t i = 0; i < COUNT(checks); i++)
        if (machine_is_affected(machine, checks[i].name))
            checks[i].check(machine, machine_find(machine, checks[i].name));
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

        if (one->source != SOURCE_KERNEL)
            continue;
        catalog_interpret(one->name, one->raw, machine->virtual_known && !machine->virtual,
                          &one->meaning);
        one->state = one->meaning.state;
        /* On 32-bit Arm these words stand for any of several mechanisms. */
        if (text_after(machine->arch, "armv") && strstr(one->raw, "Unprivileged eBPF"))
            strlist_clear(&one->meaning.always);
    }
    cross_check(machine);
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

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
