#include "dataset/source.h"
#include "dataset/table.h"
#include "support.h"

static bool load(const char *text, size_t size, ac_read_options options, ac_table *table) {
    const char *path = scratch_file("table", text, size);
    AC_READER *reader = ac_source_open(&(ac_source){&path, 1, .options = options}, &failure);
    return reader && ac_table_load(table, reader, &failure);
}

static bool loads(const char *text) {
    AC_TABLE table = {0};
    return load(text, strlen(text), (ac_read_options){0}, &table);
}

static void expect_sample(const char *text, size_t size, ac_read_options options) {
    AC_TABLE table = {0};
    OK(load(text, size, options, &table));
    ck_assert_msg(table.rows.rows == 2 && table.rows.cols == 2 && table.labels.count == 2, "%s",
                  text);
    NEAR(largest_difference(table.rows.data, (float[]){1.5F, -2, 1234.25F, 0.001F}, 4), 0, 1e-12);
    ck_assert_str_eq(ac_strings_at(&table.labels, 0), "cat");
    ck_assert_str_eq(ac_strings_at(&table.labels, 1), "dog");
}

TEST(ordinary_forms_give_the_same_table) {
    static const char *const forms[] = {
        "1.5,-2,cat\n1234.25,1e-3,dog",
        "a,b,kind\r\n1.5,-2,cat\r\n1234.25,0.001,dog\r\n",
        "\uFEFF1,5;-2;cat\r1.234,25;0,001;dog\r",
        "cat\t1.5\t-2\n\n dog \t1234.25\t.001\t\n",
        "  1.5   -2 cat\n1234.25 1.0D-03   dog\n",
        "Pets\n\n# note\na,b,label\n\"1.5\",\u22122,\"cat\"\n,,\n\"1,234.25\",0.001,dog\n",
        "sep=|\n1.5|-2|cat\n1234.25|0.001|dog\n",
        ",a,b,label\n0,1.5,-2,cat\n1,1234.25,0.001,dog\n",
        ",0,1,2\n0,1.5,-2,cat\n1,1234.25,0.001,dog\n",
        "\"1,5\",-2,cat\n\"1234,25\",\"0,001\",dog\n",
    };
    for (size_t i = 0; i < AC_COUNT(forms); i++)
        expect_sample(forms[i], strlen(forms[i]), (ac_read_options){0});

    char wide[128] = "\xFF\xFE";
    for (size_t i = 0; forms[1][i]; i++)
        wide[2 + 2 * i] = forms[1][i];
    expect_sample(wide, 2 + 2 * strlen(forms[1]), (ac_read_options){0});
}

TEST(the_label_column_can_be_named_or_counted) {
    const char *text = "p,q,r\n1,2,3.0\n4,5,6\n";
    const char *choices[] = {"r", "2", "-1"};
    for (size_t i = 0; i < AC_COUNT(choices); i++) {
        AC_TABLE table = {0};
        OK(load(text, strlen(text), (ac_read_options){.label_column = choices[i]}, &table));
        NEAR(largest_difference(table.rows.data, (float[]){1, 2, 4, 5}, 4), 0, 1e-12);
        ck_assert_str_eq(ac_strings_at(&table.labels, 0), "3");
    }
}

TEST(bad_cells_are_named_and_never_zero) {
    FAILS(loads("1,2\n3,nan\n"), AC_BAD_DATA, "line 2, column 2: 'nan'");
    FAILS(loads("NaN,NaN\n3,4\n"), AC_BAD_DATA, "line 1, column 1");
    FAILS(loads("a,b,c\n1,2,3\n4,,6\n"), AC_BAD_DATA, "line 3, column 2 (b): an empty cell");
    FAILS(loads("1,2,3\n4,,6\n"), AC_BAD_DATA, "line 2, column 2: an empty cell");
    FAILS(loads("1,2,3\n4,5\n"), AC_BAD_DATA, "line 2, column 3");
    FAILS(loads("1,x,3\n4,5,6\n7,8,9\n"), AC_BAD_DATA, "line 1, column 2: 'x'");
    FAILS(loads("1,2\n#DIV/0!,4\n5,6\n"), AC_BAD_DATA, "line 2, column 1");
    FAILS(loads("1,1e39\n"), AC_BAD_DATA, "too large");
    FAILS(loads("1;2,345\n"), AC_BAD_DATA, "input.decimal");
    FAILS(loads("a,b\n"), AC_BAD_DATA, "no samples");
    FAILS(loads("1,\"2\n"), AC_BAD_DATA, "never closed");
}
