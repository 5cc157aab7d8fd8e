#include "result/result.h"

#include "base/text.h"
#include "base/units.h"

#define MOST_NAMED_CELLS 5

/*
 * Version 0.1.0 recorded only a message, and quoted the command's output in it. Its wording is
 * fixed, so the quote can be found: it follows the metric's regex or the reader's name.
 */
static char *without_output(const char *message)
{
    const char *reader = strstr(message, "--read ");
    const char *regex = strstr(message, ", regex '");
    const char *from = reader && (!regex || reader < regex) ? reader : regex;
    const char *quote = from ? strstr(from, ": '") : NULL;
    const char *doubted = from ? strstr(from, ": in '") : NULL;

    if (doubted && (!quote || doubted < quote))
        quote = doubted;
    if (!quote)
        return text_printable(message);

    const char *rest = "'";
    for (const char *const *ending =
             LIST("' is not a number", "' is not a count", "' is not a time", "' is out of range",
                  "' the comma may mark thousands or decimals");
         *ending; ending++)
        if (text_ends_with(message, *ending))
            rest = *ending;

    OWNED_MEMORY char *kept =
        xformat("%.*s'...%s", (int)(strchr(quote, '\'') - message), message, rest);
    return text_printable(kept);
}

/* In version 0.1.0 a message starts with its cell's name. */
static size_t cell_in_message(const struct plan *plan, const char *message)
{
    size_t indices[PLAN_MOST_AXES] = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const char *value = text_after(message, plan->axes[axis].name);
        if (!value || *value++ != '=')
            return NOT_FOUND;

        OWNED_MEMORY char *next = axis + 1 < plan->axis_count
                                      ? xformat(" %s=", plan->axes[axis + 1].name)
                                      : xstrdup(": ");
        const char *end = strstr(value, next);
        if (!end)
            return NOT_FOUND;

        OWNED_MEMORY char *level = xmemdup(value, (size_t)(end - value));
        indices[axis] = strlist_find(&plan->axes[axis].values, level);
        message = end + 1;
    }
    return plan_find_cell(plan, indices);
}

void failures_apply(struct result *result, const json_t *record)
{
    const char *message = json_text_at(record, "message", "");
    const char *kind = json_text_at(record, "kind", NULL);

    memory_replace(&result->failure, kind ? text_printable(message) : without_output(message));
    if (!kind) {
        result->failure_counts =
            !strstr(message, "stopped by signal ") || strstr(message, " was stopped by ");
        result->failed_cell = cell_in_message(result->plan, message);
        return;
    }
    result->failure_counts = text_equal(kind, "failed");
    if (!json_index_at(record, "cell", result->plan->cell_count, &result->failed_cell))
        result->failed_cell = NOT_FOUND;
}

bool result_never_started(const struct result *result)
{
    return result->failure && result->failure_counts && !result->sample_count &&
           !result->open_count;
}

void failures_begin_attempt(struct result *result)
{
    if (result->failure && result->failure_counts) {
        result->failed_attempts++;
        if (result->failed_cell != NOT_FOUND)
            result->cells[result->failed_cell].failed_attempts++;
    }
    memory_replace(&result->failure, NULL);
}

void failures_warn(const struct result *result, struct warnings *warnings)
{
    SCOPED(buffer) cells = {0};
    size_t named = 0;

    if (!result->failed_attempts)
        return;
    for (size_t cell = 0; result->plan->axis_count && cell < result->plan->cell_count; cell++) {
        if (!result->cells[cell].failed_attempts || named++ >= MOST_NAMED_CELLS)
            continue;

        OWNED_MEMORY char *name = plan_cell_name(result->plan, cell, AXES_ALL);
        buffer_format(&cells, "%s%zu at %s", cells.length ? ", " : " (",
                      result->cells[cell].failed_attempts, name);
    }
    if (named > MOST_NAMED_CELLS)
        buffer_format(&cells, ", and others in %zu more configurations", named - MOST_NAMED_CELLS);
    warnings_add(warnings, "failed-attempts",
                 "%zu earlier attempt%s failed%s%s and the run was resumed: the figures leave out "
                 "the samples that failed",
                 result->failed_attempts, units_plural(result->failed_attempts),
                 buffer_text(&cells), named ? ")" : "");
}
