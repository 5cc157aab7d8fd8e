#include "venue/kernel_log.h"

#include "agent/guest_init.h"
#include "base/text.h"
#include "platform/process.h"

#define KPTI_LINE "detected: Kernel page table isolation (KPTI)"

void kernel_log_add_own(struct snapshot *snapshot)
{
    OWNED_MEMORY char *root = machine_path("");
    OWNED_MEMORY char *log =
        *root ? machine_read(KERNEL_LOG_PATH) : xcalloc(KERNEL_LOG_BYTES + 1, 1);

    if (!*root)
        platform_read_kernel_log(log, KERNEL_LOG_BYTES);
    snapshot_add(snapshot, KERNEL_LOG_PATH, log);
}

char *kernel_log_after(const struct snapshot *snapshot, const char *start, const char *ends)
{
    const char *line = strstr(snapshot_get(snapshot, KERNEL_LOG_PATH), start);

    return line ? xmemdup(line + strlen(start), strcspn(line + strlen(start), ends)) : NULL;
}

void kernel_log_describe(const struct snapshot *snapshot, struct machine *machine)
{
    machine_describe(snapshot, machine);
    /* An immune arm64 core says "Not affected" while KPTI runs, and has no flag for it. */
    if (!strstr(snapshot_get(snapshot, KERNEL_LOG_PATH), KPTI_LINE) || machine_runs(machine, "pti"))
        return;

    SCOPED(strlist) others = machine->mechanisms;
    machine->mechanisms = (struct strlist){0};
    strlist_add(&machine->mechanisms, "pti");
    strlist_add_all(&machine->mechanisms, strlist_view(&others));
}
