/* Ways to boot a kernel once, with given parameters. None changes the default entry. */
#pragma once

#include "machine/system.h"

struct loader {
    const char *name;
    enum os_id os;
    const char *restart;     /* "reboot" or "kexec" */
    bool (*is_in_use)(void); /* NULL: assume so, and let `check` tell */
    /* Fails where a one-shot boot would stick, be ignored, or replace somebody else's. */
    bool (*check)(struct error *err);
    bool (*check_kernel)(const char *release, struct error *err);
    bool (*arm)(const char *release, const struct strlist *parameters, struct error *err);
    /* Whether the next boot would be the trial. */
    bool (*is_armed)(void);
    /* Undoes `arm`. Safe to call twice, and after a failed `arm`. */
    bool (*cancel)(struct error *err);
};

extern const struct loader grub_loader;
extern const struct loader systemd_boot_loader;
extern const struct loader kexec_loader;
extern const struct loader nextboot_loader;

/* The one to use here. */
const struct loader *loader_for(bool kexec);
/* The same, or NULL unless it passes its check. Changes nothing. */
const struct loader *loader_choose(bool kexec, struct error *err);
/* Adds a hint, on a system that has kexec. */
void loader_suggest_kexec(struct error *err);
const struct loader *loader_named(const char *name);
/* For when it is not known which loader was used. */
bool loader_cancel_all(struct error *err);

/* What it takes to change the kernel command line for good here, for a result; or JSON's null. */
json_t *loader_describe(void);
/* The same if systemd-boot started this machine, and otherwise NULL. */
json_t *systemd_boot_describe(void);
