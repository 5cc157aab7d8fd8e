#include "agent/observe/counter_programs.h"

#include <errno.h>
#include <sys/sysmacros.h>

#include "agent/observe/bpf.h"

#define IN_STATE(member) ((int16_t)offsetof(struct cpu_state, member))
#define IN_KEY(member) ((int16_t)(KEY + (int)offsetof(struct process_key, member)))
/* The first argument of the tracepoint tlb_flush, when a CPU loads another address space. */
#define TLB_FLUSH_ON_TASK_SWITCH 0

/* Places on a program's stack. */
enum {
    KEY = -8,
    VALUE = -16,
    AMOUNT = -24,
    CHANGED_PROCESS = -32,
};

/* Registers that helpers leave alone. */
enum {
    ARGUMENTS = BPF_REG_6,
    OWNER = BPF_REG_7,
    SLOT = BPF_REG_8,
    STATE = BPF_REG_9,
};

static void return_unless(struct program *program, int test, int tested, int32_t value)
{
    size_t holds = program_jump(program, test, tested, value);

    program_return(program, 0);
    program_land(program, holds);
}

static void store_value(struct program *program, int base, int16_t offset, int32_t value)
{
    program_set(program, BPF_REG_1, value);
    program_store(program, BPF_DW, base, offset, BPF_REG_1);
}

static void look_up_first(struct program *program, int map)
{
    store_value(program, BPF_REG_10, KEY, 0);
    program_call_on_map(program, BPF_FUNC_map_lookup_elem, map, KEY);
}

static void get_process_id(const struct counter_maps *maps, struct program *program)
{
    const struct stat *space = &maps->pid_namespace;

    if (!space->st_ino || space->st_ino == FIRST_PID_NAMESPACE) {
        program_call(program, BPF_FUNC_get_current_pid_tgid);
        program_apply(program, BPF_RSH, BPF_REG_0, 32);
        return;
    }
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

static void look_up_current_task(const struct counter_maps *maps, struct program *program)
{
    program_call(program, BPF_FUNC_get_current_task);
    program_store(program, BPF_DW, BPF_REG_10, KEY, BPF_REG_0);
    program_call_on_map(program, BPF_FUNC_map_lookup_elem, maps->tasks, KEY);
}

/* Sets OWNER. */
static void find_owner(const struct counter_maps *maps, struct program *program)
{
    size_t nobody;

    program_set(program, OWNER, OWNER_NOBODY);
    get_process_id(maps, program);
    if (maps->scope == COUNT_EVERYONE) {
        nobody = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
        program_copy(program, OWNER, BPF_REG_0);
    } else {
        program_store(program, BPF_W, BPF_REG_10, KEY, BPF_REG_0);
        program_call_on_map(program, BPF_FUNC_map_lookup_elem, maps->processes, KEY);
        size_t chosen = program_jump(program, BPF_JNE, BPF_REG_0, 0);
        look_up_current_task(maps, program);
        nobody = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
        program_land(program, chosen);
        program_load(program, BPF_W, OWNER, BPF_REG_0, 0);
    }
    program_land(program, nobody);
}

/* Sets ARGUMENTS and STATE, or returns between counting periods. */
static void begin(const struct counter_maps *maps, struct program *program)
{
    program_copy(program, ARGUMENTS, BPF_REG_1);
    look_up_first(program, maps->cpus);
    return_unless(program, BPF_JNE, BPF_REG_0, 0);
    program_copy(program, STATE, BPF_REG_0);
    program_load(program, BPF_DW, BPF_REG_0, STATE, IN_STATE(is_counting));
    return_unless(program, BPF_JNE, BPF_REG_0, 0);
}

/* Sets OWNER, which is looked up only once between two context switches. */
static void recall_owner(const struct counter_maps *maps, struct program *program)
{
    program_load(program, BPF_DW, OWNER, STATE, IN_STATE(owner));
    size_t known = program_jump(program, BPF_JNE, OWNER, OWNER_UNKNOWN);
    find_owner(maps, program);
    program_store(program, BPF_DW, STATE, IN_STATE(owner), OWNER);
    program_land(program, known);
}

/* To the number that register 0 points at. */
static void add_amount(struct program *program)
{
    program_load(program, BPF_DW, BPF_REG_1, BPF_REG_0, 0);
    program_load(program, BPF_DW, BPF_REG_2, BPF_REG_10, AMOUNT);
    program_combine(program, BPF_ADD, BPF_REG_1, BPF_REG_2);
    program_store(program, BPF_DW, BPF_REG_0, 0, BPF_REG_1);
}

/* Stores what is at `value` on the stack under KEY, and notes it if the map is full. */
static void insert(const struct counter_maps *maps, struct program *program, int map, int16_t value)
{
    program_point_at_stack(program, BPF_REG_3, value);
    program_set(program, BPF_REG_4, BPF_ANY);
    program_call_on_map(program, BPF_FUNC_map_update_elem, map, KEY);
    /* Some kernels do not extend the sign of this result. */
    program_apply(program, BPF_AND, BPF_REG_0, 0xff);
    size_t fitted = program_jump(program, BPF_JNE, BPF_REG_0, -E2BIG & 0xff);
    look_up_first(program, maps->overflows);
    size_t absent = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
    store_value(program, BPF_REG_0, 0, 1);
    program_land(program, absent);
    program_land(program, fitted);
}

/* Adds AMOUNT to OWNER's SLOT. */
static void count(const struct counter_maps *maps, struct program *program)
{
    bool by_process = maps->scope == COUNT_EVERYONE;

    program_store(program, BPF_W, BPF_REG_10, IN_KEY(pid), OWNER);
    if (by_process) {
        program_call(program, BPF_FUNC_get_smp_processor_id);
        program_store(program, BPF_H, BPF_REG_10, IN_KEY(cpu), BPF_REG_0);
        program_store(program, BPF_H, BPF_REG_10, IN_KEY(slot), SLOT);
    }
    program_call_on_map(program, BPF_FUNC_map_lookup_elem, maps->counts, KEY);
    size_t absent = program_jump(program, BPF_JEQ, BPF_REG_0, 0);
    if (!by_process) {
        program_apply(program, BPF_LSH, SLOT, 3);
        program_combine(program, BPF_ADD, BPF_REG_0, SLOT);
    }
    add_amount(program);
    if (by_process) {
        size_t done = program_jump(program, BPF_JA, 0, 0);

        program_land(program, absent);
        insert(maps, program, maps->counts, AMOUNT);
        program_land(program, done);
    } else {
        program_land(program, absent);
    }
}

static void count_one(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    store_value(program, BPF_REG_10, AMOUNT, 1);
    program_set(program, SLOT, slot);
    count(maps, program);
}

static void on_event(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    begin(maps, program);
    recall_owner(maps, program);
    return_unless(program, BPF_JNE, OWNER, OWNER_NOBODY);
    count_one(maps, slot, program);
    program_return(program, 0);
}

static void on_call(const struct counter_maps *maps, int32_t last_slot, struct program *program)
{
    begin(maps, program);
    recall_owner(maps, program);
    return_unless(program, BPF_JNE, OWNER, OWNER_NOBODY);
    program_load(program, BPF_DW, SLOT, ARGUMENTS, sizeof(uint64_t));
    size_t fits = program_jump(program, BPF_JLT, SLOT, last_slot);
    program_set(program, SLOT, last_slot);
    program_land(program, fits);
    store_value(program, BPF_REG_10, AMOUNT, 1);
    count(maps, program);
    program_return(program, 0);
}

/* This runs while the old task is still current, so the new one is credited when it leaves. */
static void on_address_space(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    (void)slot;
    begin(maps, program);
    program_load(program, BPF_DW, BPF_REG_0, ARGUMENTS, 0);
    return_unless(program, BPF_JEQ, BPF_REG_0, TLB_FLUSH_ON_TASK_SWITCH);
    store_value(program, STATE, IN_STATE(changed_process), 1);
    program_return(program, 0);
}

static void on_switch(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    begin(maps, program);
    recall_owner(maps, program);
    store_value(program, STATE, IN_STATE(owner), OWNER_UNKNOWN);
    program_load(program, BPF_DW, BPF_REG_0, STATE, IN_STATE(changed_process));
    program_store(program, BPF_DW, BPF_REG_10, CHANGED_PROCESS, BPF_REG_0);
    store_value(program, STATE, IN_STATE(changed_process), 0);

    program_call(program, BPF_FUNC_ktime_get_ns);
    program_load(program, BPF_DW, BPF_REG_1, STATE, IN_STATE(since_ns));
    program_store(program, BPF_DW, STATE, IN_STATE(since_ns), BPF_REG_0);
    program_combine(program, BPF_SUB, BPF_REG_0, BPF_REG_1);
    program_store(program, BPF_DW, BPF_REG_10, AMOUNT, BPF_REG_0);
    return_unless(program, BPF_JNE, OWNER, OWNER_NOBODY);
    program_set(program, SLOT, SLOT_RUN_NS);
    count(maps, program);

    count_one(maps, slot, program);
    program_load(program, BPF_DW, BPF_REG_0, BPF_REG_10, CHANGED_PROCESS);
    return_unless(program, BPF_JNE, BPF_REG_0, 0);
    count_one(maps, SLOT_PROCESS_SWITCHES, program);
    program_return(program, 0);
}

static void on_fork(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    (void)slot;
    program_copy(program, ARGUMENTS, BPF_REG_1);
    find_owner(maps, program);
    return_unless(program, BPF_JNE, OWNER, OWNER_NOBODY);
    program_load(program, BPF_DW, BPF_REG_0, ARGUMENTS, sizeof(uint64_t));
    program_store(program, BPF_DW, BPF_REG_10, KEY, BPF_REG_0);
    program_store(program, BPF_W, BPF_REG_10, VALUE, OWNER);
    insert(maps, program, maps->tasks, VALUE);
    program_return(program, 0);
}

static void on_exec(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    (void)slot;
    look_up_current_task(maps, program);
    return_unless(program, BPF_JNE, BPF_REG_0, 0);
    program_set(program, BPF_REG_1, OWNER_TARGET);
    program_store(program, BPF_W, BPF_REG_0, 0, BPF_REG_1);
    look_up_first(program, maps->cpus);
    return_unless(program, BPF_JNE, BPF_REG_0, 0);
    store_value(program, BPF_REG_0, IN_STATE(owner), OWNER_UNKNOWN);
    program_return(program, 0);
}

/* Not at its exit, after which a task still has its memory to free. */
static void on_task_free(const struct counter_maps *maps, int32_t slot, struct program *program)
{
    (void)slot;
    program_load(program, BPF_DW, BPF_REG_0, BPF_REG_1, 0);
    program_store(program, BPF_DW, BPF_REG_10, KEY, BPF_REG_0);
    program_call_on_map(program, BPF_FUNC_map_delete_elem, maps->tasks, KEY);
    program_return(program, 0);
}

const struct hook counter_hooks[HOOKS] = {
    [HOOK_FREE] = {"sched_process_free", on_task_free, 0, false},
    [HOOK_FORK] = {"sched_process_fork", on_fork, 0, false},
    [HOOK_EXEC] = {"sched_process_exec", on_exec, 0, false},
    /* The timer's tick also tells whose a task is that makes no calls. */
    {"hrtimer_expire_entry", on_event, SLOT_TIMERS, true},
    {"sched_process_exec", on_event, SLOT_EXECS, true},
    {"block_rq_issue", on_event, SLOT_DISK_REQUESTS, true},
    {"page_fault_user", on_event, SLOT_FAULTS, true},
    {"mm_page_alloc", on_event, SLOT_PAGES, true},
    {"net_dev_queue", on_event, SLOT_PACKETS, true},
    {"netif_receive_skb", on_event, SLOT_PACKETS, true},
    {"sched_waking", on_event, SLOT_WAKEUPS, true},
    {"tlb_flush", on_address_space, SLOT_PROCESS_SWITCHES, true},
    {"sched_switch", on_switch, SLOT_SWITCHES, false},
    {"kmem_cache_alloc", on_event, SLOT_OBJECTS, true},
    {"sys_enter", on_call, COUNTER_NUMBERS - 1, false},
};

void counter_write_filter(const struct counter_maps *maps, struct program *program)
{
    find_owner(maps, program);
    return_unless(program, BPF_JEQ, OWNER, OWNER_TARGET);
    program_return(program, 1);
}

void counter_write_returns(const struct counter_maps *maps, int32_t period, struct program *program)
{
    find_owner(maps, program);
    return_unless(program, BPF_JNE, OWNER, OWNER_NOBODY);
    store_value(program, BPF_REG_10, AMOUNT, period);
    program_set(program, SLOT, SLOT_RETURNS);
    count(maps, program);
    program_return(program, 0);
}
