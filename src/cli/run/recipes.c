#include "cli/run/recipes.h"

#include <string.h>

#include "experiment/defaults.h"

static json_t *describe_setting(const struct node *setting, const struct style *style,
                                struct buffer *text)
{
    const struct node *listed = node_at(setting, "choices");
    const char *summary = node_text_at(setting, "summary") ?: "";
    const char *usual = defaults_of(setting);
    const char *emulated = node_text_at(setting, "emulated");
    SCOPED(strlist) choices = {0};

    for (size_t i = 0; i < node_length(listed); i++)
        strlist_add(&choices, node_item(listed, i)->text);

    OWNED_MEMORY char *joined = strlist_join(&choices, " or ");
    layout_paragraph(text, style, TONE_PLAIN, 6, "  --param %s=%s: %s%s%s%s%s", setting->key,
                     usual ?: "...", summary, *joined ? ", " : "", joined,
                     emulated ? "; under emulation " : "", emulated ?: "");
    return json_pack("{ss so so so}", "summary", summary, "default", json_text(usual),
                     "emulated_default", json_text(emulated ?: usual), "choices",
                     choices.count ? json_text_list(&choices) : json_null());
}

bool recipes_describe(const struct recipe *recipe, const struct style *style, json_t *workloads,
                      struct buffer *text, struct error *err)
{
    OWNED(node) *root = document_parse(recipe->name, recipe->text, strlen(recipe->text), err);
    if (!root)
        return false;

    const struct node *settings = node_at(root, "settings");
    const char *summary = node_text_at(root, "summary") ?: "";
    json_t *params = json_object();
    buffer_separate(text, "\n");
    layout_paragraph(text, style, TONE_STRONG, 6, "%s (a recipe): %s", recipe->name, summary);
    for (size_t i = 0; i < node_length(settings); i++)
        json_object_set_new(params, settings->items[i].key,
                            describe_setting(&settings->items[i], style, text));
    json_object_set_new(
        workloads, recipe->name,
        json_pack("{ss so ss}", "summary", summary, "params", params, "file", recipe->text));
    return true;
}
