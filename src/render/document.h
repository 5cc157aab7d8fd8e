/*
 * A report as parts in reading order, with no format yet. Every text is plain: each renderer
 * escapes it. Zero-initialise a document.
 */
#pragma once

#include "render/layout.h"
#include "render/plot.h"

enum part_kind {
    PART_SECTION,
    PART_PARAGRAPH,
    PART_CODE,
    PART_TABLE,
    PART_PLOT,
};

enum section_kind {
    SECTION_MAIN,
    SECTION_DETAIL, /* text has it only under --full */
    SECTION_NOTES,  /* what to know before trusting the numbers; text gives it no heading */
};

struct part {
    enum part_kind kind;
    enum section_kind section; /* that it opens or stands in */
    enum tone tone;
    bool is_item; /* a paragraph in a list */
    char *text;   /* of a table or a plot, its caption */
    struct table table;
    struct plot plot;
};

struct document {
    char *title;
    char *basis;           /* one word: "measured", "emulated", ... */
    char *finding;         /* the conclusion, which opens a page and closes a text; may be "" */
    char *gate;            /* a line that follows it, on a limit for the costs; or NULL */
    struct strlist byline; /* where and how it was measured */
    struct part **parts;
    size_t part_count;
    size_t first_page_parts; /* 0, or how many parts must print on one page, with nothing else */
};

void document_begin(struct document *document, const char *title, const char *basis,
                    const char *finding);
void document_section(struct document *document, enum section_kind kind, const char *title);
void document_paragraph(struct document *document, enum tone tone, const char *format, ...)
    PRINTF(3, 4);
/* A paragraph in a bulleted list. */
void document_item(struct document *document, enum tone tone, const char *format, ...) PRINTF(3, 4);
/* A line to copy, which is never wrapped. */
void document_code(struct document *document, const char *text);
/* Several that belong together. */
void document_code_lines(struct document *document, const struct strlist *lines);
/* What was added so far is a summary that prints on one page. A section must follow. */
void document_end_first_page(struct document *document);
/* Both stay the document's, and hold as long as it does. A caption may be "". */
struct table *document_table(struct document *document, const char *caption);
struct plot *document_plot(struct document *document, const char *caption, const char *x_title,
                           const char *y_title);
/* Adds all parts of `from`, which is left with none. */
void document_move_parts(struct document *document, struct document *from);
/* Removes the last part if it is a table with no rows. */
void document_drop_empty_table(struct document *document);
void document_clear(struct document *document);
