/*
 * Makes a known number of getppid calls.
 *   calls N        N of them
 *   calls N tree   N each in two threads, a child and an orphaned grandchild
 *   calls N paced  N every 10 ms, and one sleep, until it is ended
 *   calls N ssbd   N of them, after turning SSBD on
 *   calls N unwaited  N in each of one child after another, none waited for, until it is ended
 *   calls N sendfile  sendfile calls instead, until it is ended
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

static long count;

static void *call(void *unused)
{
    for (long i = 0; i < count; i++)
        syscall(SYS_getppid);
    return unused;
}

static int call_in_tree(void)
{
    pthread_t thread;
    int ends[2];
    char byte;

    if (pipe(ends) < 0)
        return EXIT_FAILURE;
    if (fork() == 0) {
        fork();
        call(NULL);
        _exit(0);
    }
    close(ends[1]);
    pthread_create(&thread, NULL, call, NULL);
    call(NULL);
    pthread_join(thread, NULL);
    return read(ends[0], &byte, 1) == 0 && wait(NULL) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int send_file(const char *path)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    int to = open("/dev/null", O_WRONLY | O_CLOEXEC);

    while (sendfile(to, from, &(off_t){0}, 1) == 1)
        continue;
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 2 ? argv[2] : "";
    int64_t time_ns = clock_now_ns();

    count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (strcmp(mode, "tree") == 0)
        return call_in_tree();
    if (strcmp(mode, "sendfile") == 0)
        return send_file(argv[0]);
    if (strcmp(mode, "ssbd") == 0 &&
        prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, PR_SPEC_DISABLE, 0L, 0L) < 0)
        return EXIT_FAILURE;
    /* With SIGCHLD ignored, wait() returns once the child is gone, and adds nothing to our times.
     */
    for (; strcmp(mode, "unwaited") == 0; wait(NULL)) {
        signal(SIGCHLD, SIG_IGN);
        if (fork() == 0)
            _exit(call(NULL) != NULL);
    }
    for (call(NULL); strcmp(mode, "paced") == 0; call(NULL)) {
        struct timespec next = clock_timespec(time_ns += 10 * NS_PER_MS);

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
    return EXIT_SUCCESS;
}
