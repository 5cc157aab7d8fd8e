#include "reader/tools/grammar.h"

#include "base/text.h"

void scan_forget(struct scan *scan, int fact)
{
    scan->facts[fact] = (struct number){NAN, 0};
}

void scan_forget_all(struct scan *scan)
{
    for (int fact = 0; fact < MOST_FACTS; fact++)
        scan_forget(scan, fact);
}

void scan_next_run(struct scan *scan)
{
    bool begun = false;

    for (int fact = 0; fact < MOST_FACTS; fact++)
        begun |= scan_has(scan, fact);
    if (begun && scan->end_run && !scan->is_interim && !scan->has_failed)
        scan->has_failed = !scan->end_run(scan);
    scan->earlier_runs += begun;
    scan->is_interim = false;
    scan_forget_all(scan);
}

void scan_describe(struct scan *scan, const char *name, const char *value)
{
    json_object_set_new(scan->settings, name, json_text(value));
}

static void note_settings(struct scan *scan)
{
    for (const struct setting *one = scan->reader->settings; one && one->name; one++) {
        struct fields fields;

        if (form_find(one->form, scan->line, &fields, &(struct error){0}) != FORM_FOUND)
            continue;

        const char *label = strstr(scan->line, one->form);
        OWNED_MEMORY char *value = fields.count ? xformat("%.10g", fields.numbers[0].value)
                                                : xstrdup(label ? label + strlen(one->form) : "");
        json_object_set_new(scan_has(scan, 0) ? scan->next_settings : scan->settings, one->name,
                            json_text(text_trim(value)));
    }
}

void scan_add(struct scan *scan, int fact, struct number number)
{
    /* Errors of rounding are independent, so they add as squares. */
    scan->facts[fact] = (struct number){scan_or_zero(scan, fact) + number.value,
                                        hypot(scan->facts[fact].step, number.step)};
}

void scan_keep_largest(struct scan *scan, int fact, struct number number)
{
    if (number.value >= scan_or_zero(scan, fact))
        scan->facts[fact] = number;
}

void scan_set_rate(struct scan *scan, int fact, double count, struct number seconds)
{
    double rate = count / seconds.value;

    if (isfinite(rate))
        scan->facts[fact] = (struct number){rate, rate * seconds.step / seconds.value};
}

void scan_check_rate(struct scan *scan, int rate, int seconds)
{
    struct number printed = scan->facts[rate];
    struct number time = scan->facts[seconds];
    double slack = printed.value * (time.step + 0.01 * time.value) + printed.step * time.value;

    if (fabs(printed.value * time.value - scan->facts[REQUESTS].value) > slack)
        scan_warn(scan, "the rate is not the number of requests over the time: the output may "
                        "have been cut or edited");
}

bool scan_line_has(const struct scan *scan, const char *form)
{
    struct fields none;

    return form_find(form, scan->line, &none, scan->err) == FORM_FOUND;
}

void scan_set(struct scan *scan, int fact, double value)
{
    scan->facts[fact] = (struct number){value, 0};
}

void scan_warn(struct scan *scan, const char *text)
{
    warnings_add(&scan->reading->warnings, "tool-output", "%s", text);
}

static struct number field_in_unit(const struct scan *scan, size_t field)
{
    return number_scaled(scan->fields.numbers[field], scan->rule->unit != 0 ? scan->rule->unit : 1);
}

bool rule_take(struct scan *scan)
{
    for (size_t i = 0; i < scan->fields.count; i++)
        if (scan_has(scan, scan->rule->into[i]))
            scan_next_run(scan);
    for (size_t i = 0; i < scan->fields.count; i++)
        if (scan->rule->into[i] != UNUSED)
            scan->facts[scan->rule->into[i]] = field_in_unit(scan, i);
    return true;
}

bool rule_add(struct scan *scan)
{
    for (size_t i = 0; i < scan->fields.count; i++)
        if (scan->rule->into[i] != UNUSED)
            scan_add(scan, scan->rule->into[i], field_in_unit(scan, i));
    return true;
}

bool rule_most(struct scan *scan)
{
    for (size_t i = 0; i < scan->fields.count; i++)
        if (scan->rule->into[i] != UNUSED)
            scan_keep_largest(scan, scan->rule->into[i], field_in_unit(scan, i));
    return true;
}

bool rule_count(struct scan *scan)
{
    scan_add(scan, scan->rule->into[0], (struct number){1, 0});
    return true;
}

bool rule_start(struct scan *scan)
{
    scan_next_run(scan);
    return rule_take(scan);
}

bool rule_skip(struct scan *scan)
{
    (void)scan;
    return true;
}

bool rule_warn(struct scan *scan)
{
    scan_warn(scan, scan->rule->text);
    return true;
}

bool scan_refuse(struct scan *scan, const char *reason)
{
    return fail(scan->err, ERROR_FAILED, "%s: %s", reason,
                error_quote(scan->err, scan->line, strlen(scan->line)));
}

bool rule_refuse(struct scan *scan)
{
    return scan_refuse(scan, scan->rule->text ?: "the run was aborted");
}

/* Whether the form ends with a field, and so would also fit a line that lost its last digits. */
static bool looks_cut(const struct scan *scan)
{
    if (!scan->fields.count)
        return false;

    const char *last = strrchr(scan->rule->form, '%');
    /* An "m" ends the minutes of "1m3.5s". */
    if (!last[1] || (last[2] && last[2] != '$') ||
        !strchr("0123456789m", scan->line[strlen(scan->line) - 1]))
        return false;

    struct number number = scan->fields.numbers[scan->fields.count - 1];
    return number.step == 0 || number.step >= 1 || number.step > 0.05 * number.value;
}

static bool apply_rules(struct scan *scan)
{
    scan->may_be_cut = false;
    for (scan->rule = scan->reader->rules; scan->rule->form; scan->rule++) {
        enum form_match match = form_find(scan->rule->form, scan->line, &scan->fields, scan->err);

        if (match == FORM_ABSENT)
            continue;
        if (match == FORM_BAD_NUMBER)
            return false;
        scan->may_be_cut = !scan_has(scan, 0) && looks_cut(scan);
        if (!scan->rule->act(scan))
            return false;
        if (!scan->reader->all_rules_act)
            break;
    }
    if (scan->settings)
        note_settings(scan);
    return true;
}

bool grammar_scan(struct scan *scan, const char *text)
{
    SCOPED(buffer) tidy = {0};

    scan_forget_all(scan);
    for (size_t number = 1; *text && !scan->has_failed; number++) {
        size_t length = strcspn(text, "\n");

        form_tidy_line(text, length < 4 * FORM_LONGEST_LINE ? length : 4 * FORM_LONGEST_LINE,
                       &tidy);
        scan->line = buffer_text(&tidy);
        if (tidy.length && tidy.length <= FORM_LONGEST_LINE && !apply_rules(scan))
            return fail_within(scan->err, "line %zu", number);
        text += length + (text[length] != '\0');
    }
    scan->line = "";
    return !scan->has_failed;
}
