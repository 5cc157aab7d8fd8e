/* A copy of another machine's files, such as an unpacked sosreport. */
#pragma once

#include "machine/machine.h"

#define FOLDER_UNAME "/sos_commands/kernel/uname_-a"

/* The content of a regular file, or NULL with the cause in errno. A link that leads out of the
 * folder is not followed, because it would describe this machine. */
char *folder_read(const char *root, const char *path, size_t limit);
/* False if the folder has no vulnerability files. What a missing file would say stays unknown. */
bool folder_describe(const char *root, struct machine *machine);
