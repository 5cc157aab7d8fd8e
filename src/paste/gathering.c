#include "paste/gathering.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/knobs.h"
#include "machine/machine.h"

void gathering_conflict(struct gathering *gathering, const char *what, const char *first,
                        const char *second)
{
    if (gathering->failed)
        return;
    gathering->failed = true;
    error_hint(gathering->err, "give each machine's text by itself");
    error_set(gathering->err, ERROR_USAGE,
              "the input describes two machines, or one before and after a change: %s is both "
              "'%.200s' and '%.200s'",
              what, first, second);
}

void gathering_refuse_length(struct gathering *gathering)
{
    gathering->failed = true;
    error_set(gathering->err, ERROR_USAGE,
              "this text names more than %d vulnerabilities, which no machine does", MOST_NAMES);
}

static bool has_room(struct gathering *gathering, size_t count)
{
    if (count >= MOST_NAMES && !gathering->failed)
        gathering_refuse_length(gathering);
    return !gathering->failed;
}

static char *sanitize(const char *text)
{
    char *kept = xmemdup(text, strnlen(text, LONGEST_VALUE));

    text_make_printable(kept, strlen(kept), false);
    return text_trim(kept);
}

void gathering_add_kernel_text(struct gathering *gathering, const char *name, const char *raw,
                               bool quoted)
{
    OWNED_MEMORY char *key = sanitize(name);
    OWNED_MEMORY char *words = sanitize(raw);
    struct vulnerability *earlier = machine_find(gathering->machine, key);

    gathering->linux_seen = true;
    if (!earlier) {
        if (has_room(gathering, gathering->machine->vulnerability_count))
            machine_add(gathering->machine, key, words, SOURCE_KERNEL);
        return;
    }

    OWNED_MEMORY char *old = catalog_squeeze(earlier->raw);
    OWNED_MEMORY char *new = catalog_squeeze(words);
    bool cut = quoted && text_equal(key, "l1tf");
    /* "Permission denied", and then the same command as root. */
    if (catalog_has_lead(words) != catalog_has_lead(earlier->raw) ||
        (cut && text_after(new, old))) {
        if (catalog_has_lead(words))
            memory_replace(&earlier->raw, TAKE(words));
    } else if (!text_equal(old, new) && !(cut && text_after(old, new))) {
        gathering_conflict(gathering, key, earlier->raw, words);
    }
}

void gathering_add_knob(struct gathering *gathering, const char *name, const char *value)
{
    OWNED_MEMORY char *kept = sanitize(value);
    size_t at = strlist_find(&gathering->knobs, name);

    if (catalog_knob_is_freebsd(name))
        gathering->machine->os = OS_FREEBSD;
    gathering->linux_seen |= !catalog_knob_is_freebsd(name);
    if (at == NOT_FOUND) {
        strlist_add(&gathering->knobs, name);
        strlist_add(&gathering->knob_values, kept);
    } else if (!text_equal(gathering->knob_values.items[at], kept)) {
        gathering_conflict(gathering, name, gathering->knob_values.items[at], kept);
    }
}

void gathering_add_verdict(struct gathering *gathering, const char *cve, enum state state,
                           const char *info, bool brief)
{
    OWNED_MEMORY char *name = sanitize(cve);
    OWNED_MEMORY char *reason = sanitize(info);

    for (size_t i = 0; i < gathering->verdict_count; i++) {
        const struct verdict_on_cve *earlier = &gathering->verdicts[i];
        bool both_ok = earlier->state <= STATE_MITIGATED && state <= STATE_MITIGATED;

        if (!text_equal(earlier->cve, name))
            continue;
        if (earlier->state != state && !(both_ok && (brief || earlier->brief)))
            gathering_conflict(gathering, name, catalog_state_names[earlier->state],
                               catalog_state_names[state]);
        else if (!brief && !earlier->brief && !text_equal(earlier->info, reason))
            gathering_conflict(gathering, name, earlier->info, reason);
        return;
    }
    if (has_room(gathering, gathering->verdict_count))
        *APPEND(gathering->verdicts, gathering->verdict_count) =
            (struct verdict_on_cve){TAKE(name), TAKE(reason), state, brief};
}

void gathering_add_fact(struct gathering *gathering, const char *what, char **slot,
                        const char *value)
{
    OWNED_MEMORY char *kept = sanitize(value);
    OWNED_MEMORY char *old = catalog_squeeze(*slot);
    OWNED_MEMORY char *new = catalog_squeeze(kept);

    /* A narrow terminal cuts a long value. */
    if (text_after(old, new))
        return;
    if (text_after(new, old))
        memory_replace(slot, TAKE(kept));
    else
        gathering_conflict(gathering, what, *slot, kept);
}

void gathering_offer_cpu(struct gathering *gathering, const char *name)
{
    if (!gathering->offered_cpu && *name)
        gathering->offered_cpu = sanitize(name);
}

void gathering_clear(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->verdict_count; i++) {
        free(gathering->verdicts[i].cve);
        free(gathering->verdicts[i].info);
    }
    free(gathering->verdicts);
    free(gathering->offered_cpu);
    json_decref(gathering->logged);
    strlist_clear(&gathering->knobs);
    strlist_clear(&gathering->knob_values);
}
