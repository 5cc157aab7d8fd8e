/* What a program or library of this agent's own architecture says about itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The value of a dynamic symbol that the file defines, or 0. */
uintptr_t elf_find_symbol(const char *path, const char *name);
/* Whether it is a program that no dynamic loader runs. */
bool elf_is_static(const char *path);
