/* Operations on paths, directories, files and devices. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "measure.h"

static int fds[TIMES];
static char names[TIMES][32];
static char other_names[TIMES][32];

static void measure_lookups(const char *path)
{
    struct stat status;
    struct statx extended;

    MEASURE(path, fds[i] = open(path, O_RDONLY));
    MEASURE(path, syscall(SYS_fstat, fds[i], &status));
    MEASURE(path, close(fds[i]));
    MEASURE(path, syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0));
    MEASURE(path, syscall(SYS_stat, path, &status));
    MEASURE(path, syscall(SYS_lstat, path, &status));
    MEASURE(path, statx(AT_FDCWD, path, 0, STATX_BASIC_STATS, &extended));
    MEASURE(path, access(path, R_OK));
    MEASURE(path, syscall(SYS_faccessat, AT_FDCWD, path, R_OK));
    MEASURE(path, syscall(SYS_faccessat2, AT_FDCWD, path, R_OK, AT_EACCESS));
    MEASURE(path, FAILS(readlink(path, payload, KIB), EINVAL));
    MEASURE(path, FAILS(readlinkat(AT_FDCWD, path, payload, KIB), EINVAL));
}

static void measure_paths(void)
{
    const char *path = "/var/lib/data/file";
    const char *missing = "/var/lib/data/missing";
    struct stat status;
    struct statfs system;

    MUST(chdir("/var/lib/data"));
    measure_lookups("file");
    measure_lookups(path);
    measure_lookups("/var/lib/data/a/b/file");
    MEASURE(missing, FAILS(open(missing, O_RDONLY), ENOENT));
    MEASURE(missing, FAILS(stat(missing, &status), ENOENT));
    MEASURE(path, fds[i] = (int)syscall(SYS_open, path, O_RDONLY));
    MEASURE(path, syscall(SYS_newfstatat, fds[i], "", &status, AT_EMPTY_PATH));
    MEASURE(path, fstatfs(fds[i], &system));
    MEASURE(path, lseek(fds[i], 0, SEEK_END));
    MEASURE(path, fcntl(fds[i], F_GETFL));
    MEASURE(path, fcntl(fds[i], F_SETFD, FD_CLOEXEC));
    MEASURE(path, fcntl(fds[i], F_SETFL, O_NONBLOCK));
    MEASURE(path, FAILS(ioctl(fds[i], TCGETS, payload), ENOTTY));
    MEASURE(path, flock(fds[0], i % 2 ? LOCK_UN : LOCK_EX));
    MEASURE(path, syscall(SYS_fadvise64, fds[i], 0L, 0L, POSIX_FADV_SEQUENTIAL));
    MEASURE(path, fchmod(fds[i], 0644));
    MEASURE(path, fchown(fds[i], 0, 0));
    MEASURE(path, futimens(fds[i], NULL));
    MEASURE(path, FAILS(fgetxattr(fds[i], "user.none", payload, KIB), ENODATA));
    MEASURE(path, dup2(fds[0], fds[1]));
    MEASURE(path, dup3(fds[0], fds[1], O_CLOEXEC));
    MEASURE(path, close(fds[i]));
    MEASURE(path, statfs(path, &system));
    MEASURE(path, chmod(path, 0644));
    MEASURE(path, fchmodat(AT_FDCWD, path, 0644, 0));
    MEASURE(path, chown(path, 0, 0));
    MEASURE(path, fchownat(AT_FDCWD, path, 0, 0, 0));
    MEASURE(path, FAILS(getxattr(path, "user.none", payload, KIB), ENODATA));
    MEASURE(path, FAILS(lgetxattr(path, "user.none", payload, KIB), ENODATA));
    MEASURE(path, llistxattr(path, payload, KIB));
    MEASURE("directory", syscall(SYS_getcwd, payload, KIB));
    MEASURE("directory", chdir("/var/lib/data"));

    int fd = MUST_FD(open(".", O_RDONLY));
    MEASURE("directory", fchdir(fd));
    MEASURE("directory", fds[i] = dup(fd));
    MEASURE("duplicate", close(fds[i]));
    close(fd);
}

static long list_directory(const char *path)
{
    int fd = MUST_FD(open(path, O_RDONLY | O_DIRECTORY));

    while (MUST(syscall(SYS_getdents64, fd, payload, 32 * KIB)))
        ;
    return close(fd);
}

static void measure_directories(const char *top)
{
    MUST(chdir(top));
    MUST(mkdir("list", 0755));
    for (int i = 0; i < TIMES; i++) {
        snprintf(names[i], sizeof(names[i]), "list/name-%d", i);
        snprintf(other_names[i], sizeof(other_names[i]), "list/other-name-%d", i);
    }
    for (int i = 0; i < TIMES; i++) {
        if (i == 4 || i == 16 || i == 64) {
            char subject[64];

            snprintf(subject, sizeof(subject), "%s, %d entries", top, i);
            measure_begin();
            for (int time = 0; time < 16; time++)
                MUST(list_directory("list"));
            measure_end(subject, "list_directory()", 16);
        }
        close(MUST_FD(creat(names[i], 0644)));
    }
    MEASURE(top, rename(names[i], other_names[i]));
    MEASURE(top, renameat(AT_FDCWD, other_names[i], AT_FDCWD, names[i]));
    MEASURE(top, renameat2(AT_FDCWD, names[i], AT_FDCWD, other_names[i], RENAME_NOREPLACE));
    MEASURE(top, link(other_names[i], names[i]));
    for (int i = 0; i < TIMES; i++)
        MUST(unlink(names[i]));
    MEASURE(top, unlink(other_names[i]));
    MEASURE(top, close(MUST_FD(open(names[i], O_WRONLY | O_CREAT, 0644))));
    MEASURE(top, unlinkat(AT_FDCWD, names[i], 0));
    MEASURE(top, symlink("target", names[i]));
    for (int i = 0; i < TIMES; i++)
        MUST(unlink(names[i]));
    MEASURE_TIMES(32, top, mkdir(names[i], 0755));
    MEASURE_TIMES(32, top, rmdir(names[i]));
    MUST(rmdir("list"));
}

static void measure_contents(const char *path, size_t size)
{
    int fd = MUST_FD(open(path, O_RDWR | O_CREAT | O_EXCL, 0644));
    int times = size > 16 * KIB ? 16 : TIMES;
    struct iovec halves[] = {{payload, size / 2}, {payload, size / 2}};
    char subject[64];

    snprintf(subject, sizeof(subject), "%s, %zu bytes", path, size);
    MEASURE_TIMES(times, subject, write(fd, payload, size));
    MUST(lseek(fd, 0, SEEK_SET));
    MEASURE_TIMES(times, subject, read(fd, payload, size));
    MEASURE_TIMES(times, subject, pread(fd, payload, size, i * (off_t)size));
    MEASURE_TIMES(times, subject, pwrite(fd, payload, size, i * (off_t)size));
    MEASURE_TIMES(times, subject, preadv(fd, halves, 2, i * (off_t)size));
    MEASURE_TIMES(times, subject, pwritev(fd, halves, 2, i * (off_t)size));
    if (size == PAGE) {
        MEASURE(subject, ftruncate(fd, (TIMES - 1 - i) * (off_t)size));
        MEASURE(subject, fallocate(fd, 0, i * (off_t)size, (off_t)size));
    }
    close(fd);
    MUST(unlink(path));
}

static void measure_disk(void)
{
    int fd = MUST_FD(open("/var/disk", O_RDWR | O_CREAT | O_EXCL, 0644));
    char *aligned = payload + (PAGE - (size_t)payload % PAGE);

    MUST(write(fd, payload, sizeof(payload)));
    MUST(syncfs(fd));

    int direct = MUST_FD(open("/var/disk", O_RDWR | O_DIRECT));
    pid_t spinner = spinner_start();
    MEASURE_TIMES(16, "disk", MUST(pwrite(fd, payload, PAGE, i * (off_t)PAGE)) + fdatasync(fd));
    MEASURE_TIMES(16, "disk", MUST(write(fd, payload, PAGE)) + fsync(fd));
    MUST(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
    MEASURE_TIMES(16, "disk", pread(direct, aligned, PAGE, i * (off_t)PAGE));
    MEASURE_TIMES(16, "disk", pread(direct, aligned, 4 * PAGE, i * (off_t)PAGE));
    MEASURE_TIMES(16, "disk", pwrite(direct, aligned, PAGE, i * (off_t)PAGE));
    MUST(posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM));
    MEASURE_TIMES(16, "disk, not cached", pread(fd, payload, PAGE, i * (off_t)PAGE));
    spinner_stop(spinner);
    close(direct);
    close(fd);
    MUST(unlink("/var/disk"));
}

static void measure_devices(void)
{
    int zero = MUST_FD(open("/dev/zero", O_RDONLY));
    int null = MUST_FD(open("/dev/null", O_WRONLY));
    int status = MUST_FD(open("/proc/self/statm", O_RDONLY));

    MEASURE("/dev/zero", read(zero, payload, 64));
    MEASURE("/dev/zero", read(zero, payload, PAGE));
    MEASURE("/dev/zero", read(zero, payload, 64 * KIB));
    MEASURE("/dev/null", write(null, payload, 64));
    MEASURE("/proc", pread(status, payload, KIB, 0));
    close(zero);
    close(null);
    close(status);
}

void measure_files(void)
{
    static const size_t sizes[] = {128, PAGE, 16 * KIB, 128 * KIB};

    measure_paths();
    measure_directories("/var");
    measure_directories("/run");
    for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
        measure_contents("/var/file", sizes[i]);
        measure_contents("/run/file", sizes[i]);
    }
    measure_disk();
    measure_devices();
}
