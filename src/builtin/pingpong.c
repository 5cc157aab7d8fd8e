/*
 * Two threads on one CPU take turns: count in a loop that lives in memory, then yield.
 * With ssbd=one only the first is protected, so the kernel toggles SSBD on every switch.
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/text.h"
#include "builtin/builtin.h"
#include "platform/speculation.h"

/* Loop passes in one sample; a switch weighs about as much as SWITCH_PASSES of them. */
#define SAMPLE_PASSES 4000000
#define SWITCH_PASSES 2000
#define LEAST_TURNS 16

struct table {
    uint64_t work;
    uint64_t turns; /* of each player */
    uint64_t warmup_turns;
    atomic_int next;
};

struct player {
    struct table *table;
    int number;
    bool protect;
    bool is_protected;
    int64_t work_ns;
    int64_t total_ns;
};

/* Each pass stores the counter and loads it again, which is what SSBD slows. */
static __attribute__((noinline)) void count_to(uint64_t work)
{
    for (volatile uint64_t counter = 0; counter < work; counter++)
        continue;
}

static int64_t take_turns(const struct player *player, uint64_t turns)
{
    struct table *table = player->table;
    int64_t work_ns = 0;

    while (turns--) {
        /* The scheduler may answer a yield with the same thread; a turn is always one switch. */
        while (atomic_load_explicit(&table->next, memory_order_relaxed) != player->number)
            sched_yield();
        int64_t start_ns = clock_now_ns();
        count_to(table->work);
        work_ns += clock_now_ns() - start_ns;
        atomic_store_explicit(&table->next, !player->number, memory_order_relaxed);
    }
    return work_ns;
}

static void *play(void *argument)
{
    struct player *player = argument;

    if (player->protect)
        platform_ask_speculation(PR_SPEC_STORE_BYPASS, PR_SPEC_DISABLE);
    take_turns(player, player->table->warmup_turns);

    int64_t start_ns = clock_now_ns();
    player->work_ns = take_turns(player, player->table->turns);
    player->total_ns = clock_now_ns() - start_ns;

    int state = platform_read_speculation(PR_SPEC_STORE_BYPASS);
    player->is_protected =
        state > 0 && ((unsigned long)state & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE));
    return NULL;
}

bool builtin_pingpong(const char *const *settings, struct buffer *report, struct error *err)
{
    /* Static, because a thread that was started may outlive a failed call. */
    static struct table table;
    static struct player players[2];
    pthread_t threads[2];

    if (!builtin_number(settings, "work", &table.work, err))
        return false;
    table.turns = SAMPLE_PASSES / (table.work + SWITCH_PASSES) / 2 + LEAST_TURNS;
    table.warmup_turns = table.turns / 8;
    if (!builtin_pin_to_one_cpu())
        return fail(err, ERROR_FAILED, "cannot pin the threads: %s", strerror(errno));

    /* Under off and on, both threads inherit the level from this one. */
    bool one = text_equal(builtin_setting(settings, "ssbd"), "one");
    for (int i = 0; i < 2; i++) {
        players[i] = (struct player){.table = &table, .number = i, .protect = one && i == 0};
        errno = pthread_create(&threads[i], NULL, play, &players[i]);
        if (errno)
            return fail(err, ERROR_FAILED, "cannot start a thread: %s", strerror(errno));
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);

    double turns = 2 * (double)table.turns;
    /* The first player's span holds exactly one turn of each for every turn of its own. */
    buffer_format(report, "total_time=%.9e\nwork_time=%.9e\nprotected_threads=%d\n",
                  clock_seconds(players[0].total_ns) / turns,
                  clock_seconds(players[0].work_ns + players[1].work_ns) / turns,
                  players[0].is_protected + players[1].is_protected);
    return true;
}
