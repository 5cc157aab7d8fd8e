/*
 * write-page TEMPLATE: prints the whole scdoc source of a man page. The template's name says
 * which command it describes. All that the command table knows comes from there, so a page cannot
 * disagree with --help. A line @COMMANDS@, @OPTIONS@ or @EXAMPLES@ becomes that section.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"

#define TEMPLATE_LARGEST ((size_t)1 << 20)

static void add_escaped(struct buffer *page, const char *text)
{
    /* At the start of a line, these would begin a list, a table or a comment. */
    if (*text && strchr("-.[|];#`", *text) && text_ends_with(buffer_text(page), "\t"))
        buffer_add_text(page, "\\");
    for (; *text; text++)
        buffer_format(page, "%s%c", strchr("\\*_+", *text) ? "\\" : "", *text);
}

static void add_head(struct buffer *page, const char *name, const struct command *command)
{
    buffer_format(page, "%s(1) \"spectax " SPECTAX_VERSION "\"\n\n# NAME\n\n%s - ", name, name);
    add_escaped(page, command->summary);
    buffer_format(page, "\n\n# SYNOPSIS\n\n*spectax %s* [_OPTION_...] ", command->name);
    add_escaped(page, command->operands);
    buffer_add_text(page, "\n\n");
}

static void add_commands(struct buffer *page)
{
    buffer_add_text(page, "# COMMANDS\n");
    for (size_t i = 0; commands[i]; i++) {
        if (!*commands[i]->name)
            continue;
        buffer_format(page, "\n*spectax-%s*(1)\n\t", commands[i]->name);
        add_escaped(page, commands[i]->summary);
        buffer_add_text(page, "\n");
    }
}

static void add_options(struct buffer *page, const struct command *command)
{
    buffer_add_text(page, "# OPTIONS\n");
    const struct option_row *row;
    for (size_t i = 0; (row = request_option_at(command, i).row); i++) {
        OWNED_MEMORY char *help = request_option_help(command, row);

        buffer_format(page, "\n*%s*%s", row->name, row->argument ? " _" : "");
        add_escaped(page, row->argument ?: "");
        buffer_add_text(page, row->argument ? "_\n\t" : "\n\t");
        add_escaped(page, help);
        buffer_add_text(page, "\n");
    }
}

static void add_examples(struct buffer *page, const struct command *command)
{
    buffer_add_text(page, "# EXAMPLES\n\n```\n");
    for (const char *const *example = command->examples; *example; example++) {
        for (const char *byte = *example; *byte; byte++)
            buffer_add_repeated(page, *byte, *byte == '\\' ? 2 : 1);
        buffer_add_text(page, "\n");
    }
    buffer_add_text(page, "```\n");
}

static void add_body(struct buffer *page, char *template, const struct command *command)
{
    for (const char *line; (line = strsep(&template, "\n"));) {
        if (text_equal(line, "@COMMANDS@"))
            add_commands(page);
        else if (text_equal(line, "@OPTIONS@"))
            add_options(page, command);
        else if (text_equal(line, "@EXAMPLES@"))
            add_examples(page, command);
        else
            buffer_format(page, "%s\n", line);
    }
}

int main(int argc, char **argv)
{
    SCOPED(buffer) template = {0};
    SCOPED(buffer) page = {0};
    struct error err = {0};

    if (argc != 2 || !file_read(argv[1], TEMPLATE_LARGEST, &template)) {
        fputs("write-page needs one template that it can read\n", stderr);
        return EXIT_FAILURE;
    }

    const char *file = file_base_name(argv[1]);
    OWNED_MEMORY char *name = xmemdup(file, strcspn(file, "."));
    const struct command *command = commands_find(text_after(name, "spectax-") ?: "", &err);
    if (!command) {
        fprintf(stderr, "%s: %s\n", argv[1], err.message);
        return EXIT_FAILURE;
    }
    if (*command->name)
        add_head(&page, name, command);
    add_body(&page, template.data, command);
    return fputs(buffer_text(&page), stdout) < 0 || fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
