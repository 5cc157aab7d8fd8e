/* From the system calls counted in a few short windows to those of a whole watch. No I/O. */
#pragma once

#include "estimate/range.h"

/* What is known of the whole watch as well as of each window, and so can scale the count. */
enum pace {
    PACE_CPU,
    PACE_WALL,
    PACE_READ_WRITES,
    PACES,
};

struct window {
    double calls;
    double paces[PACES];
    double counting_s; /* what counting added to a null call just then */
    double other_events;
};

/* Sums alone, so that a longer watch takes no more memory. Zero-initialise it. */
struct windows {
    size_t count;
    double calls;
    double calls_squared;
    double other_events;
    double counting_s; /* of all events */
    struct {
        double sum, squared, by_calls;
    } paces[PACES];
};

void windows_add(struct windows *windows, const struct window *window);
/* `totals` include the windows. Unknown when the windows saw no work. */
struct interval windows_extrapolate(const struct windows *windows, const double totals[PACES],
                                    double call_s);
