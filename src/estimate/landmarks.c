#include "estimate/landmarks.h"

#include <fnmatch.h>

#include "agent/observe/stacks.h"
#include "base/text.h"
#include "catalog/mechanisms.h"

static const struct landmark landmarks[] = {
    {"its", LIST("its"), LIST("__x86_indirect_its_thunk*", "its_return_thunk", "its_static_thunk")},
    {"retpoline", LIST("retpoline", "lfence"), LIST("__x86_indirect_*thunk*")},
    {"safe-ret", LIST("safe-ret"), LIST("srso_*ret", "srso_*return_thunk")},
    {"unret", LIST("unret"),
     LIST("retbleed_return_thunk", "retbleed_untrain_ret", "zen_untrain_ret",
          "__x86_return_thunk")},
    {"call-depth", LIST("call-depth"), LIST("call_depth_return_thunk", "__x86_return_skl")},
    {"expoline", LIST("expoline"), LIST("__s390_indirect_jump*")},
    {"bhb-clear", NULL, LIST("clear_bhb_loop*", "spectre_bhb_*")},
    {"ibpb", NULL, LIST("entry_ibpb", "write_ibpb", "cond_ibpb", "cond_mitigation")},
    {"ssbd, stibp", NULL,
     LIST("*speculation_ctrl_update*", "__switch_to_xtra", "update_spec_ctrl_cond")},
    {"entry: pti, verw, ibrs", NULL,
     LIST("entry_SYS*", "entry_INT80*", "__entry_trampoline*", "syscall_return_via_sysret",
          "error_entry", "paranoid_entry", "sync_regs", "swapgs_restore_regs*", "native_ir*",
          "common_interrupt_return", "asm_exc_*", "asm_sysvec_*", "asm_common_interrupt",
          "do_syscall_64", "*do_fast_syscall_32", "do_int80_*", "*syscall_enter_from_user_mode*",
          "*exit_to_user_mode*", "irqentry_exit", "do_user_addr_fault", "system_call*", "tramp_*",
          "el0_svc*", "el0t_64_*", "el0_da")},
    {"switch: pti, ibpb", NULL,
     LIST("switch_mm*", "load_new_mm_cr3*", "__switch_to*", "finish_task_switch*",
          "native_flush_tlb*", "flush_tlb_func*")},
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

const struct landmark *landmark_of(const char *frame)
{
    if (!text_ends_with(frame, KERNEL_FRAME_MARK))
        return NULL;

    OWNED_MEMORY char *symbol = xmemdup(frame, strlen(frame) - strlen(KERNEL_FRAME_MARK));
    /* Early boot code knows some symbols by a second name. */
    const char *plain = text_after(symbol, "__pi_") ?: symbol;
    for (size_t i = 0; i < COUNT(landmarks); i++)
        for (const char *const *pattern = landmarks[i].patterns; *pattern; pattern++)
            if (fnmatch(*pattern, plain, 0) == 0)
                return &landmarks[i];
    return NULL;
}

const struct landmark *landmark_for_thunks(const char *mechanism)
{
    for (size_t i = 0; i < COUNT(landmarks); i++)
        if (landmarks[i].thunk_of && text_index(landmarks[i].thunk_of, mechanism) >= 0)
            return &landmarks[i];
    return NULL;
}

const char *landmark_instruction(const char *code, const char *arch)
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
