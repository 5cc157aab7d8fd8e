#include "agent/observe/bpf.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

#define BATCH 512

/* The kernel refuses a request unless every byte that it does not use is zero. */
#define REQUEST(name) \
    union bpf_attr name; \
    memset(&(name), 0, sizeof(name))

static int ask(enum bpf_cmd command, union bpf_attr *request)
{
    return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

static int make_map(enum bpf_map_type type, size_t key_size, size_t value_size, size_t entries,
                    uint32_t flags)
{
    REQUEST(request);

    request.map_flags = flags;
    request.map_type = type;
    request.key_size = (uint32_t)key_size;
    request.value_size = (uint32_t)value_size;
    request.max_entries = (uint32_t)entries;
    return ask(BPF_MAP_CREATE, &request);
}

int bpf_map_new(enum bpf_map_type type, size_t key_size, size_t value_size, size_t entries)
{
    return make_map(type, key_size, value_size, entries, 0);
}

static bool ask_map(enum bpf_cmd command, int map, const void *key, const void *value)
{
    REQUEST(request);

    request.map_fd = (uint32_t)map;
    request.key = (uintptr_t)key;
    request.value = (uintptr_t)value;
    return ask(command, &request) == 0;
}

bool bpf_map_get(int map, const void *key, void *value)
{
    return ask_map(BPF_MAP_LOOKUP_ELEM, map, key, value);
}

bool bpf_map_set(int map, const void *key, const void *value)
{
    return ask_map(BPF_MAP_UPDATE_ELEM, map, key, value);
}

int bpf_map_new_constant(const void *value, size_t size)
{
    int map = make_map(BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), size, 1, BPF_F_RDONLY_PROG);

    if (map >= 0 &&
        !(bpf_map_set(map, &(uint32_t){0}, value) && ask_map(BPF_MAP_FREEZE, map, NULL, NULL)))
        file_close(&map);
    return map;
}

void bpf_map_remove(int map, const void *key)
{
    ask_map(BPF_MAP_DELETE_ELEM, map, key, NULL);
}

void bpf_map_empty(int map, void (*take)(void *context, const void *key, const void *value),
                   void *context)
{
    uint64_t keys[BATCH] = {0};
    uint64_t values[BATCH] = {0};
    uint64_t place = 0;

    for (bool is_first = true, has_more = true; has_more; is_first = false) {
        REQUEST(request);

        request.batch.map_fd = (uint32_t)map;
        request.batch.in_batch = is_first ? 0 : (uintptr_t)&place;
        request.batch.out_batch = (uintptr_t)&place;
        request.batch.keys = (uintptr_t)keys;
        request.batch.values = (uintptr_t)values;
        request.batch.count = BATCH;
        has_more = ask(BPF_MAP_LOOKUP_AND_DELETE_BATCH, &request) == 0;
        if (!has_more && errno != ENOENT)
            break;
        for (size_t i = 0; i < request.batch.count; i++)
            take(context, &keys[i], &values[i]);
        if (!has_more)
            return;
    }
    /* Linux has batches since 5.6. The next key is looked up while its predecessor still exists. */
    for (bool has_key = ask_map(BPF_MAP_GET_NEXT_KEY, map, NULL, keys); has_key;
         keys[0] = keys[1]) {
        has_key = ask_map(BPF_MAP_GET_NEXT_KEY, map, &keys[0], &keys[1]);
        if (bpf_map_get(map, keys, values))
            take(context, keys, values);
        bpf_map_remove(map, keys);
    }
}

static void emit(struct program *program, int code, int target, int source, int16_t offset,
                 int32_t value)
{
    assert(program->length < COUNT(program->code));
    program->code[program->length++] = (struct bpf_insn){(uint8_t)code, (unsigned)target & 0xf,
                                                         (unsigned)source & 0xf, offset, value};
}

void program_apply(struct program *program, int operation, int target, int32_t value)
{
    emit(program, BPF_ALU64 | operation, target, 0, 0, value);
}

void program_set(struct program *program, int target, int32_t value)
{
    program_apply(program, BPF_MOV, target, value);
}

static void set_wide(struct program *program, int target, int meaning, uint64_t value)
{
    emit(program, BPF_DW, target, meaning, 0, (int32_t)value); /* BPF_LD and BPF_IMM are 0 */
    emit(program, 0, 0, 0, 0, (int32_t)(value >> 32));
}

void program_set_wide(struct program *program, int target, uint64_t value)
{
    set_wide(program, target, 0, value);
}

void program_copy(struct program *program, int target, int source)
{
    emit(program, BPF_ALU64 | BPF_MOV | BPF_X, target, source, 0, 0);
}

void program_combine(struct program *program, int operation, int target, int source)
{
    emit(program, BPF_ALU64 | operation | BPF_X, target, source, 0, 0);
}

void program_load(struct program *program, int size, int target, int base, int16_t offset)
{
    emit(program, BPF_LDX | BPF_MEM | size, target, base, offset, 0);
}

void program_store(struct program *program, int size, int base, int16_t offset, int source)
{
    emit(program, BPF_STX | BPF_MEM | size, base, source, offset, 0);
}

void program_point_at_stack(struct program *program, int target, int16_t offset)
{
    program_copy(program, target, BPF_REG_10);
    program_apply(program, BPF_ADD, target, offset);
}

void program_point_at_map(struct program *program, int target, int map)
{
    set_wide(program, target, BPF_PSEUDO_MAP_VALUE, (uint64_t)map);
}

void program_call(struct program *program, enum bpf_func_id helper)
{
    emit(program, BPF_JMP | BPF_CALL, 0, 0, 0, (int32_t)helper);
}

void program_call_on_map(struct program *program, enum bpf_func_id helper, int map, int16_t key)
{
    set_wide(program, BPF_REG_1, BPF_PSEUDO_MAP_FD, (uint64_t)map);
    program_point_at_stack(program, BPF_REG_2, key);
    program_call(program, helper);
}

size_t program_jump(struct program *program, int test, int tested, int32_t value)
{
    emit(program, BPF_JMP | test, tested, 0, 0, value);
    return program->length - 1;
}

void program_land(struct program *program, size_t jump)
{
    program->code[jump].off = (int16_t)(program->length - jump - 1);
}

void program_return(struct program *program, int32_t value)
{
    program_set(program, BPF_REG_0, value);
    emit(program, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

int program_submit(const struct program *program, enum bpf_prog_type type)
{
    REQUEST(request);

    request.prog_type = type;
    request.insns = (uintptr_t)program->code;
    request.insn_cnt = (uint32_t)program->length;
    request.license = (uintptr_t) "GPL";
    return ask(BPF_PROG_LOAD, &request);
}

bool program_run(int program, uint64_t argument)
{
    REQUEST(request);

    request.test.prog_fd = (uint32_t)program;
    request.test.ctx_in = (uintptr_t)&argument;
    request.test.ctx_size_in = sizeof(argument);
    return ask(BPF_PROG_TEST_RUN, &request) == 0;
}

int program_attach(int program, const char *tracepoint)
{
    REQUEST(request);

    request.raw_tracepoint.name = (uintptr_t)tracepoint;
    request.raw_tracepoint.prog_fd = (uint32_t)program;
    return ask(BPF_RAW_TRACEPOINT_OPEN, &request);
}
