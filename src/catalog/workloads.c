#include "catalog/workloads.h"

#include "base/memory.h"
#include "base/text.h"

#define PARAMS(...) ((const struct workload_param[]){__VA_ARGS__, {0}})
#define METRICS(...) ((const struct workload_metric[]){__VA_ARGS__, {0}})

const struct workload catalog_workloads[] = {
    {
        .name = "syscall",
        .summary = "raw getuid calls: the price of entering the kernel",
        .params = PARAMS({"calls", "calls in one sample", "200000", "30000", NULL, 1000000000000},
                         {"call", "which call; perf bench uses getppid", "getuid", NULL,
                          LIST("getuid", "getppid"), 0}),
        .metrics = METRICS({"calls_per_second", "1/s", true, "system calls a second"}),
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
        .metrics = METRICS({"time", "s", false, "from the start signal until all have finished"}),
    },
    {
        .name = "pingpong",
        .summary = "two threads on one CPU count and yield in turn: the price of toggling SSBD",
        .params =
            PARAMS({"work", "passes of the counter loop in one turn",
                    "32,64,128,256,512,1024,2048,4096,8192,16384,32768", NULL, NULL, 1000000000}),
        .metrics = METRICS({"total_time", "s", false, "one turn: the loop and a context switch"},
                           {"work_time", "s", false, "the loop alone, with one clock reading"}),
        .warms_itself = true,
        .thread_factor = "ssbd",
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

const struct workload_param *catalog_workload_param(const struct workload *workload,
                                                    const char *name)
{
    for (const struct workload_param *param = workload->params; param->name; param++)
        if (text_equal(param->name, name))
            return param;
    return NULL;
}
