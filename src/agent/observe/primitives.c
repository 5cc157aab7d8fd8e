/* Times in user space the instruction sequences that the kernel's mitigations are made of. */
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "agent/observe/thunks.h"
#include "base/clock.h"

#define BATCHES 21
#define FEWEST_ROUNDS 9
/* Short enough that most batches see no interrupt and no other task. */
#define BATCH_NS INT64_C(25000)

typedef void repeater(long times);

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static int64_t time_batch(repeater *repeat, long times)
{
    int64_t start_ns = clock_now_ns();

    repeat(times);
    return clock_now_ns() - start_ns;
}

/* The empty batch takes out the clock, which may be slow. */
static void time_batches(repeater *repeat, double *seconds, size_t count)
{
    long times = 8;

    /* Twice, as one long batch may only have been interrupted. */
    for (int long_ones = 0; long_ones < 2;) {
        long_ones = time_batch(repeat, times) < BATCH_NS ? 0 : long_ones + 1;
        times *= long_ones ? 1 : 2;
    }
    for (size_t i = 0; i < count; i++)
        seconds[i] =
            clock_seconds(time_batch(repeat, times + 1) - time_batch(repeat, 1)) / (double)times;
}

static void repeat_call(long times)
{
    while (times--)
        syscall(SYS_getuid);
}

double primitives_time_call(void)
{
    double seconds[5];

    time_batches(repeat_call, seconds, COUNT(seconds));
    qsort(seconds, COUNT(seconds), sizeof(*seconds), compare_doubles);
    return seconds[COUNT(seconds) / 2];
}

/* A median would jump from one to the other on a machine that has two speeds. */
static void answer_quartiles(struct buffer *answer, const char *name, double *seconds, size_t count)
{
    size_t lower = (count - 1) / 4;
    size_t upper = count - 1 - lower;
    double sum = 0;

    qsort(seconds, count, sizeof(*seconds), compare_doubles);
    for (size_t i = lower; i <= upper; i++)
        sum += seconds[i];
    answer_open(answer, name, "[");
    answer_number(answer, NULL, seconds[lower]);
    answer_number(answer, NULL, sum / (double)(upper - lower + 1));
    answer_number(answer, NULL, seconds[upper]);
    answer_close(answer, "]");
}

#ifdef __x86_64__
#include <cpuid.h>
#include <x86intrin.h>

/* The slowest variant takes about four times as long. */
#define PLAIN_BATCH_NS INT64_C(8000)

/* The loop steps over the red zone, as the sequences push return addresses. */
#define DEFINE_REPEATER(name, setup, sequence) \
    static void name(long times) \
    { \
        __asm__ volatile("sub $136, %%rsp\n" setup ".p2align 6\n9:\n" sequence \
                         "dec %0\njnz 9b\nadd $136, %%rsp" \
                         : "+D"(times) \
                         : \
                         : "rax", "rcx", "cc", "memory"); \
    }

/* Only the form with a memory operand clears the buffers, in any ring. */
DEFINE_REPEATER(repeat_verw, "mov %%ss, (%%rsp)\n", "verw (%%rsp)\n")

/* Thirty-two calls that never return, one for each entry of the return stack. */
DEFINE_REPEATER(repeat_rsb_fill, "",
                "mov $16, %%eax\n1: call 2f\nint3\n2: call 3f\nint3\n3: add $16, %%rsp\n"
                "dec %%eax\njnz 1b\nlfence\n")

/* Intel's short sequence that overwrites the branch history: five rounds of five jumps. */
DEFINE_REPEATER(repeat_bhb_clear, "",
                "mov $5, %%ecx\ncall 1f\njmp 5f\n.p2align 6\n1: call 2f\nret\n.p2align 6\n"
                "2: mov $5, %%eax\n3: jmp 4f\nnop\n4: dec %%eax\njnz 3b\ndec %%ecx\njnz 1b\nret\n"
                "5: lfence\n")

/* The faster of two batches: the first also trains the predictors, and either may be interrupted.
 */
static int64_t time_code(thunks_code *run, struct thunks_memory *memory, long passes)
{
    int64_t best_ns = INT64_MAX;

    for (int batch = 0; batch < 2; batch++) {
        int64_t start_ns = clock_now_ns();

        run(memory, passes);
        int64_t took_ns = clock_now_ns() - start_ns;

        best_ns = took_ns < best_ns ? took_ns : best_ns;
    }
    return best_ns;
}

/* Each round times every variant and the plain code, so a change of speed hits them alike. */
static void time_thunks(struct timings *timings)
{
    struct thunks_memory memory = {0};

    if (thunks_shadow_stack_is_on())
        return;
    if (!timings->passes) {
        timings->passes = 4;
        /* The limit is for a clock that only ticks with the timer. */
        while (timings->passes < 1024 &&
               time_code(thunks_plain, &memory, timings->passes) < PLAIN_BATCH_NS)
            timings->passes *= 2;
    }

    long passes = timings->passes;
    int64_t plain_ns = time_code(thunks_plain, &memory, passes);
    for (size_t i = 0; i < THUNKS_VARIANTS; i++) {
        const struct thunks_variant *variant = &thunks_variants[i];
        double extra_s = clock_seconds(time_code(variant->run, &memory, passes) - plain_ns);

        timings->thunk_s[i][timings->rounds % TIMING_ROUNDS] =
            fmax(0, extra_s) / (double)(passes * variant->uses);
    }
}

static void answer_primitive(struct buffer *answer, const char *name, repeater *repeat)
{
    double seconds[BATCHES];

    time_batches(repeat, seconds, BATCHES);
    answer_quartiles(answer, name, seconds, BATCHES);
}

static void answer_cpu(struct buffer *answer)
{
    unsigned vendor[4] = {0};
    unsigned signature;
    unsigned unused;

    __cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
    __cpuid(1, signature, unused, unused, unused);
    answer_text(answer, "vendor", (const char *)vendor);
    answer_number(answer, "family", (signature >> 8 & 0xf) + (signature >> 20 & 0xff));
    answer_number(answer, "model", (signature >> 4 & 0xf) | (signature >> 12 & 0xf0));
    answer_number(answer, "stepping", signature & 0xf);
}

static void answer_instructions(struct buffer *answer, struct timings *timings, size_t rounds)
{
    int64_t start_ns = clock_now_ns();
    uint64_t start_ticks = __rdtsc();

    answer_cpu(answer);
    answer_primitive(answer, "verw", repeat_verw);
    answer_primitive(answer, "bhb_clear", repeat_bhb_clear);
    if (!thunks_shadow_stack_is_on()) {
        answer_primitive(answer, "rsb_fill", repeat_rsb_fill);
        for (size_t i = 0; i < THUNKS_VARIANTS; i++)
            answer_quartiles(answer, thunks_variants[i].name, timings->thunk_s[i], rounds);
    }
    answer_number(answer, "tsc_hz",
                  (double)(__rdtsc() - start_ticks) / clock_seconds_since(start_ns));
}
#endif

double primitives_time_round(struct timings *timings)
{
    double call_s = primitives_time_call();

#ifdef __x86_64__
    time_thunks(timings);
#endif
    return timings->call_s[timings->rounds++ % TIMING_ROUNDS] = call_s;
}

void primitives_answer(struct buffer *answer, const struct timings *earlier)
{
    struct timings timings = earlier ? *earlier : (struct timings){0};

    while (timings.rounds < (earlier ? FEWEST_ROUNDS : TIMING_ROUNDS))
        primitives_time_round(&timings);

    size_t rounds = timings.rounds < TIMING_ROUNDS ? timings.rounds : TIMING_ROUNDS;
    answer_open(answer, "primitives", "{");
    answer_quartiles(answer, "null_call", timings.call_s, rounds);
#ifdef __x86_64__
    answer_instructions(answer, &timings, rounds);
#endif
    answer_close(answer, "}");
}
