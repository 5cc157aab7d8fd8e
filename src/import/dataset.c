/* Gathers the rows. */
#include "import/dataset.h"

#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/text.h"

#define LONGEST_TEXT 4096
#define MOST_LEFT_OUT 50

static void forget_values(struct dataset *dataset)
{
    for (size_t metric = 0; metric < PLAN_MOST_METRICS; metric++)
        dataset->values[metric] = NAN;
}

struct dataset *dataset_new(void)
{
    struct dataset *dataset = xcalloc(1, sizeof(*dataset));

    dataset->cell_places = json_object();
    dataset->block_places = json_object();
    dataset->machines = json_array();
    dataset->conditions = json_object();
    forget_values(dataset);
    return dataset;
}

void dataset_free(struct dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < dataset->axis_count; i++) {
        free(dataset->axes[i].name);
        strlist_clear(&dataset->axes[i].values);
        json_decref(dataset->axes[i].places);
    }
    for (size_t i = 0; i < dataset->metric_count; i++) {
        free(dataset->metrics[i].name);
        free(dataset->metrics[i].unit);
        free(dataset->units[i]);
        free(dataset->other_units[i]);
    }
    for (size_t i = 0; i < dataset->scale_count; i++)
        free(dataset->scales[i].unit);
    free(dataset->scales);
    free(dataset->axes);
    free(dataset->metrics);
    free(dataset->cells);
    free(dataset->rows);
    free(dataset->row_values);
    json_decref(dataset->cell_places);
    json_decref(dataset->block_places);
    json_decref(dataset->machines);
    json_decref(dataset->conditions);
    strlist_clear(&dataset->formats);
    strlist_clear(&dataset->assumptions);
    strlist_clear(&dataset->sources);
    warnings_clear(&dataset->warnings);
    free(dataset);
}

/* Numbers keys from 0, in the order first seen. */
static size_t place_of(json_t *places, const char *key)
{
    const json_t *known = json_object_get(places, key);
    size_t next = json_object_size(places);

    if (known)
        return (size_t)json_integer_value(known);
    json_object_set_new_nocheck(places, key, json_count(next));
    return next;
}

void dataset_begin_source(struct dataset *dataset, const char *name)
{
    strlist_adopt(&dataset->sources, text_printable(name));
    dataset->next = (struct dataset_row){0};
    for (size_t i = 0; i < dataset->axis_count; i++) {
        dataset->axes[i].current = NOT_FOUND;
        dataset->axes[i].claimed = false;
    }
}

static bool check_text(const char *text, struct error *err)
{
    if (!text_is_utf8(text))
        return fail(err, ERROR_USAGE, "'%s' is not UTF-8", text);
    return strlen(text) <= LONGEST_TEXT ||
           fail(err, ERROR_USAGE, "'%.20s...' is longer than the limit of %d bytes", text,
                LONGEST_TEXT);
}

static bool refuse_mismatch(const char *name, struct error *err)
{
    error_hint(err, "give every file the same columns, and the same labels as in %s=LEVEL:FILE",
               name);
    return fail(err, ERROR_USAGE, "only some of the files have '%s'", name);
}

bool dataset_claim_axis(struct dataset *dataset, const char *name, size_t *axis, struct error *err)
{
    for (*axis = 0; *axis < dataset->axis_count; ++*axis)
        if (text_equal(dataset->axes[*axis].name, name))
            break;
    if (*axis == dataset->axis_count) {
        if (dataset->row_count)
            return refuse_mismatch(name, err);
        /* One is kept for the files' names. */
        if (dataset->axis_count == PLAN_MOST_AXES - 1)
            return fail(err, ERROR_USAGE,
                        "there are more factors and parameters than the limit of %d",
                        PLAN_MOST_AXES - 1);
        if (!check_text(name, err))
            return false;
        *APPEND(dataset->axes, dataset->axis_count) = (struct dataset_axis){
            .name = xstrdup(name), .places = json_object(), .current = NOT_FOUND};
    }
    if (dataset->axes[*axis].claimed)
        return fail(err, ERROR_USAGE, "'%s' is named twice", name);
    dataset->axes[*axis].claimed = true;
    return true;
}

bool dataset_set_level(struct dataset *dataset, size_t axis, const char *level, struct error *err)
{
    struct dataset_axis *one = &dataset->axes[axis];
    bool is_ascii = true;

    for (const char *at = level; *at; at++)
        is_ascii &= !(*at & 0x80);
    if (!is_ascii && !check_text(level, err))
        return false;

    /* An accent may be part of its letter or follow it, and both look the same. */
    OWNED_MEMORY char *composed = is_ascii ? NULL : (char *)utf8proc_NFC((const uint8_t *)level);
    one->current = place_of(one->places, composed ?: level);
    if (one->current < one->values.count)
        return true;
    strlist_add(&one->values, level);
    return check_text(level, err);
}

bool dataset_set_benchmark(struct dataset *dataset, const char *name, struct error *err)
{
    size_t axis = 0;

    while (axis < dataset->axis_count &&
           !(dataset->axes[axis].is_param && text_equal(dataset->axes[axis].name, "benchmark")))
        axis++;
    if (axis == dataset->axis_count && !dataset_claim_axis(dataset, "benchmark", &axis, err))
        return false;
    dataset->axes[axis].is_param = true;
    return dataset_set_level(dataset, axis, name, err);
}

void dataset_note_condition(struct dataset *dataset, const char *benchmark, const char *name,
                            const char *value)
{
    OWNED_MEMORY char *key = xformat("%s\n%s", benchmark, name);
    const char *first = json_text_at(dataset->conditions, key, NULL);

    if (!first)
        json_object_set_new_nocheck(dataset->conditions, key, json_string_nocheck(value));
    else if (!text_equal(first, value) && dataset->warnings.texts.count < MOST_LEFT_OUT)
        warnings_add(&dataset->warnings, "conditions-differ",
                     "the runs also differ in %.100s, which is '%.100s' in one and '%.100s' in "
                     "another, so the cost includes the effect of that",
                     name, first, value);
}

void dataset_leave_out(struct dataset *dataset, const char *code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *what = xvformat(format, arguments);
    va_end(arguments);
    if (++dataset->left_out > MOST_LEFT_OUT)
        warnings_add(&dataset->warnings, code, "more is left out than these warnings name");
    else
        warnings_add(&dataset->warnings, code, "left out of %s: %.500s",
                     dataset->sources.items[dataset->sources.count - 1], what);
}

bool dataset_find_metric(struct dataset *dataset, const char *name, const char *unit,
                         enum better better, size_t *metric, struct error *err)
{
    for (*metric = 0; *metric < dataset->metric_count; ++*metric)
        if (strcasecmp(dataset->metrics[*metric].name, name) == 0)
            return true;
    if (dataset->metric_count == PLAN_MOST_METRICS)
        return fail(err, ERROR_USAGE, "there are more metrics than the limit of %d",
                    PLAN_MOST_METRICS);
    *APPEND(dataset->metrics, dataset->metric_count) =
        (struct metric){.name = xstrdup(name), .unit = xstrdup(unit), .better = better};
    return check_text(name, err);
}

static bool refuse_cells(const struct dataset *dataset, struct error *err)
{
    const struct dataset_axis *widest = dataset->axes;

    for (size_t i = 0; i < dataset->axis_count; i++)
        if (dataset->axes[i].values.count > widest->values.count)
            widest = &dataset->axes[i];
    error_hint(
        err,
        "'%s' has %zu values: if it is not a factor, name it with --block, --metric or --ignore",
        widest->name, widest->values.count);
    return fail(err, ERROR_USAGE, "there are more configurations than the limit of 10,000");
}

bool dataset_find_cell(struct dataset *dataset, uint32_t *cell, struct error *err)
{
    SCOPED(buffer) key = {0};

    for (size_t i = 0; i < dataset->axis_count; i++) {
        if (dataset->axes[i].current == NOT_FOUND)
            return refuse_mismatch(dataset->axes[i].name, err);
        buffer_format(&key, "%zu ", dataset->axes[i].current);
    }
    *cell = (uint32_t)place_of(dataset->cell_places, buffer_text(&key));
    if (*cell < dataset->cell_count)
        return true;
    if (*cell == PLAN_MOST_CELLS)
        return refuse_cells(dataset, err);

    size_t *indices =
        memory_append(&dataset->cells, &dataset->cell_count, PLAN_MOST_AXES * sizeof(size_t));
    for (size_t i = 0; i < dataset->axis_count; i++)
        indices[i] = dataset->axes[i].current;
    return true;
}

bool dataset_add_row(struct dataset *dataset, const char *block, struct error *err)
{
    struct dataset_row row = dataset->next;

    if (dataset->row_count && dataset->paired != (block != NULL))
        return fail(err, ERROR_USAGE, "only some of the files have a block column");
    if (dataset->row_count == DATASET_MOST_ROWS)
        return fail(err, ERROR_USAGE, "there are more samples than the limit of 2,000,000");
    if (!dataset_find_cell(dataset, &row.cell, err))
        return false;
    dataset->paired = block != NULL;
    row.block = block ? (uint32_t)place_of(dataset->block_places, block) : 0;
    row.source = (uint32_t)dataset->sources.count - 1;
    row.value_count = (uint32_t)dataset->metric_count;
    row.first_value = dataset->row_value_count;
    *APPEND(dataset->rows, dataset->row_count) = row;
    for (size_t metric = 0; metric < dataset->metric_count; metric++)
        *APPEND(dataset->row_values, dataset->row_value_count) = dataset->values[metric];
    forget_values(dataset);
    return true;
}

double dataset_value(const struct dataset *dataset, const struct dataset_row *row, size_t metric)
{
    return metric < row->value_count ? dataset->row_values[row->first_value + metric] : NAN;
}

bool dataset_is_param(const struct dataset_axis *axis, const struct import_options *options)
{
    return axis->is_param || strlist_find_any_case(&options->params, axis->name) != NOT_FOUND;
}
