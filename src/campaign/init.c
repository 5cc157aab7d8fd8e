#include "campaign/init.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "campaign/state.h"
#include "campaign/trial.h"
#include "machine/system.h"
#include "platform/process.h"
#include "system/root.h"
#include "system/user.h"

#define LARGEST_PROGRAM ((size_t)1 << 30)
#define POLL_MS 1000
#define IDLE_POLLS 3
/* Busy time as a share of all CPUs' time. */
#define IDLE_SHARE 0.1

const struct init_ops *init_here(void)
{
    static const struct init_ops *const inits[] = {
        [OS_LINUX] = &systemd_init, [OS_FREEBSD] = &rc_init};

    return inits[os_here()->id];
}

bool init_install(struct error *err)
{
    AS_ROOT;
    SCOPED(buffer) program = {0};

    if (!file_read(platform_own_program(), LARGEST_PROGRAM, &program))
        return fail(err, ERROR_FAILED, "cannot read this program: %s", strerror(errno));
    if (!root_replace(PROGRAM_PATH, program.data, program.length, 0755, err))
        return false;
    if (!root_run(LIST(PROGRAM_PATH, "--version"), NULL, err)) {
        error_hint(err, "is " STATE_DIRECTORY " mounted noexec?");
        return false;
    }
    return init_here()->install(err);
}

bool init_remove(struct error *err)
{
    return init_here()->remove(err) && root_remove(PROGRAM_PATH, err);
}

static bool pause_for(double limit_s, struct error *err)
{
    poll(&(struct pollfd){interrupt_fd(), POLLIN, 0}, 1,
         limit_s * 1000 < POLL_MS ? (int)(limit_s * 1000) : POLL_MS);
    return interrupt_check(err);
}

bool init_is_preempted(void)
{
    return !interrupt_check(&(struct error){0}) &&
           (root_exists(CAMPAIGN_ABORT_PATH) || init_here()->is_stopping());
}

bool init_restart(const char *verb, double patience_s, const struct progress *progress,
                  struct error *err)
{
    const struct init_ops *init = init_here();

    if (init->restart_machine(verb, err))
        return true;

    OWNED_MEMORY char *inhibitors = init->name_inhibitors ? init->name_inhibitors() : NULL;
    if (!init->force_restart || !(inhibitors || trial_is_running()))
        return false;

    OWNED_MEMORY char *patience = units_duration(patience_s);
    OWNED_MEMORY char *output = text_trim(xstrdup(err->output));
    progress_note(progress, "the reboot is %s %s; it will be forced in %s",
                  inhibitors ? "blocked by" : "refused:",
                  inhibitors
                      ?: *output ? output
                                 : err->message,
                  patience);
    for (int64_t start_ns = clock_now_ns(); clock_seconds_since(start_ns) < patience_s;) {
        *err = (struct error){0};
        if (!pause_for(patience_s, err)) {
            /* Stopping the service must not leave the machine in a trial boot. */
            if (!trial_is_running() || init_is_preempted())
                return false;
            break;
        }
        if (init->restart_machine(verb, err))
            return true;
    }
    *err = (struct error){0};
    return init->force_restart(verb, err);
}

bool init_wait_until_idle(double limit_s, bool *is_idle, struct error *err)
{
    int64_t start_ns = clock_now_ns();
    bool started = false;
    int idle_polls = 0;

    while (idle_polls < IDLE_POLLS && clock_seconds_since(start_ns) < limit_s) {
        started = started || !init_here()->is_starting();

        struct cpu_ticks before = os_here()->cpu_ticks();
        if (!pause_for(limit_s, err))
            return false;

        struct cpu_ticks after = os_here()->cpu_ticks();
        double busy = after.busy - before.busy + after.io_wait - before.io_wait;
        bool idle = busy <= IDLE_SHARE * (busy + after.idle - before.idle);
        idle_polls = started && idle ? idle_polls + 1 : 0;
    }
    *is_idle = idle_polls == IDLE_POLLS;
    return true;
}
