/* Numbers from other programs' files, on their way into a result. */
#include "base/parse.h"
#include "base/text.h"
#include "import/format.h"
#include "reader/records.h"

extern const struct import_format hyperfine_import, jmh_import, pyperf_import, phoronix_import,
    unusable_import, log_import, markdown_import, numbers_import, csv_import;

/* The first that recognises a file reads it. */
static const struct import_format *const formats[] = {
    &hyperfine_import, &jmh_import,      &pyperf_import,  &phoronix_import, &unusable_import,
    &log_import,       &markdown_import, &numbers_import, &csv_import,
};

void import_options_clear(struct import_options *options)
{
    strlist_clear(&options->metrics);
    strlist_clear(&options->rates);
    strlist_clear(&options->levels);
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

static bool check_is_text(const struct buffer *text, struct error *err)
{
    if (text_after(buffer_text(text), "PK\3\4") ||
        text_after(buffer_text(text), "\xd0\xcf\x11\xe0")) {
        error_hint(err, "save the sheet as CSV");
        return fail(err, ERROR_USAGE, "this is a spreadsheet file or an archive, not CSV");
    }
    if (text_after(buffer_text(text), "\x1f\x8b")) {
        error_hint(err, "unpack it with gunzip");
        return fail(err, ERROR_USAGE, "this file is compressed");
    }
    return strlen(buffer_text(text)) == text->length ||
           fail(err, ERROR_USAGE, "this is not text: it holds NUL bytes");
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\n");
}

static bool starts_like_json(const char *text)
{
    text = *text == '[' ? skip_space(text + 1) : text;
    return *text == '{' && *skip_space(text + 1) == '"';
}

static bool read_as(const struct import_format *format, struct dataset *dataset,
                    const struct import_input *input, struct error *err)
{
    if (format->title)
        strlist_add_once(&dataset->formats, format->title);
    if (!format->read(dataset, input, err))
        return false;
    if (!format->is_table && import_names_columns(input->options)) {
        error_hint(err, "use --headline to choose one of its metrics");
        return fail(err, ERROR_USAGE,
                    "--metric, --rate, --level and --block name columns, but this file is not CSV");
    }
    if (dataset->row_count &&
        dataset->rows[dataset->row_count - 1].source + 1 == dataset->sources.count)
        return true;
    if (dataset->warnings.texts.count)
        error_hint(err, "%s", dataset->warnings.texts.items[dataset->warnings.texts.count - 1]);
    return fail(err, ERROR_USAGE, "the file has no samples that can be imported");
}

static bool read_text(struct dataset *dataset, struct import_input *input, struct error *err)
{
    const char *start = records_skip_fence(input->text);
    const struct import_format *const *format = formats;
    struct json_parsing parsing = {0};

    if (!*start)
        return fail(err, ERROR_USAGE, "the file is empty");
    input->is_json = starts_like_json(start);

    OWNED_JSON json_t *json =
        input->is_json ? json_parse(start, strlen(start),
                                    JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &parsing)
                       : NULL;
    if (parsing.is_too_large)
        return json_refuse_size(err);
    input->json = json;
    while (format < formats + COUNT(formats) && !(*format)->recognises(input))
        format++;
    if (format < formats + COUNT(formats)) {
        const char *rest = (*format)->is_json ? start + parsing.error.position : "";

        if (rest[strspn(rest, " \t\n`\x1a")])
            return fail(err, ERROR_USAGE,
                        "more text follows the JSON: keep one export in each file");
        return read_as(*format, dataset, input, err);
    }
    /* Any other text is taken as CSV. */
    if (!json)
        return fail(err, ERROR_USAGE, "its JSON is damaged or cut off, at line %d: %s",
                    parsing.error.line, parsing.error.text);
    error_hint(err, "'man spectax-import' lists the formats. A tool's output may need --read TOOL");
    return fail(err, ERROR_USAGE, "this JSON holds no results in a format that spectax knows");
}

bool import_add(struct dataset *dataset, const struct import_options *options,
                const struct import_source *source, struct error *err)
{
    OWNED_MEMORY char *text = records_decode(buffer_text(source->text));
    struct import_input input = {.options = options, .bytes = source->text, .text = text};

    dataset_begin_source(dataset, source->name);
    dataset->is_labelled |= *source->labels != 0;
    if (!set_labels(dataset, source->labels, err))
        return false;
    if (options->reader)
        return read_as(&log_import, dataset, &input, err);
    return check_is_text(source->text, err) && read_text(dataset, &input, err);
}
