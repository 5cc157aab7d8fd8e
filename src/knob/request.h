/* From the levels that a cell asks for to a value for every switch, and the proof of them. */
#pragma once

#include "base/error.h"
#include "knob/values.h"

#define MOST_KNOB_FACTORS 32

struct knob_request {
    const struct knob_setting *settings[MOST_KNOB_FACTORS];
    size_t count;
};

/* The row for a level, or with NULL for any level. One whose knob this machine has comes first. */
const struct knob_setting *knob_setting_for(const char *factor, const char *level);
/* NULL where a knob switches the factor here, or may for root; else why none does. */
char *knob_refusal(const char *factor);

/* Fails where two of the settings exclude each other. */
bool knob_request_check_couplings(const struct knob_request *request, struct error *err);
/* The originals, with the request and what its couplings demand. */
bool knob_request_resolve(const struct knob_request *request, const struct values *originals,
                          struct values *wanted, struct error *err);
/* `wanted` has been written, and says what the kernel answered. */
bool knob_request_check(const struct knob_request *request, const struct values *wanted,
                        const struct values *read_back, struct error *err);
/* The switches that moved though nobody asked: their cost is in the comparison too. */
void knob_request_note_side_effects(const struct knob_request *request,
                                    const struct values *originals, const struct values *read_back,
                                    struct strlist *notes);
