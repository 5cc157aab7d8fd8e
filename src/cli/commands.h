/* The table of commands, which drives dispatch, --help, the man pages and completion. */
#pragma once

#include "cli/request.h"

extern const struct command tour_command, assess_command, factors_command, workloads_command,
    run_command, resume_command, restore_command, campaign_command, estimate_command, top_command,
    calibrate_command, list_command, report_command, compare_command, import_command,
    status_command, explain_command, read_command;

/* In the order of --help, and ends with NULL. The tour, which is plain `spectax`, is named "". */
extern const struct command *const commands[];

/* Suggests a name when there is no such command. */
const struct command *commands_find(const char *name, struct error *err);

/*
 * `spectax --complete WORD... LAST` prints what may stand in place of LAST. The scripts under
 * completions/ only pass the answer on, so they know no command, option or name themselves.
 *
 * The first line says what the shell adds: "words" (nothing), "list" (nothing, and no space after a
 * word), "files", "folders", "pids", or "command N" (another program's line, from word N on,
 * counting from 1). Each further line is a whole word, a tab and its meaning.
 *
 * `words` ends with NULL. Returns the exit status.
 */
int completion_print(char **words);
