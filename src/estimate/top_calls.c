/* The most frequent system calls, and ways to make fewer that fit what was seen. No I/O. */
#include "estimate/sheet.h"

#include <stdlib.h>

#include "base/text.h"

#define TOP_CALLS 8
/* Fewer calls than this are a program's start-up. */
#define LEAST_REMEDIED_CALLS 100
/* Reads and writes that move more than this on average gain little from larger buffers. */
#define SMALL_TRANSFER_BYTES 4096
/* A call goes with others if those are at least this frequent beside it. */
#define LEAST_COMPANY 0.2
/* One call of an event loop may find hundreds of connections ready. */
#define LEAST_POLLS 0.002

#define OPENS LIST("open", "openat", "openat2")
#define CONNECTS LIST("accept", "accept4", "connect")
#define MESSAGES LIST("recvfrom", "sendto", "recvmsg", "sendmsg")
#define POLLS \
    LIST("epoll_wait", "epoll_pwait", "epoll_pwait2", "poll", "ppoll", "select", "pselect6")
#define BATCH_REQUESTS "send several requests in each round trip (pipelining or batching)"
#define KEEP_CONNECTIONS "keep connections alive, or pool them"

/* The first row that fits is used. */
static const struct remedy {
    const char *const *calls;
    const char *text;
    const char *const *only_with;
    bool only_if_small;
    double least_company; /* 0: LEAST_COMPANY */
} remedies[] = {
    {LIST("read", "write", "readv", "writev"), .text = BATCH_REQUESTS, POLLS, true, LEAST_POLLS},
    {LIST("read", "write", "readv", "writev"), .text = "use larger buffers", .only_if_small = true},
    {LIST("pread64", "preadv", "preadv2"),
     .text = "cache more data in the process, such as in a larger buffer pool"},
    {LIST("pwrite64", "pwritev", "fsync", "fdatasync"),
     .text = "batch writes, or commit in groups"},
    {MESSAGES, .text = BATCH_REQUESTS},
    {POLLS, .text = "do more work for each wake-up, as batched requests do"},
    {LIST("mmap", "munmap", "brk", "madvise", "mprotect", "mremap", "close"),
     .text = "start fewer processes", LIST("execve")},
    {LIST("mmap", "munmap", "brk", "madvise", "mremap"),
     .text =
         "try a malloc library that keeps freed memory: spectax run --vary allocator -- COMMAND"},
    {LIST("clock_gettime", "clock_gettime64", "gettimeofday", "time"),
     .text = "read the clock less often, or use the tsc or kvm-clock clock source"},
    {LIST("futex", "sched_yield", "semop", "semtimedop"),
     .text = "hand less work between threads, or use fewer of them"},
    {LIST("accept", "accept4", "connect", "socket", "setsockopt", "shutdown", "epoll_ctl", "close"),
     .text = KEEP_CONNECTIONS, CONNECTS},
    {LIST("open", "openat", "openat2", "close", "fstat"),
     .text = "keep a file open if it is used again", OPENS},
    {LIST("stat", "lstat", "newfstatat", "statx", "access", "readlink"),
     .text = "cache the answer if the same file is looked up again"},
    {LIST("lseek"), .text = "use pread and pwrite, which need no seek",
     LIST("read", "write", "readv", "writev")},
    {LIST("getrandom"), .text = "seed a generator once; glibc 2.41 on Linux 6.11 uses the vDSO"},
    {LIST("getpid", "getppid", "getuid", "geteuid", "gettid"),
     .text = "call it once, and keep the result"},
    {LIST("clone", "clone3", "fork", "vfork", "execve", "wait4"), .text = "keep workers in a pool"},
};

static char *remedy_for(const char *call, const json_t *by_name, const struct activity *activity)
{
    for (const struct remedy *row = remedies; row < remedies + COUNT(remedies); row++) {
        double company = 0;

        for (const char *const *name = row->only_with; name && *name; name++)
            company += tally_at(by_name, *name);
        if (text_index(row->calls, call) >= 0 &&
            (!row->only_with ||
             company >= (row->least_company > 0 ? row->least_company : LEAST_COMPANY) *
                            tally_at(by_name, call)) &&
            !(row->only_if_small && activity->bytes > SMALL_TRANSFER_BYTES * activity->read_writes))
            return xstrdup(row->text);
    }
    return NULL;
}

void sheet_add_top_calls(struct cost_sheet *sheet, const struct activity *activity, bool has_names)
{
    OWNED_JSON json_t *by_name = json_object();
    double sum = tally_sum(activity->by_number);
    const char *key;
    json_t *count;

    json_object_foreach (activity->by_number, key, count) {
        long number = strtol(key, NULL, 10);
        const char *known = has_names ? syscall_name(number) : NULL;
        OWNED_MEMORY char *name = known ? xstrdup(known) : xformat("number %ld", number);

        tally_add(by_name, name, json_number_value(count));
    }

    OWNED_JSON json_t *left = json_copy(by_name);
    while (sheet->top_call_count < TOP_CALLS && !isnan(activity->calls.value)) {
        const char *most = NULL;

        json_object_foreach (left, key, count)
            if (json_number_value(count) > (most ? tally_at(left, most) : 0))
                most = key;
        if (!most)
            return;

        struct top_call *call = APPEND(sheet->top_calls, sheet->top_call_count);
        call->name = xstrdup(most);
        call->fraction = tally_at(left, most) / sum;
        call->count = call->fraction * activity->calls.value;
        if (call->count >= LEAST_REMEDIED_CALLS)
            call->remedy = remedy_for(most, by_name, activity);
        json_object_del(left, call->name);
    }
}
