/* Prices from a result in which mechanisms were switched under the built-in workloads. */
#pragma once

#include "estimate/model.h"
#include "machine/machine.h"
#include "result/result.h"

struct calibration {
    char *name; /* for messages */
    const char *basis;
    bool is_stand_in;
    struct machine machine; /* where it ran, which may be a guest */
    struct machine host;
    struct price *prices;
    size_t price_count;
};

/* Fails when the result prices nothing. */
struct calibration *calibration_new(const struct result *result, const char *name,
                                    struct error *err);
void calibration_free(struct calibration *calibration);
DEFINE_OWNED(calibration)

const struct price *calibration_price(const struct calibration *calibration, const char *mechanism);
/* Refuses to price one of an emulator and a real CPU by the other. `basis` is the estimate's. */
bool calibration_check_basis(const struct calibration *calibration, const char *basis,
                             struct error *err);
/* How it differs from the machine that is estimated, or NULL. */
char *calibration_mismatch(const struct calibration *calibration, const char *basis,
                           const struct machine *machine, const struct machine *host);

/* Calibrations kept under $XDG_CACHE_HOME/spectax/calibrations, as copies of their results. */

struct calibrations {
    struct calibration **items; /* the best first */
    size_t count;
};

void calibrations_clear(struct calibrations *list);

/* Notes a result that is still to be written. It counts once it is complete, after any reboot. */
char *cache_expect(const char *result_path, struct error *err);
/* Turns what cache_expect returned into a copy, so that the result itself may go. */
bool cache_keep(const char *entry, struct error *err);
/* Adds the complete ones, the newest first. What cannot be read is passed over. */
void cache_load(struct calibrations *list);
