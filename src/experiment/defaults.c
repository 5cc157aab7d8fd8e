/* An experiment file's `settings`. */
#include "experiment/sections.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/parse.h"
#include "base/text.h"
#include "plan/build.h"

static const char *const keys[] = {"default", "emulated", "burst", "summary",
                                   "choices", "type",     NULL};
static const char *const types[] = {"text", "number", "word", "file", "folder", "connection", NULL};

const char *defaults_of(const struct node *setting)
{
    return setting->kind == NODE_TEXT ? setting->text : node_text_at(setting, "default");
}

const char *defaults_single_value(const struct plan *plan, const char *name)
{
    size_t axis = plan_find_axis(plan, name);

    if (axis == NOT_FOUND)
        return plan_constant(plan, name);
    return plan->axes[axis].values.count == 1 ? plan->axes[axis].values.items[0] : NULL;
}

static bool check_path(const char *path, bool is_folder, struct error *err)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return fail(err, ERROR_USAGE, "%s: %s", path, strerror(errno));
    return S_ISDIR(status.st_mode) == is_folder ||
           fail(err, ERROR_USAGE, "%s: %s", path, strerror(is_folder ? ENOTDIR : EISDIR));
}

/* scheme://USER:PASSWORD@host, password=PASSWORD, and Oracle's USER/PASSWORD. */
static bool check_connection(const char *value, struct error *err)
{
    const char *address = strstr(value, "://");
    const char *at = strrchr(value, '@');
    size_t user_length = strcspn(value, "/@= ");
    bool has_password = address
                            ? at && at > address && memchr(address + 1, ':', (size_t)(at - address))
                            : user_length && value[user_length] == '/';

    if (!has_password && !strcasestr(value, "password"))
        return true;
    error_hint(err,
               "leave it to the client: ~/.pgpass or $PGPASSWORD, ~/.my.cnf, or an Oracle wallet");
    return fail(err, ERROR_USAGE,
                "this seems to contain a password, and the result file would keep it");
}

static bool check_value(const char *type, const struct strlist *choices, const char *value,
                        struct error *err)
{
    uint64_t number;

    if (choices->count)
        return parse_choice(strlist_view(choices), value, err);
    if (text_equal(type, "number"))
        return parse_whole(value, 1, INT32_MAX, &number, err);
    if (text_equal(type, "connection"))
        return check_connection(value, err);
    if (text_equal(type, "word"))
        return text_is_shell_safe(value) ||
               fail(err, ERROR_USAGE, "'%s' is not one plain word", value);
    return text_equal(type, "text") || check_path(value, text_equal(type, "folder"), err);
}

static bool check_entry(const struct node *setting, struct error *err)
{
    if (setting->kind == NODE_LIST) {
        error_hint(err, "a setting has one default; several values go under 'param' or 'vary'");
        return node_expect(setting, NODE_MAP, err);
    }
    for (size_t i = 0; i < setting->count; i++) {
        const struct node *entry = &setting->items[i];

        if (text_index(keys, entry->key) < 0)
            return node_unknown_key(entry, keys, err);
        if (!text_equal(entry->key, "choices") && entry->kind != NODE_TEXT)
            return node_expect(entry, NODE_TEXT, err);
    }
    return (plan_check_own_name(setting->key, err) &&
            parse_choice(types, node_text_at(setting, "type") ?: "text", err)) ||
           node_blame(setting, err);
}

static bool check_axis(struct axis *axis, const char *type, const struct strlist *choices,
                       struct error *err)
{
    if (!axis->values.count)
        strlist_add_all(&axis->values, strlist_view(choices));
    if (!axis->values.count)
        return fail(err, ERROR_USAGE, "--vary %s needs its levels: %s=A,B", axis->name, axis->name);
    for (size_t i = 0; i < axis->values.count; i++)
        if (!check_value(type, choices, axis->values.items[i], err))
            return fail_within(err, "%s %s", axis->is_factor ? "--vary" : "--param", axis->name);
    return true;
}

static bool apply_one(const struct node *setting, struct plan *plan, struct error *err)
{
    const char *type = node_text_at(setting, "type") ?: "text";
    const char *value = defaults_of(setting);
    const char *emulated = node_text_at(setting, "emulated");
    const char *burst = node_text_at(setting, "burst");
    size_t axis = plan_find_axis(plan, setting->key);
    SCOPED(strlist) choices = {0};

    if (!check_entry(setting, err) || !node_texts(node_at(setting, "choices"), &choices, err))
        return false;
    if (axis != NOT_FOUND)
        return check_axis(&plan->axes[axis], type, &choices, err);
    /* The file that builds on this recipe has set it. */
    if (plan_constant(plan, setting->key))
        return check_value(type, &choices, plan_constant(plan, setting->key), err) ||
               fail_within(err, "the setting %s", setting->key);
    if (!value)
        return fail(err, ERROR_USAGE, "%s needs --param %s=...: %s", setting->file, setting->key,
                    node_text_at(setting, "summary") ?: "it has no default");
    if (!check_value(type, &choices, value, err) || !plan_check_room_for_constant(plan, err) ||
        (emulated && !check_value(type, &choices, emulated, err)) ||
        (burst && !text_equal(burst, "0") && !check_value(type, &choices, burst, err)))
        return node_blame(setting, err);

    struct constant *constant = plan_set_constant(plan, setting->key, value);
    constant->emulated = emulated ? xstrdup(emulated) : NULL;
    constant->in_bursts = burst ? xstrdup(burst) : NULL;
    return true;
}

bool defaults_apply(const struct node *settings, struct plan *plan, struct error *err)
{
    if (settings && !node_expect(settings, NODE_MAP, err))
        return false;
    for (size_t i = 0; settings && i < settings->count; i++)
        if (!apply_one(&settings->items[i], plan, err))
            return false;
    return true;
}
