/* Each reader, for the list in tools.c. */
#pragma once

#include "reader/tools/grammar.h"

#define RATE_METRIC(name) \
    { \
        name, "1/s", BETTER_HIGHER \
    }
#define TIME_METRIC(name) \
    { \
        name, "s", BETTER_LOWER \
    }
#define COUNT_METRIC(name) \
    { \
        name, "count", BETTER_LOWER \
    }
#define BYTE_RATE_METRIC \
    { \
        "bytes_per_second", "bytes/s", BETTER_HIGHER \
    }

extern const struct tool_reader pgbench_reader;
