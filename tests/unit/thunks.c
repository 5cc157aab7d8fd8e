/* The code that thunks are timed in, checked one instruction at a time and with no clock. */
#include <jansson.h>
#include <signal.h>
#include <ucontext.h>

#include "agent/observe/hardware.h"
#include "agent/observe/request.h"
#include "agent/observe/thunks.h"
#include "support/check.h"

static void assert_quartiles(const json_t *primitives, const char *name)
{
    double low, median, high;

    assert_that(!json_unpack(json_object_get(primitives, name), "[FFF!]", &low, &median, &high) &&
                    0 <= low && low <= median && median <= high,
                "%s is not three quartiles in order", name);
}

TEST(the_answer_has_quartiles_for_each_price)
{
    struct buffer text = {0};

    answer_open(&text, NULL, "{");
    primitives_answer(&text, NULL);
    answer_close(&text, "}");
    json_t *answer = json_loads(buffer_text(&text), 0, NULL);
    const json_t *primitives = json_object_get(answer, "primitives");

    assert_quartiles(primitives, "null_call");
#ifdef __x86_64__
    static const char *const names[] = {"safe_ret",   "unret",        "call_depth",
                                        "its_return", "its_branch",   "retpoline_branch",
                                        "rsb_fill",   "lfence_branch"};

    for (size_t i = 0; i < COUNT(names); i++) {
        if (thunks_shadow_stack_is_on())
            assert_null(json_object_get(primitives, names[i]));
        else
            assert_quartiles(primitives, names[i]);
    }
#endif
    json_decref(answer);
    buffer_clear(&text);
}

#ifdef __x86_64__
#include <x86intrin.h>

#define TRAP_FLAG 0x100U
#define PASSES 3

/* How often each kind of instruction ran. */
struct trace {
    long returns, direct_jumps, indirect_calls, indirect_jumps, fences;
    long returns_elsewhere; /* than the last call predicts */
    long depth_shifts;
    long upper_half_thunks; /* a lone return or indirect jump in the upper half of a cache line */
};

static volatile struct trace traced;
static const unsigned char *traced_from;
static const unsigned char *traced_to;
static uint64_t predictions[256];
static size_t predicted;
static bool branched; /* the last instruction was a direct call or jump */

static bool starts(const unsigned char *code, const char *bytes)
{
    for (; *bytes; bytes++, code++) {
        if (*code != (unsigned char)*bytes)
            return false;
    }
    return true;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = info->si_addr;
    const uint64_t *stack;

    (void)number;
    memcpy(&stack, &registers[REG_RSP], sizeof(stack));
    if (code == traced_from)
        memcpy(&traced_to, stack, sizeof(traced_to));
    if (!traced_to || (code[0] == 0xc3 && *stack == (uintptr_t)traced_to)) {
        traced_to = NULL;
        return;
    }
    bool is_return = starts(code, "\xc3");
    bool is_call = starts(code, "\xff\xd0");
    bool is_jump = starts(code, "\xff\xe0");

    if (is_call || starts(code, "\xe8"))
        predictions[predicted++ % COUNT(predictions)] = (uintptr_t)code + (is_call ? 2 : 5);
    if (is_return)
        traced.returns_elsewhere += predictions[--predicted % COUNT(predictions)] != *stack;
    traced.returns += is_return;
    traced.indirect_calls += is_call;
    traced.indirect_jumps += is_jump;
    traced.direct_jumps += starts(code, "\xe9");
    traced.fences += starts(code, "\x0f\xae\xe8");
    traced.depth_shifts += starts(code, "\x48\xc1\x3d") || starts(code, "\x48\xc1\x25");
    traced.upper_half_thunks += (is_return || is_jump) && branched && (uintptr_t)code % 64 >= 32;
    branched = starts(code, "\xe8") || starts(code, "\xe9");
}

static struct trace trace_of(thunks_code *run)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    struct thunks_memory memory = {0};

    traced = (struct trace){0};
    traced_from = (const unsigned char *)run;
    assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
    __writeeflags(__readeflags() | TRAP_FLAG);
    run(&memory, PASSES);
    __writeeflags(__readeflags() & ~(uint64_t)TRAP_FLAG);
    return traced;
}

static void skip_with_a_shadow_stack(void)
{
    if (thunks_shadow_stack_is_on()) {
        print_message("# skip reason: this kernel refuses thunks, as a shadow stack is on\n");
        skip();
    }
}

TEST(every_variant_does_the_same_work)
{
    struct thunks_memory expected = {0};
    uint64_t checksum = thunks_plain(&expected, 1000);

    skip_with_a_shadow_stack();
    assert_int_not_equal(checksum, 0);
    for (size_t i = 0; i < THUNKS_VARIANTS; i++) {
        struct thunks_memory memory = {0};

        assert_int_equal(thunks_variants[i].run(&memory, 1000), checksum);
        assert_memory_equal(&memory, &expected, sizeof(memory));
    }
}

/* A price is the extra time divided by `uses`, so a wrong count would be a wrong price. */
TEST(every_variant_uses_its_thunk_as_often_as_it_says)
{
    /* What one use adds to the plain code's trace. */
    static const struct {
        const char *name;
        struct trace adds;
        bool in_upper_half;
    } thunks[THUNKS_VARIANTS] = {
        {"safe_ret", .adds = {.direct_jumps = 1, .returns_elsewhere = 1}},
        {"unret", .adds = {.direct_jumps = 1}},
        {"call_depth", .adds = {.direct_jumps = 1, .depth_shifts = 2}},
        {"its_return", .adds = {.direct_jumps = 1}, .in_upper_half = true},
        {"its_branch", .adds = {.indirect_calls = -1, .indirect_jumps = 1}, .in_upper_half = true},
        {"retpoline_branch", .adds = {.indirect_calls = -1, .returns = 1, .returns_elsewhere = 1}},
        {"lfence_branch", .adds = {.fences = 1}},
    };

    skip_with_a_shadow_stack();
    struct trace plain = trace_of(thunks_plain);

    assert_int_equal(plain.returns, PASSES * THUNKS_RETURNS);
    assert_int_equal(plain.indirect_calls, PASSES * THUNKS_BRANCHES);
    assert_int_equal(plain.returns_elsewhere, 0);
    for (size_t i = 0; i < THUNKS_VARIANTS; i++) {
        struct trace trace = trace_of(thunks_variants[i].run);
        long uses = PASSES * thunks_variants[i].uses;

        assert_string_equal(thunks_variants[i].name, thunks[i].name);
#define ASSERT_ADDED(kind) \
    assert_that(trace.kind - plain.kind == uses * thunks[i].adds.kind, \
                "%s adds %ld %s in %ld uses", thunks[i].name, trace.kind - plain.kind, #kind, \
                uses)
        ASSERT_ADDED(returns);
        ASSERT_ADDED(direct_jumps);
        ASSERT_ADDED(indirect_calls);
        ASSERT_ADDED(indirect_jumps);
        ASSERT_ADDED(fences);
        ASSERT_ADDED(returns_elsewhere);
        ASSERT_ADDED(depth_shifts);
        if (thunks[i].in_upper_half)
            assert_int_equal(trace.upper_half_thunks, uses);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_has_quartiles_for_each_price),
#ifdef __x86_64__
        cmocka_unit_test(every_variant_does_the_same_work),
        cmocka_unit_test(every_variant_uses_its_thunk_as_often_as_it_says),
#endif
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
