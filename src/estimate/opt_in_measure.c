/* The on/off measurements behind opt_in.h. They go by CPU time, so other load disturbs them little.
 */
#include "estimate/opt_in.h"

#include <gsl/gsl_statistics_double.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/cpus.h"
#include "base/file.h"
#include "platform/speculation.h"

#define PAIRS 15
#define SLOWDOWN_BATCH_S 0.0008
#define SWITCH_BATCH_S 0.002
#define MOST_FIGURES 64
/* The curve's points run none, an eighth, a quarter, half and all short pieces between switches.
 */
#define CURVE_POINTS 5

struct figures {
    size_t count;
    double values[MOST_FIGURES];
};

static double cpu_now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + clock_seconds(now.tv_nsec);
}

/* A switch that was not read back did not happen. */
static bool set_control(unsigned long control, bool on)
{
    unsigned long wanted = on ? PR_SPEC_DISABLE : PR_SPEC_ENABLE;

    platform_ask_speculation(control, wanted);
    return platform_read_speculation(control) == (int)(PR_SPEC_PRCTL | wanted);
}

struct task {
    unsigned long control;
    size_t first_piece;
    size_t piece_count;
    int to_partner; /* -1: it works alone */
    int from_partner;
};

static void run_pieces(const struct task *task)
{
    for (size_t i = 0; i < task->piece_count; i++)
        opt_in_pieces[task->first_piece + i]();
}

/* The byte that goes to and fro has the number of pieces, and the control's state in its top bit.
 */
static void be_partner(struct task task)
{
    bool is_on = false;

    for (unsigned char byte; read(task.from_partner, &byte, 1) == 1;) {
        if (is_on != (byte >> 7)) {
            is_on = !is_on;
            if (!set_control(task.control, is_on))
                return;
        }
        task.piece_count = byte & 0x7f;
        run_pieces(&task);
        if (write(task.to_partner, &byte, 1) != 1)
            return;
    }
}

/* The CPU time of one turn. The first is left out, since it pays for the change. */
static double time_turns(const struct task *task, bool on, long turns)
{
    unsigned char byte = (unsigned char)(task->piece_count | (on ? 0x80 : 0));
    double start_s = 0;

    if (!set_control(task->control, on))
        return NAN;
    for (long turn = -1; turn < turns; turn++) {
        if (turn == 0)
            start_s = cpu_now_s();
        run_pieces(task);
        if (task->to_partner >= 0 &&
            (write(task->to_partner, &byte, 1) != 1 || read(task->from_partner, &byte, 1) != 1))
            return NAN;
    }
    return (cpu_now_s() - start_s) / (double)turns;
}

/* Adds the time of a turn with the control off, and what turning it on adds. */
static bool compare(const struct task *task, double batch_s, struct figures *figures)
{
    double off_s[PAIRS];
    double extra_s[PAIRS];
    double turn_s = time_turns(task, false, 8);

    if (!(turn_s > 0))
        return false;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        double seconds[2];

        for (size_t i = 0; i < 2; i++)
            seconds[(pair + i) % 2] =
                time_turns(task, (pair + i) % 2, 1 + (long)(batch_s / turn_s));
        off_s[pair] = seconds[0];
        extra_s[pair] = seconds[1] - seconds[0];
        if (isnan(extra_s[pair]))
            return false;
    }
    figures->values[figures->count++] = gsl_stats_median(off_s, 1, PAIRS);
    figures->values[figures->count++] = fmax(0, gsl_stats_median(extra_s, 1, PAIRS));
    return true;
}

static bool compare_alone(unsigned long control, struct figures *figures)
{
    for (size_t piece = 0; piece < opt_in_piece_count; piece++)
        if (!compare(&(struct task){control, piece, 1, -1, -1}, SLOWDOWN_BATCH_S, figures))
            return false;
    return true;
}

/* Two processes take turns on one CPU, so that each turn begins with a switch between them. */
static bool compare_in_turns(unsigned long control, struct figures *figures)
{
    OWNED_MEMORY char *allowed = cpus_allowed();
    int there[2];
    int back[2];
    bool works = true;

    allowed[strcspn(allowed, ",-")] = '\0';
    if (!cpus_pin(allowed, &(struct error){0}) || !set_control(control, false) || pipe(there) < 0 ||
        pipe(back) < 0)
        return false;

    pid_t partner = fork();
    if (partner == 0) {
        close(there[1]);
        be_partner((struct task){control, 0, 0, back[1], there[0]});
        _exit(EXIT_SUCCESS);
    }
    close(back[1]);
    for (size_t point = 0; partner > 0 && works && point < CURVE_POINTS; point++) {
        size_t pieces = point ? (size_t)OPT_IN_SHORT_PIECES >> (CURVE_POINTS - 1 - point) : 0;

        works =
            compare(&(struct task){control, 0, pieces, there[1], back[0]}, SWITCH_BATCH_S, figures);
    }
    close(there[1]);
    return partner > 0 && waitpid(partner, NULL, 0) == partner && works;
}

/* In a child, so that spectax itself keeps its CPUs and its protections. */
static bool measure_in_child(bool (*measure)(unsigned long, struct figures *),
                             unsigned long control, struct figures *figures)
{
    SCOPED(buffer) answer = {0};
    int ends[2];

    if (pipe(ends) < 0)
        return false;

    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        _exit(measure(control, figures) && file_write_all(ends[1], figures, sizeof(*figures))
                  ? EXIT_SUCCESS
                  : EXIT_FAILURE);
    }
    close(ends[1]);
    file_read_fd(ends[0], sizeof(*figures), &answer);
    close(ends[0]);
    if (child < 0 || child_wait(child) != 0 || answer.length != sizeof(*figures))
        return false;
    memcpy(figures, answer.data, sizeof(*figures));
    return true;
}

json_t *opt_in_measure_slowdown(unsigned long control)
{
    struct figures figures = {0};
    struct interval shares = {0, 1, 0};

    if (!measure_in_child(compare_alone, control, &figures))
        return NULL;
    for (size_t i = 0; i < figures.count; i += 2) {
        double share = figures.values[i + 1] / (figures.values[i] + figures.values[i + 1]);

        shares = (struct interval){shares.value + share / (double)opt_in_piece_count,
                                   fmin(shares.low, share), fmax(shares.high, share)};
    }
    return json_pack("[fff]", shares.low, shares.value, shares.high);
}

json_t *opt_in_measure_ibpb(void)
{
    struct figures figures = {0};

    if (!measure_in_child(compare_in_turns, PR_SPEC_INDIRECT_BRANCH, &figures))
        return NULL;

    json_t *curve = json_array();
    for (size_t i = 0; i < figures.count; i += 2)
        json_array_append_new(curve, json_pack("[ff]", figures.values[i], figures.values[i + 1]));
    return curve;
}
