/* In place of the agent's Linux-only parts. A plan that needs one is refused before it runs. */
#include "agent/allocator.h"
#include "agent/guest_init.h"
#include "agent/observe/request.h"

void allocator_note(pid_t pid, struct strlist *found)
{
    (void)pid;
    (void)found;
}

int guest_init(struct hello *hello, struct error *err)
{
    (void)hello;
    error_set(err, ERROR_UNAVAILABLE, "guests are Linux-only");
    return -1;
}

/* So a sample has no hardware counters. */
struct observation *observation_begin(const struct job *job)
{
    (void)job;
    return NULL;
}

void observation_end(struct observation *observation, struct outcome *outcome)
{
    (void)observation;
    (void)outcome;
}

void observation_free(struct observation *observation)
{
    (void)observation;
}
