/* kexec: the running kernel starts the next one, and no file changes. */
#include "base/text.h"
#include "campaign/kernels.h"
#include "campaign/loader.h"
#include "catalog/boot_parameters.h"
#include "machine/snapshot.h"
#include "system/root.h"

#define LOADED "/sys/kernel/kexec_loaded"

static bool reads_1(const char *path)
{
    OWNED_MEMORY char *value = machine_read(path);

    return text_equal(value, "1");
}

static bool kexec_is_armed(void)
{
    return reads_1(LOADED);
}

static bool kexec_check(struct error *err)
{
    if (!root_exists(LOADED))
        return fail(err, ERROR_UNAVAILABLE, "this kernel was built without kexec");
    if (reads_1("/proc/sys/kernel/kexec_load_disabled"))
        return fail(err, ERROR_UNAVAILABLE, "kernel.kexec_load_disabled forbids kexec here");
    if (!root_has_tool("kexec"))
        return fail(err, ERROR_UNAVAILABLE, "the package kexec-tools is not installed");
    if (kexec_is_armed())
        return fail(err, ERROR_UNAVAILABLE, "a kernel is loaded already; 'kexec -u' unloads it");
    return true;
}

static bool kexec_check_kernel(const char *release, struct error *err)
{
    OWNED_MEMORY char *image = kernels_image(release);

    return image || kernels_refuse(release, "in /boot", err);
}

/* Lockdown allows only the newer system call, and older kernels have only the older. */
static bool run_either_way(const char *const *argv, struct error *err)
{
    SCOPED(strlist) newer = {0};

    strlist_add_all(&newer, argv);
    strlist_add(&newer, "-s");
    return root_run(strlist_view(&newer), NULL, &(struct error){0}) || root_run(argv, NULL, err);
}

static bool kexec_arm(const char *release, const struct strlist *parameters, struct error *err)
{
    OWNED_MEMORY char *image = kernels_image(release);
    OWNED_MEMORY char *initrd = kernels_initrd(release);
    OWNED_MEMORY char *line = cmdline_join(parameters);
    SCOPED(strlist) argv = {0};

    if (!image)
        return kexec_check_kernel(release, err);
    strlist_add_all(&argv, LIST("kexec", "-l", image));
    if (initrd)
        strlist_format(&argv, "--initrd=%s", initrd);
    strlist_format(&argv, "--append=%s", line);
    return run_either_way(strlist_view(&argv), err) &&
           (kexec_is_armed() ||
            fail(err, ERROR_FAILED, "kexec succeeded, but no kernel is loaded"));
}

static bool kexec_cancel(struct error *err)
{
    return !kexec_is_armed() || run_either_way(LIST("kexec", "-u"), err);
}

const struct loader kexec_loader = {
    .name = "kexec",
    .os = OS_LINUX,
    .restart = "kexec",
    .check = kexec_check,
    .check_kernel = kexec_check_kernel,
    .arm = kexec_arm,
    .is_armed = kexec_is_armed,
    .cancel = kexec_cancel,
};
