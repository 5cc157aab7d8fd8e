/* What `spectax estimate` found, and its JSON form. NaN is a figure that is not known. No I/O. */
#pragma once

#include "base/warnings.h"
#include "estimate/range.h"
#include "estimate/service_name.h"

#define BASIS_ESTIMATED "estimated"

#define METHOD_CALIBRATED "calibrated"
#define METHOD_COUNTED "counted"
#define METHOD_PRIMITIVE "primitive"
#define METHOD_PUBLISHED "published"
/* Only in files of release 0.1.0, where it is far too low. */
#define METHOD_SAMPLED "sampled"

struct priced {
    char *mechanism;
    char *method;
    char *detail;
    bool is_predicted;     /* it is off now, and --with asked for it */
    bool is_conditional;   /* only a rare kind of code pays, so the total leaves it out */
    struct interval share; /* of the CPU time */
    double event_s;
};

struct unpriced {
    char *mechanism;
    char *reason;
    char *command;       /* that would measure it */
    bool is_conditional; /* the workload may well not pay for it */
    bool is_predicted;
};

struct top_call {
    char *name;
    char *remedy; /* NULL where none is known */
    double count;
    double fraction;
};

/* Where the time of a null system call goes. */
struct entry_split {
    double null_call_s; /* NaN: there is no such split */
    double floor_s;     /* on such a CPU with no mitigations */
    double thunks_s;
    double entry_code_s;
    double unexplained_s;
};

/* The figures for a whole workload, for one combination of its parameters, or for one service. */
struct cost_sheet {
    json_t *params; /* names and values; NULL unless it is a combination */
    char *name;     /* NULL unless it is a service */
    enum service_kind kind;
    double cpu_s;
    double system_s;
    double wall_s;
    struct interval calls;
    double switches;
    double faults;
    double interrupts;
    double read_writes;
    double returns; /* in the kernel */
    double branches;
    double
        unexplained; /* the share of the CPU time that goes to the null call's unexplained part */
    size_t windows;  /* 0: every call was counted */
    double counted_part; /* of the calls */
    double counting_s;   /* what counting added to each */
    struct interval total;
    bool is_floor;         /* it pays for a mitigation that has no price */
    bool is_predicted;     /* the total includes a mitigation that is off now */
    struct priced *priced; /* the most expensive first */
    size_t priced_count;
    struct unpriced *unpriced;
    size_t unpriced_count;
    struct strlist not_paid; /* mitigations that it could turn on for itself, and has not */
    struct top_call *top_calls;
    size_t top_call_count;
    struct warnings warnings;
};

struct cost_estimate {
    char *subject;
    const char *basis; /* BASIS_ESTIMATED or BASIS_STAND_IN */
    bool is_emulated;
    json_t *machine; /* as it was recorded; machine_from_json reads it */
    struct cost_sheet whole;
    struct cost_sheet *cells; /* none unless a parameter had several values */
    size_t cell_count;
    struct cost_sheet *services; /* of a whole machine, the one that pays most first */
    size_t service_count;
    struct entry_split entry;
};

/* NULL if the sheet has no price for it. */
const struct priced *cost_sheet_find(const struct cost_sheet *sheet, const char *mechanism);

json_t *cost_estimate_to_json(const struct cost_estimate *estimate);
/* What is missing or malformed is left unknown, and texts are made safe for a terminal. */
struct cost_estimate *cost_estimate_from_json(const json_t *object);
void cost_estimate_free(struct cost_estimate *estimate);
DEFINE_OWNED(cost_estimate)
