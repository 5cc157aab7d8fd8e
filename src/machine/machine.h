/* A machine's mitigation state. It has no host name, and only the relevant boot parameters. */
#pragma once

#include "base/json.h"
#include "catalog/mechanisms.h"
#include "catalog/wordings.h"
#include "machine/snapshot.h"

#define HYPERVISOR_EMULATOR "QEMU's emulator"

/* Who says so. An earlier one wins. */
enum state_source {
    SOURCE_KERNEL,
    SOURCE_KNOB,
    SOURCE_CHECKER,
    SOURCE_LOG, /* the kernel's, in the words of its sysfs files */
};

/* Indexed by enum state_source, and ends with NULL. */
extern const char *const machine_source_names[];

struct vulnerability {
    char *name;
    char *raw;
    enum state state;
    enum state_source source;
    char *reason; /* why it is unknown, or NULL */
    struct meaning meaning;
};

/* What the CPU offers, as far as the kernel's choice of mitigations depends on it. */
enum cpu_feature {
    CPU_IBRS = 1 << 0,
    CPU_EIBRS = 1 << 1, /* Intel's Enhanced or AMD's Automatic IBRS */
    CPU_IBPB = 1 << 2,
    CPU_STIBP = 1 << 3,
    CPU_SSBD = 1 << 4,
    CPU_MD_CLEAR = 1 << 5,
    CPU_FLUSH_L1D = 1 << 6,
    CPU_SRSO_USER_KERNEL_NO = 1 << 7,
    CPU_SIBLINGS = 1 << 8, /* the firmware offers SMT, whether or not the kernel uses it */
};

/* In the order of the bits, and ends with NULL. */
extern const char *const machine_feature_names[];

/* The basis of whatever is said about a stand-in root, in place of "measured". */
#define BASIS_STAND_IN "stand-in"
#define STAND_IN_NOTICE "SPECTAX_ROOT names a stand-in directory, so this describes no real machine"

/* The index into the table of operating systems in system.h. */
enum os_id {
    OS_LINUX,
    OS_FREEBSD,
};

struct machine {
    enum os_id os;
    char *cpu; /* these are "" where the kernel does not say */
    char *microcode;
    char *kernel;
    char *arch;
    char *boot_params;
    char *hypervisor;
    size_t cpu_count;
    bool smt;
    bool virtual;
    bool mixed_cores;
    bool can_host_guests; /* the CPU has vmx or svm */
    bool pcid;
    bool stand_in;   /* it was read from $SPECTAX_ROOT, and is no real machine */
    bool incomplete; /* a paste held states that could not be read */
    /* Whether a false above, or an empty command line, is a fact and not a gap in a paste. */
    bool smt_known;
    bool virtual_known;
    bool pcid_known;
    bool boot_known;
    bool log_was_read;         /* the kernel's log has shown what its wording of spectre_v2 hides */
    unsigned features_present; /* of enum cpu_feature; one that is in neither set is unknown */
    unsigned features_absent;
    struct vulnerability *vulnerabilities;
    size_t vulnerability_count;
    /* spectre-meltdown-checker's verdicts on CVEs for which the kernel has no file. */
    struct vulnerability *other_cves;
    size_t other_cve_count;
    struct strlist mechanisms; /* that every process pays, in the catalog's order */
    struct strlist conditional_mechanisms;
    struct strlist differences; /* between the checker and the kernel */
    json_t *hygiene;            /* see hygiene_survey; NULL unless surveyed or recorded */
};

void machine_describe(const struct snapshot *snapshot, struct machine *machine);
void machine_describe_this(struct machine *machine);
json_t *machine_to_json(const struct machine *machine);
/*
 * The inverse of machine_to_json, less the hygiene checks and the checker's other CVEs. It also
 * takes a boot's `evidence` from a result file, which lists only what affects the CPU. Whatever is
 * missing or malformed is left unknown, so NULL gives a machine with no vulnerabilities listed.
 */
void machine_from_json(const json_t *object, struct machine *machine);
/* Whether an object from machine_to_json describes a stand-in root. */
bool machine_json_is_stand_in(const json_t *object);
/* `basis`, or "emulated" if the machine is: KVM inside an emulator is emulated too. */
const char *machine_json_basis(const json_t *object, const char *basis);
/* The `state` of one of its vulnerabilities or other CVEs. */
enum state machine_json_state(const json_t *entry);
void machine_clear(struct machine *machine);

struct vulnerability *machine_find(const struct machine *machine, const char *name);
/* Counts through the vulnerabilities and then the other CVEs, and gives NULL after them. */
struct vulnerability *machine_entry(const struct machine *machine, size_t index);
/* Whether the machine is itself a guest of QEMU's emulator. */
bool machine_is_emulated(const struct machine *machine);
bool machine_runs(const struct machine *machine, const char *mechanism);
/* The list ends with NULL, and may itself be NULL. */
bool machine_runs_any(const struct machine *machine, const char *const *mechanisms);
/* Whether a process that restricts its indirect branches gets IBPB, but no STIBP. */
bool machine_ib_is_ibpb_alone(const struct machine *machine);
/* Whether the mechanism may run unlisted, because the kernel's wording hides its field. */
bool machine_hides(const struct machine *machine, const char *mechanism);
/* Mitigated, but the kernel's text names something that stays open. */
bool vulnerability_is_partial(const struct vulnerability *one);
/* The state's name, or "mitigated in part". */
const char *vulnerability_state_text(const struct vulnerability *one);
/* The state by one field of the kernel's text, and unknown where that field is absent. */
enum state vulnerability_subissue_state(const struct vulnerability *one, enum subissue subissue);

/* Steps for building one: start from machine_from_json(NULL), add what is known, and settle. */
struct vulnerability *machine_add(struct machine *machine, const char *name, const char *raw,
                                  enum state_source source);
/* Takes in x86's CPU flags, which may have been cut short. */
void machine_add_flags(struct machine *machine, const char *flags);
/* Takes in x86's CPU family, in decimal. */
void machine_add_family(struct machine *machine, const char *family);
/* Takes in the facts of machine_to_json's document that are not text: counts, flags, mechanisms. */
void machine_add_json_facts(struct machine *machine, const json_t *object);
/* Takes in one of its `vulnerabilities` that did not come from the kernel's own file. */
struct vulnerability *machine_add_json_verdict(struct machine *machine, const char *name,
                                               const json_t *entry, enum state_source source);
/* Takes in a knob that catalog_knob knows. The kernel's own report, if there is one, wins. */
void machine_add_knob(struct machine *machine, const char *knob, const char *value);
/* Interprets the kernel's texts, and puts the mechanisms in order. */
void machine_settle(struct machine *machine);
