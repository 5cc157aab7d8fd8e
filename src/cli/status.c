#include "cli/status.h"

#include "base/units.h"
#include "cli/commands.h"
#include "cli/console.h"

void status_add_heading(const struct machine *machine, const struct style *style,
                        struct buffer *out)
{
    layout_paragraph(out, style, TONE_STRONG, 2, "%s, %zu CPU%s%s%s, Linux %s",
                     *machine->cpu ? machine->cpu : machine->arch, machine->cpu_count,
                     units_plural(machine->cpu_count), machine->smt ? " with SMT" : "",
                     machine->virtual ? " in a virtual machine" : "", machine->kernel);
    if (*machine->boot_words)
        layout_paragraph(out, style, TONE_PLAIN, 2, "booted with %s", machine->boot_words);
    buffer_add_text(out, "\n");
}

void status_add_mechanisms(const struct machine *machine, const struct style *style,
                           struct buffer *out)
{
    SCOPED(table) table = {0};
    OWNED_MEMORY char *conditional = strlist_join(&machine->conditional_mechanisms, ", ");

    table_add_column(&table, "running", COLUMN_LEFT);
    table_add_column(&table, "", COLUMN_LEFT);
    for (size_t i = 0; i < machine->mechanisms.count; i++) {
        table_add(&table, TONE_PLAIN, machine->mechanisms.items[i]);
        table_add(&table, TONE_PLAIN, catalog_mechanism(machine->mechanisms.items[i])->summary);
    }
    if (table.entry_count)
        table_render(&table, style, out);
    else
        layout_paragraph(out, style, TONE_PLAIN, 0,
                         "The kernel reports no mechanism that every process pays for.");
    if (*conditional)
        layout_paragraph(out, style, TONE_PLAIN, 2,
                         "Only for tasks that ask, or on entry to a virtual machine: %s",
                         conditional);
}

static void add_vulnerabilities(const struct machine *machine, const struct style *style,
                                struct buffer *out)
{
    static const enum tone tones[] = {[STATE_MITIGATED] = TONE_GOOD,
                                      [STATE_VULNERABLE] = TONE_BAD,
                                      [STATE_UNKNOWN] = TONE_NOTICE};
    SCOPED(table) table = {0};
    SCOPED(buffer) unaffected = {0};

    table_add_column(&table, "vulnerability", COLUMN_LEFT);
    table_add_column(&table, "state", COLUMN_LEFT);
    table_add_column(&table, "the kernel says", COLUMN_LEFT);
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];
        bool partly = one->state == STATE_MITIGATED && one->exposures.count;

        if (one->state == STATE_NOT_AFFECTED) {
            buffer_separate(&unaffected, ", ");
            buffer_add_text(&unaffected, one->name);
            continue;
        }
        table_add(&table, TONE_PLAIN, one->name);
        table_add(&table, partly ? TONE_NOTICE : tones[one->state],
                  partly ? "mitigated in part" : catalog_state_names[one->state]);
        table_add(&table, TONE_PLAIN, one->raw);
    }
    if (table.entry_count)
        table_render(&table, style, out);
    if (unaffected.length)
        layout_paragraph(out, style, TONE_FAINT, 2, "not affected: %s", unaffected.data);
    buffer_add_text(out, "\n");
}

int command_status(struct request *request)
{
    SCOPED(machine) machine = {0};
    SCOPED(strlist) warnings = {0};
    SCOPED(buffer) text = {0};
    struct style style = console_style();

    (void)request;
    machine_describe_this(&machine);
    if (!machine.vulnerability_count) {
        strlist_add(&warnings, "the kernel lists no vulnerabilities, so their state is unknown: it "
                               "is too old, or /sys is not mounted");
        console_warn(warnings.items[0]);
    }
    if (console_is_json()) {
        json_t *document = json_pack("{si}", "format", JSON_OUTPUT_FORMAT);

        json_object_update_new(document, machine_to_json(&machine));
        json_object_set_new(document, "warnings", json_text_list(&warnings));
        console_print_json(document);
        return EXIT_DONE;
    }
    status_add_heading(&machine, &style, &text);
    add_vulnerabilities(&machine, &style, &text);
    status_add_mechanisms(&machine, &style, &text);
    console_print(&text);
    return EXIT_DONE;
}
