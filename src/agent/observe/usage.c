#include "agent/observe/usage.h"

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/observe/request.h"
#include "base/clock.h"
#include "base/proc.h"
#include "base/text.h"

/* Threads inherit the controls, so a few stand for a pool of thousands. */
#define MOST_THREADS_READ 4

double usage_seconds_of_ticks(double ticks)
{
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtod(found + strlen(label), NULL) : NAN;
}

double usage_read_cpu_s(pid_t pid)
{
    struct timespec time;
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) < 0)
        return NAN;
    return (double)time.tv_sec + clock_seconds(time.tv_nsec);
}

double usage_read_switches(pid_t pid)
{
    SCOPED(pids) threads = {0};
    double sum = 0;

    pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        OWNED_MEMORY char *status = proc_read("/proc/%d/task/%d/status", pid, threads.items[i]);

        if (*status)
            sum += number_after(status, "\nvoluntary_ctxt_switches:") +
                   number_after(status, "\nnonvoluntary_ctxt_switches:");
    }
    return sum;
}

void usage_read_io(const char *task, struct usage *usage)
{
    OWNED_MEMORY char *text = proc_read("/proc/%s/io", task);

    usage->read_writes = number_after(text, "syscr:") + number_after(text, "syscw:");
    usage->bytes = number_after(text, "rchar:") + number_after(text, "wchar:");
}

void usage_read_opt_ins(pid_t pid, bool first_thread_only, double parts[OPT_INS])
{
    /* "globally mitigated" and "always disabled" are the kernel's choice, not the process's. */
    const char *const *const states[OPT_INS] = {
        LIST("thread mitigated", "thread force mitigated"),
        LIST("conditional disabled", "conditional force disabled"),
    };
    static const char *const fields[OPT_INS] = {"Speculation_Store_Bypass",
                                                "SpeculationIndirectBranch"};
    SCOPED(pids) threads = {0};
    double with_it[OPT_INS] = {0};
    double read = 0;

    if (first_thread_only)
        *APPEND(threads.items, threads.count) = pid;
    else
        pids_add_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i += 1 + (threads.count - 1) / MOST_THREADS_READ) {
        OWNED_MEMORY char *status = proc_read("/proc/%d/task/%d/status", pid, threads.items[i]);

        read += *status != '\0';
        for (size_t which = 0; which < OPT_INS; which++) {
            OWNED_MEMORY char *state = text_field(status, fields[which]);

            with_it[which] += state && text_index(states[which], state) >= 0;
        }
    }
    for (size_t which = 0; read > 0 && which < OPT_INS; which++)
        parts[which] = with_it[which] / read;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct usage usage_of_reaped(void)
{
    struct rusage children = {0};
    struct usage own = {0};

    usage_read_io("thread-self", &own);
    getrusage(RUSAGE_CHILDREN, &children);

    struct usage usage = {
        .cpu_s = seconds_of(children.ru_utime) + seconds_of(children.ru_stime),
        .system_s = seconds_of(children.ru_stime),
        .faults = (double)children.ru_minflt + (double)children.ru_majflt,
        .switches = (double)children.ru_nvcsw + (double)children.ru_nivcsw,
    };
    usage_read_io("self", &usage);
    usage_add(&usage, &own, -1);
    return usage;
}

struct machine_usage usage_of_machine(void)
{
    OWNED_MEMORY char *stat = proc_read("/proc/stat");
    OWNED_MEMORY char *memory = proc_read("/proc/vmstat");
    struct cpu_ticks ticks = proc_parse_cpu_ticks(stat);

    return (struct machine_usage){
        .usage.cpu_s = *stat ? usage_seconds_of_ticks(ticks.busy) : NAN,
        .usage.system_s = usage_seconds_of_ticks(ticks.system),
        .usage.faults = number_after(memory, "\npgfault "),
        .usage.read_writes = NAN,
        .usage.bytes = NAN,
        .usage.switches = number_after(stat, "\nctxt "),
        .interrupts = number_after(stat, "\nintr "),
        .stolen_s = usage_seconds_of_ticks(ticks.stolen),
    };
}

struct machine_usage usage_of_machine_since(const struct machine_usage *before)
{
    struct machine_usage now = usage_of_machine();

    usage_add(&now.usage, &before->usage, -1);
    now.interrupts -= before->interrupts;
    now.stolen_s -= before->stolen_s;
    return now;
}

void usage_add(struct usage *sum, const struct usage *term, double weight)
{
    sum->cpu_s += weight * term->cpu_s;
    sum->system_s += weight * term->system_s;
    sum->guest_s += weight * term->guest_s;
    sum->faults += weight * term->faults;
    sum->read_writes += weight * term->read_writes;
    sum->bytes += weight * term->bytes;
    sum->switches += weight * term->switches;
    for (size_t which = 0; which < OPT_INS; which++)
        sum->opted_in_s[which] += weight * term->opted_in_s[which];
}

void usage_answer(const struct usage *usage, struct buffer *answer)
{
    answer_number(answer, "cpu_s", usage->cpu_s);
    answer_number(answer, "system_s", usage->system_s);
    answer_number(answer, "faults", usage->faults);
    answer_number(answer, "read_writes", usage->read_writes);
    answer_number(answer, "bytes", usage->bytes);
    answer_number(answer, "switches", usage->switches);
}
