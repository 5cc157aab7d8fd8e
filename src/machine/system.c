#include "machine/system.h"

#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/snapshot.h"
#include "platform/sysctl.h"

#define KENV_FOLDER "/kenv/"
#define LONGEST_VALUE 4096

static bool is_stand_in(void)
{
    OWNED_MEMORY char *root = machine_path("");

    return *root != '\0';
}

static char *read_stand_in(const char *folder, const char *name)
{
    OWNED_MEMORY char *path = xformat("%s%s", folder, name);
    OWNED_MEMORY char *whole = machine_path(path);
    SCOPED(buffer) content = {0};

    return file_read(whole, LONGEST_VALUE, &content) ? xstrdup(buffer_text(&content)) : NULL;
}

char *machine_sysctl(const char *name)
{
    char *value = is_stand_in() ? read_stand_in(SYSCTL_FOLDER, name) : platform_read_sysctl(name);

    return value ? text_trim(value) : NULL;
}

static char *read_kenv(const char *name)
{
    char *value = is_stand_in() ? read_stand_in(KENV_FOLDER, name) : platform_read_kenv(name);

    return value ? text_trim(value) : NULL;
}

bool machine_is_freebsd(void)
{
    if (!is_stand_in())
        return platform_is_freebsd;

    int saved = errno;
    OWNED_MEMORY char *type = machine_sysctl("kern.ostype");
    errno = saved;
    return type != NULL;
}

bool machine_require_linux(const char *what, struct error *err)
{
    return !machine_is_freebsd() || fail(err, ERROR_UNAVAILABLE, "%s is Linux-only", what);
}

static char *read_either(const char *path, const char *sysctl)
{
    return machine_is_freebsd() ? machine_sysctl(sysctl) ?: xstrdup("") : machine_read(path);
}

char *machine_release(void)
{
    return read_either("/proc/sys/kernel/osrelease", "kern.osrelease");
}

char *machine_boot_id(void)
{
    return read_either("/proc/sys/kernel/random/boot_id", "kern.boot_id");
}

char *machine_boot_line(void)
{
    if (!machine_is_freebsd())
        return machine_read("/proc/cmdline");

    OWNED_MEMORY char *pti = read_kenv("vm.pmap.pti");
    OWNED_MEMORY char *trial = read_kenv("spectax.trial");
    SCOPED(strlist) words = {0};
    if (pti)
        strlist_add(&words, strtol(pti, NULL, 0) ? "pti=on" : "pti=off");
    if (trial)
        strlist_format(&words, "spectax.trial=%s", trial);
    return strlist_join(&words, " ");
}
