/* Small operations, each measured on its own. They run in a root directory on ext4. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <sys/types.h>

#define TIMES 128
#define KIB ((size_t)1024)
#define PAGE (4 * KIB)

/* Returns `result`, or ends the program if it is negative. */
long must_succeed(long result, const char *expression);
#define MUST(expression) must_succeed((long)(expression), #expression)
#define MUST_FD(expression) ((int)MUST(expression))
/* An error that the operation is meant to get. */
#define FAILS(call, error) ((call) < 0 && errno == (error) ? 0 : -1)

void measure_begin(void);
void measure_end(const char *subject, const char *expression, int times);

#define MEASURE_NAMED(times, subject, expression, text) \
    do { \
        measure_begin(); \
        for (int i = 0; i < (times); i++) \
            must_succeed((long)(expression), text); \
        measure_end(subject, text, times); \
    } while (0)
/* These evaluate the expression repeatedly, with the index `i`. It must not be negative. */
#define MEASURE_TIMES(times, subject, expression) \
    MEASURE_NAMED(times, subject, expression, #expression)
#define MEASURE(subject, expression) MEASURE_NAMED(TIMES, subject, expression, #expression)

/*
 * A process that takes the CPU whenever nothing else wants it. The idle task's returns are no part
 * of a workload's CPU time, so an operation that waits must not let it run.
 */
pid_t spinner_start(void);
void spinner_stop(pid_t spinner);

/* Data to read and write. */
extern char payload[256 * KIB];

void measure_files(void);
void measure_sockets(void);
void measure_processes(void);
