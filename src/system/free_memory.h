/* How much memory is left for more guests or servers, in bytes. */
#pragma once

/* What the machine and this process's control group allow. Infinite where that is unknown. */
double free_memory_available(void);
/* What all processes have asked for, whether or not they have touched it yet; or 0. */
double free_memory_committed(void);
