/* Which file in a process's memory map gives it malloc. */
#pragma once

#include <sys/types.h>

#include "base/strlist.h"

/*
 * Adds "PROGRAM\nFILE" unless the list has it. FILE is the program itself where that is static or
 * has a malloc of its own, and empty where it cannot be told. A process that has ended, or has not
 * loaded its libraries yet, adds nothing.
 */
void allocator_note(pid_t pid, struct strlist *found);
