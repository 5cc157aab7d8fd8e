/*
 * The one way to the files and programs that change the machine. Paths are the machine's own, and
 * everything is done as root. When $SPECTAX_ROOT names a stand-in, nothing outside that tree is
 * written or run, whatever links or mounts it holds.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strlist.h"

bool reach_is_stand_in(void);
/* Root; for a stand-in, whoever may write to it. */
bool reach_is_privileged(void);
/* Where to write `path`. NULL, with EXDEV, when that would leave a stand-in. */
char *reach_path(const char *path);

bool reach_exists(const char *path);
/* The whole content, or NULL with the cause in errno. */
char *reach_read(const char *path);
bool reach_read_bytes(const char *path, struct buffer *into);
/* Adds the paths that match, sorted. */
void reach_glob(const char *folder, const char *pattern, struct strlist *paths);

/*
 * Writes to a file of the kernel's, and leaves the kernel's answer in errno. In a stand-in, the
 * program /kernel gets the path and the value if it exists, and its exit status is that answer.
 */
bool reach_write_value(const char *path, const char *value);

/* These are on the disk when they return. A power cut leaves the old content or the new. */
bool reach_replace(const char *path, const void *bytes, size_t length, unsigned mode,
                   struct error *err);
bool reach_remove(const char *path, struct error *err);
/* Removes only what a reach_replace that was cut short has left. */
void reach_remove_draft(const char *path);
bool reach_make_folder(const char *path, struct error *err);
bool reach_link(const char *path, const char *target, struct error *err);
/* Keeps the file's blocks where they are. */
bool reach_overwrite(const char *path, const void *bytes, size_t length, struct error *err);

bool reach_has_tool(const char *name);
/* Runs a system tool to its end, even after Ctrl-C. `output` may be NULL. */
bool reach_run(const char *const *argv, struct buffer *output, struct error *err);
