#include "plan/account.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/text.h"

/* Not getpwnam, which a static program cannot link. */
static bool look_up(const char *name, struct account *account)
{
    FILE *accounts = fopen("/etc/passwd", "re");
    const struct passwd *entry = NULL;

    while (accounts && (entry = fgetpwent(accounts)) && !text_equal(entry->pw_name, name))
        continue;
    if (entry)
        *account = (struct account){entry->pw_uid, entry->pw_gid};
    if (accounts)
        fclose(accounts);
    return entry != NULL;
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
