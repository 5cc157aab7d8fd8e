/* The speculation state of processes, ready to be printed. */
#include "status/formats.h"

#include "base/text.h"

/* The kernel says "disabled" of speculation where the protection is on. */
static const char *state_of(const struct process *process, enum control control)
{
    const char *raw = process->controls[control].raw ?: "unknown";

    if (process->controls[control].cause)
        return "on";
    if (text_after(raw, "not "))
        return "not-affected";
    return strstr(raw, "vulnerable") || strstr(raw, "enabled") ? "off" : "unknown";
}

static const char *title_of(const struct process *process, enum control control)
{
    if (control == CONTROL_SSBD)
        return "ssbd";
    if (!process->controls[control].cause)
        return "ibpb, stibp";
    if (!process->controls[control].threads_on)
        return "stibp";
    return process->stibp ? "ibpb, stibp" : "ibpb";
}

static json_t *process_to_json(const struct process *process)
{
    json_t *object = json_pack("{sI so sb so sb}", "pid", (json_int_t)process->pid, "name",
                               json_text(process->name), "seccomp", process->filtered, "threads",
                               json_count(process->threads), "stibp", process->stibp);

    for (enum control i = 0; i < CONTROL_COUNT; i++) {
        const struct cause *cause = process->controls[i].cause;

        json_object_set_new(object, process_control_names[i],
                            json_pack("{ss so so ss? ss? ss?}", "state", state_of(process, i),
                                      "raw", json_text(process->controls[i].raw), "threads_on",
                                      json_count(process->controls[i].threads_on), "cause",
                                      cause ? cause->name : NULL, "explanation",
                                      cause ? cause->explanation : NULL, "remedy",
                                      cause ? cause->remedy : NULL));
    }
    return object;
}

static char *describe_cause(const struct process *process, enum control control,
                            struct strlist *remedies)
{
    const struct cause *cause = process->controls[control].cause;
    size_t threads = process->controls[control].threads_on;

    if (!cause)
        return xstrdup("-");

    OWNED_MEMORY char *remedy = xformat("%s: %s. To turn it off, and lose its protection: %s.",
                                        cause->name, cause->explanation, cause->remedy);
    strlist_add_once(remedies, remedy);
    return threads && threads < process->threads
               ? xformat("%s, in %zu of %zu threads", cause->name, threads, process->threads)
               : xstrdup(cause->name);
}

static void describe_process(const void *subject, const struct printer *printer,
                             struct document *document)
{
    const struct process *process = subject;
    OWNED_MEMORY char *heading = xformat("Process %ld (%s), %s seccomp filter", process->pid,
                                         process->name, process->filtered ? "with a" : "with no");
    struct table *table =
        status_add_table(document, LIST("mitigation", "state", "turned on by", "the kernel says"));
    SCOPED(strlist) remedies = {0};

    (void)printer;
    document_begin(document, heading, "status", "");
    for (enum control i = 0; i < CONTROL_COUNT; i++) {
        table_add(table, TONE_PLAIN, title_of(process, i));
        table_add(table, TONE_PLAIN, state_of(process, i));
        table_adopt(table, TONE_PLAIN, describe_cause(process, i, &remedies));
        table_add(table, TONE_PLAIN, process->controls[i].raw ?: "(nothing)");
    }
    document_drop_empty_table(document);
    document_paragraph(document, TONE_FAINT,
                       "The kernel describes the speculation, not the mitigation: \"enabled\" and "
                       "\"vulnerable\" mean that the mitigation is off.");
    status_add_items(document, &remedies);
}

static void describe_processes(const void *subject, const struct printer *printer,
                               struct document *document)
{
    const struct processes *processes = subject;
    OWNED_MEMORY char *heading =
        xformat("%zu of the %zu visible processes run with SSBD, STIBP or IBPB on",
                processes->count, processes->examined);
    struct table *table = status_add_table(document, LIST("pid", "name", "on", "turned on by"));
    SCOPED(strlist) remedies = {0};

    (void)printer;
    document_begin(document, heading, "status", "");
    for (size_t at = 0; at < processes->count; at++) {
        const struct process *process = &processes->items[at];

        for (enum control i = 0; i < CONTROL_COUNT; i++) {
            if (!process->controls[i].cause)
                continue;
            table_adopt(table, TONE_PLAIN, xformat("%ld", process->pid));
            table_add(table, TONE_PLAIN, process->name);
            table_add(table, TONE_PLAIN, title_of(process, i));
            table_adopt(table, TONE_PLAIN, describe_cause(process, i, &remedies));
        }
    }
    document_drop_empty_table(document);
    status_add_items(document, &remedies);
}

static void write_process(const void *subject, struct printer *printer)
{
    json_t *document =
        json_pack("{si so}", "format", JSON_OUTPUT_FORMAT, "process", process_to_json(subject));

    printer_add_json(printer, warnings_to_json(document, &(struct warnings){0}));
}

static void write_processes(const void *subject, struct printer *printer)
{
    const struct processes *processes = subject;
    json_t *list = json_array();

    for (size_t i = 0; i < processes->count; i++)
        json_array_append_new(list, process_to_json(&processes->items[i]));
    printer_add_json(printer, json_pack("{si so so}", "format", JSON_OUTPUT_FORMAT, "examined",
                                        json_count(processes->examined), "processes", list));
}

struct view status_process_view(const struct process *process)
{
    return (struct view){"-p", process, describe_process, {write_process}};
}

struct view status_processes_view(const struct processes *processes)
{
    return (struct view){"--processes", processes, describe_processes, {write_processes}};
}
