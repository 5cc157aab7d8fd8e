/* All that spectax prints goes through here: results to stdout, the rest to stderr. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/progress.h"
#include "render/layout.h"

/* Of results in a pipe or a file. Messages on stderr are not wrapped there, so that grep works. */
#define CONSOLE_DEFAULT_WIDTH 80

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNAVAILABLE = 3,
    EXIT_THRESHOLD = 4,
    EXIT_SIGNAL = 128,
};

/* Notes, a progress line when stderr is a terminal, and the workload's output. */
extern const struct progress console_progress;

void console_use_json(void);
bool console_is_json(void);
/* For when the workload writes to the terminal itself. */
void console_hide_progress(void);

/* How text should look on stdout. */
struct style console_style(void);
/* Whether one reader sees both stdout and stderr. */
bool console_streams_are_one(void);

void console_print(const struct buffer *text);
/* Takes over the document, and puts the key `format` first in it. */
void console_print_json(json_t *document);
void console_warn(const char *text);
void console_note(const char *format, ...) PRINTF(1, 2);

/* Tells stderr, and returns the exit status. */
int console_explain(const struct error *err);
json_t *console_error_json(const struct error *err);
/* The same, and under --json the error is also the one document on stdout. */
int console_fail(const struct error *err);
/* Turns `status` into a failure if stdout could not be written. */
int console_finish(int status);

/* Reads a file, or standard input for "-". Adds its text as UTF-8, however it was saved, with a
 * newline after every line. The text may hold NULs. `too_large` is the hint for more than `limit`
 * bytes. Errors do not name the file. */
bool input_read(const char *path, size_t limit, const char *too_large, struct buffer *text,
                struct error *err);
/* For messages. */
const char *input_name(const char *path);
