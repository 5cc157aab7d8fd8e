#include "agent/observe/hardware.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/observe/request.h"
#include "base/file.h"
#include "base/proc.h"
#include "base/text.h"

#define READ_MISSES (PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

const struct hardware_event hardware_events[HARDWARE_EVENTS] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"dtlb_misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | READ_MISSES},
    {"itlb_misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_ITLB | READ_MISSES},
};

const struct hardware_event *hardware_return_event(void)
{
    /* ex_ret_near_ret, and BR_INST_RETIRED.NEAR_RETURN. Intel's small cores use another code. */
    static const struct hardware_event amd = {"returns", PERF_TYPE_RAW, 0xc8};
    static const struct hardware_event intel = {"returns", PERF_TYPE_RAW, 0x08c4};
    OWNED_MEMORY char *name = proc_read("/sys/bus/event_source/devices/cpu/caps/pmu_name");
    OWNED_MEMORY char *format = proc_read("/sys/bus/event_source/devices/cpu/format/event");

    if (text_index(LIST("sandybridge", "ivybridge", "haswell", "broadwell", "skylake", "icelake",
                        "sapphire_rapids", "granite_rapids"),
                   text_trim(name)) >= 0)
        return &intel;
    /* Only AMD's driver has event codes of 12 bits. */
    return text_equal(text_trim(format), "config:0-7,32-35") ? &amd : NULL;
}

int perf_open(struct perf_event_attr *attributes, pid_t thread, int cpu)
{
    attributes->size = sizeof(*attributes);
    return (int)syscall(SYS_perf_event_open, attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The types of a hybrid CPU's PMUs, or a single 0, which means the default one. */
static size_t list_pmus(uint64_t types[HARDWARE_MOST_PMUS])
{
    size_t count = 0;

    types[0] = 0;
    for (const char *const *name = LIST("cpu_core", "cpu_atom", "cpu_lowpower"); *name; name++) {
        OWNED_MEMORY char *type = proc_read("/sys/bus/event_source/devices/%s/type", *name);

        if (*type)
            types[count++] = strtoull(type, NULL, 10);
    }
    return count ?: 1;
}

static int open_counter(const struct hardware_event *event, bool in_kernel, uint64_t pmu)
{
    /* The caller never execs, so only its children's copies are ever enabled. */
    struct perf_event_attr attributes = {
        .type = event->type,
        .config = event->config | (event->type == PERF_TYPE_SOFTWARE ? 0 : pmu << 32),
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .exclude_user = in_kernel,
        .exclude_kernel = !in_kernel,
        .exclude_hv = true,
    };

    return perf_open(&attributes, 0, -1);
}

bool hardware_open(struct hardware *hardware, const struct hardware_event events[HARDWARE_EVENTS])
{
    uint64_t pmus[HARDWARE_MOST_PMUS];

    hardware->events = events;
    hardware->pmu_count = list_pmus(pmus);
    for (size_t i = 0; i < HARDWARE_EVENTS; i++) {
        for (int in_kernel = 0; in_kernel < 2; in_kernel++) {
            for (size_t pmu = 0; pmu < hardware->pmu_count; pmu++) {
                hardware->fds[i][in_kernel][pmu] = open_counter(&events[i], in_kernel, pmus[pmu]);
                if (hardware->fds[0][0][0] < 0)
                    return false;
            }
        }
    }
    return true;
}

struct reading {
    uint64_t count, enabled_ns, running_ns;
};

/* Each PMU counts only while the task is on its cores, so their counts and times add up. */
static struct reading read_and_close(const int *fds, size_t count)
{
    struct reading sum = {0};

    for (size_t pmu = 0; pmu < count; pmu++) {
        OWNED_FD int fd = fds[pmu];
        struct reading got;

        if (fd >= 0 && read(fd, &got, sizeof(got)) == sizeof(got))
            sum = (struct reading){sum.count + got.count, got.enabled_ns,
                                   sum.running_ns + got.running_ns};
    }
    return sum;
}

void hardware_answer(struct hardware *hardware, struct buffer *answer)
{
    double least_part = 1;

    answer_open(answer, "counters", "{");
    for (size_t i = 0; i < HARDWARE_EVENTS; i++) {
        for (int in_kernel = 0; in_kernel < 2; in_kernel++) {
            struct reading got = read_and_close(hardware->fds[i][in_kernel], hardware->pmu_count);

            if (!got.running_ns)
                continue;

            /* With more events than counters, the kernel lets them take turns. */
            double part = (double)got.running_ns / (double)got.enabled_ns;
            OWNED_MEMORY char *key =
                xformat("%s_%s", hardware->events[i].name, in_kernel ? "kernel" : "user");
            answer_number(answer, key, (double)(uint64_t)((double)got.count / part));
            least_part = part < least_part ? part : least_part;
        }
    }
    answer_close(answer, "}");
    answer_number(answer, "counted_part", least_part);
}
