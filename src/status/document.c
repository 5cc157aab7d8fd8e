/* A machine's status, for people. */
#include "base/text.h"
#include "base/units.h"
#include "catalog/vulnerabilities.h"
#include "machine/inference.h"
#include "machine/process.h"
#include "machine/system.h"
#include "status/formats.h"

static const enum tone tones[] = {
    [STATE_MITIGATED] = TONE_GOOD, [STATE_VULNERABLE] = TONE_BAD, [STATE_UNKNOWN] = TONE_NOTICE};

static void add_part(struct buffer *line, const char *lead, const char *text)
{
    if (!*text)
        return;
    buffer_separate(line, ", ");
    buffer_format(line, "%s%s", lead, text);
}

static void add_list(struct document *document, enum tone tone, const char *lead,
                     const struct strlist *list)
{
    OWNED_MEMORY char *joined = strlist_join(list, ", ");

    if (list->count)
        document_item(document, tone, "%s: %s", lead, joined);
}

void status_add_items(struct document *document, const struct strlist *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        document_item(document, TONE_PLAIN, "%s", texts->items[i]);
}

struct table *status_add_table(struct document *document, const char *const *titles)
{
    struct table *table = document_table(document, "");

    for (; *titles; titles++)
        table_add_column(table, *titles, COLUMN_LEFT);
    return table;
}

static void add_boot_params(const struct machine *machine, struct document *document)
{
    SCOPED(strlist) turned_off = {0};

    if (*machine->boot_params)
        strlist_format(&document->byline, "Booted with %s", machine->boot_params);
    catalog_boot_turns_off(machine->boot_params, machine_accumulates_params(machine),
                           PHRASING_PLAIN, &turned_off);

    OWNED_MEMORY char *names = strlist_join_and(&turned_off);
    if (turned_off.count)
        strlist_format(&document->byline, "These parameters tell the kernel to turn off %s", names);
}

static void add_heading(const struct machine *machine, const char *summary,
                        struct document *document)
{
    SCOPED(buffer) line = {0};
    OWNED_MEMORY char *system = xformat("%s ", machine_os(machine)->name);
    OWNED_MEMORY char *cpus =
        xformat("%zu CPU%s%s%s", machine->cpu_count, units_plural(machine->cpu_count),
                machine->smt ? " with SMT" : "", machine->virtual ? " in a virtual machine" : "");

    add_part(&line, "", *machine->cpu ? machine->cpu : machine->arch);
    add_part(&line, "", machine->cpu_count ? cpus : machine->virtual ? "a virtual machine" : "");
    add_part(&line, system, machine->kernel);
    document_begin(document, line.length ? line.data : "Unknown CPU and kernel", "status", summary);
    if (machine->stand_in)
        strlist_add(&document->byline, STAND_IN_NOTICE);
    add_boot_params(machine, document);
}

static void add_facts(const struct machine *machine, struct document *document)
{
    SCOPED(buffer) line = {0};

    add_part(&line, "microcode ", machine->microcode);
    add_part(&line, "", !machine->pcid_known ? "" : machine->pcid ? "PCID supported" : "no PCID");
    add_part(&line, "", !machine->smt_known ? "" : machine->smt ? "SMT on" : "no SMT in use");
    add_part(&line, "hypervisor ", machine->hypervisor);
    if (line.length)
        strlist_format(&document->byline, "CPU: %s", line.data);
}

static void add_conditional(const struct machine *machine, struct document *document)
{
    for (const char *const *name = strlist_view(&machine->conditional_mechanisms); *name; name++) {
        unsigned vectors = threat_guarded_by(machine, *name);
        bool for_processes = catalog_mechanism(*name)->process_factor && vectors & FROM_USER;
        bool for_guests = !for_processes || vectors & FROM_GUEST;
        bool for_filtered =
            for_processes &&
            process_seccomp_forces(machine, text_equal(*name, "ssbd") ? CONTROL_SSBD : CONTROL_IB);

        document_item(document, TONE_PLAIN, "%s is active only for %s%s%s%s.", *name,
                      for_processes ? "processes that opt in" : "",
                      for_filtered ? " or have a seccomp filter (most containers)" : "",
                      for_processes && for_guests ? ", and for " : "",
                      for_guests ? "virtual machines, if this machine starts any" : "");
    }
}

static void add_mitigations(const struct machine *machine, struct document *document)
{
    document_section(document, SECTION_MAIN, "Active mitigations");

    struct table *table = status_add_table(document, LIST("name", "what it does"));
    for (size_t i = 0; i < machine->mechanisms.count; i++) {
        table_add(table, TONE_PLAIN, machine->mechanisms.items[i]);
        table_add(table, TONE_PLAIN, catalog_mechanism(machine->mechanisms.items[i])->summary);
    }
    document_drop_empty_table(document);
    if (!machine->mechanisms.count)
        document_paragraph(document, TONE_PLAIN, "%s no mitigation that applies to every process.",
                           machine->boot_known ? "The kernel reports" : "The input shows");
    add_conditional(machine, document);
}

void status_describe_briefly(const struct machine *machine, struct document *document)
{
    add_heading(machine, "", document);
    add_mitigations(machine, document);
}

static void add_state(struct table *table, const struct vulnerability *one)
{
    bool is_opt_in = one->state == STATE_MITIGATED && !one->meaning.always.count &&
                     strlist_has(&one->meaning.conditional, "ssbd");

    table_add(table, TONE_PLAIN, one->name);
    table_add(table, vulnerability_is_partial(one) ? TONE_NOTICE : tones[one->state],
              is_opt_in ? "mitigated (opt-in)" : vulnerability_state_text(one));
}

static void add_vulnerabilities(const struct machine *machine, enum state_source source,
                                bool in_full, struct document *document)
{
    static const char *const titles[] = {[SOURCE_KERNEL] = "the kernel says",
                                         [SOURCE_KNOB] = "the run-time settings say",
                                         [SOURCE_CHECKER] = "spectre-meltdown-checker says",
                                         [SOURCE_LOG] = "the kernel's log says"};
    struct table *table =
        status_add_table(document, LIST("vulnerability", "state", titles[source]));
    SCOPED(strlist) unaffected = {0};

    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

        if (one->source != source)
            continue;
        if (one->state == STATE_NOT_AFFECTED && !in_full) {
            strlist_add(&unaffected, one->name);
            continue;
        }
        add_state(table, one);
        table_adopt(table, TONE_PLAIN,
                    *one->raw ? xstrdup(one->raw) : xformat("(%s)", one->reason ?: "nothing"));
    }
    for (size_t i = 0; i < machine->other_cve_count && source == SOURCE_CHECKER; i++) {
        add_state(table, &machine->other_cves[i]);
        table_add(table, TONE_PLAIN, machine->other_cves[i].raw);
    }
    document_drop_empty_table(document);
    add_list(document, TONE_FAINT,
             source == SOURCE_CHECKER ? "Not affected, according to spectre-meltdown-checker"
                                      : "Not affected",
             &unaffected);
}

/* The vulnerabilities along one of `vectors` that the machine does not report on. */
static void add_unlisted(const struct machine *machine, unsigned vectors, enum tone tone,
                         const char *lead, struct document *document)
{
    SCOPED(strlist) names = {0};
    unsigned arch = catalog_arch(machine->arch) ?: ARCH_X86 | ARCH_ARM64;

    for (size_t i = 0; i < catalog_vulnerability_count; i++) {
        const struct known_vulnerability *known = &catalog_vulnerabilities[i];

        if (known->arch & arch && known->vectors & vectors && !machine_find(machine, known->name))
            strlist_add(&names, known->name);
    }
    add_list(document, tone, lead, &names);
}

static void add_benchmark_checks(json_t *checks, bool in_full, struct document *document)
{
    size_t passed = 0;
    const char *key;
    json_t *check;

    document_section(document, SECTION_MAIN, "Conditions for benchmarking");
    json_object_foreach (checks, key, check) {
        const char *level = json_text_at(check, "level", "");
        const char *value = json_text_at(check, "value", "");
        OWNED_MEMORY char *title = hygiene_title(key);

        passed += text_equal(level, "fine");
        if (!text_equal(level, "fine"))
            document_item(document, text_equal(level, "spoils") ? TONE_BAD : TONE_NOTICE,
                          "%s (%s): %s", title, value, json_text_at(check, "note", ""));
        else if (in_full)
            document_item(document, TONE_FAINT, "%s (%s): no problem", title, value);
    }
    if (passed && !in_full)
        document_item(document, TONE_FAINT,
                      "%zu of %zu checks found no problem (--full lists them)", passed,
                      json_object_size(checks));
}

static void add_protections(const struct machine *machine, const struct threat *threat,
                            struct document *document)
{
    struct table *table = status_add_table(document, LIST("mitigation", "protects"));

    for (const char *const *name = strlist_view(&threat->guarding); *name; name++) {
        SCOPED(strlist) boundaries = {0};

        catalog_vector_boundaries(threat_guarded_by(machine, *name) & threat->deployment.vectors,
                                  &boundaries);
        table_add(table, TONE_PLAIN, *name);
        table_adopt(table, TONE_PLAIN, strlist_join(&boundaries, ", "));
    }
    document_drop_empty_table(document);
    add_list(document, TONE_PLAIN, "Active, but only against attacks outside this threat model",
             &threat->idle);
}

static void add_advice(const struct threat *threat, struct document *document)
{
    const char *line = threat->boot_line;

    document_section(document, SECTION_MAIN, "Boot parameters for this threat model");
    if (line && *line) {
        document_paragraph(document, TONE_PLAIN,
                           "These keep the mitigations that this threat model needs, and may turn "
                           "off others:");
        document_code(document, line);
    } else if (line) {
        document_paragraph(document, TONE_PLAIN,
                           "Use no mitigation parameters: the kernel's defaults fit.");
    }

    OWNED_MEMORY char *risk =
        catalog_describe_risk(strlist_view(&threat->given_up), threat->given_up_vectors);
    if (threat->given_up.count)
        document_item(document, TONE_NOTICE,
                      "This gives up protection that the machine has now. %s", risk);
    status_add_items(document, &threat->notes);
}

static void add_threat(const struct machine *machine, const struct threat *threat,
                       struct document *document)
{
    OWNED_MEMORY char *title = xformat("Threat model: %s", threat->deployment.name);

    document_section(document, SECTION_MAIN, title);
    document_paragraph(document, TONE_PLAIN, "This assumes that %s.", threat->deployment.assumes);
    add_protections(machine, threat, document);

    document_section(document, SECTION_MAIN, "What is exposed");
    for (const char *const *name = strlist_view(&threat->gaps); *name; name++) {
        OWNED_MEMORY char *risk = catalog_describe_risk(
            LIST(*name), openings_vectors(&threat->open, *name) & threat->deployment.vectors);

        const struct vulnerability *one = machine_find(machine, *name);

        if (one->state == STATE_UNKNOWN)
            document_item(document, TONE_BAD, "The state of %s is unknown, so assume the worst. %s",
                          *name, risk);
        else
            document_item(document, TONE_BAD, "%s is %s. %s", *name, vulnerability_state_text(one),
                          risk);
    }
    if (machine->virtual &&
        openings_vectors(&threat->open, NULL) & threat->deployment.vectors & CROSS_THREAD)
        document_item(document, TONE_PLAIN,
                      "The SMT threads meant here include the host's: a virtual machine may share "
                      "a core with another even if it sees no SMT itself.");
    if (!threat->gaps.count)
        document_item(
            document, TONE_PLAIN,
            "Within this threat model, no listed vulnerability is reported as unmitigated.");
    add_unlisted(machine, threat->deployment.vectors, TONE_NOTICE,
                 "The kernel did not report on these, so they may be unmitigated", document);
    add_list(document, TONE_PLAIN,
             "These may be exploitable, but only by attackers outside this threat model",
             &threat->other_gaps);
    add_advice(threat, document);
}

static void add_requirement(const struct audit *audit, struct document *document)
{
    document_section(document, SECTION_MAIN, "Required mitigations");
    if (audit->unmet.count) {
        add_list(document, TONE_BAD, "The requirement is not met", &audit->unmet);
    } else if (strlist_has(&audit->required, "all")) {
        document_item(document, TONE_GOOD,
                      "The requirement is met: every listed vulnerability is mitigated, at least "
                      "in part, or does not affect this CPU.");
        add_unlisted(&audit->machine, ANY_VECTOR, TONE_NOTICE,
                     "It does not cover those that the kernel did not report on", document);
    } else {
        add_list(document, TONE_GOOD,
                 "The requirement is met, as these are mitigated, at least in part, or do not "
                 "affect this CPU",
                 &audit->required);
    }
}

static char *summarise(const struct machine *machine)
{
    size_t counts[STATE_UNKNOWN + 1] = {0};
    size_t partial = 0;
    size_t total = machine->vulnerability_count + machine->other_cve_count;
    SCOPED(buffer) text = {0};

    for (size_t i = 0; i < total; i++) {
        if (vulnerability_is_partial(machine_entry(machine, i)))
            partial++;
        else
            counts[machine_entry(machine, i)->state]++;
    }

    const struct {
        size_t count;
        const char *state;
    } rows[] = {{counts[STATE_VULNERABLE], "not mitigated"},
                {counts[STATE_UNKNOWN], "unknown"},
                {partial, "mitigated in part"},
                {counts[STATE_MITIGATED], "mitigated"},
                {counts[STATE_NOT_AFFECTED], "not affecting this CPU"}};
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].count)
            buffer_format(&text, "%s%zu %s", text.length ? ", " : "", rows[i].count, rows[i].state);
    return total
               ? xformat("%zu %s listed: %s.", total,
                         total == 1 ? "vulnerability is" : "vulnerabilities are", text.data)
               : xstrdup("No vulnerabilities are listed, so the state of this machine is unknown.");
}

void status_describe(const void *subject, const struct printer *printer, struct document *document)
{
    const struct audit *audit = subject;
    const struct machine *machine = &audit->machine;
    bool in_full = printer->style.in_full;
    OWNED_MEMORY char *summary = summarise(machine);
    SCOPED(strlist) remarks = {0};

    add_heading(machine, summary, document);
    add_facts(machine, document);
    document_section(document, SECTION_MAIN, "Vulnerabilities");
    for (enum state_source source = SOURCE_KERNEL; source <= SOURCE_LOG; source++)
        add_vulnerabilities(machine, source, in_full, document);
    add_unlisted(machine, ANY_VECTOR, TONE_FAINT, "Not reported, so their state is unknown",
                 document);
    add_mitigations(machine, document);

    document_section(document, SECTION_MAIN, "Notes");
    audit_list_remarks(machine, &remarks);
    status_add_items(document, &remarks);
    /* A full document travels without stderr, where the other warnings go. */
    status_add_items(document, in_full ? &audit->warnings.texts : &audit->differences);
    add_benchmark_checks(machine->hygiene, in_full, document);
    if (audit->has_threat)
        add_threat(machine, &audit->threat, document);
    add_requirement(audit, document);
}
