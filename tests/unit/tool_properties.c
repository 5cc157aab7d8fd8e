/* What must hold for every recorded output, however it is pasted, repeated or cut. */
#include "support/check.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "reader/tools/tools.h"

struct recording {
    const char *path;
    const struct tool_reader *reader;
    const char *text;
    struct reading clean;
};

static void for_each_recording(void (*check)(const struct recording *, struct random *))
{
    SCOPED(strlist) paths = {0};

    file_glob("tests/fuzz/tools/*", &paths);
    assert_true(paths.count >= 25);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = file_base_name(paths.items[i]);
        OWNED_MEMORY char *tool = xmemdup(name, strcspn(name, "."));
        SCOPED(buffer) bytes = {0};
        struct random random = random_stream(4, i);
        struct error err = {0};

        assert_true(file_read(paths.items[i], 1 << 20, &bytes));

        OWNED_MEMORY char *text = text_plain(bytes.data, bytes.length);
        struct recording recording = {name, tool_reader_find(tool, &err), text, {.errors = 0}};
        assert_that(tool_read(recording.reader, text, &recording.clean, &err), "%s", err.message);
        check(&recording, &random);
        reading_clear(&recording.clean);
    }
}

static bool same_values(const struct reading *left, const struct reading *right)
{
    for (size_t i = 0; i < TOOL_MOST_METRICS; i++)
        if (left->values[i].value != right->values[i].value &&
            !(isnan(left->values[i].value) && isnan(right->values[i].value)))
            return false;
    return true;
}

static void check_pasted(const struct recording *recording, struct random *random)
{
    static const char *const margins[] = {"", "    ", "> ", ">> ", "\t", "\u00a0\u00a0"};
    static const char *const spaces[] = {" ", "  ", "\t", "\u00a0"};
    static const char *const ends[] = {"\n", " \n", "\n\n"};

    for (int round = 0; round < 20; round++) {
        const char *margin = margins[random_below(random, COUNT(margins))];
        SCOPED(buffer) pasted = {0};
        SCOPED(reading) reading = {0};
        struct error err = {0};

        buffer_format(&pasted, "Here is what I got:\n```\n%s", margin);
        for (const char *at = recording->text; *at; at++) {
            if (*at == '\n')
                buffer_format(&pasted, "%s%s", ends[random_below(random, COUNT(ends))], margin);
            else if (*at == ' ')
                buffer_add_text(&pasted, spaces[random_below(random, COUNT(spaces))]);
            else
                buffer_add(&pasted, at, 1);
        }
        buffer_add_text(&pasted, "\n```\nThanks\n");
        assert_that(tool_read(recording->reader, pasted.data, &reading, &err) &&
                        same_values(&reading, &recording->clean) &&
                        reading.warnings.texts.count == recording->clean.warnings.texts.count,
                    "%s: %s\n%s", recording->path, err.message, pasted.data);
    }
}

TEST(quoting_and_spacing_change_nothing)
{
    for_each_recording(check_pasted);
}

static void check_repeated(const struct recording *recording, struct random *random)
{
    OWNED_MEMORY char *twice = xformat("%s%s", recording->text, recording->text);
    SCOPED(reading) reading = {0};
    struct error err = {0};

    (void)random;
    assert_that(tool_read(recording->reader, twice, &reading, &err), "%s", err.message);

    OWNED_MEMORY char *warnings = strlist_join(&reading.warnings.texts, "\n");
    assert_that(strstr(warnings, "2 runs") ? same_values(&reading, &recording->clean)
                                           : strstr(warnings, "several") != NULL,
                "%s: %s", recording->path, warnings);
}

TEST(two_runs_are_never_taken_for_one)
{
    for_each_recording(check_repeated);
}

/* A tool that adds up its lines cannot know that later ones are missing. */
static void check_cut(const struct recording *recording, struct random *random)
{
    size_t place = recording->clean.headline;
    double whole = recording->clean.values[place].value;
    size_t length = strlen(recording->text);

    for (size_t at = 0; at < length && !recording->reader->needs_whole_output;
         at += isdigit((unsigned char)recording->text[at]) ? 1 : 1 + random_below(random, 3)) {
        OWNED_MEMORY char *cut = xmemdup(recording->text, at);
        SCOPED(reading) reading = {0};
        struct error err = {0};

        if (!tool_read(recording->reader, cut, &reading, &err) || reading.warnings.texts.count ||
            reading.headline != place)
            continue;
        assert_that(fabs(reading.values[place].value - whole) <= 0.05 * whole, "%s gives %g:\n%s",
                    recording->path, reading.values[place].value, cut);
    }
}

TEST(a_cut_output_gives_the_headline_or_says_something)
{
    for_each_recording(check_cut);
}

static void check_foreign(const struct recording *recording, struct random *random)
{
    (void)random;
    for (const struct tool_reader *const *other = tool_readers; *other; other++) {
        SCOPED(reading) reading = {0};
        struct error err = {0};

        assert_that(*other == recording->reader ||
                        !tool_read(*other, recording->text, &reading, &err),
                    "%s reads %s", (*other)->name, recording->path);
    }
}

TEST(no_reader_takes_another_tools_output)
{
    for_each_recording(check_foreign);
}

static void check_every_run(const struct recording *recording, struct random *random)
{
    size_t copies = 2 + random_below(random, 3);
    SCOPED(buffer) log = {0};
    SCOPED(benchmarks) once = {0};
    SCOPED(benchmarks) all = {0};
    struct error err = {0};

    for (size_t i = 0; i < copies; i++)
        buffer_add_text(&log, recording->text);
    assert_that(tool_recognise(log.data) == recording->reader, "%s", recording->path);
    assert_that(tool_read_all(recording->reader, recording->text, &once, &err) &&
                    tool_read_all(recording->reader, log.data, &all, &err),
                "%s: %s", recording->path, err.message);
    assert_that(all.names.count == once.names.count, "%s", recording->path);

    /* The statements of a script and fio's terse lines are added up. */
    OWNED_MEMORY char *warnings = strlist_join(&all.warnings.texts, "\n");
    if (all.sample_count == 1 && strstr(warnings, "several"))
        return;
    assert_that(all.sample_count == copies * once.sample_count, "%s", recording->path);
    for (size_t i = 0; i < all.sample_count; i++)
        assert_that(all.samples[i].values[all.headline].value ==
                        once.samples[i % once.sample_count].values[once.headline].value,
                    "%s", recording->path);
}

TEST(a_log_is_recognised_and_each_of_its_runs_is_a_sample)
{
    for_each_recording(check_every_run);
}

TEST(a_rate_reads_the_same_in_every_locale)
{
    static const char *const marks[][2] = {{"", "."},  {"", ","},  {",", "."},
                                           {".", ","}, {"'", "."}, {"\u202f", ","}};
    struct random random = random_stream(4, 0);
    struct error err = {0};
    const struct tool_reader *reader = tool_reader_find("wrk", &err);

    for (int round = 0; round < 2000; round++) {
        const char *const *mark = marks[random_below(&random, COUNT(marks))];
        size_t thousands = 1 + random_below(&random, 999);
        size_t ones = random_below(&random, 1000);
        size_t hundredths = random_below(&random, 100);
        OWNED_MEMORY char *text = xformat("Requests/sec: %zu%s%03zu%s%02zu", thousands, mark[0],
                                          ones, mark[1], hundredths);
        SCOPED(reading) reading = {0};

        assert_that(tool_read(reader, text, &reading, &err), "%s: %s", text, err.message);
        assert_near(reading.values[0].value,
                    (double)(thousands * 1000 + ones) + (double)hundredths / 100, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoting_and_spacing_change_nothing),
        cmocka_unit_test(two_runs_are_never_taken_for_one),
        cmocka_unit_test(a_cut_output_gives_the_headline_or_says_something),
        cmocka_unit_test(no_reader_takes_another_tools_output),
        cmocka_unit_test(a_log_is_recognised_and_each_of_its_runs_is_a_sample),
        cmocka_unit_test(a_rate_reads_the_same_in_every_locale),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
