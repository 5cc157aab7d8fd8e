/*
 * The user who asked. Once spectax has become that user, root remains only as its saved id, which
 * no child inherits: workloads, hooks and results are the user's.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/json.h"

/* The one who called sudo, or else root. Also gives HOME, USER and LOGNAME that user's values. */
bool user_become_asker(struct error *err);
/* The present user's ids, for user_become in a later boot. */
json_t *user_to_json(void);
bool user_become(const json_t *ids, struct error *err);

/* Root until the scope ends, where spectax began as root. Scopes may nest. */
#define AS_ROOT __attribute__((cleanup(user_lower), unused)) int raised = user_raise()
int user_raise(void);
void user_lower(const int *raised);
