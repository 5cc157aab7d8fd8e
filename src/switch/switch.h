/*
 * A switch is one way to put a factor at a level: a prctl, a boot line, a file under /sys. Each
 * says what it can reach, what to ask for, and whether the level was read back. Nothing outside
 * this folder needs to know how.
 */
#pragma once

#include "catalog/boot_parameters.h"
#include "catalog/factors.h"
#include "knob/request.h"
#include "system/site.h"

/* What a change of level disturbs. Within a block, wider scopes change less often. */
enum scope {
    SCOPE_TEXT, /* only the commands that name the factor */
    SCOPE_PROCESS,
    SCOPE_MACHINE,
    SCOPE_BOOT,
};

/* From the nearest miss to the furthest. */
enum refusal_code {
    REFUSAL_NONE,
    REFUSAL_UNREACHABLE,  /* the switch applies, but the CPU, kernel or packages rule it out */
    REFUSAL_NEEDS_FLAG,   /* it would apply with another option, which the reason names */
    REFUSAL_OTHER_SWITCH, /* it does not have this factor or level on this system */
};

struct refusal {
    enum refusal_code code;
    char *reason;
};

/* Returns false, for `return switch_refuse(...)`. */
bool switch_refuse(struct refusal *refusal, enum refusal_code code, const char *format, ...)
    PRINTF(3, 4);
void refusal_clear(struct refusal *refusal);

/* What the levels of one cell ask for. Zero-initialise it. */
struct settings {
    bool stibp_always_on; /* set by the caller: this CPU's STIBP is on for all or for none */

    const char *kernel;    /* NULL: the venue's usual one */
    const char *cpu;       /* a guest's CPU model, or NULL */
    const char *own_words; /* the user's own boot parameters, or NULL */
    struct boot_line x86;
    struct boot_line arm64;
    bool needs_siblings; /* the level means nothing with one thread a core */

    int64_t speculation[SPECULATION_CONTROLS]; /* as in struct job */
    int64_t pti;
    char *preload; /* an allocator's library; "" for glibc's own; NULL where none is chosen */

    struct knob_request knobs;
};

/* The whole of the boot parameters. `arch` is an enum arch. */
char *settings_boot_words(const struct settings *settings, unsigned arch);
/* Gives a job the settings of its process. */
void settings_apply_to_job(const struct settings *settings, struct job *job);
void settings_clear(struct settings *settings);

enum proof_stage {
    STAGE_BOOT,   /* the kernel is up, and a probe has tried the prctls */
    STAGE_START,  /* the processes were inspected, in a warm-up or when a server was ready */
    STAGE_SAMPLE, /* a sample has run */
};

/* What was seen where a cell runs. */
struct readback {
    enum proof_stage stage;
    const struct site *site;
    const struct machine *machine;
    const struct snapshot *snapshot; /* at STAGE_BOOT; NULL where only the machine is known */
    const struct outcome *outcome;
    const json_t *knobs;          /* their values by name, once they are set */
    const struct strlist *forced; /* mechanisms that the cell's levels turn on by name */
    const char *thread_factor;    /* the factor that the built-in workload sets for its threads */
    bool has_server;
    bool is_emulated;
};

struct evidence {
    json_t *facts; /* the object that goes into the result file */
    char *refusal; /* why the level was not reached */
    char *doubt;   /* how a level that was reached was lost again, or NULL */
    char *note;    /* what the reader should know about it, or NULL */
};

void evidence_clear(struct evidence *evidence);

/* Every switch fills every member. `level` is a level's name, or free text such as a path. */
struct switch_ops {
    enum scope scope;
    /* The only answer to "can this level be reached here?". It changes nothing. */
    bool (*offer)(const struct factor *factor, const char *level, const struct site *site,
                  struct refusal *refusal);
    void (*ask)(const struct factor *factor, const char *level, struct settings *settings);
    /* Why the level was not read back, or NULL if it was. One that was not did not happen. */
    char *(*prove)(const struct factor *factor, const char *level, const struct readback *readback,
                   struct evidence *evidence);
    /* Gives the error a hint on what would reach a level that was refused. */
    void (*hint)(const struct factor *factor, const struct site *site, struct error *err);
};

extern const struct switch_ops task_switch;
extern const struct switch_ops procctl_switch;
extern const struct switch_ops preload_switch;
extern const struct switch_ops knob_switch;
extern const struct switch_ops boot_switch;
extern const struct switch_ops own_switch;

/* The enum switch_kind values that this system has for a factor. */
unsigned switch_kinds_of(const struct factor *factor, const struct site *site);
/* Refuses unless the venue has a kernel command line on which the factor works. */
bool switch_offer_boot_line(const struct factor *factor, const struct site *site,
                            struct refusal *refusal);

/* The parts of the boot switch that other switches and the runner use too. */

/* Adds a catalog level's boot parameters, for both architectures. */
void boot_ask_words(const struct level *level, struct settings *settings);
/* Why no boot line could give this machine the level, or NULL if one may. */
char *boot_refusal_by_machine(const struct factor *factor, const struct level *level,
                              const struct machine *machine);
/* The machine's state, as a result file's evidence holds it. */
json_t *boot_evidence(const struct machine *machine);
char *boot_prove(const struct factor *factor, const char *level, const struct readback *readback,
                 struct evidence *evidence);
