/* Written by bench/return-table. */
#include "estimate/kernel_work.h"

const struct operation_work return_table_calls[] = {
    {"getppid", 9, 0},
    {"other", 35, 2},
    {0},
};

const struct operation_work return_table_events[] = {
    {"switches", 70, 6},
    {"faults", 80, 2},
    {"packets", 70, 4},
    {0},
};
