/* A guest's CPUs among the host's. */
#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/parse.h"
#include "base/pids.h"
#include "base/proc.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "venue/guest/qemu.h"

/* Empties the set. */
static size_t order_by_core(cpu_set_t *allowed, size_t order[CPU_SETSIZE])
{
    size_t count = 0;

    for (size_t first = 0; first < CPU_SETSIZE; first++) {
        if (!CPU_ISSET(first, allowed))
            continue;

        OWNED_MEMORY char *path =
            xformat("/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", first);
        OWNED_MEMORY char *list = machine_read(path);
        bool same_core[CPU_SETSIZE] = {false};

        parse_ranges(list, same_core, CPU_SETSIZE, &(struct error){0});
        same_core[first] = true;
        for (size_t cpu = first; cpu < CPU_SETSIZE; cpu++) {
            if (same_core[cpu] && CPU_ISSET(cpu, allowed)) {
                order[count++] = cpu;
                CPU_CLR(cpu, allowed);
            }
        }
    }
    return count;
}

pid_t vcpus_find_thread(pid_t qemu, size_t vcpu)
{
    SCOPED(pids) threads = {0};
    OWNED_MEMORY char *prefix = xformat("CPU %zu/", vcpu); /* as in "CPU 0/KVM" */

    pids_add_threads(qemu, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        OWNED_MEMORY char *name = proc_read("/proc/%d/task/%d/comm", qemu, threads.items[i]);

        if (text_after(name, prefix))
            return threads.items[i];
    }
    return 0;
}

void vcpus_pin(pid_t qemu, size_t count)
{
    size_t order[CPU_SETSIZE];
    cpu_set_t set;

    if (sched_getaffinity(qemu, sizeof(set), &set) < 0 || order_by_core(&set, order) < count)
        return;
    for (size_t vcpu = 0; vcpu < count; vcpu++) {
        pid_t thread = vcpus_find_thread(qemu, vcpu);

        CPU_ZERO(&set);
        CPU_SET(order[vcpu], &set);
        if (thread)
            sched_setaffinity(thread, sizeof(set), &set);
    }
}

double vcpus_waited_s(pid_t qemu)
{
    SCOPED(pids) threads = {0};
    int64_t longest_ns = 0;

    pids_add_threads(qemu, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        /* Time on a CPU, then time waiting for one. */
        OWNED_MEMORY char *times = proc_read("/proc/%d/task/%d/schedstat", qemu, threads.items[i]);
        int64_t waited_ns = strtoll(times + strcspn(times, " "), NULL, 10);

        longest_ns = waited_ns > longest_ns ? waited_ns : longest_ns;
    }
    return clock_seconds(longest_ns);
}
