#include "csv/column_type.h"

#include "base/text.h"
#include "csv/date_text.h"
#include "csv/line_fit.h"
#include "csv/number_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The fewest cells from which to conclude that a column is all distinct, or counts the rows. */
enum { ENOUGH_CELLS = 5, ENOUGH_TO_COUNT = 8 };

bool ac_is_id_name(const char *name) {
    size_t length = strlen(name);
    if (ac_find_word_in_any_case(AC_WORDS("id", "idx", "index", "rowid", "rownames", "row.names"),
                                 name) >= 0)
        return true;
    if (length < 3 || !ac_has_suffix(name, "id"))
        return false;
    char before = name[length - 3];
    return strchr("_ .-", before) || (islower((unsigned char)before) && name[length - 2] == 'I');
}

typedef struct {
    size_t filled, numbers, wholes, truths, moments, texts;
    size_t with_units, local_dates; /* among the texts */
    size_t text_spellings;
} tally;

static const char digits[] = "0123456789";

static bool has_unit(const char *cell) {
    bool has_sign = strpbrk(cell, "$%") || strstr(cell, "\u20AC") || strstr(cell, "\u00A3");
    return has_sign && strpbrk(cell, digits) && !strpbrk(cell, "abcdefghijklmnopqrstuvwxyz");
}

/* Such as 09/03/2024, or 9 Mar 2024. */
static bool is_local_date(const char *cell) {
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    size_t length = strspn(cell, "0123456789./-");
    if (length >= 6 && length <= 10 && strspn(cell, digits) <= 2 && strpbrk(cell + 3, "./-"))
        return cell[length] == '\0' || cell[length] == ' ';
    const char *word = cell + strspn(cell, "0123456789 .-");
    for (size_t i = 0; i < AC_COUNT(months); i++)
        if (strncasecmp(word, months[i], 3) == 0)
            return strpbrk(word, digits) != NULL;
    return false;
}

static tally count_cells(const ac_csv_layout *layout, size_t column, ac_column_guess *guess) {
    tally cells = {0};
    json_auto_t *spellings = json_object();
    for (size_t i = 0; i < layout->count; i++) {
        const char *cell = ac_csv_cell(layout->rows[i], column);
        ac_moment moment;
        if (ac_syntax_is_missing(&layout->syntax, cell))
            continue;
        cells.filled++;
        /* With a pattern such as %Y%m%d, a date is a number too. */
        bool is_moment = ac_syntax_moment(&layout->syntax, cell, &moment);
        if (!is_moment && ac_cell_is_numeric(cell)) {
            cells.numbers++;
            const char *rest = cell + strspn(cell, "0123456789");
            cells.wholes += !*rest || strcmp(rest, ".0") == 0;
        } else if (ac_syntax_amount(&layout->syntax, cell, &(ac_amount){0})) {
            cells.numbers++;
        } else if (ac_cell_truth(cell, &(double){0})) {
            cells.truths++;
        } else if (is_moment) {
            cells.moments++;
            guess->has_date |= moment.has_date;
            guess->has_time |= moment.has_time;
        } else {
            cells.texts++;
            cells.with_units += has_unit(cell);
            cells.local_dates += is_local_date(cell);
            json_object_set_new(spellings, cell, json_null());
        }
    }
    cells.text_spellings = json_object_size(spellings);
    return cells;
}

/* Whether the column is a row counter: it rises from near 0, and may have the gaps that a
 * train/test split leaves. */
static bool counts_rows(const ac_csv_layout *layout, size_t column) {
    double first = strtod(ac_csv_cell(layout->rows[0], column), NULL);
    double last = first;
    for (size_t i = 1; i < layout->count; i++) {
        double next = strtod(ac_csv_cell(layout->rows[i], column), NULL);
        if (next <= last)
            return false;
        last = next;
    }
    return layout->count >= ENOUGH_TO_COUNT && first < ENOUGH_TO_COUNT &&
           last < 2 * (double)layout->count;
}

static const char *judge_whole_numbers(const ac_csv_layout *layout, size_t column) {
    bool has_id_name = ac_is_id_name(ac_csv_name(layout, column));
    if ((has_id_name || column == layout->first_column) && counts_rows(layout, column))
        return "a row counter";
    return has_id_name && ac_csv_distinct_cells(layout, column) == layout->count ? "ids" : NULL;
}

ac_column_guess ac_guess_column(const ac_csv_layout *layout, size_t column) {
    ac_column_guess guess = {.type = AC_NUMBER_COLUMN};
    tally cells = count_cells(layout, column, &guess);
    size_t distinct = cells.texts ? ac_csv_distinct_cells(layout, column) : 0;
    guess.is_empty = cells.filled == 0;
    guess.is_mostly_text = 2 * (cells.filled - cells.numbers) > (cells.numbers ? layout->count : 0);
    if (cells.wholes == layout->count)
        guess.unfit_as = judge_whole_numbers(layout, column);
    /* A column stays numeric if its text is rare, or has few spellings such as "n.d.". Reading
     * such a cell is then an error. */
    bool has_few_spellings = cells.text_spellings <= 3;
    bool is_stray = 10 * cells.texts <= cells.filled ||
                    (has_few_spellings &&
                     (2 * cells.texts < cells.filled || distinct > 10 + cells.text_spellings));
    if (is_stray && cells.moments > cells.numbers)
        guess.type = guess.has_date ? AC_DATE_COLUMN : AC_TIME_COLUMN;
    if (is_stray)
        return guess;
    guess.type = AC_CATEGORY_COLUMN;
    guess.never_repeats = distinct >= ENOUGH_CELLS && distinct == cells.filled;
    if (distinct >= ENOUGH_CELLS && 2 * distinct > cells.filled)
        guess.unfit_as = "ids or free text";
    if (2 * cells.with_units > cells.filled)
        guess.doubt = "numbers with a unit; to learn from their size, take the unit out";
    else if (2 * cells.local_dates > cells.filled)
        guess.doubt = "dates; to learn from them, write them as YYYY-MM-DD, or give their pattern, "
                      "as in input.date_format=%d/%m/%Y";
    return guess;
}
