/*
 * The processes of bench/assess-overhead and bench/estimate-watch.
 *   crowd threads N   N threads, one of which makes a few calls ten times a second
 *   crowd load MS     passes messages through a socket, and prints two figures: the nanoseconds for
 *                     each, and the mean time of a batch over the median of its neighbours
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

#define MESSAGES_IN_BATCH 8
/* About a fifth of a second: long beside a counting window, and short beside the machine's drift.
 */
#define BATCHES_IN_STRETCH 8192
#define STACK_BYTES 65536

static int ends[2];

static void pass_messages(void)
{
    char message[100] = {0};

    for (int i = 0; i < MESSAGES_IN_BATCH; i++)
        if (write(ends[0], message, sizeof(message)) < 0 ||
            read(ends[1], message, sizeof(message)) < 0)
            exit(EXIT_FAILURE);
}

static void *sleep_on(void *unused)
{
    pause();
    return unused;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static void be_load(int64_t length_ns)
{
    static int64_t batch_ns[BATCHES_IN_STRETCH];
    double sum_ns = 0;
    double typical_ns = 0;
    double batches = 0;

    while (sum_ns < (double)length_ns) {
        for (int64_t before_ns = clock_now_ns(), i = 0; i < BATCHES_IN_STRETCH;
             before_ns += batch_ns[i++]) {
            pass_messages();
            batch_ns[i] = clock_now_ns() - before_ns;
            sum_ns += (double)batch_ns[i];
        }
        qsort(batch_ns, BATCHES_IN_STRETCH, sizeof(*batch_ns), compare_times);

        int64_t median_ns = batch_ns[BATCHES_IN_STRETCH / 2];
        typical_ns += (double)median_ns * BATCHES_IN_STRETCH;
        batches += BATCHES_IN_STRETCH;
    }
    printf("[%.2f, %.5f]\n", sum_ns / batches / MESSAGES_IN_BATCH, sum_ns / typical_ns);
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;

    if (argc != 3 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return EXIT_FAILURE;

    long number = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "load") == 0) {
        be_load(number * NS_PER_MS);
        return EXIT_SUCCESS;
    }
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (--number > 0)
        if (pthread_create(&thread, &attributes, sleep_on, NULL) != 0)
            return EXIT_FAILURE;
    for (;; usleep(100000))
        pass_messages();
}
