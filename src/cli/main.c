/* Finds the command. One table drives both that and the help. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"

static const struct command {
    const char *name;
    const char *operands;
    size_t most_operands;
    unsigned option_groups;
    int (*run)(struct request *request);
    const char *summary;
    const char *const *examples;
} commands[] = {
    {"", "", 0, 0, command_tour, "a tour of this machine",
     LIST("spectax run --vary ssbd -- make -B", "spectax run --guest --vary pti syscall")},
    {"status", "[FILE|-]", 1, FOR_STATUS, command_status,
     "vulnerabilities and what runs against them, here or in pasted text",
     LIST("spectax status", "lscpu | spectax status -", "spectax status --threat containers",
          "spectax status --require all --format csv ticket.txt", "spectax status --processes")},
    {"explain", "NAME", 1, 0, command_explain, "a vulnerability, CVE or mechanism",
     LIST("spectax explain ibrs", "spectax explain CVE-2017-5754")},
    {"factors", "", 0, FOR_GUEST, command_factors, "what can be switched here, and if not, why",
     LIST("spectax factors", "spectax factors --guest --guest-cpu EPYC")},
    {"workloads", "[NAME]", 1, 0, command_workloads, "the built-in workloads and their parameters",
     LIST("spectax workloads pingpong")},
    {"run", "WORKLOAD | -- COMMAND [ARG...]", NOT_FOUND, FOR_RUN | FOR_GUEST, command_run,
     "measure what a factor costs",
     LIST("spectax run --vary ssbd -- make -B", "spectax run --guest --vary pti syscall",
          "spectax run --guest --vary pti --stage src -- grep -r main src",
          "spectax run --vary level=1,9 -- gzip -c -{level} data")},
    {"resume", "[RESULT]", 1, 0, command_resume, "finish a result (default: the newest unfinished)",
     LIST("spectax resume study.jsonl")},
    {"report", "[RESULT]", 1, FOR_REPORT, command_report, "show a result (default: the newest)",
     LIST("spectax report", "spectax report study.jsonl --format json -o study.json")},
};

static void describe_commands(const struct style *style, struct buffer *text)
{
    SCOPED(table) table = {0};

    layout_paragraph(
        text, style, TONE_PLAIN, 0,
        "spectax measures what the CPU's speculative-execution mitigations cost your "
        "workload. 'spectax COMMAND --help' tells more; 'spectax --version' which it is.");
    buffer_add_text(text, "\n");
    table_add_column(&table, "Usage:", COLUMN_LEFT);
    table_add_column(&table, "", COLUMN_LEFT);
    for (size_t i = 0; i < COUNT(commands); i++) {
        table_adopt(&table, TONE_PLAIN, xformat("  spectax %s", commands[i].name));
        table_add(&table, TONE_PLAIN, commands[i].summary);
    }
    table_render(&table, style, text);
}

static int show_help(const struct command *command)
{
    struct style style = console_style();
    SCOPED(buffer) text = {0};

    if (*command->name)
        buffer_format(&text, "Usage: spectax %s [OPTION...]%s%s\n  %s\n", command->name,
                      *command->operands ? " " : "", command->operands, command->summary);
    else
        describe_commands(&style, &text);
    buffer_add_text(&text, "\n");
    options_describe(command->option_groups, &text);
    buffer_add_text(&text, "\nExamples:\n");
    for (const char *const *example = command->examples; *example; example++)
        buffer_format(&text, "  %s\n", *example);
    console_print(&text);
    return EXIT_DONE;
}

static const struct command *find_command(const char *name, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < COUNT(commands); i++) {
        if (text_equal(commands[i].name, name))
            return &commands[i];
        strlist_add(&names, commands[i].name);
    }

    const char *closest = text_closest(strlist_view(&names), name);
    if (closest && *closest)
        error_hint(err, "did you mean 'spectax %s'?", closest);
    else
        error_hint(err, "'spectax --help' lists the commands");
    error_set(err, ERROR_USAGE, "unknown command '%s'", name);
    return NULL;
}

static int dispatch(char **words)
{
    SCOPED(request) request = {0};
    SCOPED(buffer) version = {0};
    struct error err = {0};

    /* First of all, so that even a usage error is JSON. */
    for (char **word = words; *word && !text_equal(*word, "--"); word++)
        if (text_equal(*word, "--json"))
            console_use_json();
    if (*words && text_equal(*words, "--json"))
        words++;
    if (*words && text_equal(*words, "--version")) {
        buffer_add_text(&version, "spectax " SPECTAX_VERSION "\n");
        console_print(&version);
        return EXIT_DONE;
    }

    request.help = *words && text_equal(*words, "help");
    words += request.help;
    bool named = *words && **words != '-';
    const struct command *command = find_command(named ? *words : "", &err);
    if (!command || !options_parse(words + named, command->option_groups, &request, &err))
        return console_fail(&err);
    if (request.help)
        return show_help(command);
    if (request.operands.count <= command->most_operands)
        return command->run(&request);
    error_hint(&err, "see 'spectax %s%s--help'", command->name, named ? " " : "");
    error_set(&err, ERROR_USAGE, "unexpected argument '%s'",
              request.operands.items[command->most_operands]);
    return console_fail(&err);
}

int main(int argc, char **argv)
{
    /* Were one of them closed, the result file would take its place. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    /* A closed pipe or a full quota is an error to report, and children are there to be waited for.
     */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return console_finish(dispatch(argv + (argc > 0)));
}
