/* FreeBSD's counterpart of the systemd unit: a script in rc.d. unit.c turns to it there. */
#pragma once

#include "base/error.h"

bool rc_check(struct error *err);
bool rc_install(struct error *err);
bool rc_remove(struct error *err);
/* Returns once the campaign's process has ended. */
void rc_stop(void);
/* Whether the script is ending the campaign's process, as it does in a shutdown. */
bool rc_is_stopping(void);
bool rc_restart_machine(struct error *err);
