/*
 * The code that thunks are timed in. A thunk costs more among loads, stores and saved registers
 * than in an empty loop, so this is shaped like a system call's path: small functions that find a
 * queue, check it, lock it and copy a message in or out. It is assembly so that every compiler,
 * optimisation level and sanitizer times the same instructions.
 *
 * The thunks are the sequences of Linux's arch/x86/lib/retpoline.S.
 */
#ifdef __x86_64__
#include <cet.h>

#include "agent/observe/thunks.h"

/* The memory is an array of 64 queues. */
#define QUEUE_SHIFT 7
#define LOCK 0
#define USERS 4
#define FLAGS 8
#define LENGTH 12
#define BYTES 16
#define STAMP 24
#define KIND 32
#define DATA 64
#define MESSAGE_WORDS 4

    .text

/* The call leaves a prediction that leads to the trap, so the return is always mispredicted. */
    .p2align 6
safe_ret_thunk:
    call 1f
    ud2
    .p2align 6
1:  lea 8(%rsp), %rsp
    ret
    int3

    .p2align 6
unret_thunk:
    ret
    int3

/* Calls shift the depth right and returns shift it left. At zero the return stack is refilled. */
    .p2align 6
call_depth_thunk:
    shlq $5, call_depth(%rip)
    jz 1f
    ret
    int3
1:
    .rept 16
    call 2f
    int3
2:
    .endr
    add $16 * 8, %rsp
    movq $-1, call_depth(%rip)
    ret
    int3

/* ITS moves each return and indirect branch to the upper half of a cache line. */
    .p2align 6
    .skip 32, 0xcc
its_return_thunk:
    ret
    int3

    .p2align 5
retpoline_branch_thunk:
    call 1f
    int3
1:  mov %rax, (%rsp)
    ret
    int3

.macro BEGIN variant, name
    .p2align 4
\variant\()_\name:
    _CET_ENDBR
    .ifc \variant, call_depth
    sarq $5, call_depth(%rip)
    .endif
.endm

/* Padded to one length, as the kernel patches these in place. */
.macro RETURN variant
    .ifdef .L\variant\()_replaces_returns
    .byte 0xe9 /* jmp, never shortened */
    .long \variant\()_thunk - . - 4
    .else
    ret
    .skip 4, 0xcc
    .endif
.endm

/* As with file->f_op->read, the target takes two loads: the queue in %rbx, then a table. */
.macro CALL_POINTER variant, name
    .pushsection .data.rel.ro.local, "aw"
    .p2align 3
7:  .quad \variant\()_\name
    .popsection
    mov KIND(%rbx), %eax
    lea 7b(%rip), %rcx
    mov (%rcx, %rax, 8), %rax
    .ifc \variant, retpoline_branch
    call retpoline_branch_thunk
    .exitm
    .endif
    .ifc \variant, its_branch
    /* The kernel gives each call site its own thunk, so that the jump stays predictable. */
    call 8f
    .pushsection .text.its_branch, "ax", @progbits
    .p2align 6
    .skip 32, 0xcc
8:  jmp *%rax
    int3
    .popsection
    .exitm
    .endif
    .ifc \variant, lfence_branch
    lfence
    call *%rax
    .else
    call *%rax
    nopl (%rax)
    .endif
.endm

.macro SAVE
    push %r12
    push %rbp
    push %rbx
.endm

.macro RESTORE
    pop %rbx
    pop %rbp
    pop %r12
.endm

/* The path of a write or of a read. */
.macro PATH v, direction
/* stamp write(queue, message) */
BEGIN \v, \direction
    SAVE
    mov %rdi, %rbx
    mov %rsi, %rbp
    call \v\()_lock
    .ifc \direction, write
    lea DATA(%rbx), %rdi
    mov %rbp, %rsi
    mov $MESSAGE_WORDS, %r12d
    .else
    mov %rbp, %rdi
    lea DATA(%rbx), %rsi
    mov $-MESSAGE_WORDS, %r12d
    .endif
    mov $MESSAGE_WORDS, %edx
    call \v\()_copy
    mov %rbx, %rdi
    mov %r12d, %esi
    mov %rax, %rdx
    call \v\()_account
    mov %rbx, %rdi
    call \v\()_unlock
    mov STAMP(%rbx), %rax
    RESTORE
    RETURN \v

/* stamp dispatch_write(queue, message) */
BEGIN \v, dispatch_\direction
    SAVE
    mov %rdi, %rbx
    mov %rsi, %rbp
    mov $3, %esi
    CALL_POINTER \v, check
    mov %rbx, %rdi
    mov %rbp, %rsi
    CALL_POINTER \v, \direction
    add BYTES(%rbx), %rax
    RESTORE
    RETURN \v

/* stamp enter_write(memory, key) */
BEGIN \v, enter_\direction
    SAVE
    sub $MESSAGE_WORDS * 8, %rsp
    .irp word, 0, 1, 2, 3
    lea \word(%rsi), %rax
    mov %rax, \word * 8(%rsp)
    .endr
    call \v\()_find
    mov %rax, %rbx
    mov %rax, %rdi
    mov %rsp, %rsi
    call \v\()_dispatch_\direction
    mov %rax, %rbp
    mov %rbx, %rdi
    call \v\()_release
    mov %rbp, %rax
    add $MESSAGE_WORDS * 8, %rsp
    RESTORE
    RETURN \v
.endm

.macro CODE v
/* queue *find(memory, key) */
BEGIN \v, find
    imul $0x61c88647, %esi, %eax
    shr $26, %eax
    shl $QUEUE_SHIFT, %eax
    add %rdi, %rax
    mov USERS(%rax), %edx
    test %edx, %edx
    js 9f
    inc %edx
    mov %edx, USERS(%rax)
    RETURN \v

/* void release(queue) */
BEGIN \v, release
    mov USERS(%rdi), %eax
    sub $1, %eax
    js 9f
    mov %eax, USERS(%rdi)
    RETURN \v

/* void check(queue, mask) */
BEGIN \v, check
    mov FLAGS(%rdi), %eax
    and %esi, %eax
    jnz 9f
    mov LENGTH(%rdi), %edx
    add $MESSAGE_WORDS, %edx
    cmp $2 * MESSAGE_WORDS, %edx
    ja 9f
    cmpl $0, USERS(%rdi)
    jle 9f
    RETURN \v

/* void lock(queue) */
BEGIN \v, lock
    mov LOCK(%rdi), %eax
    test %eax, %eax
    jnz 9f
    movl $1, LOCK(%rdi)
    RETURN \v

/* void unlock(queue) */
BEGIN \v, unlock
    cmpl $1, LOCK(%rdi)
    jne 9f
    movl $0, LOCK(%rdi)
    RETURN \v

/* sum copy(to, from, words) */
BEGIN \v, copy
    xor %eax, %eax
    xor %ecx, %ecx
1:  mov (%rsi, %rcx, 8), %r8
    mov %r8, (%rdi, %rcx, 8)
    add %r8, %rax
    inc %ecx
    cmp %edx, %ecx
    jb 1b
    RETURN \v

/* void account(queue, words, sum) */
BEGIN \v, account
    add %esi, LENGTH(%rdi)
    mov %esi, %eax
    neg %eax
    cmovs %esi, %eax
    shl $3, %eax
    add %rax, BYTES(%rdi)
    mov STAMP(%rdi), %rcx
    rol $7, %rcx
    add %rdx, %rcx
    mov %rcx, STAMP(%rdi)
    RETURN \v

9:  ud2

    PATH \v, write
    PATH \v, read

    .p2align 4
    .globl thunks_\v
    .type thunks_\v, @function
thunks_\v:
    _CET_ENDBR
    SAVE
    mov %rdi, %rbx
    mov %rsi, %rbp
    xor %r12d, %r12d
    /* The depth at kernel entry. */
    movabs $1 << 63, %rax
    mov %rax, call_depth(%rip)
1:
    .irp enter, \v\()_enter_write, \v\()_enter_read
    mov %rbx, %rdi
    mov %rbp, %rsi
    call \enter
    add %rax, %r12
    .endr
    dec %rbp
    jnz 1b
    mov %r12, %rax
    RESTORE
    ret
    .size thunks_\v, . - thunks_\v
.endm

.macro VARIANT name, uses
    .p2align 6
    CODE \name
    .pushsection .rodata
.L\name\()_name:
    .asciz "\name"
    .popsection
    .pushsection .data.rel.ro, "aw"
    .quad .L\name\()_name, thunks_\name, \uses
    .popsection
.endm

    .pushsection .data.rel.ro, "aw"
    .p2align 3
    .globl thunks_variants
    .type thunks_variants, @object
    .size thunks_variants, THUNKS_VARIANTS * 3 * 8
thunks_variants:
    .popsection

    .p2align 6
    CODE plain
.irp name, safe_ret, unret, call_depth, its_return
    .set .L\name\()_replaces_returns, 1
    VARIANT \name, THUNKS_RETURNS
.endr
.irp name, its_branch, retpoline_branch, lfence_branch
    VARIANT \name, THUNKS_BRANCHES
.endr

/* RDSSP does nothing where shadow stacks are off or unknown. */
    .globl thunks_shadow_stack_is_on
    .type thunks_shadow_stack_is_on, @function
thunks_shadow_stack_is_on:
    _CET_ENDBR
    xor %eax, %eax
    rdsspq %rax
    test %rax, %rax
    setnz %al
    ret
    .size thunks_shadow_stack_is_on, . - thunks_shadow_stack_is_on

/* The kernel's is per CPU. */
    .local call_depth
    .comm call_depth, 8, 64
#endif

    .section .note.GNU-stack, "", %progbits
