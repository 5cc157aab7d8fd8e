#include "machine/snapshot.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "platform/sysctl.h"

#define FILE_LIMIT ((size_t)8 << 20)

const char *const snapshot_patterns[] = {
    VULNERABILITIES_DIRECTORY "*", /* NOLINT(bugprone-suspicious-missing-comma) */
    "/proc/cmdline",
    "/proc/cpuinfo",
    "/proc/sys/kernel/arch",
    "/proc/sys/kernel/osrelease",
    "/sys/devices/system/cpu/smt/active",
    "/sys/devices/system/cpu/smt/control",
    "/sys/devices/system/cpu/cpu[0-9]*/cpu_capacity",
    "/sys/devices/cpu_atom/cpus",
    NULL,
};

bool machine_is_stand_in(void)
{
    return *environment_setting("SPECTAX_ROOT") != '\0';
}

char *machine_path(const char *path)
{
    return xformat("%s%s", environment_setting("SPECTAX_ROOT"), path);
}

static char *read_file(const char *directory, const char *name)
{
    OWNED_MEMORY char *path =
        xformat("%s%s%s", environment_setting("SPECTAX_ROOT"), directory, name);
    SCOPED(buffer) content = {0};

    return file_read(path, FILE_LIMIT, &content) ? buffer_take(&content) : NULL;
}

char *machine_read(const char *path)
{
    return text_trim(read_file("", path) ?: xstrdup(""));
}

void machine_glob(const char *pattern, struct strlist *paths)
{
    const char *root = environment_setting("SPECTAX_ROOT");
    SCOPED(strlist) found = {0};

    file_glob_in(root, pattern, &found);
    for (size_t i = 0; i < found.count; i++)
        strlist_add(paths, found.items[i] + strlen(root));
}

char *machine_sysctl(const char *name)
{
    char *value =
        machine_is_stand_in() ? read_file(SYSCTL_DIRECTORY, name) : platform_read_sysctl(name);

    return value ? text_trim(value) : NULL;
}

char *machine_kenv(const char *name)
{
    char *value = machine_is_stand_in() ? read_file("/kenv/", name) : platform_read_kenv(name);

    return value ? text_trim(value) : NULL;
}

void snapshot_add(struct snapshot *snapshot, const char *path, const char *content)
{
    strlist_add(&snapshot->paths, path);
    strlist_adopt(&snapshot->contents, text_trim(xstrdup(content)));
}

const char *snapshot_get(const struct snapshot *snapshot, const char *path)
{
    size_t at = strlist_find(&snapshot->paths, path);

    return at == NOT_FOUND ? "" : snapshot->contents.items[at];
}

void snapshot_clear(struct snapshot *snapshot)
{
    strlist_clear(&snapshot->paths);
    strlist_clear(&snapshot->contents);
    strlist_clear(&snapshot->unread_paths);
    strlist_clear(&snapshot->unread_reasons);
}
