/* More blocks for a result than its plan asked for. */
#include "result/result.h"

#define MOST_MORE 1000000000
/* With fewer blocks there is no interval, so nobody can have extended the run because of it. */
#define BLOCKS_FOR_AN_INTERVAL 2

bool extension_check(const struct result *result, struct error *err)
{
    if (result_is_imported(result)) {
        error_hint(err, "take more samples with the tool that made it, and import them all again");
        return fail(err, ERROR_USAGE, "an imported result has no command to run again");
    }
    if (result->estimate || result->plan->observe == OBSERVE_ESTIMATE) {
        error_hint(err, "make a new one with a longer --duration");
        return fail(err, ERROR_USAGE, "an estimate has no rounds, so it cannot be extended");
    }
    /* The reboots that the user agrees to are counted from the plan. */
    if (plan_venue(result->plan)->restarts_host) {
        error_hint(err, "start a new campaign with more --runs");
        return fail(err, ERROR_USAGE,
                    "a --reboot campaign cannot be extended, because its number of reboots is "
                    "agreed in advance");
    }
    return true;
}

bool extension_apply(struct result *result, const json_t *record, struct error *err)
{
    struct extension more = {.seconds = json_number_value(json_object_get(record, "seconds"))};
    size_t block;

    if (!extension_check(result, err))
        return false;
    if (!json_index_at(record, "block", NOT_FOUND, &block) || block != result->blocks)
        return fail(err, ERROR_USAGE, "block %zu should be next: lines are missing or repeated",
                    result->blocks);
    if (!json_index_at(record, "blocks", MOST_MORE, &more.blocks))
        more.blocks = 0;
    if (more.blocks ? more.seconds != 0 : !(more.seconds > 0 && more.seconds < MOST_MORE))
        return fail(err, ERROR_USAGE, "an extension needs either 'blocks' or 'seconds'");

    /* One that follows another with no block between them has seen nothing new. */
    if (block >= BLOCKS_FOR_AN_INTERVAL && block != result->extended_at) {
        result->extensions++;
        result->extended_at = block;
    }
    result->rule = stats_extend(result->rule, more, block, result->elapsed_s);
    result->stop = STOP_NOT_YET;
    return true;
}
