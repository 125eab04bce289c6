#include "csv/description.h"

#include "base/log.h"
#include "csv/column_names.h"
#include "record/offset.h"

static bool has_distinct_names(const ac_csv_columns *columns, const ac_csv_layout *layout) {
    if (!layout->header)
        return false;
    AC_COLUMN_INDEX index = ac_index_columns(layout);
    for (size_t i = 0; i < columns->count; i++)
        if (ac_column_named(&index, ac_csv_name(layout, columns->values[i].column)) == AC_NO_COLUMN)
            return false;
    return true;
}

static const char *copy_name(ac_column_info *info, const ac_csv_layout *layout, size_t column) {
    return column == AC_NO_COLUMN
               ? NULL
               : ac_arena_printf(&info->arena, "%s", ac_csv_name(layout, column));
}

static void describe_places(ac_column_info *info, const ac_csv_columns *columns,
                            const ac_csv_layout *layout) {
    info->places = AC_NEW(&info->arena, size_t, columns->count);
    for (size_t i = 0; info->places && i < columns->count; i++)
        info->places[i] = columns->values[i].column - layout->first_column;
    info->width = layout->end_column - layout->first_column;
    if (columns->label != AC_NO_COLUMN)
        info->label_place = columns->label - layout->first_column;
}

static ac_value_range find_range(const ac_csv_layout *layout, size_t column) {
    ac_value_range range = {0};
    for (size_t i = 0; i < layout->count; i++) {
        const char *cell = ac_csv_cell(layout->rows[i], column);
        double value;
        if (!ac_syntax_is_missing(&layout->syntax, cell) &&
            ac_syntax_number(&layout->syntax, cell, layout->decimal, &value) &&
            !ac_value_range_add(&range, value))
            break;
    }
    return range;
}

/* Gives offsets to the columns that need one, or where the caller cannot store them, warns once. */
static bool find_offsets(ac_column_info *info, const ac_csv_columns *columns,
                         const ac_csv_layout *layout, const ac_read_options *options,
                         ac_error *error) {
    if (options->reference || (options->encodes && !ac_chooses_offsets(options)))
        return true;
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->values[i].type != AC_NUMBER_COLUMN)
            continue;
        ac_value_range range = find_range(layout, columns->values[i].column);
        double offset = ac_offset_for(range);
        if (offset == 0)
            continue;
        AC_BUFFER title = {0};
        ac_csv_append_column(&title, layout, columns->values[i].column);
        if (!options->encodes) {
            if (ac_warn_of_rounding(range, ac_buffer_text(&title)))
                break;
            continue;
        }
        ac_info("%.15g is subtracted from %s, as float32 would lose its last digits", offset,
                ac_buffer_text(&title));
        if (!ac_column_info_set_offset(info, i, offset, error))
            return false;
    }
    return true;
}

static void describe_dates(ac_column_info *info, const ac_csv_layout *layout, bool is_typed) {
    const char *pattern = layout->syntax.date_format;
    bool has_dates = false;
    for (size_t i = 0; i < info->count; i++)
        has_dates |= ac_value_type(info, i) >= AC_DATE_COLUMN;
    if (pattern && has_dates)
        info->date_format = ac_arena_printf(&info->arena, "%s", pattern);
    else if (pattern && is_typed)
        ac_warn("no column has dates in the pattern '%s' of input.date_format", pattern);
}

bool ac_csv_describe_columns(const ac_csv_columns *columns, const ac_csv_layout *layout,
                             const ac_read_options *options, ac_column_info **info,
                             ac_error *error) {
    ac_column_info *own = ac_column_info_new(columns->count, error);
    *info = own;
    if (!own)
        return false;
    /* Features are matched by name, so theirs must differ. Samples may share one. */
    bool is_named = options->samples == AC_SAMPLES_IN_COLUMNS ? layout->header != NULL
                                                              : has_distinct_names(columns, layout);
    for (size_t i = 0; i < columns->count; i++) {
        ac_csv_value value = columns->values[i];
        if ((is_named && !ac_strings_add(&own->names, ac_csv_name(layout, value.column), error)) ||
            !ac_column_info_set_type(own, i, value.type, error))
            return false;
    }
    if (is_named) {
        own->label = copy_name(own, layout, columns->label);
        own->key = copy_name(own, layout, columns->key);
    }
    describe_dates(own, layout, columns->is_typed);
    if (!find_offsets(own, columns, layout, options, error))
        return false;
    if (own->types || own->offsets || columns->has_unfit)
        describe_places(own, columns, layout);
    if (!ac_arena_check(&own->arena, error))
        return false;
    if (!is_named && !own->places)
        ac_column_info_release(info);
    return true;
}
