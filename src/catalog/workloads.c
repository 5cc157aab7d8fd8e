#include "catalog/workloads.h"

#include "base/memory.h"
#include "base/text.h"

#define PARAMS(...) ((const struct workload_param[]){__VA_ARGS__, {0}})
#define METRICS(...) ((const struct workload_metric[]){__VA_ARGS__, {0}})
#define OPERATION(name, text) name, "s", false, .summary = (text)
#define SWEEP(count) \
    OPERATION("null_" #count, "getuid, then a load from each of " #count " pages"), \
        .events.syscalls = 1, .events.pages = (count)

static const struct workload_metric suite_metrics[] = {
    {OPERATION("typical",
               "the geometric mean of all operations except poll, udp_filter and gather")},
    {OPERATION("null", "getuid"), .events = {.syscalls = 1}},
    {SWEEP(8)},
    {SWEEP(32)},
    {SWEEP(128)},
    {SWEEP(512)},
    {SWEEP(2048)},
    {OPERATION("read", "64 bytes from a file in memory"), .events = {.syscalls = 1}},
    {OPERATION("write", "64 bytes to it"), .events = {.syscalls = 1}},
    {OPERATION("pipe", "a byte to another process and back"),
     .events = {.syscalls = 4, .context_switches = 2}},
    {OPERATION("socket", "the same over a Unix socket"),
     .events = {.syscalls = 4, .context_switches = 2}},
    {OPERATION("context_switch", "waking another process by a futex, and waiting"),
     .events = {.syscalls = 2, .context_switches = 1}},
    {OPERATION("page_fault", "the first write to a page, and freeing it"),
     .events = {.syscalls = 1.0 / 256, .page_faults = 1}},
    {OPERATION("mmap", "mapping and unmapping 16 pages"), .events = {.syscalls = 2}},
    {OPERATION("poll", "512 idle descriptors"), .events = {.syscalls = 1}},
    {OPERATION("udp_filter", "a loopback datagram through a BPF socket filter"),
     .events = {.syscalls = 2}},
    {OPERATION("fork", "fork, exit and wait")},
    {OPERATION("exec", "spawning a static program, and waiting for it")},
    {OPERATION("indirect_call", "a predictable call through a pointer, in user space")},
    {OPERATION("store_forwarding",
               "a load of what was just stored, behind a store to an unknown address")},
    {OPERATION("gather", "an AVX2 gather of eight numbers")},
    {0},
};

const struct workload catalog_workloads[] = {
    {
        .name = "syscall",
        .summary = "raw getuid calls: the cost of entering the kernel",
        .params = PARAMS({"calls", "calls in one sample", "200000", "30000", NULL, 1000000000000},
                         {"call", "which call; perf bench uses getppid", "getuid", NULL,
                          LIST("getuid", "getppid"), 0}),
        .metrics = METRICS({"calls_per_second", "1/s", true, .summary = "system calls a second"}),
        .warms_itself = true,
    },
    {
        .name = "messaging",
        .summary = "many tasks pass small messages, as in perf bench sched messaging",
        .params = PARAMS(
            {"groups", "groups of 20 senders and 20 receivers", "10", "1", NULL, 1000},
            {"loops", "messages from each sender to each receiver", "100", "20", NULL, 1000000000},
            {"mode", "what a sender or receiver is", "process", NULL, LIST("process", "thread"),
             0}),
        .metrics = METRICS(
            {"time", "s", false, .summary = "from the start signal until all have finished"}),
    },
    {
        .name = "pingpong",
        .summary = "two threads on one CPU count and yield in turn: the cost of toggling SSBD",
        .params = PARAMS(
            {"work",
             "the length of the loop that each of two threads runs before it yields to the other",
             "32,64,128,256,512,1024,2048,4096,8192,16384,32768", NULL, NULL, 1000000000}),
        .metrics =
            METRICS({"total_time", "s", false,
                     .summary = "the time of the loop and the context switch after it"},
                    {"work_time", "s", false,
                     .summary = "the time of the loop alone, which includes reading the clock"}),
        .warms_itself = true,
        .thread_factor = "ssbd",
    },
    {
        .name = "suite",
        .summary = "the operations that mitigations slow down, each timed alone on one CPU",
        .params = PARAMS({"milliseconds", "spent on each operation", "20", "100", NULL, 60000},
                         {"operations", "entries: only those from null to udp_filter", "all", NULL,
                          LIST("all", "entries"), 0}),
        .metrics = suite_metrics,
        .warms_itself = true,
        .is_suite = true,
    },
};

const size_t catalog_workload_count = COUNT(catalog_workloads);

const struct workload *catalog_workload(const char *name)
{
    for (size_t i = 0; i < COUNT(catalog_workloads); i++)
        if (text_equal(catalog_workloads[i].name, name))
            return &catalog_workloads[i];
    return NULL;
}
