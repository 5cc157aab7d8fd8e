#include "report/observed/estimate_change.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/observed/cost_sum.h"

/* A service that uses less has too few events for a verdict, and comes and goes by chance. */
#define QUIET_CORES 0.01
/* A smaller cost cannot move the total, however it was priced. */
#define TRIVIAL_SHARE 0.001

const char *const movement_names[] = {"unclear", "higher",  "lower",
                                      "added",   "removed", "not-comparable"};

static bool is_idle(const struct estimate_side *side)
{
    return side->estimate->service_count &&
           cost_machine_was_idle(&side->estimate->whole, side->machine.cpu_count);
}

static void find_obstacle(struct estimate_change *change)
{
    const struct estimate_side *before = &change->sides[SIDE_BEFORE];
    const struct estimate_side *after = &change->sides[SIDE_AFTER];
    const char *code;

    if (cost_is_from_first_release(before->result->estimate) !=
        cost_is_from_first_release(after->result->estimate)) {
        code = "methods-differ";
        change->obstacle = "their methods differ: one is from an earlier release, which left out "
                           "much of the cost";
    } else if (!text_equal(cost_basis(before->estimate), cost_basis(after->estimate)) ||
               before->estimate->is_emulated != after->estimate->is_emulated) {
        code = "bases-differ";
        change->obstacle = "one of them is emulated, predicted or from a stand-in, and the other "
                           "is not";
    } else if (is_idle(before) || is_idle(after)) {
        code = "machine-idle";
        change->obstacle = "the machine was idle during at least one of them";
    } else {
        return;
    }
    warnings_add(&change->warnings, code, "the estimates cannot be compared, because %s",
                 change->obstacle);
}

static enum movement movement_of(struct interval before, struct interval after)
{
    if (isnan(before.value) || isnan(after.value))
        return MOVEMENT_NOT_COMPARABLE;
    return after.low > before.high   ? MOVEMENT_HIGHER
           : after.high < before.low ? MOVEMENT_LOWER
                                     : MOVEMENT_UNCLEAR;
}

static const struct unpriced *find_unpriced(const struct cost_sheet *sheet, const char *mechanism)
{
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        if (text_equal(sheet->unpriced[i].mechanism, mechanism))
            return &sheet->unpriced[i];
    return NULL;
}

/* Whether the total of `sheet` leaves out a cost that `other` does not leave out too. */
static bool omits_more(const struct cost_sheet *sheet, const struct cost_sheet *other)
{
    for (size_t i = 0; i < sheet->unpriced_count; i++)
        if (!sheet->unpriced[i].is_conditional &&
            !find_unpriced(other, sheet->unpriced[i].mechanism))
            return true;
    return false;
}

/* A new calibration changes the figure, and not the cost. */
static bool was_repriced(const struct cost_sheet *before, const struct cost_sheet *after)
{
    for (size_t i = 0; i < before->priced_count; i++) {
        const struct priced *old = &before->priced[i];
        const struct priced *new = cost_sheet_find(after, old->mechanism);

        if (new && !old->is_conditional && !text_equal(old->method, new->method) &&
            fmax(old->share.value, new->share.value) >= TRIVIAL_SHARE)
            return true;
    }
    return false;
}

static enum movement movement_of_total(const struct cost_sheet *before,
                                       const struct cost_sheet *after)
{
    enum movement movement = movement_of(before->total, after->total);

    /* The smaller total may be smaller only by what it leaves out. */
    if (was_repriced(before, after) || (movement != MOVEMENT_LOWER && omits_more(before, after)) ||
        (movement != MOVEMENT_HIGHER && omits_more(after, before)))
        return MOVEMENT_NOT_COMPARABLE;
    return movement;
}

static enum coverage coverage_of(const struct machine *machine, const char *mechanism)
{
    if (strlist_has(&machine->mechanisms, mechanism))
        return COVERAGE_ALL;
    if (strlist_has(&machine->conditional_mechanisms, mechanism))
        return COVERAGE_ON_REQUEST;
    return !machine->vulnerability_count || machine_hides(machine, mechanism) ? COVERAGE_UNKNOWN
                                                                              : COVERAGE_NONE;
}

static void read_mechanism(const struct estimate_side *from, size_t side,
                           struct mechanism_change *one)
{
    const struct cost_sheet *sheet = &from->estimate->whole;
    const struct priced *price = cost_sheet_find(sheet, one->name);
    enum coverage coverage = coverage_of(&from->machine, one->name);
    bool is_free = !find_unpriced(sheet, one->name) &&
                   (coverage == COVERAGE_NONE || coverage == COVERAGE_ON_REQUEST);

    one->coverage[side] = coverage;
    one->methods[side] = price ? price->method : NULL;
    one->shares[side] = price ? price->share : is_free ? range_exact(0) : RANGE_UNKNOWN;
}

static enum movement movement_of_mechanism(const struct estimate_change *change,
                                           const struct mechanism_change *one)
{
    enum coverage before = one->coverage[SIDE_BEFORE];
    enum coverage after = one->coverage[SIDE_AFTER];

    /* What is in force comes from the kernel, and holds whatever the figures are worth. */
    if (before != after && before != COVERAGE_UNKNOWN && after != COVERAGE_UNKNOWN)
        return after > before ? MOVEMENT_ADDED : MOVEMENT_REMOVED;
    if (change->obstacle || (one->methods[SIDE_BEFORE] && one->methods[SIDE_AFTER] &&
                             !text_equal(one->methods[SIDE_BEFORE], one->methods[SIDE_AFTER])))
        return MOVEMENT_NOT_COMPARABLE;
    return movement_of(one->shares[SIDE_BEFORE], one->shares[SIDE_AFTER]);
}

static void add_mechanism(struct estimate_change *change, json_t *seen, const char *name)
{
    if (json_object_get(seen, name))
        return;
    json_object_set_new(seen, name, json_true());

    struct mechanism_change *one = APPEND(change->mechanisms, change->mechanism_count);
    one->name = name;
    for (size_t side = 0; side < SIDES; side++)
        read_mechanism(&change->sides[side], side, one);
    one->movement = movement_of_mechanism(change, one);
}

static double larger_share(const struct mechanism_change *one)
{
    return fmax(0, fmax(one->shares[SIDE_BEFORE].value, one->shares[SIDE_AFTER].value));
}

static int most_expensive_first(const void *left, const void *right)
{
    const struct mechanism_change *one = left;
    const struct mechanism_change *other = right;
    double difference = larger_share(other) - larger_share(one);

    return (difference > 0) - (difference < 0) ?: strcmp(one->name, other->name);
}

static void list_mechanisms(struct estimate_change *change)
{
    OWNED_JSON json_t *seen = json_object();

    for (const struct estimate_side *side = change->sides; side < change->sides + SIDES; side++) {
        const struct cost_sheet *sheet = &side->estimate->whole;

        for (size_t i = 0; i < sheet->priced_count; i++)
            add_mechanism(change, seen, sheet->priced[i].mechanism);
        for (size_t i = 0; i < sheet->unpriced_count; i++)
            add_mechanism(change, seen, sheet->unpriced[i].mechanism);
        for (size_t i = 0; i < side->machine.mechanisms.count; i++)
            add_mechanism(change, seen, side->machine.mechanisms.items[i]);
        for (size_t i = 0; i < side->machine.conditional_mechanisms.count; i++)
            add_mechanism(change, seen, side->machine.conditional_mechanisms.items[i]);
    }
    if (change->mechanism_count)
        qsort(change->mechanisms, change->mechanism_count, sizeof(*change->mechanisms),
              most_expensive_first);
}

static void judge_service(const struct estimate_change *change, struct service_change *one)
{
    const struct cost_sheet *before = one->sheets[SIDE_BEFORE];
    const struct cost_sheet *after = one->sheets[SIDE_AFTER];
    struct cost_sum sums[SIDES] = {0};
    bool is_quiet = false;

    for (size_t side = 0; side < SIDES; side++) {
        if (!one->sheets[side])
            continue;
        sums[side] = cost_sum_of(one->sheets[side], change->sides[side].estimate->whole.wall_s);
        is_quiet |= sums[side].busy_cores < QUIET_CORES;
    }
    one->moved_cores = fabs(sums[SIDE_AFTER].lost_cores.value - sums[SIDE_BEFORE].lost_cores.value);
    one->movement = is_quiet           ? MOVEMENT_UNCLEAR
                    : !before          ? MOVEMENT_ADDED
                    : !after           ? MOVEMENT_REMOVED
                    : change->obstacle ? MOVEMENT_NOT_COMPARABLE
                                       : movement_of_total(before, after);
}

static int largest_change_first(const void *left, const void *right)
{
    double difference = ((const struct service_change *)right)->moved_cores -
                        ((const struct service_change *)left)->moved_cores;

    return (difference > 0) - (difference < 0);
}

static void list_services(struct estimate_change *change)
{
    OWNED_JSON json_t *places = json_object();

    for (size_t side = 0; side < SIDES; side++) {
        const struct cost_estimate *estimate = change->sides[side].estimate;

        for (size_t i = 0; i < estimate->service_count; i++) {
            const struct cost_sheet *sheet = &estimate->services[i];
            OWNED_MEMORY char *key = xformat("%s %s", service_kind_names[sheet->kind], sheet->name);
            size_t place;

            if (!json_index_at(places, key, change->service_count, &place) ||
                change->services[place].sheets[side]) {
                place = change->service_count;
                json_object_set_new(places, key, json_count(place));
                APPEND(change->services, change->service_count);
            }
            change->services[place].sheets[side] = sheet;
        }
    }
    for (size_t i = 0; i < change->service_count; i++)
        judge_service(change, &change->services[i]);
    qsort(change->services, change->service_count, sizeof(*change->services), largest_change_first);
}

static void add_warnings(struct estimate_change *change)
{
    const struct estimate_side *before = &change->sides[SIDE_BEFORE];
    const struct estimate_side *after = &change->sides[SIDE_AFTER];
    OWNED_MEMORY char *old = cost_subject_without_pid(before->estimate->subject);
    OWNED_MEMORY char *new = cost_subject_without_pid(after->estimate->subject);

    if (!text_equal(old, new))
        warnings_add(&change->warnings, "subjects-differ",
                     "the estimates are of different work: '%s' and '%s'", old, new);
    if (strcmp(before->result->created ?: "", after->result->created ?: "") > 0)
        warnings_add(&change->warnings, "order-reversed",
                     "BEFORE was made later than AFTER. Check the order of the two files");
    warnings_add_all(&change->warnings, &before->estimate->whole.warnings, "before");
    warnings_add_all(&change->warnings, &after->estimate->whole.warnings, "after");
}

struct estimate_change *estimate_change_new(const struct result *before, const struct result *after)
{
    struct estimate_change *change = xcalloc(1, sizeof(*change));

    change->sides[SIDE_BEFORE].result = before;
    change->sides[SIDE_AFTER].result = after;
    for (struct estimate_side *side = change->sides; side < change->sides + SIDES; side++) {
        side->estimate = cost_estimate_from_json(side->result->estimate);
        machine_from_json(side->estimate->machine, &side->machine);
    }

    const struct cost_estimate *old = change->sides[SIDE_BEFORE].estimate;
    const struct cost_estimate *new = change->sides[SIDE_AFTER].estimate;
    find_obstacle(change);
    change->movement =
        change->obstacle ? MOVEMENT_NOT_COMPARABLE : movement_of_total(&old->whole, &new->whole);
    list_mechanisms(change);
    if (old->service_count && new->service_count)
        list_services(change);
    add_warnings(change);
    return change;
}

void estimate_change_free(struct estimate_change *change)
{
    if (!change)
        return;
    for (size_t side = 0; side < SIDES; side++) {
        cost_estimate_free(change->sides[side].estimate);
        machine_clear(&change->sides[side].machine);
    }
    free(change->mechanisms);
    free(change->services);
    warnings_clear(&change->warnings);
    free(change);
}
