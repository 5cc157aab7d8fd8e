/* Any bytes as a result: as a calibration through to a share, and as an estimate or a profile. */
#include <stdlib.h>
#include <string.h>

#include "assess/assessment.h"
#include "estimate/summary.h"
#include "fuzz/target.h"
#include "report/formats.h"
#include "report/observed/estimate_change.h"
#include "report/observed/observed.h"
#include "result/read.h"

static void price_all(const struct calibration *calibration)
{
    const struct kernel_work work = {.cpu_s = {1, 1, 1},
                                     .calls = {1e4, 1e4, 1e4},
                                     .switches = {1e3, 1e3, 1e3},
                                     .process_switches = {1e3, 1e3, 1e3}};

    for (size_t i = 0; i < calibration->price_count; i++) {
        struct interval share = model_cost(&calibration->prices[i], &work, true).share;

        if (share.low < 0 || share.low > share.value || share.value > share.high || share.high > 1)
            abort();
    }
}

static void price_again(const struct result *result)
{
    SCOPED(observations) observations = {0};
    SCOPED(machine) host = {0};

    if (!observations_from_record(result->estimate, &observations))
        return;
    machine_from_json(result->machine, &host);

    OWNED(cost_estimate) *estimate =
        summary_new(&observations, &(struct question){&host, .cached = &(struct calibrations){0}});
    OWNED_JSON json_t *record = cost_estimate_to_json(estimate);
    if (!record || estimate->whole.total.value < 0)
        abort();
}

static void assess(const json_t *record, bool has_threat, struct buffer *text)
{
    OWNED(assessment) *assessment = assessment_new(
        record, &(struct questions){.has_threat = has_threat, .threat = {"", 0, ""}, .servers = 9});

    for (const char *const *name = LIST("text", "html", "json"); *name; name++)
        format_write(format_named(*name), assessment_view(assessment),
                     &(struct printer){.text = text, .style = {.width = 80}});
}

static void track(const struct result *result, struct buffer *text)
{
    if (!result->estimate)
        return;

    OWNED(estimate_change) *change = estimate_change_new(result, result);
    format_write(format_named("prometheus"), observed_metrics_view(result),
                 &(struct printer){.text = text});
    for (const char *const *name = LIST("text", "json", "csv"); *name; name++)
        format_write(format_named(*name), estimate_change_view(change),
                     &(struct printer){.text = text});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED_MEMORY char *bytes = xmemdup(data, size);
    FILE *stream = fmemopen(bytes, size, "r");
    struct file_end end;
    struct error err;

    if (!stream)
        return 0;
    OWNED(result) *result = result_read(stream, "input", &end, &err);
    fclose(stream);
    if (!result)
        return 0;

    OWNED(calibration) *calibration = calibration_new(result, "input", &err);
    OWNED(report) *report = report_new(result);
    SCOPED(buffer) text = {0};
    if (calibration)
        price_all(calibration);
    price_again(result);
    track(result, &text);
    json_decref(report_to_json(report));
    format_write(format_named("text"), report_view(report),
                 &(struct printer){.text = &text, .style = {.width = 20 + size % 80}});
    if (result->estimate)
        assess(result->estimate, size % 2, &text);
    observed_write_folded(report, &(struct printer){.text = &text});
    if (memchr(buffer_text(&text), '\033', text.length))
        abort();
    format_write(format_named("csv"), report_view(report), &(struct printer){.text = &text});
    return 0;
}
