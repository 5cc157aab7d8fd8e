/*
 * Starts the scored programs in a guest. It is linked statically, so it needs no shared files.
 *   launch --in ROOT PROGRAM...     runs a program in that root directory, and reads its output
 *   launch --mark NAME PROGRAM...   runs a program between two markers, and then prints the name
 */
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "marker.h"

static pid_t start(char **argv, int output)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (!child) {
        dup2(output, STDOUT_FILENO); /* NOLINT(clang-analyzer-unix.Vfork) */
        execv(argv[0], argv);
        _exit(127);
    }
    return child;
}

static bool succeeds(pid_t child)
{
    int status;

    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* If spectax's agent read the output, the plugin would count that and the estimate would not. */
static bool run_in(const char *root, char **argv)
{
    static char discarded[65536];
    int ends[2];

    /* The workloads run as an ordinary user, who may change the root only in a namespace. */
    if (unshare(CLONE_NEWUSER) < 0 || chroot(root) < 0 || chdir("/") < 0 || pipe(ends) < 0)
        err(1, "cannot enter %s", root);

    pid_t child = start(argv, ends[1]);
    close(ends[1]);
    while (read(ends[0], discarded, sizeof(discarded)) > 0)
        ;
    return succeeds(child);
}

static bool run_marked(const char *name, char **argv)
{
    marker_run();
    bool succeeded = succeeds(start(argv, STDOUT_FILENO));
    marker_run();
    printf("{\"marked\":\"%s\"}\n", name);
    return succeeded;
}

int main(int argc, char **argv)
{
    if (argc > 3 && strcmp(argv[1], "--in") == 0)
        return !run_in(argv[2], argv + 3);
    if (argc > 3 && strcmp(argv[1], "--mark") == 0)
        return !run_marked(argv[2], argv + 3);
    errx(2, "usage: launch --in ROOT PROGRAM... | --mark NAME PROGRAM...");
}
