/* systemd-boot: a copy of the kernel's own entry, named in a variable that the loader deletes. */

#include "base/text.h"
#include "campaign/kernels.h"
#include "campaign/loader.h"
#include "catalog/boot_parameters.h"
#include "system/root.h"

/* With no fixed default the first entry wins. This name, and having no sort-key, put ours last. */
#define ENTRY "a-spectax-trial.conf"
#define ENTRY_DIRECTORIES \
    LIST("/efi/loader/entries", "/boot/loader/entries", "/boot/efi/loader/entries")
#define ATTRIBUTE_BYTES 4

/* One of the loader's EFI variables, which are UTF-16. "" when it is not set. */
static char *read_variable(const char *name)
{
    OWNED_MEMORY char *path =
        xformat("/sys/firmware/efi/efivars/%s-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f", name);
    SCOPED(buffer) bytes = {0};
    struct buffer text = {0};

    root_read_bytes(path, &bytes);
    for (size_t at = ATTRIBUTE_BYTES; at < bytes.length; at += 2)
        buffer_add(&text, bytes.data + at, 1);
    return buffer_take(&text);
}

static bool boot_is_in_use(void)
{
    OWNED_MEMORY char *info = read_variable("LoaderInfo");

    return text_after(info, "systemd-boot") != NULL;
}

static bool boot_is_armed(void)
{
    OWNED_MEMORY char *next = read_variable("LoaderEntryOneShot");

    return text_equal(next, ENTRY);
}

/* The id of the entry that bootctl marks as the default, or NULL. */
static char *find_default(struct error *err)
{
    SCOPED(buffer) list = {0};

    if (!root_run(LIST("bootctl", "list", "--no-pager"), &list, err))
        return NULL;

    const char *mark = strstr(buffer_text(&list), "(default)");
    const char *id = mark ? strstr(mark, " id: ") : NULL;
    if (id)
        return xmemdup(id + strlen(" id: "), strcspn(id + strlen(" id: "), "\n"));
    error_set(err, ERROR_UNAVAILABLE, "'bootctl list' names no default entry");
    return NULL;
}

static bool boot_check(struct error *err)
{
    OWNED_MEMORY char *next = read_variable("LoaderEntryOneShot");

    if (*next) {
        error_hint(err, "reboot first, or cancel it with: bootctl set-oneshot \"\"");
        return fail(err, ERROR_UNAVAILABLE, "systemd-boot is already set to boot %s once", next);
    }
    return root_has_tool("bootctl") || fail(err, ERROR_UNAVAILABLE, "bootctl is not installed");
}

/* The entry of the running kernel, where neither its text nor its image names a release. */
static char *find_selected(const char *directory, const char *release)
{
    OWNED_MEMORY char *running = kernels_release(NULL);
    OWNED_MEMORY char *id = read_variable("LoaderEntrySelected");

    if (text_equal(id, ENTRY))
        memory_replace(&id, find_default(&(struct error){0}));
    if (!id || !text_equal(release, running))
        return NULL;

    OWNED_MEMORY char *path =
        xformat("%s/%s%s", directory, id, text_ends_with(id, ".conf") ? "" : ".conf");
    OWNED_MEMORY char *entry = root_read(path);
    SCOPED(strlist) images = bls_values(entry ?: "", "linux");
    OWNED_MEMORY char *other = images.count ? bls_image_release(directory, entry) : NULL;
    return images.count && !other ? TAKE(entry) : NULL;
}

static char *find_entry(const char *release, const char **directory, struct error *err)
{
    for (const char *const *each = ENTRY_DIRECTORIES; *each; each++) {
        char *entry = bls_find(*each, release, ENTRY) ?: find_selected(*each, release);

        *directory = *each;
        if (entry)
            return entry;
    }
    kernels_refuse(release,
                   "with an entry file for systemd-boot (a unified image has none, and "
                   "needs --kexec)",
                   err);
    return NULL;
}

static bool boot_check_kernel(const char *release, struct error *err)
{
    const char *directory;
    OWNED_MEMORY char *entry = find_entry(release, &directory, err);

    return entry != NULL;
}

static bool write_entry(const char *release, const struct strlist *parameters, struct error *err)
{
    const char *directory;
    OWNED_MEMORY char *model = find_entry(release, &directory, err);
    if (!model)
        return false;

    OWNED_MEMORY char *path = xformat("%s/" ENTRY, directory);
    OWNED_MEMORY char *line = cmdline_join(parameters);
    SCOPED(buffer) entry = {0};
    buffer_format(&entry, "title spectax trial\noptions %s\n", line);
    for (const char *const *key = LIST("linux", "initrd", "devicetree", "devicetree-overlay"); *key;
         key++) {
        SCOPED(strlist) values = bls_values(model, *key);

        for (size_t i = 0; i < values.count; i++)
            buffer_format(&entry, "%s %s\n", *key, values.items[i]);
    }
    return root_replace(path, entry.data, entry.length, 0600, err);
}

static bool boot_arm(const char *release, const struct strlist *parameters, struct error *err)
{
    OWNED_MEMORY char *before = find_default(err);
    OWNED_MEMORY char *after =
        before && write_entry(release, parameters, err) ? find_default(err) : NULL;

    if (!after)
        return false;
    if (!text_equal(before, after)) {
        error_hint(err, "fix the default with 'bootctl set-default %s', or add --kexec", before);
        return fail(err, ERROR_UNAVAILABLE, "a new entry would become systemd-boot's default");
    }
    if (root_run(LIST("bootctl", "set-oneshot", ENTRY), NULL, err) &&
        (boot_is_armed() ||
         fail(err, ERROR_FAILED, "the firmware did not keep the one-shot entry")))
        return true;
    error_hint(err, "systemd-boot needs writable EFI variables; --kexec does not");
    err->kind = ERROR_UNAVAILABLE;
    return false;
}

static bool boot_cancel(struct error *err)
{
    bool done = !boot_is_armed() || root_run(LIST("bootctl", "set-oneshot", ""), NULL, err);

    for (const char *const *directory = ENTRY_DIRECTORIES; *directory; directory++) {
        OWNED_MEMORY char *path = xformat("%s/" ENTRY, *directory);

        done &= !root_exists(*directory) || root_remove(path, err);
    }
    return done;
}

const struct loader systemd_boot_loader = {
    .name = "systemd-boot",
    .os = OS_LINUX,
    .restart = "reboot",
    .is_in_use = boot_is_in_use,
    .check = boot_check,
    .check_kernel = boot_check_kernel,
    .arm = boot_arm,
    .is_armed = boot_is_armed,
    .cancel = boot_cancel,
};

json_t *systemd_boot_describe(void)
{
    enum {
        MACHINE_ID_LENGTH = 32
    };
    OWNED_MEMORY char *selected = read_variable("LoaderEntrySelected");
    OWNED_MEMORY char *cmdline = machine_read("/etc/kernel/cmdline");

    if (!boot_is_in_use())
        return NULL;

    json_t *loader = json_pack("{ss sb}", "name", "systemd-boot", "has_kernel_cmdline", *cmdline);
    /* A result must not identify its machine. */
    OWNED_MEMORY char *pattern = strspn(selected, "0123456789abcdef") >= MACHINE_ID_LENGTH
                                     ? xformat("*%s", selected + MACHINE_ID_LENGTH)
                                     : xstrdup(selected);
    for (const char *const *directory = ENTRY_DIRECTORIES; *directory && *selected; directory++) {
        OWNED_MEMORY char *path = xformat("%s/%s", *directory, selected);
        OWNED_MEMORY char *entry = machine_read(path);

        if (*entry)
            json_object_update_new(
                loader, json_pack("{ss so}", "directory", *directory, "entry", json_text(pattern)));
    }
    return loader;
}
