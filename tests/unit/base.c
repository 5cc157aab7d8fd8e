#include "base/json.h"
#include "base/lines.h"
#include "base/parse.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "support/check.h"

static struct error err;

TEST(durations_and_percentages_are_strict)
{
    double value;

    assert_true(parse_duration("0.5s", &value, &err) && value == 0.5);
    assert_true(parse_duration("2m", &value, &err) && value == 120);
    assert_true(parse_duration("250ms", &value, &err) && value == 0.25);
    assert_true(parse_percent("0.5%", &value, &err) && value == 0.005);
    for (const char *const *bad =
             LIST("", "s", "-1s", "nan", "inf", "0x10", "1e3", "1,5s", "1.2.3", "5 s");
         *bad; bad++)
        assert_that(!parse_duration(*bad, &value, &err) && !parse_percent(*bad, &value, &err), "%s",
                    *bad);
    assert_false(parse_duration("0", &value, &err));
}

TEST(whole_numbers_and_ranges_are_strict)
{
    uint64_t value;
    bool members[8] = {false};

    for (const char *const *bad = LIST("", "-1", "+1", " 1", "1.0", "11", "99999999999999999999");
         *bad; bad++)
        assert_that(!parse_whole(*bad, 0, 10, &value, &err), "%s", *bad);
    assert_true(parse_ranges("0,2-3", members, 8, &err));
    assert_memory_equal(members, ((bool[8]){true, false, true, true}), sizeof(members));
    for (const char *const *bad = LIST("", "1,", "3-2", "8", "1-", "a"); *bad; bad++)
        assert_that(!parse_ranges(*bad, members, 8, &err), "%s", *bad);
}

TEST(a_list_keeps_escaped_commas)
{
    SCOPED(strlist) items = {0};

    parse_list("a\\,b,,c\\d", &items);
    assert_made(strlist_join(&items, "|"), "a,b||c\\d");
}

TEST(foreign_text_cannot_steer_the_terminal)
{
    assert_made(text_printable("a\033]0;x\007\xc2\x9b\xff\n\xc3\xa9"), "a?]0;x???? \xc3\xa9");
    assert_made(text_plain("\033[1;31mred\033[0m\r\nnext\rlast", 25), "red\nnext\nlast");
    assert_made(text_shell_line(LIST("a", "b c", "it's", "")), "a 'b c' 'it'\\''s' ''");
}

TEST(misspellings_find_their_word)
{
    const char *const *words = LIST("pti", "ssbd", "retpoline");

    assert_string_equal(text_closest(words, "sbsd"), "ssbd");
    assert_string_equal(text_closest(words, "Retpolines"), "retpoline");
    assert_null(text_closest(words, "threads"));
}

TEST(values_get_readable_units)
{
    assert_made(units_value(0.0084123, "s"), "8.412 ms");
    assert_made(units_value(97010, "1/s"), "97.01 k/s");
    assert_made(units_value(3 << 19, "bytes"), "1.500 MiB");
    assert_made(units_value(NAN, "s"), "-");
    assert_made(units_duration(7800), "2 h 10 min");
}

TEST(any_bytes_survive_json)
{
    struct random random = {3};

    for (int trial = 0; trial < 2000; trial++) {
        char bytes[12] = "";

        for (size_t i = random_below(&random, sizeof(bytes)); i--;)
            bytes[i] = (char)(1 + random_below(&random, trial % 2 ? 255 : 127));
        OWNED_JSON json_t *stored = json_bytes(bytes);
        OWNED_JSON json_t *shown = json_text(bytes);
        assert_made(json_to_bytes(stored), bytes);
        assert_true(json_is_string(shown));
    }
}

TEST(rounded_numbers_are_the_same_when_written_and_read_again)
{
    struct random random = {4};

    for (int trial = 0; trial < 5000; trial++) {
        double value = ((double)random_next(&random) / 0x1p63 - 1) *
                       pow(10, (double)random_below(&random, 36) - 15);
        OWNED_JSON json_t *document = json_pack("{s[f]}", "list", value);
        SCOPED(buffer) text = {0};

        json_round_reals(document);
        json_add_line(&text, document, 0);

        OWNED_JSON json_t *again = json_loads(buffer_text(&text), 0, NULL);
        double rounded = json_real_value(json_array_get(json_object_get(again, "list"), 0));
        assert_that(json_equal(document, again), "%.17g changes in the file", value);
        assert_that(fabs(rounded - value) <= fmax(1e-13 * fabs(value), 1e-22), "%.17g became %.17g",
                    value, rounded);
    }
}

static char *read_lines(const char *bytes, size_t length)
{
    OWNED_MEMORY char *copy = xmemdup(bytes, length);
    FILE *stream = fmemopen(copy, length, "r");
    OWNED(lines) *lines = lines_new(stream);
    SCOPED(strlist) read = {0};

    for (struct line line; lines_next(lines, &line);)
        strlist_format(&read, "%s%s", line.text, line.terminated ? "$" : "");
    fclose(stream);
    return strlist_join(&read, "");
}

#define READ_LINES(literal) read_lines(literal, sizeof(literal) - 1)

TEST(lines_read_alike_however_they_were_saved)
{
    const char *expected = "z$\xf0\x9f\x98\x80";

    assert_made(READ_LINES("z\n\xf0\x9f\x98\x80"), expected);
    assert_made(READ_LINES("\xef\xbb\xbfz\r\n\xf0\x9f\x98\x80"), expected);
    assert_made(READ_LINES("\xff\xfez\0\r\0\n\0\x3d\xd8\0\xde"), expected);
    assert_made(READ_LINES("\xfe\xff\0z\0\n\xd8\x3d\xde\0"), expected);
}

/* Resuming depends on this never changing. It is SplitMix64's published first output for seed 0. */
TEST(the_generator_is_fixed_and_shuffles_evenly)
{
    struct random random = {0};
    int firsts[3] = {0};

    assert_true(random_next(&random) == UINT64_C(0xe220a8397b1dcdaf));
    for (uint64_t block = 0; block < 3000; block++) {
        size_t items[] = {0, 1, 2};

        random = random_stream(1, block);
        random_shuffle(&random, items, 3);
        firsts[items[0]]++;
    }
    for (int i = 0; i < 3; i++)
        assert_in_range(firsts[i], 900, 1100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_and_percentages_are_strict),
        cmocka_unit_test(whole_numbers_and_ranges_are_strict),
        cmocka_unit_test(a_list_keeps_escaped_commas),
        cmocka_unit_test(foreign_text_cannot_steer_the_terminal),
        cmocka_unit_test(misspellings_find_their_word),
        cmocka_unit_test(values_get_readable_units),
        cmocka_unit_test(any_bytes_survive_json),
        cmocka_unit_test(rounded_numbers_are_the_same_when_written_and_read_again),
        cmocka_unit_test(lines_read_alike_however_they_were_saved),
        cmocka_unit_test(the_generator_is_fixed_and_shuffles_evenly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
