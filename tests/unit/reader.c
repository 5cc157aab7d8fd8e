#include "base/random.h"
#include "reader/metrics.h"
#include "support/check.h"

static struct error err;

TEST(numbers_are_read_as_programs_print_them)
{
    static const struct {
        const char *text;
        double value;
        double step;
    } rows[] = {
        {"8", 8, 1},
        {" 1234.50 ", 1234.5, 0.01},
        {"1,234.5", 1234.5, 0.1},
        {"1.234,5", 1234.5, 0.1},
        {"12,5", 12.5, 0.1},
        {"0,125", 0.125, 0.001},
        {"1,234,567", 1234567, 1},
        {"1'234", 1234, 1},
        {"1 234.5", 1234.5, 0.1},
        {"1\xe2\x80\xaf"
         "234,567",
         1234.567, 0.001},
        {"12,34,567", 1234567, 1},
        {"\xe2\x88\x92"
         "2",
         -2, 1},
        {"1.5e-3", 0.0015, 1e-4},
        {"-.5", -0.5, 0.1},
        {"3.25.", 3.25, 0.01},
        {"1.234", 1.234, 0.001},
    };

    for (size_t i = 0; i < COUNT(rows); i++) {
        struct number number;

        assert_that(number_parse(rows[i].text, &number, &err), "%s", err.message);
        assert_near(number.value, rows[i].value, 0);
        assert_near(number.step / rows[i].step, 1, 1e-9);
    }
}

TEST(what_is_no_number_or_may_be_two_is_refused)
{
    struct number number;

    for (const char *const *bad = LIST("", ".", "-", "nan", "inf", "0x10", "12ms", "1.2.3",
                                       "1,23,4", "1e", "1e999", "1 2", "<not counted>", "1,234");
         *bad; bad++)
        assert_that(!number_parse(*bad, &number, &err), "'%s' gave %g", *bad, number.value);
    assert_contains(err.message, "thousands or decimals");
}

TEST(printed_numbers_come_back_as_strtod_reads_them)
{
    struct random random = {11};

    for (int trial = 0; trial < 20000; trial++) {
        double value =
            ldexp((double)(int32_t)random_next(&random), (int)random_below(&random, 60) - 45);
        OWNED_MEMORY char *text =
            xformat(trial % 2 ? "%.*f" : "%.*e", (int)random_below(&random, 12), value);
        struct number number;

        assert_that(number_parse(text, &number, &err), "%s", err.message);
        assert_near(number.value, strtod(text, NULL), 0);
    }
}

struct printed {
    const char *head;
    const char *tail; /* after a gap, unless NULL */
    const char *errors;
};

static double read_metric(const char *regex, struct printed printed, enum doubt expected)
{
    OWNED(pattern) *pattern = pattern_new(regex, &err);
    SCOPED(outcome) outcome = {.facts.dropped_bytes[STREAM_OUT] = printed.tail != NULL};
    struct printed_value value;

    assert_that(pattern, "%s", err.message);
    buffer_add_text(&outcome.streams[STREAM_OUT].head, printed.head);
    buffer_add_text(&outcome.streams[STREAM_OUT].tail, printed.tail ?: "");
    buffer_add_text(&outcome.streams[STREAM_ERR].head, printed.errors ?: "");
    if (!metrics_read(&outcome, pattern, NUMBER_ANY, &value, &err))
        return NAN;
    assert_int_equal(value.doubt, expected);
    return value.number.value;
}

#define PRINTED(...) ((struct printed){.head = __VA_ARGS__})

TEST(the_last_match_counts)
{
    assert_near(read_metric("t=(\\d+)", PRINTED("t=1 t=22\nt=333 x"), DOUBT_SEVERAL_VALUES), 333,
                0);
    assert_near(read_metric("^([\\d.]+)$", PRINTED("1.5\r\nx 7\r\n"), DOUBT_NONE), 1.5, 0);
    assert_near(read_metric("^(\\d)", PRINTED("1 2\n3 4"), DOUBT_SEVERAL_VALUES), 3, 0);
    assert_near(read_metric("([0-9]*)", PRINTED("a 42 b"), DOUBT_NONE), 42, 0);
    assert_near(read_metric("t:\\s+(\\S+)", PRINTED("t: \033[32m9\033[0m"), DOUBT_NONE), 9, 0);
    assert_near(read_metric("t=(\\d+)", PRINTED("", .errors = "t=5"), DOUBT_NONE), 5, 0);
}

TEST(a_doubtful_number_is_flagged)
{
    read_metric("t=([0-9]+)", PRINTED("t=12.75"), DOUBT_PART_OF_NUMBER);
    read_metric("([0-9.]+) ops", PRINTED("1,234.5 ops"), DOUBT_PART_OF_NUMBER);
    read_metric("t=([0-9.]+)", PRINTED("t=1.5e-05"), DOUBT_PART_OF_NUMBER);
    assert_near(read_metric("t=(.*)", PRINTED("t=1", .errors = "t=2"), DOUBT_BOTH_STREAMS), 1, 0);
}

TEST(a_number_cut_by_the_gap_is_not_read)
{
    assert_near(read_metric("(\\d+)", PRINTED("7\n12", "34\nend"), DOUBT_UNSEEN_MIDDLE), 7, 0);
    assert_near(read_metric("(\\d+)", PRINTED("7\n12", "34\n56"), DOUBT_SEVERAL_VALUES), 56, 0);
    assert_true(isnan(read_metric("(\\d+)", PRINTED("12", "34"), DOUBT_NONE)));
    assert_contains(err.hint, "first and last");
}

TEST(a_value_that_is_printed_twice_is_not_flagged)
{
    assert_near(read_metric("t=(\\d+)", PRINTED("t=5\nt=5"), DOUBT_NONE), 5, 0);
}

TEST(known_units_and_prefixes_are_scaled_and_others_are_not)
{
    static const struct {
        const char *from; /* as it follows a number */
        const char *to;
        double factor;
    } cases[] = {
        {" ms", " s", 1e-3},
        {"µs\n", "ns, done", 1e3},
        {" seconds", " msec.", 1e3},
        {" min", " secs", 60},
        {" ms/op", " us/op", 1e3},
        {"k req/s", " req/s", 1e3},
        {" Mops/s", " ops/s", 1e6},
        {" ops/ms", " ops/s", 1e3},
        {"k", "", 1e3},
        {" GiB/s", " MiB/s", 1024},
        {" kB", " bytes", 1e3},
        {" file", " files", 1},
        {" Gbits/sec", " Mbits/sec", 1e3},
        {" next=1", "", 1},
        {" MB", " Mb", NAN},
        {" it/s", " s/it", NAN},
        {"m30s", "s", NAN},
        {"h30m", "s", NAN},
        {" ticks", " s", NAN},
        {"", " ms", NAN},
        {" apples", " pears", NAN},
        {" Milliseconds", " Seconds", 1e-3},
        {" Mbits/sec", " kB/s", 125},
        {" Ms", " s", NAN},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        double factor = unit_factor(unit_after(cases[i].from).text, unit_after(cases[i].to).text);

        assert_that(isnan(cases[i].factor) ? isnan(factor)
                                           : fabs(factor / cases[i].factor - 1) < 1e-12,
                    "'%s' to '%s': %g", cases[i].from, cases[i].to, factor);
    }
}

TEST(a_unit_leads_to_the_one_that_is_stored)
{
    static const struct {
        const char *unit;
        const char *base;
        double factor;
    } cases[] = {
        {"us/op", "s", 1e-6},
        {"Milliseconds", "s", 1e-3},
        {"ops/ms", "1/s", 1e3},
        {"Requests Per Second", "1/s", 1},
        {"Transactions Per Minute", "1/s", 1.0 / 60},
        {"Mops/s", "1/s", 1e6},
        {"MiB/s", "bytes/s", 0x1p20},
        {"Gbits/sec", "bytes/s", 1.25e8},
        {"B/op", "bytes", 1},
        {"Mb/s", NULL, 0},
        {"Mpix/s", NULL, 0},
        {"ms/s", NULL, 0},
        {"Score", NULL, 0},
        {"", NULL, 0},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        double factor;
        const char *base = unit_base(cases[i].unit, &factor);

        assert_string_equal(base ?: "none", cases[i].base ?: "none");
        assert_that(!base || fabs(factor / cases[i].factor - 1) < 1e-12, "%s", cases[i].unit);
    }
}

TEST(a_field_is_split_into_its_number_and_its_unit)
{
    struct printed_unit unit;

    assert_int_equal(unit_split("1 980.5 ms", &unit), 7);
    assert_string_equal(unit.text, "ms");
    assert_int_equal(unit_split("1.2e3k req/s", &unit), 5);
    assert_string_equal(unit.text, "kreq/s");
    for (const char *const *other = LIST("", "ms", "1h30m", "5 ms or so", "- s"); *other; other++)
        assert_int_equal(unit_split(*other, &unit), 0);
}

TEST(a_regex_that_would_mislead_is_refused)
{
    for (const char *const *bad = LIST("[0-9]+", "(", "t.*?([0-9]+)", "(?:a)(1)"); *bad; bad++)
        assert_that(!pattern_new(*bad, &err) && err.kind == ERROR_USAGE, "%s", *bad);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_programs_print_them),
        cmocka_unit_test(what_is_no_number_or_may_be_two_is_refused),
        cmocka_unit_test(printed_numbers_come_back_as_strtod_reads_them),
        cmocka_unit_test(the_last_match_counts),
        cmocka_unit_test(a_doubtful_number_is_flagged),
        cmocka_unit_test(a_number_cut_by_the_gap_is_not_read),
        cmocka_unit_test(a_value_that_is_printed_twice_is_not_flagged),
        cmocka_unit_test(known_units_and_prefixes_are_scaled_and_others_are_not),
        cmocka_unit_test(a_unit_leads_to_the_one_that_is_stored),
        cmocka_unit_test(a_field_is_split_into_its_number_and_its_unit),
        cmocka_unit_test(a_regex_that_would_mislead_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
