#include "agent/guest_init.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define DEVICE_WAIT_NS (10 * NS_PER_S)
#define MODULE_LIMIT ((size_t)256 << 20)
/* The kernel's default ceiling on open files, which a host may have raised. */
#define MOST_FILES ((rlim_t)1 << 20)
#define SIGNATURE_END "~Module signature appended~\n"

struct mount {
    const char *source;
    const char *target;
    const char *type;
    const char *options;
    unsigned long flags;
};

static const struct mount share_9p = {GUEST_SHARE_TAG, "/share", "9p",
                                      "trans=virtio,version=9p2000.L,msize=512000,cache=loose",
                                      MS_RDONLY};
static const struct mount share_virtiofs = {GUEST_SHARE_TAG, "/share", "virtiofs", NULL, MS_RDONLY};
static const struct mount layer = {"tmpfs", "/layer", "tmpfs", "size=75%", 0};

static const struct mount root = {
    "overlay", "/new", "overlay",
    "lowerdir=/share,upperdir=/layer/upper,workdir=/layer/work,redirect_dir=on", 0};

static const struct mount kernel_trees[] = {
    {"proc", "/proc", "proc", NULL, 0},
    {"sysfs", "/sys", "sysfs", NULL, 0},
    {"devtmpfs", "/dev", "devtmpfs", NULL, 0},
    {"tmpfs", "/dev/shm", "tmpfs", NULL, 0},
    {"devpts", "/dev/pts", "devpts", "ptmxmode=666", 0},
};

static const char *const device_links[][2] = {
    {"/proc/self/fd", "/dev/fd"},
    {"/proc/self/fd/0", "/dev/stdin"},
    {"/proc/self/fd/1", "/dev/stdout"},
    {"/proc/self/fd/2", "/dev/stderr"},
};

static bool cannot(struct error *err, const char *action, const char *object)
{
    return fail(err, ERROR_FAILED, "cannot %s %s: %s", action, object, strerror(errno));
}

static bool mount_all(const struct mount *mounts, size_t count, struct error *err)
{
    for (const struct mount *next = mounts; next < mounts + count; next++) {
        mkdir(next->target, 0755);
        if (mount(next->source, next->target, next->type, next->flags, next->options) < 0)
            return fail(err, ERROR_FAILED, "cannot mount %s on %s: %s", next->type, next->target,
                        strerror(errno));
    }
    return true;
}

/*
 * Checking a module's signature and its type information takes an emulated CPU longer than loading
 * it. So it is offered without either first, and whole to a kernel that insists.
 */
static bool load_module(const char *path)
{
    static const char types[] = "\0.BTF";
    SCOPED(buffer) bytes = {0};

    if (file_read(path, MODULE_LIMIT, &bytes) && bytes.length) {
        const char *end = bytes.data + bytes.length;
        bool is_signed = bytes.length > strlen(SIGNATURE_END) &&
                         text_equal(end - strlen(SIGNATURE_END), SIGNATURE_END);

        for (char *at = bytes.data; (at = memmem(at, (size_t)(end - at), types, sizeof(types)));
             at++)
            at[1] = '_';
        if (syscall(SYS_init_module, bytes.data, bytes.length - is_signed, "") == 0)
            return true;
    }

    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && (syscall(SYS_finit_module, fd, "", 0) == 0 || errno == EEXIST);
}

/* Their names sort in the order of their dependencies. */
static bool load_modules(struct error *err)
{
    SCOPED(strlist) paths = {0};

    file_glob(GUEST_MODULES_PATH "/*", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (!load_module(paths.items[i]))
            return cannot(err, "load", paths.items[i]);
        unlink(paths.items[i]);
    }
    return true;
}

/* On a busy host a request mostly waits to be scheduled, so the fastest one would mislead. */
static int64_t time_share_request(void)
{
    enum {
        REQUESTS = 32
    };
    int64_t fastest_ns = INT64_MAX;
    int64_t half_mean_ns = 0;
    struct statfs answer;

    statfs("/share", &answer);
    for (int i = 0; i < REQUESTS; i++) {
        int64_t start_ns = clock_now_ns();

        statfs("/share", &answer);
        int64_t took_ns = clock_now_ns() - start_ns;
        fastest_ns = took_ns < fastest_ns ? took_ns : fastest_ns;
        half_mean_ns += took_ns / REQUESTS / 2;
    }
    return fastest_ns > half_mean_ns ? fastest_ns : half_mean_ns;
}

static bool enter_host_tree(enum share share, struct hello *hello, struct error *err)
{
    if (share != SHARE_9P && share != SHARE_VIRTIOFS)
        return true;
    if (!mount_all(share == SHARE_9P ? &share_9p : &share_virtiofs, 1, err) ||
        !mount_all(&layer, 1, err))
        return false;
    hello->share_request_ns = time_share_request();
    if (mkdir("/layer/upper", 0755) < 0 || mkdir("/layer/work", 0755) < 0)
        return cannot(err, "fill", "/layer");
    if (!mount_all(&root, 1, err))
        return false;
    if (chdir(root.target) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0)
        return cannot(err, "enter", "the host's tree");
    return true;
}

static bool mount_kernel_trees(struct error *err)
{
    if (!mount_all(kernel_trees, COUNT(kernel_trees), err))
        return false;
    for (size_t i = 0; i < COUNT(device_links); i++)
        if (symlink(device_links[i][0], device_links[i][1]) < 0)
            return cannot(err, "link", device_links[i][1]);
    return true;
}

/* Drivers announce their devices a moment after they are loaded. */
static char *await_device(const char *pattern, struct error *err)
{
    SCOPED(strlist) paths = {0};

    for (int64_t end_ns = clock_now_ns() + DEVICE_WAIT_NS; clock_now_ns() < end_ns;) {
        file_glob(pattern, &paths);
        if (paths.count)
            return xstrdup(paths.items[0]);
        usleep(2000);
    }
    error_set(err, ERROR_FAILED,
              "the device %s did not appear: the kernel may lack its virtio driver", pattern);
    return NULL;
}

/* The host orders the requests anyway. A kernel that refuses is only slower. */
static void skip_io_scheduler(const char *device)
{
    OWNED_MEMORY char *path = xformat("/sys/block/%s/queue/scheduler", file_base_name(device));
    OWNED_FD int fd = open(path, O_WRONLY | O_CLOEXEC);

    if (fd >= 0)
        file_write_all(fd, "none", strlen("none"));
}

static bool mount_stages(const struct guest_setup *setup, struct error *err)
{
    for (size_t i = 0; i < setup->stages.count; i++) {
        const char *target = setup->stages.items[i];
        OWNED_MEMORY char *name = xformat("/dev/vd%c", (int)('a' + i));
        OWNED_MEMORY char *device = await_device(name, err);
        OWNED_MEMORY char *stray = xformat("%s/lost+found", target);
        mode_t mode;

        if (!device)
            return false;
        skip_io_scheduler(device);
        file_make_directories(target, 0755);
        if (!mount_all(&(struct mount){device, target, "ext4", "noinit_itable", 0}, 1, err))
            return false;
        /* mke2fs makes the top directory its own way. */
        memcpy(&mode, setup->stage_modes.data + i * sizeof(mode), sizeof(mode));
        rmdir(stray);
        if (chmod(target, mode) < 0)
            return cannot(err, "set the mode of", target);
    }
    return true;
}

static bool keep_boot_log(struct error *err)
{
    OWNED_MEMORY char *log = xcalloc(KERNEL_LOG_BYTES + 1, 1);
    OWNED_FD int fd = open(GUEST_LOG_PATH, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

    klogctl(KERNEL_LOG_READ_ALL, log, KERNEL_LOG_BYTES);
    for (const char *const *sign = LIST("detected: Kernel page", "Enabled attack vectors",
                                        "Unknown kernel command", "Spectre V2 : ");
         *sign; sign++)
        for (const char *line = strstr(log, *sign); line; line = strstr(line + 1, *sign))
            if (!file_write_all(fd, line, strcspn(line, "\n") + 1))
                return cannot(err, "write", GUEST_LOG_PATH);
    return true;
}

/* For counting and sampling. Nothing is inheritable, so exec drops them for every workload. */
static bool keep_rights_to_observe(struct error *err)
{
    static const unsigned rights[] = {CAP_BPF,       CAP_PERFMON,   CAP_SYSLOG,
                                      CAP_SYS_RAWIO, CAP_SYS_ADMIN, CAP_SYS_PTRACE};
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    if (syscall(SYS_capget, &header, sets) < 0)
        return cannot(err, "read", "the agent's capabilities");
    for (size_t i = 0; i < COUNT(rights); i++) {
        struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(rights[i])];

        set->effective |= set->permitted & CAP_TO_MASK(rights[i]);
    }
    return (syscall(SYS_capset, &header, sets) == 0 && prctl(PR_SET_DUMPABLE, 1L) == 0) ||
           cannot(err, "keep", "the agent's capabilities");
}

/* Root stays the agent's saved user, for --drop-caches. exec clears that. */
static bool become_user(const struct guest_setup *setup, struct error *err)
{
    uid_t uid = (uid_t)setup->how.uid;
    struct rlimit files = {MIN(setup->how.open_files.rlim_cur, MOST_FILES),
                           MIN(setup->how.open_files.rlim_max, MOST_FILES)};

    umask((mode_t)setup->how.umask);
    if (setup->host_name && sethostname(setup->host_name, strlen(setup->host_name)) < 0)
        return cannot(err, "set", "the host name");
    if (setrlimit(RLIMIT_NOFILE, &files) < 0 ||
        setrlimit(RLIMIT_STACK, &setup->how.stack_bytes) < 0)
        return cannot(err, "set", "the user's limits");
    if (setgroups(setup->groups.length / sizeof(gid_t), (const void *)setup->groups.data) < 0 ||
        setgid((gid_t)setup->how.gid) < 0 || setresuid(uid, uid, 0) < 0)
        return cannot(err, "become", "the user");
    return keep_rights_to_observe(err);
}

static bool read_setup(struct guest_setup *setup, struct error *err)
{
    SCOPED(buffer) message = {0};
    size_t length;

    if (getpid() != 1 || !file_read(GUEST_SETUP_PATH, WIRE_LARGEST, &message) ||
        wire_measure(&message, &length) != WIRE_WHOLE || wire_type(&message) != MESSAGE_GUEST)
        return fail(err, ERROR_USAGE, "this is not the first process of a spectax guest");
    guest_setup_decode(&message, setup);
    return true;
}

/* The driver creates the device's file a moment before it can find the port behind it. */
static int open_port(const char *path)
{
    for (int64_t end_ns = clock_now_ns() + DEVICE_WAIT_NS;; usleep(2000)) {
        int fd = open(path, O_RDWR | O_CLOEXEC);

        if (fd >= 0 || errno != ENXIO || clock_now_ns() > end_ns)
            return fd;
    }
}

int guest_init(struct hello *hello, struct error *err)
{
    SCOPED(guest_setup) setup = {0};

    if (!read_setup(&setup, err) || !load_modules(err) ||
        !enter_host_tree((enum share)setup.how.share, hello, err) || !mount_kernel_trees(err) ||
        !keep_boot_log(err) || !mount_stages(&setup, err) ||
        !guest_network_raise(setup.how.network, err))
        return -1;

    OWNED_MEMORY char *port = await_device("/dev/vport*p1", err);
    if (!port)
        return -1;
    int link = open_port(port);
    if (link < 0)
        cannot(err, "open", port);
    else if (!become_user(&setup, err))
        file_close(&link);
    return link;
}
