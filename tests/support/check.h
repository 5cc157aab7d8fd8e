/* cmocka, with the headers that it needs first, and a few more assertions. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cmocka 2 prefers names that Debian 12's does not have. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#include <cmocka.h>

/* spectax has a fail() of its own. */
#undef fail
#undef fail_msg

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_that(condition, ...) \
    do { \
        if (!(condition)) { \
            print_error(__VA_ARGS__); \
            print_error("\n"); \
            _fail(__FILE__, __LINE__); \
            abort(); \
        } \
    } while (0)

#define assert_near(actual, expected, tolerance) \
    assert_that(fabs((actual) - (expected)) <= (tolerance), "%s is %.9g, not %.9g", #actual, \
                (double)(actual), (double)(expected))

#define assert_contains(text, part) \
    assert_that(strstr(text, part) != NULL, "'%s' is not in '%s'", part, text)

/* Takes over `actual`. */
static inline void assert_made(char *actual, const char *expected)
{
    assert_string_equal(actual ? actual : "(null)", expected);
    free(actual);
}

/* How many inputs a property test generates. The slow tests ask for more than `make check` does. */
static inline unsigned test_rounds(unsigned usual)
{
    return (unsigned)strtoul(getenv("SPECTAX_TEST_ROUNDS") ?: "0", NULL, 10) ?: usual;
}
