/* Finds the command. One table drives both that and the help. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/system/consent.h"
#include "platform/process.h"

static void describe_commands(const struct style *style, struct buffer *text)
{
    SCOPED(table) table = {0};

    layout_paragraph(text, style, TONE_PLAIN, 0,
                     "spectax measures what the CPU's speculative-execution mitigations cost your "
                     "workload. 'spectax COMMAND --help' describes a command, and 'spectax "
                     "--version' prints the version.");
    buffer_add_text(text, "\n");
    table_add_columns(&table, LIST("Usage:", ""), COLUMN_LEFT);
    for (size_t i = 0; commands[i]; i++) {
        table_adopt(&table, TONE_PLAIN, xformat("  spectax %s", commands[i]->name));
        table_add(&table, TONE_PLAIN, commands[i]->summary);
    }
    table_render(&table, style, text);
}

static void describe_options(const struct command *command, const struct style *style,
                             struct buffer *text)
{
    SCOPED(table) table = {0};
    const struct option_row *row;

    table_add_columns(&table, LIST("Options:", ""), COLUMN_LEFT);
    for (size_t i = 0; (row = request_option_at(command, i).row); i++) {
        table_adopt(&table, TONE_PLAIN,
                    xformat("  %s%s%s", row->name, row->argument ? " " : "", row->argument ?: ""));
        table_adopt(&table, TONE_PLAIN, request_option_help(command, row));
    }
    table_render(&table, style, text);
}

static int show_help(const struct command *command)
{
    struct style style = console_style();
    SCOPED(buffer) text = {0};

    if (*command->name) {
        layout_paragraph(&text, &style, TONE_PLAIN, 9, "Usage: spectax %s [OPTION...]%s%s",
                         command->name, *command->operands ? " " : "", command->operands);
        layout_paragraph(&text, &style, TONE_PLAIN, 2, "  %s", command->summary);
    } else {
        describe_commands(&style, &text);
    }
    buffer_add_text(&text, "\n");
    describe_options(command, &style, &text);
    buffer_add_text(&text, "\nExamples:\n");
    for (const char *const *example = command->examples; *example; example++)
        layout_command(&text, &style, *example);
    console_print(&text);
    return EXIT_DONE;
}

static int dispatch(char **words)
{
    SCOPED(request) request = {0};
    SCOPED(buffer) version = {0};
    struct error err = {0};

    if (*words && text_equal(*words, "--complete"))
        return completion_print(words + 1);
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

    bool for_help = *words && text_equal(*words, "help");
    words += for_help;
    bool named = *words && **words != '-';
    const struct command *command = commands_find(named ? *words : "", &err);
    if (!command || !request_parse(words + named, command, &request, &err))
        return console_fail(&err);
    if (for_help || request_value(&request, "--help"))
        return show_help(command);
    if (command != &restore_command && command != &campaign_command)
        consent_warn_of_leftovers();
    if (request.operands.count <= command->most_operands)
        return command->run(&request);
    error_hint(&err, "see 'spectax %s%s--help'", command->name, named ? " " : "");
    error_set(&err, ERROR_USAGE, "unexpected argument '%s'",
              request.operands.items[command->most_operands]);
    return console_fail(&err);
}

int main(int argc, char **argv)
{
    if (platform_is_agent_call())
        return agent_main(argc, argv);
    /* Were one of them closed, the result file would take its place. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    /* A closed pipe or a full quota is an error to report, and children are to be waited for. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return console_finish(dispatch(argv + (argc > 0)));
}
