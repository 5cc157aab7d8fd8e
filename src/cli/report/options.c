/* The options of every command that prints a report. */
#include <strings.h>

#include "base/parse.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/report/show.h"

#define NARROWEST 20
#define WIDEST 10000
#define MOST_SERVERS 100000000

enum {
    FORMAT,
    WIDTH,
    ASCII,
    FULL,
    SAMPLES,
    OUTPUT_PATH,
    BASELINE,
    COLUMNS,
    THREAT,
    SERVERS,
};

static const struct option_row format_rows[] = {
    {"--format", "FORMAT", FORMAT,
     "text (default), json, csv, markdown, html or svg; folded for a profile"},
    {"--width", "N", WIDTH, "columns of text (default: the terminal's, or 72); 0 wraps nothing"},
    {"--ascii", NULL, ASCII, "text in ASCII only"},
    {"--full", NULL, FULL, "text with every section: machine, evidence, all metrics"},
    {0},
};

static const struct option_row file_rows[] = {
    {"-o", "FILE", OUTPUT_PATH, "write the report to a file; its ending can give the format"},
    {0},
};

static const struct option_row question_rows[] = {
    {"--samples", NULL, SAMPLES, "CSV with a row for each sample"},
    {"--baseline", "F=a,G=b", BASELINE, "compare with these levels instead"},
    {"--columns", "FACTOR", COLUMNS, "the factor across the matrix (default: the last)"},
    {"--threat", "KIND", THREAT,
     "judge the decision table for single-tenant, multi-user, containers, hypervisor, or a list "
     "of attack vectors"},
    {"--servers", "N", SERVERS, "give each cost in machines, out of N"},
    {0},
};

static bool apply_number(struct showing *showing, int key, const char *value, struct error *err)
{
    uint64_t number;

    if (!parse_whole(value, key == SERVERS, key == SERVERS ? MOST_SERVERS : WIDEST, &number, err))
        return false;
    if (key == SERVERS) {
        showing->questions.servers = number;
    } else {
        showing->has_width = true;
        showing->width = number && number < NARROWEST ? NARROWEST : number;
    }
    return true;
}

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct showing *showing = target;
    struct questions *questions = &showing->questions;

    switch (key) {
    case FORMAT:
        showing->format = text_equal(value, "md") ? "markdown" : value;
        return parse_choice(LIST("text", "json", "csv", "markdown", "html", "svg", "folded"),
                            showing->format, err);
    case ASCII:
        showing->ascii = true;
        return true;
    case FULL:
        questions->in_full = true;
        return true;
    case SAMPLES:
        showing->samples = true;
        return true;
    case OUTPUT_PATH:
        showing->path = text_equal(value, "-") ? NULL : value;
        return true;
    case BASELINE:
        if (questions->baseline)
            return fail(err, ERROR_USAGE, "give it once, with commas between the levels");
        questions->baseline = value;
        return true;
    case COLUMNS:
        questions->columns = value;
        return true;
    case THREAT:
        questions->has_threat = true;
        return catalog_parse_deployment(value, &questions->threat, err);
    default:
        return apply_number(showing, key, value, err);
    }
}

const struct option_table show_format_options = {format_rows, apply};
const struct option_table show_file_options = {file_rows, apply};
const struct option_table show_question_options = {question_rows, apply};

static const char *format_by_ending(const char *path)
{
    static const char *const endings[][2] = {
        {".json", "json"}, {".csv", "csv"},  {".md", "markdown"},
        {".html", "html"}, {".htm", "html"}, {".svg", "svg"},
    };
    const char *ending = path ? strrchr(path, '.') : NULL;

    for (size_t i = 0; ending && i < COUNT(endings); i++)
        if (strcasecmp(ending, endings[i][0]) == 0)
            return endings[i][1];
    return "text";
}

bool show_settle(struct showing *showing, struct error *err)
{
    if (!showing->format)
        showing->format = console_is_json()  ? "json"
                          : showing->samples ? "csv"
                                             : format_by_ending(showing->path);
    if (console_is_json() && !text_equal(showing->format, "json"))
        return fail(err, ERROR_USAGE, "JSON and --format %s are both asked for", showing->format);
    if (showing->samples && !text_equal(showing->format, "csv")) {
        error_hint(err, "the result file itself has them as JSON");
        return fail(err, ERROR_USAGE, "--samples needs --format csv");
    }
    showing->questions.wants_decision = true;
    return true;
}
