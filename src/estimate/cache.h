/* Calibrations kept under $XDG_CACHE_HOME/spectax/calibrations, as copies of their results. */
#pragma once

#include "estimate/calibration.h"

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
