/* A number as a spreadsheet saves it, in any country. */
#pragma once

#include "import/options.h"

/* Whether the text is a number when `mark` is the decimal one and the other may group thousands. */
bool decimal_parse(const char *text, enum mark mark, struct number *number);
/* The marks under which it is one. */
unsigned decimal_marks(const char *text);
