/* The form of a line that a tool prints, with fields for its numbers.
 *
 * A form matches from the start of any word, so that a log's prefix does no harm.
 *   ^ $    the start and the end of the line
 *   space  a space or none
 *   |      the end of a word
 *   *      any text, as little as will do
 *   %n     a number, with either decimal mark; "1,234" is refused as ambiguous
 *   %t     one that the tool prints with three decimals, so that "1,234" is 1.234
 *   %d     a count, in which any marks part thousands
 *   %i     bare digits
 *   %k     a number with an optional k, M or G
 *   %b     a size with its unit, as bytes; k, M and G are powers of 1024
 *   %s     a time with its units ("14.38ms", "1 min 19.29 sec", "0m0,146s"), as seconds
 *   %c     a time as a clock shows it ("1:03.68", "00:00:34.53"), as seconds
 *   %% %*  themselves
 */
#pragma once

#include "base/buffer.h"
#include "reader/number.h"

#define FORM_MOST_FIELDS 7
/* No tool's summary has a longer line, and matching one could take long. */
#define FORM_LONGEST_LINE ((size_t)1000)

struct fields {
    struct number numbers[FORM_MOST_FIELDS];
    size_t count;
};

enum form_match {
    FORM_ABSENT,
    FORM_FOUND,
    FORM_BAD_NUMBER, /* the line has the form, but a field cannot be read */
};

/* Drops quoting and outer space, and makes each run of any kind of space one plain space. */
void form_tidy_line(const char *line, size_t length, struct buffer *tidy);
/* A copy with every line tidy. */
char *form_tidy_text(const char *text);
/* `line` is tidy. `err` is set for FORM_BAD_NUMBER. */
enum form_match form_find(const char *form, const char *line, struct fields *fields,
                          struct error *err);
