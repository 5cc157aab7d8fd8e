#include "campaign/trial.h"

#include <ctype.h>

#include "base/text.h"
#include "catalog/factors.h"
#include "machine/system.h"

/* The kernel silently truncates its command line at 2047 bytes, and the loader adds to it. */
#define LONGEST_LINE 1800

void trial_strip_loader_parameters(const char *line, struct strlist *parameters)
{
    SCOPED(strlist) all = {0};

    cmdline_split(line, &all);
    for (size_t i = 0; i < all.count; i++)
        if (!text_after(all.items[i], "BOOT_IMAGE=") && !text_after(all.items[i], "initrd="))
            strlist_add(parameters, all.items[i]);
}

static bool check_cmdline(const struct strlist *parameters, struct error *err)
{
    OWNED_MEMORY char *line = cmdline_join(parameters);

    for (const char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            return fail(err, ERROR_USAGE,
                        "a kernel command line cannot contain a control character");
    if (strlen(line) > LONGEST_LINE)
        return fail(err, ERROR_USAGE,
                    "the kernel command line would have %zu bytes, and the limit is %d",
                    strlen(line), LONGEST_LINE);
    return true;
}

bool trial_build_cmdline(const char *original, const char *varied, const char *added,
                         const char *token, struct strlist *parameters, struct error *err)
{
    SCOPED(strlist) own = {0};
    SCOPED(strlist) replaced = {0};
    OWNED_MEMORY char *of_mitigations = catalog_filter_boot_line(varied);
    size_t at = 0;

    trial_strip_loader_parameters(original, &own);
    cmdline_split(of_mitigations, &replaced);
    strlist_add(&replaced, "panic");
    for (; at < own.count && !text_equal(own.items[at], "--"); at++)
        if (!cmdline_conflicts(own.items[at], &replaced) ||
            text_equal(own.items[at], TRIAL_NO_INITRD))
            strlist_add(parameters, own.items[at]);
    cmdline_split(added, parameters);
    if (strlist_has(parameters, "--"))
        return fail(err, ERROR_USAGE, "a level cannot put '--' on the kernel command line");
    /* A failed boot must restart by itself; the rd.* pair is for dracut. They go last, to win. */
    strlist_add_all(parameters, LIST("panic=10", "rd.shell=0", "rd.emergency=reboot"));
    strlist_format(parameters, TRIAL_PARAMETER "%s", token);
    /* What follows "--" is for init. */
    for (; at < own.count; at++)
        strlist_add(parameters, own.items[at]);
    return check_cmdline(parameters, err);
}

static char *varied_parameters(const struct boots *boots, unsigned arch)
{
    struct buffer varied = {0};

    for (size_t i = 0; i < boots->count; i++)
        buffer_format(&varied, "%s ", boot_words_on(&boots->items[i], arch));
    return buffer_take(&varied);
}

bool trial_cmdline_for(const struct boots *boots, size_t boot, const char *original,
                       const char *token, struct strlist *parameters, struct error *err)
{
    SCOPED(machine) machine = {0};

    machine_describe_this(&machine);

    unsigned arch = catalog_arch(machine.arch);
    OWNED_MEMORY char *varied = varied_parameters(boots, arch);
    return trial_build_cmdline(original, varied, boot_words_on(&boots->items[boot], arch), token,
                               parameters, err);
}

char *trial_kept_parameters(const struct plan *plan, const struct machine *machine)
{
    SCOPED(boots) boots = {0};
    SCOPED(strlist) parameters = {0};

    boots_list(plan, &boots);

    OWNED_MEMORY char *varied = varied_parameters(&boots, catalog_arch(machine->arch));
    trial_build_cmdline(machine->boot_params, varied, "", "", &parameters, &(struct error){0});

    OWNED_MEMORY char *line = cmdline_join(&parameters);
    return catalog_filter_boot_line(line);
}

char *trial_token(void)
{
    OWNED_MEMORY char *line = os_here()->command_line();
    SCOPED(strlist) parameters = {0};

    cmdline_split(line, &parameters);
    for (size_t i = parameters.count; i--;)
        if (text_after(parameters.items[i], TRIAL_PARAMETER))
            return xstrdup(text_after(parameters.items[i], TRIAL_PARAMETER));
    return NULL;
}

bool trial_is_running(void)
{
    OWNED_MEMORY char *token = trial_token();

    return token != NULL;
}
