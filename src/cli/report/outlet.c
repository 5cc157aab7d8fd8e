#include "cli/report/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/console.h"
#include "result/read.h"

bool outlet_open(struct outlet *outlet, const char *path, struct error *err)
{
    struct stat status;

    *outlet = (struct outlet){path, -1};
    if (!path)
        return true;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && result_is_in(path))
        return fail(err, ERROR_USAGE, "%s is a result, and a result is never overwritten", path);
    outlet->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return outlet->fd >= 0 || fail(err, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

bool outlet_write(struct outlet *outlet, struct buffer *text, struct error *err)
{
    if (!outlet->path)
        console_print(text);
    else if (!file_write_all(outlet->fd, text->data, text->length))
        return fail(err, ERROR_FAILED, "cannot write %s: %s", outlet->path, strerror(errno));
    buffer_truncate(text, 0);
    return true;
}

void outlet_clear(struct outlet *outlet)
{
    if (outlet->path)
        file_close(&outlet->fd);
}
