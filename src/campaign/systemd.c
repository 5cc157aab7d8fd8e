/* systemd: a unit continues the campaign in each boot. */
#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "campaign/init.h"
#include "system/root.h"

#define UNIT_NAME "spectax-campaign.service"
#define UNIT_PATH "/etc/systemd/system/" UNIT_NAME
#define WANTS_DIRECTORY "/etc/systemd/system/multi-user.target.wants"
#define WANTS_LINK WANTS_DIRECTORY "/" UNIT_NAME

/* env lets SELinux run a program from /var/lib. Restart= gets out of a trial boot after a crash. */
static const char unit_text[] =
    "[Unit]\n"
    "Description=spectax reboot campaign ('spectax restore' aborts it)\n"
    "After=multi-user.target\n"
    "RequiresMountsFor=" STATE_DIRECTORY "\n"
    "\n"
    "[Service]\n"
    "ExecStart=/usr/bin/env " PROGRAM_PATH " campaign --step\n"
    "Restart=on-abnormal\n"
    "RestartSec=1\n"
    "StandardOutput=journal+console\n"
    "SyslogIdentifier=spectax\n"
    "TasksMax=infinity\n"
    "\n"
    "[Install]\n"
    "WantedBy=multi-user.target\n";

static bool check(struct error *err)
{
    return (root_exists("/run/systemd/system") && root_has_tool("systemctl")) ||
           fail(err, ERROR_UNAVAILABLE, "--reboot needs systemd, which is not running here");
}

static bool install(struct error *err)
{
    return root_replace(UNIT_PATH, unit_text, strlen(unit_text), 0644, err) &&
           root_make_directory(WANTS_DIRECTORY, err) && root_remove(WANTS_LINK, err) &&
           root_link(WANTS_LINK, "../" UNIT_NAME, err);
}

static bool remove_unit(struct error *err)
{
    if (!root_remove(WANTS_LINK, err) || !root_remove(UNIT_PATH, err))
        return false;
    root_run(LIST("systemctl", "daemon-reload"), NULL, &(struct error){0});
    return true;
}

static void stop_service(void)
{
    /* This fails if the unit is not loaded, as in the boot that installed it. */
    root_run(LIST("systemctl", "stop", UNIT_NAME), NULL, &(struct error){0});
}

static bool restart_machine(const char *verb, struct error *err)
{
    return root_run(LIST("systemctl", "--no-block", verb), NULL, err);
}

/* From systemd 257 on, a lock in block mode holds against root too. */
static char *name_inhibitors(void)
{
    enum {
        WHAT,
        WHO,
        WHY,
        MODE
    };
    SCOPED(buffer) answer = {0};
    SCOPED(strlist) names = {0};
    size_t index;
    json_t *lock;

    root_run(LIST("busctl", "--json=short", "call", "org.freedesktop.login1",
                  "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "ListInhibitors"),
             &answer, &(struct error){0});

    OWNED_JSON json_t *reply = json_loads(buffer_text(&answer), 0, NULL);
    json_array_foreach (json_array_get(json_object_get(reply, "data"), 0), index, lock) {
        const char *fields[MODE + 1];

        for (size_t i = 0; i < COUNT(fields); i++)
            fields[i] = json_string_value(json_array_get(lock, i)) ?: "";
        if (strstr(fields[WHAT], "shutdown") && text_equal(fields[MODE], "block"))
            strlist_format(&names, "%s (%s)", fields[WHO], fields[WHY]);
    }

    OWNED_MEMORY char *list = strlist_join_and(&names);
    return names.count ? text_printable(list) : NULL;
}

/* This asks the manager itself, and not logind, which keeps the locks. Services still stop cleanly.
 */
static bool force_restart(const char *verb, struct error *err)
{
    OWNED_MEMORY char *target = xformat("%s.target", verb);

    return root_run(
        LIST("systemctl", "start", target, "--no-block", "--job-mode=replace-irreversibly"), NULL,
        err);
}

static double timestamp_s(const char *property)
{
    SCOPED(buffer) answer = {0};

    root_run(LIST("systemctl", "show", "--property", property), &answer, &(struct error){0});
    const char *equals = strchr(buffer_text(&answer), '=');
    return equals ? strtod(equals + 1, NULL) / 1e6 : 0;
}

static double boot_seconds(bool with_firmware)
{
    /* The firmware's timestamp counts back from the kernel's start. */
    return timestamp_s("FinishTimestampMonotonic") +
           (with_firmware ? timestamp_s("FirmwareTimestampMonotonic") : 0);
}

static bool state_is_among(const char *const *states)
{
    SCOPED(buffer) answer = {0};

    root_run(LIST("systemctl", "is-system-running"), &answer, &(struct error){0});
    return answer.data && text_index(states, text_trim(answer.data)) >= 0;
}

static bool is_starting(void)
{
    return state_is_among(LIST("initializing", "starting"));
}

/* During a shutdown there may be no answer at all. */
static bool is_stopping(void)
{
    return !state_is_among(LIST("initializing", "starting", "running", "degraded", "maintenance"));
}

const struct init_ops systemd_init = {
    .check = check,
    .install = install,
    .remove = remove_unit,
    .stop_service = stop_service,
    .restart_machine = restart_machine,
    .name_inhibitors = name_inhibitors,
    .force_restart = force_restart,
    .is_starting = is_starting,
    .is_stopping = is_stopping,
    .boot_seconds = boot_seconds,
};
