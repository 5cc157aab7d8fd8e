#include "cli/status.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "machine/hygiene.h"
#include "paste/paste.h"
#include "status/formats.h"
#include "status/processes.h"
#include "status/text.h"

void status_add_heading(const struct machine *machine, const struct style *style,
                        struct buffer *out)
{
    status_page_heading(&(struct page){out, style}, machine);
    buffer_add_text(out, "\n");
}

void status_add_mechanisms(const struct machine *machine, const struct style *style,
                           struct buffer *out)
{
    status_page_mechanisms(&(struct page){out, style}, machine);
}

static bool read_bytes(const char *path, struct buffer *bytes, struct error *err)
{
    OWNED_FD int fd = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size > (off_t)PASTE_LIMIT)
        errno = EFBIG;
    else if (fd >= 0 && file_read_fd(fd, PASTE_LIMIT, bytes))
        return true;
    if (errno != EFBIG)
        return fail(err, ERROR_USAGE, "%s", strerror(errno));
    error_hint(err, "give only the part with the mitigation state; of a result, its first line");
    return fail(err, ERROR_USAGE, "it is larger than the limit of %zu MiB", PASTE_LIMIT >> 20);
}

/* As UTF-8, however it was saved. */
static bool decode(const struct buffer *bytes, struct buffer *text, struct error *err)
{
    if (!bytes->length)
        return true;

    FILE *stream = fmemopen(bytes->data, bytes->length, "r");
    if (!stream)
        return fail(err, ERROR_FAILED, "%s", strerror(errno));

    OWNED(lines) *lines = lines_new(stream);
    for (struct line line; lines_next(lines, &line);) {
        buffer_add(text, line.text, line.length);
        buffer_add_text(text, "\n");
    }
    fclose(stream);
    return lines_check(lines, err);
}

static bool read_paste(const char *path, struct audit *audit, struct error *err)
{
    SCOPED(buffer) bytes = {0};
    SCOPED(buffer) text = {0};

    if (text_equal(path, "-") && isatty(STDIN_FILENO))
        console_note("paste the text, then press Ctrl-D");
    return (read_bytes(path, &bytes, err) && decode(&bytes, &text, err) &&
            paste_read(buffer_text(&text), text.length, &audit->machine, &audit->warnings, err)) ||
           fail_within(err, "%s", text_equal(path, "-") ? "standard input" : path);
}

static void print_audit(const struct audit *audit, const char *format)
{
    SCOPED(buffer) text = {0};
    struct style style = console_style();

    if (console_is_json())
        console_print_json(status_to_json(audit));
    else if (text_equal(format, "markdown"))
        status_to_markdown(audit, &text);
    else if (text_equal(format, "csv"))
        status_to_csv(audit, &text);
    else if (text_equal(format, "prometheus"))
        status_to_prometheus(audit, &text);
    else
        status_to_text(audit, &style, &text);
    console_print(&text);
    for (size_t i = 0; i < audit->warnings.count; i++)
        console_warn(audit->warnings.items[i]);
}

static int show_machine(const struct request *request, const char *format)
{
    SCOPED(audit) audit = {.has_threat = request->status.threat.name != NULL};
    struct error err = {0};

    if (!request->operands.count) {
        machine_describe_this(&audit.machine);
        audit.machine.hygiene = hygiene_survey(&audit.machine);
    } else if (!read_paste(request->operands.items[0], &audit, &err)) {
        return console_fail(&err);
    }
    strlist_add_all(&audit.required, strlist_view(&request->status.required));
    if (!audit_conclude(&audit, &err))
        return console_fail(&err);
    if (audit.has_threat)
        threat_assess(&audit.machine, &request->status.threat, &audit.threat);
    print_audit(&audit, format);
    if (!audit.unmet.count)
        return EXIT_DONE;

    OWNED_MEMORY char *unmet = strlist_join(&audit.unmet, ", ");
    error_set(&err, ERROR_THRESHOLD, "--require is not met: %s", unmet);
    return console_explain(&err);
}

static int show_process(const struct machine *machine, uint64_t pid, const struct page *page)
{
    OWNED_MEMORY char *name = xformat("%lu", (unsigned long)pid);
    SCOPED(process) process = {0};
    struct error err = {0};

    if (!process_read(machine, name, &process, &err))
        return console_fail(&err);
    if (console_is_json())
        console_print_json(json_pack("{si so s[]}", "format", JSON_OUTPUT_FORMAT, "process",
                                     status_process_to_json(&process), "warnings"));
    else
        status_page_process(page, &process);
    return EXIT_DONE;
}

static int show_processes(const struct machine *machine, const struct page *page)
{
    SCOPED(processes) found = {0};
    SCOPED(strlist) warnings = {0};
    OWNED_JSON json_t *list = json_array();

    processes_find_protected(machine, &found);
    if (!found.examined)
        strlist_add(&warnings, "no process can be seen: is /proc mounted?");
    if (found.unreadable)
        strlist_format(&warnings, "processes whose state cannot be read: %zu", found.unreadable);
    if (found.silent)
        strlist_format(&warnings,
                       "this kernel does not show both protections for %zu of the "
                       "processes, so more may be on",
                       found.silent);
    for (size_t i = 0; i < warnings.count; i++)
        console_warn(warnings.items[i]);
    for (size_t i = 0; i < found.count; i++)
        json_array_append_new(list, status_process_to_json(&found.items[i]));
    if (console_is_json())
        console_print_json(json_pack("{si so sO so}", "format", JSON_OUTPUT_FORMAT, "examined",
                                     json_count(found.examined), "processes", list, "warnings",
                                     json_text_list(&warnings)));
    else
        status_page_processes(page, &found);
    return EXIT_DONE;
}

static bool check_request(const struct request *request, const char *format, struct error *err)
{
    const struct status_request *asked = &request->status;

    if (console_is_json() && asked->format && !text_equal(format, "json"))
        return fail(err, ERROR_USAGE, "--json and --format %s exclude each other", format);
    if (!asked->pid && !asked->processes)
        return true;
    if (asked->pid && asked->processes)
        return fail(err, ERROR_USAGE, "-p and --processes exclude each other");
    if (request->operands.count || asked->threat.name || asked->required.count)
        return fail(err, ERROR_USAGE,
                    "-p and --processes look at this machine's processes, and "
                    "take no FILE, --threat or --require");
    return text_index(LIST("text", "json", "markdown"), format) >= 0 ||
           fail(err, ERROR_USAGE, "-p and --processes print text, json or markdown, not %s",
                format);
}

int command_status(struct request *request)
{
    const char *format = request->status.format ?: "text";
    struct error err = {0};

    if (!check_request(request, format, &err))
        return console_fail(&err);
    if (!request->status.pid && !request->status.processes)
        return show_machine(request, format);

    SCOPED(machine) machine = {0};
    SCOPED(buffer) text = {0};
    struct style style = console_style();
    struct page page = {&text, text_equal(format, "markdown") ? NULL : &style};
    machine_describe_this(&machine);

    int status = request->status.pid ? show_process(&machine, request->status.pid, &page)
                                     : show_processes(&machine, &page);
    console_print(&text);
    return status;
}
