/* Kernel symbols that belong to a mitigation, or in which one does its work. */
#include "estimate/profile.h"

#include <fnmatch.h>

#include "agent/observe/texts.h"
#include "base/text.h"
#include "catalog/mechanisms.h"

#define ENTRY_CODE \
    LIST("entry_SYS*", "entry_INT80*", "__entry_trampoline*", "syscall_return_via_sysret", \
         "error_entry", "paranoid_entry", "sync_regs", "swapgs_restore_regs*", "native_ir*", \
         "common_interrupt_return", "asm_exc_*", "asm_sysvec_*", "asm_common_interrupt", \
         "do_syscall_64", "*do_fast_syscall_32", "do_int80_*", "*syscall_enter_from_user_mode*", \
         "*exit_to_user_mode*", "irqentry_exit", "do_user_addr_fault", "system_call*", "tramp_*", \
         "el0_svc*", "el0t_64_*", "el0_da")

/* Words in the names of kernel code that goes through memory in a loop, with no function return. */
static const char *const bulk_words[] = {
    "copy_to",
    "copy_from",
    "copy_user",
    "copy_mc",
    "copyin",
    "copyout",
    "copy_page",
    "clear_page",
    "clear_user",
    "read_zero",
    "iter_zero",
    "init_pages",
    "post_alloc_hook",
    "prep_new_page",
    "memset",
    "memcpy",
    "memmove",
    "memcmp",
    "memchr",
    "rep_movs",
    "rep_stos",
    "csum",
    "crc",
    "aes",
    "sha1",
    "sha256",
    "sha512",
    "chacha",
    "blake2",
    "LZ4",
    "lzo",
    "ZSTD",
    "HUF_",
    "xor_",
    "raid6",
    "spin_lock_slowpath",
    "osq_lock",
    "spin_on_owner",
    "delay_",
    "poll_idle",
};

/* The same for code that may wait for hardware, or that gets the samples of code before it. */
static const char *const waiting_words[] = {
    "spin",
    "idle",
    "halt",
    "iowrite",
    "ioread",
    "vp_notify",
    "msr",
    "apic",
    "_ipi",
    "_IPI",
    "smp_call_function",
    "flush_tlb",
    "clock_read",
    "read_tsc",
    "read_hpet",
    "acpi_pm",
    "vcpu_run",
    "vcpu_enter",
    "bpf_prog_",
    "ibpb",
    "switch_mm",
    "finish_task_switch",
};

/* Code that several mechanisms share. A mechanism's own symbols are in its catalog row. */
static const struct {
    const char *name;
    const char *const *patterns;
} shared_code[] = {
    {"ssbd, stibp", LIST("*speculation_ctrl_update*", "__switch_to_xtra", "update_spec_ctrl_cond")},
    {"entry: pti, verw, ibrs", ENTRY_CODE},
    {"switch: pti, ibpb", LIST("switch_mm*", "load_new_mm_cr3*", "__switch_to*",
                               "finish_task_switch*", "native_flush_tlb*", "flush_tlb_func*")},
};

/*
 * A sample names the instruction after the slow one, so these end where it points. There is no
 * disassembler: only what mitigations and kernel entries are made of has a name.
 */
static const struct {
    unsigned arch;
    const char *hex; /* a glob pattern */
    const char *name;
} instructions[] = {
    {ARCH_X86, "*0f002d????????", "verw"},
    {ARCH_X86, "*0f002c24", "verw"},
    {ARCH_X86, "*0f006c24??", "verw"},
    {ARCH_X86, "*0f22d[89a-f]", "mov to cr3"},
    {ARCH_X86, "*0f01f8", "swapgs"},
    {ARCH_X86, "*0faee8", "lfence"},
    {ARCH_X86, "*660f3882??", "invpcid"},
    {ARCH_X86, "*0f30", "wrmsr"},
    {ARCH_X86, "*0f05", "syscall"},
    {ARCH_X86, "*cd80", "int 0x80"},
    /* Interrupts come on after the instruction that follows sti, which is padding here. */
    {ARCH_X86, "*fb0f1f440000", "sti"},
    {ARCH_X86, "*fb0f1f4000", "sti"},
    {ARCH_X86, "*fb90", "sti"},
    {ARCH_ARM64, "*010000d4", "svc"},
    {ARCH_ARM64, "*df3f03d5", "isb"},
    {ARCH_ARM64, "*ff4?03d5", "msr daifclr"},
};

/* `patterns` are globs for kernel symbols, or NULL. */
static bool symbol_matches(const char *frame, const char *const *patterns)
{
    if (!patterns || !text_ends_with(frame, KERNEL_FRAME_MARK))
        return false;

    OWNED_MEMORY char *symbol = xmemdup(frame, strlen(frame) - strlen(KERNEL_FRAME_MARK));
    /* Early boot code knows some symbols by a second name. */
    const char *plain = text_after(symbol, "__pi_") ?: symbol;
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, plain, 0) == 0)
            return true;
    return false;
}

static bool has_word(const char *frame, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(frame, words[i]))
            return true;
    return false;
}

enum code_kind symbol_code_kind(const char *frame)
{
    if (!text_ends_with(frame, KERNEL_FRAME_MARK))
        return CODE_USER;
    if (has_word(frame, bulk_words, COUNT(bulk_words)))
        return CODE_BULK;
    return has_word(frame, waiting_words, COUNT(waiting_words)) || symbol_matches(frame, ENTRY_CODE)
               ? CODE_UNCLEAR
               : CODE_ORDINARY;
}

const char *symbol_class(const char *frame)
{
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        if (symbol_matches(frame, catalog_mechanisms[i].symbols))
            return catalog_mechanisms[i].name;
    for (size_t i = 0; i < COUNT(shared_code); i++)
        if (symbol_matches(frame, shared_code[i].patterns))
            return shared_code[i].name;
    return NULL;
}

const char *symbol_instruction(const char *code, const char *arch)
{
    if (strlen(code) != 4 * (size_t)SPOT_CODE_BYTES)
        return NULL;

    OWNED_MEMORY char *before = xmemdup(code, 2 * (size_t)SPOT_CODE_BYTES);
    for (size_t i = 0; i < COUNT(instructions); i++)
        if (instructions[i].arch & catalog_arch(arch) &&
            fnmatch(instructions[i].hex, before, 0) == 0)
            return instructions[i].name;
    return NULL;
}
