#include "knob/user.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/parse.h"
#include "base/text.h"

#define LARGEST_ID (UINT32_MAX - 1)
#define PASSWD_FIELDS_BEFORE_HOME 5

static uid_t asker_uid;
static gid_t asker_gid;
static int depth;

static bool lower(void)
{
    return setresgid(asker_gid, asker_gid, 0) == 0 && setresuid(asker_uid, asker_uid, 0) == 0;
}

int user_raise(void)
{
    if (asker_uid && !depth && (setresuid(0, 0, 0) < 0 || setresgid(0, 0, 0) < 0))
        abort();
    return ++depth;
}

void user_lower(const int *raised)
{
    int saved = errno;

    (void)raised;
    /* Going on would run the workload as root. The watchdog puts the knobs back. */
    if (!--depth && asker_uid && !lower())
        abort();
    errno = saved;
}

json_t *user_to_json(void)
{
    int count = getgroups(0, NULL);
    OWNED_MEMORY gid_t *ids = xcalloc((size_t)count + 1, sizeof(gid_t));
    json_t *groups = json_array();

    count = getgroups(count, ids);
    for (int i = 0; i < count; i++)
        json_array_append_new(groups, json_count(ids[i]));
    return json_pack("{so so so}", "uid", json_count(asker_uid ?: getuid()), "gid",
                     json_count(asker_uid ? asker_gid : getgid()), "groups", groups);
}

bool user_become(const json_t *ids, struct error *err)
{
    const json_t *groups = json_object_get(ids, "groups");
    OWNED_MEMORY gid_t *list = xcalloc(json_array_size(groups) + 1, sizeof(gid_t));
    size_t uid;
    size_t gid;

    if (!json_index_at(ids, "uid", LARGEST_ID, &uid) ||
        !json_index_at(ids, "gid", LARGEST_ID, &gid))
        return fail(err, ERROR_FAILED, "the record of the user who asked is damaged");
    if (uid == getuid())
        return true;
    for (size_t i = 0; i < json_array_size(groups); i++)
        list[i] = (gid_t)json_integer_value(json_array_get(groups, i));
    asker_uid = (uid_t)uid;
    asker_gid = (gid_t)gid;
    if (setgroups((uint16_t)json_array_size(groups), list) == 0 && lower())
        return true;
    asker_uid = 0;
    return fail(err, ERROR_FAILED, "cannot become user %zu: %s", uid, strerror(errno));
}

/* Through tools, because a static program cannot load the system's user databases. */
static bool look_up(const char *const *argv, const char *package, struct buffer *answer,
                    struct error *err)
{
    return child_run_tool(&(struct tool){.argv = argv, .package = package, .output = answer},
                          err) ||
           fail_within(err, "cannot look up the user who called sudo");
}

static void set_identity_variables(const char *passwd_line)
{
    OWNED_MEMORY char *name = xmemdup(passwd_line, strcspn(passwd_line, ":"));
    const char *field = passwd_line;

    setenv("USER", name, 1);
    setenv("LOGNAME", name, 1);
    for (int i = 0; i < PASSWD_FIELDS_BEFORE_HOME && strchr(field, ':'); i++)
        field = strchr(field, ':') + 1;

    OWNED_MEMORY char *home = xmemdup(field, strcspn(field, ":\n"));
    setenv("HOME", home, 1);
}

bool user_become_asker(struct error *err)
{
    OWNED_MEMORY char *number = xstrdup(getenv("SUDO_UID") ?: "0");
    SCOPED(buffer) passwd = {0};
    SCOPED(buffer) answer = {0};
    SCOPED(strlist) numbers = {0};
    uint64_t uid;

    if (geteuid())
        return true;
    if (!parse_whole(number, 0, LARGEST_ID - 1, &uid, err))
        return fail_within(err, "SUDO_UID");
    if (!uid)
        return true;
    if (!look_up(LIST("getent", "passwd", number), "libc-bin", &passwd, err))
        return false;
    set_identity_variables(buffer_text(&passwd));
    if (!look_up(LIST("id", "-G", "--", getenv("USER")), "coreutils", &answer, err))
        return false;

    OWNED_JSON json_t *groups = json_array();
    strlist_split(&numbers, buffer_text(&answer), " \n");
    for (size_t i = 0; i < numbers.count; i++)
        json_array_append_new(groups, json_integer(strtoll(numbers.items[i], NULL, 10)));

    OWNED_JSON json_t *ids = json_pack("{sI sO* sO}", "uid", (json_int_t)uid, "gid",
                                       json_array_get(groups, 0), "groups", groups);
    return user_become(ids, err);
}
