/* What to do about the costs in an estimate. It is a pure function of the record. No I/O. */
#pragma once

#include "assess/boot_commands.h"
#include "estimate/cost_estimate.h"
#include "render/format.h"
#include "report/turning_off.h"
#include "status/threat.h"

/* A smaller share of the CPU time is not worth a change. */
#define NEGLIGIBLE_SHARE 0.005

enum advice {
    ADVICE_KEEP,
    ADVICE_CONSIDER,
    ADVICE_NEGLIGIBLE,
};

extern const char *const advice_names[];

/* What other boot parameters would do. */
struct boot_change {
    char *words;            /* NULL: there is no such change */
    struct strlist stopped; /* mechanisms */
    struct strlist started; /* those that the kernel then uses instead */
    struct interval gain;   /* of the CPU time; only an upper bound if something is started */
};

/* Turning off one mechanism that something here pays for. */
struct choice {
    const struct mechanism *mechanism;
    struct interval share; /* its own cost; NaN if it has no price */
    bool is_opt_in;        /* processes have turned it on for themselves */
    struct boot_change change;
    struct exposure exposure; /* of the whole change */
    enum advice advice;
    char *risk;
    char *harm; /* the risk, without saying whether it lies within the threat model */
    struct strlist cves;
    char *how;
    struct instructions instructions;
    char *confirm;
};

enum saving_kind {
    SAVING_CHEAPER_LEVEL,
    SAVING_STRAY_SSBD,
    SAVING_FEWER_CALLS,
};

extern const char *const saving_kind_names[];

/* A way to pay less that keeps the boundaries between programs, guests and the kernel. */
struct saving {
    enum saving_kind kind;
    const char *service; /* or NULL */
    double most;         /* of the whole CPU time; NaN if it is not known */
    char *text;
    char *words; /* boot parameters, or NULL */
    struct instructions instructions;
    char *confirm; /* or NULL */
};

struct assessment {
    const json_t *record;
    const char *created; /* the result's date, which the caller may set */
    struct cost_estimate *estimate;
    struct machine machine;
    bool is_by_assess; /* else it is an estimate, with a question asked of it */
    bool is_idle;
    struct questions questions; /* those asked now, or else those in the record */
    unsigned needed;            /* the vectors whose mitigations must stay */
    struct threat threat;       /* with every vector if none was named */
    struct choice *choices;     /* the most expensive first */
    size_t choice_count;
    struct saving *savings; /* the largest first */
    size_t saving_count;
    struct warnings warnings;
};

/* Whether a result's "estimate" record, which may be NULL, is to be shown as an assessment. */
bool assessment_applies(const json_t *record, const struct questions *questions);
/* Borrows the record and the questions' texts. */
struct assessment *assessment_new(const json_t *record, const struct questions *questions);
void assessment_free(struct assessment *assessment);
DEFINE_OWNED(assessment)

struct view assessment_view(const struct assessment *assessment);
/* The cores that the mitigations keep busy. */
struct interval assessment_cores(const struct assessment *assessment);
/* The same in servers. NaN without --servers. */
struct interval assessment_machines(const struct assessment *assessment);
/* The headline, in a few sentences. */
char *assessment_summary(const struct assessment *assessment);
