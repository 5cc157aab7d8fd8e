#include "plan/account.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

#define PASSWD_LIMIT ((size_t)64 << 20)

/* Not getpwnam, which a static program cannot link. */
static bool look_up(const char *name, struct account *account)
{
    OWNED_MEMORY char *start = xformat("\n%s:", name);
    SCOPED(buffer) accounts = {0};
    char *end;

    buffer_add_text(&accounts, "\n");
    file_read("/etc/passwd", PASSWD_LIMIT, &accounts);

    /* "NAME:PASSWORD:UID:GID:..." */
    const char *line = strstr(buffer_text(&accounts), start);
    const char *ids = line ? strpbrk(line + strlen(start), ":\n") : NULL;
    if (!ids || *ids != ':')
        return false;

    uint32_t uid = (uint32_t)strtoul(ids + 1, &end, 10);
    if (end == ids + 1 || *end != ':')
        return false;
    *account = (struct account){uid, (uint32_t)strtoul(end + 1, NULL, 10)};
    return true;
}

bool account_of(const struct plan *plan, struct account *account, struct error *err)
{
    uint64_t number;

    *account = (struct account){0};
    if (!plan->user || geteuid() != 0 || look_up(plan->user, account))
        return true;
    if (!parse_whole(plan->user, 0, UINT32_MAX - 1, &number, err))
        return fail(err, ERROR_USAGE, "there is no user '%s' in /etc/passwd; a number works too",
                    plan->user);
    *account = (struct account){(uint32_t)number, (uint32_t)number};
    return true;
}
