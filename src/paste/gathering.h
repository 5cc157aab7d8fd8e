/* What the readers have found so far. Here their findings meet: what cannot be true of one
 * machine is refused, and the kernel's word is put above the others'. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "machine/inference.h"

/* No kernel comes near either, and they keep hostile input cheap. */
#define MOST_NAMES 256
#define LONGEST_VALUE 1024

struct verdict_on_cve {
    char *cve;
    char *info;
    enum state state;
    bool brief; /* from the summary line */
};

struct gathering {
    struct machine *machine;
    struct warnings *warnings;
    struct error *err;
    bool failed;
    bool linux_seen;
    size_t nameless; /* states that no name stood with */
    bool broken_json;
    struct strlist knobs;
    struct strlist knob_values;
    struct verdict_on_cve *verdicts;
    size_t verdict_count;
    char *offered_cpu;
    json_t *logged; /* the texts of the last boot in the kernel's log, by name */
    enum answer logged_smt;
};

/* The kernel's words. The checker quotes some in part, so a `quoted` text may be cut short. */
void gathering_add_kernel_text(struct gathering *gathering, const char *name, const char *raw,
                               bool quoted);
void gathering_add_knob(struct gathering *gathering, const char *name, const char *value);
void gathering_add_verdict(struct gathering *gathering, const char *cve, enum state state,
                           const char *info, bool brief);
/* Sets one of the machine's texts, unless `value` is empty. One machine has one value. */
void gathering_add_fact(struct gathering *gathering, const char *what, char **slot,
                        const char *value);
/* A name that is spelt in a tool's own way. It is used only if the text has no other. */
void gathering_offer_cpu(struct gathering *gathering, const char *name);
void gathering_refuse_length(struct gathering *gathering);
void gathering_conflict(struct gathering *gathering, const char *what, const char *first,
                        const char *second);

void gathering_clear(struct gathering *gathering);

/* In verdicts.c. What the checker's "OK" or "NOT VULNERABLE" means, given its reason. */
enum state verdicts_state_of_ok(const char *info);
/* Before machine_settle: the vulnerabilities that only the checker speaks of. */
void verdicts_fill_gaps(struct gathering *gathering);
/* After it. */
void verdicts_list_differences(struct gathering *gathering);

/* In logged.c. Before machine_settle: the vulnerabilities that only the kernel's log speaks of. */
void logged_fill_gaps(struct gathering *gathering);
/* After it. */
void logged_conclude(struct gathering *gathering);
