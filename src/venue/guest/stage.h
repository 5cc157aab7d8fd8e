/* Folders copied onto guest disks. The disks have no name, so no kill can leave one behind. */
#pragma once

#include <sys/types.h>

#include "plan/plan.h"

/* The user's folders, and the scratch folder. */
#define MOST_DISKS (PLAN_MOST_STAGES + 1)

struct stage {
    char *folder; /* absolute, with no links */
    mode_t mode;
    int disk;
};

/* A folder comes before those inside it. */
struct stages {
    struct stage items[MOST_DISKS];
    size_t count;
};

bool stages_check(const struct strlist *folders, struct error *err);
bool stages_build(const struct strlist *folders, struct stages *stages, struct error *err);
void stages_clear(struct stages *stages);
