#include "csv/columns.h"

#include "base/log.h"
#include "base/text.h"
#include "csv/amount_text.h"
#include "csv/column_names.h"
#include "csv/number_text.h"
#include "record/label.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const ac_csv_table *table;
    const ac_csv_layout *layout;
    const ac_read_options *options;
    const ac_column_info *earlier; /* of the data to match; empty if there is none */
    ac_csv_columns *columns;
    const ac_column_index *index;
    /* These three are by column. */
    bool *taken;
    const char **asked; /* the word of input.columns, or NULL */
    ac_column_guess *guesses;
} choice;

static void take_value(choice *state, size_t column, ac_column_type type) {
    state->columns->values[state->columns->count++] = (ac_csv_value){column, type};
    state->taken[column] = true;
}

static void leave_out(choice *state, size_t column, const char *reason) {
    state->columns->left_out_as[column] = reason;
    state->taken[column] = true;
}

/* Takes the earlier data's columns by name. If no name is shared, it takes none, and the table is
 * read by position. */
static bool take_by_name(choice *state, ac_error *error) {
    const char *missing = NULL;
    for (size_t i = 0; state->layout->header && i < state->earlier->names.count; i++) {
        const char *name = ac_value_name(state->earlier, i);
        size_t column = ac_column_named(state->index, name);
        ac_column_type type = ac_value_type(state->earlier, i);
        if (column != AC_NO_COLUMN && (!state->taken[column] || type == AC_TIME_COLUMN))
            take_value(state, column, type);
        else if (!missing)
            missing = name;
    }
    if (missing && state->columns->count > 0)
        return ac_fail_missing_name(missing, error);
    /* Without --names, a file of codes has made-up headings, so a mismatch is to be expected. */
    if (missing && state->options->reference->content != AC_CODES)
        ac_warn_of_unmatched_names(missing);
    return true;
}

/* Whether the values were matched to earlier data that also said which column is the label. A
 * dictionary's table names only its features. */
static bool knows_all_columns(const choice *state) {
    return state->columns->count > 0 && !state->options->reference->names_on_request;
}

/* Without names, the table must have the earlier one's columns, with or without its label. */
static bool take_by_place(choice *state, ac_error *error) {
    const ac_csv_layout *layout = state->layout;
    size_t width = layout->end_column - layout->first_column;
    size_t earlier_width = state->earlier->width;
    size_t label = state->earlier->label_place;
    bool lacks_label = label != AC_NO_COLUMN && width + 1 == earlier_width;
    if (width != earlier_width && !lacks_label)
        return !state->earlier->types ||
               ac_fail(error, AC_BAD_DATA,
                       "the table has %zu columns and none of the earlier data's names, but that "
                       "data has %zu",
                       width, earlier_width);
    for (size_t i = 0; i < state->earlier->count; i++) {
        size_t place = state->earlier->places[i];
        place -= lacks_label && place > label;
        if (place >= width)
            return ac_fail(error, AC_BAD_DATA, "the description of the earlier data is not valid");
        take_value(state, layout->first_column + place, ac_value_type(state->earlier, i));
    }
    if (label < width && !lacks_label)
        state->columns->label = layout->first_column + label;
    return true;
}

static size_t find_label_heading(const choice *state) {
    size_t named = AC_NO_COLUMN;
    bool has_x = ac_column_named(state->index, "x") != AC_NO_COLUMN; /* then y is a coordinate */
    for (size_t column = state->layout->first_column; column < state->layout->end_column;
         column++) {
        const char *name = state->layout->header_count > 1
                               ? ac_csv_cell(state->layout->header, column)
                               : ac_csv_name(state->layout, column);
        if (!state->taken[column] && ac_is_label_heading(name) &&
            !(strcasecmp(name, "y") == 0 && (has_x || named != AC_NO_COLUMN)))
            named = column;
    }
    /* Named atoms may be over words, and "class" is one. A real label would come last. */
    bool may_be_feature = state->options->holds_atoms && state->layout->row_names > 0 &&
                          named + 1 != state->layout->end_column;
    return may_be_feature ? AC_NO_COLUMN : named;
}

/* Where text can be a feature, ids, dates and columns with a given type are no candidates. */
static bool may_hold_classes(const choice *state, size_t column, bool reads_text) {
    const ac_column_guess *guess = &state->guesses[column];
    bool is_feature = guess->never_repeats || guess->type >= AC_DATE_COLUMN || state->asked[column];
    return !state->taken[column] && guess->is_mostly_text && !(reads_text && is_feature);
}

/* Counts the candidates for the label, lists the first ones, and takes the last. */
static size_t find_text_columns(choice *state, bool reads_text, ac_buffer *list) {
    size_t count = 0;
    state->columns->label = AC_NO_COLUMN;
    for (size_t column = state->layout->first_column; column < state->layout->end_column;
         column++) {
        if (!may_hold_classes(state, column, reads_text))
            continue;
        state->columns->label = column;
        if (count++ < 12) {
            ac_buffer_printf(list, count > 1 ? ", " : "");
            ac_csv_append_column(list, state->layout, column);
        }
    }
    return count;
}

/* The label is the only column of text. */
static bool guess_label(choice *state, ac_error *error) {
    ac_csv_columns *columns = state->columns;
    const ac_read_options *options = state->options;
    bool reads_text = columns->is_typed || options->keeps_text;
    AC_BUFFER candidates = {0};
    /* A table that every tool can read is described as they read it. */
    size_t count = options->describes ? find_text_columns(state, false, &candidates) : 0;
    if (count != 1)
        count = find_text_columns(state, reads_text, &candidates);
    if (count > 1 && reads_text)
        columns->label = AC_NO_COLUMN;
    columns->is_label_guessed = columns->label != AC_NO_COLUMN;
    return count < 2 || !columns->is_typed || options->has_labels_file || options->describes ||
           ac_fail(error, AC_BAD_DATA,
                   "nothing tells which column to predict, as %zu hold text (%s); name it with "
                   "input.label_column",
                   count, ac_buffer_text(&candidates));
}

static bool choose_label(choice *state, ac_error *error) {
    const char *wanted = state->options->label_column;
    const char *earlier = state->earlier->label ? state->earlier->label : "";
    ac_csv_columns *columns = state->columns;
    bool is_matched = columns->count > 0;
    size_t free_columns = 0;
    for (size_t column = state->layout->first_column; column < state->layout->end_column; column++)
        free_columns += !state->taken[column];
    if (wanted && strcmp(wanted, "none") == 0 &&
        ac_column_named(state->index, wanted) == AC_NO_COLUMN) {
        columns->label = AC_NO_COLUMN;
        return true;
    }
    /* New data may lack the label that the training's settings name. */
    bool is_as_earlier =
        is_matched && wanted && (strcasecmp(wanted, earlier) == 0 || !state->layout->header);
    columns->is_label_named = wanted != NULL;
    if (wanted && !is_as_earlier)
        return ac_find_column(state->index, "input.label_column", wanted, &columns->label, error);
    if (columns->label == AC_NO_COLUMN)
        columns->label = ac_column_named(state->index, earlier);
    if (columns->label != AC_NO_COLUMN || (!is_matched && free_columns < 2))
        return true;
    columns->label = find_label_heading(state);
    columns->is_label_named = columns->label != AC_NO_COLUMN;
    /* If the features were matched by name, an extra column of text is as likely a note as a label.
     */
    return columns->is_label_named || knows_all_columns(state) || guess_label(state, error);
}

static bool take_name_columns(choice *state, ac_error *error) {
    const ac_csv_layout *layout = state->layout;
    ac_name_columns *names = &state->columns->names;
    *names = ac_unnamed_columns(layout);
    if (!ac_has_name_columns(state->options))
        return true;
    names->end = names->first + state->options->name_columns;
    if (names->end >= layout->end_column)
        return ac_fail(
            error, AC_BAD_DATA,
            "input.name_columns is %zu, which leaves none of its %zu columns for numbers",
            state->options->name_columns, layout->end_column - names->first);
    for (size_t column = names->first; column < names->end; column++)
        state->taken[column] = true;
    return true;
}

/* Takes the leading columns of text as row names, unless they repeat as classes do. A single such
 * column that was guessed to be the label serves as both. */
static void guess_name_columns(choice *state) {
    const ac_csv_layout *layout = state->layout;
    ac_csv_columns *columns = state->columns;
    bool rows_are_features = state->options->samples == AC_SAMPLES_IN_COLUMNS;
    if (ac_has_name_columns(state->options) || columns->is_typed || state->options->keeps_text ||
        (layout->row_names && !rows_are_features))
        return;
    size_t limit = layout->first_column;
    while (limit + 1 < layout->end_column && !state->taken[limit] && !state->asked[limit] &&
           !(limit == columns->label && columns->is_label_named))
        limit++;
    ac_name_columns names = ac_leading_text_columns(layout, limit);
    if (!rows_are_features && 2 * ac_distinct_row_names(layout, names) <= layout->count)
        return;
    columns->names = names;
    if (columns->label < names.end && !ac_csv_labels_are_names(columns)) {
        if (columns->is_label_guessed)
            columns->label = AC_NO_COLUMN;
        else
            columns->names.end = columns->label;
    }
    for (size_t column = layout->first_column; column < columns->names.end; column++)
        if (column != columns->label)
            leave_out(state, column, AC_AS_ROW_NAMES);
}

static bool choose_key(choice *state, ac_error *error) {
    const char *wanted = state->options->key_column;
    size_t *key = &state->columns->key;
    *key = ac_column_named(state->index, wanted ? wanted : state->earlier->key);
    if (*key == AC_NO_COLUMN && wanted && state->layout->row_names &&
        strcmp(wanted, "row_names") == 0)
        *key = state->layout->first_column - 1;
    else if (wanted && !ac_find_column(state->index, "input.key_column", wanted, key, error))
        return false;
    if (*key != AC_NO_COLUMN)
        state->taken[*key] = true;
    return true;
}

static void take_typed(choice *state, size_t column, ac_column_type type) {
    const ac_column_guess *guess = &state->guesses[column];
    bool is_moment = type >= AC_DATE_COLUMN;
    if (!is_moment || guess->has_date || !guess->has_time)
        take_value(state, column, type);
    if (is_moment && guess->has_time)
        take_value(state, column, AC_TIME_COLUMN);
}

static bool take_as_asked(choice *state, size_t column, ac_error *error) {
    ac_column_type type = (ac_column_type)ac_find_word(ac_column_type_names, state->asked[column]);
    if (type != AC_NUMBER_COLUMN && !state->columns->is_typed)
        return ac_fail(error, AC_BAD_DATA,
                       "input.columns has a %s, which only an MLP or an SVM can be trained on",
                       state->asked[column]);
    take_typed(state, column, type);
    return true;
}

static void take_as_guessed(choice *state, size_t column, bool is_only) {
    const ac_column_guess *guess = &state->guesses[column];
    const char *name = ac_csv_name(state->layout, column);
    bool is_typed = state->columns->is_typed;
    bool holds_numbers = guess->type == AC_NUMBER_COLUMN && !guess->is_empty;
    bool trains = state->options->encodes && !state->options->reference &&
                  !(state->options->describes && holds_numbers);
    const char *unfit_as = guess->unfit_as;
    if (is_typed && guess->is_empty && state->table->is_whole)
        unfit_as = "empty";
    /* In an untyped table a column of text is not left out, and so becomes an error. */
    bool is_left_out =
        unfit_as && trains && !is_only && (is_typed || guess->type == AC_NUMBER_COLUMN);
    AC_BUFFER title = {0};
    ac_csv_append_column(&title, state->layout, column);
    if (is_typed && guess->doubt)
        ac_warn("%s is read as text, but seems to hold %s", ac_buffer_text(&title), guess->doubt);
    if (is_left_out) {
        leave_out(state, column, unfit_as);
        state->columns->has_unfit = true;
        return;
    }
    bool is_id = guess->type == AC_NUMBER_COLUMN && (guess->unfit_as || ac_is_id_name(name));
    if (is_id && !is_only && !state->options->reference &&
        state->options->samples == AC_SAMPLES_IN_ROWS)
        ac_warn(
            "%s looks like %s, but is read as a number; -s input.ignore_columns=%zu leaves it out",
            ac_buffer_text(&title), guess->unfit_as ? guess->unfit_as : "ids",
            column - state->layout->first_column);
    take_typed(state, column, is_typed ? guess->type : AC_NUMBER_COLUMN);
}

static bool take_the_rest(choice *state, ac_error *error) {
    const ac_csv_layout *layout = state->layout;
    bool is_matched = state->columns->count > 0;
    size_t free_columns = 0;
    for (size_t column = layout->first_column; column < layout->end_column; column++)
        free_columns += !state->taken[column];
    for (size_t column = layout->first_column; column < layout->end_column; column++) {
        if (state->taken[column])
            continue;
        if (is_matched)
            leave_out(state, column, "not a feature of the earlier data");
        else if (!state->asked[column])
            take_as_guessed(state, column, free_columns == 1);
        else if (!take_as_asked(state, column, error))
            return false;
    }
    return state->columns->count > 0 ||
           ac_fail(error, AC_BAD_DATA, "has no column of numbers%s beside its labels",
                   state->columns->is_typed ? ", categories or dates" : "");
}

static bool read_settings(choice *state, ac_error *error) {
    if (!ac_read_column_settings(state->index, state->options, state->asked, error))
        return false;
    for (size_t column = state->layout->first_column; column < state->layout->end_column;
         column++) {
        if (state->taken[column])
            continue;
        if (state->asked[column] && strcmp(state->asked[column], "ignore") == 0)
            leave_out(state, column, AC_AS_ASKED);
        else
            state->guesses[column] = ac_guess_column(state->layout, column);
    }
    return true;
}

bool ac_csv_choose_columns(ac_csv_columns *columns, const ac_csv_table *table,
                           const ac_read_options *options, ac_error *error) {
    const ac_csv_layout *layout = &table->layout;
    static const ac_column_info nothing = {0};
    const ac_column_info *earlier = ac_reference_columns(options);
    if (!earlier)
        earlier = &nothing;
    size_t width = layout->end_column;
    size_t earlier_values = earlier->places ? earlier->count : earlier->names.count;
    AC_SCRATCH scratch = {0};
    AC_COLUMN_INDEX index = ac_index_columns(layout);
    choice state = {table,
                    layout,
                    options,
                    earlier,
                    columns,
                    &index,
                    AC_NEW(&scratch, bool, width),
                    AC_NEW(&scratch, const char *, width),
                    AC_NEW(&scratch, ac_column_guess, width)};
    columns->values = AC_NEW(&columns->arena, ac_csv_value, 2 * width + earlier_values);
    columns->left_out_as = AC_NEW(&columns->arena, const char *, width);
    columns->label = AC_NO_COLUMN;
    columns->is_typed = options->encodes && !options->reference &&
                        (layout->header || options->label_column || options->columns ||
                         options->missing == AC_MISSING_FILL);
    if (!ac_arena_check(&columns->arena, error) || !ac_arena_check(&scratch, error) ||
        !take_by_name(&state, error))
        return false;
    if (columns->count == 0 && earlier->places && !take_by_place(&state, error))
        return false;
    if (!take_name_columns(&state, error) ||
        (!knows_all_columns(&state) && !read_settings(&state, error)) ||
        !choose_key(&state, error) || !choose_label(&state, error))
        return false;
    guess_name_columns(&state);
    if (columns->label != AC_NO_COLUMN) {
        state.taken[columns->label] = true;
        columns->left_out_as[columns->label] = NULL;
    }
    return options->keeps_text || take_the_rest(&state, error);
}

bool ac_csv_add_label(ac_strings *labels, const ac_csv_columns *columns,
                      const ac_csv_layout *layout, const ac_csv_row *row, ac_error *error) {
    return columns->label == AC_NO_COLUMN ||
           ac_csv_add_label_cell(labels, layout, ac_csv_cell(row, columns->label), error);
}

bool ac_csv_add_label_cell(ac_strings *labels, const ac_csv_layout *layout, const char *cell,
                           ac_error *error) {
    if (!*cell)
        return ac_strings_add(labels, layout->syntax.missing_words ? "" : "NA", error);
    /* Labels lose their table's decimal mark, so an amount is respelled with a point. */
    ac_amount amount;
    double value;
    if (layout->decimal != AC_DECIMAL_COMMA || !ac_syntax_amount(&layout->syntax, cell, &amount) ||
        !strpbrk(cell, ".,") || !ac_cell_number(amount.number, AC_DECIMAL_COMMA, &value))
        return ac_add_label(labels, cell, layout->decimal, error);
    char spelled[48];
    snprintf(spelled, sizeof spelled, "%.15g%s", value, amount.unit);
    return ac_strings_add(labels, spelled, error);
}

void ac_csv_columns_free(ac_csv_columns *columns) {
    ac_arena_free(&columns->arena);
}
