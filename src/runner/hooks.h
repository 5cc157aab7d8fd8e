/*
 * --setup and --cleanup, on the host. They have an agent of their own, so that a server which
 * one starts is not taken for a sample's leftover, and still ends with spectax.
 */
#pragma once

#include "runner/workspace.h"
#include "venue/local_agent.h"

struct hooks {
    struct workspace *workspace; /* NULL until there is something to clean up */
    const struct progress *progress;
    bool keeps_scratch; /* {dir} must outlive this process, as in a reboot campaign */
    struct local_agent agent;
    bool is_cleaning_up;
};

/* Opens the workspace, and runs --setup in it. */
bool hooks_set_up(struct hooks *hooks, struct workspace *workspace, struct error *err);
/*
 * Runs every --cleanup, even after Ctrl-C, and reports the first failure. Then ends whatever the
 * hooks left running, and removes {dir}.
 */
bool hooks_clean_up(struct hooks *hooks, struct error *err);
