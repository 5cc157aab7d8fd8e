/* One boot of one guest. QEMU dies with spectax, and cannot write the host's files. */
#pragma once

#include "venue/guest/share.h"
#include "venue/guest/stage.h"
#include "venue/link.h"

struct qemu_setup {
    const struct target *target;
    enum accel accel;
    const char *cpu;
    size_t vcpus;
    bool siblings; /* two threads a core */
    size_t memory_mib;
    const char *host_cpus; /* NULL: any */
    int kernel;
    int initramfs;
    enum share share;
    bool network;
    const struct stages *stages;
    const char *boot_words;
    bool verbose; /* slower, but the console then shows where a boot stops */
    int boot_patience_s;
};

/* Zero-initialise it. */
struct qemu {
    pid_t pid;
    pid_t virtiofsd;
    int console;
    struct link link;
    struct hello hello;
};

/* Returns once the guest's agent has answered. */
bool qemu_boot(struct qemu *qemu, const struct qemu_setup *setup, const struct observer *observer,
               struct error *err);
/* After a failed boot: whether it gave no sign of what went wrong. */
bool qemu_was_silent(const struct qemu *qemu);
/* After the link has failed: adds what the console says of the cause. Returns false. */
bool qemu_explain(const struct qemu *qemu, struct error *err);
void qemu_kill(struct qemu *qemu);
