/* What a result file must keep for `resume`, and a report must not show. */
#include "result/result.h"

#include <stdlib.h>
#include <string.h>

#include "base/secrets.h"
#include "base/text.h"
#include "plan/plan.h"
#include "plan/variables.h"

static void mask_each(struct secrets *secrets, struct strlist *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        secrets_mask(secrets, &texts->items[i]);
}

static void mask_axis(struct secrets *secrets, struct axis *axis)
{
    OWNED_JSON json_t *seen = json_object();
    /* Several values of a name such as "token" are what the study compares. */
    bool may_be_secret = axis->values.count == 1 || strcasestr(axis->name, "passw");

    for (size_t i = 0; i < axis->values.count; i++) {
        char **value = &axis->values.items[i];

        secrets_mask_value(secrets, may_be_secret ? axis->name : "", value);
        if (json_object_get(seen, *value))
            memory_replace(value, xformat("%s #%zu", *value, i + 1));
        json_object_set_new_nocheck(seen, *value, json_true());
    }
}

static void mask_variable(struct secrets *secrets, char **assignment)
{
    OWNED_MEMORY char *name = variables_name(*assignment);
    OWNED_MEMORY char *value = xstrdup(variables_value(*assignment));

    secrets_mask_value(secrets, name, &value);
    memory_replace(assignment, xformat("%s=%s", name, value));
}

/* The texts in which the file has the home directory written out. */
static void mask_commands(struct secrets *secrets, struct plan *plan)
{
    secrets_mask_words(secrets, &plan->command);
    secrets_mask(secrets, &plan->input);
    secrets_mask(secrets, &plan->service.script);
    secrets_mask(secrets, &plan->service.ready);
    mask_each(secrets, &plan->setup);
    mask_each(secrets, &plan->prepare);
    mask_each(secrets, &plan->cleanup);
    for (size_t i = 0; i < plan->environment.count; i++)
        mask_variable(secrets, &plan->environment.items[i]);
    for (struct template *file = plan->templates;
         file && file < plan->templates + plan->template_count; file++)
        /* A password file has no key that would mark its passwords. */
        secrets_mask_value(
            secrets, strstr(file->name, "pgpass") || strstr(file->name, "passw") ? "password" : "",
            &file->text);
    for (size_t i = 0; i < plan->axis_count; i++)
        mask_axis(secrets, &plan->axes[i]);
}

static void mask_options(struct secrets *secrets, struct plan *plan)
{
    for (size_t i = 0; i < plan->constant_count; i++)
        secrets_mask_value(secrets, plan->constants[i].name, &plan->constants[i].value);
    /* Masked as a word of a command, a password would end at its first space. */
    for (size_t i = 1; i < plan->arguments.count; i++)
        if (text_equal(plan->arguments.items[i - 1], "--env") &&
            strchr(plan->arguments.items[i], '='))
            mask_variable(secrets, &plan->arguments.items[i]);
    secrets_mask_words(secrets, &plan->arguments);
    secrets_mask(secrets, &plan->title);
    secrets_mask(secrets, &plan->folder);
    secrets_mask(secrets, &plan->guest.kernel);
    mask_each(secrets, &plan->guest.stages);
}

/* NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth of what it reads */
static void mask_json(struct secrets *secrets, const char *name, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;

    json_object_foreach (value, key, item)
        mask_json(secrets, key, item);
    json_array_foreach (value, index, item)
        mask_json(secrets, "", item);
    if (!json_is_string(value))
        return;

    OWNED_MEMORY char *text = xstrdup(json_string_value(value));
    secrets_mask_value(secrets, strcasestr(name, "passw") ? name : "", &text);
    secrets_mask_message(secrets, &text);
    json_string_set_nocheck(value, text);
}

void result_mask_json(json_t *document)
{
    SCOPED(secrets) secrets = {.home = getenv("HOME")};

    mask_json(&secrets, "", document);
}

static void mask_warnings(struct secrets *secrets, struct warnings *warnings)
{
    SCOPED(warnings) plain = *warnings;

    *warnings = (struct warnings){0};
    for (size_t i = 0; i < plain.texts.count; i++) {
        secrets_mask_message(secrets, &plain.texts.items[i]);
        warnings_add(warnings, plain.codes.items[i], "%s", plain.texts.items[i]);
    }
}

void result_mask(struct result *result)
{
    SCOPED(secrets) secrets = {.home = result->home ?: getenv("HOME")};

    mask_commands(&secrets, result->plan);
    mask_options(&secrets, result->plan);
    secrets_mask_message(&secrets, &result->failure);
    mask_warnings(&secrets, &result->warnings);
    mask_json(&secrets, "", result->estimate);
    mask_json(&secrets, "", result->import);
    for (size_t cell = 0; cell < result->plan->cell_count; cell++) {
        secrets_mask_message(&secrets, &result->cells[cell].skipped);
        mask_json(&secrets, "", result->cells[cell].evidence);
    }
}

bool result_find_secrets(const json_t *stored, struct warnings *warnings)
{
    SCOPED(buffer) text = {0};
    OWNED(plan) *copy = plan_from_json(stored, &(struct error){0});
    SCOPED(secrets) secrets = {.home = getenv("HOME")};

    if (!copy)
        return false;
    mask_commands(&secrets, copy);
    if (secrets.found_home)
        warnings_add(warnings, WARNING_HOME,
                     "the result file names a home directory, which reports show as ~: to keep the "
                     "user's name private, share a report and not the file");
    mask_options(&secrets, copy);
    if (secrets.found.count)
        warnings_add(warnings, WARNING_SECRET,
                     "the result file seems to hold a password, which reports mask: share a report "
                     "and not the file, or export the password before you start spectax");
    json_add_line(&text, stored, JSON_COMPACT);
    return secrets.home && strlen(secrets.home) > 1 && strstr(buffer_text(&text), secrets.home);
}
