/* Shell completion. The candidates come from the tables that define them. */
#include "cli/commands.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/vulnerabilities.h"
#include "catalog/workloads.h"
#include "cli/console.h"
#include "experiment/document.h"
#include "experiment/recipes.h"
#include "reader/tools/tools.h"
#include "render/format.h"

struct candidates {
    const char *typed; /* the whole word so far */
    size_t kept;       /* the bytes that are already complete, such as "--vary=pti=off," */
    const char *command;
    const char *workload; /* named elsewhere on the line, or NULL */
    const char *mode;     /* see completion_print */
    const char *ending;   /* what follows the name of a factor, or NULL */
    struct buffer lines;
};

static const char *being_typed(const struct candidates *candidates)
{
    return candidates->typed + candidates->kept;
}

/* Only if it fits what was typed. `meaning` may be NULL. */
static void add_word(struct candidates *candidates, const char *name, const char *meaning)
{
    if (text_after(name, being_typed(candidates)))
        buffer_format(&candidates->lines, "%.*s%s\t%s\n", (int)candidates->kept, candidates->typed,
                      name, meaning ?: "");
}

static void add_all(struct candidates *candidates, const char *const *names, const char *meaning)
{
    for (; names && *names; names++)
        add_word(candidates, *names, meaning);
}

static struct node *parse_recipe(const struct recipe *recipe)
{
    if (!recipe)
        return NULL;
    return document_parse(recipe->name, recipe->text, strlen(recipe->text), &(struct error){0});
}

static void add_workloads(struct candidates *candidates)
{
    for (size_t i = 0; i < catalog_workload_count; i++)
        add_word(candidates, catalog_workloads[i].name, catalog_workloads[i].summary);
    for (const struct recipe *recipe = recipes; recipe->name; recipe++) {
        OWNED(node) *root = parse_recipe(recipe);

        add_word(candidates, recipe->name, node_text_at(root, "summary"));
    }
}

static void add_readers(struct candidates *candidates)
{
    for (const struct tool_reader *const *reader = tool_readers; *reader; reader++)
        add_word(candidates, (*reader)->name, (*reader)->summary);
}

static void add_mechanisms(struct candidates *candidates)
{
    for (size_t i = 0; i < catalog_mechanism_count; i++)
        add_word(candidates, catalog_mechanisms[i].name, catalog_mechanisms[i].summary);
}

static void add_vulnerabilities(struct candidates *candidates)
{
    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        add_word(candidates, catalog_vulnerabilities[i].name, catalog_vulnerabilities[i].title);
}

/* All that `explain` knows. */
static void add_topics(struct candidates *candidates)
{
    add_mechanisms(candidates);
    add_word(candidates, catalog_smt.name, catalog_smt.summary);
    add_vulnerabilities(candidates);
    /* There are so many that they would hide the names. */
    for (size_t i = 0; *being_typed(candidates) && i < catalog_vulnerability_count; i++)
        add_all(candidates, catalog_vulnerabilities[i].cves, catalog_vulnerabilities[i].title);
}

static void skip_list_items(struct candidates *candidates)
{
    const char *comma = strrchr(being_typed(candidates), ',');

    if (comma)
        candidates->kept = (size_t)(comma + 1 - candidates->typed);
}

/* Skips "NAME=" and returns NAME, or NULL while that is still being typed. */
static char *skip_name(struct candidates *candidates)
{
    const char *name = being_typed(candidates);
    size_t length = strcspn(name, "=");

    if (!name[length])
        return NULL;
    candidates->kept += length + 1;
    candidates->mode = "list";
    return xmemdup(name, length);
}

static void add_name(struct candidates *candidates, const char *name, const char *ending,
                     const char *meaning)
{
    OWNED_MEMORY char *word = xformat("%s%s", name, ending);

    add_word(candidates, word, meaning);
}

static void add_factors(struct candidates *candidates)
{
    for (size_t i = 0; i < catalog_factor_count(); i++)
        add_name(candidates, catalog_factor_at(i)->name, candidates->ending ?: "",
                 catalog_factor_at(i)->summary);
}

/* The workload's settings; with `name`, that one's choices. */
static void add_settings(struct candidates *candidates, const char *name)
{
    const struct workload *builtin = catalog_workload(candidates->workload);
    OWNED(node) *root = parse_recipe(recipe_find(candidates->workload));
    const struct node *settings = node_at(root, "settings");

    for (const struct workload_param *param = builtin ? builtin->params : NULL;
         param && param->name; param++) {
        if (!name)
            add_name(candidates, param->name, "=", param->summary);
        else if (text_equal(name, param->name))
            add_all(candidates, param->choices, NULL);
    }
    for (size_t i = 0; i < node_length(settings); i++) {
        const struct node *setting = &settings->items[i];
        const struct node *choices = node_at(setting, "choices");

        if (!name)
            add_name(candidates, setting->key, "=", node_text_at(setting, "summary"));
        for (size_t j = 0; name && text_equal(name, setting->key) && j < node_length(choices); j++)
            add_word(candidates, node_item(choices, j)->text, NULL);
    }
}

static void add_axis(struct candidates *candidates)
{
    OWNED_MEMORY char *name = skip_name(candidates);
    const struct factor *factor = name ? catalog_factor(name) : NULL;

    if (name)
        skip_list_items(candidates);
    else
        add_factors(candidates);
    for (const struct level *level = factor ? factor->levels : NULL; level && level->name; level++)
        add_word(candidates, level->name, NULL);
    if (candidates->workload)
        add_settings(candidates, name);
}

static void add_baseline(struct candidates *candidates)
{
    skip_list_items(candidates);
    add_axis(candidates);
}

static void add_required(struct candidates *candidates)
{
    add_word(candidates, "all", NULL);
    skip_list_items(candidates);
    add_vulnerabilities(candidates);
}

static void add_formats(struct candidates *candidates)
{
    SCOPED(strlist) names = {0};

    format_list_names(candidates->command, &names);
    add_all(candidates, strlist_view(&names), NULL);
}

/* By an option's placeholder. Of `choices`, an option has those that its help names. */
static const struct value_kind {
    const char *placeholder;
    const char *mode;
    void (*add)(struct candidates *candidates);
    const char *ending;
    const char *const *choices;
} value_kinds[] = {
    {"FILE", .mode = "files"},
    {"RESULT", .mode = "files"},
    {"K", .mode = "files"},
    {"CMD", .mode = "files"},
    {"DIR", .mode = "folders"},
    {"PID", .mode = "pids"},
    {"PID|NAME,...", .mode = "pids"},
    {"NAME|ID", .mode = "words"},
    {"T|N", .mode = "words"},
    {"F[=a,b,...]", .add = add_axis},
    {"P=a,b,...", .add = add_axis, .ending = "="},
    {"F=a,G=b", .add = add_baseline, .ending = "="},
    {"FACTOR", .add = add_factors},
    {"MECHANISM", .add = add_mechanisms},
    {"all|NAME,...", .add = add_required},
    {"TOOL", .add = add_readers},
    {"FORMAT", .add = add_formats},
    {"HOW", .choices = LIST("auto", "kvm", "tcg")},
    {"WHERE", .choices = LIST("pipe", "null", "inherit")},
    {"KIND", .choices = LIST("single-tenant", "multi-user", "containers", "hypervisor")},
};

static void add_values(struct candidates *candidates, const struct option_row *row)
{
    SCOPED(strlist) words = {0};

    for (const struct value_kind *kind = value_kinds; kind < value_kinds + COUNT(value_kinds);
         kind++) {
        if (!text_equal(kind->placeholder, row->argument))
            continue;
        candidates->mode = kind->mode ?: candidates->mode;
        candidates->ending = kind->ending;
        if (kind->add)
            kind->add(candidates);
        strlist_split(&words, row->help, " ,;:()");
        for (const char *const *choice = kind->choices; choice && *choice; choice++)
            if (strlist_has(&words, *choice))
                add_word(candidates, *choice, NULL);
        return;
    }
    /* A placeholder such as "point|comma" is its own list. */
    if (strchr(row->argument, '|'))
        strlist_split(&words, row->argument, "|");
    add_all(candidates, strlist_view(&words), NULL);
}

/* What is known from the words before the last one. */
struct position {
    const struct option_row *awaiting; /* the last word is this option's value */
    size_t operands;
    char **after_dashes;
};

static void add_commands(struct candidates *candidates)
{
    for (size_t i = 0; commands[i]; i++)
        if (*commands[i]->name)
            add_word(candidates, commands[i]->name, commands[i]->summary);
}

static void add_options(const struct command *command, struct candidates *candidates)
{
    size_t length = strcspn(candidates->typed, "=");
    OWNED_MEMORY char *name = xmemdup(candidates->typed, length);
    const struct option_row *row = request_find_option(command, name).row;

    if (row && row->argument && candidates->typed[length]) {
        candidates->kept = length + 1;
        add_values(candidates, row);
        return;
    }
    for (size_t i = 0; (row = request_option_at(command, i).row); i++)
        add_word(candidates, row->name, row->help);
    if (!*command->name)
        add_word(candidates, "--version", "print the version");
}

static void add_operands(const struct command *command, size_t place, struct candidates *candidates)
{
    if (place >= (command->takes_command ? 1 : command->most_operands)) {
        add_options(command, candidates);
    } else if (text_equal(command->name, "explain")) {
        add_topics(candidates);
    } else if (text_equal(command->name, "workloads")) {
        add_workloads(candidates);
    } else if (!place && text_after(command->operands, "TOOL")) {
        add_readers(candidates);
    } else {
        if (strstr(command->operands, "WORKLOAD"))
            add_workloads(candidates);
        candidates->mode = "files";
    }
}

static struct position walk(const struct command *command, char **word,
                            struct candidates *candidates)
{
    struct position position = {0};

    for (; word[1] && !position.after_dashes; word++) {
        const struct option_row *row = request_find_option(command, *word).row;

        if (text_equal(*word, "--")) {
            position.after_dashes = word + 1;
        } else if (position.awaiting) {
            position.awaiting = NULL;
        } else if (**word == '-' && (*word)[1]) {
            position.awaiting = row && row->argument ? row : NULL;
        } else {
            position.operands++;
            if (catalog_workload(*word) || recipe_find(*word))
                candidates->workload = *word;
        }
    }
    return position;
}

/* Returns where another program's line begins, or NULL. */
static char **complete(char **words, struct candidates *candidates)
{

    words += words[1] && text_equal(*words, "--json");
    bool for_help = words[1] && text_equal(*words, "help");
    words += for_help;
    if (!words[1] && **words != '-') {
        add_commands(candidates);
        return NULL;
    }

    bool named = **words != '-';
    const struct command *command = commands_find(named ? *words : "", &(struct error){0});
    if (!command || for_help)
        return NULL;

    candidates->command = command->name;
    struct position position = walk(command, words + named, candidates);
    if (position.after_dashes && command->takes_command)
        return position.after_dashes;
    if (position.after_dashes)
        candidates->mode = "files";
    else if (position.awaiting)
        add_values(candidates, position.awaiting);
    else if (*candidates->typed == '-')
        add_options(command, candidates);
    else
        add_operands(command, position.operands, candidates);
    return NULL;
}

int completion_print(char **words)
{
    struct candidates candidates = {.mode = "words"};
    SCOPED(buffer) text = {0};

    for (char **word = words; *word; word++)
        candidates.typed = *word;

    char **other = *words ? complete(words, &candidates) : NULL;
    if (other)
        buffer_format(&text, "command %td\n", other - words + 1);
    else
        buffer_format(&text, "%s\n%s", candidates.mode, buffer_text(&candidates.lines));
    console_print(&text);
    buffer_clear(&candidates.lines);
    return EXIT_DONE;
}
