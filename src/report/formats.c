#include "report/formats.h"

#include "report/observed/observed.h"

struct view report_view(const struct report *report)
{
    struct view view = {
        "a run without --profile", report, report_describe, {report_write_json, report_write_csv}};

    if (report->result->estimate)
        return observed_estimate_view(report->result->estimate);
    if (report->sides[SIDE_BEFORE])
        view.name = "a comparison";
    else if (report->plan->observe == OBSERVE_PROFILE)
        view.write[DATA_FOLDED] = observed_write_folded;
    return view;
}

json_t *report_to_json(const struct report *report)
{
    SCOPED(buffer) text = {0};

    format_write(format_named("json"), report_view(report), &(struct printer){.text = &text});
    return json_loadb(text.data, text.length, JSON_ALLOW_NUL, NULL);
}
