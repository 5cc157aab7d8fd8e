/* A number as a program prints it or a spreadsheet saves it, in any locale. */
#pragma once

#include "base/error.h"

/* The code of the error for a number such as "1,234". */
#define NUMBER_AMBIGUOUS "ambiguous-number"

struct number {
    double value;
    double step; /* what its last digit is worth */
};

static inline struct number number_scaled(struct number number, double factor)
{
    return (struct number){number.value * factor, number.step * factor};
}

/* Takes "1234.5", "1,234.5", "1 234,5", "12,5" and "1e-3". Refuses "1,234", which may be either. */
bool number_parse(const char *text, struct number *number, struct error *err);

/* What is known of how a program prints a number. */
enum number_style {
    NUMBER_ANY,
    NUMBER_UNGROUPED, /* a single mark is the decimal one: "1,234" is 1.234 */
    NUMBER_COUNT,     /* whole and exact: "1.234" and "1,234" are 1234, with a step of 0 */
    NUMBER_POINT,     /* the user says that this is the decimal mark */
    NUMBER_COMMA,
};

/* For "point" and "comma". Any other name is NUMBER_ANY, and any other style has the name NULL. */
enum number_style number_style_of_mark(const char *name);
const char *number_style_mark_name(enum number_style style);

bool number_parse_as(const char *text, enum number_style style, struct number *number,
                     struct error *err);

/* The decimal mark. */
enum mark {
    MARK_POINT = 1 << 0,
    MARK_COMMA = 1 << 1,
    MARK_EITHER = MARK_POINT | MARK_COMMA,
};

/* Whether the text is a number when `mark` is the decimal one and the other may group thousands. */
bool number_parse_marked(const char *text, enum mark mark, struct number *number);
/* The marks under which it is one. */
unsigned number_marks(const char *text);
