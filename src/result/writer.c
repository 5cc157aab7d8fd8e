#include "result/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/plan.h"
#include "result/read.h"
#include "result/result.h"
#include "result/saved.h"
#include "system/user.h"

#define SYNC_EVERY_NS NS_PER_S

static struct writer *writer_new(void)
{
    struct writer *writer = xcalloc(1, sizeof(*writer));

    writer->fd = -1;
    writer->synced_ns = clock_now_ns();
    return writer;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    result_free(writer->result);
    file_close(&writer->fd);
    free(writer->path);
    free(writer);
}

void writer_discard(struct writer *writer)
{
    if (writer->path)
        unlink(writer->path);
    memory_replace(&writer->path, NULL);
}

static bool cannot_write(const struct writer *writer, struct error *err)
{
    return fail(err, ERROR_FAILED, "cannot write %s: %s", writer->path, strerror(errno));
}

bool writer_sync(struct writer *writer, struct error *err)
{
    bool synced = writer->fd < 0 || fdatasync(writer->fd) == 0 || cannot_write(writer, err);

    writer->synced_ns = clock_now_ns();
    return synced;
}

static bool append(struct writer *writer, const char *bytes, size_t length, struct error *err)
{
    if (!file_write_all(writer->fd, bytes, length)) {
        cannot_write(writer, err);
        /* Half a record would spoil the next one. Should this fail too, it is the last line. */
        if (ftruncate(writer->fd, (off_t)writer->length) < 0)
            file_close(&writer->fd);
        return false;
    }
    writer->length += length;
    return true;
}

static bool write_record(struct writer *writer, const json_t *record, struct error *err)
{
    SCOPED(buffer) line = {0};

    if (!writer->path)
        return true;
    json_add_line(&line, record, JSON_COMPACT);
    return append(writer, line.data, line.length, err);
}

bool writer_add(struct writer *writer, struct error *err, const char *kind, const char *format, ...)
{
    OWNED_JSON json_t *record = json_pack("{ss}", "record", kind);
    va_list arguments;

    va_start(arguments, format);
    int failed = json_object_update_new(record, json_vpack_ex(NULL, 0, format, arguments));
    va_end(arguments);
    if (failed)
        return fail(err, ERROR_FAILED, "cannot put a '%s' record into JSON", kind);
    return write_record(writer, record, err) && result_apply(writer->result, record, err) &&
           (clock_now_ns() - writer->synced_ns < SYNC_EVERY_NS || writer_sync(writer, err));
}

bool writer_warn(struct writer *writer, struct error *err, const char *code, const char *format,
                 ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    text_make_printable(text, strlen(text), false);
    return warnings_has_text(&writer->result->warnings, text) ||
           writer_add(writer, err, "warning", "{ss ss}", "code", code, "text", text);
}

bool writer_warn_all(struct writer *writer, const struct warnings *warnings, struct error *err)
{
    for (size_t i = 0; i < warnings->texts.count; i++)
        if (!writer_warn(writer, err, warnings->codes.items[i], "%s", warnings->texts.items[i]))
            return false;
    return true;
}

bool writer_add_failure(struct writer *writer, const struct error *cause, struct error *err)
{
    OWNED_MEMORY char *message = error_public_message(cause);

    return writer_add(writer, err, "failure", "{so ss so*}", "message", json_text(message), "kind",
                      error_kind_name(cause->kind), "cell",
                      cause->cell_number ? json_count(cause->cell_number - 1) : NULL);
}

bool writer_add_extension(struct writer *writer, struct extension more, struct error *err)
{
    return writer_add(writer, err, "extension", "{so so}", "block",
                      json_count(writer->result->blocks), more.blocks ? "blocks" : "seconds",
                      more.blocks ? json_count(more.blocks) : json_real(more.seconds));
}

bool writer_add_end(struct writer *writer, enum stop stop, struct error *err)
{
    return writer_add(writer, err, "end", "{ss so}", "reason", stats_stop_names[stop], "samples",
                      json_count(writer->result->sample_count));
}

static char *time_now(const char *format)
{
    char text[32];
    struct tm parts;
    time_t now = time(NULL);

    strftime(text, sizeof(text), format, gmtime_r(&now, &parts));
    return xstrdup(text);
}

static json_t *header_of(const struct plan *plan, json_t *machine)
{
    OWNED_MEMORY char *now = time_now("%FT%TZ");

    return json_pack("{ss si ss ss ss so sO}", "record", "plan", "format", RESULT_FORMAT, "spectax",
                     SPECTAX_VERSION, "created", now, "basis", result_basis(plan, machine), "plan",
                     plan_to_json(plan), "machine", machine);
}

static bool begin(struct writer *writer, const json_t *header, struct error *err)
{
    writer->result = result_new(header, err);
    return writer->result && write_record(writer, header, err) && writer_sync(writer, err);
}

struct writer *writer_in_memory(const struct plan *plan, json_t *machine, struct error *err)
{
    OWNED_JSON json_t *header = header_of(plan, machine);
    OWNED(writer) *writer = writer_new();

    return begin(writer, header, err) ? TAKE(writer) : NULL;
}

static bool create_file(struct writer *writer, char *path)
{
    memory_replace(&writer->path, path);
    writer->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    return writer->fd >= 0;
}

static bool cannot_create(const char *path, struct error *err)
{
    if (errno == EEXIST) {
        error_hint(err, "choose another name; 'spectax resume' finishes an unfinished result");
        return fail(err, ERROR_USAGE, "%s exists, and a result is never overwritten", path);
    }
    return fail(err, errno == ENOSPC || errno == EDQUOT ? ERROR_FAILED : ERROR_USAGE,
                "cannot create %s: %s", path, strerror(errno));
}

bool writer_check_unused(const char *path, struct error *err)
{
    if (access(path, F_OK) < 0)
        return true;
    errno = EEXIST;
    return cannot_create(path, err);
}

static bool create_in_state_folder(struct writer *writer, struct error *err)
{
    OWNED_MEMORY char *folder = user_directory(USER_STATE, err);
    OWNED_MEMORY char *now = time_now("%Y%m%d-%H%M%S");

    if (!folder)
        return false;
    if (!file_make_directories(folder, 0700))
        return cannot_create(folder, err);

    bool created = create_file(writer, xformat("%s/%s.jsonl", folder, now));
    for (int twin = 2; !created && errno == EEXIST; twin++)
        created = create_file(writer, xformat("%s/%s_%d.jsonl", folder, now, twin));
    return created || cannot_create(writer->path, err);
}

/* Takes over the header. */
static struct writer *create(const char *path, json_t *made, struct error *err)
{
    OWNED_JSON json_t *header = made;
    OWNED(writer) *writer = writer_new();
    SCOPED(warnings) warnings = {0};
    const char *home = getenv("HOME");

    /* The file names the folder anyway, and whoever makes a report must know what to mask. */
    if (result_find_secrets(json_object_get(header, "plan"), &warnings) && home)
        json_object_set_new(header, "home", json_bytes(home));
    if (!(path ? create_file(writer, xstrdup(path)) || cannot_create(path, err)
               : create_in_state_folder(writer, err)))
        return NULL;
    flock(writer->fd, LOCK_EX);
    if (!begin(writer, header, err) || !writer_warn_all(writer, &warnings, err)) {
        writer_discard(writer);
        return NULL;
    }
    if (path)
        saved_results_link(path);
    return TAKE(writer);
}

struct writer *writer_create(const char *path, const struct plan *plan, json_t *machine,
                             struct error *err)
{
    return create(path, header_of(plan, machine), err);
}

struct writer *writer_create_imported(const char *path, const struct plan *plan, bool paired,
                                      struct error *err)
{
    OWNED_JSON json_t *machine = json_object();
    json_t *header = header_of(plan, machine);

    json_object_set_new(header, "basis", json_string("imported"));
    json_object_set_new(header, "paired", json_boolean(paired));
    return create(path, header, err);
}

bool writer_cut_back(struct writer *writer, size_t length, struct error *err)
{
    writer->length = length;
    return ftruncate(writer->fd, (off_t)length) == 0 || cannot_write(writer, err);
}

static bool reopen(struct writer *writer, bool extends, struct error *err)
{
    struct file_end end;

    writer->fd = open(writer->path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (writer->fd < 0)
        return fail(err, ERROR_USAGE, "cannot open %s: %s", writer->path, strerror(errno));
    if (flock(writer->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return fail(err, ERROR_USAGE, "another spectax is still writing %s", writer->path);

    FILE *stream = fdopen(fcntl(writer->fd, F_DUPFD_CLOEXEC, 0), "r");
    if (!stream)
        return fail(err, ERROR_FAILED, "cannot read %s: %s", writer->path, strerror(errno));
    writer->result = result_read(stream, writer->path, &end, err);
    fclose(stream);
    if (!writer->result || (!extends && writer->result->stop != STOP_NOT_YET))
        return writer->result != NULL;
    if (extends && !extension_check(writer->result, err))
        return fail_within(err, "%s", writer->path);
    if (result_is_imported(writer->result))
        return fail(err, ERROR_USAGE,
                    "%s was imported, so there is nothing to run: import it again", writer->path);
    if (end.is_utf16)
        return fail(err, ERROR_USAGE, "%s was saved as UTF-16: convert it to UTF-8 to resume it",
                    writer->path);

    writer->result->is_cut = false;
    return writer_cut_back(writer, end.whole_bytes, err) &&
           append(writer, "\n", end.needs_newline, err);
}

struct writer *writer_reopen(const char *path, struct error *err)
{
    OWNED(writer) *writer = writer_new();

    writer->path = xstrdup(path);
    return reopen(writer, false, err) ? TAKE(writer) : NULL;
}

struct writer *writer_reopen_to_extend(const char *path, struct error *err)
{
    OWNED(writer) *writer = writer_new();

    writer->path = xstrdup(path);
    return reopen(writer, true, err) ? TAKE(writer) : NULL;
}
