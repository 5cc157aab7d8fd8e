/* The user that a plan runs as. */
#pragma once

#include "plan/plan.h"

struct account {
    uint32_t uid; /* 0: spectax's own user */
    uint32_t gid;
};

/* Only root becomes the plan's user. Anyone else stays who they are. */
bool account_of(const struct plan *plan, struct account *account, struct error *err);
