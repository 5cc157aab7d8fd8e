/* `spectax list`: the saved results, newest first. */
#include <errno.h>

#include "assess/assessment.h"
#include "base/lines.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "report/formats.h"
#include "report/observed/cost_sum.h"
#include "result/read.h"
#include "result/saved.h"

#define USUALLY_SHOWN 20
#define MOST_WARNINGS 5
/* Of a larger file, only the first and the last line are read. */
#define LARGEST_SUMMARIZED (2 << 20)

static struct result *read_first_line(FILE *stream, struct error *err)
{
    OWNED(lines) *lines = lines_new(stream);
    struct line line;
    OWNED_JSON json_t *header =
        lines_next(lines, &line) ? json_parse(line.text, line.length, 0, &(struct json_parsing){0})
                                 : NULL;

    return result_new(header, err);
}

static bool has_end_record(FILE *stream)
{
    char tail[256] = "";

    return fseeko(stream, 1 - (off_t)sizeof(tail), SEEK_END) == 0 &&
           fread(tail, 1, sizeof(tail) - 1, stream) && strstr(tail, "{\"record\":\"end\"") &&
           text_ends_with(text_trim(tail), "}");
}

static struct result *open_result(const struct saved_result *saved, bool *complete,
                                  struct error *err)
{
    if (saved->size <= LARGEST_SUMMARIZED) {
        struct result *result = result_open(saved->path, err);

        *complete = result && result->stop != STOP_NOT_YET;
        return result;
    }

    FILE *stream = fopen(saved->path, "re");
    if (!stream) {
        error_set(err, ERROR_USAGE, "cannot open %s: %s", saved->path, strerror(errno));
        return NULL;
    }
    struct result *result = read_first_line(stream, err);
    if (!result)
        error_prefix(err, "%s", saved->path);
    *complete = has_end_record(stream);
    fclose(stream);
    return result;
}

static const char *kind_of(const struct result *result)
{
    if (result->plan->observe == OBSERVE_ESTIMATE)
        return cost_is_by_assess(result->estimate) ? "assess" : "estimate";
    if (result_is_imported(result))
        return "import";
    return result->is_calibration ? "calibrate" : "run";
}

static char *summary_of(const struct result *result)
{
    OWNED(report) *report = report_new(result);
    SCOPED(document) document = {0};

    if (!result->estimate)
        return sentence_closing(report);
    if (assessment_applies(result->estimate, &report->questions)) {
        OWNED(assessment) *assessment = assessment_new(result->estimate, &report->questions);

        return assessment_summary(assessment);
    }

    struct view view = report_view(report);
    view.describe(view.subject, &(struct printer){0}, &document);
    return xstrdup(document.finding ?: "");
}

static json_t *json_printable(const char *text)
{
    OWNED_MEMORY char *line = text_replace(text, "\n", " ");

    text_make_printable(line, strlen(line), false);
    return json_text(line);
}

/* NULL for a file that holds no result. `err` is set if it is damaged. */
static json_t *entry_of(const struct saved_result *saved, struct error *err)
{
    bool complete = false;
    OWNED(result) *result = open_result(saved, &complete, err);

    if (!result || result_never_started(result))
        return NULL;
    result_mask(result);

    OWNED_MEMORY char *subject = plan_heading(result->plan);
    OWNED_MEMORY char *summary =
        saved->size <= LARGEST_SUMMARIZED
            ? summary_of(result)
            : xstrdup("This result is too large to summarize here. 'spectax report' shows it.");
    return json_pack("{so ss ss so so sb}", "path", json_text(saved->path), "created",
                     saved->created, "kind", kind_of(result), "title",
                     json_printable(json_text_at(result->estimate, "title", subject)), "summary",
                     json_printable(summary), "complete", complete);
}

static void add_entry(struct buffer *text, const struct style *style, const json_t *entry)
{
    const char *created = json_text_at(entry, "created", "");
    OWNED_MEMORY char *command =
        text_shell_line(LIST("spectax", "report", json_text_at(entry, "path", "")));

    buffer_separate(text, "\n");
    layout_paragraph(text, style, TONE_STRONG, 2, "%.10s %.5s UTC  %s%s: %s", created,
                     *created ? created + strlen("2000-01-01T") : "",
                     json_text_at(entry, "kind", ""),
                     json_is_true(json_object_get(entry, "complete")) ? "" : " (unfinished)",
                     json_text_at(entry, "title", ""));
    layout_paragraph(text, style, TONE_PLAIN, 2, "  %s", json_text_at(entry, "summary", ""));
    layout_command(text, style, command);
}

static void print_text(const json_t *entries, size_t unread)
{
    struct style style = console_style();
    SCOPED(buffer) text = {0};

    for (size_t i = 0; i < json_array_size(entries); i++)
        add_entry(&text, &style, json_array_get(entries, i));
    if (!text.length)
        layout_paragraph(&text, &style, TONE_PLAIN, 0,
                         "There are no saved results. 'spectax estimate' and 'spectax run' each "
                         "save one.");
    console_print(&text);
    if (unread)
        console_note("these are the newest %d of %zu results; 'spectax list --all' shows the rest",
                     USUALLY_SHOWN, USUALLY_SHOWN + unread);
}

static int command_list(struct request *request)
{
    bool wants_all = console_is_json() || request_value(request, "--all");
    OWNED_JSON json_t *entries = json_array();
    SCOPED(saved_results) saved = {0};
    SCOPED(warnings) warnings = {0};
    size_t damaged = 0;
    size_t next = 0;

    saved_results_find(&saved);
    while (next < saved.count && (wants_all || json_array_size(entries) < USUALLY_SHOWN)) {
        struct error err = {0};
        json_t *entry = entry_of(&saved.items[next++], &err);

        if (entry)
            json_array_append_new(entries, entry);
        else if (err.kind && damaged++ < MOST_WARNINGS)
            warnings_add(&warnings, "unreadable-result", "left out of the list: %s", err.message);
    }
    if (damaged > MOST_WARNINGS)
        warnings_add(&warnings, "unreadable-result",
                     "%zu files in all were left out, because they cannot be read as results",
                     damaged);
    for (size_t i = 0; i < warnings.texts.count; i++)
        console_warn(warnings.texts.items[i]);
    if (console_is_json())
        console_print_json(warnings_to_json(json_pack("{sO}", "results", entries), &warnings));
    else
        print_text(entries, saved.count - next);
    return EXIT_DONE;
}

static const struct option_row list_rows[] = {
    {"--all", NULL, 0, "list every result, as --json does (default: the newest 20)"},
    {0},
};

static const struct option_table list_options = {.rows = list_rows};

const struct command list_command = {
    .name = "list",
    .operands = "",
    .options = OPTION_TABLES(&list_options),
    .run = command_list,
    .summary = "list the saved results, newest first",
    .examples = LIST("spectax list", "spectax list --json"),
};
