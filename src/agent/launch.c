#include "agent/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/allocator.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "platform/process.h"
#include "platform/speculation.h"

/* The child shares this memory until it execs, and answers through it. */
struct start {
    const struct job *job;
    const char *path;
    const char *const *argv;
    const char *const *environment;
    int stdio[3];
    volatile int64_t *speculation;
    volatile int64_t *pti;
    volatile enum ending ending;
    volatile int cause;
};

static _Noreturn void give_up(struct start *start, enum ending ending)
{
    start->ending = ending;
    start->cause = errno;
    _exit(127);
}

static bool become_user(const struct job *job)
{
    return !job->how.uid || (setgroups(0, NULL) == 0 && setgid((gid_t)job->how.gid) == 0 &&
                             setuid((uid_t)job->how.uid) == 0);
}

/* Under sudo, root is the agent's saved user. An exec leaves nothing of that to the workload. */
static bool choose_pti(struct start *start)
{
    uid_t user = geteuid();

    if (!start->job->how.pti)
        return true;

    bool raised = user && seteuid(0) == 0;
    *start->pti = pti_ask((enum pti)start->job->how.pti);
    return !raised || seteuid(user) == 0;
}

static __attribute__((noinline)) _Noreturn void become(struct start *start)
{
    sigset_t none;

    setpgid(0, 0);
    if (!choose_pti(start) || !become_user(start->job))
        give_up(start, ENDED_NO_USER);
    platform_die_with_parent();
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int fd = 0; fd < 3; fd++)
        if (start->stdio[fd] >= 0)
            dup2(start->stdio[fd], fd);
    for (unsigned long which = 0; which < SPECULATION_CONTROLS; which++) {
        unsigned long value = (unsigned long)start->job->how.speculation[which];

        if (!value)
            continue;
        /* The call can succeed with no effect, or fail where the level holds: reading tells. */
        platform_ask_speculation(which, value);
        start->speculation[which] = platform_read_speculation(which);
    }
    if (start->job->how.kind == JOB_PROBE)
        _exit(0);
    /* It then stops as it exits and its children as they start, so that none is too short. */
    if (start->job->how.find_allocators && start->job->how.watch_tree)
        platform_trace_me();
    execve(start->path, (char *const *)start->argv, (char *const *)start->environment);
    give_up(start, ENDED_NO_PROGRAM);
}

/* fork would copy the agent's page tables inside the timed span. */
static __attribute__((noinline)) pid_t spawn(struct start *start)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (pid == 0)
        become(start); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

static const char *variable(const struct strlist *environment, const char *assignment)
{
    size_t length = strcspn(assignment, "=") + 1;

    for (size_t i = 0; i < environment->count; i++)
        if (strncmp(environment->items[i], assignment, length) == 0)
            return environment->items[i] + length;
    return NULL;
}

static bool is_unset(const struct job *job, const char *assignment)
{
    OWNED_MEMORY char *name =
        job->unset.count ? xmemdup(assignment, strcspn(assignment, "=")) : NULL;

    for (size_t i = 0; i < job->unset.count; i++)
        if (fnmatch(job->unset.items[i], name, 0) == 0)
            return true;
    return false;
}

/* The strings stay the job's and the context's. */
static const char **merge_environment(const struct context *context, const struct job *job)
{
    const char **merged =
        xcalloc(context->environment.count + job->environment.count + 1, sizeof(char *));
    size_t count = 0;

    for (size_t i = 0; i < context->environment.count; i++)
        if (!variable(&job->environment, context->environment.items[i]) &&
            !is_unset(job, context->environment.items[i]))
            merged[count++] = context->environment.items[i];
    for (size_t i = 0; i < job->environment.count; i++)
        merged[count++] = job->environment.items[i];
    return merged;
}

static bool not_started(struct outcome *outcome, enum ending ending, int cause)
{
    outcome->facts.ending = ending;
    outcome->facts.status = cause;
    return true;
}

bool launch(const struct context *context, const struct job *job, const int outputs[STREAMS],
            struct launched *launched, struct outcome *outcome)
{
    *launched = (struct launched){0};
    OWNED_FD int input = open(job->input ? job->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return not_started(outcome, ENDED_NO_INPUT, errno);

    /* Searching PATH must not count towards the command's time. */
    bool ours = job->how.kind == JOB_BUILTIN || !job->argv.count;
    OWNED_MEMORY char *path = file_find_program(ours ? platform_own_program() : job->argv.items[0],
                                                variable(&job->environment, "PATH=")
                                                    ?: variable(&context->environment, "PATH="));
    if (!path)
        return not_started(outcome, ENDED_NO_PROGRAM, ENOENT);

    OWNED_MEMORY const char **environment = merge_environment(context, job);
    struct start start = {
        .job = job,
        .path = path,
        .argv = strlist_view(&job->argv),
        .environment = environment,
        .stdio = {input, outputs[STREAM_OUT], outputs[STREAM_ERR]},
        .speculation = outcome->facts.speculation,
        .pti = &outcome->facts.pti,
    };
    launched->start_ns = clock_now_ns();
    pid_t pid = spawn(&start);
    if (pid < 0)
        return false;
    if (start.cause) {
        child_wait(pid);
        return not_started(outcome, start.ending, start.cause);
    }
    /* The exec is over, so the kernel can say what the program got, unless it has ended too. */
    int pti = job->how.pti && job->how.kind != JOB_PROBE ? pti_read(pid) : -1;
    if (pti > 0)
        outcome->facts.pti = pti;
    launched->pid = pid;
    return true;
}

void launch_continue(pid_t pid, bool is_first, struct outcome *outcome)
{
    int status = 0;

    waitpid(pid, &status, 0);
    if (!is_first) {
        allocator_note(pid, &outcome->allocators);
    } else if (platform_is_exit_stop(status)) {
        SCOPED(strlist) others = outcome->allocators;

        outcome->allocators = (struct strlist){0};
        allocator_note(pid, &outcome->allocators);
        for (size_t i = 0; i < others.count; i++)
            strlist_add_once(&outcome->allocators, others.items[i]);
    }
    platform_continue_traced(pid, status, is_first);
}
