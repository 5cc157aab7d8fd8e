#include "platform/speculation.h"

#include <errno.h>
#include <sys/prctl.h>

void platform_ask_speculation(unsigned long control, unsigned long value)
{
    prctl(PR_SET_SPECULATION_CTRL, control, value, 0L, 0L);
}

int platform_read_speculation(unsigned long control)
{
    int state = prctl(PR_GET_SPECULATION_CTRL, control, 0L, 0L, 0L);

    return state < 0 ? -errno : state;
}

int platform_ask_pti(enum pti wanted)
{
    (void)wanted;
    return -ENOSYS;
}

int platform_read_pti(pid_t pid)
{
    (void)pid;
    return -ENOSYS;
}
