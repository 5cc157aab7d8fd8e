#include "estimate/kernel_names.h"

#include <stdlib.h>

#include "agent/observe/bpf.h"
#include "agent/observe/stacks.h"
#include "agent/observe/symbols.h"
#include "base/file.h"
#include "base/text.h"

#define NAME_SIZE 128
#define REMEMBERED 4093
#define NO_NAME "[kernel]"

struct kernel_names {
    int program; /* -1: `symbols` is used */
    int output;
    struct symbols symbols;
    struct {
        uint64_t address;
        char *frame;
    } recent[REMEMBERED];
};

/* It prints its first argument into the output map. Linux has this helper since 5.13. */
static int load_program(int output)
{
    static const char format[8] = "%ps";
    OWNED_FD int constant = bpf_map_new_constant(format, sizeof(format));
    struct program program = {0};

    if (constant < 0 || output < 0)
        return -1;
    program_load(&program, BPF_DW, BPF_REG_0, BPF_REG_1, 0);
    program_store(&program, BPF_DW, BPF_REG_10, -8, BPF_REG_0);
    program_point_at_map(&program, BPF_REG_1, output);
    program_set(&program, BPF_REG_2, NAME_SIZE);
    program_point_at_map(&program, BPF_REG_3, constant);
    program_point_at_stack(&program, BPF_REG_4, -8);
    program_set(&program, BPF_REG_5, sizeof(uint64_t));
    program_call(&program, BPF_FUNC_snprintf);
    program_return(&program, 0);
    return program_submit(&program, BPF_PROG_TYPE_RAW_TRACEPOINT);
}

struct kernel_names *kernel_names_new(void)
{
    OWNED(kernel_names) *names = xcalloc(1, sizeof(*names));

    names->symbols.fd = -1;
    names->output = bpf_map_new(BPF_MAP_TYPE_ARRAY, sizeof(uint32_t), NAME_SIZE, 1);
    names->program = load_program(names->output);
    if (names->program >= 0 && program_run(names->program, 0))
        return TAKE(names);
    file_close(&names->program);
    symbols_of_kernel(&names->symbols, false);
    return names->symbols.table.length ? TAKE(names) : NULL;
}

void kernel_names_free(struct kernel_names *names)
{
    if (!names)
        return;
    for (size_t i = 0; i < REMEMBERED; i++)
        free(names->recent[i].frame);
    symbols_clear(&names->symbols);
    file_close(&names->program);
    file_close(&names->output);
    free(names);
}

static char *look_up(const struct kernel_names *names, uint64_t address)
{
    const struct symbol *symbol = symbols_find(&names->symbols, address);
    const char *name = symbol ? symbols_name(&names->symbols, symbol) : NO_NAME;
    char printed[NAME_SIZE + 1] = "";

    /* The kernel prints an address that has no name as a number, and a module after the name. */
    if (names->program >= 0 && program_run(names->program, address) &&
        bpf_map_get(names->output, &(uint32_t){0}, printed) && *printed &&
        !text_after(printed, "0x"))
        name = printed;
    return xformat("%.*s" KERNEL_FRAME_MARK, (int)strcspn(name, " "), name);
}

const char *kernel_names_frame(struct kernel_names *names, uint64_t address)
{
    size_t place = (size_t)(address % REMEMBERED);

    if (!names->recent[place].frame || names->recent[place].address != address)
        memory_replace(&names->recent[place].frame, look_up(names, address));
    names->recent[place].address = address;
    return names->recent[place].frame;
}
