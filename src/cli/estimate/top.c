/* `spectax top`: what mitigations cost each service, live. */
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/estimate/top_screen.h"
#include "estimate/opt_in.h"
#include "estimate/summary.h"
#include "estimate/watch.h"
#include "machine/system.h"

#define USUAL_DELAY_S 3
#define FIRST_DELAY_S 1
#define LEAST_DELAY_S 0.5
#define MOST_DELAY_S 3600

static const struct option_row rows[] = {
    {"--delay", "T", 0, "the time between updates (default 3s); a longer one narrows the ranges"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    double *delay_s = target;

    (void)key;
    return parse_duration(value, delay_s, err) &&
           ((*delay_s >= LEAST_DELAY_S && *delay_s <= MOST_DELAY_S) ||
            fail(err, ERROR_USAGE, "'%s' must be from 0.5 s to an hour", value));
}

static const struct option_table options = {rows, apply};

static bool check_terminal(struct error *err)
{
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !console_is_json())
        return true;
    error_hint(err, "for a report, or for JSON, use 'spectax assess'");
    return fail(err, ERROR_USAGE,
                console_is_json() ? "top has no JSON output" : "top needs a terminal");
}

/* `known` carries the measured prices from one update to the next, in case no cache can. */
static struct cost_estimate *take_estimate(struct watcher *watcher, const struct question *question,
                                           json_t *known)
{
    SCOPED(observations) observations = {0};

    watcher_take(watcher, &observations);
    observations.machine = machine_to_json(question->host);
    json_object_update_missing(observations.primitives, known);
    opt_in_add_prices(&observations, &question->with);
    json_object_update(known, observations.primitives);
    return summary_new(&observations, question);
}

static void show(double delay_s, struct top_screen *screen)
{
    SCOPED(watch_target) target = {0};
    SCOPED(calibrations) cached = {0};
    SCOPED(machine) machine = {0};
    OWNED_JSON json_t *known = json_object();

    machine_describe_this(&machine);
    cache_load(&cached);
    watch_target_machine(&target);

    OWNED(watcher) *watcher = watcher_new(&target);
    double left_s = fmin(delay_s, FIRST_DELAY_S);
    while (top_screen_refresh(screen) && !interrupt_signal()) {
        int64_t start_ns = clock_now_ns();

        watcher_run(watcher, left_s, STDIN_FILENO);
        left_s -= clock_seconds_since(start_ns);
        if (left_s > 0)
            continue;
        top_screen_update(
            screen, take_estimate(watcher, &(struct question){&machine, .cached = &cached}, known));
        left_s = delay_s;
    }
}

static int command_top(struct request *request)
{
    SCOPED(top_screen) screen = {0};
    double delay_s = USUAL_DELAY_S;
    struct error err = {0};

    interrupt_install();
    if (!machine_require_linux("top", &err) || !request_apply(request, &options, &delay_s, &err) ||
        !check_terminal(&err) || !top_screen_open(&err))
        return console_fail(&err);
    show(delay_s, &screen);
    return interrupt_signal() ? EXIT_SIGNAL + interrupt_signal() : EXIT_DONE;
}

const struct command top_command = {
    .name = "top",
    .operands = "",
    .options = OPTION_TABLES(&options),
    .run = command_top,
    .summary = "show live what mitigations cost each service",
    .examples = LIST("sudo spectax top", "sudo spectax top --delay 10s"),
};
