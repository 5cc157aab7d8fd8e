/* From what --kernel says, or from nothing, to an image on disk. */
#pragma once

#include "base/error.h"
#include "base/observer.h"

/* Replaces `*kernel` with an image's absolute path. A dry run leaves a package unfetched. */
bool kernel_settle(char **kernel, bool dry_run, const struct observer *observer, struct error *err);
