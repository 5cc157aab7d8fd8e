/* Runs one job to its end, and leaves nothing of it running. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/launch.h"
#include "agent/observe/request.h"
#include "agent/pause.h"
#include "agent/service.h"
#include "agent/tree.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "platform/process.h"

#define TERM_TO_KILL_NS NS_PER_S
#define FIRST_INSPECTION_NS (2 * NS_PER_MS)
#define DEATH_NOTICE_MS 200
#define COUNTERS_LIMIT ((size_t)1 << 20)

struct sample {
    int link;
    const struct job *job;
    struct outcome *outcome;
    struct launched child;
    int readers[STREAMS];
    /* Held open to the end: a pipe that closes would wake the agent while the clock runs. */
    int writers[STREAMS];
    struct capture captures[STREAMS];
    int64_t deadline_ns;
    int64_t heartbeat_ns;
    int64_t inspect_ns;
    int64_t turn_end_ns;
    int64_t pause_switches; /* the context switches that pauses have caused */
    int64_t service_cpu_ns;
    int64_t service_coarse_ns;
};

static char chunk[65536];

static void sample_clear(struct sample *sample)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        file_close(&sample->readers[stream]);
        file_close(&sample->writers[stream]);
    }
}

static void on_signal(int number)
{
    (void)number;
}

void sample_prepare_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigset_t blocked;

    /* Handlers, because an ignored signal would stay ignored in the workload. */
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGCHLD, &action, NULL);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

static bool open_sinks(struct sample *sample)
{
    for (int stream = 0; stream < STREAMS && sample->job->how.sink != SINK_INHERIT; stream++) {
        int ends[2] = {-1, -1};

        if (stream == STREAM_OUT && sample->job->how.sink == SINK_NULL)
            ends[1] = open("/dev/null", O_WRONLY | O_CLOEXEC);
        else if (pipe2(ends, O_CLOEXEC) < 0)
            return false;
        sample->readers[stream] = ends[0];
        sample->writers[stream] = ends[1];
        sample->captures[stream] = (struct capture){
            .ends = &sample->outcome->streams[stream],
            .dropped_bytes = &sample->outcome->facts.dropped_bytes[stream],
        };
        if (ends[1] < 0)
            return false;
    }
    return true;
}

static void send_notice(int link, enum message type, int stream, size_t length)
{
    SCOPED(buffer) message = {0};

    wire_begin(&message, type);
    wire_add(&message, (uint32_t)stream, chunk, length);
    file_write_all(link, message.data, message.length);
}

static ssize_t read_output(struct sample *sample, int stream)
{
    ssize_t got = read(sample->readers[stream], chunk, sizeof(chunk));

    if (got > 0)
        capture_add(&sample->captures[stream], chunk, (size_t)got);
    if (got > 0 && sample->job->how.sink == SINK_FORWARD)
        send_notice(sample->link, MESSAGE_OUTPUT, stream, (size_t)got);
    return got;
}

/* Reads what is in the pipes now. Whoever still holds them may write for ever. */
static void drain(struct sample *sample)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        int waiting = 0;

        if (sample->readers[stream] < 0)
            continue;
        ioctl(sample->readers[stream], FIONREAD, &waiting);
        for (ssize_t got = 1; waiting > 0 && got > 0; waiting -= (int)got)
            got = read_output(sample, stream);
        capture_finish(&sample->captures[stream]);
    }
}

/* A server that a hook started would die of SIGPIPE once nobody read its output. */
static void keep_reading_in_background(struct sample *sample)
{
    for (int stream = 0; stream < STREAMS; stream++)
        file_close(&sample->writers[stream]);
    for (int stream = 0; stream < STREAMS; stream++) {
        struct pollfd reader = {sample->readers[stream], POLLIN, 0};

        if (reader.fd < 0 || (poll(&reader, 1, 0) > 0 && reader.revents & POLLHUP) || fork() != 0)
            continue;
        close(sample->link);
        close(service_end_fd());
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        while (read(reader.fd, chunk, sizeof(chunk)) > 0)
            continue;
        _exit(0);
    }
}

static void end_child(struct sample *sample, enum ending ending, int number)
{
    if (sample->outcome->facts.ending == ENDED_BY_ITSELF)
        sample->outcome->facts.ending = ending;
    if (kill(-sample->child.pid, number) < 0 || getpgid(sample->child.pid) != sample->child.pid)
        kill(sample->child.pid, number);
}

/* Leaves the child unreaped, so that its state can still be read. */
static bool has_ended(struct sample *sample)
{
    for (;;) {
        siginfo_t info = {0};

        if (waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) < 0 || !info.si_pid)
            return false;
        if (info.si_code == CLD_TRAPPED) {
            launch_continue(info.si_pid, info.si_pid == sample->child.pid, sample->outcome);
            continue;
        }
        if (info.si_pid == sample->child.pid && info.si_code != CLD_STOPPED)
            return true;
        if (info.si_pid != sample->child.pid) {
            tree_reap(info.si_pid);
            continue;
        }
        sample->outcome->facts.status = info.si_status;
        end_child(sample, ENDED_STOPPED, SIGKILL);
        return false;
    }
}

/* Does the periodic work that is due, and returns the time until the next is. */
static int64_t run_timers(struct sample *sample)
{
    int64_t now_ns = clock_now_ns();

    if (now_ns >= sample->deadline_ns) {
        bool asked = sample->outcome->facts.ending == ENDED_TIMEOUT;

        end_child(sample, ENDED_TIMEOUT, asked ? SIGKILL : SIGTERM);
        sample->deadline_ns = now_ns + TERM_TO_KILL_NS;
    }
    if (now_ns >= sample->heartbeat_ns) {
        send_notice(sample->link, MESSAGE_ALIVE, 0, 0);
        sample->heartbeat_ns = now_ns + HEARTBEAT_S * NS_PER_S;
    }
    if (now_ns >= sample->inspect_ns) {
        if (service_is_started())
            service_note_levels(sample->outcome);
        else
            tree_note_levels(getpid(), sample->job, sample->outcome);
        now_ns = clock_now_ns();
        sample->inspect_ns = now_ns + (now_ns - sample->child.start_ns) / 2;
    }

    int64_t next_ns = sample->heartbeat_ns;
    next_ns = sample->deadline_ns < next_ns ? sample->deadline_ns : next_ns;
    next_ns = sample->inspect_ns < next_ns ? sample->inspect_ns : next_ns;
    next_ns = sample->turn_end_ns < next_ns ? sample->turn_end_ns : next_ns;
    return next_ns > now_ns ? next_ns - now_ns : 0;
}

static bool exchange_turns(int link, const struct turn_report *report, struct turn_request *next)
{
    SCOPED(buffer) pending = {0};
    SCOPED(buffer) message = {0};
    struct field field = {0};

    wire_begin(&message, MESSAGE_PAUSED);
    wire_add(&message, 0, report, sizeof(*report));
    if (!file_write_all(link, message.data, message.length) ||
        !wire_receive(link, &pending, &message) || wire_type(&message) != MESSAGE_TURN ||
        !wire_next(&message, &field))
        return false;
    wire_copy(&field, next, sizeof(*next));
    return true;
}

/* The job's clock stands still until spectax gives it another turn. False if it never does. */
static bool wait_for_turn(struct sample *sample)
{
    SCOPED(pause) pause = pause_begin();
    struct turn_request next = {.cpu = -1};
    bool goes_on = exchange_turns(sample->link, &pause.report, &next);
    int64_t resumed_ns = pause_end(&pause, (int)next.cpu);

    sample->child.start_ns += resumed_ns - pause.since_ns;
    if (sample->job->how.timeout_ns)
        sample->deadline_ns += resumed_ns - pause.since_ns;
    sample->turn_end_ns = resumed_ns + next.length_ns;
    sample->pause_switches += pause.switches;
    return goes_on;
}

static bool await_end(struct sample *sample, struct error *err)
{
    int64_t start_ns = sample->child.start_ns;
    int64_t timeout_ns = sample->job->how.timeout_ns;
    int64_t turn_ns = sample->job->how.first_turn.length_ns;
    sigset_t none;

    sample->deadline_ns = timeout_ns ? start_ns + timeout_ns : INT64_MAX;
    sample->heartbeat_ns = start_ns + HEARTBEAT_S * NS_PER_S;
    sample->inspect_ns = sample->job->how.watch_tree ? start_ns + FIRST_INSPECTION_NS : INT64_MAX;
    sample->turn_end_ns = turn_ns ? start_ns + turn_ns : INT64_MAX;
    sigemptyset(&none);
    while (!has_ended(sample)) {
        if (turn_ns && clock_now_ns() >= sample->turn_end_ns) {
            if (!wait_for_turn(sample))
                return fail(err, ERROR_INTERRUPTED, "spectax closed the connection");
            continue;
        }

        struct pollfd watched[] = {
            [STREAM_OUT] = {sample->readers[STREAM_OUT], POLLIN, 0},
            [STREAM_ERR] = {sample->readers[STREAM_ERR], POLLIN, 0},
            [STREAMS] = {sample->link, POLLIN, 0},
            {interrupt_fd(), POLLIN, 0},
            {sample->outcome->facts.ending ? -1 : service_end_fd(), POLLIN, 0},
        };
        struct timespec timeout = clock_timespec(run_timers(sample));

        if (ppoll(watched, COUNT(watched), &timeout, &none) <= 0)
            continue;
        /* spectax says nothing during a job, so this is its end of the link closing. */
        if (watched[STREAMS].revents || watched[STREAMS + 1].revents)
            return fail(err, ERROR_INTERRUPTED, "spectax closed the connection");
        if (watched[STREAMS + 2].revents)
            end_child(sample, ENDED_WITH_SERVICE, SIGKILL);
        for (int stream = 0; stream < STREAMS; stream++)
            if (watched[stream].revents)
                read_output(sample, stream);
    }
    /* Each pause has moved the child's start. */
    sample->outcome->facts.wall_ns = clock_now_ns() - sample->child.start_ns;
    return true;
}

static int64_t nanoseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * NS_PER_S + (int64_t)time.tv_usec * 1000;
}

static void collect(struct sample *sample)
{
    const struct job *job = sample->job;
    struct outcome *outcome = sample->outcome;
    struct rusage usage = {0};
    int status = 0;

    if (job_sets_speculation(job))
        tree_note_speculation(sample->child.pid, &outcome->speculation_lines);
    wait4(sample->child.pid, &status, 0, &usage);
    if (outcome->facts.ending != ENDED_STOPPED)
        outcome->facts.status = status;
    outcome->facts.user_ns = nanoseconds(usage.ru_utime);
    outcome->facts.system_ns = nanoseconds(usage.ru_stime);
    outcome->facts.max_rss_bytes = (int64_t)usage.ru_maxrss * 1024;
    outcome->facts.context_switches = usage.ru_nvcsw + usage.ru_nivcsw;
    if (outcome->facts.context_switches > sample->pause_switches)
        outcome->facts.context_switches -= sample->pause_switches;
    else
        outcome->facts.context_switches = 0;
    outcome->facts.page_faults = usage.ru_minflt + usage.ru_majflt;
}

static void collect_service(struct sample *sample)
{
    struct outcome *outcome = sample->outcome;
    int64_t coarse_ns = 0;

    if (sample->job->how.kind == JOB_HOOK) {
        service_note_state(outcome, 0);
        return;
    }
    outcome->service.cpu_ns = service_cpu_ns(&coarse_ns) - sample->service_cpu_ns;
    if (coarse_ns != sample->service_coarse_ns)
        outcome->service.cpu_step_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
    service_note_levels(outcome);
    /* A client can notice the server's death before its supervisor does. */
    service_note_state(outcome, outcome->facts.status ? DEATH_NOTICE_MS : 0);
}

bool sample_take(int link, const struct context *context, const struct job *job,
                 struct outcome *outcome, struct error *err)
{
    SCOPED(sample)
    sample = {
        .link = link, .job = job, .outcome = outcome, .readers = {-1, -1}, .writers = {-1, -1}};

    /* Not spectax's name: whoever kills all of spectax by name leaves this one to clean up. */
    if (job->how.first_turn.length_ns)
        platform_name_process("slice-monitor");

    OWNED(observation) *observation = observation_begin(job);
    if (service_is_started() && job->how.kind != JOB_HOOK)
        sample.service_cpu_ns = service_cpu_ns(&sample.service_coarse_ns);
    if (job->counters)
        file_read(job->counters, COUNTERS_LIMIT, &outcome->counters_before);
    if (!open_sinks(&sample) || !launch(context, job, sample.writers, &sample.child, outcome))
        return fail(err, ERROR_FAILED, "cannot start a process: %s", strerror(errno));
    if (!sample.child.pid)
        return true;
    if (!await_end(&sample, err))
        return false;
    collect(&sample);
    if (job->counters)
        file_read(job->counters, COUNTERS_LIMIT, &outcome->counters_after);
    if (service_is_started())
        collect_service(&sample);
    observation_end(observation, outcome);

    if (job->how.kind != JOB_HOOK)
        outcome->facts.leftovers = (int64_t)tree_end_leftovers();
    drain(&sample);
    if (job->how.kind == JOB_HOOK) {
        keep_reading_in_background(&sample);
        tree_spare_children();
    }
    return true;
}
