/* Knobs that are files in sysfs or debugfs. */
#include <errno.h>
#include <sys/stat.h>

#include "knob/backend.h"
#include "machine/snapshot.h"
#include "system/root.h"
#include "system/user.h"

static void find_files(const struct knob *knob, struct strlist *places)
{
    root_glob("", knob->place, places);
}

/* The mode only explains a failure: root can write RHEL's read-only ssbd_enabled. */
static bool write_file(const char *place, const char *value)
{
    AS_ROOT;
    OWNED_MEMORY char *whole = machine_path(place);
    struct stat status;

    if (root_write_value(place, value))
        return true;

    int cause = errno;
    bool has_no_writer = (cause == EINVAL || cause == EACCES) && stat(whole, &status) == 0 &&
                         !(status.st_mode & S_IWUSR);
    errno = has_no_writer ? EROFS : cause;
    return false;
}

const struct knob_backend file_backend = {find_files, root_read_value, write_file};
