#include "venue/guest/qemu.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

/* The agent sends a heartbeat during a sample. */
#define RUNNING_WAIT_S (12 * HEARTBEAT_S)

/* panic=-1 with -no-reboot turns a panic into QEMU's exit. The rest speeds up the boot. */
#define BOOT_LINE \
    "panic=-1 cryptomgr.notests initcall_blacklist=" \
    "init_blk_tracer,crypto_kdf108_init,slab_sysfs_init,i8042_init,powercap_init"

static void add_option(struct strlist *argv, const char *name, char *value)
{
    strlist_add(argv, name);
    strlist_adopt(argv, value);
}

static void add_machine(const struct qemu_setup *setup, struct strlist *argv)
{
    const struct target *target = setup->kernel->target;

    strlist_add_all(argv,
                    LIST(target->qemu, "-nodefaults", "-no-user-config", "-no-reboot", "-display",
                         "none", "-serial", "stdio", "-name", "spectax,debug-threads=on",
                         "-machine", target->machine, "-accel",
                         plan_accel_names[setup->plan->guest.accel], "-cpu", setup->cpu->option));
    add_option(argv, "-m", xformat("%zuM", setup->memory_mib));
    add_option(argv, "-smp",
               xformat("%zu,sockets=1,threads=%d", setup->vcpus, 1 + setup->boot->siblings));
    add_option(argv, "-kernel", xformat("/proc/self/fd/%d", setup->kernel->image_fd));
    add_option(argv, "-initrd", xformat("/proc/self/fd/%d", setup->kernel->initramfs_fd));
    add_option(argv, "-append",
               xformat("%s %s " BOOT_LINE " %s %s -- guest", target->boot_line,
                       setup->verbose ? target->early_console : "quiet", setup->cpu->boot_words,
                       boot_words_on(setup->boot, target->arch)));
}

static void add_devices(const struct qemu_setup *setup, int link, int share, struct strlist *argv)
{
    if (setup->share == SHARE_9P)
        add_option(argv, "-virtfs",
                   xstrdup("local,path=/,mount_tag=" GUEST_SHARE_TAG
                           ",security_model=none,readonly=on,multidevs=remap"));
    if (setup->share == SHARE_VIRTIOFS) {
        add_option(argv, "-chardev", xformat("socket,id=share,fd=%d", share));
        add_option(argv, "-device",
                   xstrdup("vhost-user-fs-pci,chardev=share,tag=" GUEST_SHARE_TAG));
        add_option(argv, "-object",
                   xformat("memory-backend-memfd,id=memory,size=%zuM,share=on", setup->memory_mib));
        strlist_add_all(argv, LIST("-machine", "memory-backend=memory"));
    }
    add_option(argv, "-chardev", xformat("socket,id=link,fd=%d", link));
    strlist_add_all(argv, LIST("-device", "virtio-serial-pci,max_ports=2", "-device",
                               "virtserialport,chardev=link,nr=1"));
    for (size_t i = 0; i < setup->stages->count; i++)
        add_option(argv, "-drive",
                   xformat("file=/proc/self/fd/%d,format=raw,if=virtio,snapshot=on",
                           setup->stages->items[i].disk));
    if (setup->plan->guest.network)
        strlist_add_all(argv, LIST("-netdev", "user,id=network", "-device",
                                   "virtio-net-pci,netdev=network,romfile="));
}

static pid_t start(struct qemu *qemu, const struct qemu_setup *setup, int link, int monitor,
                   struct error *err)
{
    OWNED_MEMORY char *path = target_find_qemu(setup->kernel->target, err);
    bool needs_daemon = path && setup->share == SHARE_VIRTIOFS;
    OWNED_FD int share = needs_daemon ? virtiofs_start(qemu->console, &qemu->virtiofsd, err) : -1;
    SCOPED(strlist) argv = {0};
    int kept[5 + MOST_DISKS] = {link, monitor, setup->kernel->image_fd,
                                setup->kernel->initramfs_fd};
    size_t kept_count = 4;

    if (!path || (needs_daemon && share < 0))
        return -1;
    if (needs_daemon)
        kept[kept_count++] = share;
    for (size_t i = 0; i < setup->stages->count; i++)
        kept[kept_count++] = setup->stages->items[i].disk;
    add_machine(setup, &argv);
    add_devices(setup, link, share, &argv);
    add_option(&argv, "-chardev", xformat("socket,id=monitor,fd=%d", monitor));
    strlist_add_all(&argv, LIST("-qmp", "chardev:monitor"));
    return child_start(
        &(struct child){
            .argv = strlist_view(&argv),
            .path = path,
            .cpus = setup->plan->cpus,
            .stdio = {-1, qemu->console, qemu->console},
            .kept_fds = kept,
            .kept_count = kept_count,
        },
        err);
}

/* Time in which a busy host kept QEMU waiting does not count towards the timeout. */
static bool await_agent(struct qemu *qemu, int wait_s, struct error *err)
{
    for (int polls = 0; fmax(polls - vcpus_waited_s(qemu->pid), polls / 20.0) < wait_s; polls++) {
        struct pollfd watched[] = {{qemu->link.fd, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};

        poll(watched, COUNT(watched), 1000);
        if (!interrupt_check(err))
            return false;
        if (watched[0].revents)
            return true;
        /* An early panic, or one under the user's own panic=, leaves QEMU running. */
        if (serial_shows_panic(qemu->console)) {
            qemu->link.closed = true;
            return false;
        }
        qemu->link.progress->tick();
    }
    qemu->link.fell_silent = true;
    return fail(err, ERROR_FAILED, "there was no response for %d s", wait_s);
}

static void release(struct qemu *qemu)
{
    if (qemu->virtiofsd)
        child_kill(qemu->virtiofsd);
    link_close(&qemu->link);
    file_close(&qemu->console);
    file_close(&qemu->monitor);
    *qemu = (struct qemu){0};
}

bool qemu_boot(struct qemu *qemu, const struct qemu_setup *setup, const struct progress *progress,
               struct error *err)
{
    qemu->console = file_in_memory("console", NULL, 0);
    if (qemu->console < 0)
        return fail(err, ERROR_FAILED, "cannot make a file in memory: %s", strerror(errno));

    int far_end = link_open(&qemu->link, progress, RUNNING_WAIT_S, err);
    int monitor[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, monitor) < 0)
        error_set(err, ERROR_FAILED, "cannot make a socket: %s", strerror(errno));
    qemu->monitor = monitor[0];

    pid_t pid = far_end < 0 || monitor[1] < 0 ? -1 : start(qemu, setup, far_end, monitor[1], err);
    file_close(&far_end);
    file_close(&monitor[1]);
    if (pid < 0) {
        release(qemu);
        return false;
    }
    qemu->pid = pid;
    if (!await_agent(qemu, setup->boot_wait_s, err) ||
        !link_await_hello(&qemu->link, &qemu->hello, err))
        return qemu_explain(qemu, err);
    /* Under KVM, a level that needs siblings gets real ones only on the host's. */
    if (setup->plan->cpus || (setup->boot->siblings && !setup->plan->guest.siblings &&
                              setup->plan->guest.accel == ACCEL_KVM))
        vcpus_pin(pid, setup->vcpus);
    qemu->lone_vcpu = setup->vcpus == 1 ? vcpus_find_thread(pid, 0) : 0;
    return true;
}

bool qemu_was_silent(const struct qemu *qemu)
{
    return qemu->link.fell_silent || (qemu->link.closed && serial_is_blank(qemu->console));
}

bool qemu_explain(const struct qemu *qemu, struct error *err)
{
    return (qemu->link.closed || qemu->link.fell_silent) &&
           serial_explain(qemu->console, qemu->link.fell_silent, err);
}

void qemu_kill(struct qemu *qemu)
{
    if (!qemu->pid)
        return;
    child_kill(qemu->pid);
    release(qemu);
}
