#include "base/text.h"
#include "reader/number.h"
#include "support/check.h"
#include "support/imported.h"
#include "support/noise.h"

#define ROWS 6

struct dialect {
    char separator;
    char mark;
    const char *grouping;
    const char *newline;
    bool quotes_all;
    bool trims_zeros;
};

static struct dialect random_dialect(struct random *random)
{
    struct dialect dialect = {
        .separator = ",;\t"[random_below(random, 3)],
        .mark = ".,"[random_below(random, 2)],
        .newline = LIST("\n", "\r\n", "\r")[random_below(random, 3)],
        .quotes_all = random_below(random, 2),
        .trims_zeros = random_below(random, 2),
    };

    dialect.grouping = LIST("", "", dialect.mark == '.' ? "," : ".", " ", "\xc2\xa0",
                            "'")[random_below(random, 6)];
    /* 43.508 between commas is 43.508 to every program, unless another value tells otherwise. */
    if (dialect.separator == ',' && *dialect.grouping == '.')
        dialect.grouping = "";
    return dialect;
}

static void add_field(struct buffer *csv, const struct dialect *dialect, const char *text,
                      bool last)
{
    const char *quote = dialect->quotes_all || strchr(text, dialect->separator) ? "\"" : "";

    buffer_format(csv, "%s%s%s", quote, text, quote);
    if (last)
        buffer_add_text(csv, dialect->newline);
    else
        buffer_add(csv, &dialect->separator, 1);
}

static char *spell(double value, int decimals, const struct dialect *dialect)
{
    OWNED_MEMORY char *plain = xformat("%.*f", decimals, value);
    size_t whole = strcspn(plain, ".");
    size_t length = strlen(plain);
    struct buffer text = {0};

    while (dialect->trims_zeros && length > whole && strchr("0.", plain[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            buffer_add_text(&text, dialect->grouping);
        buffer_add(&text, i == whole ? &dialect->mark : &plain[i], 1);
    }
    return buffer_take(&text);
}

static void write_sheet(struct buffer *csv, struct random *random, double *values)
{
    struct dialect dialect = random_dialect(random);
    int decimals = (int)random_below(random, 5);
    double size = pow(10, (double)random_below(random, 8));

    if (random_below(random, 2))
        buffer_format(csv, "Results, May%c%s%c%s", dialect.separator, dialect.newline,
                      dialect.separator, dialect.newline);
    add_field(csv, &dialect, "x", false);
    add_field(csv, &dialect, "v", true);
    for (size_t row = 0; row < ROWS; row++) {
        values[row] =
            round(size * (0.5 + noise_uniform(random)) * pow(10, decimals)) / pow(10, decimals);

        OWNED_MEMORY char *text = spell(values[row], decimals, &dialect);
        add_field(csv, &dialect, row % 2 ? "on" : "off", false);
        add_field(csv, &dialect, text, true);
        if (!random_below(random, 5))
            buffer_add_text(csv, dialect.newline);
    }
}

static bool holds_values(const struct result *result, const double *values)
{
    bool same = result->sample_count == ROWS && result->plan->cell_count == 2;

    for (size_t row = 0; same && row < ROWS; row++)
        same = fabs(result_sample_value(result, &result->samples[row], 0) - values[row]) < 1e-7;
    return same;
}

TEST(no_dialect_is_misread_in_silence)
{
    struct random random = random_stream(5, 0);
    int exact = 0;

    for (int trial = 0; trial < 4000; trial++) {
        SCOPED(buffer) csv = {0};
        double values[ROWS];

        write_sheet(&csv, &random, values);

        SCOPED(imported) imported = imported_from(csv.data, BETTER_LOWER);
        if (!imported.report) {
            assert_that(strstr(imported.err.message, "ambiguous"), "%s\n%s", imported.err.message,
                        csv.data);
            continue;
        }

        OWNED_MEMORY char *warnings = strlist_join(&imported.report->warnings.texts, "\n");
        bool is_exact = holds_values(imported.writer->result, values);
        assert_that(is_exact || strstr(warnings, "--decimal"), "%s", csv.data);
        exact += is_exact;
    }
    assert_in_range(exact, 3600, 4000);
}

static void assert_refused(const char *csv, const char *cause)
{
    SCOPED(imported) imported = imported_from(csv, BETTER_LOWER);

    assert_that(!imported.report, "accepted: %s", csv);
    assert_int_equal(imported.err.kind, ERROR_USAGE);
    assert_contains(imported.err.message, cause);
}

TEST(each_fault_is_named)
{
    assert_refused("", "empty");
    assert_refused("x,v\n", "no row below");
    assert_refused("x,w\na,1\n", "no column 'v'");
    assert_refused("x,v\na,1\nb,9,5\n", "line 3: '5' is in column 3");
    assert_refused("x,v\na,1\n,2\n", "line 3: this row has no value under x");
    assert_refused("x,v\na,1\nb,\n", "no value under v");
    assert_refused("x,v\na,9.5 apples\n", "'9.5 apples' under v is not a number");
    assert_refused("x,v\na,9.5%\n", "'9.5%' under v is not a number");
    assert_refused("x,v\na,1m30s\n", "'1m30s' under v is not a number");
    assert_refused("x;v\na;09.Mai\n", "not a number");
    assert_refused("x,v\na,inf\n", "not a number");
    assert_refused("x,v\na,1e999\n", "not a number");
    assert_refused("x;v\na;1,5\nb;2.5\n", "a different decimal mark from '1,5'");
    assert_refused("x;v\na;43.508\nb;980\n", "'43.508' is ambiguous");
    assert_refused("x,v\na,987\nb,1.012\n", "'1.012' is ambiguous beside '987'");
    assert_refused("x;v\na;1,012\nb;987\n", "'1,012' is ambiguous beside '987'");
    assert_refused("x,v\na,43.508\nb,\"42,476\"\n", "'43.508' is ambiguous beside '42,476'");
    assert_refused("x;v\na;43,508\nb;42.476\n", "'43,508' is ambiguous beside '42.476'");
    assert_refused("x,v\n\"0,5\",43.508\n1,42.476\n", "'43.508' is ambiguous beside '0,5'");
    assert_refused("x;v\n0.5;43,508\n1;42,476\n", "'43,508' is ambiguous beside '0.5'");
    assert_refused("x,v\na,\"43,508\"\n", "'43,508' is ambiguous");
    assert_refused("x,v\n\"a,1\nb,2\n", "line 2: a quotation mark");
    assert_refused("x,x,v\na,b,1\n", "two columns");
    assert_refused("x,v,v\na,1,2\n", "two columns");
    assert_refused(",x,v\n0,a,1\n", "column 1, which has no name");
    assert_refused("block,x,v\n1,a,1\n2,b,1\n", "no block has a row for every configuration");
}

static void assert_warned(const char *csv, const char *warning)
{
    SCOPED(imported) imported = imported_from(csv, BETTER_LOWER);

    assert_that(imported.report, "%s", imported.err.message);

    OWNED_MEMORY char *warnings = strlist_join(&imported.report->warnings.texts, "\n");
    assert_contains(warnings, warning);
}

TEST(what_may_not_be_meant_gets_a_warning)
{
    assert_warned("x,v\non,1\nOn,1\n", "'on' and 'On'");
    assert_warned("x,v\na,1\nb,3\nAverage,2\n", "'Average' is taken as a value");
    assert_warned("x,v\na,987\nb,991.012\n", "--decimal comma");
    assert_warned("x;v\n0,5;43,508\n1;42,476\n", "--decimal point");
    assert_warned("run,v\n1,1\n2,3\n", "'run' is taken as a factor");
    assert_warned("block,x,v\n1,a,1\n1,b,1\n2,a,1\n", "1 row in blocks that lack");
    assert_warned("x,v\na,1\na,2\nb,1\nb,2\n", "unpaired");
}

TEST(numbers_are_read_under_one_mark_or_both)
{
    struct number number;

    assert_int_equal(number_marks("1,234"), MARK_EITHER);
    assert_int_equal(number_marks("0,234"), MARK_COMMA);
    assert_int_equal(number_marks("1234.567"), MARK_POINT);
    assert_int_equal(number_marks("1.234.567"), MARK_COMMA);
    assert_int_equal(number_marks("12,34,567"), MARK_POINT);
    assert_int_equal(number_marks("1 2") | number_marks("0x10") | number_marks("."), 0);
    assert_true(number_parse_marked("-1,78E+07", MARK_COMMA, &number));
    assert_near(number.value, -1.78e7, 0);
    assert_near(number.step, 1e5, 1e-6);
}

TEST(blocks_pair_rows_in_any_order_and_repeats_are_one_unit)
{
    SCOPED(imported)
    imported = imported_from("p,block,x,v\n"
                             "1,a,off,10\n1,b,off,100\n1,c,off,1000\n"
                             "1,c,on,2000\n1,b,on,150\n1,b,on,250\n1,a,on,20\n"
                             "2,d,off,5\n2,d,on,15\n",
                             BETTER_LOWER);
    const struct cell_result *cells = imported.writer->result->cells;

    assert_int_equal(cells[1].units, 3);
    assert_int_equal(cells[1].samples, 4);
    assert_near(imported_judgement(&imported, 1).ratio.low, 2, 0.01);
    assert_near(imported_judgement(&imported, 3).ratio.value, 3, 1e-9);
    assert_true(isnan(imported_judgement(&imported, 3).ratio.low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_dialect_is_misread_in_silence),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(what_may_not_be_meant_gets_a_warning),
        cmocka_unit_test(numbers_are_read_under_one_mark_or_both),
        cmocka_unit_test(blocks_pair_rows_in_any_order_and_repeats_are_one_unit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
