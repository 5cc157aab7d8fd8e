/* How long-running work tells the command line what it is doing, since it may not print. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

struct progress {
    /* A line worth keeping on the screen. */
    void (*note)(const char *text);
    /* The state of the work; each call replaces the one before. `left_s` is NaN when unknown. */
    void (*update)(const char *text, double left_s, bool at_most);
    /* About once a second during a long wait. */
    void (*tick)(void);
    /* Bytes that the workload printed, under --output inherit. Stream 0 is stdout. */
    void (*output)(int stream, const char *bytes, size_t length);
    /* Whether anybody sees an update. */
    bool (*is_shown)(void);
};

/* Drops everything. */
extern const struct progress progress_silent;

void progress_note(const struct progress *progress, const char *format, ...) PRINTF(2, 3);
