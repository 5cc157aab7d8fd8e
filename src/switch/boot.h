/* What the parts of the boot switch share, with each other and with a guest's list of factors. */
#pragma once

#include "switch/switch.h"

/* Adds a catalog level's boot parameters, for both architectures. */
void boot_ask_words(const struct level *level, struct settings *settings);
/* Why no boot line could give this machine the level, or NULL if one may. */
char *boot_refusal_by_machine(const struct factor *factor, const struct level *level,
                              const struct machine *machine);
/* The machine's state, as a result file's evidence holds it. */
json_t *boot_evidence(const struct machine *machine);
char *boot_prove(const struct factor *factor, const char *level, const struct readback *readback,
                 struct evidence *evidence);
