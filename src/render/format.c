#include "render/format.h"

#include <strings.h>

#include "base/parse.h"
#include "base/text.h"

#define FLUSH_BYTES (1 << 16)

extern const struct format markdown_format, html_format, svg_format;

static const struct format *const formats[] = {
    &text_format,
    &(const struct format){"json", .data = DATA_JSON},
    &(const struct format){"csv", .data = DATA_CSV},
    &markdown_format,
    &html_format,
    &svg_format,
    &(const struct format){"prometheus", LIST("prom"), .data = DATA_PROMETHEUS,
                           .only_for = "status estimate assess report"},
    &(const struct format){"folded", .data = DATA_FOLDED, .only_for = "report"},
};

const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < COUNT(formats); i++) {
        if (strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
        for (const char *const *alias = formats[i]->extensions; alias && *alias; alias++)
            if (strcasecmp(*alias, name) == 0)
                return formats[i];
    }
    return NULL;
}

void format_list_names(const char *command, struct strlist *names)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (!formats[i]->only_for || text_has_word(formats[i]->only_for, command))
            strlist_add(names, formats[i]->name);
}

const struct format *format_parse(const char *name, const char *command, struct error *err)
{
    const struct format *format = format_named(name);
    SCOPED(strlist) names = {0};

    format_list_names(command, &names);
    return parse_choice(strlist_view(&names), format ? format->name : name, err) ? format : NULL;
}

bool format_check(const struct format *format, struct view view, struct error *err)
{
    return (format->render ? view.describe != NULL : view.write[format->data] != NULL) ||
           fail(err, ERROR_USAGE, "--format %s is not available for %s", format->name, view.name);
}

void format_write(const struct format *format, struct view view, struct printer *printer)
{
    SCOPED(document) document = {0};

    if (!format->render) {
        view.write[format->data](view.subject, printer);
        return;
    }
    printer->style.in_full |= !format->is_brief;
    printer->omit_warnings &= format->is_brief;
    view.describe(view.subject, printer, &document);
    format->render(&document, &printer->style, printer->text);
}

void printer_flush_if_long(struct printer *printer)
{
    if (printer->flush && !printer->failed && printer->text->length >= FLUSH_BYTES)
        printer->failed = !printer->flush(printer->context, printer->text);
}

void printer_add_json(struct printer *printer, json_t *document)
{
    json_object_update(document, printer->extra);
    json_add_line(printer->text, document, JSON_INDENT(2));
    json_decref(document);
}
