/* Readers of other programs' output: pgbench, wrk, fio and the like. */
#pragma once

#include "reader/tools/grammar.h"

/* Ends with NULL. */
extern const struct tool_reader *const tool_readers[];

/* Suggests a name when there is no such reader. */
const struct tool_reader *tool_reader_find(const char *name, struct error *err);
/* The place of the metric that decides for this command line, known before it runs. */
size_t tool_headline(const struct tool_reader *reader, const char *command);

/* `text` is stdout then stderr, as text_plain gives them. Zero-initialise `reading`, and clear it
 * after a failure too. Of several runs the last is read, and of several named benchmarks the
 * geometric mean, each with a warning. */
bool tool_read(const struct tool_reader *reader, const char *text, struct reading *reading,
               struct error *err);
void reading_clear(struct reading *reading);

/*
 * Every run in `text` as a sample, for any reader. Zero-initialise `set`, and clear it after a
 * failure too. A tool that names no benchmarks gives one benchmark with the name "", or one for
 * each kind of run, as in "clients=8". An aborted run is an error. A run without a result and a
 * benchmark that failed are left out, with a warning. On success there is at least one sample.
 */
bool tool_read_all(const struct tool_reader *reader, const char *text, struct benchmarks *set,
                   struct error *err);
/* The tool that printed `text`, or NULL if none or several may have. Reading it may still fail. */
const struct tool_reader *tool_recognise(const char *text);
