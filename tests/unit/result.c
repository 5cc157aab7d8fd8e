#include <unistd.h>

#include "base/file.h"
#include "plan/build.h"
#include "result/read.h"
#include "support/check.h"
#include "support/fake_site.h"
#include "support/fake_venue.h"

#define BLOCKS 4

static struct error err;

static double by_level(const struct job *job, const char *boot_params, struct outcome *outcome)
{
    (void)boot_params;
    (void)outcome;
    return fake_has_argument(job, "x=on") ? 0.25 : 0.125;
}

static char *scratch_path(void)
{
    char *path = xformat("%s/spectax-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");

    close(mkstemp(path));
    unlink(path);
    return path;
}

static void write_whole_result(struct buffer *bytes)
{
    OWNED(plan) *plan = fake_plan(LIST("x"), false, BLOCKS);
    OWNED_JSON json_t *machine = json_object();
    OWNED_MEMORY char *path = scratch_path();

    fake.sample = by_level;
    assert_true(plan_complete(plan, fake_site(plan), NULL, &err));
    OWNED(writer) *writer = writer_create(path, plan, machine, &err);
    assert_true(runner_resume(writer, fake_site(writer->result->plan), &fake_venue,
                              &progress_silent, &err));
    assert_true(file_read(path, 1 << 20, bytes));
    writer_discard(writer);
}

static struct result *read_text(const char *text)
{
    OWNED_MEMORY char *copy = xstrdup(text);
    FILE *stream = fmemopen(copy, strlen(copy), "r");
    struct file_end end;
    struct result *result = result_read(stream, "text", &end, &err);

    fclose(stream);
    return result;
}

static void assert_whole(const struct result *result)
{
    assert_that(result, "%s", err.message);
    assert_int_equal(result->stop, STOP_RUNS);
    assert_int_equal(result->blocks, BLOCKS);
    assert_int_equal(result->cells[1].samples, BLOCKS);
    assert_near(result->cells[1].series[0].values[BLOCKS - 1], 0.25, 0);
}

TEST(a_file_cut_anywhere_opens_and_resumes_to_the_same_end)
{
    SCOPED(buffer) bytes = {0};
    OWNED_MEMORY char *path = scratch_path();

    write_whole_result(&bytes);
    for (size_t length = strcspn(bytes.data, "\n"); length < bytes.length; length++) {
        /* Every place around a line's end, and some in between. */
        if (length % 23 && !memchr(bytes.data + length - 2, '\n', 4))
            continue;
        FILE *stream = fopen(path, "w");
        fwrite(bytes.data, 1, length, stream);
        fclose(stream);

        OWNED(writer) *writer = writer_reopen(path, &err);
        assert_that(writer, "cut at %zu: %s", length, err.message);
        assert_true(writer->result->stop || runner_resume(writer, fake_site(writer->result->plan),
                                                          &fake_venue, &progress_silent, &err));
        OWNED(result) *result = result_open(path, &err);
        assert_whole(result);
    }
    unlink(path);
}

TEST(unknown_records_and_keys_are_ignored)
{
    SCOPED(buffer) bytes = {0};
    SCOPED(buffer) extended = {0};
    SCOPED(strlist) lines = {0};

    write_whole_result(&bytes);
    strlist_split(&lines, bytes.data, "\n");
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(&extended, "{\"later\":[1],%s\r\n\n{\"record\":\"later\"}\n",
                      lines.items[i] + 1);
    OWNED(result) *result = read_text(extended.data);
    assert_whole(result);
}

TEST(a_lost_or_repeated_line_is_noticed)
{
    SCOPED(buffer) bytes = {0};
    SCOPED(strlist) lines = {0};

    write_whole_result(&bytes);
    strlist_split(&lines, bytes.data, "\n");
    for (size_t spoiled = 0; spoiled < 2 * lines.count; spoiled++) {
        const char *line = lines.items[spoiled / 2];
        SCOPED(buffer) text = {0};

        if (!strstr(line, "\"record\":\"block\"") && !strstr(line, "\"record\":\"sample\"") &&
            spoiled > 1)
            continue;
        for (size_t i = 0; i < lines.count; i++)
            for (size_t copies = i == spoiled / 2 ? 2 * (spoiled % 2) : 1; copies; copies--)
                buffer_format(&text, "%s\n", lines.items[i]);
        assert_that(!read_text(text.data), "%s: %s", spoiled % 2 ? "twice" : "lost", line);
        assert_contains(err.message, "text:");
    }
}

TEST(a_newer_format_is_refused_by_name)
{
    assert_null(read_text("{\"record\":\"plan\",\"format\":2}\n"));
    assert_contains(err.message, "format 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_opens_and_resumes_to_the_same_end),
        cmocka_unit_test(unknown_records_and_keys_are_ignored),
        cmocka_unit_test(a_lost_or_repeated_line_is_noticed),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
