/* Prints a result in the form that was asked for. */
#pragma once

#include "cli/request.h"
#include "report/formats.h"

/* Zero-initialise it. */
struct show_options {
    const char *command;         /* whose formats --format accepts; NULL: report's */
    const struct format *format; /* show_read_options chooses one if none was given */
    const char *path;            /* NULL: stdout */
    const char *result_path;     /* of the result that is shown, or NULL */
    struct style style; /* its colour is the destination's, as is its width unless `has_width` */
    bool has_width;
    bool samples;
    struct questions questions;
    struct gate_plan gate;
};

/* The target of each is a struct show_options. */
extern const struct option_table show_format_options;
extern const struct option_table show_file_options;
extern const struct option_table show_question_options;
extern const struct option_table show_decision_options; /* --threat and --servers */

/* Reads those that were given, and refuses any that contradict each other. Call it before work. */
bool show_read_options(const struct request *request, struct show_options *show, struct error *err);
/* Prometheus metrics are made every few minutes, so no result is kept unless a file is named. */
bool show_wants_metrics(const struct show_options *show);
/* Refuses, before any work, paths that cannot be written. `result_path` may be NULL. */
bool show_check_paths(const struct show_options *show, const char *result_path, struct error *err);
/* `warnings` go to stderr first. They and `extra`, which has keys to add to JSON, may be NULL. */
bool show_view(struct view view, const struct warnings *warnings, const struct show_options *show,
               json_t *extra, struct error *err);
/*
 * Warnings go to stderr, and also into text that is headed somewhere else. Returns the exit status,
 * which heeds `show`'s gate.
 */
int show_comparison(struct report *report, const struct show_options *show);
/* Re-bases the result first, if that was asked for. `new_path` names a file that was just made. */
int show_result(struct result *result, const struct show_options *show, const char *new_path);
/* After a run that ended with `failure`, or NULL. With no `path`, no file was kept. Returns the
 * exit status. */
int show_run(struct result *result, const char *path, const struct error *failure);
