#include "plan/levels.h"

#include "base/file.h"
#include "base/text.h"

#define WHAT_REACHES \
    "Use --change-system or --reboot to switch the whole machine, or let spectax start the " \
    "server with --service or a recipe"

/* Programs that hand the work to a daemon, which is no child of theirs. */
static const struct {
    const char *program;
    const char *const *verbs;
    const char *where;
} delegates[] = {
    {"docker", LIST("run", "exec", "start", "compose"), "the container"},
    {"docker-compose", LIST("up", "run", "exec", "start"), "the container"},
    {"nerdctl", LIST("run", "exec", "start", "compose"), "the container"},
    {"ctr", LIST("run"), "the container"},
    {"kubectl", LIST("run", "exec"), "the container"},
    {"systemctl", LIST("start", "restart"), "the unit"},
};

static const char *const client_tools[] = {
    "pgbench", "psql", "mysql",           "mariadb",          "sqlplus",           "siege",
    "wrk",     "ab",   "redis-benchmark", "redis-cli",        "memtier_benchmark", "curl",
    "wget",    "hey",  "valkey-cli",      "valkey-benchmark", "mysqlslap",         "mongosh",
    "ssh",     NULL,
};

/* The first factor that is switched for one process, or else for the whole machine. */
static const char *first_switch(const struct plan *plan, bool per_task)
{
    size_t axis = levels_find_scope(plan, per_task ? SCOPE_PROCESS : SCOPE_MACHINE);

    if (axis == NOT_FOUND && !per_task)
        axis = levels_find_scope(plan, SCOPE_BOOT);
    return axis == NOT_FOUND ? NULL : plan->axes[axis].name;
}

/* Each simple command in what gets the task levels, also inside a script. */
static void list_commands(const struct plan *plan, struct strlist *commands)
{
    OWNED_MEMORY char *line =
        plan->service.script ? xstrdup(plan->service.script) : strlist_join(&plan->command, " ");

    strlist_split(commands, line, "\n;&|()");
    for (const char *const *one = plan_commands(plan); *one && !plan->service.script; one++)
        strlist_split(commands, *one, "\n;&|()");
}

/* The words from the program on, without launchers, their options and assignments. */
static const char *const *split_command(const char *command, struct strlist *words)
{
    static const char *const launchers[] = {
        "sh",      "bash",    "sudo", "env", "exec", "nice",
        "taskset", "timeout", "time", "do",  "then", NULL,
    };

    strlist_split(words, command, " \t");

    const char *const *word = strlist_view(words);
    while (*word && (text_index(launchers, file_base_name(*word)) >= 0 ||
                     strchr("-0123456789", **word) || strchr(*word, '=')))
        word++;
    return word;
}

static bool check_delegate(const char *command, const char *name, struct error *err)
{
    SCOPED(strlist) words = {0};
    const char *const *program = split_command(command, &words);

    for (size_t i = 0; *program && i < COUNT(delegates); i++) {
        if (!text_equal(file_base_name(*program), delegates[i].program))
            continue;
        for (const char *const *verb = program + 1; *verb; verb++) {
            if (text_index(delegates[i].verbs, *verb) < 0)
                continue;
            error_hint(err, WHAT_REACHES "; or run spectax inside %s", delegates[i].where);
            return fail(err, ERROR_UNAVAILABLE,
                        "%s is set only for processes that spectax starts, so it cannot reach %s "
                        "behind '%s %s', which a daemon starts",
                        name, delegates[i].where, delegates[i].program, *verb);
        }
    }
    return true;
}

bool delegation_check(const struct plan *plan, struct error *err)
{
    const char *name = first_switch(plan, true);
    SCOPED(strlist) commands = {0};

    if (plan->external_server && (name || plan_venue(plan)->is_isolated)) {
        error_hint(err, WHAT_REACHES);
        return fail(err, ERROR_UNAVAILABLE, "%s%s cannot reach a server that spectax did not start",
                    plan_venue(plan)->is_isolated ? "a guest" : "the per-process setting ",
                    plan_venue(plan)->is_isolated ? "" : name);
    }
    if (plan->workload && !plan->service.script && plan_find_axis(plan, "allocator") != NOT_FOUND) {
        error_hint(err, "vary the allocator with a recipe or a command of your own");
        return fail(err, ERROR_UNAVAILABLE,
                    "allocator cannot reach a built-in workload, which is linked statically");
    }
    list_commands(plan, &commands);
    for (size_t i = 0; name && i < commands.count; i++)
        if (!check_delegate(commands.items[i], name, err))
            return false;
    return true;
}

/* Build tools that keep a daemon running, unless an option says otherwise. */
static const char *const daemon_clients[] = {
    "gradle", "gradlew", "gradle-profiler", "mvnd",    "bazel", "bazelisk", "buck",      "buck2",
    "pants",  "sbtn",    "bloop",           "sccache", "dmypy", "nix",      "nix-build", NULL,
};

static bool is_daemon_client(const char *program, const char *command)
{
    return text_index(daemon_clients, program) >= 0 && !text_has_word(command, "--no-daemon") &&
           !text_has_word(command, "--batch");
}

static bool is_client(const struct plan *plan)
{
    SCOPED(strlist) commands = {0};

    list_commands(plan, &commands);
    for (size_t i = 0; i < commands.count; i++) {
        SCOPED(strlist) words = {0};
        const char *program = file_base_name(*split_command(commands.items[i], &words) ?: "");

        if (text_index(client_tools, program) >= 0 ||
            is_daemon_client(program, commands.items[i]) ||
            (text_equal(program, "sysbench") && strstr(commands.items[i], "oltp")))
            return true;
    }
    return text_index(client_tools, plan->reader ?: "") >= 0;
}

void delegation_advise(const struct plan *plan, struct warnings *warnings)
{
    const char *per_task = first_switch(plan, true);
    const char *machine_wide = first_switch(plan, false);

    if (machine_wide && (plan->service.script || plan->external_server))
        warnings_add(warnings, "client-also-pays",
                     "%s is switched for the whole machine, so it slows the load generator too, "
                     "and the cost shown includes both%s",
                     machine_wide,
                     plan->service.script ? ". The metric server_cpu covers only the server" : "");
    if (per_task && !plan->service.script && is_client(plan))
        warnings_add(warnings, "daemon-not-reached",
                     "%s is set only for processes that spectax starts: it reaches this client, "
                     "but cannot reach a server that spectax did not start. " WHAT_REACHES,
                     per_task);
}
