/*
 * Reads, writes and runs system files as root. Everything that changes the machine goes through
 * here. When $SPECTAX_ROOT names a stand-in, nothing outside that tree is
 * written or run, whatever links or mounts it holds.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strlist.h"
#include "machine/snapshot.h"

/* Whether spectax can act as root. For a stand-in, write permission is enough. */
bool root_is_available(void);
/* Where to write `path`. NULL, with EXDEV, when that would leave a stand-in. */
char *root_path(const char *path);

bool root_exists(const char *path);
/* The whole content, or NULL with the cause in errno. */
char *root_read(const char *path);
/* The same, without the white space around it. */
char *root_read_value(const char *path);
bool root_read_bytes(const char *path, struct buffer *into);
/* Adds the paths that match, sorted. */
void root_glob(const char *directory, const char *pattern, struct strlist *paths);

/*
 * Writes to a file of the kernel's, and leaves the kernel's answer in errno. In a stand-in, the
 * program /kernel gets the path and the value if it exists, and its exit status is that answer.
 */
bool root_write_value(const char *path, const char *value);

/* These are on the disk when they return. A power cut leaves the old content or the new. */
bool root_replace(const char *path, const void *bytes, size_t length, unsigned mode,
                  struct error *err);
bool root_remove(const char *path, struct error *err);
/* Removes the temporary file that an interrupted root_replace has left. */
void root_remove_temporary(const char *path);
bool root_make_directory(const char *path, struct error *err);
bool root_link(const char *path, const char *target, struct error *err);
/* Keeps the file's blocks where they are. */
bool root_overwrite(const char *path, const void *bytes, size_t length, struct error *err);

bool root_has_tool(const char *name);
/* Runs a system tool to its end, even after Ctrl-C. `output` may be NULL. */
bool root_run(const char *const *argv, struct buffer *output, struct error *err);
