#include "runner/lanes.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "plan/slices.h"
#include "runner/steps.h"
#include "system/free_memory.h"

/* With more, a guest's turns are too far apart to share the others' noise. */
#define MOST_GUESTS 8
#define QEMU_MIB 256
/* Starting servers takes a while, so each then gets bursts of load for about this long. */
#define BURSTS_PER_SERVER_S 1.0
#define MOST_BURSTS 100
/* One burst would leave a new server's caches empty. */
#define WARMUP_BURSTS_S 0.5

static size_t count_guests_that_fit(const struct plan *plan)
{
    double each = (double)((plan->guest.memory_mib ?: GUEST_USUAL_MEMORY_MIB) + QEMU_MIB) * 0x1p20;

    return (size_t)fmax(1, fmin(MOST_GUESTS, free_memory_available() / each));
}

static void assign_cells(struct lanes *lanes)
{
    const struct run *run = lanes->run;

    for (size_t at = 0; at < run->boots.count; at++) {
        const struct boot *boot = &run->boots.items[at];

        for (size_t i = 0; i < boot->group.count; i++) {
            size_t cell = boot->group.cells[i];
            struct boot *own = &lanes->items[at + slices_lane_of(run->plan, cell)].boot;
            struct cell_group group = own->group;

            *APPEND(group.cells, group.count) = cell;
            *own = *boot;
            own->group = group;
        }
    }
}

bool lanes_open(struct lanes *lanes, struct run *run, struct error *err)
{
    const struct plan *plan = run->plan;
    size_t count = plan_boots(plan) ? run->boots.count : slices_lane_count(plan);

    *lanes = (struct lanes){
        .run = run,
        .items = xcalloc(count, sizeof(struct lane)),
        .count = count,
        .times = xcalloc(plan->cell_count, sizeof(struct cell_times)),
        .most_together = plan_boots(plan) ? count_guests_that_fit(plan) : count,
        .takes_turns = !slices_are_bursts(plan),
    };
    assign_cells(lanes);
    for (size_t i = 0; i < count; i++)
        if (!visit_open_beside(&lanes->items[i].visit, &run->visit,
                               workspace_of_lane(run->visit.workspace, i), err))
            return false;
    return count == 1 || lanes->most_together > 1 ||
           writer_warn(run->writer, err, "slices-dropped",
                       "there is memory for only one guest at a time, so the guests do not take "
                       "turns and the intervals are wider. Try a smaller --guest-memory");
}

void lanes_clear(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        visit_clear(&lanes->items[i].visit);
        cell_groups_clear(&lanes->items[i].sets);
        free(lanes->items[i].boot.group.cells);
    }
    free(lanes->items);
    free(lanes->times);
}

/* Marks the axes on which cells that run together agree. */
static void mark_shared_axes(const struct plan *plan, bool shared[PLAN_MOST_AXES])
{
    for (size_t axis = 0; axis < plan->axis_count; axis++)
        shared[axis] = !slices_separate(plan, axis);
}

static bool enter(struct lanes *lanes, struct lane *lane, struct error *err)
{
    const struct run *run = lanes->run;
    bool shared[PLAN_MOST_AXES];

    mark_shared_axes(run->plan, shared);
    cell_groups_clear(&lane->sets);
    lane->sets = order_of_sets_in_step(run->plan, run->result->blocks, &lane->boot.group, shared);
    if (lane->visit.entered)
        return true;
    lane->is_fresh = true;
    run_show_progress(run, plan_boots(run->plan) ? "booting" : "starting", lane->boot.words);
    return visit_enter(&lane->visit, &lane->boot, err);
}

static bool warm_up(struct lanes *lanes, struct lane *lane, struct error *err)
{
    size_t rounds = run_warmup_rounds(lanes->run->plan);
    double least_s = slices_are_bursts(lanes->run->plan) ? (double)rounds * WARMUP_BURSTS_S : 0;
    int64_t start_ns = interrupt_awake_ns();

    for (size_t round = 0; round < rounds * MOST_BURSTS; round++) {
        if (round >= rounds && interrupt_awake_seconds_since(start_ns) >= least_s)
            break;
        for (const size_t *cell = lane->set->cells; cell < lane->set->cells + lane->set->count;
             cell++) {
            if (!run_take_sample(lanes->run, &lane->visit, *cell, true, err))
                return false;
            lanes->times[*cell].warmup_cpu_s = lane->visit.last_cpu_s;
        }
    }
    return true;
}

static bool begin_set(struct lanes *lanes, struct lane *lane, size_t set, struct error *err)
{
    struct run *run = lanes->run;
    bool needs_warmup = lane->is_fresh;

    lane->is_fresh = false;
    lane->set = set < lane->sets.count && run_has_cell(run, &lane->sets.items[set])
                    ? &lane->sets.items[set]
                    : NULL;
    if (!lane->set)
        return true;
    if (run->plan->service.script) {
        run_show_progress(run, "starting", "the server");
        if (!server_start(&lane->visit, lane->set, &lane->has_server, err))
            return false;
        needs_warmup = lane->has_server;
    }
    return !needs_warmup || warm_up(lanes, lane, err);
}

static bool stop_servers(const struct lane_group *group, struct error *err)
{
    for (size_t i = 0; i < group->count; i++) {
        struct lane *lane = group->items[i];

        if (lane->has_server && !server_stop(&lane->visit, err) && !lane_survives(lane, err))
            return false;
        lane->has_server = false;
    }
    return true;
}

static void shuffle(struct lanes *lanes, const struct lane_group *group)
{
    for (size_t i = group->count; i > 1; i--) {
        size_t other = random_below(&lanes->random, i);
        struct lane *lane = group->items[other];

        group->items[other] = group->items[i - 1];
        group->items[i - 1] = lane;
    }
}

/* Gives each lane the cell at this place in the round. Returns false after the last place. */
static bool choose_cells(const struct lanes *lanes, const struct lane_group *group, size_t round,
                         size_t place, size_t *chosen)
{
    const struct run *run = lanes->run;
    bool shared[PLAN_MOST_AXES];
    bool exists = false;

    mark_shared_axes(run->plan, shared);
    for (size_t i = 0; i < group->count; i++) {
        struct lane *lane = group->items[i];

        lane->cell = NOT_FOUND;
        if (!lane->set || place >= lane->set->count)
            continue;

        OWNED_MEMORY size_t *cells =
            order_of_cells_in_step(run->plan, run->result->blocks, round, lane->set, shared);
        exists = true;
        lane->cell = run->result->cells[cells[place]].skipped ? NOT_FOUND : cells[place];
        *chosen += lane->cell != NOT_FOUND;
    }
    return exists;
}

static bool take_round(struct lanes *lanes, const struct lane_group *group, size_t round,
                       struct error *err)
{
    for (size_t place = 0, chosen = 0; choose_cells(lanes, group, round, place, &chosen);
         place++, chosen = 0) {
        shuffle(lanes, group);
        if (lanes->takes_turns && chosen > 1) {
            OWNED_MEMORY char *what = xformat("%zu configurations in slices", chosen);

            run_show_progress(lanes->run, "running", what);
            if (!turns_run(lanes, group, err))
                return false;
        }
        for (size_t i = 0; i < group->count; i++) {
            struct lane *lane = group->items[i];

            if (lane->cell != NOT_FOUND &&
                !run_take_sample(lanes->run, &lane->visit, lane->cell, false, err) &&
                !lane_survives(lane, err))
                return false;
        }
    }
    return true;
}

static bool take_rounds(struct lanes *lanes, const struct lane_group *group, struct error *err)
{
    struct run *run = lanes->run;
    /* Where every server gets the same number, that number may follow the time. */
    bool is_timed = slices_are_bursts(run->plan) && lanes->most_together == lanes->count;
    int64_t first_ns = interrupt_awake_ns();

    for (size_t round = 0; round < (is_timed ? MOST_BURSTS : run_rounds_per_boot(run)); round++) {
        int64_t start_ns = interrupt_awake_ns();

        if (!take_round(lanes, group, round, err))
            return false;
        run->longest_round_s = fmax(run->longest_round_s,
                                    interrupt_awake_seconds_since(start_ns) / (double)group->count);
        if (is_timed &&
            interrupt_awake_seconds_since(first_ns) >= BURSTS_PER_SERVER_S * (double)group->count)
            break;
    }
    return true;
}

/* Whether the other servers would fit too, each like this one, with their files in the cache. */
static bool others_fit(const struct lane *first, size_t others, double committed_before)
{
    double each = free_memory_committed() - committed_before +
                  (double)file_measure_tree(first->visit.workspace->dir ?: "").bytes;

    return (double)others * each <= free_memory_available();
}

static bool keep_servers_apart(struct lanes *lanes, const struct lane_group *group,
                               struct error *err)
{
    lanes->most_together = 1;
    return stop_servers(group, err) &&
           writer_warn(lanes->run->writer, err, "slices-dropped",
                       "the servers would not all fit in memory, so one runs at a time and the "
                       "intervals are wider");
}

/* It ends early if it finds that the group is too large, and then lowers `most_together`. */
static bool take_set(struct lanes *lanes, const struct lane_group *group, size_t set,
                     struct error *err)
{
    bool checks_memory = slices_are_bursts(lanes->run->plan) && !lanes->has_checked_memory;

    for (size_t i = 0; i < group->count; i++) {
        struct lane *lane = group->items[i];
        double committed = checks_memory ? free_memory_committed() : 0;

        if (!begin_set(lanes, lane, set, err) && !lane_survives(lane, err))
            return false;
        if (checks_memory && lane->has_server && i + 1 < group->count &&
            !others_fit(lane, group->count - i - 1, committed))
            return keep_servers_apart(lanes, group, err);
    }
    return take_rounds(lanes, group, err) && stop_servers(group, err);
}

static bool take_group(struct lanes *lanes, const struct lane_group *group, struct error *err)
{
    size_t sets = 0;

    for (size_t i = 0; i < group->count; i++) {
        if (!enter(lanes, group->items[i], err))
            return false;
        sets = group->items[i]->sets.count > sets ? group->items[i]->sets.count : sets;
    }
    for (size_t set = 0; set < sets && group->count <= lanes->most_together; set++)
        if (!take_set(lanes, group, set, err))
            return false;
    for (size_t i = 0; i < group->count && plan_boots(lanes->run->plan); i++)
        visit_leave(&group->items[i]->visit);
    return true;
}

bool lanes_take_block(struct lanes *lanes, struct error *err)
{
    const struct run *run = lanes->run;
    OWNED_MEMORY struct lane **items = xcalloc(lanes->count, sizeof(struct lane *));
    struct lane_group left = {items, 0};

    lanes->random =
        random_stream(random_stream(run->plan->seed, SIZE_MAX - 1).state, run->result->blocks);
    for (size_t i = 0; i < lanes->count; i++)
        if (run_has_cell(run, &lanes->items[i].boot.group))
            items[left.count++] = &lanes->items[i];
    shuffle(lanes, &left);
    while (left.count) {
        /* Groups are as even as they can be, so that no guest is left alone without need. */
        size_t groups = (left.count + lanes->most_together - 1) / lanes->most_together;
        struct lane_group group = {left.items, (left.count + groups - 1) / groups};

        if (!take_group(lanes, &group, err))
            return false;
        if (group.count > lanes->most_together)
            continue;
        left.items += group.count;
        left.count -= group.count;
    }
    lanes->has_checked_memory = true;
    return true;
}
