/*
 * Just enough BPF for the counters: maps, and programs put together by hand. libbpf would need
 * libelf and a BPF compiler for each of the agent's architectures. Failures leave errno.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int bpf_map_new(enum bpf_map_type type, size_t key_size, size_t value_size, size_t entries);
/* An array of one value, which programs may take for a constant. */
int bpf_map_new_constant(const void *value, size_t size);
bool bpf_map_get(int map, const void *key, void *value);
bool bpf_map_set(int map, const void *key, const void *value);
void bpf_map_remove(int map, const void *key);
/* Takes every entry out of a hash map whose keys and values have 8 bytes. */
void bpf_map_empty(int map, void (*take)(void *context, const void *key, const void *value),
                   void *context);

struct program {
    struct bpf_insn code[256];
    size_t length;
};

void program_set(struct program *program, int target, int32_t value);
void program_set_wide(struct program *program, int target, uint64_t value);
void program_copy(struct program *program, int target, int source);
/* `operation` is BPF_ADD, BPF_LSH or the like. */
void program_apply(struct program *program, int operation, int target, int32_t value);
void program_combine(struct program *program, int operation, int target, int source);
/* `size` is BPF_H, BPF_W or BPF_DW. */
void program_load(struct program *program, int size, int target, int base, int16_t offset);
void program_store(struct program *program, int size, int base, int16_t offset, int source);
void program_point_at_stack(struct program *program, int target, int16_t offset);
/* At the value of an array that has only one. */
void program_point_at_map(struct program *program, int target, int map);
void program_call(struct program *program, enum bpf_func_id helper);
/* Calls a helper on a map and a key that is on the stack. */
void program_call_on_map(struct program *program, enum bpf_func_id helper, int map, int16_t key);
/* Jumps forward when the test holds, to where program_land is given the returned place. */
size_t program_jump(struct program *program, int test, int tested, int32_t value);
void program_land(struct program *program, size_t jump);
void program_return(struct program *program, int32_t value);

/* Both return a descriptor, or -1. Closing an attachment's ends it. */
int program_submit(const struct program *program, enum bpf_prog_type type);
int program_attach(int program, const char *tracepoint);
/* Runs a program for raw tracepoints once, attached to none. */
bool program_run(int program, uint64_t argument);
