/* Work that never enters the kernel, and that STIBP, SSBD and the GDS microcode still slow. */
#include <errno.h>
#if defined(__x86_64__) || defined(__i386__)
#include <immintrin.h>
#define HAS_GATHERS
#endif

#include "base/memory.h"
#include "builtin/operations.h"

#define PER_PASS 64

static volatile unsigned sink;

static __attribute__((noinline)) unsigned add_one(unsigned value)
{
    return value + 1;
}

static __attribute__((noinline)) unsigned triple(unsigned value)
{
    return value * 3;
}

/* Two targets in turn: a predictor gets every call right, unless it is kept from it. */
static bool call_indirectly(uint64_t passes)
{
    static unsigned (*volatile const targets[])(unsigned) = {add_one, triple};
    unsigned value = 0;

    while (passes--)
        for (size_t i = 0; i < PER_PASS; i++)
            value = targets[i % COUNT(targets)](value);
    sink = value;
    return true;
}

/*
 * Each store's address comes from the load before it. Under SSBD the next load must wait for that
 * address, where otherwise it goes ahead and takes its value from the store buffer.
 */
static bool forward_stores(uint64_t passes)
{
    static volatile unsigned slots[2 * PER_PASS];

    while (passes--) {
        for (unsigned i = 0; i < PER_PASS; i++) {
            unsigned value = slots[i];

            slots[i] = value;
            slots[PER_PASS + (slots[i] * 5 + i) % PER_PASS] = i;
        }
    }
    return true;
}

static bool check_gathers(size_t size)
{
    (void)size;
    errno = ENOTSUP;
#ifdef HAS_GATHERS
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

#ifdef HAS_GATHERS
static __attribute__((target("avx2"))) bool gather(uint64_t passes)
{
    static int table[8 * PER_PASS];
    __m256i indices = _mm256_setr_epi32(0, 61, 122, 183, 244, 305, 366, 427);
    __m256i sum = _mm256_setzero_si256();

    while (passes--) {
        /* Keeps the compiler from knowing the table. */
        __asm__ volatile("" : : "r"(table) : "memory");
        for (int i = 0; i < PER_PASS; i++)
            sum = _mm256_add_epi32(sum, _mm256_i32gather_epi32(table + i, indices, sizeof(int)));
    }
    sink = (unsigned)_mm256_movemask_epi8(sum);
    return true;
}
#else
#define gather NULL
#endif

const struct operation user_operations[] = {
    {"indirect_call", NULL, call_indirectly, .per_pass = PER_PASS},
    {"store_forwarding", NULL, forward_stores, .per_pass = PER_PASS},
    {"gather", check_gathers, gather, .per_pass = PER_PASS, .optional = true},
    {0},
};
