/* Turns the levels that a cell asks for into knob values, and verifies them. */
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
/* Why no knob can switch the factor here. NULL if one can, or if only root could tell. */
char *knob_refusal(const char *factor);

/* The original values, changed by the request and by the knobs that are coupled to it. */
bool knob_request_resolve(const struct knob_request *request, const struct values *originals,
                          struct values *wanted, struct error *err);
/* `wanted` has been written, and says what the kernel answered. */
bool knob_request_check(const struct knob_request *request, const struct values *wanted,
                        const struct values *read_back, struct error *err);
/* Lists the switches that changed as a side effect, since their cost is measured too. */
void knob_request_note_side_effects(const struct knob_request *request,
                                    const struct values *originals, const struct values *read_back,
                                    struct strlist *notes);
