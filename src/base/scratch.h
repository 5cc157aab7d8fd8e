/*
 * A folder that goes when its last user does. Spectax and each of its agents hold it, so it is
 * removed also after kill -9, and never under a server that is still ending.
 */
#pragma once

/* A process holds one at a time. After a fork, the child must call it anew or not release. */
void scratch_hold(const char *folder);
/* Does nothing when none is held. */
void scratch_release(void);
