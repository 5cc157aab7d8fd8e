/*
 * The agent: one small static program that takes every sample, on the host and in guests.
 * It stays small because a child inherits its parent's peak memory and pays for its size.
 *
 *   AGENT serve FD              answer spectax on a socket
 *   AGENT guest                 the same, as a guest's first process
 *   WORKLOAD [NAME=VALUE...]    as argv[0]: be a built-in workload
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/guest_init.h"
#include "base/text.h"
#include "builtin/builtin.h"

int agent_main(int argc, char **argv)
{
    struct error err = {0};
    struct hello hello = {0};

    if (argc == 3 && text_equal(argv[1], "serve")) {
        /* If spectax passed on root, it stays the saved id for the one call that needs it. */
        if (geteuid() != getuid() && seteuid(getuid()) < 0)
            return EXIT_FAILURE;
        serve((int)strtol(argv[2], NULL, 10), &hello);
        return EXIT_SUCCESS;
    }
    /* The kernel passes on boot parameters that it does not know, ahead of ours. */
    if (argc >= 2 && text_equal(argv[argc - 1], "guest")) {
        int link = guest_init(&hello, &err);

        if (link >= 0)
            serve(link, &hello);
        /* The kernel panics when its first process returns, and QEMU then exits. */
        fprintf(stderr, GUEST_FAILURE_MARK "%s\n",
                link < 0 ? err.message : "the connection to the host closed");
        return EXIT_FAILURE;
    }

    SCOPED(buffer) report = {0};
    if (!builtin_run((const char *const *)argv, &report, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    fputs(buffer_text(&report), stdout);
    return EXIT_SUCCESS;
}

/* Weak, because spectax links this file too. */
__attribute__((weak)) int main(int argc, char **argv)
{
    return agent_main(argc, argv);
}
