/*
 * `spectax --complete WORD... LAST`: what may stand in place of LAST. The scripts under
 * completions/ only pass the answer on, so they know no command, option or name themselves.
 *
 * The first line says what the shell adds: "words" (nothing), "list" (nothing, and no space after a
 * word), "files", "folders", "pids", or "command N" (another program's line, from word N on,
 * counting from 1). Each further line is a whole word, a tab and its meaning.
 */
#pragma once

/* `words` ends with NULL. Returns the exit status. */
int completion_print(char **words);
