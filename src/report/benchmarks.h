/* The benchmarks of an import, ranked by cost, and their geometric mean. */
#pragma once

#include "report/report.h"

struct benchmark_cost {
    size_t comparison;
    double cost;
};

/* Of one level. Its benchmarks all have the same level as their baseline. */
struct benchmark_ranking {
    struct benchmark_cost *items; /* the highest cost first */
    size_t count;
    size_t averaged; /* how many of them have a ratio, and so are in the mean */
    struct interval mean;
    enum verdict verdict;
};

struct benchmark_rankings {
    struct benchmark_ranking *items;
    size_t count;
};

/* Finds none unless the import has several benchmarks and one factor. */
void benchmark_rankings_find(const struct report *report, struct benchmark_rankings *rankings);
void benchmark_rankings_clear(struct benchmark_rankings *rankings);

/* The metric that a cell's file gave it. The headline may be made of several such. */
size_t benchmark_own_metric(const struct report *report, size_t cell);
/* The highest geometric mean in a sentence, or NULL. */
char *benchmark_sentence(const struct report *report);
json_t *benchmark_rankings_to_json(const struct report *report);
