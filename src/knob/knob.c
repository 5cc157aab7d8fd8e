#include "knob/knob.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "knob/journal.h"
#include "knob/watchdog.h"
#include "system/lock.h"
#include "system/root.h"

#define WATCHED (ROLE_SWITCH | ROLE_PROOF | ROLE_TUNING)

struct knob_hold {
    bool tune;
    struct values originals;
    struct values read_back;
    struct watchdog watchdog;
    struct sigaction on_suspend;
};

/* If spectax were suspended, the machine would stay exposed until it was resumed. */
static void stop_instead(int number)
{
    (void)number;
    raise(SIGINT);
}

struct knob_hold *knob_hold(bool tune, struct error *err)
{
    SCOPED(strlist) changes = {0};

    if (!lock_take_for_study(err) || !journal_restore(&changes, err))
        return NULL;

    struct knob_hold *hold = xcalloc(1, sizeof(*hold));
    hold->tune = tune;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = stop_instead}, &hold->on_suspend);
    values_read_roles(&hold->originals, ROLE_SWITCH);
    if (watchdog_ensure(&hold->watchdog, err) && journal_write(&hold->originals, err))
        return hold;
    knob_release(hold, &(struct error){0});
    return NULL;
}

static bool follows(const struct knob *knob, const struct knob *leader)
{
    return knob->leader && text_equal(knob->leader, leader->name);
}

/* Journals a knob that still has its original value, and the knobs that change along with it. */
static bool journal_more(struct knob_hold *hold, const struct knob *leader, struct error *err)
{
    size_t known = hold->originals.count;

    for (const struct knob *knob = catalog_knobs; knob->name; knob++)
        if (knob == leader || follows(knob, leader))
            values_read_knob(&hold->originals, knob);
    return hold->originals.count == known || journal_write(&hold->originals, err);
}

static bool prepare_move(struct knob_hold *hold, const struct value *wanted,
                         struct values *followers, struct error *err)
{
    const struct knob *knob = wanted->knob;
    const struct value *original = values_find(&hold->originals, knob->name);

    if (knob->moves_cpus)
        journal_untune(&hold->originals);
    if (value_holds(original))
        return journal_more(hold, knob, err);
    if (!text_equal(wanted->text, original->text))
        return true;
    for (size_t i = 0; i < hold->originals.count; i++) {
        const struct value *one = &hold->originals.items[i];

        if (follows(one->knob, knob))
            values_add(followers, one->knob, one->place, one->text);
    }
    return true;
}

static bool tune(struct knob_hold *hold, struct strlist *notes, struct error *err)
{
    SCOPED(values) tuned = {0};

    for (const struct knob *knob = catalog_knobs; knob->name; knob++)
        if (knob->role == ROLE_TUNING && !journal_more(hold, knob, err))
            return false;
    for (size_t i = 0; i < hold->originals.count; i++) {
        const struct value *one = &hold->originals.items[i];

        if (one->knob->role == ROLE_TUNING)
            values_add(&tuned, one->knob, one->place, one->knob->tuned);
    }
    if (!tuned.count)
        strlist_add(notes, "--tune changed nothing: this machine has no governor or turbo switch");
    if (values_establish(&tuned))
        return true;
    for (size_t i = 0; i < tuned.count; i++)
        if (!value_holds(&tuned.items[i]))
            strlist_format(notes, "--tune could not set %s to %s", tuned.items[i].knob->name,
                           tuned.items[i].text);
    return true;
}

bool knob_set(struct knob_hold *hold, const struct knob_request *request, struct strlist *notes,
              struct error *err)
{
    SCOPED(values) wanted = {0};
    SCOPED(values) followers = {0};

    if (!watchdog_ensure(&hold->watchdog, err) ||
        !knob_request_resolve(request, &hold->originals, &wanted, err))
        return false;
    for (size_t i = 0; i < wanted.count; i++)
        if (!value_holds(&wanted.items[i]) &&
            !prepare_move(hold, &wanted.items[i], &followers, err))
            return false;
    values_establish(&wanted);
    if (!values_establish(&followers))
        return fail(err, ERROR_FAILED,
                    "cannot restore the CPUs and cpusets that changed along with SMT");
    if (hold->tune && !tune(hold, notes, err))
        return false;
    values_clear(&hold->read_back);
    values_read_roles(&hold->read_back, WATCHED);
    knob_request_note_side_effects(request, &hold->originals, &hold->read_back, notes);
    return knob_request_check(request, &wanted, &hold->read_back, err);
}

void knob_list_moves(const struct knob_hold *hold, struct strlist *moves)
{
    SCOPED(values) now = {0};

    values_read_roles(&now, WATCHED);
    values_list_changes(&hold->read_back, &now, moves);
}

static json_t *values_to_json(const struct values *values, unsigned roles)
{
    json_t *object = json_object();

    for (size_t i = 0; i < values->count; i++) {
        const struct value *one = &values->items[i];
        const char *earlier = json_text_at(object, one->knob->name, one->text);

        if (one->knob->role & roles)
            json_object_set_new(object, one->knob->name,
                                json_text(text_equal(earlier, one->text) ? one->text : "mixed"));
    }
    return object;
}

json_t *knob_evidence(const struct knob_hold *hold)
{
    return values_to_json(&hold->read_back, WATCHED);
}

json_t *knob_originals(const struct knob_hold *hold)
{
    return values_to_json(&hold->originals, ROLE_SWITCH);
}

bool knob_release(struct knob_hold *hold, struct error *err)
{
    struct error cause = {0};

    if (!hold)
        return true;

    bool restored = journal_put_back(&hold->originals, &cause);
    pid_t watchdog = hold->watchdog.pid;
    watchdog_stop(&hold->watchdog);
    restored |= watchdog && !root_exists(JOURNAL_PATH);
    if (!restored)
        *err = cause;
    sigaction(SIGTSTP, &hold->on_suspend, NULL);
    values_clear(&hold->originals);
    values_clear(&hold->read_back);
    free(hold);
    return restored;
}

bool knob_drop_caches(struct error *err)
{
    if (!machine_is_stand_in())
        sync();
    return root_write_value("/proc/sys/vm/drop_caches", "3") ||
           fail(err, ERROR_UNAVAILABLE, "cannot drop the system's caches: %s", strerror(errno));
}
