/* Every file of /sys/devices/system/cpu/vulnerabilities. */
#pragma once

#include "catalog/mechanisms.h"

/* Some files report on several issues, each in a field of its own. */
enum subissue {
    SUBISSUE_MAIN,
    SUBISSUE_BHI, /* on Arm, BHB */
    SUBISSUE_PBRSB,
    SUBISSUE_IBPB,
    SUBISSUE_STIBP,
    SUBISSUE_VMX,
    SUBISSUE_SWAPGS,
    SUBISSUE_COUNT,
};

enum wording_effect {
    WORDING_HARMLESS,
    WORDING_RUNS,
    WORDING_MAY_RUN,       /* for tasks that ask for it, or for virtual machines */
    WORDING_RUNS_IN_GUEST, /* and never on bare metal */
    WORDING_EXPOSES,
    WORDING_CLOSES,
    WORDING_REFUTES, /* vulnerable, though the text opens with "Mitigation" */
};

/* What one field of a sysfs file means. It is matched whole, and every row that matches applies. */
struct wording {
    const char *field;
    const char *mechanism;
    const char *remark;
    const char *unless; /* the row does not match a text that has this field too */
    enum wording_effect effect;
    unsigned vectors;
    enum subissue subissue;
    bool hides_fields;
};

/* A boot parameter that asks for a protection which the kernel may not give by default. */
struct protecting_parameter {
    const char *start;
    unsigned vectors; /* 0: those of the vulnerability */
};

struct known_vulnerability {
    const char *name;
    const char *title;
    const char *short_title; /* for a sentence; NULL where the title is short */
    const char *summary;
    const char *harm; /* what an attack does, unless it reads memory along the vectors */
    const char *const *cves;
    const char *const *aliases;
    unsigned arch;
    unsigned vectors;
    unsigned smt_off_for; /* the vectors against which only turning SMT off completes the cover */
    struct switches switches;
    const struct protecting_parameter *protecting; /* each list ends with a row of zeros */
    const struct wording *wordings;
    const char *docs; /* below the kernel's Documentation directory */
};

/* A CVE or alias that the first word of its vulnerability's file does not speak for. */
struct named_subissue {
    const char *name;
    const char *vulnerability;
    enum subissue subissue; /* SUBISSUE_COUNT where the file has no field for it */
};

extern const struct known_vulnerability catalog_vulnerabilities[];
extern const size_t catalog_vulnerability_count;
/* Those for which the kernel has no file. */
extern const struct known_vulnerability catalog_unreported[];
extern const size_t catalog_unreported_count;

const struct known_vulnerability *catalog_vulnerability(const char *name);
/* By name, alias or CVE, however it is capitalised and whether with '-', '_' or spaces. */
const struct known_vulnerability *catalog_find_vulnerability(const char *text);
/* The same, among those for which the kernel has no file. */
const struct known_vulnerability *catalog_find_unreported(const char *text);
const struct named_subissue *catalog_find_subissue(const char *text);
/* What these allow along these vectors: "Any local process could read kernel memory (...)." */
char *catalog_describe_risk(const char *const *names, unsigned vectors);
const struct mechanism *catalog_find_mechanism(const char *text);
/* Adds the parameters that no later one overrides. From Linux 6.17, mitigations= accumulates. */
void catalog_parameters_in_force(const char *boot_params, bool cumulative,
                                 struct strlist *in_force);
/* The vectors that a boot parameter such as "tsa=on" asks to protect, or 0. */
unsigned catalog_protected_vectors(const char *word);
/* The parameters of a kernel command line that affect mitigations. */
char *catalog_filter_boot_line(const char *line);
bool catalog_parameter_turns_off(const char *word, const struct known_vulnerability *one);
/* Scripts may match the released phrases in JSON, so those stay as they are. */
enum phrasing {
    PHRASING_JSON,
    PHRASING_PLAIN,
};

/* Adds a phrase for each thing that these parameters ask the kernel to turn off. */
void catalog_boot_turns_off(const char *boot_params, bool cumulative, enum phrasing phrasing,
                            struct strlist *phrases);
