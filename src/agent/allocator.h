/* Which file in a process's memory map gives it malloc. */
#pragma once

#include <sys/types.h>

#include "base/strlist.h"

/* In place of a file: the program is static, or has a malloc of its own. */
#define ALLOCATOR_OWN "its own"

/*
 * Adds "NAME\nFILE" unless the list has it. FILE is empty where it cannot be told. A process that
 * has ended, or has not loaded its libraries yet, adds nothing.
 */
void allocator_note(pid_t pid, struct strlist *found);
