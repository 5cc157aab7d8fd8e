#include "knob/request.h"

#include <errno.h>

#include "base/text.h"
#include "knob/backend.h"
#include "machine/system.h"

static char *read_switch(const struct knob *knob)
{
    return backend_of(knob)->read(knob->place);
}

const struct knob_setting *knob_setting_for(const char *factor, const char *level)
{
    const struct knob_setting *first = NULL;

    for (const struct knob_setting *row = os_here()->knob_settings; row->factor; row++) {
        if (!text_equal(row->factor, factor) || (level && !text_equal(row->level, level)))
            continue;

        OWNED_MEMORY char *now = read_switch(catalog_knob_named(row->knob));
        if (now)
            return row;
        first = first ?: row;
    }
    return first;
}

char *knob_refusal(const char *factor)
{
    const struct knob_setting *setting = knob_setting_for(factor, NULL);
    if (!setting)
        return xstrdup("no kernel can switch it without a reboot");

    const struct knob *knob = catalog_knob_named(setting->knob);
    OWNED_MEMORY char *now = read_switch(knob);
    if (!now && errno == EACCES)
        return NULL;
    if (!now)
        return xformat("there is no %s: %s", knob->place, knob->missing);
    if (knob->values_when_fixed && text_index(knob->values_when_fixed, now) >= 0)
        return xformat("%s reads '%s'", knob->place, now);
    return NULL;
}

static const struct knob_setting *asked_of(const struct knob_request *request, const char *knob)
{
    for (size_t i = 0; i < request->count; i++)
        if (text_equal(request->settings[i]->knob, knob))
            return request->settings[i];
    return NULL;
}

/* The value that `setting` forces on another knob, or NULL if it has no effect on it. */
static const char *coupled_value(const struct knob_setting *setting, const char *knob,
                                 const char *value)
{
    if (text_equal(setting->knob, knob))
        return text_equal(setting->value, value) ? NULL : setting->value;
    for (const struct knob_coupling *row = catalog_knob_couplings; row->knob; row++)
        if (text_equal(row->knob, setting->knob) && text_equal(row->value, setting->value) &&
            text_equal(row->other, knob) && text_equal(row->from, value))
            return row->to;
    return NULL;
}

/* Fails where two of the settings exclude each other. */
static bool check_couplings(const struct knob_request *request, struct error *err)
{
    for (size_t i = 0; i < request->count; i++) {
        for (size_t j = 0; j < request->count; j++) {
            const struct knob_setting *one = request->settings[i];
            const struct knob_setting *other = request->settings[j];
            const char *forced = coupled_value(one, other->knob, other->value);

            if (forced)
                return fail(err, ERROR_UNAVAILABLE,
                            "%s=%s cannot be set with %s=%s, which sets %s to %s", other->factor,
                            other->level, one->factor, one->level, other->knob, forced);
        }
    }
    return true;
}

bool knob_request_resolve(const struct knob_request *request, const struct values *originals,
                          struct values *wanted, struct error *err)
{
    if (!check_couplings(request, err))
        return false;
    for (const struct value *one = originals->items; one < originals->items + originals->count;
         one++) {
        const struct knob_setting *asked = asked_of(request, one->knob->name);
        const char *text = asked ? asked->value : one->text;

        if (one->knob->role != ROLE_SWITCH)
            continue;
        for (size_t i = 0; i < request->count; i++)
            text = coupled_value(request->settings[i], one->knob->name, text) ?: text;
        values_add(wanted, one->knob, one->place, text);
    }
    return true;
}

static char *explain_refusal(const struct value *wanted, const char *now)
{
    const char *name = wanted->knob->name;

    switch (wanted->refusal) {
    case 0:
        return xformat("%s reads %s after %s was written to it", name, now, wanted->text);
    case EROFS:
        return xformat("%s is read-only in this kernel, and reads %s", name, now);
    case ENODEV:
        return xformat("the kernel refuses %s for %s: the CPU or its microcode lacks the feature",
                       wanted->text, name);
    case EINVAL:
        return xformat("%s does not take %s with this kernel and CPU", name, wanted->text);
    case EXDEV:
        return xformat("%s lies outside the stand-in root", name);
    default:
        return xformat("the kernel refuses %s for %s: %s", wanted->text, name,
                       strerror(wanted->refusal));
    }
}

static char *refuse(const struct knob_setting *setting, const struct values *wanted,
                    const struct values *read_back)
{
    const struct value *written = values_find(wanted, setting->knob);
    const struct value *now = values_find(read_back, setting->knob);
    const struct value *proof = setting->proof ? values_find(read_back, setting->proof) : NULL;
    const struct value *feature =
        setting->feature ? values_find(read_back, setting->feature) : NULL;

    if (!written || !now)
        return xformat("%s cannot be read", setting->knob);
    if (!text_equal(now->text, setting->value))
        return explain_refusal(written, now->text);
    if (setting->proof && !(proof && text_after(proof->text, setting->proof_start)))
        return xformat("%s is %s, but %s reads %s", setting->knob, now->text, setting->proof,
                       proof ? proof->text : "nothing");
    if (setting->feature && !(feature && text_equal(feature->text, "1")))
        return xformat("the CPU or its microcode lacks the feature: %s reads %s", setting->feature,
                       feature ? feature->text : "nothing");
    return NULL;
}

bool knob_request_check(const struct knob_request *request, const struct values *wanted,
                        const struct values *read_back, struct error *err)
{
    for (size_t i = 0; i < request->count; i++) {
        const struct knob_setting *setting = request->settings[i];
        OWNED_MEMORY char *why = refuse(setting, wanted, read_back);

        if (why)
            return fail(err, ERROR_UNAVAILABLE, "%s=%s cannot be set: %s", setting->factor,
                        setting->level, why);
    }
    return true;
}

void knob_request_note_side_effects(const struct knob_request *request,
                                    const struct values *originals, const struct values *read_back,
                                    struct strlist *notes)
{
    SCOPED(buffer) levels = {0};
    SCOPED(values) unasked = {0};
    SCOPED(strlist) changes = {0};

    for (size_t i = 0; i < request->count; i++) {
        buffer_separate(&levels, " ");
        buffer_format(&levels, "%s=%s", request->settings[i]->factor, request->settings[i]->level);
    }
    for (const struct value *one = originals->items; one < originals->items + originals->count;
         one++)
        if (one->knob->role == ROLE_SWITCH && !asked_of(request, one->knob->name))
            values_add(&unasked, one->knob, one->place, one->text);
    values_list_changes(&unasked, read_back, &changes);

    OWNED_MEMORY char *list = strlist_join(&changes, " and ");
    if (changes.count)
        strlist_format(notes, "with %s, %s, so the comparison includes that change too",
                       request->count ? buffer_text(&levels) : "--tune", list);
}
