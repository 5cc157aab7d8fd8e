/* The names that completion offers, taken from the tables that define them. */
#pragma once

#include "base/buffer.h"
#include "base/option.h"

struct offers {
    const char *typed;    /* the whole word so far */
    size_t kept;          /* its leading bytes that are settled, such as "--vary=pti=off," */
    const char *workload; /* named elsewhere on the line, or NULL */
    const char *mode;     /* see completion.h */
    struct buffer lines;
};

/* Only if it fits what was typed. `meaning` may be NULL. */
void offers_add(struct offers *offers, const char *name, const char *meaning);
void offers_add_values(struct offers *offers, const struct option_row *row);
void offers_add_workloads(struct offers *offers);
void offers_add_readers(struct offers *offers);
/* All that `explain` knows. */
void offers_add_topics(struct offers *offers);
void offers_clear(struct offers *offers);
