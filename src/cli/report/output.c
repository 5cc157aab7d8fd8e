/* The options that say how and where a view is printed, and the printing itself. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "result/read.h"
#include "result/writer.h"

#define MAIL_WIDTH 72
#define NARROWEST 20
#define WIDEST 10000
#define MOST_SERVERS 100000000
/* The node exporter runs as another user. */
#define METRICS_MODE 0644

enum {
    UNCHECKED, /* read by its name, as it cannot be wrong */
    FORMAT,
    WIDTH,
    OUTPUT_PATH,
    BASELINE,
    THREAT,
    SERVERS,
};

static const struct option_row format_rows[] = {
    {"--format", "FORMAT", FORMAT, "the output format"},
    {"--width", "N", WIDTH,
     "wrap text at N columns (default: the terminal's width, or 80); 0 does not wrap"},
    {"--ascii", NULL, UNCHECKED, "use only ASCII and 72 columns, for a mail"},
    {"--full", NULL, UNCHECKED, "show every detail in text, as the other formats do"},
    {0},
};

static const struct option_row file_rows[] = {
    {"-o", "FILE", OUTPUT_PATH, "write the report to a file; its extension can set the format"},
    {0},
};

static const struct option_row question_rows[] = {
    {"--samples", NULL, UNCHECKED, "print CSV with a row for each sample"},
    {"--baseline", "F=a,G=b", BASELINE, "use these levels as the baseline"},
    {"--columns", "FACTOR", UNCHECKED,
     "the factor for the columns of the matrix (default: the last)"},
    {0},
};

static const struct option_row decision_rows[] = {
    {"--threat", "KIND", THREAT,
     "judge the risks for this deployment: single-tenant, multi-user, containers, hypervisor, "
     "or a list of attack vectors"},
    {"--servers", "N", SERVERS, "express each cost as a number of servers, out of N"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct show_options *show = target;
    struct questions *questions = &show->questions;
    uint64_t number;

    switch (key) {
    case FORMAT:
        show->format = format_parse(value, show->command ?: "report", err);
        return show->format != NULL;
    case WIDTH:
        if (!parse_whole(value, 0, WIDEST, &number, err))
            return false;
        show->style.width = number && number < NARROWEST ? NARROWEST : number;
        return true;
    case OUTPUT_PATH:
        show->path = text_equal(value, "-") ? NULL : value;
        return true;
    case BASELINE:
        if (questions->baseline)
            return fail(err, ERROR_USAGE, "give it once, with commas between the levels");
        questions->baseline = value;
        return true;
    case THREAT:
        questions->has_threat = true;
        return catalog_parse_deployment(value, &questions->threat, err);
    case SERVERS:
        if (!parse_whole(value, 1, MOST_SERVERS, &number, err))
            return false;
        questions->servers = number;
        return true;
    default:
        return true;
    }
}

const struct option_table show_format_options = {format_rows, apply};
const struct option_table show_file_options = {file_rows, apply};
const struct option_table show_question_options = {question_rows, apply};
const struct option_table show_decision_options = {decision_rows, apply};

static const struct format *default_format(const struct show_options *show)
{
    const char *dot = show->path ? strrchr(show->path, '.') : NULL;
    const char *name = console_is_json() ? "json" : show->samples ? "csv" : dot ? dot + 1 : "";
    const struct format *format = format_named(name);

    return format && format->data != DATA_FOLDED ? format : &text_format;
}

bool show_wants_metrics(const struct show_options *show)
{
    return show->format->data == DATA_PROMETHEUS;
}

bool show_read_options(const struct request *request, struct show_options *show, struct error *err)
{
    if (!request_apply(request, &show_format_options, show, err) ||
        !request_apply(request, &show_file_options, show, err) ||
        !request_apply(request, &show_question_options, show, err) ||
        !request_apply(request, &show_decision_options, show, err) ||
        !request_apply(request, &gate_plan_options, &show->gate, err))
        return false;
    show->has_width = request_value(request, "--width");
    show->style.ascii = request_value(request, "--ascii");
    show->style.in_full = request_value(request, "--full");
    show->samples = request_value(request, "--samples");
    show->questions.columns = request_value(request, "--columns");
    show->format = show->format ?: default_format(show);
    if (console_is_json() && !text_equal(show->format->name, "json"))
        return fail(err, ERROR_USAGE, "--json and --format %s exclude each other",
                    show->format->name);
    if (show->samples && !text_equal(show->format->name, "csv")) {
        error_hint(err, "the result file itself has them as JSON");
        return fail(err, ERROR_USAGE, "--samples needs --format csv");
    }
    for (const char *const *name = LIST("--width", "--ascii", "--full"); *name; name++) {
        OWNED_MEMORY char *warning =
            xformat("%s does nothing in the %s format", *name, show->format->name);

        if (!show->format->render && request_value(request, *name))
            console_warn(warning);
    }
    if (show_wants_metrics(show) && (show->questions.has_threat || show->questions.servers))
        console_warn("--threat and --servers do nothing in the prometheus format");
    show->questions.wants_decision = true;
    return true;
}

struct destination {
    const char *path; /* NULL: stdout */
    int fd;
    struct error *err;
};

static bool write_out(void *context, struct buffer *text)
{
    const struct destination *to = context;

    if (!to->path)
        console_print(text);
    else if (!file_write_all(to->fd, text->data, text->length))
        return fail(to->err, ERROR_FAILED, "cannot write %s: %s", to->path, strerror(errno));
    buffer_truncate(text, 0);
    return true;
}

static bool check_not_result(const char *path, struct error *err)
{
    struct stat status;

    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !result_is_in(path) ||
           fail(err, ERROR_USAGE, "%s is a result, and a result is never overwritten", path);
}

/* Metrics replace their file in one step, unless it is a device or a pipe such as /dev/stdout. */
static bool is_published(const struct show_options *show)
{
    struct stat status;

    if (!show->path || !show_wants_metrics(show))
        return false;
    if (lstat(show->path, &status) != 0 || S_ISREG(status.st_mode))
        return true;
    return S_ISLNK(status.st_mode) && !text_after(show->path, "/dev/") &&
           !text_after(show->path, "/proc/");
}

static bool check_writable(const char *path, bool is_replaced, struct error *err)
{
    OWNED_MEMORY char *parent = file_parent(path);

    if (file_is_directory(path))
        return fail(err, ERROR_USAGE, "cannot write %s: %s", path, strerror(EISDIR));
    return access(!is_replaced && access(path, F_OK) == 0 ? path : parent, W_OK) == 0 ||
           fail(err, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

bool show_check_paths(const struct show_options *show, const char *result_path, struct error *err)
{
    return (!show->path || (check_writable(show->path, is_published(show), err) &&
                            check_not_result(show->path, err))) &&
           (!result_path ||
            (writer_check_unused(result_path, err) && check_writable(result_path, false, err)));
}

static bool publish(struct view view, const struct show_options *show, struct error *err)
{
    SCOPED(buffer) text = {0};

    if (!show_check_paths(show, NULL, err))
        return false;
    format_write(show->format, view, &(struct printer){.text = &text});
    return file_publish(show->path, text.data, text.length, METRICS_MODE) ||
           fail(err, ERROR_FAILED, "cannot write %s: %s", show->path, strerror(errno));
}

static bool create(const char *path, int *fd, struct error *err)
{
    if (!check_not_result(path, err))
        return false;
    *fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return *fd >= 0 || fail(err, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

bool show_view(struct view view, const struct warnings *warnings, const struct show_options *show,
               json_t *extra, struct error *err)
{
    OWNED_FD int fd = -1;
    SCOPED(buffer) text = {0};

    if (!format_check(show->format, view, err) ||
        (show->path && !is_published(show) && !create(show->path, &fd, err)))
        return false;

    struct destination destination = {show->path, fd, err};
    struct printer printer = {
        .text = &text,
        .style = show->style,
        .omit_warnings = !show->path && console_streams_are_one(),
        .extra = extra,
        .flush = write_out,
        .context = &destination,
    };
    struct style usual =
        show->path ? (struct style){.width = CONSOLE_DEFAULT_WIDTH} : console_style();
    printer.style.colour = usual.colour;
    if (!show->has_width)
        printer.style.width =
            show->style.ascii && usual.width > MAIL_WIDTH ? MAIL_WIDTH : usual.width;
    for (size_t i = 0; warnings && i < warnings->texts.count; i++)
        console_warn(warnings->texts.items[i]);
    if (is_published(show))
        return publish(view, show, err);
    format_write(show->format, view, &printer);
    return !printer.failed && write_out(&destination, &text);
}
