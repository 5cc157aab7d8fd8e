#include "cli/report/show.h"

#include "base/text.h"
#include "cli/console.h"
#include "report/sentence.h"

static void warn(const struct report *report)
{
    for (size_t i = 0; i < report->warnings.count; i++)
        console_warn(report->warnings.items[i]);
}

void show_render(const struct report *report, bool to_file, struct buffer *text)
{
    struct style style = to_file ? (struct style){0} : console_style();

    warn(report);
    if (console_is_json()) {
        OWNED_JSON json_t *document = report_to_json(report);

        json_add_line(text, document, JSON_INDENT(2));
    } else {
        report_to_text(report, &style, to_file || !console_streams_are_one(), text);
    }
}

static bool check_threshold(const struct report *report, struct error *err)
{
    size_t breach = report_find_breach(report);

    if (breach == NOT_FOUND)
        return true;

    OWNED_MEMORY char *cost = sentence_of_cost(report, breach);
    return fail(err, ERROR_THRESHOLD, "the cost is surely above --fail-above %g%%: %s",
                100 * report->plan->fail_above, cost);
}

int show_run(const struct result *result, const char *path, const struct error *failure)
{
    OWNED(report) *report = report_new(result);
    struct error breach = {0};
    SCOPED(buffer) text = {0};

    if (!failure && !check_threshold(report, &breach))
        failure = &breach;
    if (!failure || result->blocks)
        console_note("the result is in %s", path);

    if (console_is_json()) {
        json_t *document = report_to_json(report);

        warn(report);
        json_object_set_new(document, "result", json_text(path));
        if (failure)
            json_object_set_new(document, "error", console_error_json(failure));
        console_print_json(document);
    } else if (result->blocks) {
        show_render(report, false, &text);
        console_print(&text);
    }

    int status = failure ? console_explain(failure) : EXIT_DONE;
    if (result->stop == STOP_NOT_YET) {
        OWNED_MEMORY char *command = text_shell_line(LIST("spectax", "resume", path));

        console_note("to carry on: %s", command);
    }
    return status;
}
