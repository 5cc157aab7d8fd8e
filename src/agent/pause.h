/* Stops every process below the agent, and lets them go on. It needs Linux's /proc. */
#pragma once

#include "agent/protocol.h"
#include "base/pids.h"

struct pause {
    struct pids stopped; /* parents before their children */
    pid_t lone_process;  /* these two are 0 unless exactly one thread was running */
    pid_t lone_thread;
    int64_t since_ns; /* when the processes stopped working */
    int64_t switches; /* about how many context switches the pause causes them */
    struct turn_report report;
};

struct pause pause_begin(void);
/* A lone running thread goes on at `cpu`, since CPUs differ in their noise. Returns the time. */
int64_t pause_end(const struct pause *pause, int cpu);
void pause_clear(struct pause *pause);
