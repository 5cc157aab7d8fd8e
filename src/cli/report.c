/* `spectax report`: a pure function of a result file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/show.h"
#include "result/read.h"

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

int command_report(struct request *request)
{
    struct error err = {0};
    OWNED_MEMORY char *path = request->operands.count ? xstrdup(request->operands.items[0])
                                                      : result_find_newest(false, &err);
    OWNED(result) *result = path ? result_open(path, &err) : NULL;
    if (!result)
        return console_fail(&err);

    OWNED(report) *report = report_new(result);
    SCOPED(buffer) text = {0};
    bool to_file = request->output_path && !text_equal(request->output_path, "-");
    show_render(report, to_file, &text);
    if (!to_file)
        console_print(&text);
    else if (!write_report(request->output_path, &text, &err))
        return console_fail(&err);
    return EXIT_DONE;
}
