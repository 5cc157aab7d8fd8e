#include "base/proc.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define LARGEST_FILE ((size_t)64 << 20)
#define PF_KTHREAD 0x00200000

char *proc_read(const char *path_format, ...)
{
    struct buffer text = {0};
    va_list arguments;

    va_start(arguments, path_format);
    OWNED_MEMORY char *path = xvformat(path_format, arguments);
    va_end(arguments);
    file_read(path, LARGEST_FILE, &text);
    return buffer_take(&text);
}

bool proc_parse_stat(const char *text, struct proc_stat *stat)
{
    /* As proc(5) numbers the fields. */
    enum {
        PARENT = 4,
        FLAGS = 9,
        MINOR,
        CHILD_MINOR,
        MAJOR,
        CHILD_MAJOR,
        SYSTEM = 15,
        CHILD_USER,
        CHILD_SYSTEM,
        THREADS = 20,
        START = 22,
        PROCESSOR = 39,
        GUEST = 43
    };
    /* "PID (NAME) STATE PARENT ...", where the name may contain anything. */
    const char *name_end = strrchr(text, ')');
    const char *name = strchr(text, '(');
    int64_t field[GUEST + 1];

    if (!name || !name_end || name_end < name || strlen(name_end) < 4)
        return false;

    char *next = (char *)name_end + 3;
    for (int i = PARENT; i <= GUEST; i++)
        field[i] = strtoll(next, &next, 10);
    *stat = (struct proc_stat){
        .is_kernel_thread = field[FLAGS] & PF_KTHREAD,
        .state = name_end[2],
        .system_time = field[SYSTEM],
        .guest_time = field[GUEST],
        .children_system_time = field[CHILD_SYSTEM],
        .parent = (pid_t)field[PARENT],
        .cpu = (int)field[PROCESSOR],
        .threads = field[THREADS],
        .start_time = field[START],
        .faults = field[MINOR] + field[MAJOR],
        .children_faults = field[CHILD_MINOR] + field[CHILD_MAJOR],
        .children_time = field[CHILD_USER] + field[CHILD_SYSTEM],
    };
    for (size_t i = 0; ++name < name_end && i + 1 < sizeof(stat->name); i++)
        stat->name[i] = *name;
    return true;
}

bool proc_read_stat(pid_t pid, struct proc_stat *stat)
{
    OWNED_MEMORY char *text = proc_read("/proc/%d/stat", pid);

    return proc_parse_stat(text, stat);
}

bool proc_read_thread_stat(pid_t pid, pid_t thread, struct proc_stat *stat)
{
    OWNED_MEMORY char *text = proc_read("/proc/%d/task/%d/stat", pid, thread);

    return proc_parse_stat(text, stat);
}

struct cpu_ticks proc_parse_cpu_ticks(const char *text)
{
    struct cpu_ticks ticks = {0};
    /* user, nice, system, idle, iowait, irq, softirq, steal */
    double *const columns[] = {&ticks.busy,    &ticks.busy,   &ticks.system, &ticks.idle,
                               &ticks.io_wait, &ticks.system, &ticks.system, &ticks.stolen};
    char *next = (char *)text + strcspn(text, " ");

    for (size_t i = 0; i < COUNT(columns); i++)
        *columns[i] += strtod(next, &next);
    ticks.busy += ticks.system;
    return ticks;
}

/* "START-END r-xp OFFSET DEVICE INODE NAME" */
struct proc_mapping proc_parse_mapping(const char *line)
{
    char *rest;
    struct proc_mapping mapping = {.start = strtoull(line, &rest, 16), .name = ""};

    mapping.end = strtoull(rest + (*rest != '\0'), &rest, 16);
    if (strlen(rest) > 5) {
        mapping.is_executable = rest[3] == 'x';
        mapping.offset = strtoull(rest + 5, NULL, 16);
        mapping.name = strpbrk(rest, "/[") ?: "";
    }
    return mapping;
}
