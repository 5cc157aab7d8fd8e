#include "base/cpus.h"

#include <sched.h>

#include "base/buffer.h"
#include "base/parse.h"

static bool read_set(const char *list, cpu_set_t *set, struct error *err)
{
    bool members[CPU_SETSIZE] = {false};

    CPU_ZERO(set);
    if (!parse_ranges(list, members, CPU_SETSIZE, err))
        return false;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (members[cpu])
            CPU_SET(cpu, set);
    return true;
}

bool cpus_pin(const char *list, struct error *err)
{
    cpu_set_t wanted;
    cpu_set_t got;

    if (!read_set(list, &wanted, err))
        return false;
    /* The kernel drops CPUs that are offline or outside the cpuset silently. */
    if (sched_setaffinity(0, sizeof(wanted), &wanted) < 0 ||
        sched_getaffinity(0, sizeof(got), &got) < 0 || !CPU_EQUAL(&wanted, &got))
        return fail(err, ERROR_USAGE, "'%s' names a CPU that is absent or not allowed here", list);
    return true;
}

bool cpus_check(const char *list, struct error *err)
{
    cpu_set_t before;
    bool saved = sched_getaffinity(0, sizeof(before), &before) == 0;
    bool possible = cpus_pin(list, err);

    if (saved)
        sched_setaffinity(0, sizeof(before), &before);
    return possible;
}

char *cpus_allowed(void)
{
    struct buffer list = {0};
    cpu_set_t set;

    CPU_ZERO(&set);
    sched_getaffinity(0, sizeof(set), &set);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        size_t first = cpu;

        if (!CPU_ISSET(cpu, &set))
            continue;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, &set))
            cpu++;
        buffer_separate(&list, ",");
        buffer_format(&list, "%zu", first);
        if (cpu > first)
            buffer_format(&list, "-%zu", cpu);
    }
    return buffer_take(&list);
}

/* Otherwise the thread could preempt the caller, and run or fork while it is confined. */
static bool leave_cpu(size_t cpu)
{
    cpu_set_t allowed;

    if (sched_getcpu() != (int)cpu)
        return true;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
        return false;

    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    return sched_setaffinity(0, sizeof(others), &others) == 0 &&
           sched_setaffinity(0, sizeof(allowed), &allowed) == 0;
}

struct cpu_steering cpus_steer(pid_t thread, int cpu)
{
    struct cpu_steering steering = {0};
    cpu_set_t one;

    if (!thread || cpu < 0 || cpu >= CPU_SETSIZE ||
        sched_getaffinity(thread, sizeof(steering.allowed), &steering.allowed) < 0 ||
        CPU_COUNT(&steering.allowed) == 1 || !CPU_ISSET((size_t)cpu, &steering.allowed))
        return steering;
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    if (leave_cpu((size_t)cpu) && sched_setaffinity(thread, sizeof(one), &one) == 0)
        steering.thread = thread;
    return steering;
}

void cpus_end_steering(const struct cpu_steering *steering)
{
    if (steering->thread)
        sched_setaffinity(steering->thread, sizeof(steering->allowed), &steering->allowed);
}
