/* One table of options drives both parsing and --help. */
#pragma once

#include "plan/plan.h"

/* Which commands take an option. */
enum option_group {
    FOR_ALL = 1 << 0,
    FOR_RUN = 1 << 1,
    FOR_GUEST = 1 << 2,
    FOR_REPORT = 1 << 3,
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
};

/* Where FOR_RUN is among `groups`, what follows "--" becomes the plan's command. */
bool options_parse(char **words, unsigned groups, struct request *request, struct error *err);
void options_describe(unsigned groups, struct buffer *text);
void request_clear(struct request *request);
