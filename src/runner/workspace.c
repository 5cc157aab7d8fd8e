#include "runner/workspace.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "base/scratch.h"
#include "base/text.h"
#include "plan/expand.h"
#include "plan/slices.h"
#include "system/user.h"

/* Below the ports that the kernel hands to clients, which a load generator uses up. */
#define FIRST_PORT 20000
#define PORTS 10000
#define PORT_TRIES 200
/* A Unix socket's whole path may have 107 bytes. */
#define LONGEST_PARENT 64

static void define_dir(struct workspace *workspace, const char *dir)
{
    workspace->dir = plan_set_constant(workspace->plan, "dir", dir)->value;
    if (plan_venue(workspace->plan)->is_isolated)
        strlist_add(&workspace->plan->guest.stages, dir);
}

void workspace_init(struct workspace *workspace, const struct plan *plan, const char *dir,
                    const char *port)
{
    OWNED_JSON json_t *stored = plan_to_json(plan);

    /* This cannot fail, because a result's plan has come from JSON before. */
    *workspace = (struct workspace){.plan = plan_from_json(stored, &(struct error){0})};
    if (port)
        workspace->port = plan_set_constant(workspace->plan, "port", port)->value;
    if (dir)
        define_dir(workspace, dir);
}

void workspace_clear(struct workspace *workspace)
{
    for (size_t i = 0; i < workspace->lane_count; i++)
        plan_free(workspace->lanes[i].plan);
    free(workspace->lanes);
    plan_free(workspace->plan);
}

struct workspace *workspace_of_lane(struct workspace *workspace, size_t lane)
{
    return workspace->lane_count ? &workspace->lanes[lane] : workspace;
}

static bool choose_port(struct workspace *workspace, struct error *err)
{
    uint64_t first = random_stream((uint64_t)clock_now_ns(), (uint64_t)getpid()).state >> 32;

    for (uint64_t i = 0; i < PORT_TRIES; i++) {
        OWNED_FD int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        uint16_t port = (uint16_t)(FIRST_PORT + (first + i) % PORTS);
        struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};

        if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
            continue;

        OWNED_MEMORY char *number = xformat("%u", port);
        workspace->port = plan_set_constant(workspace->plan, "port", number)->value;
        return true;
    }
    return fail(err, ERROR_FAILED, "found no free port for {port}: %s", strerror(errno));
}

bool workspace_is_lost_at_boot(const char *path)
{
    for (const char *const *folder = LIST("/tmp", "/run", "/dev/shm"); *folder; folder++) {
        const char *rest = text_after(path, *folder);

        if (rest && (*rest == '/' || !*rest))
            return true;
    }
    return false;
}

bool workspace_check_owners(const char *path, struct error *err)
{
    OWNED_MEMORY char *part = xstrdup(path);
    struct stat status;

    for (; workspace_is_lost_at_boot(part); *strrchr(part, '/') = '\0')
        if (lstat(part, &status) == 0 && status.st_uid && status.st_uid != getuid())
            return fail(err, ERROR_FAILED, "%s belongs to another user", part);
    return true;
}

static bool is_open_to_all(const char *folder)
{
    OWNED_MEMORY char *path = xstrdup(folder);
    struct stat status;

    for (char *end = path + strlen(path); end && end > path; end = strrchr(path, '/')) {
        *end = '\0';
        if (stat(path, &status) < 0 || !(status.st_mode & S_IXOTH))
            return false;
    }
    return true;
}

/* Why a server could not use a folder under this one, or NULL. */
static const char *problem_with(const char *parent, const struct plan *plan,
                                const struct user_ids *account)
{
    if (!parent || access(parent, W_OK | X_OK) < 0)
        return "it cannot be written to";
    if (plan_venue(plan)->restarts_host && workspace_is_lost_at_boot(parent))
        return "it may be emptied by a reboot";
    if (account->uid && !is_open_to_all(parent))
        return "the user that the study runs as cannot enter it";
    if (plan->recipe && (!text_is_shell_safe(parent) || strlen(parent) > LONGEST_PARENT))
        return "its name is too long, or has special characters, for a socket and a configuration "
               "file";
    return NULL;
}

static char *make_folder(const struct plan *plan, const struct progress *progress,
                         struct error *err)
{
    const char *wanted = getenv("TMPDIR");
    struct user_ids account;

    if (!user_find_ids(plan->user, &account, err))
        return NULL;
    /* /var/tmp first, since /tmp is often in memory. */
    for (const char *const *name = LIST(wanted ?: "", "/var/tmp", "/tmp"); *name; name++) {
        OWNED_MEMORY char *parent = realpath(*name, NULL);
        const char *problem = problem_with(parent, plan, &account);

        if (problem && *name == wanted && *wanted)
            progress_note(progress, "the scratch directory is not under $TMPDIR: %s", problem);
        if (problem)
            continue;

        OWNED_MEMORY char *folder = xformat("%s/spectax-XXXXXX", parent);
        if (!mkdtemp(folder))
            continue;
        scratch_hold(folder);
        return TAKE(folder);
    }
    error_hint(err, "set TMPDIR to a directory that can be written to");
    error_set(err, ERROR_FAILED, "cannot make a scratch directory for {dir}");
    return NULL;
}

static bool give_to_user(const struct plan *plan, const char *folder, struct error *err)
{
    struct user_ids account;

    return user_find_ids(plan->user, &account, err) &&
           (!account.uid || lchown(folder, account.uid, account.gid) == 0 ||
            fail(err, ERROR_FAILED, "cannot give %s to %s: %s", folder, plan->user,
                 strerror(errno)));
}

static bool shares_port(const struct workspace *workspace, const struct workspace *lane)
{
    for (const struct workspace *other = workspace->lanes; other < lane; other++)
        if (text_equal(other->port, lane->port))
            return true;
    return false;
}

/* The directories' names are equally long, since the size of the arguments moves the stack. */
static bool add_lane(struct workspace *workspace, const char *parent, struct error *err)
{
    struct workspace *lane = &workspace->lanes[workspace->lane_count++];
    OWNED_MEMORY char *dir = parent ? xformat("%s/%02zu", parent, workspace->lane_count) : NULL;

    workspace_init(lane, workspace->plan, dir, NULL);
    while (workspace->port && (!lane->port || shares_port(workspace, lane)))
        if (!choose_port(lane, err))
            return false;
    if (dir && mkdir(dir, 0700) < 0)
        return fail(err, ERROR_FAILED, "cannot make %s: %s", dir, strerror(errno));
    return !dir || give_to_user(lane->plan, dir, err);
}

bool workspace_open(struct workspace *workspace, const struct progress *progress, struct error *err)
{
    const struct plan *plan = workspace->plan;
    size_t lanes = slices_lane_count(plan);
    bool needs_dir = expand_users(plan, "dir") && !workspace->dir;

    if (expand_users(plan, "port") && !choose_port(workspace, err))
        return false;

    OWNED_MEMORY char *dir = needs_dir ? make_folder(plan, progress, err) : NULL;
    if (needs_dir && !dir)
        return false;
    workspace->lanes = lanes > 1 ? xcalloc(lanes, sizeof(*workspace->lanes)) : NULL;
    while (workspace->lanes && workspace->lane_count < lanes)
        if (!add_lane(workspace, dir, err))
            return false;
    if (dir)
        define_dir(workspace, dir);
    /* Last, so that root has made the lanes' directories where only root could write. */
    return !dir || give_to_user(plan, dir, err);
}

bool workspace_renew_port(struct workspace *workspace, struct error *err)
{
    /* Guests that are up together share a workspace, and each has a network of its own. */
    if (workspace->plan->slices.enabled && plan_boots(workspace->plan))
        return true;
    return !workspace->port || expand_users(workspace->plan, "port") & USED_AT_ENDS ||
           choose_port(workspace, err);
}
