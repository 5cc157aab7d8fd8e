#include "venue/local_agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/home.h"
#include "venue/agent_image.h"

/* For kernels that have no memfd, or will not run one. The file loses its name at once. */
static int unpack_to_cache(struct error *err)
{
    OWNED_MEMORY char *folder = home_cache_folder(err);
    if (!folder)
        return -1;

    OWNED_MEMORY char *path = xformat("%s/agent-XXXXXX", folder);
    OWNED_FD int writable = file_make_folders(folder, 0700) ? mkostemp(path, O_CLOEXEC) : -1;
    int readable = -1;
    if (writable >= 0 && fchmod(writable, 0700) == 0 &&
        file_write_all(writable, agent_image, agent_image_size()))
        readable = open(path, O_RDONLY | O_CLOEXEC);
    if (readable < 0)
        error_set(err, ERROR_FAILED, "cannot unpack the agent in %s: %s", folder, strerror(errno));
    if (writable >= 0)
        unlink(path);
    return readable;
}

/* Takes over `image`. */
static pid_t start_from(int image, int far_end, struct error *err)
{
    OWNED_FD int owned = image;
    OWNED_MEMORY char *path = xformat("/proc/self/fd/%d", owned);
    OWNED_MEMORY char *number = xformat("%d", far_end);
    struct child child = {
        .argv = LIST("spectax-agent", "serve", number),
        .path = path,
        .stdio = {-1, STDOUT_FILENO, STDERR_FILENO},
        .kept_fds = &far_end,
        .kept_count = 1,
        .survives_parent = true,
    };

    return owned < 0 ? -1 : child_start(&child, err);
}

bool local_agent_start(struct local_agent *agent, const struct plan *plan, const char *cpus,
                       const struct observer *observer, struct error *err)
{
    int far_end = link_open(&agent->link, observer, 0, err);
    struct hello hello;

    if (far_end < 0)
        return false;
    pid_t pid =
        start_from(file_in_memory("spectax-agent", agent_image, agent_image_size()), far_end, err);
    if (pid < 0)
        pid = start_from(unpack_to_cache(err), far_end, err);
    close(far_end);
    if (pid < 0) {
        link_close(&agent->link);
        return false;
    }
    agent->pid = pid;
    agent->link.scratch = plan->owns_scratch ? plan_constant(plan, "dir") : NULL;
    if (link_await_hello(&agent->link, &hello, err) &&
        link_set_context(&agent->link, plan->folder, cpus, err))
        return true;
    local_agent_stop(agent);
    return false;
}

void local_agent_stop(struct local_agent *agent)
{
    if (!agent->pid)
        return;
    link_close(&agent->link);
    child_wait(agent->pid);
    agent->pid = 0;
}
