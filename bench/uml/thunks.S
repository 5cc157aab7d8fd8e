/* The thunks that the compiler's call sites name, and those that the driver patches in instead. */
    .text

.macro SYMBOL name
    .globl \name
\name:
.endm

    .p2align 6
SYMBOL __x86_return_thunk
    ret
    int3

    .p2align 6
1:  lea 8(%rsp), %rsp
    ret
    int3
SYMBOL price_safe_ret
    call 1b
    ud2

    .p2align 6
SYMBOL price_count_return
    incq price_returns(%rip)
    ret

/* Each array has 32 bytes for each register, in the order of the registers' numbers. */
#define REGISTERS rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15

.macro RETPOLINE register, return:vararg
    call 1f
    int3
1:  mov %\register, (%rsp)
    \return
    .p2align 5, 0xcc
.endm

    .p2align 6
SYMBOL price_retpolines
.irp register, REGISTERS
SYMBOL __x86_indirect_thunk_\register
    RETPOLINE \register, ret
.endr

/* With both mitigations on, a retpoline's own return goes through Safe RET. */
SYMBOL price_safe_retpolines
.irp register, REGISTERS
    RETPOLINE \register, jmp price_safe_ret
.endr

SYMBOL price_count_branches
.irp register, REGISTERS
    incq price_branches(%rip)
    jmp *%\register
    .p2align 5, 0xcc
.endr
