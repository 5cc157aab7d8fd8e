#include "platform/speculation.h"

#include <errno.h>
#include <sys/procctl.h>
#include <unistd.h>

void platform_ask_speculation(unsigned long control, unsigned long value)
{
    (void)control;
    (void)value;
}

int platform_read_speculation(unsigned long control)
{
    (void)control;
    return -ENOSYS;
}

int platform_ask_pti(enum pti wanted)
{
    int request = wanted == PTI_ON ? PROC_KPTI_CTL_ENABLE_ON_EXEC : PROC_KPTI_CTL_DISABLE_ON_EXEC;
    int refusal = procctl(P_PID, getpid(), PROC_KPTI_CTL, &request) < 0 ? errno : 0;
    unsigned status;

    if (procctl(P_PID, getpid(), PROC_KPTI_STATUS, &status) < 0)
        return -errno;

    enum pti next =
        (status & ~PROC_KPTI_STATUS_ACTIVE) == PROC_KPTI_CTL_ENABLE_ON_EXEC ? PTI_ON : PTI_OFF;
    return refusal && next != wanted ? -refusal : (int)next;
}

int platform_read_pti(pid_t pid)
{
    unsigned status;

    if (procctl(P_PID, pid, PROC_KPTI_STATUS, &status) < 0)
        return -errno;
    return status & PROC_KPTI_STATUS_ACTIVE ? PTI_ON : PTI_OFF;
}
