#include "csv/description.h"

#include "csv/column_names.h"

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
    if (own->types || columns->has_unfit)
        describe_places(own, columns, layout);
    if (!ac_arena_check(&own->arena, error))
        return false;
    if (!is_named && !own->places)
        ac_column_info_release(info);
    return true;
}
