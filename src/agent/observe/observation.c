/* Observes a job, and every other process below the agent, as its request asks. */
#include <fcntl.h>
#include <linux/capability.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "agent/observe/stacks.h"
#include "base/clock.h"
#include "base/file.h"
#include "platform/speculation.h"

#define FIRST_INSPECTION_MS 2
#define LONGEST_INSPECTION_MS 256

struct observation {
    struct observe_request request;
    struct hardware hardware;
    bool has_hardware;

    struct tracker tracker;
    struct usage reaped_before;
    struct machine_usage machine_before;
    int64_t start_ns;

    struct counter *counter;
    struct error count_refusal;
    bool is_counting;
    double call_s;
    double counted_call_s;

    bool counts_returns;
    struct tracker inspector; /* the drainer's own, for TASK_OPT_IN */

    struct sampler sampler;
    struct stacks *stacks; /* NULL: not sampling */
    struct error sample_refusal;
    pthread_t drainer;
    int drainer_wake; /* -1: no such thread */
};

static bool asks(const struct observation *observation, int64_t tasks)
{
    return observation->request.tasks & tasks;
}

/* A guest's agent has the capabilities for this, but every change of user disables them. */
static void take_up_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    if (syscall(SYS_capget, &header, sets) < 0)
        return;
    for (size_t i = 0; i < COUNT(sets); i++)
        sets[i].effective = sets[i].permitted;
    syscall(SYS_capset, &header, sets);
}

/* Only copies: naming the addresses waits until the clock has stopped. */
static void *drain_until_woken(void *argument)
{
    struct observation *observation = argument;
    int wait_ms = asks(observation, TASK_OPT_IN) ? FIRST_INSPECTION_MS : -1;

    while (sampler_wait(&observation->sampler, observation->drainer_wake, wait_ms)) {
        sampler_drain(&observation->sampler);
        if (wait_ms < 0)
            continue;
        tracker_scan(&observation->inspector);
        wait_ms *= wait_ms < LONGEST_INSPECTION_MS ? 2 : 1;
    }
    return NULL;
}

static void start_drainer(struct observation *observation)
{
    sigset_t all;
    sigset_t before;

    /* The agent's signals must keep waking its first thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    observation->drainer_wake = eventfd(0, EFD_CLOEXEC);
    if (observation->drainer_wake >= 0 &&
        pthread_create(&observation->drainer, NULL, drain_until_woken, observation) != 0)
        file_close(&observation->drainer_wake);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void stop_drainer(struct observation *observation)
{
    if (observation->drainer_wake < 0)
        return;
    eventfd_write(observation->drainer_wake, 1);
    pthread_join(observation->drainer, NULL);
    file_close(&observation->drainer_wake);
}

static void start_sampling(struct observation *observation)
{
    struct sampler *sampler = &observation->sampler;
    int filter = observation->counter ? counter_sample_filter(observation->counter) : -1;

    sampler->per_s = observation->request.samples_per_s;
    sampler->with_chains = asks(observation, TASK_STACKS);
    /* Events that follow tasks stop and start at each context switch, which takes their time. */
    if (!(filter >= 0 && sampler_open_filtered(sampler, filter, &observation->sample_refusal)) &&
        !sampler_open_following(sampler, &observation->tracker, &observation->sample_refusal))
        return;
    observation->stacks = stacks_new(sampler, &observation->tracker);
    sampler_enable(sampler, true);
}

static void start_counting(struct observation *observation)
{
    observation->call_s = primitives_time_call();
    observation->is_counting =
        observation->counter && counter_start(observation->counter, &observation->count_refusal);
    if (observation->is_counting)
        observation->counted_call_s = primitives_time_call();
}

struct observation *observation_begin(const struct job *job)
{
    static bool lacks_hardware;
    struct observe_request request;

    if (job->observe.length != sizeof(request))
        return NULL;
    memcpy(&request, job->observe.data, sizeof(request));
    if (request.tasks == TASK_HARDWARE && lacks_hardware)
        return NULL;

    struct observation *observation = xcalloc(1, sizeof(*observation));
    observation->request = request;
    observation->drainer_wake = -1;
    if (asks(observation, TASK_COUNT | TASK_KERNEL | TASK_STACKS))
        take_up_capabilities();
    if (asks(observation, TASK_COUNT | TASK_KERNEL))
        observation->counter = counter_open(COUNT_STARTED, &observation->count_refusal);
    observation->tracker = (struct tracker){.scope = TRACK_BELOW, .counter = observation->counter};
    if (asks(observation, TASK_USAGE | TASK_STACKS))
        tracker_scan(&observation->tracker);
    if (asks(observation, TASK_KERNEL | TASK_STACKS))
        start_sampling(observation);
    observation->inspector.scope = TRACK_BELOW;
    if (asks(observation, TASK_OPT_IN))
        tracker_scan(&observation->inspector);
    if (observation->stacks || asks(observation, TASK_OPT_IN))
        start_drainer(observation);
    if (asks(observation, TASK_RETURNS) && observation->counter && hardware_return_event())
        observation->counts_returns = counter_add_returns(
            observation->counter, hardware_return_event(), HARDWARE_RETURN_PERIOD);
    if (asks(observation, TASK_COUNT))
        start_counting(observation);
    if (asks(observation, TASK_USAGE)) {
        observation->reaped_before = usage_of_reaped();
        observation->machine_before = usage_of_machine();
        observation->start_ns = clock_now_ns();
    }
    if (asks(observation, TASK_HARDWARE) && !lacks_hardware) {
        observation->has_hardware = hardware_open(&observation->hardware, hardware_events);
        lacks_hardware = !observation->has_hardware;
    }
    return observation;
}

static void answer_usage(struct observation *observation, struct buffer *answer)
{
    struct machine_usage machine = usage_of_machine_since(&observation->machine_before);
    struct usage used = usage_of_reaped();

    answer_number(answer, "wall_s", clock_seconds_since(observation->start_ns));
    answer_number(answer, "interrupts", machine.interrupts);
    answer_number(answer, "machine_cpu_s", machine.usage.cpu_s);
    answer_number(answer, "stolen_s", machine.stolen_s);
    answer_number(answer, "cpus", (double)sysconf(_SC_NPROCESSORS_ONLN));
    tracker_scan(&observation->tracker);
    usage_add(&used, &observation->reaped_before, -1);
    usage_add(&used, &observation->tracker.used, 1);
    usage_answer(&used, answer);
}

static void answer_counts(struct observation *observation, struct buffer *answer)
{
    struct counts counts = {0};
    double counted_call_s = observation->is_counting ? primitives_time_call() : 0;

    if (observation->is_counting)
        counter_stop(observation->counter);
    if (!observation->is_counting ||
        !counter_collect(observation->counter, counts_add, &counts, &observation->count_refusal)) {
        answer_text(answer, "count_refusal", observation->count_refusal.message);
        answer_text(answer, "count_hint", observation->count_refusal.hint);
        return;
    }
    answer_open(answer, "counts", "{");
    answer_number(answer, "calls", (double)counts_calls(&counts));
    answer_number(answer, "run_s", (double)counts.slots[SLOT_RUN_NS] / (double)NS_PER_S);
    answer_number(answer, "call_s", (observation->call_s + primitives_time_call()) / 2);
    answer_number(answer, "counted_call_s", (observation->counted_call_s + counted_call_s) / 2);
    counts_answer(observation->counter, &counts, answer);
    answer_close(answer, "}");
}

static void answer_returns(struct observation *observation, struct buffer *answer)
{
    struct counts counts = {0};

    if (counter_collect(observation->counter, counts_add, &counts, &observation->count_refusal))
        answer_number(answer, "returns", (double)counts.slots[SLOT_RETURNS]);
}

/* The part of the CPU time with each control on. A job too quick to be seen keeps its first state.
 */
static void answer_opt_ins(struct observation *observation, const struct outcome *outcome,
                           struct buffer *answer)
{
    static const char *const keys[OPT_INS] = {"ssbd_part", "ib_part"};
    static const size_t controls[OPT_INS] = {PR_SPEC_STORE_BYPASS, PR_SPEC_INDIRECT_BRANCH};
    const struct usage *seen = &observation->inspector.own_sum;

    for (size_t which = 0; which < OPT_INS; which++) {
        int64_t state = outcome->facts.speculation[controls[which]];
        bool began_on = state > 0 && (uint64_t)state & PR_SPEC_PRCTL &&
                        (uint64_t)state & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE);

        answer_number(answer, keys[which],
                      seen->cpu_s > 0 ? seen->opted_in_s[which] / seen->cpu_s : began_on);
    }
    answer_number(answer, "guest_part", seen->cpu_s > 0 ? seen->guest_s / seen->cpu_s : 0);
}

static void answer_samples(struct observation *observation, struct buffer *answer)
{
    if (!observation->stacks) {
        answer_text(answer, "sample_refusal", observation->sample_refusal.message);
        answer_text(answer, "sample_hint", observation->sample_refusal.hint);
        return;
    }
    sampler_drain(&observation->sampler);
    stacks_digest(observation->stacks, &observation->sampler);
    stacks_answer(observation->stacks, &observation->sampler, answer);
}

void observation_end(struct observation *observation, struct outcome *outcome)
{
    struct buffer *answer = &outcome->observed;

    if (!observation || (observation->request.tasks == TASK_HARDWARE && !observation->has_hardware))
        return;
    sampler_enable(&observation->sampler, false);
    stop_drainer(observation);
    answer_open(answer, NULL, "{");
    if (asks(observation, TASK_USAGE))
        answer_usage(observation, answer);
    if (asks(observation, TASK_COUNT))
        answer_counts(observation, answer);
    if (observation->counts_returns)
        answer_returns(observation, answer);
    if (asks(observation, TASK_OPT_IN))
        answer_opt_ins(observation, outcome, answer);
    if (observation->has_hardware)
        hardware_answer(&observation->hardware, answer);
    if (asks(observation, TASK_KERNEL | TASK_STACKS))
        answer_samples(observation, answer);
    if (asks(observation, TASK_PRIMITIVES))
        primitives_answer(answer, NULL);
    if (observation->request.timeout_is_end && outcome->facts.ending == ENDED_TIMEOUT) {
        outcome->facts.ending = ENDED_BY_ITSELF;
        outcome->facts.status = 0;
        answer_text(answer, "ended", "duration");
    }
    answer_close(answer, "}");
}

/* The next job would inherit the peak that the symbol tables reached, as its own max_rss. */
static void forget_peak_memory(void)
{
    OWNED_FD int fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);

    malloc_trim(0);
    if (fd >= 0)
        file_write_all(fd, "5", 1);
}

void observation_free(struct observation *observation)
{
    if (!observation)
        return;

    bool has_sampled = observation->stacks != NULL;
    stop_drainer(observation);
    stacks_free(observation->stacks);
    sampler_clear(&observation->sampler);
    tracker_clear(&observation->tracker);
    tracker_clear(&observation->inspector);
    counter_free(observation->counter);
    free(observation);
    if (has_sampled)
        forget_peak_memory();
}
