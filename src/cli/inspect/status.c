/* `spectax status`: the state of this machine, of pasted text, or of processes. */
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "machine/folder.h"
#include "machine/system.h"
#include "paste/paste.h"
#include "status/formats.h"

struct status_request {
    const char *path;         /* NULL: this machine */
    struct deployment threat; /* its name is NULL unless given */
    struct audit *audit;
    uint64_t pid;
    bool processes;
};

enum {
    THREAT,
    REQUIRE,
    PROCESS,
    PROCESSES,
};

static const struct option_row rows[] = {
    {"--threat", "KIND", THREAT,
     "show what is exposed in this kind of deployment: single-tenant, multi-user, containers, "
     "hypervisor, or a list of "
     "user_kernel, user_user, guest_host, guest_guest and cross_thread"},
    {"--require", "all|NAME,...", REQUIRE,
     "exit with status 4 if one of these is vulnerable or unknown"},
    {"-p", "PID", PROCESS, "show which mitigations one process runs with"},
    {"--processes", NULL, PROCESSES, "list the processes that run with SSBD or STIBP on, and why"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct status_request *status = target;

    switch (key) {
    case THREAT:
        if (status->threat.name)
            return fail(err, ERROR_USAGE, "give it once, with commas between its parts");
        return catalog_parse_deployment(value, &status->threat, err);
    case REQUIRE:
        return audit_parse_required(value, &status->audit->required, err);
    case PROCESS:
        return parse_whole(value, 1, INT32_MAX, &status->pid, err);
    default:
        status->processes = true;
        return true;
    }
}

static const struct option_table status_options = {rows, apply};

/* Without the sysfs files, the output of the commands that sos ran is read as a paste. */
static bool read_folder(const char *root, struct audit *audit, struct error *err)
{
    SCOPED(buffer) text = {0};

    if (folder_describe(root, &audit->machine))
        return true;
    for (const char *const *path =
             LIST("/sos_commands/processor/lscpu", "/sos_commands/kernel/dmesg");
         *path && !strstr(buffer_text(&text), "Spectre v"); path++) {
        OWNED_MEMORY char *content = folder_read(root, *path, PASTE_LIMIT / 2);

        buffer_format(&text, "%s", content ?: "");
    }
    if (!text.length) {
        error_hint(err, "give the top folder of an unpacked sosreport, which holds sys and proc");
        return fail(err, ERROR_USAGE, "this folder has no files in %s",
                    &VULNERABILITIES_DIRECTORY[1]);
    }

    OWNED_MEMORY char *uname = folder_read(root, FOLDER_UNAME, 4096);
    OWNED_MEMORY char *line = folder_read(root, "/proc/cmdline", 1 << 16);
    buffer_format(&text, "\n%s\n%s%s", uname ?: "", line ? "/proc/cmdline:" : "", line ?: "");
    return paste_read(text.data, text.length, &audit->machine, &audit->warnings, err);
}

static bool read_paste(const char *path, struct audit *audit, struct error *err)
{
    SCOPED(buffer) text = {0};

    if (!text_equal(path, "-") && file_is_directory(path))
        return read_folder(path, audit, err) || fail_within(err, "%s", path);
    if (text_ends_with(path, ".tar.xz") || text_ends_with(path, ".tar.gz")) {
        error_hint(err, "unpack it with 'tar xf', and give its folder");
        return fail(err, ERROR_USAGE, "%s: this is an archive", path);
    }
    return (input_read(path, PASTE_LIMIT,
                       "give only the part with the mitigation state; of a result, its first line",
                       &text, err) &&
            paste_read(buffer_text(&text), text.length, &audit->machine, &audit->warnings, err)) ||
           fail_within(err, "%s", input_name(path));
}

static bool show_machine(const struct status_request *asked, const struct show_options *show,
                         struct error *err)
{
    struct audit *audit = asked->audit;
    SCOPED(warnings) unshown = {0};

    audit->has_threat = asked->threat.name != NULL;
    if (!asked->path) {
        machine_describe_this(&audit->machine);
        audit->machine.hygiene = hygiene_survey(&audit->machine);
    }
    if ((asked->path && !read_paste(asked->path, audit, err)) || !audit_conclude(audit, err))
        return false;
    if (audit->has_threat)
        threat_assess(&audit->machine, &asked->threat, &audit->threat);
    /* Text lists the differences among its notes. */
    for (size_t i = 0; i < audit->warnings.texts.count; i++)
        if (!show->format->is_brief ||
            !strlist_has(&audit->differences, audit->warnings.texts.items[i]))
            warnings_add(&unshown, audit->warnings.codes.items[i], "%s",
                         audit->warnings.texts.items[i]);
    return show_view(status_view(audit), &unshown, show, NULL, err);
}

static bool show_process(const struct machine *machine, uint64_t pid,
                         const struct show_options *show, struct error *err)
{
    OWNED_MEMORY char *name = xformat("%lu", (unsigned long)pid);
    SCOPED(process) process = {0};

    return process_read(machine, name, &process, err) &&
           show_view(status_process_view(&process), NULL, show, NULL, err);
}

static bool show_processes(const struct machine *machine, const struct show_options *show,
                           struct error *err)
{
    SCOPED(processes) found = {0};
    SCOPED(warnings) warnings = {0};

    processes_find_protected(machine, &found);
    if (!found.examined)
        warnings_add(&warnings, "no-processes", "no process can be seen: is /proc mounted?");
    if (found.unreadable)
        warnings_add(&warnings, "unreadable-processes", "processes whose state cannot be read: %zu",
                     found.unreadable);
    if (found.silent)
        warnings_add(&warnings, "protections-not-shown",
                     "this kernel does not show both mitigations for %zu of the processes, so more "
                     "may be on",
                     found.silent);

    OWNED_JSON json_t *extra = warnings_to_json(json_object(), &warnings);
    return show_view(status_processes_view(&found), &warnings, show, extra, err);
}

static bool check_request(const struct status_request *asked, struct error *err)
{
    if (asked->pid && asked->processes)
        return fail(err, ERROR_USAGE, "-p and --processes exclude each other");
    if ((asked->pid || asked->processes) &&
        (asked->path || asked->threat.name || asked->audit->required.count))
        return fail(err, ERROR_USAGE,
                    "-p and --processes look at this machine's processes, and take no FILE, "
                    "--threat or --require");
    return (!asked->pid && !asked->processes) ||
           machine_require_linux(asked->pid ? "-p" : "--processes", err);
}

static int command_status(struct request *request)
{
    SCOPED(audit) audit = {0};
    struct status_request asked = {*strlist_view(&request->operands), .audit = &audit};
    struct show_options show = {.command = "status"};
    struct error err = {0};

    if (!request_apply(request, &status_options, &asked, &err) ||
        !show_read_options(request, &show, &err) || !check_request(&asked, &err))
        return console_fail(&err);
    if (asked.pid || asked.processes)
        machine_describe_this(&audit.machine);

    bool shown = asked.pid         ? show_process(&audit.machine, asked.pid, &show, &err)
                 : asked.processes ? show_processes(&audit.machine, &show, &err)
                                   : show_machine(&asked, &show, &err);
    if (!shown)
        return console_fail(&err);
    if (!audit.unmet.count)
        return EXIT_DONE;

    OWNED_MEMORY char *unmet = strlist_join(&audit.unmet, ", ");
    error_set(&err, ERROR_THRESHOLD, "--require is not met: %s", unmet);
    return console_explain(&err);
}

const struct command status_command = {
    .name = "status",
    .operands = "[FILE|-]",
    .most_operands = 1,
    .options = OPTION_TABLES(&status_options, &show_format_options),
    .run = command_status,
    .summary =
        "show the vulnerabilities and active mitigations of this machine, or of pasted output",
    .examples =
        LIST("spectax status", "lscpu | spectax status -", "spectax status --threat containers",
             "spectax status --require all --format csv ticket.txt", "spectax status --processes"),
};
