/* What differs between the operating systems. Each one's row is in a file of its own. */
#pragma once

#include "base/proc.h"
#include "catalog/knob_switches.h"
#include "machine/machine.h"

enum os_fact {
    FACT_RELEASE,
    FACT_BOOT_ID, /* differs in every boot */
    FACT_LOAD,
    FACT_CLOCK_SOURCE,
    FACT_COUNT,
};

struct os {
    enum os_id id;
    const char *name;
    /* Mitigations are chosen by boot parameters, and not by sysctls and loader tunables. */
    bool has_command_line;
    const struct knob_setting *knob_settings;

    /* The rest read the machine that spectax runs on. */
    const char *facts[FACT_COUNT]; /* each one's file or sysctl */
    char *(*read)(const char *name);
    /* On FreeBSD, the loader's variables for PTI and a trial boot, as Linux's parameters. */
    char *(*command_line)(void);
    struct cpu_ticks (*cpu_ticks)(void);
    void (*take_snapshot)(struct snapshot *snapshot);
    void (*describe)(const struct snapshot *snapshot, struct machine *machine);
};

extern const struct os os_linux;
extern const struct os os_freebsd;

const struct os *machine_os(const struct machine *machine);
/* The system with this name, or Linux. */
const struct os *os_named(const char *name);
/* The one that spectax runs on. A stand-in root is FreeBSD if it has the sysctl kern.ostype. */
const struct os *os_here(void);
/* Trimmed, or "" where the kernel does not say. */
char *os_read(enum os_fact fact);
void snapshot_take(struct snapshot *snapshot);
/* On FreeBSD, fails with "`what` is Linux-only". */
bool machine_require_linux(const char *what, struct error *err);

/*
 * An object of checks, each {"value", "level", "note"}. A level is "fine", "note" (worth knowing)
 * or "spoils". A check that the kernel gives no facts for is left out.
 */
json_t *hygiene_survey(const struct machine *machine);
/* A check's key as words, such as "load average". */
char *hygiene_title(const char *key);
