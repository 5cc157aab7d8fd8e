/* `spectax workloads`: the built-in workloads and the recipes. */
#include "catalog/workloads.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "experiment/recipes.h"
#include "experiment/sections.h"

/* Adds the parameter's line to `text`, and its object to `params`. */
static void describe_param(const struct workload_param *param, const struct style *style,
                           json_t *params, struct buffer *text)
{
    SCOPED(strlist) choices = {0};

    strlist_add_all(&choices, param->choices);

    OWNED_MEMORY char *joined = strlist_join(&choices, " or ");
    layout_paragraph(text, style, TONE_PLAIN, 6, "  --param %s=%s: %s%s%s%s%s", param->name,
                     param->usual ?: "...", param->summary, *joined ? ", " : "", joined,
                     param->emulated ? "; in an emulated guest the default is " : "",
                     param->emulated ?: "");
    json_object_set_new(params, param->name,
                        json_pack("{ss so so so}", "summary", param->summary, "default",
                                  json_text(param->usual), "emulated_default",
                                  json_text(param->emulated ?: param->usual), "choices",
                                  choices.count ? json_text_list(&choices) : json_null()));
}

static json_t *describe_builtin(const struct workload *workload, const struct style *style,
                                struct buffer *text)
{
    json_t *params = json_object();
    json_t *metrics = json_object();

    buffer_separate(text, "\n");
    layout_paragraph(text, style, TONE_STRONG, 6, "%s: %s", workload->name, workload->summary);
    for (const struct workload_param *param = workload->params; param->name; param++)
        describe_param(param, style, params, text);
    if (workload->thread_factor)
        layout_paragraph(text, style, TONE_PLAIN, 6,
                         "  --vary %s: off,one,on protects neither thread, one or both",
                         workload->thread_factor);
    for (const struct workload_metric *metric = workload->metrics; metric->name; metric++) {
        layout_paragraph(text, style, TONE_PLAIN, 6, "  reports %s: %s", metric->name,
                         metric->summary);
        json_object_set_new(metrics, metric->name,
                            json_pack("{ss ss ss}", "summary", metric->summary, "unit",
                                      metric->unit, "better",
                                      metric->is_rate ? "higher" : "lower"));
    }
    return json_pack("{ss so so ss}", "summary", workload->summary, "params", params, "metrics",
                     metrics, "headline", workload->metrics[0].name);
}

static json_t *describe_recipe(const struct recipe *recipe, const struct style *style,
                               struct buffer *text, struct error *err)
{
    OWNED(node) *root = document_parse(recipe->name, recipe->text, strlen(recipe->text), err);
    if (!root)
        return NULL;

    const struct node *settings = node_at(root, "settings");
    const char *summary = node_text_at(root, "summary") ?: "";
    json_t *params = json_object();
    buffer_separate(text, "\n");
    layout_paragraph(text, style, TONE_STRONG, 6, "%s (a recipe): %s", recipe->name, summary);
    for (size_t i = 0; i < node_length(settings); i++) {
        const struct node *setting = &settings->items[i];
        const struct node *listed = node_at(setting, "choices");
        SCOPED(strlist) choices = {0};

        for (size_t at = 0; at < node_length(listed); at++)
            strlist_add(&choices, node_item(listed, at)->text);
        describe_param(&(struct workload_param){.name = setting->key,
                                                .summary = node_text_at(setting, "summary") ?: "",
                                                .usual = defaults_of(setting),
                                                .emulated = node_text_at(setting, "emulated"),
                                                .choices = strlist_view(&choices)},
                       style, params, text);
    }
    return json_pack("{ss so ss}", "summary", summary, "params", params, "file", recipe->text);
}

static int command_workloads(struct request *request)
{
    const char *wanted = request->operands.count ? request->operands.items[0] : NULL;
    OWNED_JSON json_t *described = json_object();
    SCOPED(buffer) text = {0};
    struct style style = console_style();
    struct error err = {0};

    if (wanted && !recipe_check_workload(wanted, &err))
        return console_fail(&err);
    for (const struct workload *one = catalog_workloads;
         one < catalog_workloads + catalog_workload_count; one++)
        if (!wanted || text_equal(wanted, one->name))
            json_object_set_new(described, one->name, describe_builtin(one, &style, &text));
    for (const struct recipe *recipe = recipes; recipe->name; recipe++)
        if ((!wanted || text_equal(wanted, recipe->name)) &&
            json_object_set_new(described, recipe->name,
                                describe_recipe(recipe, &style, &text, &err)) < 0)
            return console_fail(&err);
    if (wanted && recipe_find(wanted)) {
        buffer_truncate(&text, 0);
        buffer_add_text(&text, recipe_find(wanted)->text);
    }
    if (console_is_json())
        console_print_json(json_pack("{sO}", "workloads", described));
    else
        console_print(&text);
    return EXIT_DONE;
}

const struct command workloads_command = {
    .name = "workloads",
    .operands = "[NAME]",
    .most_operands = 1,
    .run = command_workloads,
    .summary = "list the built-in workloads and recipes, or print a recipe's file",
    .examples = LIST("spectax workloads pingpong", "spectax workloads pgbench > study.yaml"),
};
