/*
 * Times each operation that mitigations tax. Their prices differ a millionfold, and more again
 * between machines, so each gets a fixed time instead of a fixed count.
 */
#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "builtin/builtin.h"
#include "builtin/operations.h"
#include "platform/process.h"

/* The clock is read once a batch: under emulation a reading can be a system call. */
#define BATCHES 16

struct timing {
    double seconds; /* of one operation; 0: it did not run */
    int cause;
};

/* Finding the size of a batch is also the warm-up. */
static bool measure(const struct operation *operation, int64_t span_ns, struct timing *timing)
{
    uint64_t batch = 1;
    uint64_t passes = 0;
    int64_t start_ns;
    int64_t took_ns;

    if ((operation->prepare && !operation->prepare(operation->size)) || !operation->repeat(1))
        return false;
    for (;; batch *= 2) {
        start_ns = clock_now_ns();
        if (!operation->repeat(batch))
            return false;
        if (clock_now_ns() - start_ns >= span_ns / BATCHES)
            break;
    }
    start_ns = clock_now_ns();
    do {
        if (!operation->repeat(batch))
            return false;
        passes += batch;
        took_ns = clock_now_ns() - start_ns;
    } while (took_ns < span_ns);
    timing->seconds = clock_seconds(took_ns) / (double)passes / (operation->per_pass ?: 1);
    return true;
}

/* So that no operation inherits another's pages, files or partner. */
static void measure_apart(const struct operation *operation, int64_t span_ns, struct timing *timing)
{
    *timing = (struct timing){.cause = EINTR};

    pid_t pid = fork();
    if (pid == 0) {
        if (!measure(operation, span_ns, timing))
            timing->cause = errno;
        _exit(0);
    }
    if (pid < 0)
        timing->cause = errno;
    /* A partner dies with its parent, and comes here to be reaped. */
    while (wait(NULL) > 0)
        continue;
}

bool builtin_suite(const char *const *settings, struct buffer *report, struct error *err)
{
    const struct operation *const tables[] = {kernel_operations, user_operations};
    bool entries_only = text_equal(builtin_setting(settings, "operations"), "entries");
    struct timing *timing =
        mmap(NULL, sizeof(*timing), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t milliseconds;
    double log_sum = 0;
    int core_count = 0;

    if (!builtin_number(settings, "milliseconds", &milliseconds, err))
        return false;
    if (timing == MAP_FAILED || !builtin_pin_to_one_cpu() || !platform_become_reaper())
        return fail(err, ERROR_FAILED, "cannot set up the suite: %s", strerror(errno));

    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct operation *operation = tables[i]; operation->name; operation++) {
            bool wanted = operation->is_entry || !entries_only;

            if (wanted)
                measure_apart(operation, (int64_t)milliseconds * NS_PER_MS, timing);
            if (wanted && timing->seconds <= 0 && !operation->optional)
                return fail(err, ERROR_FAILED, "%s: %s", operation->name, strerror(timing->cause));
            if (!wanted || timing->seconds <= 0) {
                buffer_format(report, "%s=null\n", operation->name);
                continue;
            }
            buffer_format(report, "%s=%.9e\n", operation->name, timing->seconds);
            /* Only what runs everywhere, so that two cells never average different sets. */
            log_sum += operation->optional ? 0 : log(timing->seconds);
            core_count += !operation->optional;
        }
    }
    buffer_format(report, "typical=%.9e\n", exp(log_sum / core_count));
    return true;
}
