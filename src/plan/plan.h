/* An experiment: what runs, in which cells, and when it ends. It is all that `resume` needs,
 * and it does not change once it is in a result file. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"
#include "catalog/factors.h"
#include "plan/gate.h"
#include "plan/guest.h"
#include "plan/system.h"
#include "reader/number.h"
#include "stats/verdict.h"
#include "switch/switch.h"

#define PLAN_MOST_CELLS 10000
#define PLAN_MOST_AXES 32
#define PLAN_MOST_METRICS 96
#define PLAN_MOST_CONSTANTS 128
#define PLAN_MOST_RUNS 100000000
#define EXIT_STATUSES 256
/* The factor of a plan that compares commands. */
#define PLAN_COMMAND_FACTOR "command"

/* A factor and its levels, or a parameter and its values. */
struct axis {
    char *name;
    struct strlist values;
    bool is_factor;
    const struct switch_ops *via; /* chosen once, when the plan is completed */
    char *origin;                 /* "FILE:LINE" for messages, or NULL */
};

struct metric {
    char *name;
    char *unit;
    char *regex; /* NULL: from the reader, or from what the agent measured */
    enum better better;
};

/* A name that stands for the same text in every cell. */
struct constant {
    char *name;
    char *value;
    char *emulated;  /* what replaces the value once the guest turns out to be emulated, or NULL */
    char *in_bursts; /* the same, where servers take bursts of load in turn */
};

/* Written into {dir}, with its names expanded. */
struct template
{
    char *name;
    char *text;
};

struct service_plan {
    char *script; /* NULL: there is no server */
    char *ready;
    char *cpus;
    double timeout_s; /* to get ready, and to end; 0: the default */
};

/* See plan/slices.h. */
struct slice_plan {
    bool is_required;  /* by --slice: where slices would mislead, the run is refused */
    bool is_preferred; /* by a recipe: there, it goes on without them */
    bool is_forbidden;
    bool enabled;    /* settled when the plan is completed */
    double length_s; /* of a turn */
};

/* Cells that share a boot, a knob setting or a server. */
struct cell_group {
    size_t *cells;
    size_t count;
};

enum observe {
    OBSERVE_NOTHING,
    OBSERVE_PROFILE,
    OBSERVE_ESTIMATE,
};

enum output {
    OUTPUT_PIPE,
    OUTPUT_NULL,
    OUTPUT_INHERIT,
};

/* Indexed by their enums, and end with NULL. */
extern const char *const plan_output_names[];
extern const char *const plan_observe_names[];

struct plan {
    char *workload;           /* a built-in's name, or NULL */
    char *recipe;             /* the name of a recipe or an experiment file, or NULL */
    struct strlist arguments; /* what followed `spectax run` */
    struct strlist command;
    bool is_script;         /* the command is sh -c SCRIPT, and expands as a hook does */
    bool compares_commands; /* it is sh -c {command}, and each level expands as a hook does */
    char *title;
    char *folder;
    char *input;
    enum output output;
    bool ok_status[EXIT_STATUSES];
    struct strlist setup;
    struct strlist prepare;
    struct strlist cleanup;
    struct service_plan service;
    bool external_server; /* what is measured is a server that spectax does not start */
    bool drop_caches;
    char *user; /* whom root runs everything as, or NULL */
    struct strlist unset;
    struct strlist environment; /* "NAME=VALUE", each name once */
    struct template *templates;
    size_t template_count;
    struct constant *constants;
    size_t constant_count;
    struct strlist deciding_names; /* settings that chose a case of an experiment file */

    struct axis *axes; /* parameters, then factors */
    size_t axis_count;
    size_t *cells; /* for each cell a value's index on every axis, in ascending order */
    size_t cell_count;

    struct metric *metrics;
    size_t metric_count;
    size_t headline;
    enum number_style decimal; /* of the metrics that have a regex */
    char *reader;              /* a tool's name, or NULL */
    enum observe observe;

    struct stopping_rule rule;
    size_t warmup;
    double timeout_s; /* 0: none */
    uint64_t seed;
    char *cpus;
    struct gate_plan gate;
    bool stibp_always_on; /* see struct settings; the venue's probe finds it out */
    struct guest_plan guest;
    struct system_plan system;
    struct slice_plan slices;
};

/* With every default set, and no cells yet. */
struct plan *plan_new(void);
void plan_free(struct plan *plan);
DEFINE_OWNED(plan)

size_t plan_param_count(const struct plan *plan);
size_t plan_factor_count(const struct plan *plan);
size_t plan_find_axis(const struct plan *plan, const char *name);
size_t plan_find_metric(const struct plan *plan, const char *name);
/* NULL when there is none. */
const char *plan_constant(const struct plan *plan, const char *name);
struct constant *plan_set_constant(struct plan *plan, const char *name, const char *value);
/* Whether a metric comes from what the command prints. */
bool plan_reads_output(const struct plan *plan);
const struct venue_kind *plan_venue(const struct plan *plan);
/* Gives the site the venue and the consent that the plan's options ask for. */
void plan_fill_site(const struct plan *plan, struct site *site);
/* Whether every block starts kernels of its own. */
bool plan_boots(const struct plan *plan);
/* "measured", "guest" or "emulated". */
const char *plan_basis(const struct plan *plan);
bool plan_is_emulated(const struct plan *plan);
/* The workload's name, or the command as one would type it. */
char *plan_title(const struct plan *plan);
/* The user's own title, or else that. Two studies with the same one need not be alike. */
char *plan_heading(const struct plan *plan);
/* The shell commands that it compares. The list ends with NULL, and is empty in other plans. */
const char *const *plan_commands(const struct plan *plan);

const size_t *plan_cell(const struct plan *plan, size_t cell);
const char *plan_value(const struct plan *plan, size_t cell, size_t axis);
/* The cell with these indices, or NOT_FOUND. */
size_t plan_find_cell(const struct plan *plan, const size_t *indices);
bool plan_same_params(const struct plan *plan, size_t cell, size_t other);
/* Whether two cells have the same value on every axis that is marked. */
bool plan_cells_agree(const struct plan *plan, size_t cell, size_t other, const bool *marked);
/* The catalog's row for a cell's value, or NULL on an axis that is the user's own. */
const struct level *plan_level(const struct plan *plan, size_t cell, size_t axis);

enum axes {
    AXES_PARAMS = 1 << 0,
    AXES_FACTORS = 1 << 1,
    AXES_ALL = AXES_PARAMS | AXES_FACTORS,
};

/* "clients=4 pti=on", safe for a terminal. */
char *plan_cell_name(const struct plan *plan, size_t cell, enum axes which);
json_t *plan_cell_json(const struct plan *plan, size_t cell, enum axes which);

/* A plan as it stands in a result file. docs/result-format.md lists the keys. */

json_t *plan_to_json(const struct plan *plan);
/* Whatever the input, the plan that it returns is safe to index. */
struct plan *plan_from_json(const json_t *object, struct error *err);
