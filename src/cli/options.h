/* One table of options drives both parsing and --help. */
#pragma once

#include "catalog/vectors.h"
#include "plan/plan.h"

/* Which commands take an option. */
enum option_group {
    FOR_ALL = 1 << 0,
    FOR_RUN = 1 << 1,
    FOR_GUEST = 1 << 2,
    FOR_REPORT = 1 << 3,
    FOR_STATUS = 1 << 4,
};

struct status_request {
    const char *format;       /* NULL unless given */
    struct deployment threat; /* its name is NULL unless given */
    struct strlist required;
    uint64_t pid;
    bool processes;
};

struct request {
    struct plan *plan;
    struct strlist operands;
    bool has_command; /* "--" was given */
    bool help;
    bool dry_run;
    bool has_seed;
    bool has_limit; /* --precision or --budget */
    const char *headline;
    const char *output_path;
    bool has_warmup;
    struct status_request status;
};

/* Where FOR_RUN is among `groups`, what follows "--" becomes the plan's command. */
bool options_parse(char **words, unsigned groups, struct request *request, struct error *err);
void options_describe(unsigned groups, struct buffer *text);
void request_clear(struct request *request);
