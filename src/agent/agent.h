/* What the parts of the agent offer each other. */
#pragma once

#include <stdbool.h>

#include "agent/protocol.h"
#include "base/error.h"
#include "base/strlist.h"

/* Where the agent's own file cannot be unpacked, spectax itself acts as the agent. */
int agent_main(int argc, char **argv);

/* Answers spectax's requests until it closes the link, then ends every process below the agent. */
void serve(int link, const struct hello *hello);

/* Call once, before the first job. */
void sample_prepare_signals(void);
/*
 * Runs one job to its end, and leaves nothing of it running. `link` is the connection to spectax.
 * ERROR_INTERRUPTED means that the agent must exit.
 */
bool sample_take(int link, const struct context *context, const struct job *job,
                 struct outcome *outcome, struct error *err);

/* Empties the page cache of the files at and below these paths, which need not exist. */
void caches_drop_files(const struct strlist *paths);
/* The same for the whole system. Needs root, at least as the saved user. */
bool caches_drop_all(const char *control_path, struct error *err);

/* Keeps the two ends of an output stream of any length. */

struct capture {
    struct stream_ends *ends;
    int64_t *dropped_bytes;
    size_t oldest; /* once the tail is full it is a ring, which starts here */
};

void capture_add(struct capture *capture, const char *bytes, size_t length);
/* Puts the tail in order. */
void capture_finish(struct capture *capture);
