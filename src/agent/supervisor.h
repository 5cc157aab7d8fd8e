/*
 * A process between the agent and a server. As the server's subreaper it keeps the server's
 * processes and CPU time apart from a sample's, and it ends them if the agent is killed.
 */
#pragma once

#include "agent/protocol.h"

/* In memory that the supervisor shares with the agent. */
struct supervisor_state {
    struct outcome launch; /* only its facts */
    int64_t state;         /* enum service_state */
    int64_t status;        /* of the first process, as wait gives it */
    size_t logged;
    char log[4096]; /* a ring */
};

/*
 * Becomes the supervisor. It sends one byte on `control` when it has started the server, and one
 * more if the server ends unasked. A byte from the agent stops the server with SIGTERM, and a
 * closed socket by any means. The supervisor exits once the server has no process left.
 */
_Noreturn void supervisor_run(const struct context *context, const struct job *job, int control,
                              struct supervisor_state *shared);
