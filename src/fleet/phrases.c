/* The phrases that every format shares. */
#include "fleet/internal.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "render/figures.h"

char *fleet_list_names(const json_t *names, size_t most)
{
    SCOPED(buffer) text = {0};
    size_t count = json_array_size(names);

    for (size_t i = 0; i < count && i < most; i++)
        buffer_format(&text, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
    if (count > most)
        buffer_format(&text, " and %zu more", count - most);
    return buffer_take(&text);
}

static void add_settings(struct buffer *text, const char *lead, json_t *settings)
{
    const char *name;
    json_t *value;

    json_object_foreach (settings, name, value) {
        buffer_format(text, "%s%s=%s", lead, name, json_string_value(value) ?: "");
        lead = " ";
    }
}

char *fleet_subject_text(const json_t *subject)
{
    const json_t *conditions = json_object_get(subject, "conditions");
    SCOPED(buffer) text = {0};
    size_t index;
    json_t *item;

    add_settings(&text, "", json_object_get(subject, "levels"));
    add_settings(&text, " against ", json_object_get(subject, "baseline"));
    json_array_foreach (conditions, index, item)
        add_settings(&text,
                     index                             ? " and "
                     : json_array_size(conditions) > 1 ? ", mean over "
                                                       : " with ",
                     item);

    if (json_is_true(json_object_get(subject, "is_floor")))
        buffer_add_text(&text, "lower bound for the ");
    buffer_add_text(&text, json_text_at(subject, "mechanism", ""));
    if (json_is_true(json_object_get(subject, "predicted")))
        buffer_add_text(&text, " if it were on");
    if (json_text_at(subject, "method", NULL))
        buffer_format(&text, " (%s)", json_text_at(subject, "method", ""));
    if (json_is_true(json_object_get(subject, "conditional")))
        buffer_add_text(&text, ", for rare code only and not in the total");
    else if (json_is_true(json_object_get(subject, "opt_in")))
        buffer_add_text(&text, ", on the hosts that use it");
    json_array_foreach (json_object_get(subject, "of"), index, item)
        buffer_format(&text, "%s%s", index ? ", " : " of ", json_string_value(item));
    json_array_foreach (json_object_get(subject, "without"), index, item)
        buffer_format(&text, "%s%s", index ? ", " : ", without ", json_string_value(item));

    add_settings(&text, " at ", json_object_get(subject, "params"));
    return text_printable(buffer_text(&text));
}

const char *fleet_verdict(const struct fleet *fleet, const struct fleet_cost *cost)
{
    return fleet->studies[cost->study].metric ? stats_verdict_names[cost->pooled.verdict] : NULL;
}

/* Of several, the most expensive would be picked partly for its noise. */
static void add_only_cost(struct buffer *text, const struct fleet *fleet)
{
    const struct fleet_cost *cost = &fleet->costs[0];
    OWNED_MEMORY char *subject = fleet_subject_text(cost->subject);
    OWNED_MEMORY char *value = figures_percent(cost->pooled.cost.value, true);
    OWNED_MEMORY char *range = figures_percent_range(cost->pooled.cost, true);

    buffer_format(text, " The cost of %s is %s", subject, value);
    if (isnan(cost->pooled.cost.low))
        buffer_add_text(text, ", with no interval.");
    else
        buffer_format(text, " (%s) over %zu hosts.", range, cost->host_count);
}

char *fleet_summary(const struct fleet *fleet)
{
    SCOPED(buffer) text = {0};
    size_t differing = 0;
    size_t silent = 0;
    bool emulated = false;
    bool estimated = false;

    for (size_t i = 0; i < fleet->host_count; i++) {
        differing += fleet->hosts[i].differences != NULL;
        silent += fleet->hosts[i].no_result != NULL;
    }
    for (size_t i = 0; i < fleet->cost_count; i++) {
        emulated |= fleet->studies[fleet->costs[i].study].emulated;
        estimated |= !fleet->studies[fleet->costs[i].study].metric;
    }
    buffer_format(&text, "%zu host%s, %zu group%s: %zu differ%s, and %zu gave no result.",
                  fleet->host_count, units_plural(fleet->host_count), fleet->group_count,
                  units_plural(fleet->group_count), differing,
                  differing == 1 ? "s from its group" : " from their group", silent);
    if (fleet->unread_count)
        buffer_format(&text, " %zu file%s not read.", fleet->unread_count,
                      fleet->unread_count == 1 ? " was" : "s were");
    fleet_say_sums(&text, fleet);
    if (fleet->cost_count == 1)
        add_only_cost(&text, fleet);
    if (estimated)
        buffer_add_text(&text, " Estimated costs are counts times prices, not measurements.");
    if (emulated)
        buffer_add_text(&text, " Emulated costs are the emulator's, not the hardware's.");
    return buffer_take(&text);
}
