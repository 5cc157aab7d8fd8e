/* A process that restores the journal when spectax ends, however it ends. It shares the lock. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Zero-initialise it. */
struct watchdog {
    pid_t pid;
    int leash;
};

/* Starts one, unless it is running. */
bool watchdog_ensure(struct watchdog *watchdog, struct error *err);
/* Returns once it has ended, and so has had its own try at a journal that is left. */
void watchdog_stop(struct watchdog *watchdog);
