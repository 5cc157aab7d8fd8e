/*
 * GRUB: an entry in custom.cfg, named by next_entry, which GRUB clears before it boots. This is
 * also used with BLS entries, since a new BLS file could sort first and become the default.
 */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "campaign/grub_text.h"
#include "campaign/kernels.h"
#include "campaign/loader.h"
#include "machine/snapshot.h"
#include "system/mounts.h"
#include "system/root.h"
#include "system/user.h"

struct grub {
    char *script_path;
    char *script;
    char *custom_path;
    char *env_path;
    struct buffer env;
};

static void grub_clear(struct grub *grub)
{
    free(grub->script_path);
    free(grub->script);
    free(grub->custom_path);
    free(grub->env_path);
    buffer_clear(&grub->env);
}

static bool uses_bls(const char *script)
{
    return grub_script_has(script, "blscfg", "");
}

static char *commands_for(const char *script, const char *release, const struct strlist *parameters)
{
    OWNED_MEMORY char *entry =
        uses_bls(script) ? bls_find("/boot/loader/entries", release, "") : NULL;

    return (entry ? grub_commands_from_bls(entry, parameters) : NULL)
               ?: grub_commands_from_script(script, release, kernels_is_image, parameters);
}

static char *beside(const char *path, const char *name)
{
    return xformat("%.*s%s", (int)(file_base_name(path) - path), path, name);
}

static bool is_of_this_distribution(const char *path)
{
    OWNED_MEMORY char *release = machine_read("/etc/os-release");
    OWNED_MEMORY char *unquoted = text_replace(release, "\"", "");
    OWNED_MEMORY char *directory = file_parent(path);
    const char *name = file_base_name(directory);
    OWNED_MEMORY char *id = xformat("ID=%s", name);

    /* Oracle Linux keeps Red Hat's name for the directory. */
    if (text_equal(name, "redhat"))
        return text_has_word(unquoted, "ID=rhel") || text_has_word(unquoted, "ID=ol");
    return !text_after(path, "/boot/efi/") || text_has_word(unquoted, id);
}

/* An earlier distribution may have left its script behind. 0 for one that boots nothing. */
static int rank_script(const char *path, const char *script)
{
    if (!script || !(grub_script_has(script, "menuentry ", "{") || uses_bls(script)))
        return 0;

    OWNED_MEMORY char *custom_path = beside(path, "custom.cfg");
    OWNED_MEMORY char *custom = root_read(custom_path);
    OWNED_MEMORY char *running = kernels_release(NULL);
    OWNED_MEMORY char *commands = commands_for(script, running, &(struct strlist){0});
    bool has_our_entry = custom && strstr(custom, GRUB_ENTRY_ID);

    return 1 + is_of_this_distribution(path) + 2 * (commands != NULL) + 4 * has_our_entry;
}

/* Red Hat has kept the real script in the EFI partition; others keep only a stub there. */
static bool grub_open(struct grub *grub, struct error *err)
{
    SCOPED(strlist) paths = {0};
    int best = 0;

    if (root_exists("/sys/firmware/efi"))
        root_glob("/boot/efi/EFI", "*/grub.cfg", &paths);
    strlist_add_all(&paths, LIST("/boot/grub2/grub.cfg", "/boot/grub/grub.cfg"));
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *script = root_read(paths.items[i]);
        int rank = rank_script(paths.items[i], script);

        if (rank > best) {
            best = rank;
            memory_replace(&grub->script_path, xstrdup(paths.items[i]));
            memory_replace(&grub->script, TAKE(script));
        }
    }
    if (!best)
        return fail(err, ERROR_UNAVAILABLE, "neither GRUB's menu nor systemd-boot was found");
    grub->custom_path = beside(grub->script_path, "custom.cfg");
    grub->env_path = beside(grub->script_path, "grubenv");
    root_read_bytes(grub->env_path, &grub->env);
    return true;
}

static bool has_in_sysfs(const struct mount *mount, const char *name)
{
    OWNED_MEMORY char *own = xformat("/sys/dev/block/%s/%s", mount->device, name);
    OWNED_MEMORY char *of_whole_disk = xformat("/sys/dev/block/%s/../%s", mount->device, name);

    return root_exists(own) || root_exists(of_whole_disk);
}

/* GRUB writes only to plain blocks of a plain disk. */
static const char *unwritable_storage(const struct mount *mount)
{
    if (text_index(LIST("ext2", "ext3", "ext4", "xfs", "vfat", "msdos"), mount->type) < 0)
        return mount->type;
    if (has_in_sysfs(mount, "md") || text_after(mount->source, "/dev/md"))
        return "RAID";
    if (has_in_sysfs(mount, "dm") || text_after(mount->source, "/dev/mapper/"))
        return "LVM or another mapped device";
    return NULL;
}

static bool check_storage(const struct grub *grub, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *root = machine_path("/");
    OWNED_MEMORY char *real_root = realpath(root, NULL);
    OWNED_MEMORY char *whole = root_path(grub->env_path);
    OWNED_MEMORY char *real = whole && real_root ? realpath(whole, NULL) : NULL;
    SCOPED(mounts) mounts = {0};

    mounts_list(&mounts);
    const struct mount *mount =
        real ? mounts_holding(&mounts, real + (real_root[1] ? strlen(real_root) : 0)) : NULL;
    const char *storage = mount ? unwritable_storage(mount) : "an unknown file system";
    return !storage ||
           fail(err, ERROR_UNAVAILABLE,
                "GRUB cannot clear %s on %s, so a one-shot entry would stay the default",
                grub->env_path, storage);
}

static bool check_script(const struct grub *grub, struct error *err)
{
    const char *problem =
        !grub_script_has(grub->script, "load_env", "") ||
                !grub_script_has(grub->script, "default=", "next_entry")
            ? "never reads next_entry, so a one-shot entry would be ignored"
        : !grub_script_has(grub->script, "save_env", "next_entry")
            ? "never clears next_entry, so a one-shot entry would stay the default"
        : !grub_script_has(grub->script, "source", "custom.cfg")
            ? "never reads custom.cfg, so a one-shot entry would be ignored"
            : NULL;

    return !problem || fail(err, ERROR_UNAVAILABLE, "%s %s", grub->script_path, problem);
}

static bool grub_check(struct error *err)
{
    SCOPED(grub) grub = {0};

    if (!grub_open(&grub, err) || !check_script(&grub, err))
        return false;
    if (!grub_env_is_valid(&grub.env))
        return fail(err, ERROR_UNAVAILABLE,
                    "%s is missing or damaged, so a one-shot entry would be ignored",
                    grub.env_path);
    if (!check_storage(&grub, err))
        return false;

    OWNED_MEMORY char *next = grub_env_next(&grub.env);
    if (!next || !*next)
        return true;
    error_hint(err, "reboot first, or cancel it with: grub-editenv %s unset next_entry",
               grub.env_path);
    return fail(err, ERROR_UNAVAILABLE, "GRUB is already set to boot '%s' once", next);
}

static char *make_commands(const struct grub *grub, const char *release,
                           const struct strlist *parameters, struct error *err)
{
    char *commands = commands_for(grub->script, release, parameters);

    if (!commands)
        kernels_refuse(release, "with an entry in GRUB's menu", err);
    return commands;
}

static bool grub_check_kernel(const char *release, struct error *err)
{
    SCOPED(grub) grub = {0};
    OWNED_MEMORY char *commands =
        grub_open(&grub, err) ? make_commands(&grub, release, &(struct strlist){0}, err) : NULL;

    return commands != NULL;
}

static bool write_custom(const struct grub *grub, const struct buffer *custom, struct error *err)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(grub->custom_path);
    struct stat status;
    bool exists = lstat(whole, &status) == 0;

    /* A new file would take the place of the link. */
    if (exists && S_ISLNK(status.st_mode))
        return fail(err, ERROR_UNAVAILABLE, "%s is a link, which spectax will not replace",
                    grub->custom_path);
    return root_replace(grub->custom_path, custom->data, custom->length,
                        exists ? status.st_mode & ALLPERMS : 0600, err);
}

/* In place: grub-editenv empties the file first, and a power cut then would lose saved_entry. */
static bool set_next(struct grub *grub, const char *value, struct error *err)
{
    if (!grub_env_set_next(&grub->env, value))
        return fail(err, ERROR_UNAVAILABLE, "%s is full", grub->env_path);
    return root_overwrite(grub->env_path, grub->env.data, grub->env.length, err);
}

static bool grub_arm(const char *release, const struct strlist *parameters, struct error *err)
{
    SCOPED(grub) grub = {0};
    SCOPED(buffer) custom = {0};
    OWNED_MEMORY char *commands = grub_check(err) && grub_open(&grub, err)
                                      ? make_commands(&grub, release, parameters, err)
                                      : NULL;
    if (!commands)
        return false;

    OWNED_MEMORY char *next = grub_env_next(&grub.env);
    struct grub_additions additions = {.file = !root_exists(grub.custom_path), .variable = !next};
    if (!additions.file && !root_read_bytes(grub.custom_path, &custom))
        return fail(err, ERROR_FAILED, "cannot read %s", grub.custom_path);
    grub_add_section(&custom, commands, additions);
    return write_custom(&grub, &custom, err) && set_next(&grub, GRUB_ENTRY_ID, err);
}

static bool grub_is_armed(void)
{
    SCOPED(grub) grub = {0};
    OWNED_MEMORY char *next =
        grub_open(&grub, &(struct error){0}) ? grub_env_next(&grub.env) : NULL;

    return next && text_equal(next, GRUB_ENTRY_ID);
}

static bool grub_cancel(struct error *err)
{
    SCOPED(grub) grub = {0};
    SCOPED(buffer) custom = {0};
    struct grub_additions additions = {0};

    if (!grub_open(&grub, err))
        return false;

    bool has_section =
        root_read_bytes(grub.custom_path, &custom) && grub_cut_section(&custom, &additions);
    OWNED_MEMORY char *next = grub_env_is_valid(&grub.env) ? grub_env_next(&grub.env) : NULL;
    bool is_ours = next && (text_equal(next, GRUB_ENTRY_ID) || (additions.variable && !*next));
    /* The variable first: the section says how to put it back. */
    if (is_ours && !set_next(&grub, additions.variable ? NULL : "", err))
        return false;
    root_remove_temporary(grub.custom_path);
    if (additions.file && !custom.length)
        return root_remove(grub.custom_path, err);
    return !has_section || write_custom(&grub, &custom, err);
}

const struct loader grub_loader = {
    .name = "GRUB",
    .os = OS_LINUX,
    .restart = "reboot",
    .check = grub_check,
    .check_kernel = grub_check_kernel,
    .arm = grub_arm,
    .is_armed = grub_is_armed,
    .cancel = grub_cancel,
};
