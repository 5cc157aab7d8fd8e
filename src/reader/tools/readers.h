/* Each reader, for the list in tools.c. */
#pragma once

#include "reader/metrics.h"
#include "reader/tools/grammar.h"

#define RATE_METRIC(name) name, "1/s", BETTER_HIGHER
#define TIME_METRIC(name) name, "s", BETTER_LOWER
#define COUNT_METRIC(name) name, "count", BETTER_LOWER
#define BYTE_RATE_METRIC "bytes_per_second", "bytes/s", BETTER_HIGHER

extern const struct tool_reader pgbench_reader;
extern const struct tool_reader siege_reader;
extern const struct tool_reader wrk_reader;
extern const struct tool_reader ab_reader;
extern const struct tool_reader sysbench_reader;
extern const struct tool_reader redis_reader;
extern const struct tool_reader fio_reader;
extern const struct tool_reader perf_bench_reader;
extern const struct tool_reader perf_stat_reader;
extern const struct tool_reader sqlplus_reader;
extern const struct tool_reader psql_reader;
extern const struct tool_reader mysql_reader;
extern const struct tool_reader time_reader;
extern const struct tool_reader go_reader;
extern const struct tool_reader google_reader;
extern const struct tool_reader iperf3_reader;
extern const struct tool_reader memtier_reader;
extern const struct tool_reader stress_ng_reader;
