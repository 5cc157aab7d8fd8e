/* Every run and every benchmark of an output. The expected values are model-labelled. */
#include "support/check.h"

#include "base/random.h"
#include "base/text.h"
#include "reader/tools/tools.h"

struct example {
    const char *tool;
    const char *text;
    const char *expected; /* "NAME:HEADLINE ..." for each sample, or a part of the error */
    const char *warning;  /* a part of one; NULL for none at all */
};

#define PGBENCH(clients, tps) \
    "transaction type: a\nnumber of clients: " #clients "\ntps = " #tps " (without initial c)\n"
#define FIO(pid, iops) \
    "j: (groupid=0, jobs=1): err= 0: pid=" #pid "\n read: IOPS=" #iops \
    ", BW=x\nRun status group 0\n"
#define CSV_HEAD \
    "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label," \
    "error_occurred,error_message\n"
#define JSON(rows) "{\"context\": {}, \"benchmarks\": [" rows "]}"
#define ROW(name, more) "{\"name\": \"" name "\", \"real_time\": 2, \"time_unit\": \"ms\"" more "}"

static const struct example readable[] = {
    {"pgbench", PGBENCH(4, 10.5) PGBENCH(4, 11.5) PGBENCH(4, 30.5), ":10.5 :11.5 :30.5", NULL},
    {"pgbench", PGBENCH(1, 10.5) PGBENCH(8, 70.5) PGBENCH(1, 11.5),
     "clients=1:10.5 clients=8:70.5 clients=1:11.5", NULL},
    {"pgbench", "latency average = 1.5 ms\n" PGBENCH(4, 10.5), ":10.5", "left out"},
    {"redis-benchmark", "SET: 5.5 requests per second\nSET: 6.5 requests per second\n", ":5.5 :6.5",
     NULL},
    {"fio", FIO(7, 100) FIO(8, 200), ":100 :200", NULL},
    {"fio", FIO(7, 100) FIO(7, 200), ":200", NULL},

    {"go-bench",
     "BenchmarkA-8 10 1.5 ns/op\nBenchmarkB/n-2-8 10 2000 ns/op\nBenchmarkA-8 9 2 ns/op",
     "A:1.5e-09 B/n-2:2e-06 A:2e-09", NULL},
    {"go-bench", "BenchmarkA 1 4 ns/op\nBenchmarkA-2 1 3 ns/op\n", "A:4e-09 A-2:3e-09", NULL},
    {"go-bench", "pkg: x\nBenchmarkA 1 4 ns/op\nBenchmarkB 1 5 ns/op\npkg: y\nBenchmarkA 1 3 ns/op",
     "A pkg=x:4e-09 B:5e-09 A pkg=y:3e-09", NULL},
    {"go-bench", "BenchmarkA-2 \tn: 1\nn: 100\n 100\t 4 ns/op\n", "A:4e-09", NULL},
    {"go-bench", "BenchmarkA\nn: 1\nBenchmarkA 1 4 ns/op\nBenchmarkA\nn: 2\nBenchmarkA 1 5 ns/op",
     "A:4e-09 A:5e-09", NULL},
    {"go-bench", "BenchmarkA 1 4 ns/op\nBenchmarkB \t--- FAIL: BenchmarkB\n", "A:4e-09",
     "B is left out: it failed"},
    {"go-bench", "BenchmarkA 1 4 ns/op\nBenchmarkB \tpanic: no\n", "A:4e-09", "B is left out"},
    {"go-bench", "BenchmarkA 1 4 ns/op 3 hits\n", "A:4e-09", "'hits' is left out"},
    {"go-bench",
     "{\"Action\":\"output\",\"Output\":\"BenchmarkA \\t\"}\n"
     "{\"Action\":\"output\",\"Output\":\"1\\t4 ns/op\\n\"}\n",
     "A:4e-09", NULL},

    {"google-benchmark",
     "f<a, b> 2 ms 1 ms 9\nf<a, b> 4 ms 1 ms 9\nf<a, b>_mean 3 ms 1 ms 2\n"
     "f<a, b>_cv 1 % 1 % 2\nf<a, b>_max 4 ms 1 ms 2\nf_BigO 1 N 1 N\ng_mean 1.5 us 1 us 7\n",
     "f<a, b>:0.002 f<a, b>:0.004 g_mean:1.5e-06", NULL},
    {"google-benchmark", "f 2 s 1 s 9 hits=4\n", "f:2", "'hits' is left out"},
    {"google-benchmark", "f 2 s 1 s 9\ng ERROR OCCURRED: 'no disk'\n", "f:2", "no disk"},
    {"google-benchmark", "f 2 s 1 s 9\ng_mean 1 s 1 s 3\ng_median 1 s 1 s 3\n", "f:2",
     "g is left out"},
    {"google-benchmark",
     CSV_HEAD "\"f,\"\"\",9,2,1,us,,,,,\n\"f,\"\"_mean\",1,2,1,us,,,,,\nLoad Average: 1, 2, "
              "3\n\"g\",,,,,,,,false,\"no\"",
     "f,\":2e-06", "g is left out: it was skipped"},
    {"google-benchmark", "name;iterations;real_time;cpu_time;time_unit\nf;9;2,5;1;s\n", "f:2.5",
     NULL},
    /* A quote inside a name is text, and a spreadsheet's apostrophe before a formula is not. */
    {"google-benchmark", CSV_HEAD "f/3\"disk,9,2,1,s,,,,,\n'-g,9,4,1,s,,,,,\n'h,9,6,1,s,,,,,\n",
     "f/3\"disk:2 -g:4 'h:6", NULL},
    {"google-benchmark",
     JSON(ROW("f", "") "," ROW("f_top", ", \"run_type\": \"aggregate\", \"x\": NaN")), "f:0.002",
     NULL},
    {"google-benchmark", JSON(ROW("f", ",\"family_index\":0") "," ROW("f", ",\"family_index\":1")),
     "f family=0:0.002 f family=1:0.002", NULL},
    {"google-benchmark", JSON(ROW("f", "") "," ROW("g", ", \"error_occurred\": true")), "f:0.002",
     "g is left out: it failed"},
};

static const struct example refused[] = {
    {"pgbench", PGBENCH(4, 10.5) "Run was aborted\n" PGBENCH(4, 11.5), "aborted", NULL},
    {"pgbench", "number of transactions actually processed: 5/9\n" PGBENCH(4, 1.5),
     "run 1: the run was aborted", NULL},
    {"pgbench", "nothing", "no result of pgbench", NULL},
    {"go-bench", "BenchmarkA 1 4 ns/op 12", "cut off", NULL},
    {"go-bench", "BenchmarkA 1 -4 ns/op", "negative", NULL},
    {"go-bench", "--- FAIL: BenchmarkA\nFAIL", "a benchmark failed: 'A'", NULL},
    {"google-benchmark", "f_mean 1 s 1 s 3\nf_median 1 s 1 s 3\n", "only aggregates", NULL},
    {"google-benchmark", "{\"context\": {}, \"benchmarks\": [" ROW("f", ""), "cut off", NULL},
    {"google-benchmark", CSV_HEAD "\"f\",9,2,1,n", "time_unit", NULL},
};

static bool read_all(const char *tool, const char *text, struct benchmarks *set, struct error *err)
{
    return tool_read_all(tool_reader_find(tool, err), text, set, err);
}

static char *describe(const struct benchmarks *set)
{
    struct buffer text = {0};

    for (size_t i = 0; i < set->sample_count; i++) {
        buffer_separate(&text, " ");
        buffer_format(&text, "%s:%g", set->names.items[set->samples[i].benchmark],
                      set->samples[i].values[set->headline].value);
    }
    return buffer_take(&text);
}

TEST(each_sample_is_read_under_its_benchmarks_name)
{
    for (const struct example *one = readable; one < readable + COUNT(readable); one++) {
        SCOPED(benchmarks) set = {0};
        struct error err = {0};

        assert_that(read_all(one->tool, one->text, &set, &err), "%s: %s", one->text, err.message);
        assert_made(describe(&set), one->expected);

        OWNED_MEMORY char *warnings = strlist_join(&set.warnings.texts, "\n");
        assert_that(one->warning ? strstr(warnings, one->warning) != NULL : !*warnings, "%s: %s",
                    one->text, warnings);
    }
}

TEST(an_output_without_whole_samples_is_refused)
{
    for (const struct example *one = refused; one < refused + COUNT(refused); one++) {
        SCOPED(benchmarks) set = {0};
        struct error err = {0};

        assert_that(!read_all(one->tool, one->text, &set, &err), "%s", one->text);
        assert_contains(err.message, one->expected);
    }
}

TEST(a_metric_of_the_benchmarks_own_has_its_unit_and_direction)
{
    SCOPED(benchmarks) set = {0};

    assert_true(read_all("go-bench",
                         "Unit hits better=higher\nBenchmarkA-4 1 4 ns/op 2 MB/s 3 hits 5 p99-ns "
                         "6 reqs/s\n",
                         &set, &(struct error){0}));
    assert_int_equal(set.procs, 4);
    assert_near(set.samples[0].values[1].value, 2e6, 0);
    assert_int_equal(set.metric_count, 7);
    assert_true(set.metrics[4].better == BETTER_HIGHER && set.metrics[5].better == BETTER_LOWER &&
                set.metrics[6].better == BETTER_HIGHER);
    assert_string_equal(set.metrics[5].unit, "p99-ns");
    assert_string_equal(set.metrics[6].name, "reqs_per_s");
    assert_near(set.samples[0].values[6].value, 6, 0);
}

TEST(generated_samples_come_back_from_every_form)
{
    static const char *const forms[][4] = {
        {"go-bench", "goos: linux\n", "Benchmark%s-16 \t 100\t %zu ns/op\n", "PASS\n"},
        {"google-benchmark", "", "%s  %zu ns  1 ns  100\n", ""},
        {"google-benchmark", CSV_HEAD, "\"%s\",100,%zu,1,ns,,,,,\n", ""},
        {"google-benchmark", "{\"context\": {}, \"benchmarks\": [",
         "{\"name\": \"%s\", \"real_time\": %zu, \"time_unit\": \"ns\"},",
         "{\"run_type\": \"aggregate\"}]}"},
    };
    struct random random = random_stream(19, 0);

    for (unsigned round = 0; round < test_rounds(200); round++) {
        const char *const *form = forms[round % COUNT(forms)];
        SCOPED(buffer) text = {0};
        SCOPED(buffer) expected = {0};
        SCOPED(benchmarks) set = {0};
        struct error err = {0};

        buffer_add_text(&text, form[1]);
        for (size_t left = 1 + random_below(&random, 12); left; left--) {
            const char *name = LIST("A", "A/n-2", "A_b", "B/8")[random_below(&random, 4)];
            size_t time = 1 + random_below(&random, 900000);
            OWNED_MEMORY char *digits = xformat("%zu", time);
            OWNED_MEMORY char *named = text_replace(form[2], "%s", name);
            OWNED_MEMORY char *row = text_replace(named, "%zu", digits);

            buffer_add_text(&text, row);
            buffer_separate(&expected, " ");
            buffer_format(&expected, "%s:%g", name, (double)time * 1e-9);
        }
        buffer_add_text(&text, form[3]);
        assert_ptr_equal(tool_recognise(text.data), tool_reader_find(form[0], &err));
        assert_that(read_all(form[0], text.data, &set, &err), "%s: %s", text.data, err.message);
        assert_made(describe(&set), expected.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_is_read_under_its_benchmarks_name),
        cmocka_unit_test(an_output_without_whole_samples_is_refused),
        cmocka_unit_test(a_metric_of_the_benchmarks_own_has_its_unit_and_direction),
        cmocka_unit_test(generated_samples_come_back_from_every_form),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
