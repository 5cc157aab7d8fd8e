/* How one tool's output is read: rules that gather facts line by line, then a conclusion. */
#pragma once

#include <math.h>

#include "reader/tools/benchmarks.h"
#include "reader/tools/form.h"

/* A line that says what was run. Its value is the form's field, or else the text after the form. */
struct setting {
    const char *name;
    const char *form;
};

struct reading;
struct rule;
struct scan;

struct tool_reader {
    const char *name;
    const char *summary;
    /* All that it can give; ends with a NULL name. The first is the headline and is in every
     * successful reading, unless the reader has `headline_of`. */
    const struct tool_metric *metrics;
    /* For a tool whose modes share no metric. Use tool_headline. */
    size_t (*headline_of)(const char *command);
    /* Optional: adds to a reading what only the command line and the time it ran for can tell. */
    void (*note_command)(const char *command, double wall_s, struct reading *reading);
    /* It adds up lines from all over the output, so text with a gap gives too little. */
    bool needs_whole_output;

    /* Optional: texts that only this tool prints. Any one of them identifies its output. */
    const char *const *signs;

    /* For a tool that names its benchmarks. It takes the place of the rules. */
    bool (*read_benchmarks)(const char *text, struct benchmarks *set, struct error *err);

    const struct setting *settings; /* optional; ends with a NULL name */
    const struct rule *rules;       /* the first that fits a line acts; ends with a NULL form */
    bool all_rules_act;             /* for JSON, which may stand on one line */
    /* Optional: sees the whole text, when the rules have not found the first metric. */
    bool (*read_otherwise)(struct scan *scan, const char *text);
    /* Optional: derives metrics from a run's facts. */
    bool (*conclude)(struct scan *scan);
    const char *sought;   /* the line without which there is no result */
    const char *hint;     /* how to make the tool print it */
    const char *choosing; /* with `read_benchmarks`: how to run only one */
    const char *failed;   /* what `errors` counts, in the plural */
};

struct reading {
    struct number values[TOOL_MOST_METRICS]; /* by the metric's place; NaN when it is lacking */
    size_t headline;                         /* the place of the one that decides */
    double requests;                         /* or transactions, completed; or NaN */
    double errors;                           /* above 0, the first warning tells how many */
    struct warnings warnings;
};

#define MOST_FACTS (TOOL_MOST_METRICS + 48)
/* A reader numbers its facts: first its metrics, by their place, then its own from here. */
#define FIRST_OWN_FACT (TOOL_MOST_METRICS + 2)
/* Two facts that every reader may set. */
#define REQUESTS TOOL_MOST_METRICS
#define UNUSED (TOOL_MOST_METRICS + 1)

struct scan {
    const struct tool_reader *reader;
    struct number facts[MOST_FACTS]; /* of the current run; NaN until seen */
    size_t earlier_runs;
    /* These are for reading every run, and NULL for reading only the last. */
    bool (*end_run)(struct scan *scan);
    struct benchmarks *all;
    json_t *settings;        /* of the current run */
    json_t *next_settings;   /* seen after its result */
    bool is_interim;         /* a later report on the same run will replace these facts */
    bool has_failed;         /* in end_run */
    const char *line;        /* tidy */
    const struct rule *rule; /* that fits the line */
    struct fields fields;    /* that the rule found there */
    bool may_be_cut; /* the result hangs on a number at the very end, which lacks decimals */
    struct reading *reading;
    struct error *err;
};

/* Returns false, with the scan's error set, when the output must be refused. */
typedef bool rule_action(struct scan *scan);

struct rule {
    const char *form;
    rule_action *act;
    int into[FORM_MOST_FIELDS]; /* the fact for each field */
    double unit;                /* what the fields are multiplied by; 0 means 1 */
    const char *text;           /* for rule_warn and rule_refuse */
};

/* Facts that a run prints once. To see one again is to see the next run. */
rule_action rule_take;
/* Facts that a run prints many times: their sum, their largest, or how often the line came. */
rule_action rule_add;
rule_action rule_most;
rule_action rule_count;
/* The line opens a run. */
rule_action rule_start;
/* The line would mislead a later rule. */
rule_action rule_skip;
rule_action rule_warn;
/* The line shows that the figures are not those of a whole run. */
rule_action rule_refuse;

/* Facts that are not known yet are NaN. */
static inline bool scan_has(const struct scan *scan, int fact)
{
    return !isnan(scan->facts[fact].value);
}

static inline double scan_or_zero(const struct scan *scan, int fact)
{
    return scan_has(scan, fact) ? scan->facts[fact].value : 0;
}

void scan_add(struct scan *scan, int fact, struct number number);
void scan_keep_largest(struct scan *scan, int fact, struct number number);
void scan_forget(struct scan *scan, int fact);
/* Sets `fact` to `count` over the time in `seconds`, if both are known. */
void scan_set_rate(struct scan *scan, int fact, double count, struct number seconds);
/* Warns when a printed rate is not the printed count over the printed time. */
void scan_check_rate(struct scan *scan, int rate, int seconds);
/* Whether the current line has a form, which has no fields. */
bool scan_line_has(const struct scan *scan, const char *form);
void scan_set(struct scan *scan, int fact, double value);
/* Notes a setting of the current run, so that runs of different kinds are kept apart. */
void scan_describe(struct scan *scan, const char *name, const char *value);
void scan_forget_all(struct scan *scan);
void scan_next_run(struct scan *scan);
void scan_warn(struct scan *scan, const char *text);
/* Fails, and quotes the current line. */
bool scan_refuse(struct scan *scan, const char *reason);

bool grammar_scan(struct scan *scan, const char *text);
