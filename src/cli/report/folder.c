#include "cli/report/folder.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/report/outlet.h"
#include "fleet/folder.h"
#include "fleet/formats.h"

static bool check_options(const struct request *request, const char *format, struct error *err)
{
    for (size_t i = 0; i < request->option_count; i++)
        if (request->options[i].table == &show_question_options)
            return fail(err, ERROR_USAGE, "%s is for one result, not for a folder",
                        request->options[i].row->name);
    return text_index(LIST("text", "json", "csv", "markdown", "html"), format) >= 0 ||
           fail(err, ERROR_USAGE,
                "a folder is shown as text, json, csv, markdown or html, not as %s", format);
}

static void render(const struct fleet *fleet, const struct showing *showing, struct buffer *text)
{
    SCOPED(document) document = {0};
    struct style style = show_style(showing);

    if (text_equal(showing->format, "json")) {
        OWNED_JSON json_t *json = fleet_to_json(fleet);

        json_add_line(text, json, JSON_INDENT(2));
    } else if (text_equal(showing->format, "csv")) {
        fleet_to_csv(fleet, text);
    } else if (text_equal(showing->format, "text")) {
        fleet_to_document(fleet, showing->questions.in_full, &document);
        document_to_text(&document, &style, showing->questions.in_full, text);
    } else {
        fleet_to_document(fleet, true, &document);
        (text_equal(showing->format, "html") ? document_to_html : document_to_markdown)(&document,
                                                                                        text);
    }
}

int show_folder(const char *folder, const struct request *request, const struct showing *showing)
{
    SCOPED(outlet) outlet = {0};
    SCOPED(buffer) text = {0};
    struct error err = {0};
    OWNED(fleet) *fleet =
        check_options(request, showing->format, &err) ? fleet_open(folder, &err) : NULL;

    if (!fleet || !outlet_open(&outlet, showing->path, &err))
        return console_fail(&err);
    render(fleet, showing, &text);
    return outlet_write(&outlet, &text, &err) ? EXIT_DONE : console_fail(&err);
}
