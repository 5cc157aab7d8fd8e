/* Tells what a file is from its content, and adds it to its host. */
#include "fleet/internal.h"

#include <stdlib.h>

#include "base/lines.h"
#include "base/secrets.h"
#include "base/text.h"
#include "result/read.h"
#include "result/result.h"

#define LARGEST_DOCUMENT ((size_t)16 << 20)
#define LONGEST_NOTE 1000

struct arrival {
    struct fleet *fleet;
    const char *host;
    const char *path;
};

enum content {
    CONTENT_NONE,
    CONTENT_RESULT,
    CONTENT_JSON,
    CONTENT_TEXT,
};

static void add_unread(struct fleet *fleet, const char *path, const char *kind, const char *reason)
{
    *APPEND(fleet->unread, fleet->unread_count) =
        (struct fleet_unread){text_printable(path), kind, text_printable(reason)};
}

void fleet_add_damaged(struct fleet *fleet, const char *host, const char *path, const char *reason)
{
    add_unread(fleet, path, "damaged", reason);
    strlist_format(&fleet_host(fleet, host)->failures, "%s cannot be read", path);
}

void fleet_add_foreign(struct fleet *fleet, const char *path, const char *reason)
{
    add_unread(fleet, path, "foreign", reason);
}

/* Only its name can tell whose a file is that says nothing: a redirection may have failed. */
static void refuse(const struct arrival *file, const char *reason)
{
    if (text_ends_with(file->path, ".jsonl") || text_ends_with(file->path, ".json"))
        fleet_add_damaged(file->fleet, file->host, file->path, reason);
    else
        fleet_add_foreign(file->fleet, file->path, reason);
}

static struct fleet_host *add_source(const struct arrival *file, const json_t *machine,
                                     const char *created, bool is_status)
{
    struct fleet_host *host = fleet_host(file->fleet, file->host);

    *APPEND(host->sources, host->source_count) = (struct fleet_source){
        .path = text_printable(file->path),
        .created = created ? xstrdup(created) : NULL,
        .machine = fleet_machine_new(machine),
        .is_status = is_status,
    };
    return host;
}

static void add_result(const struct arrival *file, FILE *stream)
{
    struct file_end end;
    struct error err = {0};
    OWNED(result) *result = result_read(stream, NULL, &end, &err);

    if (!result) {
        fleet_add_damaged(file->fleet, file->host, file->path, err.message);
        return;
    }
    result_mask(result);

    struct fleet_host *host = add_source(file, result->machine, result->created, false);
    if (result->estimate)
        fleet_measure_estimate(file->fleet, host, result->estimate, result->plan);
    else
        fleet_measure_run(file->fleet, host, result);
}

static void add_note(const struct arrival *file, const char *text)
{
    OWNED_MEMORY char *start = xformat("%.*s", LONGEST_NOTE, text);
    OWNED_MEMORY char *line = text_replace(start, "\n", " ");
    SCOPED(secrets) secrets = {.home = getenv("HOME")};

    secrets_mask(&secrets, &line);

    const char *note = text_trim(line);
    strlist_add(&fleet_host(file->fleet, file->host)->failures,
                *note ? note : "it failed, and its note does not say why");
}

static void add_document(const struct arrival *file, const json_t *document)
{
    double format = json_number_value(json_object_get(document, "format"));
    const json_t *error = json_object_get(document, "error");

    if (format > JSON_OUTPUT_FORMAT) {
        refuse(file, "its format is newer than this spectax reads");
    } else if (format != JSON_OUTPUT_FORMAT &&
               (json_object_get(document, "mechanisms") || json_object_get(document, "basis"))) {
        refuse(file, "its 'format' is missing or damaged");
    } else if (format != JSON_OUTPUT_FORMAT) {
        fleet_add_foreign(file->fleet, file->path, "spectax did not write it");
    } else if (json_is_object(json_object_get(document, "vulnerabilities"))) {
        add_source(file, document, NULL, true);
    } else if (json_object_get(document, "groups")) {
        fleet_add_foreign(file->fleet, file->path, "it is the report of a fleet");
    } else if (text_equal(json_text_at(document, "basis", ""), "estimated") ||
               (text_equal(json_text_at(document, "basis", ""), BASIS_STAND_IN) &&
                json_object_get(document, "subject"))) {
        /* An emulated guest's machine is not the host's. */
        bool emulated = json_is_true(json_object_get(document, "emulated"));
        const json_t *machine = emulated ? NULL : json_object_get(document, "machine");

        fleet_measure_estimate(file->fleet, add_source(file, machine, NULL, false), document, NULL);
    } else if (json_is_object(error)) {
        add_note(file, json_text_at(error, "message", ""));
    } else if (json_object_get(document, "cells")) {
        fleet_add_foreign(file->fleet, file->path,
                          "it is a report, which lacks the plan; give the result file of -o");
    } else {
        fleet_add_foreign(file->fleet, file->path, "it is not a result, a status or an estimate");
    }
}

static void add_json(const struct arrival *file, const struct buffer *text)
{
    struct json_parsing parsing;
    struct error err = {0};
    OWNED_JSON json_t *document = json_parse(text->data, text->length, 0, &parsing);

    if (document) {
        result_mask_json(document);
        add_document(file, document);
        return;
    }
    if (parsing.is_too_large)
        json_refuse_size(&err);
    else
        error_set(&err, ERROR_USAGE, "line %d: it is not one JSON document", parsing.error.line);
    refuse(file, err.message);
}

/* Reads no more than it must: of a result or of another program's text, the first line. */
static bool gather(FILE *stream, bool keeps_text, enum content *content, struct buffer *text,
                   struct error *err)
{
    OWNED(lines) *lines = lines_new(stream);
    struct line line;

    while (lines_next(lines, &line)) {
        const char *start = text_unquoted(line.text);

        if (*start && *content == CONTENT_NONE)
            *content = *start != '{'                 ? CONTENT_TEXT
                       : strstr(start, "\"record\"") ? CONTENT_RESULT
                                                     : CONTENT_JSON;
        if (*content == CONTENT_RESULT || (*content == CONTENT_TEXT && !keeps_text))
            return true;
        buffer_format(text, "%s\n", start);
        if (text->length > LARGEST_DOCUMENT)
            return fail(err, ERROR_USAGE, "it is larger than %zu MiB", LARGEST_DOCUMENT >> 20);
    }
    return lines_check(lines, err);
}

void fleet_add_file(struct fleet *fleet, const char *host, const char *path, FILE *stream)
{
    const struct arrival file = {fleet, host, path};
    bool is_note = text_ends_with(path, FLEET_NOTE_ENDING);
    enum content content = CONTENT_NONE;
    SCOPED(buffer) text = {0};
    struct error err = {0};
    bool is_read = gather(stream, is_note, &content, &text, &err);

    if (is_note)
        add_note(&file, buffer_text(&text));
    else if (!is_read)
        refuse(&file, err.message);
    else if (content == CONTENT_JSON)
        add_json(&file, &text);
    else if (content != CONTENT_RESULT)
        refuse(&file, content == CONTENT_NONE
                          ? "it is empty"
                          : "it is neither a result nor the JSON of status or estimate");
    else if (fseek(stream, 0, SEEK_SET) == 0)
        add_result(&file, stream);
    else
        refuse(&file, "it cannot be read twice");
}
