/* A command line, split into options and operands. Each command gives them their meaning. */
#pragma once

#include "base/buffer.h"
#include "base/option.h"
#include "base/strlist.h"

struct given_option {
    const struct option_table *table;
    const struct option_row *row;
    const char *value;
};

struct request {
    struct given_option *options;
    size_t option_count;
    struct strlist operands;
    struct strlist command; /* what follows "--" */
    bool has_command;
    bool is_calibration; /* `calibrate` has passed it on to `run` */
};

struct command {
    const char *name;
    const char *operands;
    size_t most_operands;
    bool takes_command;                        /* else what follows "--" is operands */
    const struct option_table *const *options; /* beside --json and --help; may be NULL */
    int (*run)(struct request *request);       /* returns the exit status */
    const char *summary;
    const char *const *examples;
};

/* Counts through the command's options and then the common ones. The row is NULL after that. */
struct given_option request_option_at(const struct command *command, size_t place);
/* The row is NULL if there is no such option. */
struct given_option request_find_option(const struct command *command, const char *name);
bool request_parse(char **words, const struct command *command, struct request *request,
                   struct error *err);
/* Adds one of the command's options, as if it had been given. `value` must outlive the request. */
void request_add(struct request *request, const struct command *command, const char *name,
                 const char *value);
/* The last value given for an option, which is "" for a flag. NULL if it was not given. */
const char *request_value(const struct request *request, const char *name);
/* Applies the given options that are this table's, in their order. */
bool request_apply(const struct request *request, const struct option_table *table, void *target,
                   struct error *err);
/* The row's help, with the table of formats filled in. */
char *request_option_help(const struct command *command, const struct option_row *row);
void request_clear(struct request *request);
