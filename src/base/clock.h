/* The monotonic clock. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_S INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)

static inline int64_t clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline double clock_seconds(int64_t duration_ns)
{
    return (double)duration_ns / (double)NS_PER_S;
}

static inline double clock_seconds_since(int64_t start_ns)
{
    return clock_seconds(clock_now_ns() - start_ns);
}

static inline struct timespec clock_timespec(int64_t duration_ns)
{
    return (struct timespec){(time_t)(duration_ns / NS_PER_S), (long)(duration_ns % NS_PER_S)};
}
