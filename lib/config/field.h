/* The tables that describe config keys. Validation, defaults, --help and --print-config all come
 * from them. */
#ifndef AC_CONFIG_FIELD_H
#define AC_CONFIG_FIELD_H

#include "base/json.h"

enum { AC_LIST_LIMIT = 256 };

typedef struct {
    size_t count;
    size_t values[AC_LIST_LIMIT];
} ac_counts;

typedef struct {
    size_t count;
    double values[AC_LIST_LIMIT];
} ac_numbers;

/* Each with the C type that it fills. A list also takes a single value. */
typedef enum {
    AC_COUNT_FIELD,      /* size_t */
    AC_NUMBER_FIELD,     /* double */
    AC_BOOLEAN_FIELD,    /* bool */
    AC_CHOICE_FIELD,     /* an enum: the index into `choices` */
    AC_ENTRY_FIELD,      /* a pointer: the entry of another module's table that `entries` names */
    AC_TEXT_FIELD,       /* const char *, owned by the config */
    AC_PATH_FIELD,       /* the same, naming a file that is read */
    AC_COUNTS_FIELD,     /* ac_counts */
    AC_NUMBERS_FIELD,    /* ac_numbers */
    AC_TEXTS_FIELD,      /* json_t *, an array of strings that may be empty, owned by the config */
    AC_NUMBER_MAP_FIELD, /* json_t *, an object of numbers, owned by the config */
    AC_TEXT_MAP_FIELD,   /* the same, of strings, which must be among `choices` if there are any */
    AC_GRID_FIELD,       /* json_t *, an object that gives other keys an array of values each */
} ac_field_type;

typedef struct {
    const char *name; /* NULL past the table's end */
    const void *value;
} ac_entry;

typedef struct {
    const char *key; /* in full: "coding.lambda" */
    ac_field_type type;
    size_t offset;
    const char *preset; /* the default, as YAML; NULL leaves the key unset */
    double min, max;
    /* NULL-terminated. For a list, they are words that may stand in its place and leave
     * it empty. */
    const char *const *choices;
    const char *help;
    ac_entry (*entries)(size_t index);
    /* If the key's default differs from what earlier releases did: the value that keeps their
     * behaviour. */
    const char *former;
} ac_field;

static inline bool ac_field_is_choice(const ac_field *field) {
    return field->type == AC_CHOICE_FIELD || field->type == AC_ENTRY_FIELD;
}

static inline bool ac_field_holds_text(const ac_field *field) {
    return field->type == AC_TEXT_FIELD || field->type == AC_PATH_FIELD;
}

/* Whether the field names a file of weights that training starts from. */
bool ac_field_names_start(const ac_field *field);

struct ac_config;

/* The keys that fill one settings struct. */
typedef struct {
    const ac_field *fields;
    size_t count;
    /* May be NULL. Drops the adopted values that the user's own settings have made obsolete. */
    void (*after_adopting)(struct ac_config *config);
} ac_section;

#define AC_SECTION(fields)                                                                         \
    { fields, AC_COUNT(fields), NULL }

/* Stores a validated value in its place in `settings`. Null leaves that place as it is. */
void ac_field_store(const ac_field *field, json_t *value, void *settings);

/* Appends what the field accepts: "a number from 0 to 1". */
void ac_field_describe(const ac_field *field, ac_buffer *out);

/* Converts the text of one value, or of one item of a list, to a new typed value. NULL if the
 * field does not accept it. The field's type decides, not YAML's: `no` may be text. */
json_t *ac_field_parse_scalar(const ac_field *field, const char *text);

#endif
