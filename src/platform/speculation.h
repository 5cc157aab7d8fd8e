/* The mitigations that a process switches for itself. All these calls are safe after vfork. */
#pragma once

#include <sys/types.h>

/* Linux's values are part of the result format, so they are needed everywhere. */
#ifdef __linux__
#include <linux/prctl.h>
#else
#define PR_SPEC_STORE_BYPASS 0
#define PR_SPEC_INDIRECT_BRANCH 1
#define PR_SPEC_L1D_FLUSH 2
#define PR_SPEC_NOT_AFFECTED 0
#define PR_SPEC_PRCTL (1UL << 0)
#define PR_SPEC_ENABLE (1UL << 1)
#define PR_SPEC_DISABLE (1UL << 2)
#define PR_SPEC_FORCE_DISABLE (1UL << 3)
#endif

/* Linux's, for the calling thread. Asking can succeed with no effect: only reading tells. */
void platform_ask_speculation(unsigned long control, unsigned long value);
/* The state, or -errno. */
int platform_read_speculation(unsigned long control);

enum pti {
    PTI_AS_IT_IS,
    PTI_OFF,
    PTI_ON,
};

/* FreeBSD's. Returns what the caller's next program will get, or -errno. */
int platform_ask_pti(enum pti wanted);
/* What a process runs with now, or -errno. */
int platform_read_pti(pid_t pid);

/* The same two, answered by a stand-in where $SPECTAX_ROOT names one. */
int pti_ask(enum pti wanted);
int pti_read(pid_t pid);
