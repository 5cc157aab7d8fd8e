/* Files that people mistake for samples. Each is refused with what to import instead. */
#include "base/text.h"
#include "import/format.h"

#define FROM_HYPERFINE "import the file from hyperfine --export-json, which has every run"
#define FROM_JMH "run JMH with -rf json, and import that file"

static const struct {
    const char *signs[2]; /* a file has both */
    const char *what;
    const char *hint;
} summaries[] = {
    {{"Time (mean ", "Range (min "}, "hyperfine's summary", FROM_HYPERFINE},
    {{"Benchmark 1", "Time (abs "}, "hyperfine's summary", FROM_HYPERFINE},
    {{"Benchmark 1: ", " runs)\n"}, "hyperfine's summary", FROM_HYPERFINE},
    {{"Benchmark 1: ", " (1 run)\n"}, "hyperfine's summary", FROM_HYPERFINE},
    {{"| Command | Mean ", " ± "}, "hyperfine's summary", FROM_HYPERFINE},
    {{"command,time_", "_stddev,"}, "hyperfine's summary", FROM_HYPERFINE},
    {{"# JMH version", "# Benchmark"}, "JMH's summary", FROM_JMH},
    {{" Mode  Cnt ", " Units"}, "JMH's summary", FROM_JMH},
    {{"Score Error (99.9%)", "Threads"}, "JMH's summary", FROM_JMH},
    {{"Mean +- std dev", ": "}, "pyperf's summary", "import the file from pyperf's -o FILE.json"},
    {{"sec/op", "vs base"}, "benchstat's summary", "import the two files that benchstat read"},
    {{"old time/op", "delta"}, "benchstat's summary", "import the two files that benchstat read"},
};

static size_t find_summary(const struct import_input *input)
{
    for (size_t i = 0; i < COUNT(summaries) && !import_names_columns(input->options); i++)
        if (strstr(input->text, summaries[i].signs[0]) &&
            strstr(input->text, summaries[i].signs[1]))
            return i;
    return NOT_FOUND;
}

static bool recognises(const struct import_input *input)
{
    return json_object_get(input->json, "record") || find_summary(input) != NOT_FOUND;
}

static bool refuse(struct dataset *dataset, const struct import_input *input, struct error *err)
{
    size_t summary = find_summary(input);

    (void)dataset;
    if (summary == NOT_FOUND) {
        error_hint(err, "open it with 'spectax report'");
        return fail(err, ERROR_USAGE, "this is a spectax result already");
    }
    error_hint(err, "%s", summaries[summary].hint);
    return fail(err, ERROR_USAGE, "this is %s, which has no samples", summaries[summary].what);
}

const struct import_format unusable_import = {.recognises = recognises, .read = refuse};
