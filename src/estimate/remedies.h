/* System calls by name, and ways to make fewer of them. */
#pragma once

/* On the architecture that spectax was built for. NULL for a number that has none. */
const char *syscall_name(long number);
/* NULL where none is known. */
const char *remedy_for(const char *syscall);
