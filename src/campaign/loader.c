#include "campaign/loader.h"

#include "base/text.h"
#include "system/root.h"

/* In order of preference. kexec is not among them, since it is used only on request. */
static const struct loader *const boot_loaders[] = {&systemd_boot_loader, &grub_loader,
                                                    &nextboot_loader};

static bool runs_here(const struct loader *loader)
{
    return loader->os == os_here()->id;
}

const struct loader *loader_for(bool kexec)
{
    for (size_t i = 0; i < COUNT(boot_loaders) && !kexec; i++)
        if (runs_here(boot_loaders[i]) &&
            (!boot_loaders[i]->is_in_use || boot_loaders[i]->is_in_use()))
            return boot_loaders[i];
    return &kexec_loader;
}

const struct loader *loader_choose(bool kexec, struct error *err)
{
    const struct loader *loader = loader_for(kexec);

    if (loader->check(err))
        return loader;
    if (!kexec && !*err->hint)
        loader_suggest_kexec(err);
    return NULL;
}

void loader_suggest_kexec(struct error *err)
{
    struct error cause = {0};

    if (!runs_here(&kexec_loader))
        return;
    if (kexec_loader.check(&cause))
        error_hint(err, "add --kexec, which does not use the boot loader");
    else
        error_hint(err, "--kexec does not use the boot loader, but %s", cause.message);
}

const struct loader *loader_named(const char *name)
{
    for (size_t i = 0; i < COUNT(boot_loaders); i++)
        if (text_equal(boot_loaders[i]->name, name))
            return boot_loaders[i];
    return text_equal(kexec_loader.name, name) ? &kexec_loader : NULL;
}

bool loader_cancel_all(struct error *err)
{
    for (size_t i = 0; i < COUNT(boot_loaders); i++) {
        if (!runs_here(boot_loaders[i]))
            continue;
        /* This fails for a loader that is not installed. */
        boot_loaders[i]->cancel(&(struct error){0});
        if (boot_loaders[i]->is_armed())
            return fail(err, ERROR_FAILED, "cannot cancel %s's one-shot entry",
                        boot_loaders[i]->name);
    }
    return true;
}

json_t *loader_describe(void)
{
    json_t *systemd_boot = systemd_boot_describe();

    if (systemd_boot)
        return systemd_boot;
    for (const char *const *tool = LIST("grubby", "update-grub"); *tool; tool++)
        if (root_has_tool(*tool))
            return json_pack("{ss}", "name", *tool);
    return json_null();
}
