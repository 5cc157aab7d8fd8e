#include "machine/process.h"

#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/factors.h"

#define STATUS_LIMIT ((size_t)1 << 20)

const char *const process_control_names[CONTROL_COUNT] = {"ssbd", "ib"};

static const struct cause by_seccomp = {
    "seccomp", true, false,
    "the kernel forces it on for every process with a seccomp filter, as in most containers; that "
    "is x86's default before Linux 5.16",
    "boot with spec_store_bypass_disable=prctl spectre_v2_user=prctl, or have the runtime load its "
    "filter with SECCOMP_FILTER_FLAG_SPEC_ALLOW; then restart the process"};
static const struct cause by_force = {
    "forced", true, false,
    "the process or an ancestor forced it on with prctl, which cannot be undone",
    "restart it from a parent that does not force it"};
static const struct cause by_request = {
    "prctl", false, false, "the process or an ancestor asked for it with prctl",
    "look for a setting of the program or its launcher; the process itself can turn it off"};
static const struct cause by_kernel = {
    "kernel", true, true, "the kernel has it on for every process",
    "'spectax explain ssbd' and 'spectax explain stibp' give the boot parameters"};

static bool says(const struct machine *machine, const char *name, const char *words)
{
    const struct vulnerability *one = machine_find(machine, name);

    return one && strstr(one->raw, words);
}

bool process_seccomp_forces(const struct machine *machine, enum control control)
{
    bool seccomp_mode = says(machine, "spec_store_bypass", "seccomp");

    /* spectre_v2 does not show its own mode, which by default is the same. */
    if (control == CONTROL_IB && strstr(machine->boot_params, "spectre_v2_user="))
        seccomp_mode = strstr(machine->boot_params, "spectre_v2_user=seccomp") != NULL ||
                       (seccomp_mode && strstr(machine->boot_params, "spectre_v2_user=auto"));
    return seccomp_mode;
}

static const struct cause *find_cause(const struct machine *machine, enum control control,
                                      const char *raw, bool filtered)
{
    if (!raw || text_index(catalog_factor(process_control_names[control])->status_on, raw) < 0)
        return NULL;
    if (strstr(raw, "force"))
        return filtered && process_seccomp_forces(machine, control) ? &by_seccomp : &by_force;
    return text_after(raw, "globally") || text_after(raw, "always") ? &by_kernel : &by_request;
}

static void add_thread(const struct machine *machine, const char *status, struct process *process)
{
    OWNED_MEMORY char *seccomp = text_field(status, "Seccomp");
    bool filtered = seccomp && !text_equal(seccomp, "0");

    process->filtered |= filtered;
    process->threads++;
    for (enum control i = 0; i < CONTROL_COUNT; i++) {
        OWNED_MEMORY char *raw =
            text_field(status, catalog_factor(process_control_names[i])->status_field);
        const struct cause *cause = find_cause(machine, i, raw, filtered);

        process->controls[i].threads_on += cause != NULL;
        if (!raw || process->controls[i].cause || (process->controls[i].raw && !cause))
            continue;
        memory_replace(&process->controls[i].raw, text_printable(raw));
        process->controls[i].cause = cause;
    }
}

static void add_threads(const struct machine *machine, const char *directory,
                        struct process *process)
{
    SCOPED(strlist) paths = {0};

    file_glob_in(directory, "task/[0-9]*/status", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        SCOPED(buffer) status = {0};

        if (file_read(paths.items[i], STATUS_LIMIT, &status))
            add_thread(machine, buffer_text(&status), process);
    }
}

bool process_read(const struct machine *machine, const char *pid, struct process *process,
                  struct error *err)
{
    OWNED_MEMORY char *proc = machine_path("/proc");
    OWNED_MEMORY char *directory = xformat("%s/%s", proc, pid);
    OWNED_MEMORY char *path = xformat("%s/status", directory);
    SCOPED(buffer) status = {0};

    if (!file_read(path, STATUS_LIMIT, &status))
        return errno == ENOENT || errno == ESRCH
                   ? fail(err, ERROR_USAGE, "there is no process %s", pid)
                   : fail(err, ERROR_UNAVAILABLE, "cannot read the state of process %s: %s", pid,
                          strerror(errno));

    OWNED_MEMORY char *name = text_field(buffer_text(&status), "Name");
    OWNED_MEMORY char *threads = text_field(buffer_text(&status), "Threads");
    *process = (struct process){.pid = strtol(pid, NULL, 10), .name = text_printable(name ?: "")};
    if (threads && !text_equal(threads, "1"))
        add_threads(machine, directory, process);
    if (!process->threads)
        add_thread(machine, buffer_text(&status), process);
    process->stibp =
        machine_runs(machine, "stibp") || (process->controls[CONTROL_IB].cause &&
                                           strlist_has(&machine->conditional_mechanisms, "stibp"));
    /* If a task controls only IBPB, its status line does not show that STIBP is on globally. */
    if (process->stibp && !process->controls[CONTROL_IB].cause)
        process->controls[CONTROL_IB].cause = &by_kernel;
    return true;
}

void process_clear(struct process *process)
{
    free(process->name);
    for (size_t i = 0; i < CONTROL_COUNT; i++)
        free(process->controls[i].raw);
    *process = (struct process){0};
}

static int compare_ids(const void *left, const void *right)
{
    long first = ((const struct process *)left)->pid;
    long second = ((const struct process *)right)->pid;

    return (first > second) - (first < second);
}

void processes_find_protected(const struct machine *machine, struct processes *found)
{
    OWNED_MEMORY char *proc = machine_path("/proc");
    SCOPED(strlist) directories = {0};

    file_glob_in(proc, "[0-9]*", &directories);
    for (size_t i = 0; i < directories.count; i++) {
        struct process process;
        struct error err = {0};

        if (!process_read(machine, file_base_name(directories.items[i]), &process, &err)) {
            found->unreadable += err.kind == ERROR_UNAVAILABLE;
            continue;
        }
        found->examined++;
        found->silent += !process.controls[CONTROL_SSBD].raw || !process.controls[CONTROL_IB].raw;
        if (process.controls[CONTROL_SSBD].cause || process.controls[CONTROL_IB].cause)
            *APPEND(found->items, found->count) = process;
        else
            process_clear(&process);
    }
    if (found->count)
        qsort(found->items, found->count, sizeof(struct process), compare_ids);
}

void processes_clear(struct processes *processes)
{
    for (size_t i = 0; i < processes->count; i++)
        process_clear(&processes->items[i]);
    free(processes->items);
    *processes = (struct processes){0};
}
