#include "platform/operations.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/types.h>
#include <sys/umtx.h>

/* Only the tunable vm.pmap.pg_ps_enabled decides that. */
void platform_avoid_huge_pages(void *memory, size_t bytes)
{
    (void)memory;
    (void)bytes;
}

/* MADV_DONTNEED would leave the pages mapped. */
bool platform_discard_pages(void *memory, size_t bytes)
{
    return mmap(memory, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0) != MAP_FAILED;
}

void platform_wake_one(atomic_int *word)
{
    _umtx_op(word, UMTX_OP_WAKE, 1, NULL, NULL);
}

void platform_wait_while(atomic_int *word, int value)
{
    _umtx_op(word, UMTX_OP_WAIT_UINT, (unsigned)value, NULL, NULL);
}

/* There is no such class. */
void platform_run_as_batch(void)
{
}

bool platform_filter_datagrams(int fd)
{
    (void)fd;
    errno = EOPNOTSUPP;
    return false;
}
