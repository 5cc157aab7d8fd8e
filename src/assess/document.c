/* An assessment as a document: one page for whoever decides, then the commands and the evidence. */
#include "assess/internal.h"

#include "base/text.h"
#include "base/units.h"
#include "catalog/factors.h"
#include "catalog/vulnerabilities.h"
#include "render/figures.h"
#include "report/observed/observed.h"

/* What fits on the first page. The evidence has the rest. */
#define PAGE_SERVICES 6
#define PAGE_MECHANISMS 3
#define PAGE_CHOICES 5
#define PAGE_SAVINGS 3
#define MOST_SAVINGS 20
/* The columns of a table of services against all mechanisms. */
#define MOST_MECHANISMS 32
#define LONGEST_COLUMN_TITLE 10
#define COMMAND_INDENT 2
/* A service with less of the CPU time did next to nothing. */
#define LEAST_SERVICE_PART 0.001

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static void add_share(struct table *table, struct interval share)
{
    bool is_known = !isnan(share.value);

    table_adopt(table, is_known ? TONE_STRONG : TONE_NOTICE,
                is_known ? figures_percent(share.value, false) : xstrdup("unknown"));
    table_adopt(table, TONE_PLAIN, figures_percent_range(share, false));
}

static void add_threat(const struct assessment *assessment, struct document *document)
{
    const struct deployment *threat = &assessment->questions.threat;

    if (assessment->questions.has_threat)
        document_paragraph(
            document, TONE_PLAIN,
            "The threat model says who might attack. You chose '%s', which assumes that %s.",
            threat->name, threat->assumes);
    else
        document_paragraph(document, TONE_PLAIN,
                           "This advice assumes that any program or virtual machine here may be "
                           "hostile. To say who can run code here, add --threat single-tenant, "
                           "multi-user, containers or hypervisor.");
}

/* Neighbours with the same risk share a sentence. */
static void add_risks(const struct choice *choices, size_t count, struct document *document)
{
    SCOPED(strlist) names = {0};

    for (const struct choice *one = choices; one < choices + count; one++) {
        strlist_add(&names, one->mechanism->title);
        if (one + 1 < choices + count && text_equal(one->harm, one[1].harm))
            continue;

        OWNED_MEMORY char *list = strlist_join(&names, " or ");
        document_item(document, TONE_PLAIN, "Without %s: %s", list, one->harm);
        strlist_clear(&names);
    }
}

static void add_choices(const struct assessment *assessment, size_t most, struct document *document)
{
    static const char *const advice[] = {"keep", "consider turning off", "negligible cost"};
    static const enum tone tones[] = {TONE_GOOD, TONE_NOTICE, TONE_FAINT};
    size_t shown = at_most(assessment->choice_count, most);
    bool keeps_all = true;

    if (!shown)
        return;
    document_section(document, SECTION_MAIN, "What to keep");
    add_threat(assessment, document);

    struct table *table = document_table(document, "");
    table_add_column(table, "mitigation", COLUMN_KEY);
    table_add_columns(table, LIST("CPU time", "range"), COLUMN_RIGHT);
    table_add_column(table, "advice", COLUMN_LEFT);
    table_add_column(table, "", COLUMN_BARS | COLUMN_OPTIONAL);
    for (const struct choice *one = assessment->choices; one < assessment->choices + shown; one++) {
        table_add(table, TONE_PLAIN, one->mechanism->title);
        add_share(table, one->share);
        table_add(table, tones[one->advice], advice[one->advice]);
        table_add_bar(table, TONE_PLAIN, one->share);
        keeps_all &= one->advice == ADVICE_KEEP;
    }
    if (shown < assessment->choice_count)
        document_paragraph(document, TONE_FAINT, "The evidence (--full) has %zu more.",
                           assessment->choice_count - shown);
    document_section(document, SECTION_MAIN, "The risk of turning one off");
    if (!keeps_all)
        document_paragraph(document, TONE_PLAIN,
                           "Unless the advice is to keep it, the attacker would have to be someone "
                           "whom your threat model trusts.");
    add_risks(assessment->choices, shown, document);
}

static const char *column_title(const char *mechanism)
{
    const char *title = catalog_title(mechanism);

    return title && strlen(title) <= LONGEST_COLUMN_TITLE ? title : mechanism;
}

static void add_cost_of(struct table *table, const struct cost_sheet *service, const char *name)
{
    const struct priced *cost = cost_sheet_find(service, name);

    if (cost)
        table_adopt(table, TONE_PLAIN, figures_percent(cost->share.value, false));
    else
        table_add(table, TONE_FAINT, "-");
}

static void add_services(const struct cost_estimate *estimate, size_t shown, bool is_brief,
                         struct document *document)
{
    const struct cost_sheet *whole = &estimate->whole;
    size_t columns = at_most(whole->priced_count, is_brief ? PAGE_MECHANISMS : MOST_MECHANISMS);
    struct table *table =
        document_table(document, "The share of each service's own CPU time that mitigations take");

    table_add_column(table, "service", COLUMN_KEY);
    table_add_column(table, "kind", COLUMN_OPTIONAL);
    table_add_columns(table, LIST("cores", "all", "range"), COLUMN_RIGHT);
    for (size_t i = 0; i < columns; i++)
        table_add_column(table, column_title(whole->priced[i].mechanism),
                         COLUMN_RIGHT | (is_brief && i ? COLUMN_OPTIONAL : 0));
    for (const struct cost_sheet *one = estimate->services; one < estimate->services + shown;
         one++) {
        table_adopt(table, TONE_PLAIN,
                    is_brief ? sentences_short_name(one->name) : xstrdup(one->name));
        table_add(table, TONE_PLAIN, service_kind_names[one->kind]);
        table_adopt(table, TONE_PLAIN, xformat("%.2f", one->cpu_s / whole->wall_s));
        add_share(table, one->total);
        for (size_t i = 0; i < columns; i++)
            add_cost_of(table, one, whole->priced[i].mechanism);
    }
}

static void add_top_services(const struct cost_estimate *estimate, struct document *document)
{
    size_t shown = at_most(estimate->service_count, PAGE_SERVICES);
    double rest_s = 0;

    while (shown > 1 &&
           estimate->services[shown - 1].cpu_s < LEAST_SERVICE_PART * estimate->whole.cpu_s)
        shown--;
    if (!shown)
        return;
    document_section(document, SECTION_MAIN, "Who pays");
    add_services(estimate, shown, true, document);
    for (size_t i = shown; i < estimate->service_count; i++)
        rest_s += estimate->services[i].cpu_s;
    if (shown < estimate->service_count)
        document_paragraph(document, TONE_FAINT,
                           "The evidence (--full) has %zu more, which use %.2f cores and pay less.",
                           estimate->service_count - shown, rest_s / estimate->whole.wall_s);
}

static void add_saving(const struct saving *one, struct document *document)
{
    OWNED_MEMORY char *most = figures_percent(one->most, false);

    if (isnan(one->most))
        document_item(document, TONE_PLAIN, "%s", one->text);
    else
        document_item(document, TONE_PLAIN, "%s At stake: %s of the CPU time.", one->text, most);
}

static void add_savings(const struct assessment *assessment, size_t most, struct document *document)
{
    document_section(document, SECTION_MAIN, "Other ways to pay less");
    for (size_t i = 0; i < at_most(assessment->saving_count, most); i++)
        add_saving(&assessment->savings[i], document);
    if (most < assessment->saving_count)
        document_paragraph(document, TONE_FAINT, "The evidence (--full) has %zu more.",
                           assessment->saving_count - most);
}

static void add_gaps(const struct assessment *assessment, struct document *document)
{
    const struct threat *threat = &assessment->threat;
    OWNED_MEMORY char *risk =
        catalog_describe_risk(strlist_view(&threat->gaps),
                              openings_vectors(&threat->open, NULL) & threat->deployment.vectors);

    document_section(document, SECTION_MAIN, "What is open today");
    if (threat->gaps.count)
        document_paragraph(document, TONE_BAD, "%s", risk);
    else if (!assessment->machine.vulnerability_count)
        document_paragraph(document, TONE_NOTICE, "That is unknown: the kernel does not say.");
    else
        document_paragraph(document, TONE_PLAIN,
                           "The kernel reports no open flaw%s. It knows only of those that were "
                           "public when it was built.",
                           assessment->questions.has_threat ? " that matters to this threat model"
                                                            : "");
}

static void add_commands(const char *label, const char *const *commands, size_t width,
                         struct document *document)
{
    SCOPED(strlist) lines = {0};

    for (; *commands; commands++)
        instructions_wrap(*commands, width > COMMAND_INDENT ? width - COMMAND_INDENT : 0, &lines);
    if (!lines.count)
        return;
    document_paragraph(document, TONE_FAINT, "%s:", label);
    document_code_lines(document, &lines);
}

static void add_instructions(const struct instructions *instructions, bool at_boot,
                             const char *confirm, size_t width, struct document *document)
{
    add_commands("First confirm the gain on an identical machine", LIST(confirm), width, document);
    add_commands(at_boot ? "Apply it, and then reboot" : "Apply it",
                 strlist_view(&instructions->apply), width, document);
    add_commands(at_boot ? "Undo it, and then reboot" : "Undo it",
                 strlist_view(&instructions->undo), width, document);
}

static void add_choice_in_full(const struct choice *one, enum section_kind kind, size_t width,
                               struct document *document)
{
    static const char *const labels[] = {"not advised", "to consider", "not worth it"};
    OWNED_MEMORY char *title =
        xformat("Turning off %s (%s)", one->mechanism->title, labels[one->advice]);
    OWNED_MEMORY char *cves = strlist_join(&one->cves, ", ");

    document_section(document, kind, title);
    document_paragraph(document, TONE_PLAIN, "It %s. %s", one->mechanism->summary, one->how);
    document_paragraph(document, one->advice == ADVICE_KEEP ? TONE_BAD : TONE_PLAIN, "Risk: %s",
                       one->risk);
    if (*cves && !strstr(one->risk, one->cves.items[one->cves.count - 1]))
        document_paragraph(document, TONE_FAINT, "%s", cves);
    add_instructions(&one->instructions, one->change.words, one->confirm, width, document);
}

static void add_changes(const struct assessment *assessment, size_t width,
                        struct document *document)
{
    bool has_opt_out = false;

    for (size_t i = 0; i < assessment->choice_count; i++)
        has_opt_out |= assessment->choices[i].advice == ADVICE_CONSIDER &&
                       text_equal(assessment->choices[i].mechanism->name, "ssbd");

    for (size_t i = 0; i < assessment->saving_count; i++) {
        const struct saving *one = &assessment->savings[i];
        OWNED_MEMORY char *title = one->words ? xformat("Booting with %s", one->words)
                                              : xstrdup("Dropping SSBD for a service");

        /* The steps are the same for every service. */
        if (!one->instructions.apply.count || (!one->words && has_opt_out))
            continue;
        has_opt_out |= !one->words;
        document_section(document, i < PAGE_SAVINGS ? SECTION_MAIN : SECTION_DETAIL, title);
        add_instructions(&one->instructions, one->words, one->confirm, width, document);
    }
    for (size_t i = 0; i < assessment->choice_count; i++)
        if (assessment->choices[i].advice == ADVICE_CONSIDER)
            add_choice_in_full(&assessment->choices[i],
                               assessment->is_idle ? SECTION_DETAIL : SECTION_MAIN, width,
                               document);
    for (size_t i = 0; i < assessment->choice_count; i++)
        if (assessment->choices[i].advice != ADVICE_CONSIDER)
            add_choice_in_full(&assessment->choices[i], SECTION_DETAIL, width, document);
}

static void add_kernel_report(const struct assessment *assessment, struct document *document)
{
    const struct machine *machine = &assessment->machine;

    document_section(document, SECTION_DETAIL, "Evidence: what the kernel reports");
    document_paragraph(document, TONE_PLAIN,
                       "Microcode: %s. Boot parameters that affect mitigations: %s.",
                       *machine->microcode ? machine->microcode : "unknown",
                       *machine->boot_params ? machine->boot_params : "none");

    struct table *table = document_table(document, "");
    table_add_column(table, "vulnerability", COLUMN_KEY);
    table_add_columns(table, LIST("state", "the kernel says"), COLUMN_LEFT);
    for (size_t i = 0; i < machine->vulnerability_count; i++) {
        const struct vulnerability *one = &machine->vulnerabilities[i];

        table_add(table, TONE_PLAIN, one->name);
        table_add(table, strlist_has(&assessment->threat.gaps, one->name) ? TONE_BAD : TONE_PLAIN,
                  vulnerability_state_text(one));
        table_add(table, TONE_PLAIN, one->raw);
    }
    document_drop_empty_table(document);
    for (const char *const *name = strlist_view(&assessment->threat.gaps); *name; name++) {
        OWNED_MEMORY char *risk = sentences_gap_risk(assessment, *name);

        document_item(document, TONE_PLAIN, "%s See 'spectax explain %s'.", risk, *name);
    }
    if (machine_is_guest(machine))
        document_paragraph(document, TONE_PLAIN,
                           "This is a virtual machine. What its host pays, and how the host "
                           "protects it from other guests, cannot be seen from here.");
}

static void add_evidence(const struct assessment *assessment, struct document *document)
{
    const struct cost_estimate *estimate = assessment->estimate;

    document_section(document, SECTION_DETAIL, "Evidence: all services");
    if (estimate->service_count)
        add_services(estimate, estimate->service_count, false, document);
    document_section(document, SECTION_DETAIL, "Evidence: more ways to pay less");
    for (size_t i = PAGE_SAVINGS; i < at_most(assessment->saving_count, MOST_SAVINGS); i++)
        add_saving(&assessment->savings[i], document);
    if (assessment->saving_count > MOST_SAVINGS)
        document_paragraph(document, TONE_FAINT, "The JSON report has %zu smaller ones.",
                           assessment->saving_count - MOST_SAVINGS);
    add_kernel_report(assessment, document);
    observed_estimate_evidence(estimate, document);
}

static void add_warnings(const struct assessment *assessment, const struct printer *printer,
                         struct document *document)
{
    document_section(document, SECTION_NOTES, "Warnings");
    for (size_t i = 0; !printer->omit_warnings && i < assessment->warnings.texts.count; i++)
        document_paragraph(document, TONE_NOTICE, "warning: %s",
                           assessment->warnings.texts.items[i]);
}

static void describe_machine(const struct assessment *assessment, const struct printer *printer,
                             const char *summary, struct document *document)
{
    const struct cost_estimate *estimate = assessment->estimate;
    const struct machine *machine = &assessment->machine;
    OWNED_MEMORY char *wall = units_duration(estimate->whole.wall_s);

    document_begin(document,
                   json_text_at(assessment->record, "title", "What CPU mitigations cost here"),
                   estimate->basis, summary);
    strlist_format(&document->byline, "%s%s%zu CPU%s, Linux %s", machine->cpu,
                   *machine->cpu ? ", " : "", machine->cpu_count, units_plural(machine->cpu_count),
                   machine->kernel);
    strlist_format(&document->byline, "watched for %s%s%.10s, with nothing changed", wall,
                   assessment->created ? " on " : "", assessment->created ?: "");
    document_section(document, SECTION_MAIN, "What this is about");
    document_paragraph(
        document, TONE_PLAIN,
        "Processors have design flaws, such as Spectre, that let one program read another's "
        "passwords and data. Linux protects against them with several mitigations, and each uses "
        "CPU time. They are needed wherever someone you do not trust can run code.");
    add_choices(assessment, PAGE_CHOICES, document);
    add_top_services(estimate, document);
    add_savings(assessment, PAGE_SAVINGS, document);
    add_gaps(assessment, document);
    document_end_first_page(document);
    add_warnings(assessment, printer, document);
    add_changes(assessment, printer->style.width, document);
    add_evidence(assessment, document);
}

void assessment_describe(const void *subject, const struct printer *printer,
                         struct document *document)
{
    const struct assessment *assessment = subject;
    OWNED_MEMORY char *summary = assessment_summary(assessment);
    struct printer without_warnings = *printer;

    if (assessment->is_by_assess) {
        describe_machine(assessment, printer, summary, document);
        return;
    }
    without_warnings.omit_warnings = true;
    observed_estimate_view(assessment->record)
        .describe(assessment->record, &without_warnings, document);
    memory_replace(&document->finding, text_printable(summary));
    add_choices(assessment, assessment->choice_count, document);
    add_savings(assessment, assessment->saving_count, document);
    add_gaps(assessment, document);
    add_changes(assessment, printer->style.width, document);
    add_warnings(assessment, printer, document);
}
