/* One reader for each kind of paste. Each takes what it knows and passes over the rest, so a
 * paste may mix kinds. */
#pragma once

#include "paste/gathering.h"
#include "paste/rows.h"

/* What may stand between two words where a line was wrapped and quoted. */
#define GAP " \n>#"

/* Takes its own format out of a text, and returns what is left for the others to read. */
typedef char *format_taker(struct gathering *gathering, const char *text);

/* JSON: lscpu's, the checker's and spectax's own. */
format_taker documents_take;
format_taker checker_take_debug;
format_taker node_exporter_take;
format_taker dmesg_take;
format_taker phoronix_take;
format_taker inxi_take;

/* "Kernel: RELEASE" and the microcode's revision, wherever a summary of a system has them. */
void facts_read_summary(struct gathering *gathering, const char *text, const char *microcode_label);
/* The CPU, the kernel, the boot line. */
void facts_read(struct gathering *gathering, const struct rows *rows);
/* Names with values: lscpu, the sysfs files, knobs. */
void listing_read(struct gathering *gathering, const struct rows *rows);
/* spectre-meltdown-checker's text. */
void checker_read(struct gathering *gathering, const struct rows *rows);

/* These two repair the line breaks of text that a mailer or a web page has filled like prose. */
/* Before rows_split, in place: gives each of the checker's findings a line. */
void reflow_text(char *text);
/* After it: joins the rows of a filled listing, whose breaks may fall inside labels. */
void reflow_rows(struct rows *rows);

/* Sets the error for a text that gave no state, and returns false. */
bool refusals_explain(const struct gathering *gathering, const char *text);
