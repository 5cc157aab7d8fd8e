/* Files and directories. Functions with no `struct error` leave the cause in errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/strlist.h"

#define OWNED_FD __attribute__((cleanup(file_close)))

/* Raises the soft limit on open files to the hard limit. */
void file_raise_limit(void);
/* Closes a descriptor unless it is -1, and sets it to -1. Keeps errno. */
void file_close(int *fd);
/* Appends up to `limit` bytes; more is EFBIG. */
bool file_read_fd(int fd, size_t limit, struct buffer *into);
bool file_read(const char *path, size_t limit, struct buffer *into);
bool file_write_all(int fd, const void *bytes, size_t length);
/*
 * Replaces a file through a temporary one beside it, so that a power cut leaves the old content or
 * the new. The file is on disk on return. The umask applies to `mode`.
 */
bool file_replace(const char *path, const void *bytes, size_t length, unsigned mode);
#define FILE_TEMPORARY_SUFFIX ".spectax-new"
/*
 * The same for a file that other users' programs poll. It gets exactly `mode`, and several writers
 * may replace it at once. The temporary name ends in six random characters.
 */
bool file_publish(const char *path, const void *bytes, size_t length, unsigned mode);
/* Flushes the directory entry of a file that was created or removed. */
bool file_sync_parent(const char *path);
/* A file in memory with no name, closed on exec, or -1. */
int file_in_memory(const char *label, const void *bytes, size_t length);

bool file_is_directory(const char *path);
bool file_make_directories(const char *path, unsigned mode);
bool file_remove_tree(const char *path);

struct tree_size {
    uint64_t bytes;
    uint64_t files;
};

/* Of all that is at and below a path. */
struct tree_size file_measure_tree(const char *path);
/* Adds the paths that match a glob pattern, sorted. */
void file_glob(const char *pattern, struct strlist *paths);
/* The same, for a pattern below a directory whose own name is taken literally. */
void file_glob_in(const char *directory, const char *pattern, struct strlist *paths);
const char *file_base_name(const char *path);
/* The directory that contains `path`. */
char *file_parent(const char *path);
/* The program that a shell would run for `name` with this PATH, or NULL. */
char *file_find_program(const char *name, const char *search_path);
