/* `spectax import`: numbers from elsewhere as a result. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "import/dataset.h"

#define LARGEST_FILE ((size_t)128 << 20)
#define MOST_NAMED_FILES 6

enum {
    METRIC,
    RATE,
    LEVEL,
    PARAM,
    BLOCK,
    IGNORE,
    DECIMAL,
    READ,
    FILES,
    HEADLINE,
    OUTPUT_PATH,
};

struct import_job {
    struct import_options options;
    struct strlist arguments; /* for the result, with no directory in any name */
    struct strlist sources;
    struct strlist identities; /* of the files read */
};

static const struct option_row rows[] = {
    {"--metric", "COLUMN", METRIC, "a column of values where lower is better"},
    {"--rate", "COLUMN", RATE, "a column of values where higher is better"},
    {"--level", "COLUMN", LEVEL,
     "a column with the values of one level; the first is the baseline"},
    {"--param", "COLUMN", PARAM, "a workload parameter; each of its values has its own baseline"},
    {"--block", "COLUMN", BLOCK, "the column that pairs the rows (default: block)"},
    {"--ignore", "COLUMN", IGNORE, "a column to leave out; all others are factors"},
    {"--decimal", "point|comma", DECIMAL, "the decimal mark, if the file is ambiguous"},
    {"--read", "TOOL", READ, "the tool that printed the files, if it is not recognised"},
    {"--files", "compare|pool", FILES, "whether the files are the sides to compare, or one set"},
    {"--headline", "NAME", HEADLINE, "the main metric (default: the first)"},
    {"-o", "RESULT", OUTPUT_PATH, "the result file (default: a new one in the state directory)"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct import_job *job = target;
    struct import_options *options = &job->options;

    if (key != OUTPUT_PATH)
        strlist_add_all(&job->arguments, LIST(rows[key].name, value));
    switch (key) {
    case METRIC:
    case RATE:
        strlist_add(&options->metrics, value);
        if (key == RATE)
            strlist_add(&options->rates, value);
        return true;
    case PARAM:
    case IGNORE:
        strlist_add(key == PARAM ? &options->params : &options->ignored, value);
        return true;
    case LEVEL:
        strlist_add(&options->levels, value);
        return true;
    case FILES:
        options->files = text_equal(value, "pool") ? FILES_POOLED : FILES_COMPARED;
        return parse_choice(LIST("compare", "pool"), value, err);
    case DECIMAL:
        options->decimal = text_equal(value, "comma") ? MARK_COMMA : MARK_POINT;
        return parse_choice(LIST("point", "comma"), value, err);
    case READ:
        options->reader = tool_reader_find(value, err);
        return options->reader != NULL;
    default:
        return true;
    }
}

static const struct option_table import_options = {rows, apply};

static void import_job_clear(struct import_job *job)
{
    import_options_clear(&job->options);
    strlist_clear(&job->arguments);
    strlist_clear(&job->sources);
    strlist_clear(&job->identities);
}

/* A shell leaves the pattern in "pti=on:*.log" alone, since no file is called that. */
static void find_files(const char *name, struct strlist *paths)
{
    struct stat status;

    if (text_equal(name, "-") || stat(name, &status) == 0)
        strlist_add(paths, name);
    else
        file_glob(name, paths);
}

/* "pti=on,ibrs=off:FILE". A level may hold colons too. Returns the labels, which may be "". */
static char *split_operand(const char *operand, struct strlist *paths)
{
    const char *first = strchr(operand + strcspn(operand, "="), ':');

    find_files(operand, paths);
    for (const char *colon = first; colon && !paths->count; colon = strchr(colon + 1, ':')) {
        find_files(colon + 1, paths);
        if (paths->count)
            return xmemdup(operand, (size_t)(colon - operand));
    }
    if (!paths->count)
        strlist_add(paths, first ? first + 1 : operand);
    return xstrdup("");
}

/* A file that was read twice would count as twice the evidence. */
static bool check_new(struct import_job *job, const char *labels, const char *path,
                      struct error *err)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return true;

    OWNED_MEMORY char *identity =
        xformat("%ju %ju %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, labels);
    return strlist_add_once(&job->identities, identity) ||
           fail(err, ERROR_USAGE, "it is given twice");
}

static bool import_operand(struct import_job *job, struct dataset *dataset, const char *operand,
                           struct error *err)
{
    SCOPED(strlist) paths = {0};
    OWNED_MEMORY char *labels = split_operand(operand, &paths);

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        SCOPED(buffer) text = {0};
        struct import_source source = {file_base_name(input_name(path)), labels, &text};

        if (!check_new(job, labels, path, err) ||
            !input_read(path, LARGEST_FILE, "split it, and import the parts together", &text,
                        err) ||
            !import_add(dataset, &job->options, &source, err))
            return fail_within(err, "%s", input_name(path));
        strlist_format(&job->arguments, "%s%s%s", labels, *labels ? ":" : "", source.name);
        strlist_add(&job->sources, source.name);
    }
    return true;
}

static int command_import(struct request *request)
{
    SCOPED(import_job) job = {0};
    OWNED(dataset) *dataset = dataset_new();
    const char *path = request_value(request, "-o");
    struct show_options show = {0};
    struct error err = {0};

    job.options.block = request_value(request, "--block");
    job.options.headline = request_value(request, "--headline");
    if (!request_apply(request, &import_options, &job, &err) ||
        !show_read_options(request, &show, &err))
        return console_fail(&err);
    if (!request->operands.count) {
        error_hint(&err, "see 'spectax import --help'");
        error_set(&err, ERROR_USAGE,
                  "import needs a file: a table, a benchmark tool's export or its output");
        return console_fail(&err);
    }
    if (path && !writer_check_unused(path, &err))
        return console_fail(&err);
    for (size_t i = 0; i < request->operands.count; i++)
        if (!import_operand(&job, dataset, request->operands.items[i], &err))
            return console_fail(&err);

    OWNED(plan) *plan = dataset_plan(dataset, &job.options, &err);
    if (!plan)
        return console_fail(&err);
    strlist_add_all(&plan->arguments, strlist_view(&job.arguments));
    for (size_t i = 0; i < job.sources.count && i <= MOST_NAMED_FILES; i++)
        strlist_add(&plan->command, i < MOST_NAMED_FILES ? job.sources.items[i] : "...");

    OWNED(writer) *writer = writer_create_imported(path, plan, dataset->paired, &err);
    if (!writer)
        return console_fail(&err);
    if (!dataset_write(dataset, writer, &err)) {
        writer_discard(writer);
        return console_fail(&err);
    }
    show.questions.wants_decision = false;
    return show_result(writer->result, &show, writer->path);
}

const struct command import_command = {
    .name = "import",
    .operands = "[F=LEVEL,...:]FILE...",
    .most_operands = SIZE_MAX,
    .options = OPTION_TABLES(&import_options, &show_format_options),
    .run = command_import,
    .summary = "create a result from tables, benchmark exports or saved output",
    .examples = LIST("spectax import off.json on.json",
                     "spectax import pgbench.csv --rate tps --param clients -o study.jsonl",
                     "spectax import --read siege pti=off:a.log pti=on:b.log -o study.jsonl"),
};
