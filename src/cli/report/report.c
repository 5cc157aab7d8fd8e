/* `spectax report`: a pure function of a result file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/report/commands.h"
#include "cli/report/show.h"
#include "result/read.h"

enum {
    FORMAT,
    OUTPUT_PATH,
};

static const struct option_row rows[] = {
    {"--format", "FORMAT", FORMAT, "text (default) or json"},
    {"-o", "FILE", OUTPUT_PATH, "write the report to a file"},
    {0},
};

static bool apply(void *output_path, int key, const char *value, struct error *err)
{
    if (key == FORMAT)
        return parse_choice(LIST("text", "json"), value, err);
    *(const char **)output_path = value;
    return true;
}

static const struct option_table report_options = {rows, apply};

static bool write_report(const char *path, const struct buffer *text, struct error *err)
{
    struct stat status;

    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && result_is_in(path))
        return fail(err, ERROR_USAGE, "%s is a result, and a result is never overwritten", path);

    OWNED_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0 || !file_write_all(fd, text->data, text->length))
        return fail(err, fd < 0 ? ERROR_USAGE : ERROR_FAILED, "cannot write %s: %s", path,
                    strerror(errno));
    return true;
}

static int command_report(struct request *request)
{
    const char *output_path = NULL;
    struct error err = {0};

    if (!request_apply(request, &report_options, (void *)&output_path, &err))
        return console_fail(&err);

    OWNED_MEMORY char *path = request->operands.count ? xstrdup(request->operands.items[0])
                                                      : result_find_newest(false, &err);
    OWNED(result) *result = path ? result_open(path, &err) : NULL;
    if (!result)
        return console_fail(&err);

    OWNED(report) *report = report_new(result);
    SCOPED(buffer) text = {0};
    bool to_file = output_path && !text_equal(output_path, "-");
    show_render(report, to_file, &text);
    if (!to_file)
        console_print(&text);
    else if (!write_report(output_path, &text, &err))
        return console_fail(&err);
    return EXIT_DONE;
}

const struct command report_command = {
    .name = "report",
    .operands = "[RESULT]",
    .most_operands = 1,
    .options = OPTION_TABLES(&report_options),
    .run = command_report,
    .summary = "show a result (default: the newest)",
    .examples = LIST("spectax report", "spectax report study.jsonl --format json -o study.json"),
};
