#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/observe/hardware.h"
#include "agent/observe/sampler.h"
#include "agent/observe/symbols.h"
#include "agent/observe/tracker.h"
#include "base/file.h"
#include "base/text.h"
#include "estimate/kernel_names.h"
#include "estimate/profile.h"
#include "estimate/range.h"
#include "plan/build.h"
#include "report/formats.h"
#include "result/writer.h"
#include "support/check.h"
#include "support/fake_site.h"

static struct error err;

static const char *name_at(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = symbols_find(symbols, address);

    return symbol ? symbols_name(symbols, symbol) : "none";
}

TEST(kallsyms_gives_the_plainest_name_and_nothing_when_hidden)
{
    SCOPED(symbols) symbols = {.fd = -1};
    SCOPED(symbols) hidden = {.fd = -1};

    symbols_parse_kallsyms(
        &symbols, "ffff2000 t in_module\t[ext4]\nffff1000 T entry\nffff1000 T __text_start\n"
                  "ffff1100 D data\nffff1ff0 t __pfx_in_module\n\nffff3000 T");
    assert_string_equal(name_at(&symbols, 0xffff0fff), "none");
    assert_string_equal(name_at(&symbols, 0xffff1ff8), "entry");
    assert_string_equal(name_at(&symbols, 0xffff2000), "in_module");
    assert_string_equal(name_at(&symbols, 0xffff2000 + (uint64_t)0x100000), "none");
    symbols_parse_kallsyms(&hidden, "00000000 T entry\n00000000 t other\n");
    assert_string_equal(name_at(&hidden, 0xffff1000), "none");
}

TEST(thunks_and_instructions_are_known)
{
    assert_string_equal(symbol_class("__x86_indirect_thunk_r11_[k]"), "retpoline");
    assert_string_equal(symbol_class("__x86_indirect_its_thunk_rax_[k]"), "its");
    assert_string_equal(symbol_class("srso_alias_safe_ret_[k]"), "safe-ret");
    assert_contains(symbol_class("entry_SYSENTER_32_[k]"), "pti");
    assert_null(symbol_class("srso_safe_ret"));
    assert_string_equal(
        symbol_instruction("9090909090909090900f22df909090909090909090909090", "x86_64"),
        "mov to cr3");
    assert_null(symbol_instruction("9090909090909090909090900f002d010203049090909090", "x86_64"));
    assert_null(symbol_instruction("0f05", "x86_64"));
}

#define VERW_BEFORE "90909090900f002d01020304909090909090909090909090"

static void observe(struct writer *writer, int block, int cell, int entry, int work)
{
    json_t *values = json_object();

    for (size_t i = 0; i < writer->result->plan->metric_count; i++)
        json_object_set_new(values, writer->result->plan->metrics[i].name, json_real(1));
    assert_true(writer_add(
        writer, &err, "observation", "{si si s{s{si} s{ss s{si si si} s[[siis]]}}}", "block", block,
        "cell", cell, "observed", "counters", "cycles_kernel", 1000 * (block + 1), "samples",
        "clock", "cycles", "stacks", "a;read;do_syscall_64_[k]", entry, "a;work", work, "b;work",
        work, "spots", "do_syscall_64_[k]", 0x40, entry * 3 / 4, VERW_BEFORE));
    assert_true(writer_add(writer, &err, "sample", "{si si si so}", "block", block, "cell", cell,
                           "round", 0, "metrics", values));
}

TEST(a_profile_difference_names_the_symbol_and_its_instruction)
{
    OWNED(plan) *plan = plan_new();
    OWNED_JSON json_t *machine = json_pack("{ss}", "arch", "x86_64");
    SCOPED(movements) movements = {0};
    SCOPED(buffer) text = {0};

    strlist_add_all(&plan->command, LIST("true", "{x}"));
    plan->observe = OBSERVE_PROFILE;
    assert_true(plan_add_axis(plan, "x", true, &err) &&
                plan_complete(plan, fake_site(plan), NULL, &err));

    OWNED(writer) *writer = writer_in_memory(plan, machine, &err);
    for (int block = 0; block < 3; block++) {
        observe(writer, block, 0, 4, 48);
        observe(writer, block, 1, 32 + 8 * block, 34 - 4 * block);
        assert_true(writer_add(writer, &err, "block", "{si}", "block", block));
    }
    /* A block that was never completed does not count. */
    observe(writer, 3, 1, 1000, 0);

    profile_compare(writer->result, 0, 1, 10, &movements);
    assert_int_equal(movements.count, 2);
    assert_string_equal(movements.items[0].symbol, "do_syscall_64");
    assert_near(movements.items[0].before, 0.04, 1e-12);
    assert_near(movements.items[0].after, 0.40, 1e-12);
    /* t(2) times the standard error of 28, 36 and 44 points. */
    assert_near(movements.items[0].change.high, 0.36 + 4.3027 * 0.08 / sqrt(3), 1e-4);

    profile_fold(writer->result, 0, NULL, &text);
    assert_string_equal(text.data, "a;read;do_syscall_64_[k] 12\na;work 144\nb;work 144\n");

    OWNED_JSON json_t *counters = profile_counters(writer->result, 1);
    OWNED(report) *report = report_new(writer->result);
    assert_true(number_at(counters, "cycles_kernel") == 2000);
    format_write(format_named("text"), report_view(report), &(struct printer){.text = &text});
    assert_contains(text.data, "verw: 75%");
    assert_contains(text.data, "cycles_kernel");
}

/* Software events stand in for the CPU's, which few test machines have. */
TEST(counters_cover_the_next_program_and_not_the_caller)
{
    static const struct hardware_event events[HARDWARE_EVENTS] = {
        {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"a", PERF_TYPE_SOFTWARE, ~0U},
        {"b", PERF_TYPE_SOFTWARE, ~0U},
        {"c", PERF_TYPE_SOFTWARE, ~0U},
        {"d", PERF_TYPE_SOFTWARE, ~0U},
    };
    struct hardware hardware;
    struct rusage usage;
    SCOPED(buffer) text = {0};

    struct perf_event_attr faults = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof(faults), .config = PERF_COUNT_SW_PAGE_FAULTS};
    OWNED_FD int allowed = (int)syscall(SYS_perf_event_open, &faults, 0, -1, -1, 0);
    if (allowed < 0) {
        print_message("# skip reason: this kernel refuses perf events to this user\n");
        skip();
    }
    assert_true(hardware_open(&hardware, events));
    buffer_add_repeated(&text, ' ', 16 << 20);
    buffer_truncate(&text, 0);

    pid_t pid = fork();
    if (pid == 0)
        _exit(execlp("true", "true", NULL));
    assert_int_equal(wait4(pid, NULL, 0, &usage), pid);
    buffer_add_text(&text, "{");
    hardware_answer(&hardware, &text);
    buffer_add_text(&text, "}");

    OWNED_JSON json_t *answer = json_loads(text.data, 0, NULL);
    const json_t *counts = json_object_get(answer, "counters");
    assert_true(number_at(counts, "faults_user") > 10 &&
                number_at(counts, "faults_user") <= (double)usage.ru_minflt);
    assert_null(json_object_get(counts, "a_user"));
}

static void *stay(void *unused)
{
    pause();
    return unused;
}

TEST(a_process_with_more_threads_than_the_soft_file_limit_is_profiled)
{
    struct sampler sampler = {.per_s = 100, .with_chains = true};
    struct member self = {.pid = getpid()};
    struct tracker tracker = {.members = &self, .member_count = 1};
    pthread_t threads[40];
    struct rlimit limit;

    if (!sampler_open_following(&sampler, &tracker, &err)) {
        print_message("# skip reason: this kernel refuses perf events to this user\n");
        skip();
    }
    sampler_clear(&sampler);
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, stay, NULL), 0);
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){COUNT(threads) / 2, limit.rlim_max});
    sampler = (struct sampler){.per_s = 100, .with_chains = true};
    assert_true(sampler_open_following(&sampler, &tracker, &err));
    assert_true(sampler.fd_count > COUNT(threads));
    sampler_clear(&sampler);
}

TEST(the_kernels_addresses_get_the_names_that_kallsyms_has)
{
    SCOPED(symbols) symbols = {.fd = -1};
    OWNED(kernel_names) *names = kernel_names_new();
    size_t checked = 0;

    symbols_of_kernel(&symbols, false);
    if (!symbols.table.length) {
        print_message("# skip reason: this kernel hides its addresses from this user\n");
        skip();
    }
    for (const struct symbol *one = (const void *)symbols.table.data;
         (const char *)one < symbols.table.data + symbols.table.length; one++) {
        OWNED_MEMORY char *frame = xformat("%s_[k]", symbols_name(&symbols, one));

        if (text_index(LIST("vfs_read", "schedule", "tcp_sendmsg"), symbols_name(&symbols, one)) <
            0)
            continue;
        assert_string_equal(kernel_names_frame(names, one->address + 4), frame);
        checked++;
    }
    assert_true(checked > 0);
    assert_string_equal(kernel_names_frame(names, 4096), "[kernel]_[k]");
}

static void fault_in(size_t pages)
{
    OWNED_FD int fd = open("/dev/zero", O_RDONLY);
    size_t size = pages * (size_t)getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    _exit(read(fd, memory, size) != (ssize_t)size);
}

/* The faults that the kernel takes while it copies stand in for the CPU's count of returns. */
TEST(a_perf_event_is_counted_in_kernel_mode_for_the_target_alone)
{
    static const struct hardware_event faults = {"", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS};
    OWNED(counter) *counter = counter_open(COUNT_CHOSEN, &err);
    struct counts counts = {0};

    if (!counter) {
        print_message("# skip reason: this kernel does not let this user attach BPF programs\n");
        skip();
    }
    assert_true(counter_add_returns(counter, &faults, 10));
    for (size_t pages = 2000; pages <= 4000; pages += 2000) {
        pid_t pid = fork();

        if (pid == 0) {
            raise(SIGSTOP);
            fault_in(pages);
        }
        waitpid(pid, NULL, WUNTRACED);
        if (pages == 2000)
            counter_choose(counter, pid);
        kill(pid, SIGCONT);
        waitpid(pid, NULL, 0);
    }
    assert_true(counter_collect(counter, counts_add, &counts, &err));
    assert_near((double)counts.slots[SLOT_RETURNS], 2000, 300);
}

static void burn(double seconds)
{
    while ((double)clock() < seconds * CLOCKS_PER_SEC)
        continue;
}

/* Starts a child that burns 0.1 s, and stops itself before, while and after that child lives. */
static _Noreturn void be_parent(void)
{
    int status;

    raise(SIGSTOP);

    pid_t child = fork();
    if (child == 0) {
        burn(0.1);
        raise(SIGSTOP);
        burn(0.2);
        _exit(0);
    }
    waitpid(child, &status, WUNTRACED);
    raise(SIGSTOP);
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    raise(SIGSTOP);
    _exit(0);
}

TEST(the_tracker_counts_a_child_once_while_it_lives_and_after)
{
    pid_t pid = fork();
    if (pid == 0)
        be_parent();

    SCOPED(tracker) tracker = {.scope = TRACK_CHOSEN, .roots = {&pid, 1}};
    double used_s[3];
    for (size_t stop = 0; stop < COUNT(used_s); stop++) {
        waitpid(pid, NULL, WUNTRACED);
        tracker_scan(&tracker);
        used_s[stop] = tracker.used.cpu_s;
        kill(pid, SIGCONT);
    }
    waitpid(pid, NULL, 0);
    tracker_scan(&tracker);
    assert_true(used_s[0] == 0);
    assert_near(used_s[1], 0.11, 0.04);
    assert_near(used_s[2], 0.21, 0.05);
    assert_true(tracker.used.cpu_s == used_s[2] && !tracker_has_living(&tracker));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kallsyms_gives_the_plainest_name_and_nothing_when_hidden),
        cmocka_unit_test(thunks_and_instructions_are_known),
        cmocka_unit_test(a_profile_difference_names_the_symbol_and_its_instruction),
        cmocka_unit_test(counters_cover_the_next_program_and_not_the_caller),
        cmocka_unit_test(a_perf_event_is_counted_in_kernel_mode_for_the_target_alone),
        cmocka_unit_test(a_process_with_more_threads_than_the_soft_file_limit_is_profiled),
        cmocka_unit_test(the_kernels_addresses_get_the_names_that_kallsyms_has),
        cmocka_unit_test(the_tracker_counts_a_child_once_while_it_lives_and_after),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
