/* Decides which columns hold the values, where the user has not said it all. */
#include "base/text.h"
#include "import/names.h"
#include "import/table/table.h"
#include "reader/metrics.h"

/* The columns that no option names, by what they seem to be. */
struct kinds {
    struct strlist values;
    struct strlist measures; /* the values whose names say that they are times or rates */
    struct strlist levels;   /* the values whose names are levels */
    struct strlist workloads;
    struct strlist settings;
    struct strlist texts;
    struct strlist comments;
    struct strlist relatives; /* "50%": a change, or else a level such as the load */
    bool has_units;           /* a column of them, or a unit of time or rate with the values */
};

static void kinds_clear(struct kinds *kinds)
{
    struct strlist *lists[] = {&kinds->values,    &kinds->measures, &kinds->levels,
                               &kinds->workloads, &kinds->settings, &kinds->texts,
                               &kinds->comments,  &kinds->relatives};

    for (size_t i = 0; i < COUNT(lists); i++)
        strlist_clear(lists[i]);
}

static bool has(const struct strlist *names, const char *name)
{
    return strlist_find_any_case(names, name) != NOT_FOUND;
}

static void sort_column(const char *name, const struct contents *column, struct kinds *kinds)
{
    OWNED_MEMORY char *unit = NULL;
    OWNED_MEMORY char *plain = name_split_unit(name, &unit);
    bool is_measure = name_direction(plain, &(enum better){0});
    bool is_level = name_is_level(plain);

    if (!column->is_numeric && name_has_word(name, "unit units")) {
        kinds->has_units = true;
    } else if (name_is_comment(name) ||
               (column->is_numeric
                    ? name_is_counter(name)
                    : name_has_word(name, "date timestamp") || strcasecmp(name, "time") == 0)) {
        strlist_add(&kinds->comments, name);
    } else if (column->is_relative) {
        strlist_add(&kinds->relatives, name);
    } else if (name_is_workload(name) && !(column->is_numeric && (is_measure || is_level))) {
        strlist_add(&kinds->workloads, name);
    } else if (!column->is_numeric) {
        strlist_add(name_is_setting(name) ? &kinds->settings : &kinds->texts, name);
    } else {
        strlist_add(&kinds->values, name);
        kinds->has_units |= column->is_directed;
        if (is_level || is_measure)
            strlist_add(is_level ? &kinds->levels : &kinds->measures, name);
    }
}

static size_t count_among(const struct strlist *names, const struct strlist *among)
{
    size_t count = 0;

    for (size_t i = 0; i < names->count; i++)
        count += has(among, names->items[i]);
    return count;
}

/* Whether each column of values is a level. After the first, "IBRS" is one too. */
static bool is_wide(const struct kinds *kinds, const struct strlist *names,
                    const struct strlist *metrics)
{
    if (kinds->values.count < 2 || kinds->measures.count)
        return false;
    for (size_t i = 0; i < kinds->values.count; i++)
        if (!has(&kinds->levels, kinds->values.items[i]) &&
            (!i || kinds->settings.count || !name_is_setting(kinds->values.items[i])))
            return false;
    if (!count_among(metrics, names))
        return metrics->count < 2;
    /* As metrics they would not be compared, unless another column is a factor. */
    for (size_t i = 0; i < metrics->count; i++)
        if (!name_of_assignment(metrics->items[i]))
            return false;
    return kinds->levels.count == kinds->values.count && !kinds->settings.count &&
           !kinds->texts.count && count_among(metrics, &kinds->levels) == metrics->count;
}

static bool refuse(const struct strlist *names, const char *missing, struct error *err)
{
    OWNED_MEMORY char *list = strlist_join(names, ", ");

    error_hint(err,
               "its columns seem to be: %.300s. With a column for each level, name each with "
               "--level COLUMN. A tool's output may need --read TOOL",
               list);
    if (missing)
        return fail(err, ERROR_USAGE, "there is no column '%s'", missing);
    return fail(err, ERROR_USAGE,
                "name the column of values: --metric COLUMN if lower is better, or --rate COLUMN");
}

static bool check_names(const struct strlist *names, const struct import_options *options,
                        struct error *err)
{
    const struct strlist *asked[] = {&options->metrics, &options->levels, &options->ignored};

    if (strlist_has(names, "command") &&
        (strlist_has(names, "time_wall_clock_stddev") ||
         (strlist_has(names, "mean") && strlist_has(names, "stddev") &&
          strlist_has(names, "median")))) {
        error_hint(err, "import the file from hyperfine --export-json, which has every run");
        return fail(err, ERROR_USAGE, "this is hyperfine's summary, which has no samples");
    }
    if (options->block && !has(names, options->block))
        return refuse(names, options->block, err);
    for (size_t kind = 0; kind < COUNT(asked); kind++)
        for (size_t i = 0; i < asked[kind]->count; i++)
            if (!has(names, asked[kind]->items[i]))
                return refuse(names, asked[kind]->items[i], err);
    return options->metrics.count || options->levels.count || refuse(names, NULL, err);
}

/* Chooses none if some column of numbers could as well be a factor. */
static void guess_metrics(const struct strlist *names, const struct survey *survey,
                          const struct kinds *kinds, struct import_options *chosen)
{
    SCOPED(strlist) latencies = {0};
    SCOPED(strlist) times = {0};
    bool has_errors = false;
    enum better better;

    for (const char *const *name = strlist_view(&kinds->values); *name; name++) {
        const char *unit = survey->columns[strlist_find(names, *name)].unit;

        if (name_direction(unit, &better) || name_direction(*name, &better)) {
            strlist_add(better == BETTER_HIGHER           ? &chosen->rates
                        : name_has_word(*name, "latency") ? &latencies
                                                          : &times,
                        *name);
        } else if (text_equal(*name, METRIC_ERRORS)) {
            has_errors = true;
        } else if (!name_is_setting(*name)) {
            strlist_clear(&chosen->rates);
            return;
        }
    }
    /* A time beside a rate or a latency may be only the length of the run, so it comes last. */
    strlist_add_all(&chosen->metrics, strlist_view(&chosen->rates));
    strlist_add_all(&chosen->metrics, strlist_view(&latencies));
    strlist_add_all(&chosen->metrics, strlist_view(&times));
    if (has_errors && chosen->metrics.count)
        strlist_add(&chosen->metrics, METRIC_ERRORS);
}

static bool choose_levels(const struct strlist *levels, const struct import_options *options,
                          const struct strlist *names, struct choice *choice, struct error *err)
{
    const char *given = *strlist_view(&options->metrics);

    if ((options->metrics.count > 1 &&
         count_among(&options->metrics, levels) < options->metrics.count) ||
        (options->rates.count && options->rates.count < options->metrics.count))
        return fail(err, ERROR_USAGE,
                    "these values are of one metric: give one --metric or --rate");
    strlist_add_all(&choice->columns.levels, strlist_view(levels));
    choice->is_directed = given != NULL;
    choice->better = options->rates.count ? BETTER_HIGHER : BETTER_LOWER;
    choice->name = given && !has(names, given) ? given : NULL;
    return true;
}

/* What is neither a value nor a factor. */
static void guess_others(const struct kinds *kinds, struct dataset *dataset, struct choice *choice)
{
    struct import_options *chosen = &choice->columns;
    bool is_by_level = chosen->levels.count > 1;
    OWNED_MEMORY char *comments = strlist_join_and(&kinds->comments);

    choice->is_guessed = true;
    if (is_by_level)
        strlist_add_once(&dataset->assumptions, "there is a column for each level");
    if (is_by_level || kinds->settings.count || kinds->texts.count ||
        kinds->values.count > chosen->metrics.count + chosen->levels.count)
        strlist_add_all(&chosen->params, strlist_view(&kinds->workloads));
    if (is_by_level)
        strlist_add_all(&chosen->params, strlist_view(&kinds->texts));
    strlist_add_all(&chosen->ignored, strlist_view(&kinds->comments));
    if (kinds->comments.count) {
        OWNED_MEMORY char *text = xformat("no use is made of %.300s", comments);

        strlist_add_once(&dataset->assumptions, text);
    }
}

bool columns_choose(struct records *header, const struct survey *survey,
                    const struct import_options *options, struct dataset *dataset,
                    struct choice *choice, struct error *err)
{
    struct strlist *names = &header->fields;
    struct import_options *chosen = &choice->columns;
    SCOPED(kinds) kinds = {0};

    if (!header->line)
        return choose_levels(names, options, names, choice, err);
    *chosen = (struct import_options){.block = options->block, .headline = options->headline};
    strlist_add_all(&chosen->params, strlist_view(&options->params));
    strlist_add_all(&chosen->ignored, strlist_view(&options->ignored));
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];

        if (!*name || has(&options->ignored, name) || has(&options->params, name) ||
            has(&options->levels, name) || strcasecmp(options->block ?: "block", name) == 0)
            continue;
        if (survey->columns[i].is_filled) {
            sort_column(name, &survey->columns[i], &kinds);
        } else if (!has(&options->metrics, name)) {
            strlist_add(&chosen->ignored, name);
            dataset_leave_out(dataset, "empty-column", "the column '%s', which is empty", name);
        }
    }

    const struct strlist *levels = &options->levels;
    if (levels->count == 1)
        return fail(err, ERROR_USAGE, "give --level for each column to compare, two or more");
    if (!levels->count && (is_wide(&kinds, names, &options->metrics) ||
                           (!options->metrics.count && kinds.values.count == 1 && kinds.has_units &&
                            !kinds.relatives.count)))
        levels = &kinds.values;
    if (levels->count) {
        if (!choose_levels(levels, options, names, choice, err))
            return false;
        if (!*names->items[0] && survey->columns[0].is_filled && !survey->columns[0].is_numeric) {
            memory_replace(&names->items[0], xstrdup("benchmark"));
            strlist_add(&chosen->params, "benchmark");
        }
        strlist_add_all(&kinds.comments, strlist_view(&kinds.relatives));
    } else if (options->metrics.count) {
        strlist_add_all(&chosen->metrics, strlist_view(&options->metrics));
        strlist_add_all(&chosen->rates, strlist_view(&options->rates));
    } else if (!kinds.relatives.count) {
        guess_metrics(names, survey, &kinds, chosen);
    }
    if (levels->count || !options->metrics.count)
        guess_others(&kinds, dataset, choice);
    return check_names(names, chosen, err);
}
