/* Chooses the best price for each mechanism: calibrated, timed here, or published. No I/O. */
#pragma once

#include "base/warnings.h"
#include "estimate/calibration.h"
#include "estimate/cost_estimate.h"

/* Where an estimate is made, and where its prices may come from. */
struct price_sources {
    const char *basis;             /* of the machine: "measured", "guest" or "emulated" */
    const struct machine *machine; /* where the workload ran */
    const struct machine *host;
    const struct calibration *given;   /* used even if it is from elsewhere; or NULL */
    const struct calibrations *cached; /* used only if they are from here */
    const json_t *primitives;          /* what was timed on that CPU */
};

enum standing {
    STANDING_ON,
    STANDING_ON_REQUEST, /* for the processes that ask for it, or for virtual machines */
    STANDING_PREDICTED,  /* it is off, and --with asked for it */
};

struct listed_price {
    const struct mechanism *mechanism;
    enum standing standing;
    bool is_priced;
    bool runs_on_vm_exits; /* as well, which `price` does not cover */
    struct price price;
};

/* The mechanisms that something on a machine may pay for, in the catalog's order. */
struct price_list {
    struct listed_price *items;
    size_t count;
    struct kernel_pace pace;
    struct entry_split entry;
};

/* `with` names mechanisms to price as if they were on. */
void prices_list(const struct price_sources *sources, const struct strlist *with,
                 struct price_list *list, struct warnings *warnings);
void price_list_clear(struct price_list *list);

/*
 * Corrects the prices of the code that runs on kernel entry by the real time of a null call, and
 * fills the list's `entry`. `floor_s` is that time on such a CPU with no mitigations.
 */
void entry_share_excess(struct price_list *list, struct interval null_call_s,
                        struct interval floor_s);
