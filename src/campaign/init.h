/* The init system, which runs the campaign's next step in each boot and restarts the machine. */
#pragma once

#include "base/progress.h"
#include "system/lock.h"

/* A copy of spectax that only root can change. */
#define PROGRAM_PATH STATE_DIRECTORY "/spectax"

struct init_ops {
    /* Changes nothing. */
    bool (*check)(struct error *err);
    /* Adds and removes the service that runs `PROGRAM_PATH campaign --step` at boot. */
    bool (*install)(struct error *err);
    bool (*remove)(struct error *err);
    /* Returns once the service has ended. */
    void (*stop_service)(void);
    /* Requests the restart and returns. `verb` is "reboot" or "kexec". */
    bool (*restart_machine)(const char *verb, struct error *err);
    /* Who blocks a restart, or NULL; and a restart that they cannot block. Both may be NULL. */
    char *(*name_inhibitors)(void);
    bool (*force_restart)(const char *verb, struct error *err);
    bool (*is_starting)(void);
    bool (*is_stopping)(void);
    /* How long this boot took, or 0. The firmware counts only if it reports its time. */
    double (*boot_seconds)(bool with_firmware);
};

extern const struct init_ops systemd_init;
extern const struct init_ops rc_init;

const struct init_ops *init_here(void);
/* The service together with its copy of the program. */
bool init_install(struct error *err);
bool init_remove(struct error *err);
/* Whether a shutdown or `restore` has interrupted us. It then decides what happens next. */
bool init_is_preempted(void);
/*
 * Restarts the machine. An inhibitor lock is waited for, for `patience_s`, and then overridden. In
 * a trial boot any other refusal is too, since the machine may be exposed.
 */
bool init_restart(const char *verb, double patience_s, const struct progress *progress,
                  struct error *err);
/* Waits until everything has started and the CPUs are idle, or for `limit_s`. */
bool init_wait_until_idle(double limit_s, bool *is_idle, struct error *err);
