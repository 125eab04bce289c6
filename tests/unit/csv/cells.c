#include "csv/date_text.h"
#include "csv/number_text.h"
#include "csv/plain_float.h"
#include "record/label.h"
#include "support.h"

#include <time.h>

/* Returns whether the fast reader took it. */
static bool expect_as_strtod(const char *text) {
    float fast;
    if (!ac_cell_plain_float(text, AC_DECIMAL_POINT, &fast))
        return false;
    float right = (float)strtod(text, NULL);
    if (fast != right || signbit(fast) != signbit(right))
        ck_abort_msg("%s gave %.9g", text, fast);
    return true;
}

TEST(fast_numbers_equal_those_of_strtod) {
    enum { ROUNDS = 40000 };
    size_t taken = 0;
    for (int i = 0; i < ROUNDS; i++) {
        char text[64];
        double value =
            (ac_random_uniform(&rng) - 0.5) * pow(10, (double)ac_random_below(&rng, 30) - 15);
        snprintf(text, sizeof text, "%.*g", 1 + i % 19, value);
        taken += expect_as_strtod(text);
        /* The middle between two floats is where a small error would show. */
        double middle = ((double)(float)value + nextafterf((float)value, INFINITY)) / 2;
        snprintf(text, sizeof text, "%.*e", 14 + i % 5, middle);
        expect_as_strtod(text);
    }
    ck_assert_uint_gt(taken, ROUNDS * 9 / 10);
    ck_assert(expect_as_strtod("-0"));
    const char *others[] = {"",     "-",  "1e",    "1e+", "1.2.3",
                            "0x10", "1 ", "9e+38", "1,5", "18446744073709551617"};
    for (size_t i = 0; i < AC_COUNT(others); i++)
        ck_assert(!expect_as_strtod(others[i]));
}

TEST(iso_dates_and_times_are_read_and_no_others) {
    const struct {
        const char *text;
        double day, second;
    } cases[] = {{"1970-01-01", 0, 0},
                 {"2024-02-29", 19782, 0},
                 {"1969/12/31", -1, 0},
                 {"2000-03", 11017, 0},
                 {"9:05", 0, 32700},
                 {"2024-02-29T23:59:59.5Z", 19782, 86399.5},
                 {"2024-02-29 01:00:00+05:30", 19782, 3600}};
    ac_moment moment;
    for (size_t i = 0; i < AC_COUNT(cases); i++) {
        ck_assert(ac_cell_moment(cases[i].text, &moment));
        ck_assert(moment.day == cases[i].day && moment.second == cases[i].second);
    }
    const char *others[] = {"",           "2024",  "2023-02-29", "2024-13-01",
                            "01/02/2024", "12:60", "2024-01-01x"};
    for (size_t i = 0; i < AC_COUNT(others); i++)
        ck_assert_msg(!ac_cell_moment(others[i], &moment), "%s", others[i]);
}

TEST(dates_are_those_of_timegm) {
    for (int i = 0; i < 20000; i++) {
        int year = (int)ac_random_below(&rng, 100) * (i % 2 ? 100 : 29);
        int month = (int)ac_random_below(&rng, 14);
        int day = (int)ac_random_below(&rng, 33);
        struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
        double days = (double)timegm(&date) / 86400;
        bool exists = date.tm_mon == month - 1 && date.tm_mday == day;
        char text[32];
        snprintf(text, sizeof text, "%04d-%02d-%02d", year, month, day);
        ac_moment moment;
        if (ac_cell_moment(text, &moment) != exists || (exists && moment.day != days))
            ck_abort_msg("%s", text);
    }
}

TEST(labels_that_may_be_names_keep_their_text) {
    const char *pairs[][2] = {{"1.10", "1.10"},  {"1.1", "1.1"},
                              {"3D-1", "3D-1"},  {"1E3", "1E3"},
                              {"007", "007"},    {"3.0", "3"},
                              {"+1", "1"},       {"1e+05", "100000"},
                              {"1.5D+01", "15"}, {"5.000000000000000000e-01", "0.5"}};
    AC_STRINGS labels = {0};
    for (size_t i = 0; i < AC_COUNT(pairs); i++) {
        OK(ac_add_label(&labels, pairs[i][0], AC_DECIMAL_POINT, &failure));
        ck_assert_str_eq(ac_strings_at(&labels, i), pairs[i][1]);
    }
    ck_assert(ac_is_missing("NA") && ac_is_missing("?") && !ac_is_missing("Na") &&
              !ac_is_missing("none"));
}
