/* One boot of one guest. QEMU dies with spectax, has no network, and cannot write the host's files.
 */
#pragma once

#include "venue/guest/stage.h"
#include "venue/link.h"

struct qemu_setup {
    enum accel accel;
    const char *cpu;
    const char *host_cpus; /* NULL: any */
    int kernel;
    int initramfs;
    const struct stages *stages;
    const char *boot_words;
    int patience_s;
};

/* Zero-initialise it. */
struct qemu {
    pid_t pid;
    int console;
    struct link link;
    struct hello hello;
};

bool qemu_check_installed(struct error *err);
/* Returns once the guest's agent has answered. */
bool qemu_boot(struct qemu *qemu, const struct qemu_setup *setup, const struct observer *observer,
               struct error *err);
/* After the link has failed: adds what the console says of the cause. Returns false. */
bool qemu_explain(const struct qemu *qemu, struct error *err);
void qemu_kill(struct qemu *qemu);
