/*
 * The table of output formats, which drives --format, --help and completion. A format either
 * renders a document, and then works for every command, or names a kind of data for programs, which
 * each view writes in its own schema.
 */
#pragma once

#include "base/json.h"
#include "render/document.h"

enum data_kind {
    DATA_JSON,
    DATA_CSV,
    DATA_PROMETHEUS,
    DATA_FOLDED,
    DATA_KINDS,
};

struct format {
    const char *name;
    const char *const *extensions; /* of a file name, without the dot; each is an alias too */
    /* Escapes every text. NULL for a data format. */
    void (*render)(const struct document *document, const struct style *style, struct buffer *out);
    enum data_kind data;
    const char *only_for; /* the commands that have this format, as words; NULL: all */
    bool is_brief;        /* it follows --full; all others always show everything */
};

/* Where a view is written. Only `text` is required. */
struct printer {
    struct buffer *text;
    struct style style;
    bool omit_warnings; /* from brief text, since its reader has seen them on stderr */
    json_t *extra;      /* keys to add to a JSON document */
    /* Writes `text` out and empties it, so that a long report is never held whole. */
    bool (*flush)(void *context, struct buffer *text);
    void *context;
    bool failed; /* a flush has failed, so there is no point in going on */
};

/* One thing that can be printed: a result, a comparison, an estimate, a machine or a fleet. */
struct view {
    const char *name; /* for an error message: "a directory of results" */
    const void *subject;
    void (*describe)(const void *subject, const struct printer *printer, struct document *document);
    /* NULL for a kind that is not available. */
    void (*write[DATA_KINDS])(const void *subject, struct printer *printer);
};

extern const struct format text_format;

/* By name or extension. NULL if there is none. */
const struct format *format_named(const char *name);
/* The same, with an error that lists the formats of this command. */
const struct format *format_parse(const char *name, const char *command, struct error *err);
void format_list_names(const char *command, struct strlist *names);

bool format_check(const struct format *format, struct view view, struct error *err);
/* The format must have passed format_check. The end of the text is left in `printer->text`. */
void format_write(const struct format *format, struct view view, struct printer *printer);

/* For a view's writers. Call it between records. */
void printer_flush_if_long(struct printer *printer);
/* Takes over the document. */
void printer_add_json(struct printer *printer, json_t *document);

/* CSV as in RFC 4180, but with plain newlines. */
/* NULL is empty. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
void csv_add_text(struct buffer *out, const char *text);
/* The list ends with NULL. */
void csv_add_texts(struct buffer *out, const char *const *texts);
/* Empty unless the value is finite. */
void csv_add_number(struct buffer *out, double value);
/* Three fields: the value, and its low and high bounds. */
void csv_add_interval(struct buffer *out, struct interval interval);
void csv_end_row(struct buffer *out);
