/* Numbers from other programs' files, on their way into a result. */
#include "import/dataset.h"

#include <math.h>

#include "base/parse.h"
#include "base/text.h"
#include "import/steps.h"

void import_options_clear(struct import_options *options)
{
    strlist_clear(&options->metrics);
    strlist_clear(&options->rates);
    strlist_clear(&options->params);
    strlist_clear(&options->ignored);
}

static bool set_labels(struct dataset *dataset, const char *labels, struct error *err)
{
    SCOPED(strlist) settings = {0};

    if (*labels)
        parse_list(labels, &settings);
    for (size_t i = 0; i < settings.count; i++) {
        char *name = settings.items[i];
        char *equals = strchr(name, '=');
        size_t axis;

        if (!equals || equals == name || !equals[1])
            return fail(err, ERROR_USAGE, "its label '%s' is not FACTOR=LEVEL", name);
        *equals = '\0';
        if (!dataset_claim_axis(dataset, name, &axis, err) ||
            !dataset_set_level(dataset, axis, equals + 1, err))
            return false;
    }
    return true;
}

static bool import_log(struct dataset *dataset, const struct import_options *options,
                       const struct import_source *source, struct error *err)
{
    const struct tool_reader *reader = options->reader;
    OWNED_MEMORY char *text = text_plain(buffer_text(source->text), source->text->length);
    SCOPED(reading) reading = {0};

    if (!tool_read(reader, text, &reading, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    for (size_t i = 0; reader->metrics[i].name; i++) {
        /* The headline first, so that it is the result's. */
        size_t place = i ? i - (i <= reading.headline) : reading.headline;
        const struct tool_metric *one = &reader->metrics[place];
        size_t metric;

        if (isnan(reading.values[place].value))
            continue;
        if (!dataset_find_metric(dataset, one->name, one->unit, one->better, &metric, err))
            return false;
        dataset->values[metric] = reading.values[place].value;
        dataset->steps[metric] = fmax(dataset->steps[metric], reading.values[place].step);
    }
    warnings_add_all(&dataset->warnings, &reading.warnings, source->name);
    return dataset_add_row(dataset, NULL, err);
}

static bool check_is_text(const struct buffer *text, struct error *err)
{
    if (text_after(buffer_text(text), "PK\3\4") ||
        text_after(buffer_text(text), "\xd0\xcf\x11\xe0")) {
        error_hint(err, "save the sheet as CSV");
        return fail(err, ERROR_USAGE, "this is a spreadsheet file or an archive, not CSV");
    }
    return strlen(buffer_text(text)) == text->length ||
           fail(err, ERROR_USAGE, "this is not text: it holds NUL bytes");
}

/* What stands before JSON when it comes out of a ticket. */
static const char *skip_fence(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (text_after(text, "```"))
        text += strcspn(text, "\n");
    return text + strspn(text, " \t\r\n");
}

bool import_add(struct dataset *dataset, const struct import_options *options,
                const struct import_source *source, struct error *err)
{
    const char *text = buffer_text(source->text);
    const char *start = skip_fence(text);
    bool is_json = *start == '{' && start[1 + strspn(start + 1, " \t\r\n")] == '"';

    dataset_begin_source(dataset, source->name);
    dataset->is_labelled |= *source->labels != 0;
    if (!set_labels(dataset, source->labels, err))
        return false;
    if ((options->reader || is_json) && (options->metrics.count || options->block)) {
        error_hint(err, "use --headline to choose one of its metrics");
        return fail(err, ERROR_USAGE,
                    "--metric, --rate and --block name columns, but this file is not CSV");
    }
    if (options->reader)
        return import_log(dataset, options, source, err);
    if (!check_is_text(source->text, err))
        return false;
    if (!*start)
        return fail(err, ERROR_USAGE, "the file is empty");
    return is_json ? import_hyperfine(dataset, start, err)
                   : import_csv(dataset, options, text, err);
}
