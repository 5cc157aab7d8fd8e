/*
 * A plugin for QEMU's x86-64 emulator that counts the kernel's returns and indirect branches. Each
 * time that the guest runs the marker, it appends both totals to the file of its argument log=FILE.
 * The guest must have one CPU.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "marker.h"

/* Debian does not install qemu-plugin.h. These are from version 1 of the interface, up to QEMU 8.
 */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
enum {
    QEMU_PLUGIN_CB_NO_REGS = 0,
    QEMU_PLUGIN_INLINE_ADD_U64 = 0,
};
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *instruction,
                                            void (*callback)(unsigned, void *), int flags,
                                            void *context);
void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_plugin_insn *instruction, int operation,
                                                void *counter, uint64_t amount);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);

int qemu_plugin_version = 1;
int qemu_plugin_install(uint64_t id, const void *information, int argc, char **argv);

static uint64_t returns;
static uint64_t branches;
static FILE *log_file;

static void on_marker(unsigned cpu, void *context)
{
    (void)cpu;
    (void)context;
    fprintf(log_file, "[%ju, %ju]\n", (uintmax_t)returns, (uintmax_t)branches);
    fflush(log_file);
}

/* Segment, notrack, bnd, rep and REX. */
static bool is_prefix(uint8_t byte)
{
    return byte == 0x2e || byte == 0x3e || byte == 0x65 || byte == 0xf2 || byte == 0xf3 ||
           (byte & 0xf0) == 0x40;
}

static uint64_t *counter_for(const uint8_t *code, size_t size)
{
    for (; size > 1 && is_prefix(*code); size--)
        code++;
    if (size && (*code == 0xc3 || *code == 0xc2))
        return &returns;
    /* The middle bits of the second byte select a near call (2) or a near jump (4). */
    if (size > 1 && *code == 0xff && ((code[1] >> 3 & 7) == 2 || (code[1] >> 3 & 7) == 4))
        return &branches;
    return NULL;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    static const uint8_t marker[] = {MARKER_BYTES};

    (void)id;
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        const uint8_t *code = qemu_plugin_insn_data(instruction);
        size_t size = qemu_plugin_insn_size(instruction);
        bool in_kernel = qemu_plugin_insn_vaddr(instruction) >> 63;
        uint64_t *counter = in_kernel ? counter_for(code, size) : NULL;

        if (counter)
            qemu_plugin_register_vcpu_insn_exec_inline(instruction, QEMU_PLUGIN_INLINE_ADD_U64,
                                                       counter, 1);
        else if (size == sizeof(marker) && memcmp(code, marker, size) == 0)
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_marker, QEMU_PLUGIN_CB_NO_REGS,
                                                   NULL);
    }
}

int qemu_plugin_install(uint64_t id, const void *information, int argc, char **argv)
{
    (void)information;
    if (argc == 1 && strncmp(argv[0], "log=", strlen("log=")) == 0)
        log_file = fopen(argv[0] + strlen("log="), "we");
    if (!log_file) {
        fputs("the plugin needs log=FILE, with a file that it can write\n", stderr);
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
