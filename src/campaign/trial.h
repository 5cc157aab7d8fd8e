/* A trial boot starts once, with the boot parameters of some configurations, to measure them. */
#pragma once

#include "catalog/boot_parameters.h"
#include "plan/boots.h"

/* Marks a trial boot. The dot keeps the kernel from passing it to init. */
#define TRIAL_PARAMETER "spectax.trial="

/* Ubuntu adds this when it boots without an initrd. It is kept as a sign, and a later panic= wins.
 */
#define TRIAL_NO_INITRD "panic=-1"

/* Splits a kernel command line, and leaves out what the boot loader added by itself. */
void trial_strip_loader_parameters(const char *line, struct strlist *parameters);
/*
 * The original command line with `added`. `varied` has the parameters of all the campaign's boots,
 * and the original's settings for those mitigations are dropped: `nopti` would override `pti=on`,
 * and a level may rely on the kernel's default.
 */
bool trial_build_cmdline(const char *original, const char *varied, const char *added,
                         const char *token, struct strlist *parameters, struct error *err);
/* The same for one of a plan's boots, on this machine. */
bool trial_cmdline_for(const struct boots *boots, size_t boot, const char *original,
                       const char *token, struct strlist *parameters, struct error *err);
/* The machine's current mitigation parameters that stay in every boot of the plan. */
char *trial_kept_parameters(const struct plan *plan, const struct machine *machine);

/* The running boot's token, or NULL if it is not a trial. Any user may ask. */
char *trial_token(void);
bool trial_is_running(void);
