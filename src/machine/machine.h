/* A machine's mitigation state. It holds no host name, and of the boot line only what bears on it.
 */
#pragma once

#include "base/json.h"
#include "catalog/mechanisms.h"
#include "machine/snapshot.h"

struct vulnerability {
    char *name;
    char *raw;
    enum state state;
    struct strlist exposures;
};

struct machine {
    char *cpu; /* these are "" where the kernel does not say */
    char *microcode;
    char *kernel;
    char *arch;
    char *boot_words;
    size_t cpu_count;
    bool smt;
    bool virtual;
    bool mixed_cores;
    bool can_host_guests; /* the CPU has vmx or svm */
    struct vulnerability *vulnerabilities;
    size_t vulnerability_count;
    struct strlist mechanisms; /* that every process pays, in the catalog's order */
    struct strlist conditional_mechanisms;
};

void machine_describe(const struct snapshot *snapshot, struct machine *machine);
void machine_describe_this(struct machine *machine);
json_t *machine_to_json(const struct machine *machine);
void machine_clear(struct machine *machine);
