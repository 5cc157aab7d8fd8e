/* Linux's speculation prctls, which the agent makes for the measured process. */
#include <stdlib.h>

#include "base/text.h"
#include "platform/speculation.h"
#include "switch/switch.h"

static bool task_offer(const struct factor *factor, const char *name, const struct site *site,
                       struct refusal *refusal)
{
    const struct level *level = catalog_level(factor, name);

    if (!level || level->knob_only)
        return switch_refuse(refusal, REFUSAL_OTHER_SWITCH, "a process cannot ask for this level");
    if (level->boot && !switch_offer_boot_line(factor, site, refusal))
        return false;
    if (level->protects && factor->fatal_with_smt && site->machine.smt)
        return switch_refuse(refusal, REFUSAL_UNREACHABLE,
                             "SMT is on, and the kernel kills a process that asks for this with "
                             "SIGBUS; add --param smt=off");
    /* Another boot may allow what this one does not. Only a knob could do better than trying. */
    if (site->venue->boots_kernels &&
        (!(site->consent & CONSENT_CHANGE_SYSTEM) || site->venue->is_isolated ||
         factor->prctl_needs_word || level->boot))
        return true;

    int64_t state = site->speculation[factor->control];
    if (state > 0 && (uint64_t)state & PR_SPEC_PRCTL && !((uint64_t)state & PR_SPEC_FORCE_DISABLE))
        return true;

    OWNED_MEMORY char *why = catalog_prctl_refusal(factor, level, state);
    return !why || switch_refuse(refusal, REFUSAL_UNREACHABLE, "%s", why);
}

static void task_ask(const struct factor *factor, const char *name, struct settings *settings)
{
    const struct level *level = catalog_level(factor, name);

    if (factor->prctl_needs_word)
        boot_line_add(&settings->x86, factor->prctl_word, true);
    boot_ask_words(level, settings);
    settings->speculation[factor->control] = catalog_prctl_request(level);
}

/* How many of its two threads a built-in found protected, or -1 if it did not look. */
static long protected_threads(const struct factor *factor, const struct readback *readback)
{
    static const char key[] = "\nprotected_threads=";

    if (!readback->thread_factor || !text_equal(readback->thread_factor, factor->name))
        return -1;

    const char *line = strstr(buffer_text(&readback->outcome->streams[STREAM_OUT].head), key);
    return line ? strtol(line + strlen(key), NULL, 10) : -1;
}

static void list_states_seen(const struct factor *factor, const struct outcome *outcome,
                             struct strlist *states)
{
    for (size_t i = 0; factor->status_field && i < outcome->speculation_lines.count; i++) {
        char *state = text_field(outcome->speculation_lines.items[i], factor->status_field);

        if (state)
            strlist_adopt(states, state);
    }
}

static bool level_held(const struct factor *factor, const struct level *level,
                       const struct strlist *states, long threads)
{
    for (size_t i = 0; i < states->count && !level->workload; i++)
        if ((text_index(factor->status_on, states->items[i]) >= 0) != level->protects)
            return false;
    if (level->workload)
        return threads == 1;
    return threads < 0 || threads == (level->protects ? 2 : 0);
}

/* Under ssbd=force-on, arm64 tells a process that its CPU is not affected. */
static bool is_forced_on_arm64(const struct level *level, const struct machine *machine,
                               int64_t state)
{
    const struct vulnerability *bypass = machine_find(machine, "spec_store_bypass");

    return level->protects && level->boot_arm64 && state == PR_SPEC_NOT_AFFECTED &&
           catalog_arch(machine->arch) == ARCH_ARM64 &&
           text_has_word(machine->boot_params, level->boot_arm64) && bypass &&
           bypass->state == STATE_MITIGATED;
}

static char *task_prove(const struct factor *factor, const char *name,
                        const struct readback *readback, struct evidence *evidence)
{
    const struct level *level = catalog_level(factor, name);
    int64_t state = readback->outcome->facts.speculation[factor->control];
    long threads = protected_threads(factor, readback);
    SCOPED(strlist) states = {0};

    if (readback->stage == STAGE_START)
        return NULL;

    char *refusal = is_forced_on_arm64(level, readback->machine, state)
                        ? NULL
                        : catalog_prctl_refusal(factor, level, state);
    if (refusal || readback->stage == STAGE_BOOT)
        return refusal;
    list_states_seen(factor, readback->outcome, &states);
    if (!evidence->doubt && !level_held(factor, level, &states, threads))
        evidence->doubt = xformat("the workload changed %s itself after spectax had set it to %s",
                                  factor->name, name);
    json_object_set_new(
        evidence->facts, factor->name,
        json_pack("{sI so so* so*}", "prctl", (json_int_t)state, "status", json_text_list(&states),
                  "protected_threads", threads < 0 ? NULL : json_integer(threads), "inherited",
                  readback->site->venue->is_isolated
                      ? NULL
                      : json_integer(readback->site->speculation[factor->control])));
    return NULL;
}

static void task_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    if (!site->venue->is_isolated)
        error_hint(err,
                   "it needs a CPU that supports it, booted with %s, outside a seccomp sandbox; or "
                   "add --guest%s%s. 'spectax factors' lists what works here",
                   factor->prctl_word, factor->emulated_cpu ? " --guest-cpu " : " under KVM",
                   factor->emulated_cpu ?: "");
    else
        error_hint(err, "the guest needs KVM on a CPU that supports it%s%s%s",
                   factor->emulated_cpu ? "; under emulation, --guest-cpu " : "",
                   factor->emulated_cpu ?: "", factor->emulated_cpu ? " accepts it" : "");
}

const struct switch_ops task_switch = {
    .scope = SCOPE_PROCESS,
    .offer = task_offer,
    .ask = task_ask,
    .prove = task_prove,
    .hint = task_hint,
};
