#include "estimate/profile.h"

#include <stdlib.h>

#include "agent/observe/texts.h"
#include "base/text.h"
#include "estimate/range.h"

/* A spot is worth naming from this many samples, and this part of its symbol's. */
#define HOT_SAMPLES 5
#define HOT_PART 0.25
#define LEAST_INTERVAL_BLOCKS 3

/* Walks what the agent observed in one cell's complete blocks. */
struct walk {
    const struct result *result;
    size_t cell;
    size_t next;
    size_t block;
    const json_t *answer;
};

static bool walk_on(struct walk *walk)
{
    for (const json_t *record;
         (record = json_array_get(walk->result->observations, walk->next++));) {
        walk->answer = json_object_get(record, "observed");
        if (number_at(record, "cell") == (double)walk->cell &&
            json_index_at(record, "block", walk->result->blocks, &walk->block))
            return true;
    }
    return false;
}

static json_t *sampled(const json_t *answer, const char *key)
{
    return json_object_get(json_object_get(answer, "samples"), key);
}

/* A damaged file may hold anything. */
static double count_of(const json_t *count)
{
    return range_bound(json_number_value(count), 0, 1e15);
}

struct sampling_facts profile_facts(const struct result *result)
{
    struct sampling_facts facts = {0};
    size_t index;
    json_t *record;

    json_array_foreach (result->observations, index, record) {
        const json_t *answer = json_object_get(record, "observed");
        const json_t *samples = json_object_get(answer, "samples");

        facts.counters_took_turns |= number_at(answer, "counted_part") < 0.99;
        facts.exists |= samples != NULL;
        facts.by_timer |= text_equal(json_text_at(samples, "clock", ""), "timer");
        facts.kernel_unseen |= text_equal(json_text_at(samples, "kernel", ""), "unseen");
        facts.kernel_unnamed |= text_equal(json_text_at(samples, "kernel", ""), "unnamed");
        facts.lost += count_of(json_object_get(samples, "lost"));
    }
    return facts;
}

/* One cell's samples by the frame that was running. */
struct side {
    json_t *all;
    double total;
    json_t **blocks;
    double *block_totals;
    size_t block_count;
};

static void side_clear(struct side *side)
{
    while (side->block_count)
        json_decref(side->blocks[--side->block_count]);
    json_decref(side->all);
    free(side->blocks);
    free(side->block_totals);
}

static struct side side_of(const struct result *result, size_t cell)
{
    struct side side = {json_object(), 0, xcalloc(result->blocks + 1, sizeof(json_t *)),
                        xcalloc(result->blocks + 1, sizeof(double)), result->blocks};
    const char *stack;
    json_t *count;

    for (struct walk walk = {.result = result, .cell = cell}; walk_on(&walk);) {
        side.blocks[walk.block] = side.blocks[walk.block] ?: json_object();
        json_object_foreach (sampled(walk.answer, "stacks"), stack, count) {
            const char *leaf = strrchr(stack, ';') ? strrchr(stack, ';') + 1 : stack;

            tally_add(side.all, leaf, count_of(count));
            tally_add(side.blocks[walk.block], leaf, count_of(count));
            side.total += count_of(count);
            side.block_totals[walk.block] += count_of(count);
        }
    }
    return side;
}

static double share_in(const struct side *side, const char *frame)
{
    return side->total > 0 ? tally_at(side->all, frame) / side->total : 0;
}

/* Each share is a ratio of sums over blocks; its error comes from the blocks' residuals. */
static struct interval change_of(const struct side sides[2], const char *frame)
{
    double blocks = (double)sides[0].block_count;
    double change = share_in(&sides[1], frame) - share_in(&sides[0], frame);
    double squares = 0;

    if (blocks < LEAST_INTERVAL_BLOCKS || sides[0].total <= 0 || sides[1].total <= 0)
        return (struct interval){change, NAN, NAN};
    for (size_t block = 0; block < sides[0].block_count; block++) {
        double residual = 0;

        for (size_t i = 0; i < 2; i++) {
            const struct side *side = &sides[i];

            residual = (tally_at(side->blocks[block], frame) -
                        share_in(side, frame) * side->block_totals[block]) /
                           side->total -
                       residual;
        }
        squares += residual * residual;
    }
    return range_within(
        stats_interval(
            &(struct estimator){change, sqrt(squares * blocks / (blocks - 1)), blocks - 1},
            QUANTILE_PLAIN),
        -1, 1);
}

static void find_hot_spot(const struct result *result, size_t cell, const char *frame,
                          double samples, struct movement *movement)
{
    OWNED_JSON json_t *places = json_object();
    const char *arch = json_text_at(result->cells[cell].evidence, "arch",
                                    json_text_at(result->machine, "arch", ""));
    const char *hottest = NULL;
    const char *place;
    size_t index;
    json_t *spot;

    for (struct walk walk = {.result = result, .cell = cell}; walk_on(&walk);) {
        json_array_foreach (sampled(walk.answer, "spots"), index, spot) {
            if (!text_equal(json_string_value(json_array_get(spot, 0)) ?: "", frame))
                continue;

            const char *instruction =
                symbol_instruction(json_string_value(json_array_get(spot, 3)) ?: "", arch);
            OWNED_MEMORY char *offset =
                xformat("+0x%llx", (unsigned long long)count_of(json_array_get(spot, 1)));
            tally_add(places, instruction ?: offset, count_of(json_array_get(spot, 2)));
        }
    }
    json_object_foreach (places, place, spot)
        if (!hottest || tally_at(places, place) > tally_at(places, hottest))
            hottest = place;
    if (!hottest || tally_at(places, hottest) < fmax(HOT_SAMPLES, HOT_PART * samples))
        return;
    movement->hot_spot = xstrdup(hottest);
    movement->hot_part = fmin(1, tally_at(places, hottest) / samples);
}

static int furthest_first(const void *left_item, const void *right_item)
{
    const struct movement *left = left_item;
    const struct movement *right = right_item;
    double difference = fabs(right->after - right->before) - fabs(left->after - left->before);

    return difference != 0 ? (difference > 0) - (difference < 0)
                           : strcmp(left->symbol, right->symbol);
}

/* Each group, and ordinary code too, follows its furthest mover. */
static void gather_groups(struct movements *movements)
{
    struct movement *items = movements->items;

    for (size_t placed = 0; placed < movements->count;) {
        const char *group = items[placed].group;

        for (size_t i = placed; i < movements->count; i++) {
            struct movement moved = items[i];

            if (moved.group != group)
                continue;
            memmove(&items[placed + 1], &items[placed], (i - placed) * sizeof(*items));
            items[placed++] = moved;
        }
    }
}

void profile_compare(const struct result *result, size_t baseline, size_t cell, size_t most,
                     struct movements *movements)
{
    struct side sides[2] = {side_of(result, baseline), side_of(result, cell)};
    OWNED_JSON json_t *frames = json_copy(sides[1].all);
    const char *frame;
    json_t *count;

    *movements = (struct movements){.samples = {sides[0].total, sides[1].total}};
    json_object_update_missing(frames, sides[0].all);
    json_object_foreach (frames, frame, count)
        *APPEND(movements->items, movements->count) =
            (struct movement){.symbol = xstrdup(frame),
                              .before = share_in(&sides[0], frame),
                              .after = share_in(&sides[1], frame)};
    if (movements->count)
        qsort(movements->items, movements->count, sizeof(*movements->items), furthest_first);
    while (movements->count > most)
        free(movements->items[--movements->count].symbol);

    for (size_t i = 0; i < movements->count; i++) {
        struct movement *one = &movements->items[i];
        bool grew = one->after >= one->before;

        one->group = symbol_class(one->symbol);
        one->change = change_of(sides, one->symbol);
        find_hot_spot(result, grew ? cell : baseline, one->symbol,
                      tally_at(sides[grew].all, one->symbol), one);
        one->in_kernel = text_ends_with(one->symbol, KERNEL_FRAME_MARK);
        if (one->in_kernel)
            one->symbol[strlen(one->symbol) - strlen(KERNEL_FRAME_MARK)] = '\0';
        text_make_printable(one->symbol, strlen(one->symbol), false);
    }
    gather_groups(movements);
    side_clear(&sides[0]);
    side_clear(&sides[1]);
}

void movements_clear(struct movements *movements)
{
    for (size_t i = 0; i < movements->count; i++) {
        free(movements->items[i].symbol);
        free(movements->items[i].hot_spot);
    }
    free(movements->items);
}

void profile_fold(const struct result *result, size_t cell, const char *root, struct buffer *out)
{
    OWNED_JSON json_t *stacks = json_object();
    SCOPED(strlist) lines = {0};
    const char *stack;
    json_t *count;

    for (struct walk walk = {.result = result, .cell = cell}; walk_on(&walk);) {
        json_object_foreach (sampled(walk.answer, "stacks"), stack, count)
            tally_add(stacks, stack, count_of(count));
    }
    json_object_foreach (stacks, stack, count)
        strlist_format(&lines, "%s%s%s %.0f", root ?: "", root ? ";" : "", stack,
                       json_number_value(count));
    strlist_sort(&lines);
    for (size_t i = 0; i < lines.count; i++) {
        text_make_printable(lines.items[i], strlen(lines.items[i]), false);
        buffer_format(out, "%s\n", lines.items[i]);
    }
}

json_t *profile_counters(const struct result *result, size_t cell)
{
    OWNED_JSON json_t *sums = json_object();
    OWNED_JSON json_t *readings = json_object();
    const char *name;
    json_t *count;

    for (struct walk walk = {.result = result, .cell = cell}; walk_on(&walk);) {
        json_object_foreach (json_object_get(walk.answer, "counters"), name, count) {
            tally_add(sums, name, count_of(count));
            tally_add(readings, name, 1);
        }
    }
    json_object_foreach (sums, name, count)
        json_real_set(count, json_number_value(count) / tally_at(readings, name));
    return json_object_size(sums) ? TAKE(sums) : NULL;
}
