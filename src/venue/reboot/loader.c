#include "venue/reboot/loader.h"

#include "base/text.h"
#include "machine/system.h"

const struct loader *loader_for(bool kexec)
{
    if (machine_is_freebsd() && !kexec)
        return &nextboot_loader;
    return kexec ? &kexec_loader : systemd_boot_is_in_use() ? &systemd_boot_loader : &grub_loader;
}

const struct loader *loader_choose(bool kexec, struct error *err)
{
    const struct loader *loader = loader_for(kexec);
    struct error of_kexec = {0};

    if (loader->check(err))
        return loader;
    if (kexec || *err->hint || machine_is_freebsd())
        return NULL;
    if (kexec_loader.check(&of_kexec))
        error_hint(err, "add --kexec, which leaves the boot loader alone");
    else
        error_hint(err, "--kexec leaves the boot loader alone, but %s", of_kexec.message);
    return NULL;
}

const struct loader *loader_named(const char *name)
{
    static const struct loader *const loaders[] = {&grub_loader, &systemd_boot_loader,
                                                   &kexec_loader, &nextboot_loader};

    for (size_t i = 0; i < COUNT(loaders); i++)
        if (text_equal(loaders[i]->name, name))
            return loaders[i];
    return NULL;
}
