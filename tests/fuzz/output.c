/* Any bytes as a command's output, whole and with a gap in the middle. */
#include <math.h>
#include <stdlib.h>

#include "reader/metrics.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct pattern *pattern;
    SCOPED(outcome) outcome = {.facts.dropped_bytes[STREAM_OUT] = (int64_t)(size % 2)};
    struct error err = {0};
    struct printed_value value;

    pattern = pattern ?: pattern_new("=([^ ]*)", &err);
    buffer_add(&outcome.streams[STREAM_OUT].head, data, size / 2);
    buffer_add(&outcome.streams[STREAM_OUT].tail, data + size / 2, size - size / 2);
    if (metrics_read(&outcome, pattern, NUMBER_ANY, &value, &err) && !isfinite(value.number.value))
        abort();
    metrics_show_output(&outcome, &err);
    return 0;
}
