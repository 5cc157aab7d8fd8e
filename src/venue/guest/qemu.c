#include "venue/guest/qemu.h"

#include <errno.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

#define PROGRAM "qemu-system-x86_64"
#define PACKAGE "qemu-system-x86"
#define MEMORY "2G"
#define CONSOLE_END_BYTES 16384

/*
 * panic=-1 with -no-reboot turns a panic into QEMU's exit. The crypto self-tests only take time, as
 * does ACPI's routing of interrupt lines that virtio never uses.
 * The two timer checks misfire when the host is busy, and would leave one boot a slower clock.
 */
#define BOOT_LINE \
    "console=ttyS0 quiet panic=-1 cryptomgr.notests pci=noacpi tsc=reliable no_timer_check"

bool qemu_check_installed(struct error *err)
{
    OWNED_MEMORY char *path = child_find_tool(PROGRAM, PACKAGE, err);

    return path || fail_within(err, "--guest needs QEMU");
}

static void add_option(struct strlist *argv, const char *name, char *value)
{
    strlist_add(argv, name);
    strlist_adopt(argv, value);
}

static void list_arguments(const struct qemu_setup *setup, int far_end, struct strlist *argv)
{
    strlist_add_all(argv, LIST(PROGRAM, "-nodefaults", "-no-user-config", "-no-reboot", "-display",
                               "none", "-serial", "stdio", "-m", MEMORY, "-accel",
                               plan_accel_names[setup->accel], "-cpu", setup->cpu));
    add_option(argv, "-kernel", xformat("/proc/self/fd/%d", setup->kernel));
    add_option(argv, "-initrd", xformat("/proc/self/fd/%d", setup->initramfs));
    add_option(argv, "-append", xformat(BOOT_LINE " %s -- guest", setup->boot_words));
    add_option(argv, "-virtfs",
               xstrdup("local,path=/,mount_tag=" GUEST_SHARE_TAG
                       ",security_model=none,readonly=on,multidevs=remap"));
    add_option(argv, "-chardev", xformat("socket,id=link,fd=%d", far_end));
    strlist_add_all(argv, LIST("-device", "virtio-serial-pci,max_ports=2", "-device",
                               "virtserialport,chardev=link,nr=1"));
    for (size_t i = 0; i < setup->stages->count; i++)
        add_option(argv, "-drive",
                   xformat("file=/proc/self/fd/%d,format=raw,if=virtio,snapshot=on",
                           setup->stages->items[i].disk));
}

static pid_t start(const struct qemu_setup *setup, int far_end, int console, struct error *err)
{
    OWNED_MEMORY char *path = child_find_tool(PROGRAM, PACKAGE, err);
    SCOPED(strlist) argv = {0};
    int kept[3 + MOST_DISKS] = {far_end, setup->kernel, setup->initramfs};

    for (size_t i = 0; i < setup->stages->count; i++)
        kept[3 + i] = setup->stages->items[i].disk;
    list_arguments(setup, far_end, &argv);

    struct child child = {
        .argv = strlist_view(&argv),
        .path = path,
        .cpus = setup->host_cpus,
        .stdio = {-1, console, console},
        .kept_fds = kept,
        .kept_count = 3 + setup->stages->count,
    };
    return path ? child_start(&child, err) : -1;
}

bool qemu_boot(struct qemu *qemu, const struct qemu_setup *setup, const struct observer *observer,
               struct error *err)
{
    qemu->console = file_in_memory("console", NULL, 0);
    if (qemu->console < 0)
        return fail(err, ERROR_FAILED, "cannot make a file in memory: %s", strerror(errno));

    int far_end = link_open(&qemu->link, observer, setup->patience_s, err);
    pid_t pid = far_end < 0 ? -1 : start(setup, far_end, qemu->console, err);
    file_close(&far_end);
    if (pid < 0) {
        link_close(&qemu->link);
        file_close(&qemu->console);
        return false;
    }
    qemu->pid = pid;
    return link_await_hello(&qemu->link, &qemu->hello, err) || qemu_explain(qemu, err);
}

/* The console's end, without QEMU's list of CPU features that it cannot emulate. */
static char *read_console(int console)
{
    char bytes[CONSOLE_END_BYTES];
    off_t size = lseek(console, 0, SEEK_END);
    ssize_t got = pread(console, bytes, sizeof(bytes),
                        size > CONSOLE_END_BYTES ? size - CONSOLE_END_BYTES : 0);
    OWNED_MEMORY char *text = text_plain(bytes, got > 0 ? (size_t)got : 0);
    SCOPED(strlist) lines = {0};
    struct buffer kept = {0};

    strlist_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (!strstr(lines.items[i], "support requested feature"))
            buffer_format(&kept, "%s\n", lines.items[i]);
    return buffer_take(&kept);
}

bool qemu_explain(const struct qemu *qemu, struct error *err)
{
    if (!qemu->link.closed && !qemu->link.fell_silent)
        return false;

    OWNED_MEMORY char *console = read_console(qemu->console);
    const char *given_up = strstr(console, GUEST_FAILURE_MARK);
    /* A panic's register dump would push its cause out of view. */
    const char *cause = given_up ?: strstr(console, "Kernel panic");
    size_t length = cause ? (size_t)(cause - console) + strcspn(cause, "\n") : strlen(console);

    error_add_output(err, console, length);
    if (strstr(console, "unable to find CPU model")) {
        error_hint(err, "'" PROGRAM " -cpu help' lists them");
        return fail(err, ERROR_USAGE, "--guest-cpu: QEMU has no such model");
    }
    if (qemu->link.fell_silent)
        return fail_within(err, "the guest hangs");
    return fail(err, ERROR_FAILED, "%s",
                given_up ? "the guest could not be set up"
                : cause  ? "the guest's kernel panicked"
                         : "QEMU has ended");
}

void qemu_kill(struct qemu *qemu)
{
    if (!qemu->pid)
        return;
    child_kill(qemu->pid);
    link_close(&qemu->link);
    file_close(&qemu->console);
    qemu->pid = 0;
}
