/* Answers spectax's requests until it closes the link, then ends every process below the agent. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/service.h"
#include "agent/tree.h"
#include "base/clock.h"
#include "base/cpus.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/scratch.h"
#include "platform/process.h"

#define LONGEST_BATCH_NS (100 * NS_PER_MS)
#define ORPHAN_WAIT_NS (3 * NS_PER_S)
#define FILE_LIMIT ((size_t)8 << 20)

static bool enter_context(const struct context *context, struct error *err)
{
    if (context->directory && chdir(context->directory) < 0)
        return fail(err, ERROR_FAILED, "cannot enter %s: %s", context->directory, strerror(errno));
    if (context->scratch)
        scratch_hold(context->scratch);
    /* The agent's own CPUs: a child that moved itself would do so while the clock runs. */
    return !context->cpus || cpus_pin(context->cpus, err);
}

/* A path, then its bytes. What cannot be read is left out. */
static void read_files(const struct buffer *request, struct buffer *answer)
{
    SCOPED(strlist) paths = {0};

    for (struct field pattern = {0}; wire_next(request, &pattern);)
        file_glob(pattern.data, &paths);
    wire_begin(answer, MESSAGE_FILES);
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED(buffer) content = {0};

        if (!file_read(paths.items[i], FILE_LIMIT, &content))
            continue;
        wire_add_text(answer, 0, paths.items[i]);
        wire_add(answer, 1, content.data, content.length);
    }
}

static bool run_job(int link, const struct context *context, const struct job *job,
                    struct outcome *outcome, struct error *err)
{
    switch (job->how.kind) {
    case JOB_SERVICE_START:
    case JOB_SERVICE_LOOK:
    case JOB_SERVICE_STOP:
        return service_do(link, context, job, outcome, err);
    case JOB_DROP_FILES:
        caches_drop_files(&job->argv);
        return true;
    case JOB_DROP_CACHES:
        return caches_drop_all(*strlist_view(&job->argv), err);
    default:
        return sample_take(link, context, job, outcome, err);
    }
}

/* Jobs run back to back only while they succeed, are short and print little. */
static bool run_jobs(int link, const struct context *context, const struct buffer *request,
                     struct buffer *answer, struct error *err)
{
    int64_t end_ns = clock_now_ns() + LONGEST_BATCH_NS;
    SCOPED(buffer) message = {0};
    bool go_on = true;

    buffer_truncate(answer, 0);
    for (struct field next = {0}; go_on && wire_next(request, &next);) {
        SCOPED(job) job = {0};
        SCOPED(outcome) outcome = {0};

        buffer_truncate(&message, 0);
        buffer_add(&message, next.data, next.length);
        job_decode(&message, &job);
        if (!run_job(link, context, &job, &outcome, err))
            return false;
        outcome_encode(&outcome, &message);
        buffer_add(answer, message.data, message.length);
        go_on = outcome.facts.ending == ENDED_BY_ITSELF && outcome.facts.status == 0 &&
                answer->length < OUTPUT_END_BYTES && clock_now_ns() < end_ns;
    }
    wire_begin(&message, MESSAGE_READY);
    buffer_add(answer, message.data, message.length);
    return true;
}

static bool handle(int link, struct context *context, const struct buffer *request,
                   struct buffer *answer, struct error *err)
{
    switch (wire_type(request)) {
    case MESSAGE_CONTEXT:
        context_clear(context);
        context_decode(request, context);
        wire_begin(answer, MESSAGE_READY);
        return enter_context(context, err);
    case MESSAGE_READ:
        read_files(request, answer);
        return true;
    case MESSAGE_JOBS:
        return run_jobs(link, context, request, answer, err);
    default:
        return fail(err, ERROR_FAILED, "internal error: the helper process got an unknown request");
    }
}

void serve(int link, const struct hello *hello)
{
    SCOPED(context) context = {0};
    SCOPED(buffer) pending = {0};
    SCOPED(buffer) request = {0};
    SCOPED(buffer) answer = {0};

    fcntl(link, F_SETFD, FD_CLOEXEC);
    platform_name_process("spectax-agent");
    tree_begin();
    interrupt_install();
    sample_prepare_signals();

    wire_begin(&answer, MESSAGE_HELLO);
    wire_add(&answer, 0, hello, sizeof(*hello));
    while (file_write_all(link, answer.data, answer.length) &&
           wire_receive(link, &pending, &request)) {
        struct error err;

        if (interrupt_check(&err) && handle(link, &context, &request, &answer, &err))
            continue;
        if (err.kind == ERROR_INTERRUPTED)
            break;
        wire_begin(&answer, MESSAGE_FAILURE);
        wire_add_text(&answer, err.kind, err.message);
    }
    tree_end_all();
    /* A killed spectax closes its link before its lock, so the directory may only look in use. */
    scratch_release_within(interrupt_signal() ? 0 : ORPHAN_WAIT_NS);
}
