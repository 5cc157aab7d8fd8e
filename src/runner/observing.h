/* What the agent is asked to observe during a sample, and the record of its answer. */
#pragma once

#include "runner/visit.h"

enum pass {
    PASS_WARMUP,
    PASS_COUNTED, /* an estimate's extra run, which counting slows */
    PASS_TIMED,
};

void observing_ask(const struct plan *plan, enum pass pass, struct job *job);
/* Writes nothing when the agent had nothing to say. */
bool observing_record(struct visit *visit, size_t cell, enum pass pass,
                      const struct outcome *outcome, struct error *err);
