/* The part of a plan that says what guests to boot. */
#pragma once

#include "base/json.h"
#include "base/option.h"

#define PLAN_MOST_STAGES 8

enum accel {
    ACCEL_AUTO,
    ACCEL_KVM,
    ACCEL_TCG,
};

/* Indexed by its enum, and ends with NULL. */
extern const char *const plan_accel_names[];

/* The guest venue's probe settles what the user left open. */
struct guest_plan {
    bool enabled;
    char *kernel; /* NULL where `kernel` is an axis */
    char *cpu;
    enum accel accel;
    struct strlist stages;
    size_t vcpus; /* these three are 0 for the default */
    size_t memory_mib;
    double boot_timeout_s;
    bool network;
    bool real_features; /* the CPU gets the speculation controls of the hardware that it stands for
                         */
    bool siblings;      /* it has two threads a core only because the host has */
};

/* Its target is a guest_plan. */
extern const struct option_table guest_plan_options;

bool guest_plan_check(const struct guest_plan *guest, struct error *err);
json_t *guest_plan_to_json(const struct guest_plan *guest);
/* Returns false when the record is damaged. */
bool guest_plan_from_json(struct guest_plan *guest, const json_t *object);
void guest_plan_clear(struct guest_plan *guest);
