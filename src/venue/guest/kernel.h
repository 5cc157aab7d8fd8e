/* From the kernels that a plan names to images on disk, with their modules. */
#pragma once

#include "base/progress.h"
#include "plan/plan.h"
#include "venue/guest/modules.h"
#include "venue/guest/target.h"

struct kernel {
    char *name; /* as it was given */
    char *path; /* of the image; NULL while a dry run leaves a package unfetched */
    char *release;
    const struct target *target; /* NULL where that is not known */
    struct modules modules;
    struct error fault; /* why it cannot boot; the plan's other kernels still may */
    int image_fd;       /* these two are made for its first boot and kept; -1 until then */
    int initramfs_fd;
};

struct kernels {
    struct kernel *items;
    size_t count;
};

/* Those of the axis `kernel`, or the one of --kernel. Fails if a name does not exist. */
bool kernels_find(const struct plan *plan, bool dry_run, const struct progress *progress,
                  struct kernels *kernels, struct error *err);
void kernels_clear(struct kernels *kernels);

/* Fills in a kernel that has only its path, or records its fault. */
void kernel_inspect(struct kernel *kernel);
void kernel_clear(struct kernel *kernel);
bool kernel_is_ready(const struct kernel *kernel);
/* A descriptor for QEMU's -kernel, or -1. */
int kernel_open_for_boot(const struct kernel *kernel, struct error *err);
