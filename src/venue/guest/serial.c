/* What a guest's console, and QEMU itself, have printed. */
#include <unistd.h>

#include "agent/protocol.h"
#include "base/text.h"
#include "venue/guest/qemu.h"

#define END_BYTES 32768
#define PANIC "Kernel panic"

static bool shows_any(const char *text, const char *const *signs)
{
    while (*signs && !strstr(text, *signs))
        signs++;
    return *signs;
}

/* The console's end, without QEMU's notes on CPU features and the kernel's late ones on clocks. */
static char *read_end(int console)
{
    char bytes[END_BYTES];
    off_t size = lseek(console, 0, SEEK_END);
    ssize_t got = pread(console, bytes, sizeof(bytes), size > END_BYTES ? size - END_BYTES : 0);
    OWNED_MEMORY char *text = text_plain(bytes, got > 0 ? (size_t)got : 0);
    SCOPED(strlist) lines = {0};
    struct buffer kept = {0};

    strlist_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (!shows_any(lines.items[i], LIST("support requested feature",
                                            "forcing on unavailable feature", "clocksource")))
            buffer_format(&kept, "%s\n", lines.items[i]);
    return buffer_take(&kept);
}

bool serial_is_blank(int console)
{
    OWNED_MEMORY char *end = read_end(console);

    return !*end;
}

bool serial_shows_panic(int console)
{
    OWNED_MEMORY char *end = read_end(console);
    const char *panic = strstr(end, PANIC);

    return panic && strchr(panic, '\n');
}

bool serial_explain(int console, bool hangs, struct error *err)
{
    OWNED_MEMORY char *end = read_end(console);
    const char *given_up = strstr(end, GUEST_FAILURE_MARK);
    /* A panic's register dump would push its cause out of view. */
    const char *cause = given_up ?: strstr(end, PANIC);

    error_add_output(err, end, cause ? (size_t)(cause - end) + strcspn(cause, "\n") : strlen(end));
    cpu_model_explain(end, err);
    if (err->kind == ERROR_USAGE)
        return false;
    if (strstr(end, "cannot set up guest memory")) {
        error_hint(err, "give a smaller --guest-memory");
        return fail(err, ERROR_FAILED, "this machine has too little memory for the guest");
    }
    if (shows_any(end, LIST("Out of memory", "deadlocked on memory", "Failed to allocate",
                            "Cannot allocate memory", "initrd is too large", "unpacking failed",
                            "too large to fit in RAM"))) {
        error_hint(err, "give a larger --guest-memory");
        return fail(err, ERROR_FAILED, "the guest has too little memory");
    }
    if (hangs)
        return fail_within(err, "the guest hangs");
    return fail(err, ERROR_FAILED, "%s",
                given_up ? "the guest could not be set up"
                : cause  ? "the guest's kernel panicked"
                         : "QEMU has ended");
}
