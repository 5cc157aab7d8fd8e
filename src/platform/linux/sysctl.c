#include "platform/sysctl.h"

#include <errno.h>
#include <stddef.h>

const bool platform_is_freebsd = false;

char *platform_read_sysctl(const char *name)
{
    (void)name;
    errno = ENOENT;
    return NULL;
}

bool platform_write_sysctl(const char *name, int value)
{
    (void)name;
    (void)value;
    errno = ENOENT;
    return false;
}

char *platform_read_kenv(const char *name)
{
    return platform_read_sysctl(name);
}
