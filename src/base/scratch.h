/*
 * A folder that goes when its last user does. Spectax and each of its agents hold it, so it is
 * removed also after kill -9, and never under a server that is still ending.
 */
#pragma once

/* Returns the lock, or -1. */
int scratch_hold(const char *folder);
void scratch_release(const char *folder, int *lock);
