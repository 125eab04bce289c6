/* What a file said about its columns: their names, their types, and where they lay. */
#ifndef AC_RECORD_COLUMN_INFO_H
#define AC_RECORD_COLUMN_INFO_H

#include "base/json.h"
#include "base/strings.h"

#include <stdatomic.h>

#define AC_NO_COLUMN SIZE_MAX

/* How a cell becomes a value: the number itself, a category's index among its column's levels or
 * AC_NO_LEVEL, the days since 1970, or the seconds since midnight. A missing cell gives NaN. */
typedef enum {
    AC_NUMBER_COLUMN,
    AC_CATEGORY_COLUMN,
    AC_DATE_COLUMN,
    AC_TIME_COLUMN,
    AC_COLUMN_TYPES
} ac_column_type;

enum { AC_NO_LEVEL = -1 };

/* By ac_column_type; NULL-terminated. */
extern const char *const ac_column_type_names[];

/* For rows that are passed on as text; see format/csv_lines.h. Never stored. */
typedef struct {
    const char *header_line; /* "" if the table has none; NULL if the rows are numbers */
    ac_strings headings;     /* of all the first file's columns */
    char separator;
    bool adds_labels;
    size_t replaced; /* the column that labels from another file replace, or AC_NO_COLUMN */
} ac_verbatim_rows;

/* Headers share one by reference. Each array has `count` entries, or is NULL. */
typedef struct {
    size_t count;            /* the values in a row */
    ac_strings names;        /* one for each value, or none */
    const char *label, *key; /* the names of those columns, or NULL */
    ac_column_type *types;   /* NULL if all are numbers */
    json_t **levels; /* with `types`: a category's map from text to index, which grows in reading */
    double *offsets; /* what was subtracted from each number; NULL if all are 0 */
    const char *date_format; /* input.date_format, or NULL */
    /* Where the values lay, for matching a later file that has no header. */
    size_t *places;
    size_t width, label_place; /* with `places`; the latter may be AC_NO_COLUMN */
    bool is_libsvm;
    size_t first_index; /* of a LIBSVM file */
    ac_verbatim_rows verbatim;
    ac_arena arena; /* owns the arrays and the texts */
    atomic_size_t references;
} ac_column_info;

/* An empty description of `count` values, or NULL. */
ac_column_info *ac_column_info_new(size_t count, ac_error *error);

/* A description with these names and nothing else, or NULL. */
ac_column_info *ac_column_info_of_names(const ac_strings *names, ac_error *error);

/* Adds a reference and returns `info`, which may be NULL. */
ac_column_info *ac_column_info_share(ac_column_info *info);

/* Drops a reference, and sets the pointer to NULL. */
void ac_column_info_release(ac_column_info **info);
#define AC_COLUMN_INFO AC_SCOPED(ac_column_info_release) ac_column_info

/* Sets a value's type. A category starts with no levels. */
bool ac_column_info_set_type(ac_column_info *info, size_t index, ac_column_type type,
                             ac_error *error);

bool ac_column_info_set_offset(ac_column_info *info, size_t index, double offset, ac_error *error);

/* A copy that shares nothing, or NULL. */
ac_column_info *ac_column_info_clone(const ac_column_info *info, ac_error *error);

/* The stored form, as a new object. */
json_t *ac_column_info_to_json(const ac_column_info *info);

/* Reads and validates that form, for rows of `count` values. NULL on failure. */
ac_column_info *ac_column_info_from_json(const json_t *object, size_t count, ac_error *error);

/* Both must have names. */
bool ac_have_same_names(const ac_column_info *a, const ac_column_info *b);

/* The functions below also take a NULL `info`. */

static inline bool ac_has_column_names(const ac_column_info *info) {
    return info && info->names.count > 0;
}

/* NULL if the value has no name. */
static inline const char *ac_value_name(const ac_column_info *info, size_t index) {
    return info && index < info->names.count ? ac_strings_at(&info->names, index) : NULL;
}

static inline ac_column_type ac_value_type(const ac_column_info *info, size_t index) {
    return info && info->types && index < info->count ? info->types[index] : AC_NUMBER_COLUMN;
}

static inline bool ac_has_offsets(const ac_column_info *info) {
    return info && info->offsets;
}

static inline double ac_value_offset(const ac_column_info *info, size_t index) {
    return ac_has_offsets(info) && index < info->count ? info->offsets[index] : 0;
}

/* NULL unless the value is a category. */
static inline json_t *ac_value_levels(const ac_column_info *info, size_t index) {
    return info && info->levels && index < info->count ? info->levels[index] : NULL;
}

#endif
