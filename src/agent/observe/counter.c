#include "agent/observe/counter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "agent/observe/bpf.h"
#include "agent/observe/request.h"
#include "base/file.h"
#include "base/proc.h"

#define MOST_TASKS 32768
#define SLOT(member) ((int32_t)(offsetof(struct counts, member) / sizeof(uint64_t)))

enum role {
    IGNORED,
    COUNTED,
    OWN, /* the counting process, and its children until they exec */
};

/* Places on a program's stack. */
enum {
    KEY = -8,
    VALUE = -16,
};

/* Registers that helpers leave alone. */
enum {
    ARGUMENTS = BPF_REG_6,
    ROLE = BPF_REG_7,
    PLACE = BPF_REG_8,
};

enum hook {
    ON_CALL,
    ON_SWITCH,
    ON_EXIT, /* from here on they stay attached, so that no child is missed between windows */
    ON_FORK,
    ON_EXEC,
    HOOKS,
};

struct counter {
    enum counter_scope scope;
    struct stat pid_namespace;
    size_t possible_cpus;
    size_t missed_processes;
    int processes; /* process id to role */
    int tasks;     /* a child's task_struct address to role: its id cannot be read without BTF */
    int counts;
    int filter;
    int programs[HOOKS];
    int attachments[HOOKS];
};

static void put_process_id(const struct counter *counter, struct program *program)
{
    const struct stat *space = &counter->pid_namespace;

    if (!space->st_ino || space->st_ino == FIRST_PID_NAMESPACE) {
        program_call(program, BPF_FUNC_get_current_pid_tgid);
        program_apply(program, BPF_RSH, BPF_REG_0, 32);
    } else {
        /* This helper gives zero for a task of another namespace. */
        program_set_wide(program, BPF_REG_1,
                         (uint64_t)major(space->st_dev) << 20 | minor(space->st_dev));
        program_set_wide(program, BPF_REG_2, space->st_ino);
        program_point_at_stack(program, BPF_REG_3, VALUE);
        program_set(program, BPF_REG_4, sizeof(struct bpf_pidns_info));
        program_call(program, BPF_FUNC_get_ns_current_pid_tgid);
        program_load(program, BPF_W, BPF_REG_0, BPF_REG_10,
                     VALUE + (int)offsetof(struct bpf_pidns_info, tgid));
    }
    program_store(program, BPF_W, BPF_REG_10, KEY, BPF_REG_0);
}

static void call_on_current_task(const struct counter *counter, struct program *program,
                                 enum bpf_func_id helper)
{
    program_call(program, BPF_FUNC_get_current_task);
    program_store(program, BPF_DW, BPF_REG_10, KEY, BPF_REG_0);
    program_call_on_map(program, helper, counter->tasks, KEY);
}

/* Returns 0 for a task that is not counted. Otherwise sets ROLE and ARGUMENTS, and continues. */
static void find_role(const struct counter *counter, struct program *program)
{
    program_copy(program, ARGUMENTS, BPF_REG_1);
    program_set(program, ROLE, counter->scope == COUNT_EVERYONE ? COUNTED : IGNORED);
    put_process_id(counter, program);
    program_call_on_map(program, BPF_FUNC_map_lookup_elem, counter->processes, KEY);
    size_t chosen = program_jump(program, BPF_JNE, BPF_REG_0, 0);
    call_on_current_task(counter, program, BPF_FUNC_map_lookup_elem);
    size_t unknown = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
    program_land(program, chosen);
    program_load(program, BPF_W, ROLE, BPF_REG_0, 0);
    program_land(program, unknown);

    size_t known = program_jump(program, BPF_JNE, ROLE, IGNORED);
    program_return(program, 0);
    program_land(program, known);
}

/* Adds one to slot PLACE of this CPU's counts. */
static void count_and_return(const struct counter *counter, struct program *program)
{
    program_set(program, BPF_REG_0, 0);
    program_store(program, BPF_W, BPF_REG_10, KEY, BPF_REG_0);
    program_call_on_map(program, BPF_FUNC_map_lookup_elem, counter->counts, KEY);
    size_t absent = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
    program_apply(program, BPF_LSH, PLACE, 3);
    program_add(program, BPF_REG_0, PLACE);
    program_load(program, BPF_DW, BPF_REG_1, BPF_REG_0, 0);
    program_apply(program, BPF_ADD, BPF_REG_1, 1);
    program_store(program, BPF_DW, BPF_REG_0, 0, BPF_REG_1);
    program_land(program, absent);
    program_return(program, 0);
}

static void divert_own(struct program *program, int32_t slot)
{
    size_t counted = program_jump(program, BPF_JEQ, ROLE, COUNTED);

    program_set(program, PLACE, slot);
    program_land(program, counted);
}

static void on_call(const struct counter *counter, struct program *program)
{
    find_role(counter, program);
    program_load(program, BPF_DW, PLACE, ARGUMENTS, sizeof(uint64_t));
    size_t fits = program_jump(program, BPF_JLT, PLACE, COUNTER_NUMBERS);
    program_set(program, PLACE, COUNTER_NUMBERS - 1);
    program_land(program, fits);
    divert_own(program, SLOT(own_calls));
    count_and_return(counter, program);
}

static void on_switch(const struct counter *counter, struct program *program)
{
    find_role(counter, program);
    program_set(program, PLACE, SLOT(switches));
    divert_own(program, SLOT(own_switches));
    count_and_return(counter, program);
}

static void on_fork(const struct counter *counter, struct program *program)
{
    find_role(counter, program);
    program_load(program, BPF_DW, BPF_REG_0, ARGUMENTS, sizeof(uint64_t));
    program_store(program, BPF_DW, BPF_REG_10, KEY, BPF_REG_0);
    program_store(program, BPF_W, BPF_REG_10, VALUE, ROLE);
    program_point_at_stack(program, BPF_REG_3, VALUE);
    program_set(program, BPF_REG_4, BPF_ANY);
    program_call_on_map(program, BPF_FUNC_map_update_elem, counter->tasks, KEY);
    size_t full = program_jump(program, BPF_JNE, BPF_REG_0, 0);
    program_return(program, 0);
    program_land(program, full);
    program_set(program, PLACE, SLOT(missed_tasks));
    count_and_return(counter, program);
}

static void on_exec(const struct counter *counter, struct program *program)
{
    call_on_current_task(counter, program, BPF_FUNC_map_lookup_elem);
    size_t ignored = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
    program_set(program, BPF_REG_1, COUNTED);
    program_store(program, BPF_W, BPF_REG_0, 0, BPF_REG_1);
    program_land(program, ignored);
    program_return(program, 0);
}

static void on_task_exit(const struct counter *counter, struct program *program)
{
    call_on_current_task(counter, program, BPF_FUNC_map_delete_elem);
    program_return(program, 0);
}

static const struct {
    const char *tracepoint;
    void (*write)(const struct counter *counter, struct program *program);
} hooks[HOOKS] = {
    [ON_CALL] = {"sys_enter", on_call},
    [ON_SWITCH] = {"sched_switch", on_switch},
    [ON_EXIT] = {"sched_process_exit", on_task_exit},
    [ON_FORK] = {"sched_process_fork", on_fork},
    [ON_EXEC] = {"sched_process_exec", on_exec},
};

static int submit_filter(const struct counter *counter)
{
    struct program program = {0};

    find_role(counter, &program);
    size_t counted = program_jump(&program, BPF_JEQ, ROLE, COUNTED);
    program_return(&program, 0);
    program_land(&program, counted);
    program_return(&program, 1);
    return program_submit(&program, BPF_PROG_TYPE_PERF_EVENT);
}

/* At least as many as a per-CPU map has values for; 0 when unknown. */
static size_t count_possible_cpus(void)
{
    OWNED_MEMORY char *list = proc_read("/sys/devices/system/cpu/possible");
    const char *last = list + strlen(list);

    while (last > list && !strchr("-,", last[-1]))
        last--;
    return *list ? strtoul(last, NULL, 10) + 1 : 0;
}

static bool load(struct counter *counter)
{
    uint32_t self = (uint32_t)getpid();

    counter->processes = bpf_map_new(BPF_MAP_TYPE_HASH, sizeof(self), sizeof(uint32_t), MOST_TASKS);
    counter->tasks = bpf_map_new(BPF_MAP_TYPE_HASH, sizeof(void *), sizeof(uint32_t), MOST_TASKS);
    counter->counts =
        bpf_map_new(BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(uint32_t), sizeof(struct counts), 1);
    if (counter->processes < 0 || counter->tasks < 0 || counter->counts < 0 ||
        !bpf_map_set(counter->processes, &self, &(uint32_t){OWN}))
        return false;
    for (int hook = 0; hook < HOOKS; hook++) {
        struct program program = {0};

        hooks[hook].write(counter, &program);
        counter->programs[hook] = program_submit(&program, BPF_PROG_TYPE_RAW_TRACEPOINT);
        if (counter->programs[hook] < 0)
            return false;
    }
    counter->filter = submit_filter(counter);
    return true;
}

static bool attach(struct counter *counter, enum hook first, enum hook last, struct error *err)
{
    for (enum hook hook = first; hook <= last; hook++) {
        counter->attachments[hook] =
            program_attach(counter->programs[hook], hooks[hook].tracepoint);
        if (counter->attachments[hook] < 0)
            return fail(err, ERROR_UNAVAILABLE, "cannot attach to the tracepoint %s: %s",
                        hooks[hook].tracepoint, strerror(errno));
    }
    return true;
}

struct counter *counter_open(enum counter_scope scope, struct error *err)
{
    OWNED(counter) *counter = xcalloc(1, sizeof(*counter));
    struct rlimit locked = {0};

    *counter =
        (struct counter){.scope = scope, .processes = -1, .tasks = -1, .counts = -1, .filter = -1};
    for (int hook = 0; hook < HOOKS; hook++)
        counter->programs[hook] = counter->attachments[hook] = -1;
    stat("/proc/self/ns/pid", &counter->pid_namespace);
    counter->possible_cpus = count_possible_cpus();
    if (!counter->possible_cpus) {
        error_set(err, ERROR_UNAVAILABLE, "cannot read the list of CPUs: %s", strerror(errno));
        return NULL;
    }

    /* Before Linux 5.11, maps count as locked memory. Children must not inherit the change. */
    getrlimit(RLIMIT_MEMLOCK, &locked);
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    bool loaded = load(counter) ||
                  fail(err, ERROR_UNAVAILABLE, "the kernel refuses BPF: %s", strerror(errno));
    if (!loaded)
        error_hint(err, "Counting needs Linux 4.17, and root (sudo) or CAP_BPF and CAP_PERFMON");
    setrlimit(RLIMIT_MEMLOCK, &locked);
    if (!loaded || (scope != COUNT_EVERYONE &&
                    !attach(counter, ON_EXIT, scope == COUNT_STARTED ? ON_EXEC : ON_FORK, err)))
        return NULL;
    return TAKE(counter);
}

void counter_free(struct counter *counter)
{
    if (!counter)
        return;
    for (int hook = 0; hook < HOOKS; hook++) {
        file_close(&counter->attachments[hook]);
        file_close(&counter->programs[hook]);
    }
    file_close(&counter->filter);
    file_close(&counter->counts);
    file_close(&counter->tasks);
    file_close(&counter->processes);
    free(counter);
}

void counter_choose(struct counter *counter, pid_t pid)
{
    if (!bpf_map_set(counter->processes, &pid, &(uint32_t){COUNTED}))
        counter->missed_processes++;
}

void counter_forget(struct counter *counter, pid_t pid)
{
    bpf_map_remove(counter->processes, &pid);
}

int counter_sample_filter(const struct counter *counter)
{
    return counter->filter;
}

bool counter_start(struct counter *counter, struct error *err)
{
    if (attach(counter, ON_CALL, ON_SWITCH, err))
        return true;
    counter_stop(counter);
    return false;
}

void counter_stop(struct counter *counter)
{
    file_close(&counter->attachments[ON_CALL]);
    file_close(&counter->attachments[ON_SWITCH]);
}

bool counter_read(const struct counter *counter, struct counts *counts, struct error *err)
{
    OWNED_MEMORY struct counts *cpus = xcalloc(counter->possible_cpus, sizeof(*cpus));

    *counts = (struct counts){.missed_tasks = counter->missed_processes};
    if (!bpf_map_get(counter->counts, &(uint32_t){0}, cpus))
        return fail(err, ERROR_UNAVAILABLE, "cannot read the counts: %s", strerror(errno));
    for (const struct counts *cpu = cpus; cpu < cpus + counter->possible_cpus; cpu++) {
        for (size_t number = 0; number < COUNTER_NUMBERS; number++)
            counts->by_number[number] += cpu->by_number[number];
        counts->switches += cpu->switches;
        counts->own_calls += cpu->own_calls;
        counts->missed_tasks += cpu->missed_tasks;
    }
    if (counts->missed_tasks)
        return fail(err, ERROR_UNAVAILABLE, "there are more than %d tasks to follow", MOST_TASKS);
    return counts->own_calls ||
           fail(err, ERROR_UNAVAILABLE, "the kernel's tracepoint did not see spectax's own calls");
}

uint64_t counts_calls(const struct counts *counts)
{
    uint64_t sum = 0;

    for (size_t number = 0; number < COUNTER_NUMBERS; number++)
        sum += counts->by_number[number];
    return sum;
}

void counts_answer_numbers(const struct counts *counts, struct buffer *answer)
{
    answer_open(answer, "by_number", "{");
    for (size_t number = 0; number < COUNTER_NUMBERS; number++) {
        OWNED_MEMORY char *key = counts->by_number[number] ? xformat("%zu", number) : NULL;

        if (key)
            answer_number(answer, key, (double)counts->by_number[number]);
    }
    answer_close(answer, "}");
}
