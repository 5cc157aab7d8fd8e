#include "report/observed/cost_sum.h"

#include "base/text.h"
#include "machine/machine.h"

/* With fewer cores at work, or less of a large machine, what runs is housekeeping. */
#define IDLE_CORES 0.1
#define IDLE_PART 0.005

struct cost_sum cost_sum_of(const struct cost_sheet *sheet, double wall_s)
{
    double busy = sheet->cpu_s / wall_s;
    struct interval lost = range_scale(sheet->total, busy);

    if (!isfinite(busy) || busy < 0)
        return (struct cost_sum){.is_floor = true};
    if (!isfinite(lost.low + lost.value + lost.high) || lost.value < 0)
        return (struct cost_sum){busy, .is_floor = true};
    return (struct cost_sum){busy, lost, sheet->is_floor, true};
}

void cost_sum_add(struct cost_sum *sum, const struct cost_sum *part)
{
    sum->busy_cores += part->busy_cores;
    sum->lost_cores = range_add(sum->lost_cores, part->lost_cores);
    sum->is_floor |= part->is_floor;
    sum->is_known |= part->is_known;
}

struct interval cost_sum_cores(const struct cost_sum *sum)
{
    return sum->is_known ? sum->lost_cores : RANGE_UNKNOWN;
}

struct interval cost_sum_share(const struct cost_sum *sum)
{
    return range_scale(cost_sum_cores(sum), 1 / sum->busy_cores);
}

const char *cost_basis(const struct cost_estimate *estimate)
{
    return text_equal(estimate->basis, BASIS_STAND_IN) ? BASIS_STAND_IN
           : estimate->is_emulated                     ? BASIS_EMULATED
           : estimate->whole.is_predicted              ? BASIS_PREDICTED
                                                       : BASIS_ESTIMATED;
}

bool cost_machine_was_idle(const struct cost_sheet *whole, size_t cpus)
{
    return cost_sum_of(whole, whole->wall_s).busy_cores <
           fmax(IDLE_CORES, IDLE_PART * (double)cpus);
}

bool cost_is_by_assess(const json_t *record)
{
    return text_equal(json_text_at(record, "kind", ""), "assess");
}

bool cost_is_from_first_release(const json_t *record)
{
    /* Every later estimate has this key, and a report of an old one does not add it. */
    return !json_object_get(record, "not_paid");
}

char *cost_subject_without_pid(const char *subject)
{
    const char *id = text_after(subject, "process ");
    const char *name = id ? text_after(id + strspn(id, "0123456789"), " (") : NULL;

    return name ? xformat("process (%s", name) : xstrdup(subject);
}
