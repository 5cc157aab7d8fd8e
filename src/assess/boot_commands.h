/* The commands that add parameters to the kernel command line, and that take them away again. */
#pragma once

#include "base/json.h"

/* How to make a change. A line that starts with '#' is a step for which there is no command. */
struct instructions {
    struct strlist apply;
    struct strlist undo;
};

/*
 * `loader` is the record's "boot_loader", or NULL, and `present` the parameters in use. `words` are
 * spectax's own, and need no quoting. No command reboots the machine.
 */
void boot_commands(const json_t *loader, const char *present, const char *words,
                   struct instructions *instructions);
void instructions_clear(struct instructions *instructions);
/* Adds the command as lines of at most `width` columns where it can, which a shell joins again. */
void instructions_wrap(const char *command, size_t width, struct strlist *lines);
