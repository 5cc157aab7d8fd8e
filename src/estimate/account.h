/* What a watch has seen of its target, or of one service, and the activity that follows from it. */
#pragma once

#include "agent/observe/counter.h"
#include "estimate/activity.h"
#include "estimate/windows.h"

/* Zero-initialise it. */
struct account {
    struct counts window;  /* of the one in progress */
    struct counts counted; /* of all windows */
    struct windows windows;
    double idle_wall_s; /* of the windows since it last ran in one */
    json_t *samples;    /* by kernel symbol */
};

/* What is the same for all accounts of a watch. */
struct watch_facts {
    const struct counter *counter; /* NULL: nothing was counted */
    bool counts_returns;
    double wall_s;
    double window_s; /* all of them together */
    double call_s;
    double counting_s;
    double own_cpu_s; /* spectax's */
    struct machine_usage machine;
};

void account_add_sample(struct account *account, const char *frame);
/* `counting_s` is what counting added to a null call just then. */
void account_end_window(struct account *account, double length_s, double counting_s);
/* `used` covers the whole watch. The counts stay unknown if no window saw it run. */
struct activity account_conclude(const struct account *account, const struct usage *used,
                                 bool missed_tasks, const struct watch_facts *facts);
void account_clear(struct account *account);
