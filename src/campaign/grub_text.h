/* Reading and writing what GRUB's files hold. No I/O. */
#pragma once

#include "base/buffer.h"
#include "base/strlist.h"

#define GRUB_ENTRY_ID "spectax-trial"

/* Whether a line of the script that is no comment has both texts. */
bool grub_script_has(const char *script, const char *text, const char *also);
/*
 * The commands that load a kernel with other parameters: those of the script's first entry whose
 * image `is_image` accepts, or those for a Boot Loader Specification entry. NULL when there is
 * none.
 */
char *grub_commands_from_script(const char *script, const char *release,
                                bool (*is_image)(const char *release, const char *path),
                                const struct strlist *parameters);
char *grub_commands_from_bls(const char *entry, const struct strlist *parameters);

/* What must be undone besides cutting our section out of custom.cfg. */
struct grub_additions {
    bool file;     /* there was no custom.cfg */
    bool variable; /* the environment block had no next_entry */
};

void grub_add_section(struct buffer *custom, const char *commands, struct grub_additions additions);
/* Returns false when there is none. */
bool grub_cut_section(struct buffer *custom, struct grub_additions *additions);

bool grub_env_is_valid(const struct buffer *block);
/* next_entry's value, or NULL. */
char *grub_env_next(const struct buffer *block);
/* NULL removes it. The block keeps its size; returns false when it has no room. */
bool grub_env_set_next(struct buffer *block, const char *value);
