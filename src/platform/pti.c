/* PTI for one process, as FreeBSD's procctl gives it or as a stand-in would. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"
#include "platform/speculation.h"

/* As in the kernel: only root may ask, and a boot without PTI ignores a request for it. */
static int ask_stand_in(const char *root, enum pti wanted)
{
    OWNED_FD int directory = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    OWNED_FD int fd =
        directory < 0 ? -1 : openat(directory, "sysctl/vm.pmap.pti", O_RDONLY | O_CLOEXEC);
    char booted = 0;

    if (fd < 0 || read(fd, &booted, 1) != 1)
        return -EINVAL;
    if (booted != '1')
        return PTI_OFF;
    return wanted == PTI_ON || faccessat(directory, ".", W_OK, AT_EACCESS) == 0 ? (int)wanted
                                                                                : -EPERM;
}

int pti_ask(enum pti wanted)
{
    const char *root = environment_setting("SPECTAX_ROOT");

    return *root ? ask_stand_in(root, wanted) : platform_ask_pti(wanted);
}

int pti_read(pid_t pid)
{
    return *environment_setting("SPECTAX_ROOT") ? -ESRCH : platform_read_pti(pid);
}
