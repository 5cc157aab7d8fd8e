/* Ways to boot a kernel and a line once. None edits or displaces the default entry. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

struct loader {
    const char *name;
    const char *restart; /* systemctl's verb */
    /* Fails where a one-shot boot would stick, be ignored, or replace somebody else's. */
    bool (*check)(struct error *err);
    bool (*check_kernel)(const char *release, struct error *err);
    bool (*arm)(const char *release, const struct strlist *words, struct error *err);
    /* Whether the next boot would be ours. */
    bool (*is_armed)(void);
    /* Takes away all that `arm` added. Safe to call twice, and after a failed `arm`. */
    bool (*cancel)(struct error *err);
};

extern const struct loader grub_loader;
extern const struct loader systemd_boot_loader;
extern const struct loader kexec_loader;
extern const struct loader nextboot_loader;

bool systemd_boot_is_in_use(void);

/* The one to use here. */
const struct loader *loader_for(bool kexec);
/* The same, or NULL unless it passes its check. Changes nothing. */
const struct loader *loader_choose(bool kexec, struct error *err);
const struct loader *loader_named(const char *name);
