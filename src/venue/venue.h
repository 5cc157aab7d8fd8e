/* Where samples run. A venue knows nothing of levels: it gets boots and jobs. */
#pragma once

#include "agent/protocol.h"
#include "base/progress.h"
#include "machine/snapshot.h"
#include "plan/boots.h"
#include "venue/link.h"

/* If STIBP runs for every process even under this, the plan's stibp_always_on is true. */
#define STIBP_ON_REQUEST "spectre_v2_user=prctl"

#define GUEST_USUAL_MEMORY_MIB 2048

struct venue;

struct venue_ops {
    /* Checks that the venue can work, and fills in the settings that the user did not give. */
    bool (*probe)(struct plan *plan, const struct site *site, bool dry_run,
                  const struct progress *progress, struct error *err);
    /* Prepares what all visits share. The set-up hooks have run. */
    struct venue *(*open)(const struct plan *plan, const struct progress *progress,
                          struct error *err);
    /* Another venue for the same run, whose visits go on at the same time as the first's. */
    struct venue *(*open_beside)(struct venue *first, const struct plan *plan);
    /*
     * Starts the boot's kernel with its parameters. If that fails, other boots may still work.
     * NULL where the machine is up already.
     */
    bool (*boot)(struct venue *venue, const struct boot *boot, struct error *err);
    /* Begins a visit, and reads the kernel's files there. */
    bool (*enter)(struct venue *venue, struct snapshot *snapshot, struct error *err);
    /*
     * Runs the first job, and perhaps those after it, and returns how many. 0 means that the venue
     * failed: a job's own failure is in its outcome.
     */
    size_t (*run)(struct venue *venue, const struct job *jobs, size_t count,
                  struct outcome *outcomes, struct error *err);
    /* Lets a job run for one turn. If it ends, fills the outcome, with its own turns as its time.
     */
    bool (*take_turn)(struct venue *venue, struct job_turn *turn, struct outcome *outcome,
                      struct error *err);
    /* After a failure: whether the boot's kernel has died or hangs. NULL where `boot` is. */
    bool (*is_down)(const struct venue *venue);
    /* Ends every process of the visit. Safe to call twice, and after a failed enter. */
    void (*leave)(struct venue *venue);
    void (*close)(struct venue *venue);
};

extern const struct venue_ops host_venue;
/* The host in a boot that a campaign has made. */
extern const struct venue_ops reboot_venue;
extern const struct venue_ops guest_venue;

bool guest_has_qemu(void);
const struct venue_ops *venue_for(const struct plan *plan);

/* The agent's program, carried inside spectax so that there is nothing to install beside it. */

extern const char agent_image[];
extern const char agent_image_end[];
/* For guests. Each is empty where the build had no cross compiler. */
extern const char agent_image_i386[];
extern const char agent_image_i386_end[];
extern const char agent_image_arm64[];
extern const char agent_image_arm64_end[];
