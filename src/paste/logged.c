/* What the kernel's log adds to the other sources. It lacks fields that the sysfs files have, and
 * what it does not show to be closed is open. */
#include "base/text.h"
#include "paste/gathering.h"

#define V2 "spectre_v2"

void logged_fill_gaps(struct gathering *gathering)
{
    struct machine *machine = gathering->machine;
    const char *name;
    json_t *text;

    json_object_foreach (gathering->logged, name, text)
        if (!machine_find(machine, name))
            machine_add(machine, name, json_string_value(text), SOURCE_LOG);

    bool has_only_log = true;
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        struct vulnerability *one = &machine->vulnerabilities[i];

        has_only_log &= one->source == SOURCE_LOG;
        if (one->source != SOURCE_LOG)
            continue;
        meaning_clear(&one->meaning);
        catalog_interpret(one->name, one->raw, false, &one->meaning);
        one->state = one->meaning.state;
    }
    /* SMT can be switched after the boot. */
    if (has_only_log && !machine->smt_known && gathering->logged_smt != ANSWER_UNKNOWN) {
        machine->smt_known = true;
        machine->smt = gathering->logged_smt == ANSWER_YES;
    }
}

static void expose(struct vulnerability *one, enum subissue part, unsigned vectors, const char *why)
{
    one->meaning.open[part] |= vectors;
    strlist_add_once(&one->meaning.exposures, why);
}

static void doubt_spectre_v2(const struct machine *machine, struct vulnerability *one)
{
    const struct meaning *meaning = &one->meaning;
    bool smt = machine_smt(machine) != ANSWER_NO;
    bool has_intel_eibrs =
        strlist_has(&meaning->always, "eibrs") &&
        (machine_is_amd(machine) == ANSWER_NO || catalog_has_field(one->raw, "Enhanced IBRS"));

    if (!meaning->has_field[SUBISSUE_IBPB])
        expose(one, SUBISSUE_IBPB, USER_USER | GUEST_GUEST, "IBPB not shown");
    if (smt && catalog_has_field(one->raw, "STIBP: disabled"))
        expose(one, SUBISSUE_STIBP, CROSS_THREAD, "STIBP: disabled");
    if (smt && !meaning->has_field[SUBISSUE_STIBP] && !has_intel_eibrs)
        expose(one, SUBISSUE_STIBP, CROSS_THREAD, "STIBP not shown");
    if (!meaning->has_field[SUBISSUE_BHI] && machine_is_amd(machine) != ANSWER_YES)
        expose(one, SUBISSUE_BHI, TO_KERNEL, "BHI not shown");
}

static void doubt(const struct machine *machine, struct vulnerability *one)
{
    const struct vulnerability *spectre_v2 = machine_find(machine, V2);
    bool clears_buffers = text_has_word("mds tsx_async_abort mmio_stale_data", one->name) &&
                          catalog_has_field(one->raw, "Clear CPU buffers");
    bool needs_stibp = text_equal(one->name, "retbleed") &&
                       (catalog_has_field(one->raw, "untrained return thunk") ||
                        catalog_has_field(one->raw, "IBPB")) &&
                       !(spectre_v2 && strlist_has(&spectre_v2->meaning.always, "stibp"));

    if (one == spectre_v2)
        doubt_spectre_v2(machine, one);
    if (clears_buffers && machine->virtual)
        expose(one, SUBISSUE_MAIN, CROSS_THREAD, "SMT Host state unknown");
    else if ((clears_buffers || needs_stibp) && machine_smt(machine) != ANSWER_NO)
        expose(one, SUBISSUE_MAIN, CROSS_THREAD,
               machine_smt(machine) == ANSWER_YES ? "SMT vulnerable" : "SMT not shown");
}

void logged_conclude(struct gathering *gathering)
{
    struct machine *machine = gathering->machine;

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        struct vulnerability *one = &machine->vulnerabilities[i];
        const char *text = json_text_at(gathering->logged, one->name, "Unknown");
        SCOPED(meaning) logged = {0};

        catalog_interpret(one->name, text, false, &logged);
        if (one->source == SOURCE_LOG)
            doubt(machine, one);
        else if (logged.state != STATE_UNKNOWN && logged.state != one->state &&
                 (logged.state == STATE_VULNERABLE || one->state == STATE_VULNERABLE))
            strlist_format(&machine->differences,
                           "%s: the kernel's log says '%s', but the present state is '%s', and "
                           "spectax goes by that",
                           one->name, text, one->raw);
    }
}
