/* Each tool's formats, old and new. The expected values are model-labelled. */
#include "support/check.h"

#include "base/file.h"
#include "base/text.h"
#include "reader/metrics.h"
#include "reader/tools/tools.h"

struct example {
    const char *tool;
    const char *text;     /* or "@KIND" for tests/fuzz/tools/TOOL.KIND */
    const char *expected; /* "metric=value ...", "metric=" for none; or a part of the error */
    const char *warning;  /* a part of one; NULL for none at all */
};

#define PGBENCH_END "tps = 250.5 (without initial connection time)\n"
#define WRK_END "  5000 requests in 10.00s, 1.00MB read\nRequests/sec: 500.00\n"
#define AB_END "Requests per second: 50.00 [#/sec] (mean)\n"
#define IPERF(id, end) "[" #id "] 0.00-10.00 sec 1.00 GBytes " end "\n"
#define FIO_JOB(group, error) "j: (groupid=" #group ", jobs=1): err= " #error ": pid=7\n"
#define FIO_READ(iops) "  read: IOPS=" #iops ", BW=400KiB/s (410kB/s)(4000KiB/10000msec)\n"

static const struct example readable[] = {
    {"pgbench", "@scripts", "tps=3564.554074 latency=0.000281 errors=0 requests=50", NULL},
    {"pgbench", "@late", "tps=3648.589564", "skipped"},
    {"pgbench", "tps = 90.1 (including reconnection times)", "tps=90.1 errors=", NULL},
    {"pgbench",
     "number of transactions actually processed: 10/10\nlatency average: 0.000 ms\n"
     "tps = 90,500000 (including connections establishing)\n"
     "tps = 95,250000 (excluding connections establishing)\n",
     "tps=95.25 latency= errors=0", NULL},
    {"pgbench", "tps = 90.5 (including connections establishing)", "tps=90.5", "to connect"},
    {"pgbench",
     "number of transactions actually processed: 7/10\n"
     "number of failed transactions: 3 (30.000%)\n" PGBENCH_END,
     "errors=3", "failed transactions: 3"},
    {"pgbench", "tps = 1.5 (without initial connection time)\n" PGBENCH_END, "tps=250.5", "2 runs"},

    {"siege", "@json", "requests_per_second=2576.6 max_latency=0.02 errors=0", NULL},
    {"siege",
     "Transactions: 100 hits\nResponse time: 2.50 ms\nTransaction rate: 10.00 trans/sec\n"
     "Successful transactions: 102\nFailed transactions: 0\nLongest transaction: 40.00 ms\n",
     "latency=0.0025 max_latency=0.04 errors=0", NULL},
    {"siege",
     "{\"failed_transactions\":2,\"response_time\":-nan,\"successful_transactions\":90,"
     "\"transaction_rate\":10.5,\"transactions\":100}",
     "requests_per_second=10.5 errors=12 latency=", "4xx transactions: 12"},
    {"siege", "\"transaction_rate\": 9.5,\n\"failed_transactions\": 1030,", "errors=1030", "early"},

    {"wrk", "@latency", "requests_per_second=2173.57 p99_latency=0.00541 errors=0", NULL},
    {"wrk",
     "Running 2m test @ u\n Latency 1.10m 20.00s 1.50m 60.00%\n 99.000% 1.25s\n"
     " 900 requests in 1.50m, 1KB read\n Socket errors: connect 1, read 2, write 3, timeout 4\n"
     " Non-2xx or 3xx responses: 5\nRequests/sec: 10.00\n",
     "latency=66 max_latency=90 p99_latency=1.25 errors=15", "responses: 15"},
    {"wrk", "5000 requests in 10.00s, 1MB read\nRequests/sec: 50", "errors=0", "cut or edited"},

    {"ab", "@404", "requests_per_second=1332.53 latency=0.00075 errors=20", "requests: 20"},
    {"ab",
     "Failed requests: 9\n (Connect: 0, Receive: 2, Length: 7, Exceptions: 0)\n"
     "Non-2xx responses: 7\n" AB_END,
     "errors=9", "requests: 9"},
    {"ab", "Failed requests: 4\n (Connect: 0, Length: 4, Exceptions: 0)\n" AB_END, "errors=4",
     "-l"},
    {"ab", "Completed 100 requests\n" AB_END, "requests_per_second=50", "interrupted"},
    {"ab", AB_END "Completed 100 requests\nFinished 150 requests\n", "requests_per_second=50",
     NULL},

    {"sysbench", "@oltp", "tps=584.75 queries_per_second=12404.53 errors=45", "deadlocks: 45"},
    {"sysbench", "@cpu", "tps=3576.28 p95_latency=0.00029 requests=3580 errors=", NULL},
    {"sysbench", "@memory", "tps=6412381.94 bytes_per_second=6566277283.84", NULL},
    {"sysbench", "@fileio", "tps=98364.163584 bytes_per_second=1594359808", NULL},
    {"sysbench", "total time: 4.0000s\ntotal number of events: 10000\nDone", "tps=2500", NULL},
    {"sysbench", "events per second: 35\n", "tps=35", "last digits"},
    {"sysbench",
     "Read 0b  Written 20Mb  Total transferred 20Mb  (2Mb/sec)\n 128.00 Requests/sec executed\n",
     "tps=128 bytes_per_second=2097152", NULL},
    {"sysbench",
     "read:  IOPS=64.00 1.00 MiB/s (1.05 MB/s)\nwrite: IOPS=128.00 2.00 MiB/s (2.10 MB/s)\n"
     "fsync: IOPS=8.00\n",
     "tps=200 bytes_per_second=3145728", NULL},

    {"redis-benchmark", "@full",
     "requests_per_second=51948.0518 set_per_second=52631.58 p99_latency= requests=4000", NULL},
    {"redis-benchmark", "@csv", "get_per_second=58823.53 latency=0.0005245", NULL},
    {"redis-benchmark", "@quiet",
     "requests_per_second=48780.49 lrange_100_per_second=35714.29 lpush_per_second=", NULL},
    {"redis-benchmark",
     "GET: 10.00\n====== GET ======\n 100 requests completed in 1.00 seconds\n"
     "100.00% <= 1 milliseconds\n100.00 requests per second\n",
     "requests_per_second=100 get_per_second=", NULL},
    {"redis-benchmark", "\"SET\",\"100.00\"\n\"GET\",\"300.00\"\n", "requests_per_second=150",
     NULL},
    {"redis-benchmark", "GET: 1.00 requests per second\nGET: 2.00 requests per second\n",
     "requests_per_second=2", "2 runs"},

    {"fio", "@jobs", "iops=115200 read_iops=55400 requests=512", NULL},
    {"fio", "@json", "iops=64000 bytes_per_second=262144000 requests=256", NULL},
    {"fio", FIO_READ(9) " lat (usec): min=1, max=9, avg=8.00, stdev=1\n write: IOPS=1, BW=0 (0)",
     "iops=10 latency=", NULL},
    {"fio", "@terse", "iops=42666 write_iops=20666", NULL},
    {"fio",
     FIO_JOB(0, 0) " read : io=10MB, bw=1200KB/s, iops=300 , runt= 8533msec\n"
                   "  clat (usec): min=1, max=9, avg= 5.00, stdev=1\n"
                   "  lat (usec): min=1, max=9, avg= 8.00, stdev=1\n"
                   " write: io=10MB, bw=400 KB/s, iops=100, runt= 8533msec\n"
                   "  lat (msec): min=1, max=9, avg= 2.00, stdev=1\n",
     "iops=400 bytes_per_second=1638400 latency=0.000506", NULL},
    {"fio", "read: IOPS=100, BW=410kB/s (400KiB/s)(4MB/10000msec)", "bytes_per_second=409600",
     NULL},
    {"fio", FIO_JOB(0, 0) FIO_READ(100) " mixed: IOPS=100, BW=1B/s (1B/s)\n", "iops=100", NULL},
    {"fio", FIO_JOB(0, 0) FIO_READ(100) FIO_JOB(1, 0) FIO_READ(7), "iops=7", "several groups"},
    {"fio",
     FIO_JOB(0, 0) FIO_READ(1) FIO_JOB(0, 0)
         FIO_READ(2) "All clients: (groupid=0, jobs=2): err= 0\n" FIO_READ(3),
     "iops=3", NULL},
    {"fio", FIO_JOB(0, 5) FIO_READ(100) " errors : total=4, first_error=5/<I/O>\n", "errors=4",
     "I/Os: 4"},

    {"perf-bench", "@syscall", "ops_per_second=2152389 elapsed=0.004 headline=1", NULL},
    {"perf-bench",
     "Total time: 0.100 [sec]\n# Running sched/pipe benchmark...\n# Executed 10 pipe\n"
     "Total time:5.800 [sec]",
     "elapsed=5.8 requests=10", "2 runs"},
    {"perf-bench", "@hash", "ops_per_second=1645568 elapsed= headline=1", NULL},
    {"perf-bench", "@wake", "elapsed=0.0001139 headline=0", NULL},
    {"perf-bench", "@memset", "bytes_per_second=27594105093.62 headline=2", NULL},
    {"perf-bench", "Total time: 1,250 [sec]\n 8,000,000 ops/sec", "elapsed=1.25 ops_per_second=8e6",
     NULL},

    {"perf-stat", "@once", "elapsed=0.001526858 task_clock=0.00076 cycles=", NULL},
    {"perf-stat", "@repeat", "elapsed=0.0007345", NULL},
    {"perf-stat", "2\u202f500 cycles:u\n 7 cycles-t\n 1,250 +- 0,010 seconds time elapsed",
     "cycles=2500 elapsed=1.25", NULL},
    {"perf-stat", "<not counted> cpu_atom/cycles/\n900 cpu_core/cycles/\n1.5 seconds time elapsed",
     "elapsed=1.5 cycles=", "did not count"},
    {"perf-stat", "5 cycles\n3 cycles:u\n1.5 seconds time elapsed", "cycles=", "more than once"},
    {"perf-stat", "./a: Killed\n1.5 seconds time elapsed", "elapsed=1.5", "signal"},
    {"perf-stat", "1500000,ns,duration_time,1500000,100.00,,", "elapsed=0.0015", NULL},

    {"psql", "@error", "elapsed=0.000565 errors=1 requests=2", "statements: 1"},
    {"psql", " Planning Time: 1.000 ms\n Execution Time: 8.000 ms\nTime: 9,500 ms",
     "elapsed=0.0095", NULL},
    {"psql", " Execution time: 8.000 ms", "elapsed=0.008", "EXPLAIN ANALYZE"},
    {"psql", "Durée : 1500,250 ms (00:01,500)", "elapsed=1.50025", NULL},
    {"psql", "Time: 1.000 ms\nTime: 2.000 ms", "elapsed=0.003", "sum"},

    {"mysql", "@call", "elapsed=0.706 requests=4", "sum"},
    {"mysql", "Empty set, 1 warning (1 hour 2 min 3,50 sec)", "elapsed=3723.5", NULL},
    {"mysql", "mysql> call p();\n1 row in set (1.00 sec)\nQuery OK, 0 rows affected (1.50 sec)",
     "elapsed=1.5", NULL},
    {"mysql", "mysql> do 1; do 2;\nQuery OK, 0 rows affected (1.00 sec)\nEmpty set (1.50 sec)",
     "elapsed=2.5", "sum"},
    {"mysql", "2 rows in set (0.00 sec)", "elapsed=0", "too short"},

    {"sqlplus", "@count", "elapsed=62.5 errors=0", NULL},
    {"sqlplus", "Ecoulé : 01 :00 :00.25", "elapsed=3600.25", NULL},
    {"sqlplus",
     "ERROR at line 1:\nORA-20000: no\nORA-06512: at line 1\nElapsed: 00:00:00.01\n"
     "Elapsed: 00:00:02.00",
     "elapsed=2.01 errors=1", "statements: 1"},

    {"iperf3", "@parallel", "bits_per_second=401e6 retransmits=0 jitter=", NULL},
    {"iperf3", "@udp", "bits_per_second=200e6 jitter=56e-6 lost_datagrams=0 retransmits=", NULL},
    {"iperf3", "@bidir", "bits_per_second=400e6", "two directions"},
    {"iperf3", "@json", "bits_per_second=386358915.596 lost_datagrams=52", NULL},
    {"iperf3", IPERF(5, "2.5 MBytes/sec 7 sender") IPERF(5, "2.0 MBytes/sec receiver"),
     "bits_per_second=16777216 sent_bits_per_second=20971520 retransmits=7", NULL},
    {"iperf3", IPERF(SUM, "9.0 Gbits/sec receiver") IPERF(SUM, "8.0 Gbits/sec receiver"),
     "bits_per_second=8e9", "2 runs"},
    {"iperf3",
     IPERF(5, "9 Kbits/sec receiver") "Server output:\nAccepted connection from a\n" IPERF(
         5, "8 Kbits/sec receiver"),
     "bits_per_second=9000", NULL},
    {"iperf3", "{\"end\": {\"sum\": {\"bits_per_second\": 1000, \"lost_percent\": 25}}}",
     "bits_per_second=750", "less the loss"},
    {"iperf3", "{\"event\": \"end\", \"data\": {\"sum_received\": {\"bits_per_second\": 5}}}",
     "bits_per_second=5", NULL},

    {"memtier", "@text", "ops_per_second=37371.3 latency=53.57e-6 p99_latency=0.001191", NULL},
    {"memtier", "@json", "ops_per_second=37371.3 latency= p99_latency=0.001191", NULL},
    {"memtier", "@runs", "ops_per_second=18382.28", "mean of several"},
    {"memtier", "Type Ops/sec Latency KB/sec\nTotals 50.00 2.500 1.00\n",
     "latency=0.0025 bytes_per_second=1024 p99_latency=", NULL},

    {"stress-ng", "@text", "ops_per_second=24459.14036156", "geometric mean"},
    {"stress-ng", "@yaml", "ops_per_second=7529.232991 ops_per_cpu_second=10382.537031", NULL},
    {"stress-ng", "stress-ng: info: [7] get 90 1.0e+00 0.00 0.00 9.0e+01 0.00\n",
     "ops_per_second=90 ops_per_cpu_second=", NULL},

    {"go-bench", "BenchmarkA 1 2 ns/op 8 B/op\nBenchmarkB 1 8 ns/op 0 B/op\n",
     "time_per_op=4e-9 bytes_per_op=", "geometric mean"},
    {"go-bench", "BenchmarkA 1 2 ns/op\nBenchmarkA 1 8 ns/op\n", "time_per_op=5e-9", "their mean"},
    {"google-benchmark", "f 2 ms 1 ms 9 bytes_per_second=2G/s items_per_second=3k/s\n",
     "real_time=0.002 cpu_time=0.001 bytes_per_second=2147483648 items_per_second=3000", NULL},

    {"time", "@zsh", "elapsed=0.102", NULL},
    {"time", "@tcsh", "elapsed=0.1 system_time=0.001", NULL},
    {"time", "@busybox", "elapsed=0.1", NULL},
    {"time", "user 5\nreal 1,50\nuser 1,25\nsys 0,00", "elapsed=1.5 user_time=1.25", NULL},
    {"time", "1.00user 2.00system 1:02:03elapsed 9%CPU (0avgtext+0avgdata 4maxresident)k",
     "elapsed=3723 peak_memory=4096", NULL},
    {"time", "make  1,00s user 2,00s system 99% cpu 1:03,25 total", "elapsed=63.25", NULL},
    {"time", "  3.50 real  1.00 user  0.25 sys", "elapsed=3.5 system_time=0.25", NULL},
    {"time", "Executed in 80.50 millis fish external\n usr time 1.50 secs 0.04 millis 1.50 secs",
     "elapsed=0.0805 user_time=1.5", NULL},
    {"time", "Command exited with non-zero status 2\nreal 0.50", "elapsed=0.5", "failed"},
};

static const char *const refused[][3] = {
    {"pgbench", PGBENCH_END "pgbench: error: Run was aborted; the above", "line 2: the run was"},
    {"pgbench", "Client 3 aborted in state 4: ERROR\n" PGBENCH_END, "aborted"},
    {"pgbench", "number of transactions actually processed: 7/10\n" PGBENCH_END, "7 of 10"},
    {"pgbench", "number of transactions actually processed: 0\n" PGBENCH_END, "no requests"},
    {"pgbench", "progress: 5.0 s, 800.0 tps, lat 9.000 ms stddev 5.000", "no result"},
    {"pgbench", PGBENCH_END "pgbench (16.1)\n", "the last of 2 runs"},
    {"pgbench", "tps = 1,234 (without initial connection time)", "thousands or decimals"},
    {"siege",
     "siege aborted due to excessive socket failure; you\nTransaction rate: 5.00 trans/sec",
     "aborted"},
    {"siege", "{\"transactions\": 0, \"transaction_rate\": 0.00, \"failed_transactions\": 9}",
     "transactions: 9"},
    {"siege", "{\"transactions\": 10, \"transaction_rate\": 0.00}", "rate of zero"},
    {"wrk", "Running 30s test @ u\n" WRK_END, "after 10 s of 30 s"},
    {"wrk", "0 requests in 10.00s, 0.00B read\nRequests/sec: 0.00", "no requests"},
    {"ab", "apr_socket_recv: Connection reset\nTotal of 70 requests completed", "aborted"},
    {"sysbench", "FATAL: mysql_stmt_execute() returned error 2013\nevents per second: 5.00",
     "FATAL"},
    {"sysbench", "transactions: 0 (0.00 per sec.)", "no requests"},
    {"redis-benchmark", "GET: inf requests per second", "raise -n"},
    {"redis-benchmark", "GET: 9.00 requests per second\nError from server: NOAUTH", "NOAUTH"},
    {"redis-benchmark", "SET: 9.00 requests per second\n====== GET ======", "ends before"},
    {"redis-benchmark", "\"SET\",\"\",\"0.1\",\"0.1\",\"0.1\",\"0.1\",\"0.1\",\"1.2\"", "CSV"},
    {"redis-benchmark", "\"SET\",\"9.00\",\"0.5\"", "CSV"},
    {"redis-benchmark", "\"SET\",\"9.00\"\n\"GET\",\"8.", "CSV"},
    {"redis-benchmark", "test;rps;avg_latency_ms\nSET;9;0,5", "CSV"},
    {"fio", FIO_READ(100) " write: IOPS=1", "cannot be read"},
    {"fio", "{\"jobs\": [{\"read\": {\"iops\": 5}, \"write\": {\"iops\": null}}]}", "write iops"},
    {"psql", "Time: 1.000 ms\nTime: -2.000 ms", "cannot be read"},
    {"sqlplus", "Elapsed: 00:00:01.00\nElapsed: 00:0", "cannot be read"},
    {"fio", "fio: terminating on signal 2\n" FIO_READ(100), "aborted"},
    {"fio", FIO_JOB(0, 28) FIO_READ(100), "error 28"},
    {"fio", "{\"fio version\": \"fio-3.33\", \"jobs\": [{\"read\": {\"iops\": 5", "cut off"},
    {"fio", "3;fio-3.33;a;0;0;528;88000;22", "cut off"},
    {"iperf3", IPERF(5, "9 Gbits/sec receiver") IPERF(7, "9 Gbits/sec receiver"), "before the sum"},
    {"iperf3", IPERF(5, "9 Gbits/sec 0 sender"), "no result"},
    {"iperf3", IPERF(5, "9 Gbits/sec receiver") "iperf3: interrupt - the client", "aborted"},
    {"iperf3", "{\"end\": {}, \"error\": \"unable to connect\"}", "unable to connect"},
    {"memtier", "Type Ops/sec Latency KB/sec\nTotals 50.00 2.5", "does not fit"},
    {"memtier", "BEST RUN RESULTS\nType Ops/sec KB/sec\nTotals 50.00 2.5\n", "no result"},
    {"memtier", "server a handle error response: -NOAUTH", "NOAUTH"},
    {"stress-ng", "stress-ng: info: [7] failed: 1: get (1)", "a stressor failed"},
    {"stress-ng", "stress-ng: info: [7] successful run completed in 1.00s", "no result"},
    {"go-bench", "BenchmarkA 1 2 ns/op\n--- FAIL: BenchmarkB\n", "failed: 'B'"},
    {"perf-bench", "0.125", "no result"},
    {"perf-stat", "Workload failed: No such file\n0.001 seconds time elapsed", "aborted"},
    {"psql", "ERROR:  syntax error\nTime: 0.200 ms", "failed statements: 1"},
    {"psql", "Time: 1.000 ms\nERROR:  canceling statement due to user request\nTime: 9.000 ms",
     "canceling"},
    {"mysql", "1 row in set (1.00 sec)\nERROR 2013 (HY000): Lost connection", "aborted"},
    {"mysql", "ERROR 1064 (42000) at line 1: syntax", "failed statements: 1"},
    {"sqlplus", "ORA-01013: user requested cancel\nElapsed: 00:00:09.00", "aborted"},
    {"sqlplus", "FEHLER in Zeile 1:\nORA-00942: x\nAbgelaufen: 00:00:00.01", "statements: 1"},
    {"time", "Command terminated by signal 9\nreal 0.50", "aborted"},
};

static char *example_text(const struct example *example)
{
    OWNED_MEMORY char *path = xformat("tests/fuzz/tools/%s.%s", example->tool, example->text + 1);
    SCOPED(buffer) bytes = {0};

    if (*example->text != '@')
        return xstrdup(example->text);
    assert_that(file_read(path, 1 << 20, &bytes), "cannot read %s", path);
    return text_plain(bytes.data, bytes.length);
}

static double value_of(const struct tool_reader *reader, const struct reading *reading,
                       const char *name)
{
    for (size_t i = 0; reader->metrics[i].name; i++)
        if (text_equal(reader->metrics[i].name, name))
            return reading->values[i].value;
    if (text_equal(name, "headline"))
        return (double)reading->headline;
    assert_string_equal(name, "requests");
    return reading->requests;
}

static void check_example(const struct example *example)
{
    struct error err = {0};
    const struct tool_reader *reader = tool_reader_find(example->tool, &err);
    OWNED_MEMORY char *text = example_text(example);
    SCOPED(reading) reading = {0};
    SCOPED(strlist) pairs = {0};

    assert_that(tool_read(reader, text, &reading, &err), "%s\n%s", example->text, err.message);
    strlist_split(&pairs, example->expected, " ");
    for (size_t i = 0; i < pairs.count; i++) {
        char *number = pairs.items[i];
        const char *name = strsep(&number, "=");
        double value = value_of(reader, &reading, name);

        assert_that(*number ? fabs(value - strtod(number, NULL)) <= 1e-9 * value : isnan(value),
                    "%s\n%s is %.12g, not '%s'", example->text, name, value, number);
    }

    OWNED_MEMORY char *warnings = strlist_join(&reading.warnings.texts, "\n");
    assert_that(example->warning ? strstr(warnings, example->warning) != NULL : !*warnings,
                "%s\nwarnings: %s", example->text, warnings);
}

TEST(each_format_gives_its_metrics_and_warnings)
{
    for (size_t i = 0; i < COUNT(readable); i++)
        check_example(&readable[i]);
}

TEST(what_is_no_whole_run_is_refused_with_the_cause)
{
    for (size_t i = 0; i < COUNT(refused); i++) {
        SCOPED(reading) reading = {0};
        struct error err = {0};

        assert_that(
            !tool_read(tool_reader_find(refused[i][0], &err), refused[i][1], &reading, &err),
            "was read: %s", refused[i][1]);
        assert_contains(err.message, refused[i][2]);
    }
}

TEST(metrics_fit_a_reading_and_clash_with_no_other)
{
    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++) {
        SCOPED(strlist) names = {0};

        for (size_t i = 0; i < metrics_of_usage_count; i++)
            strlist_add(&names, metrics_of_usage[i].name);
        for (const struct tool_metric *metric = (*reader)->metrics; metric->name; metric++)
            assert_that(strlist_add_once(&names, metric->name), "%s clashes", metric->name);
        assert_in_range(names.count - metrics_of_usage_count, 1, TOOL_MOST_METRICS);
    }
}

TEST(the_command_line_tells_the_headline_of_perf_bench)
{
    static const char *const cases[][2] = {
        {"perf bench sched messaging --pipe -g 20", "elapsed"},
        {"taskset -c 0 /usr/bin/perf bench sched pipe", "ops_per_second"},
        {"perf bench futex hash", "ops_per_second"},
        {"perf bench futex wake", "elapsed"},
        {"perf bench mem memcpy -f default", "bytes_per_second"},
        {"./script pipe", "elapsed"},
    };
    struct error err = {0};
    const struct tool_reader *reader = tool_reader_find("perf-bench", &err);

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(reader->metrics[tool_headline(reader, cases[i][0])].name, cases[i][1]);
}

TEST(a_rate_is_as_coarse_as_the_clock_behind_it)
{
    struct error err = {0};
    SCOPED(reading) reading = {0};

    assert_true(tool_read(tool_reader_find("siege", &err),
                          "Elapsed time: 0.50 secs\nTransaction rate: 200.00 trans/sec", &reading,
                          &err));
    assert_near(reading.values[0].step, 4, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_gives_its_metrics_and_warnings),
        cmocka_unit_test(what_is_no_whole_run_is_refused_with_the_cause),
        cmocka_unit_test(metrics_fit_a_reading_and_clash_with_no_other),
        cmocka_unit_test(the_command_line_tells_the_headline_of_perf_bench),
        cmocka_unit_test(a_rate_is_as_coarse_as_the_clock_behind_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
