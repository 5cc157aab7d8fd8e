/* Puts right the line breaks of text that a mailer or a web page has filled like prose. */
#pragma once

#include "paste/rows.h"

/* Before rows_split, in place: gives each of the checker's findings a line, and turns inxi's
 * "Type: NAME status: ..." into a name and its value. */
void reflow_text(char *text);
/* After it: joins the rows of a filled listing, whose breaks may fall inside labels. */
void reflow_rows(struct rows *rows);
