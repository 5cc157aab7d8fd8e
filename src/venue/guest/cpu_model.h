/* From a CPU model's name to QEMU's -cpu option. */
#pragma once

#include "plan/guest.h"
#include "venue/guest/target.h"

/* Zero-initialise it. */
struct cpu_model {
    char *name; /* as it was given, perhaps with features of the user's */
    char *option;
    const char *boot_words; /* for features that only the kernel can pretend to have */
};

/* Fails if QEMU has no such model, or it needs KVM. */
bool cpu_model_settle(struct cpu_model *model, const char *name, const struct guest_plan *guest,
                      const struct target *target, struct error *err);
/* If QEMU has said that it lacks the model, makes that the error. Returns false. */
bool cpu_model_explain(const char *qemu_output, struct error *err);
void cpu_model_clear(struct cpu_model *model);
