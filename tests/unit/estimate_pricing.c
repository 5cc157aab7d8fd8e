/* From observations to an estimate, on made-up machines. */
#include "base/random.h"
#include "base/text.h"
#include "estimate/summary.h"
#include "report/observed/observed.h"
#include "support/check.h"

#define SAFE_RET "spec_rstack_overflow:Mitigation: Safe RET\n"
#define RETPOLINE "spectre_v2:Mitigation: Retpolines; IBPB: conditional; STIBP: disabled\n"
#define VERW "tsa:Mitigation: Clear CPU buffers\n"
#define OPT_IN_SSBD_TEXT \
    "spec_store_bypass:Mitigation: Speculative Store Bypass disabled via prctl\n"

/* A Zen 3 at 2.48 GHz, whose null call would take 100 ns with no mitigations. In the kernel, its
 * Safe RET takes 8 ns and its retpoline 10. */
static const char primitives[] =
    "{\"vendor\": \"AuthenticAMD\", \"family\": 25, \"model\": 1, \"stepping\": 1, "
    "\"tsc_hz\": 2.48e9, \"null_call\": [4e-7, 4e-7, 4e-7], \"verw\": [2e-8, 2e-8, 2e-8], "
    "\"safe_ret\": [6.4e-9, 6.4e-9, 6.4e-9], \"unret\": [1e-9, 1e-9, 1e-9], "
    "\"retpoline_branch\": [8e-9, 8e-9, 8e-9], \"ssbd\": [0.02, 0.1, 0.3], "
    "\"ibpb_curve\": [[2e-6, 1e-6], [2e-5, 1e-5]]}";

static json_t *machine_of(const char *states)
{
    SCOPED(machine) machine = {0};
    SCOPED(strlist) lines = {0};

    machine_from_json(NULL, &machine);
    strlist_split(&lines, states, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *colon = strchr(lines.items[i], ':');

        *colon = '\0';
        machine_add(&machine, lines.items[i], colon + 1, SOURCE_KERNEL);
    }
    machine_settle(&machine);
    return machine_to_json(&machine);
}

/* One CPU second, half of it in the kernel, with nothing counted. */
static struct observations uncounted(const char *states)
{
    return (struct observations){
        .subject = xstrdup("work"),
        .workload = xstrdup("-- work"),
        .basis = "measured",
        .machine = machine_of(states),
        .primitives = json_loads(primitives, 0, NULL),
        .whole = activity_of_usage(&(struct usage){.cpu_s = 1, .system_s = 0.5}, 1),
    };
}

static void add_calls(struct activity *activity, const char *name, double count)
{
    long number = 0;

    while (!text_equal(syscall_name(number) ?: "", name))
        number++;

    OWNED_MEMORY char *key = xformat("%ld", number);
    tally_add(activity->by_number, key, count);
    activity->calls = range_exact(tally_sum(activity->by_number));
}

static struct cost_estimate *price(const struct observations *observations)
{
    SCOPED(machine) host = {0};

    machine_from_json(NULL, &host);
    return summary_new(observations,
                       &(struct question){&host, .cached = &(struct calibrations){0}});
}

static struct interval share_of(const struct observations *observations, const char *mechanism)
{
    OWNED(cost_estimate) *estimate = price(observations);
    const struct priced *one = cost_sheet_find(&estimate->whole, mechanism);

    return one ? one->share : RANGE_UNKNOWN;
}

static double returns_of(const char *call)
{
    return kernel_work_of_call(call)->returns;
}

TEST(a_thunk_costs_its_count_times_its_price_and_only_one_return_thunk_runs)
{
    SCOPED(observations)
    seen = uncounted(SAFE_RET RETPOLINE "retbleed:Mitigation: untrained return thunk\n");

    add_calls(&seen.whole, "openat", 1e5);
    assert_true(returns_of("openat") > 0);
    assert_near(share_of(&seen, "safe-ret").value, 1e5 * returns_of("openat") * 8e-9, 1e-12);
    assert_near(share_of(&seen, "retpoline").value,
                1e5 * kernel_work_of_call("openat")->branches * 1e-8, 1e-12);
    assert_true(share_of(&seen, "unret").high == 0);

    double on_new_kernel = share_of(&seen, "retpoline").value;
    json_object_set_new(seen.machine, "kernel", json_string("6.1.0"));
    assert_true(on_new_kernel > 0 && share_of(&seen, "retpoline").value > 2 * on_new_kernel);
}

TEST(thunks_cannot_take_more_than_most_of_the_time_in_the_kernel)
{
    SCOPED(observations) seen = uncounted(SAFE_RET);

    add_calls(&seen.whole, "openat", 1e8);
    assert_true(share_of(&seen, "safe-ret").value < 0.5);
    tally_add(seen.whole.samples, "read_zero_[k]", 1000);
    assert_near(share_of(&seen, "safe-ret").value, 0.1, 1e-3);
}

TEST(kernel_code_that_no_event_explains_counts_unless_it_only_copies)
{
    SCOPED(observations) driver = uncounted(SAFE_RET);
    SCOPED(observations) copying = uncounted(SAFE_RET);

    add_calls(&driver.whole, "ioctl", 10);
    add_calls(&copying.whole, "read", 10);
    tally_add(driver.whole.samples, "io_submit_sqes_[k]", 1000);
    tally_add(copying.whole.samples, "rep_movs_alternative_[k]", 1000);
    assert_near(share_of(&driver, "safe-ret").value, 8.0 / 38, 1e-3);
    assert_true(share_of(&driver, "safe-ret").high > 0.4);
    assert_true(share_of(&copying, "safe-ret").high < 0.001);
}

TEST(the_cpus_own_count_wins_unless_it_is_absurd)
{
    SCOPED(observations) seen = uncounted(SAFE_RET);

    add_calls(&seen.whole, "openat", 1e7 / returns_of("openat"));
    seen.whole.returns = 2e7;
    assert_near(share_of(&seen, "safe-ret").value, 0.16, 1e-12);
    seen.whole.returns = 0;

    OWNED(cost_estimate) *estimate = price(&seen);
    assert_near(estimate->whole.total.value, 0.08, 1e-12);
    assert_true(warnings_has(&estimate->whole.warnings, "odd-counter"));
}

TEST(with_no_counts_the_system_time_gives_a_wider_answer)
{
    SCOPED(observations) seen = uncounted(SAFE_RET VERW);
    struct interval blind = share_of(&seen, "safe-ret");
    OWNED(cost_estimate) *estimate = price(&seen);

    assert_near(blind.value, 0.5 * 0.8 * 8 / 20, 1e-12);
    assert_true(blind.high > 4 * blind.low && estimate->whole.total.value > blind.value);
    assert_true(isnan(estimate->whole.calls.value) && !estimate->whole.is_floor);
}

TEST(the_null_calls_excess_is_shared_and_the_rest_is_shown)
{
    SCOPED(observations) seen = uncounted(VERW);

    add_calls(&seen.whole, "getuid", 1e6);

    OWNED(cost_estimate) *estimate = price(&seen);
    struct interval verw = estimate->whole.priced[0].share;
    /* Of 300 ns, VERW's loop explains 20, and half of the rest is taken to be its too. */
    assert_near(verw.value, 0.160, 1e-6);
    assert_true(verw.low < 0.02 && verw.high > 0.3);
    assert_near(estimate->entry.unexplained_s, 140e-9, 1e-12);
    assert_near(estimate->whole.unexplained, 0.140, 1e-6);
}

TEST(an_excess_with_no_mitigation_on_entry_is_nobodys_cost)
{
    SCOPED(observations) seen = uncounted("meltdown:Not affected\n");

    add_calls(&seen.whole, "getuid", 1e6);

    OWNED(cost_estimate) *estimate = price(&seen);
    assert_true(estimate->whole.total.high == 0);
    assert_near(estimate->entry.unexplained_s, 300e-9, 1e-12);
}

TEST(only_what_is_turned_on_is_paid_for)
{
    SCOPED(observations) seen = uncounted(RETPOLINE OPT_IN_SSBD_TEXT);

    add_calls(&seen.whole, "read", 1e5);
    tally_add(seen.whole.events, "process_switches", 1 / 30e-6);

    OWNED(cost_estimate) *plain = price(&seen);
    assert_true(plain->whole.not_paid.count == 2 && !plain->whole.unpriced_count);
    assert_null(cost_sheet_find(&plain->whole, "ibpb"));

    seen.whole.opted_in_s[OPT_IN_SSBD] = 0.5;
    seen.whole.opted_in_s[OPT_IN_IB] = 1;
    assert_near(share_of(&seen, "ssbd").value, 0.05, 1e-12);
    assert_near(share_of(&seen, "ibpb").value, 10.0 / 30, 1e-9);

    json_object_del(seen.primitives, "ssbd");
    OWNED(cost_estimate) *floor = price(&seen);
    OWNED_MEMORY char *finding = observed_estimate_finding(floor);
    assert_true(floor->whole.is_floor);
    assert_contains(finding, "at least");
    assert_contains(finding, "SSBD");
}

TEST(ibpb_on_context_switch_is_not_paid_on_kernel_entry)
{
    SCOPED(observations)
    seen = uncounted("spec_rstack_overflow:Mitigation: IBPB on context switch\n");

    add_calls(&seen.whole, "read", 1e5);
    tally_add(seen.whole.events, "process_switches", 1 / 30e-6);
    seen.whole.opted_in_s[OPT_IN_IB] = 1;
    assert_near(share_of(&seen, "ibpb").value, 10.0 / 30, 1e-9);
}

TEST(stibp_is_not_counted_again_in_the_price_of_ibpb)
{
    SCOPED(observations)
    seen = uncounted("spectre_v2:Mitigation: Retpolines; IBPB: conditional; STIBP: conditional\n");

    add_calls(&seen.whole, "read", 1e5);
    tally_add(seen.whole.events, "process_switches", 1 / 30e-6);
    seen.whole.opted_in_s[OPT_IN_IB] = 1;
    json_object_set_new(seen.primitives, "stibp", json_pack("[fff]", 0.05, 0.1, 0.2));
    assert_near(share_of(&seen, "ibpb").value + share_of(&seen, "stibp").value, 10.0 / 30, 0.001);
}

TEST(a_virtual_machine_pays_for_ibpb_on_its_exits)
{
    for (const char *const *states =
             LIST(RETPOLINE "vmscape:Mitigation: IBPB before exit to userspace\n",
                  RETPOLINE "spec_rstack_overflow:Mitigation: IBPB on VMEXIT only\n");
         *states; states++) {
        SCOPED(observations) seen = uncounted(*states);

        add_calls(&seen.whole, "ioctl", 1e5);

        OWNED(cost_estimate) *other = price(&seen);
        assert_true(strlist_has(&other->whole.not_paid, "ibpb") && !other->whole.is_floor);

        seen.whole.guest_s = 0.4;
        OWNED(cost_estimate) *vm = price(&seen);
        assert_true(!strlist_has(&vm->whole.not_paid, "ibpb") && vm->whole.is_floor);
        assert_contains(vm->whole.unpriced[0].command, "--reboot --vary mitigations");
    }
}

TEST(ibrs_is_not_charged_for_clearing_memory)
{
    SCOPED(observations) seen = uncounted("spectre_v2:Mitigation: IBRS\n");

    add_calls(&seen.whole, "read", 10);
    tally_add(seen.whole.samples, "clear_page_erms_[k]", 900);
    tally_add(seen.whole.samples, "vfs_read_[k]", 100);
    assert_near(share_of(&seen, "ibrs").value, 0.1 * 0.27, 1e-9);
}

TEST(published_figures_are_marked_and_downfall_stays_out_of_the_total)
{
    SCOPED(observations)
    seen = uncounted("spectre_v2:Mitigation: IBRS\ngather_data_sampling:Mitigation: Microcode\n");

    add_calls(&seen.whole, "read", 10);

    OWNED(cost_estimate) *estimate = price(&seen);
    OWNED_MEMORY char *finding = observed_estimate_finding(estimate);
    for (size_t i = 0; i < estimate->whole.priced_count; i++)
        assert_string_equal(estimate->whole.priced[i].method, "published");
    assert_near(estimate->whole.total.value, 0.5 * 0.27, 1e-9);
    assert_true(estimate->whole.total.high == share_of(&seen, "ibrs").high);
    assert_true(share_of(&seen, "gds-microcode").high > 0.25 && !estimate->whole.is_floor);
    assert_contains(finding, "AVX gather");
}

static char *remedy_of(const char *call, const char *company, double bytes_each)
{
    SCOPED(observations) seen = uncounted(SAFE_RET);

    add_calls(&seen.whole, call, 2000);
    add_calls(&seen.whole, company, text_after(company, "epoll") ? 20 : 1000);
    seen.whole.read_writes = 2000;
    seen.whole.bytes = 2000 * bytes_each;

    OWNED(cost_estimate) *estimate = price(&seen);
    return xstrdup(estimate->whole.top_calls[0].remedy ?: "none");
}

TEST(remedies_fit_what_was_seen)
{
    static const struct {
        const char *call, *company;
        double bytes_each;
        const char *remedy;
    } cases[] = {
        {"read", "write", 16, "larger buffers"},   {"read", "write", 1 << 20, "none"},
        {"read", "epoll_pwait", 50, "round trip"}, {"recvfrom", "sendto", 0, "round trip"},
        {"close", "accept4", 0, "connections"},    {"close", "openat", 0, "file open"},
        {"epoll_ctl", "read", 0, "none"},          {"mmap", "execve", 0, "fewer processes"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        OWNED_MEMORY char *remedy = remedy_of(cases[i].call, cases[i].company, cases[i].bytes_each);

        assert_contains(remedy, cases[i].remedy);
        assert_null(strstr(remedy, "prepared"));
    }
}

static double any_amount(struct random *random)
{
    return random_below(random, 4) ? pow(10, (double)random_below(random, 8000) / 1000) : 0;
}

static bool is_ordered(struct interval share)
{
    return 0 <= share.low && share.low <= share.value && share.value <= share.high &&
           share.high <= 1;
}

TEST(any_activity_gives_ordered_shares_and_the_same_ones_from_its_file)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct random random = random_stream(15, seed);
        SCOPED(observations)
        seen = uncounted(SAFE_RET RETPOLINE VERW OPT_IN_SSBD_TEXT "meltdown:Mitigation: PTI\n");
        SCOPED(observations) again = {0};

        seen.whole.system_s = (double)random_below(&random, 11) / 10;
        seen.whole.opted_in_s[seed % OPT_INS] = (double)random_below(&random, 3) / 2;
        seen.whole.faults = any_amount(&random);
        seen.whole.switches = seed % 5 ? any_amount(&random) : NAN;
        seen.whole.bytes = any_amount(&random);
        tally_add(seen.whole.samples, "[user]", any_amount(&random));
        tally_add(seen.whole.samples, "tcp_ack_[k]", any_amount(&random));
        if (seed % 3)
            add_calls(&seen.whole, "sendto", any_amount(&random));

        OWNED(cost_estimate) *estimate = price(&seen);
        OWNED_JSON json_t *record = cost_estimate_to_json(estimate);
        const struct cost_sheet *sheet = &estimate->whole;
        assert_that(is_ordered(sheet->total), "the total of seed %d", (int)seed);
        for (size_t i = 0; i < sheet->priced_count; i++)
            assert_that(
                is_ordered(sheet->priced[i].share) &&
                    (!i || sheet->priced[i].share.value <= sheet->priced[i - 1].share.value),
                "%s of seed %d", sheet->priced[i].mechanism, (int)seed);

        json_object_set_new(record, "observations", observations_to_json(&seen));
        assert_true(observations_from_record(record, &again));

        OWNED(cost_estimate) *second = price(&again);
        assert_near(second->whole.total.high, sheet->total.high, 1e-12);
        assert_near(second->whole.total.value, sheet->total.value, 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thunk_costs_its_count_times_its_price_and_only_one_return_thunk_runs),
        cmocka_unit_test(thunks_cannot_take_more_than_most_of_the_time_in_the_kernel),
        cmocka_unit_test(kernel_code_that_no_event_explains_counts_unless_it_only_copies),
        cmocka_unit_test(the_cpus_own_count_wins_unless_it_is_absurd),
        cmocka_unit_test(with_no_counts_the_system_time_gives_a_wider_answer),
        cmocka_unit_test(the_null_calls_excess_is_shared_and_the_rest_is_shown),
        cmocka_unit_test(an_excess_with_no_mitigation_on_entry_is_nobodys_cost),
        cmocka_unit_test(only_what_is_turned_on_is_paid_for),
        cmocka_unit_test(ibpb_on_context_switch_is_not_paid_on_kernel_entry),
        cmocka_unit_test(stibp_is_not_counted_again_in_the_price_of_ibpb),
        cmocka_unit_test(a_virtual_machine_pays_for_ibpb_on_its_exits),
        cmocka_unit_test(ibrs_is_not_charged_for_clearing_memory),
        cmocka_unit_test(published_figures_are_marked_and_downfall_stays_out_of_the_total),
        cmocka_unit_test(remedies_fit_what_was_seen),
        cmocka_unit_test(any_activity_gives_ordered_shares_and_the_same_ones_from_its_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
