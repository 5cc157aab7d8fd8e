/* The part of a plan that says what may be changed on the real machine. */
#pragma once

#include "base/json.h"
#include "base/option.h"
#include "plan/guest.h"

/* Under --reboot the number of reboots must be known beforehand. */
#define REBOOT_USUAL_BLOCKS 3

struct system_plan {
    const char *venue; /* the name of a venue that an option chose, but for guests; or NULL */
    bool change_system;
    bool tune;
    bool reboot;
    bool kexec;
    bool yes;        /* holds for one command, and is not stored */
    double settle_s; /* 0: the usual limit */
    /* The axes that a knob switches. A stored plan's switches follow from this and the venue. */
    struct strlist knob_factors;
};

/* Their target is a system_plan. The second has --yes alone, for commands that read a plan. */
extern const struct option_table system_plan_options;
extern const struct option_table system_plan_yes_option;

/* Refuses options that contradict each other. */
bool system_plan_check(const struct system_plan *system, const struct guest_plan *guest,
                       struct error *err);
/* Whether anything outside spectax's own children may change. */
bool system_plan_is_intrusive(const struct system_plan *system);
json_t *system_plan_to_json(const struct system_plan *system);
/* Returns false when the record is damaged. */
bool system_plan_from_json(struct system_plan *system, const json_t *object);
