/* Each format is written from known samples, which must come back; damaged, it must do no harm. */
#include "base/text.h"
#include "report/benchmarks.h"
#include "support/check.h"
#include "support/imported.h"
#include "support/noise.h"

#define BENCHMARKS 3
#define RUNS 4

/* Times in seconds. A format may give a benchmark as a rate, which is the inverse. */
struct suite {
    double seconds[BENCHMARKS][RUNS];
    bool is_rate[BENCHMARKS];
    size_t unit[BENCHMARKS];
};

static const struct {
    const char *symbol;
    const char *word;
    double seconds;
} units[] = {{"s", "Seconds", 1}, {"ms", "Milliseconds", 1e-3}, {"us", "Microseconds", 1e-6}};

static double printed(const struct suite *suite, size_t benchmark, size_t run)
{
    double time = suite->seconds[benchmark][run] / units[suite->unit[benchmark]].seconds;

    return suite->is_rate[benchmark] ? 1 / time : time;
}

static void add_runs(struct buffer *out, const struct suite *suite, size_t benchmark,
                     const char *before, const char *after, const char *between)
{
    for (size_t run = 0; run < RUNS; run++)
        buffer_format(out, "%s%s%.12e%s", run ? between : "", before,
                      printed(suite, benchmark, run), after);
}

static char *unit_of(const struct suite *suite, size_t benchmark)
{
    return xformat(suite->is_rate[benchmark] ? "ops/%s" : "%s/op",
                   units[suite->unit[benchmark]].symbol);
}

static void write_hyperfine_1(struct buffer *out, const struct suite *suite, size_t b)
{
    buffer_format(out, "{\"command\": \"b%zu\", \"exit_codes\": [1, 0, 0, 0, 0], \"times\": [9, ",
                  b);
    add_runs(out, suite, b, "", "", ", ");
    buffer_add_text(out, "]}");
}

static void write_hyperfine_2(struct buffer *out, const struct suite *suite, size_t b)
{
    OWNED_MEMORY char *rest =
        xformat(", \"unit\": \"%s\"}, \"exit_code\": 0}", units[suite->unit[b]].word);

    buffer_format(out, "{\"command\": \"x\", \"name\": \"b%zu\", \"measurements\": [", b);
    add_runs(out, suite, b, "{\"time_wall_clock\": {\"value\": ", rest, ",\n");
    buffer_add_text(out, ", {\"time_wall_clock\": {\"value\": 9}, \"exit_code\": null}]}");
}

static void write_jmh(struct buffer *out, const struct suite *suite, size_t b)
{
    OWNED_MEMORY char *unit = unit_of(suite, b);

    buffer_format(out,
                  "{\"benchmark\": \"b%zu\", \"mode\": \"%s\", \"primaryMetric\": {\"score\": 9, "
                  "\"scoreUnit\": \"%s\", \"rawData\": [",
                  b, suite->is_rate[b] ? "thrpt" : "avgt", unit);
    add_runs(out, suite, b, "[", ", \"NaN\"]", ",\n");
    buffer_add_text(out, "]}}");
}

static void write_pyperf(struct buffer *out, const struct suite *suite, size_t b)
{
    buffer_format(out, "{\"metadata\": {\"name\": \"b%zu\"}, \"runs\": [{\"warmups\": [[1, 9]]}, ",
                  b);
    add_runs(out, suite, b, "{\"warmups\": [[8, 9]], \"values\": [", "]}", ",\n");
    buffer_add_text(out, "]}");
}

static void write_phoronix(struct buffer *out, const struct suite *suite, size_t b)
{
    buffer_format(out,
                  "<Result><Title>b&amp;%zu</Title><Scale>%s</Scale><Proportion>%s</Proportion>\n"
                  "<Data><Entry><Identifier>host</Identifier><Value>%.12e</Value><RawString>",
                  b, suite->is_rate[b] ? "Requests Per Second" : "Seconds",
                  suite->is_rate[b] ? "HIB" : "LIB", printed(suite, b, 0));
    add_runs(out, suite, b, "", "", ":");
    buffer_add_text(out, "</RawString></Entry></Data></Result>");
}

static void write_markdown(struct buffer *out, const struct suite *suite, size_t b)
{
    OWNED_MEMORY char *unit = unit_of(suite, b);
    OWNED_MEMORY char *before = xformat("| `b%zu` | **", b);
    OWNED_MEMORY char *after = xformat(" %s** |", unit);

    add_runs(out, suite, b, before, after, "\n");
}

static void write_go(struct buffer *out, const struct suite *suite, size_t b)
{
    OWNED_MEMORY char *before = xformat("BenchmarkB%zu-8\t100\t", b);

    add_runs(out, suite, b, before, " sec/op", "\n");
}

static void write_numbers(struct buffer *out, const struct suite *suite, size_t b)
{
    OWNED_MEMORY char *unit = unit_of(suite, b);
    OWNED_MEMORY char *after = xformat(" %s", unit);

    add_runs(out, suite, b, "", after, "\n");
}

static const struct writing {
    void (*write)(struct buffer *out, const struct suite *suite, size_t benchmark);
    const char *start;
    const char *between;
    const char *end;
    size_t benchmarks;
    bool has_units;
    bool has_rates;
} writings[] = {
    {write_hyperfine_1, "{\"results\": [", ",\n", "]}", BENCHMARKS, false, false},
    {write_hyperfine_2, "{\"schema_version\": 2, \"results\": [", ",", "]}", BENCHMARKS, true,
     false},
    {write_jmh, "[\n", ",\n", "]", BENCHMARKS, true, true},
    {write_pyperf, "{\"benchmarks\": [", ",", "], \"version\": \"1.0\"}", BENCHMARKS, false, false},
    {write_phoronix, "<PhoronixTestSuite>", "\n", "</PhoronixTestSuite>", BENCHMARKS, false, true},
    {write_markdown, "# A\n\n| test | value |\n|--|-:|\n", "\n", "\n\nB", BENCHMARKS, true, true},
    {write_go, "goarch: amd64\n", "\n", "\nPASS\n", BENCHMARKS, false, false},
    {write_numbers, "", "", "\n", 1, true, true},
};

static char *write_side(const struct writing *writing, struct suite *suite, struct random *random)
{
    SCOPED(buffer) out = {0};

    buffer_add_text(&out, writing->start);
    for (size_t b = 0; b < writing->benchmarks; b++) {
        double size = exp(3 * noise_normal(random));

        suite->unit[b] = writing->has_units ? random_below(random, COUNT(units)) : 0;
        for (size_t run = 0; run < RUNS; run++)
            suite->seconds[b][run] = size * (1 + noise_uniform(random) / 10);
        buffer_add_text(&out, b ? writing->between : "");
        writing->write(&out, suite, b);
    }
    buffer_add_text(&out, writing->end);
    return text_replace(out.data, "\n", random_below(random, 2) ? "\r\n" : "\n");
}

static void check_side(const struct report *report, const struct suite *suite, size_t side)
{
    for (size_t cell = side; cell < report->plan->cell_count; cell += 2) {
        const struct cell_result *one = &report->result->cells[cell];
        size_t metric = benchmark_own_metric(report, cell);
        bool is_rate = suite->is_rate[cell / 2];
        double mean = 0;

        assert_int_equal(one->units, RUNS);
        assert_int_equal(report->plan->metrics[metric].better,
                         is_rate ? BETTER_HIGHER : BETTER_LOWER);
        for (size_t run = 0; run < RUNS; run++) {
            double value = pow(suite->seconds[cell / 2][run], is_rate ? -1 : 1);

            assert_near(one->series[metric].values[run] / value, 1, 1e-9);
            mean += value / RUNS;
        }
        if (is_rate != (report_headline(report)->better == BETTER_HIGHER))
            mean = 1 / mean;
        assert_near(report_value(report, cell, report->plan->headline) / mean, 1, 1e-9);
    }
}

TEST(every_format_gives_back_its_samples_in_their_direction)
{
    struct random random = random_stream(19, 0);

    for (unsigned round = 0; round < test_rounds(160); round++) {
        const struct writing *writing = &writings[round % COUNT(writings)];
        struct suite sides[2] = {0};

        for (size_t b = 0; b < BENCHMARKS && writing->has_rates; b++)
            sides[0].is_rate[b] = sides[1].is_rate[b] = random_below(&random, 2);

        OWNED_MEMORY char *before = write_side(writing, &sides[0], &random);
        OWNED_MEMORY char *after = write_side(writing, &sides[1], &random);
        SCOPED(imported) imported = imported_files(LIST(before, after));

        assert_that(imported.report, "%s\n%s", imported.err.message, before);
        assert_int_equal(imported.report->plan->cell_count, 2 * writing->benchmarks);
        check_side(imported.report, &sides[0], 0);
        check_side(imported.report, &sides[1], 1);
    }
}

TEST(a_damaged_file_is_refused_or_makes_a_report)
{
    static const char marks[] = "\"{}[]<>|,:-e0 \n";
    struct random random = random_stream(19, 1);

    for (unsigned round = 0; round < test_rounds(480); round++) {
        const struct writing *writing = &writings[round % COUNT(writings)];
        OWNED_MEMORY char *text = write_side(writing, &(struct suite){0}, &random);
        size_t at = random_below(&random, strlen(text));

        text[at] = marks[random_below(&random, sizeof(marks))];

        SCOPED(imported) imported = imported_files(LIST(text));
        assert_that(imported.report || (!imported.writer && imported.err.kind == ERROR_USAGE), "%s",
                    text);
        /* JSON and XML show when they were cut off. */
        assert_that(text[at] || !strchr("{[<", *writing->start) || !*writing->start ||
                        !imported.report,
                    "%s", text);
    }
}

static void assert_refused(const char *text, const char *cause)
{
    SCOPED(imported) imported = imported_files(LIST(text));

    assert_that(!imported.report, "accepted: %.200s", text);
    assert_contains(imported.err.message, cause);
}

static void assert_refused_when_repeated(const char *start, const char *piece, size_t count,
                                         const char *cause)
{
    SCOPED(buffer) text = {0};

    buffer_add_text(&text, start);
    while (count--)
        buffer_add_text(&text, piece);
    assert_refused(text.data, cause);
}

TEST(xml_has_no_entities_and_has_limits)
{
    assert_refused("<?xml version='1.0'?><!DOCTYPE a [<!ENTITY b SYSTEM 'other.txt'>]><a>&b;</a>",
                   "DOCTYPE");
    assert_refused("<!DOCTYPE a [<!ENTITY b 'x'><!ENTITY c '&b;&b;'>]><PhoronixTestSuite/>",
                   "DOCTYPE");
    assert_refused("<PhoronixTestSuite>&b;</PhoronixTestSuite>", "undefined entity");
    assert_refused("<?xml version='1.0'?><project/>", "not a result of the Phoronix");
    assert_refused_when_repeated("<PhoronixTestSuite>", "<a>", 100, "deeper than the limit");
    assert_refused_when_repeated("<PhoronixTestSuite", " a='>'", 20000, "64 KiB");
    assert_refused_when_repeated("", "[{\"a\":", 5000, "damaged");
}

TEST(what_has_no_samples_is_named)
{
    assert_refused("{\"schema_version\": 3, \"results\": [{\"command\": \"a\"}]}", "schema 3");
    assert_refused("{\"results\": [{\"command\": \"a\", \"mean\": 1}]}", "a summary alone");
    assert_refused("{\"a\": 1}", "no results in a format");
    assert_refused("[{\"benchmark\": \"a\", \"mode\": \"avgt\", \"primaryMetric\": {}}]",
                   "no samples");
    assert_refused("[{\"benchmark\": \"a\", \"primaryMetric\": {\"rawData\": [[1]]}}]", "its mode");
    assert_refused("Benchmark  Mode  Cnt  Score  Error  Units\na thrpt 5 1 ± 2 ops/s\n", "JMH's");
    assert_refused("Benchmark 1: a (2 runs)\n  CPU time 1.0 ms ± 0.1 ms\n", "hyperfine's summary");
    assert_refused("command,time_cpu_mean,time_cpu_stddev,time_cpu_min\na,1,1,1\n", "hyperfine's");
    assert_refused("nbody: Mean +- std dev: 105 ms +- 2 ms\n", "pyperf's summary");
    assert_refused("| Command | Mean [ms] |\n|:---|---:|\n| `a` | 1.0 ± 0.2 |\n", "hyperfine's");
}

TEST(the_values_of_one_process_count_once)
{
    SCOPED(imported)
    imported =
        imported_files(LIST("[{\"benchmark\": \"a\", \"mode\": \"sample\", \"primaryMetric\": "
                            "{\"scoreUnit\": \"s/op\", \"rawDataHistogram\": "
                            "[[[[1, 3], [5, 1]], [[4, 9]]], [[[7, 1]]]]}}]"));
    const struct cell_result *cell = imported.writer->result->cells;

    assert_int_equal(cell->samples, 3);
    assert_int_equal(cell->units, 2);
    assert_near(cell->series[0].values[0], 3, 1e-12);
    assert_near(cell->series[0].values[1], 7, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_back_its_samples_in_their_direction),
        cmocka_unit_test(a_damaged_file_is_refused_or_makes_a_report),
        cmocka_unit_test(xml_has_no_entities_and_has_limits),
        cmocka_unit_test(what_has_no_samples_is_named),
        cmocka_unit_test(the_values_of_one_process_count_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
