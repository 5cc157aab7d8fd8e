/* One boot of one guest. QEMU dies with spectax, and cannot write the host's files. */
#pragma once

#include <sys/types.h>

#include "plan/boots.h"
#include "venue/guest/cpu_model.h"
#include "venue/guest/share.h"
#include "venue/guest/stage.h"
#include "venue/link.h"

struct qemu_setup {
    const struct plan *plan;
    const struct boot *boot;
    const struct kernel *kernel;
    const struct cpu_model *cpu;
    size_t vcpus;
    size_t memory_mib;
    enum share share;
    const struct stages *stages;
    bool verbose; /* slower, but the console then shows where a boot stops */
    int boot_wait_s;
};

/* Zero-initialise it. */
struct qemu {
    pid_t pid;
    pid_t virtiofsd;
    pid_t lone_vcpu; /* the thread of a guest's only CPU, or 0 */
    int console;
    int monitor;
    struct link link;
    struct hello hello;
};

/* Returns once the guest's agent has answered. */
bool qemu_boot(struct qemu *qemu, const struct qemu_setup *setup, const struct progress *progress,
               struct error *err);
/* After a failed boot: whether it gave no sign of what went wrong. */
bool qemu_was_silent(const struct qemu *qemu);
/* After the link has failed: adds what the console says of the cause. Returns false. */
bool qemu_explain(const struct qemu *qemu, struct error *err);
void qemu_kill(struct qemu *qemu);

/* Pausing a guest, whose clock then stands still. */

/* Call it once, after the boot. */
bool monitor_open(struct qemu *qemu, struct error *err);
/* `cpu`, unless NULL, gets the host's CPU that a lone guest CPU ran on, or -1. */
bool monitor_pause(struct qemu *qemu, int *cpu, struct error *err);
/* A lone guest CPU goes on at the host's `cpu`, unless that is -1. */
bool monitor_continue(struct qemu *qemu, int cpu, struct error *err);

/* What a guest's console, and QEMU itself, have printed. */

bool serial_is_blank(int console);
bool serial_shows_panic(int console);
/* Adds the console's end to the error, and the cause that it shows. Returns false. */
bool serial_explain(int console, bool hangs, struct error *err);

/* A guest's CPUs among the host's. */

/*
 * Gives each of QEMU's `count` CPU threads one of the CPUs that QEMU may use, a core's threads
 * before the next core. With too few of those they stay as they are.
 */
void vcpus_pin(pid_t qemu, size_t count);
/* The thread of one of the guest's CPUs, or 0. */
pid_t vcpus_find_thread(pid_t qemu, size_t vcpu);
/* How long QEMU's threads have waited for a CPU. */
double vcpus_waited_s(pid_t qemu);
