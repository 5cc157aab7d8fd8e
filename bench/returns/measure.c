/*
 * Runs every operation twice, as root in a guest: first between markers, with nothing
 * observing, and then under spectax's counter, which gives one line of JSON for each.
 */
#include "measure.h"

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/observe/counter.h"
#include "agent/observe/request.h"
#include "agent/observe/usage.h"
#include "marker.h"

char payload[256 * KIB];

static struct counter *counter;
static struct buffer lines;
static struct usage before;

long must_succeed(long result, const char *expression)
{
    if (result < 0)
        err(1, "%s", expression);
    return result;
}

static struct usage usage_so_far(void)
{
    struct usage usage = {0};
    struct rusage own;
    struct rusage children;

    usage_read_io("self", &usage);
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    usage.faults =
        (double)(own.ru_minflt + own.ru_majflt + children.ru_minflt + children.ru_majflt);
    return usage;
}

static struct counts collect(void)
{
    struct counts counts = {0};
    struct error error = {0};

    if (!counter_collect(counter, counts_add, &counts, &error))
        errx(1, "%s", error.message);
    return counts;
}

void measure_begin(void)
{
    if (!counter) {
        marker_run();
        return;
    }
    before = usage_so_far();
    collect();
}

void measure_end(const char *subject, const char *expression, int times)
{
    if (!counter) {
        marker_run();
        return;
    }

    struct counts counts = collect();
    struct usage after = usage_so_far();
    SCOPED(buffer) line = {0};

    answer_open(&line, NULL, "{");
    answer_text(&line, "subject", subject);
    answer_text(&line, "expression", expression);
    answer_number(&line, "times", times);
    answer_number(&line, "faults", after.faults - before.faults);
    answer_number(&line, "bytes", after.bytes - before.bytes);
    counts_answer(counter, &counts, &line);
    buffer_format(&lines, "%s}\n", buffer_text(&line));
}

pid_t spinner_start(void)
{
    pid_t spinner = (pid_t)MUST(fork());

    if (!spinner)
        for (;;)
            ;
    MUST(sched_setscheduler(spinner, SCHED_IDLE, &(struct sched_param){0}));
    return spinner;
}

void spinner_stop(pid_t spinner)
{
    MUST(kill(spinner, SIGKILL));
    MUST(waitpid(spinner, NULL, 0));
}

/* In a child, because the counter leaves out the process that opened it. */
static void run_pass(void)
{
    pid_t child = (pid_t)MUST(fork());
    int status;

    if (!child) {
        if (counter)
            counter_choose(counter, getpid());
        /* The counter looks up whose task this is after the next context switch. */
        usleep(1000);
        for (size_t at = 0; at < sizeof(payload); at += PAGE)
            payload[at] = 1;
        /* The second of these is what measuring itself adds. */
        MEASURE("nothing", 0);
        MEASURE("nothing", 0);
        measure_files();
        measure_sockets();
        measure_processes();
        fputs(buffer_text(&lines), stdout);
        exit(0);
    }
    MUST(waitpid(child, &status, 0));
    if (status)
        errx(1, "a pass ended with the wait status %d", status);
}

int main(int argc, char **argv)
{
    struct error error = {0};
    struct utsname system;

    if (argc != 2)
        errx(2, "the argument is the root directory");
    MUST(unshare(CLONE_NEWNS));
    MUST(chdir(argv[1]));
    MUST(mount("/dev", "dev", NULL, MS_BIND, NULL));
    MUST(mount("proc", "proc", "proc", 0, NULL));
    MUST(mount("sysfs", "sys", "sysfs", 0, NULL));
    MUST(mount("tmpfs", "run", "tmpfs", 0, NULL));
    MUST(chroot("."));

    MUST(uname(&system));
    printf("{\"kernel\":\"%s\"}\n", system.release);
    fflush(stdout);
    run_pass();
    counter = counter_open(COUNT_CHOSEN, &error);
    if (!counter || !counter_start(counter, &error))
        errx(1, "%s", error.message);
    run_pass();
    return 0;
}
