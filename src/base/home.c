#include "base/home.h"

#include <stdlib.h>

#include "base/text.h"

static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] == '/' ? value : NULL;
}

static char *xdg_folder(const char *variable, const char *below_home, struct error *err)
{
    const char *base = absolute_variable(variable);
    const char *home = absolute_variable("HOME");

    if (base)
        return xformat("%s/spectax", base);
    if (home)
        return xformat("%s/%s/spectax", home, below_home);
    error_set(err, ERROR_USAGE, "neither %s nor HOME names a folder", variable);
    return NULL;
}

char *home_state_folder(struct error *err)
{
    return xdg_folder("XDG_STATE_HOME", ".local/state", err);
}

char *home_cache_folder(struct error *err)
{
    return xdg_folder("XDG_CACHE_HOME", ".cache", err);
}

char *home_abbreviate(const char *path)
{
    const char *home = absolute_variable("HOME");
    const char *rest = home && home[1] ? text_after(path, home) : NULL;

    return rest && (*rest == '/' || !*rest) ? xformat("~%s", rest) : xstrdup(path);
}

char *home_expand(const char *path)
{
    const char *home = absolute_variable("HOME");
    bool abbreviated = path[0] == '~' && (path[1] == '/' || !path[1]);

    return home && abbreviated ? xformat("%s%s", home, path + 1) : xstrdup(path);
}
