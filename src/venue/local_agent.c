#include "venue/local_agent.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/scratch.h"
#include "platform/process.h"
#include "venue/venue.h"

static pid_t start_from(const char *path, int far_end, struct error *err)
{
    OWNED_MEMORY char *number = xformat("%d", far_end);
    struct child child = {
        .argv = LIST("spectax-agent", "serve", number),
        .path = path,
        .stdio = {-1, STDOUT_FILENO, STDERR_FILENO},
        .kept_fds = &far_end,
        .kept_count = 1,
        .survives_parent = true,
    };

    return child_start(&child, err);
}

bool local_agent_start(struct local_agent *agent, const struct plan *plan, const char *cpus,
                       const struct progress *progress, struct error *err)
{
    int far_end = link_open(&agent->link, progress, 0, err);
    struct hello hello;

    if (far_end < 0)
        return false;

    OWNED_FD int image =
        file_in_memory("spectax-agent", agent_image, (size_t)(agent_image_end - agent_image));
    OWNED_MEMORY char *path = image < 0 ? NULL : platform_path_to_run(image);
    uid_t user = geteuid();
    /* procctl needs root. Under sudo that is only the saved user id, which an exec drops. */
    size_t pti = plan_find_axis(plan, "pti");
    bool lends_root =
        user && pti != NOT_FOUND && plan->axes[pti].via == &procctl_switch && seteuid(0) == 0;
    pid_t pid = path ? start_from(path, far_end, &(struct error){0}) : -1;
    /* A limit on file size, or a kernel that runs nothing from memory. */
    if (pid < 0)
        pid = start_from(platform_own_program(), far_end, err);
    if (lends_root && seteuid(user) < 0)
        abort();
    close(far_end);
    if (pid < 0) {
        link_close(&agent->link);
        return false;
    }
    agent->pid = pid;
    agent->link.scratch = scratch_held();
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
    /* This tells the agent that spectax lives, and will remove the scratch directory itself. */
    kill(agent->pid, SIGTERM);
    link_close(&agent->link);
    child_wait(agent->pid);
    agent->pid = 0;
}
