#include "runner/steps.h"

#include "agent/observe/request.h"
#include "base/environment.h"
#include "base/text.h"

/* Primes, so as not to keep step with the kernel's tick. Sampling is expensive under emulation. */
#define SAMPLES_PER_S 997
#define EMULATED_PROFILE_PER_S 499
#define EMULATED_ESTIMATE_PER_S 251

static int64_t tasks_of(const struct visit *visit, enum pass pass)
{
    const struct plan *plan = visit->plan;
    const char *setting = environment_setting("SPECTAX_COUNTERS");
    bool may_count = !plan_is_emulated(plan) && !text_equal(setting, "off");
    /* A hypervisor has to save each counter at every context switch, which would be measured. */
    bool counts_all = text_equal(setting, "on") || (may_count && !visit->machine.virtual);

    if (pass == PASS_WARMUP)
        return 0;
    if (plan->observe == OBSERVE_ESTIMATE)
        return pass == PASS_COUNTED ? TASK_USAGE | TASK_COUNT
                                    : TASK_USAGE | TASK_KERNEL | TASK_PRIMITIVES | TASK_OPT_IN |
                                          (may_count ? TASK_RETURNS : 0);
    return (plan->observe == OBSERVE_PROFILE ? TASK_STACKS : 0) | (counts_all ? TASK_HARDWARE : 0);
}

void observing_ask(const struct visit *visit, enum pass pass, struct job *job)
{
    const struct plan *plan = visit->plan;
    bool estimates = plan->observe == OBSERVE_ESTIMATE;
    struct observe_request request = {
        .tasks = tasks_of(visit, pass),
        .samples_per_s = !plan_is_emulated(plan) ? SAMPLES_PER_S
                         : estimates             ? EMULATED_ESTIMATE_PER_S
                                                 : EMULATED_PROFILE_PER_S,
        /* An estimate's --duration is its timeout. */
        .timeout_is_end = estimates && !plan_reads_output(plan),
    };

    if (request.tasks || request.timeout_is_end)
        buffer_add(&job->observe, &request, sizeof(request));
}

bool observing_record(struct visit *visit, size_t cell, enum pass pass,
                      const struct outcome *outcome, struct error *err)
{
    if (!outcome->observed.length)
        return true;

    OWNED_JSON json_t *answer =
        json_loadb(outcome->observed.data, outcome->observed.length, 0, NULL);
    if (!answer)
        return fail(err, ERROR_FAILED, "the profile or event counts of a sample cannot be read");
    if (visit->plan->observe == OBSERVE_PROFILE && json_object_get(answer, "sample_refusal") &&
        !writer_warn(visit->writer, err, "no-profile", "there is no profile, because %s. %s",
                     json_text_at(answer, "sample_refusal", ""),
                     json_text_at(answer, "sample_hint", "")))
        return false;
    return writer_add(visit->writer, err, "observation", "{so so sO so*}", "block",
                      json_count(visit->writer->result->blocks), "cell", json_count(cell),
                      "observed", answer, "machine",
                      pass == PASS_COUNTED ? machine_to_json(&visit->machine) : NULL);
}
