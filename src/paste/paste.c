#include "paste/paste.h"

#include "base/text.h"
#include "catalog/knobs.h"
#include "paste/readers.h"

/* In this order: the checker's debug lines quote the kernel's log. */
static format_taker *const formats[] = {
    documents_take, checker_take_debug, node_exporter_take, dmesg_take, phoronix_take, inxi_take,
};

/* What grep, cat or tail printed in place of the file. */
static void detect_read_error(struct vulnerability *one)
{
    for (const char *const *cause = LIST("Permission denied", "Operation not permitted",
                                         "No such file or directory", "Input/output error");
         *cause && one->source == SOURCE_KERNEL; cause++) {
        if (!text_ends_with(one->raw, *cause))
            continue;
        memory_replace(&one->reason, xformat("its file cannot be read: %s", *cause));
        *one->raw = '\0';
    }
}

/* A knob and the kernel's words describe the same switch. */
static void check_knob(struct gathering *gathering, const char *knob, const char *value)
{
    const struct knob_value *row = catalog_knob_value(knob, value);
    const struct knob_value *on = catalog_knob_value(knob, "1");
    const struct vulnerability *one =
        machine_find(gathering->machine, catalog_knob(knob)->vulnerability);

    if (!row || !on || !on->mitigates || one->source != SOURCE_KERNEL ||
        one->state == STATE_NOT_AFFECTED || one->state == STATE_UNKNOWN ||
        one->meaning.unrecognised.count)
        return;

    OWNED_MEMORY char *setting = xformat("%s=%s", knob, value);
    if (row->mechanism ? !row->conditional && !strlist_has(&one->meaning.always, row->mechanism)
                       : strlist_has(&one->meaning.always, on->mechanism))
        gathering_conflict(gathering, one->name, one->raw, setting);
}

static bool finish(struct gathering *gathering, const char *text)
{
    struct machine *machine = gathering->machine;

    if (machine->os == OS_FREEBSD && gathering->linux_seen)
        gathering_conflict(gathering, "the system", "Linux", "FreeBSD");
    if (!*machine->cpu && gathering->offered_cpu)
        memory_replace(&machine->cpu, TAKE(gathering->offered_cpu));
    for (size_t i = 0; i < gathering->knobs.count; i++)
        machine_add_knob(machine, gathering->knobs.items[i], gathering->knob_values.items[i]);
    for (size_t i = 0; i < machine->vulnerability_count; i++)
        detect_read_error(&machine->vulnerabilities[i]);
    verdicts_fill_gaps(gathering);
    logged_fill_gaps(gathering);
    machine_settle(machine);
    logged_conclude(gathering);
    verdicts_list_differences(gathering);
    for (size_t i = 0; i < gathering->knobs.count; i++)
        check_knob(gathering, gathering->knobs.items[i], gathering->knob_values.items[i]);
    if (gathering->failed)
        return false;
    if (!machine->vulnerability_count && !machine->other_cve_count)
        return refusals_explain(gathering, text);
    machine->incomplete = gathering->nameless || gathering->broken_json;
    if (gathering->nameless)
        warnings_add(gathering->warnings, "nameless-states",
                     "%zu of the states in this text were left out, because no vulnerability name "
                     "is next to them",
                     gathering->nameless);
    if (gathering->broken_json)
        warnings_add(gathering->warnings, "broken-json",
                     "the JSON is broken or cut short, so only its whole entries were read");
    return true;
}

bool paste_read(const char *bytes, size_t length, struct machine *machine,
                struct warnings *warnings, struct error *err)
{
    SCOPED(gathering) gathering = {.machine = machine, .warnings = warnings, .err = err};
    SCOPED(rows) rows = {0};
    OWNED_MEMORY char *clean = rows_clean(bytes, length);

    machine_from_json(NULL, machine);

    char *rest = xstrdup(clean);
    for (size_t i = 0; i < COUNT(formats); i++)
        memory_replace(&rest, formats[i](&gathering, rest));
    reflow_text(rest);
    rows_split(rest, &rows);
    facts_read(&gathering, &rows);
    reflow_rows(&rows);
    listing_read(&gathering, &rows);
    checker_read(&gathering, &rows);
    return finish(&gathering, clean);
}
