#include "estimate/remedies.h"

#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *const *calls;
    const char *remedy;
} remedies[] = {
    {LIST("read", "write", "readv", "writev"), "batch: use larger buffers, or pipeline requests"},
    {LIST("pread64", "preadv", "preadv2"),
     "a database: give it a larger buffer pool (shared_buffers, innodb_buffer_pool_size)"},
    {LIST("pwrite64", "pwritev", "fsync", "fdatasync"), "batch writes, or commit in groups"},
    {LIST("recvfrom", "sendto", "recvmsg", "sendmsg"),
     "fewer round trips: prepared statements, pipelining, or sendmmsg and recvmmsg"},
    {LIST("epoll_wait", "epoll_pwait", "epoll_pwait2", "poll", "ppoll", "select", "pselect6"),
     "batch: do more for each wake-up, as with pipelined requests"},
    {LIST("mmap", "munmap", "brk", "madvise", "mprotect", "mremap"),
     "another allocator keeps freed memory: try spectax run --vary allocator"},
    {LIST("clock_gettime", "clock_gettime64", "gettimeofday", "time"),
     "the vDSO clock needs no call: see that current_clocksource in sysfs is tsc or kvm-clock"},
    {LIST("futex", "sched_yield", "semop", "semtimedop"),
     "less lock contention: fewer threads, or a connection pool"},
    {LIST("open", "openat", "close", "stat", "lstat", "fstat", "newfstatat", "statx", "access",
          "readlink"),
     "keep files open and remember their status (nginx: open_file_cache)"},
    {LIST("accept", "accept4", "connect", "socket", "setsockopt", "shutdown", "epoll_ctl"),
     "keep connections alive, or pool them"},
    {LIST("lseek"), "pread and pwrite need no seek"},
    {LIST("getrandom"), "seed a generator once; glibc 2.41 on Linux 6.11 uses the vDSO"},
    {LIST("getpid", "getppid", "getuid", "geteuid", "gettid"), "ask once, and keep the answer"},
    {LIST("clone", "clone3", "fork", "vfork", "execve", "wait4"), "keep workers in a pool"},
};

const char *remedy_for(const char *syscall)
{
    for (size_t i = 0; i < COUNT(remedies); i++)
        if (text_index(remedies[i].calls, syscall) >= 0)
            return remedies[i].remedy;
    return NULL;
}
