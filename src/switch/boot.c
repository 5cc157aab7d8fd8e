/* The kernel and its command line, in a guest or across a reboot. boot_proof.c reads them back. */
#include "switch/switch.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "machine/boot_options.h"

static bool is_affected(const struct factor *factor, const struct machine *machine)
{
    const struct mechanism *mechanism = catalog_mechanism(factor->name);

    for (const char *const *served = mechanism ? mechanism->serves : LIST(factor->name); *served;
         served++) {
        const struct vulnerability *one = machine_find(machine, *served);

        if (one && one->state != STATE_NOT_AFFECTED)
            return true;
    }
    return false;
}

char *boot_refusal_by_machine(const struct factor *factor, const struct level *level,
                              const struct machine *machine)
{
    bool arm64 = catalog_arch(machine->arch) == ARCH_ARM64;
    unsigned version = boot_options_version(machine->kernel);

    if (!(arm64 ? level->boot_arm64 : level->boot))
        return xformat("%s has no boot parameter for it", arm64 ? "arm64" : "x86");
    /* Enterprise kernels take new parameters into old versions. */
    if (version && version < level->since && !strstr(machine->kernel, ".el"))
        return xformat("Linux %s ignores %s", machine->kernel, level->boot);
    if (factor->only_if_affected && machine->vulnerability_count && !is_affected(factor, machine))
        return xformat("the kernel does not list this CPU as affected. It needs %s", factor->needs);
    return NULL;
}

static bool boot_offer(const struct factor *factor, const char *name, const struct site *site,
                       struct refusal *refusal)
{
    const struct level *level = catalog_level(factor, name);

    if (level && level->knob_only)
        return switch_refuse(refusal, REFUSAL_OTHER_SWITCH, "no boot parameter has this level");
    if (!switch_offer_boot_line(factor, site, refusal))
        return false;

    /* What a guest's CPU and kernel can do is known only once it has booted. */
    OWNED_MEMORY char *why = level && !site->venue->is_isolated
                                 ? boot_refusal_by_machine(factor, level, &site->machine)
                                 : NULL;
    return !why || switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", why);
}

void boot_ask_words(const struct level *level, struct settings *settings)
{
    const char *x86 = settings->stibp_always_on ? level->boot_if_stibp_always_on : NULL;

    boot_line_add(&settings->x86, x86 ?: level->boot ?: "", level->protects);
    boot_line_add(&settings->arm64, level->boot_arm64 ?: "", level->protects);
}

static void ask_on_both(struct settings *settings, const char *word)
{
    boot_line_add(&settings->x86, word, true);
    boot_line_add(&settings->arm64, word, true);
}

static void boot_ask(const struct factor *factor, const char *name, struct settings *settings)
{
    const struct level *level = catalog_level(factor, name);
    struct mitigations_options options;

    settings->needs_siblings |=
        factor->needs_siblings || (factor->proof != PROOF_KERNEL && strstr(name, "nosmt"));
    if (level) {
        boot_ask_words(level, settings);
    } else if (factor->proof == PROOF_KERNEL) {
        settings->kernel = name;
    } else if (factor->proof == PROOF_GUEST_CPU) {
        settings->cpu = name;
    } else if (factor->proof == PROOF_CMDLINE) {
        settings->own_words = name;
    } else if (factor->proof == PROOF_EACH) {
        ask_on_both(settings, "mitigations=auto");
        boot_line_add(&settings->x86, each_off_words(each_mechanism(name), ARCH_X86) ?: "", false);
        boot_line_add(&settings->arm64, each_off_words(each_mechanism(name), ARCH_ARM64) ?: "",
                      false);
    } else if (catalog_parse_mitigations(name, &options, &(struct error){0})) {
        OWNED_MEMORY char *word = catalog_mitigations_parameter(&options);

        ask_on_both(settings, word);
        /* Some kernels let no_guest_host turn BHI off for processes too, unasked. */
        if ((options.dropped_vectors & TO_KERNEL) == GUEST_HOST)
            boot_line_add(&settings->x86, "spectre_bhi=on", false);
    }
}

static void boot_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    (void)factor;
    error_hint(err, "%s",
               site->machine.os == OS_FREEBSD
                   ? "see whether /boot/loader.conf or the loader overrules vm.pmap.pti"
                   : site->venue->hint ?: "");
}

const struct switch_ops boot_switch = {
    .scope = SCOPE_BOOT,
    .offer = boot_offer,
    .ask = boot_ask,
    .prove = boot_prove,
    .hint = boot_hint,
};
