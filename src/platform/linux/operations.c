#include "platform/operations.h"

#include <linux/filter.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

void platform_avoid_huge_pages(void *memory, size_t bytes)
{
    /* A kernel that refuses has no huge pages. */
    madvise(memory, bytes, MADV_NOHUGEPAGE);
}

bool platform_discard_pages(void *memory, size_t bytes)
{
    return madvise(memory, bytes, MADV_DONTNEED) == 0;
}

void platform_wake_one(atomic_int *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void platform_wait_while(atomic_int *word, int value)
{
    syscall(SYS_futex, word, FUTEX_WAIT, value, NULL, NULL, 0);
}

void platform_run_as_batch(void)
{
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

bool platform_filter_datagrams(int fd)
{
    enum {
        UDP_HEADER_BYTES = 8
    };
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, UDP_HEADER_BYTES),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, UINT16_MAX),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    struct sock_fprog filter = {COUNT(steps), steps};

    return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) == 0;
}
