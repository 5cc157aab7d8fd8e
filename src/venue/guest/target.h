/* The architectures that a guest can have. */
#pragma once

#include "base/error.h"

struct target {
    const char *name; /* Debian's */
    const char *uname;
    unsigned arch; /* an enum arch */
    unsigned elf_machine;
    const char *qemu;
    const char *qemu_package;
    const char *machine;
    const char *emulated_cpu;
    const char *boot_line;
    const char *early_console;
    const char *compiler_packages; /* what builds its agent */
    const char *agent;
    const char *agent_end;
};

extern const struct target target_amd64;
extern const struct target target_i386;
extern const struct target target_arm64;

/* By Debian's name, or NULL. */
const struct target *target_named(const char *name);
/* In PATH, or where RHEL keeps it. */
char *target_find_qemu(const struct target *target, struct error *err);
/* Whether its QEMU was built with 9p, which RHEL's is not. */
bool target_has_9p(const struct target *target);
/* Whether spectax carries an agent for it, and QEMU is installed. */
bool target_check(const struct target *target, struct error *err);
/* Fails for an ELF program that this architecture cannot run. Anything else passes. */
bool target_check_program(const struct target *target, const char *path, struct error *err);
