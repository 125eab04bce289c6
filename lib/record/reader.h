/* What every source of records looks like, whatever its format. */
#ifndef AC_RECORD_READER_H
#define AC_RECORD_READER_H

#include "config/config.h"
#include "record/record.h"

typedef struct ac_reader ac_reader;

/* A format's own reader has this as its first member. */
struct ac_reader {
    ac_header header;
    bool (*next)(ac_reader *reader, ac_record *record, ac_error *error);
    void (*release)(ac_reader *reader); /* frees the format's own members; may be NULL */
    bool ended;
};

/* A zeroed reader of `size` bytes, or NULL. */
void *ac_reader_new(size_t size, bool (*next)(ac_reader *, ac_record *, ac_error *),
                    void (*release)(ac_reader *), ac_error *error);

/* Returns the reader if `started`; otherwise closes it and returns NULL. */
ac_reader *ac_reader_if(bool started, ac_reader *reader);

/* Replaces the record with the next one. False both on failure and at the end, where
 * `reader->ended` is set. */
bool ac_reader_next(ac_reader *reader, ac_record *record, ac_error *error);

/* For a format's `next`: `return ac_reader_end(reader)`. */
static inline bool ac_reader_end(ac_reader *reader) {
    reader->ended = true;
    return false;
}

/* Passes all remaining records to the sink. */
bool ac_reader_drain(ac_reader *reader, ac_sink sink, ac_error *error);

void ac_reader_close(ac_reader **reader);
#define AC_READER AC_SCOPED(ac_reader_close) ac_reader

typedef enum { AC_AUTO, AC_YES, AC_NO } ac_tristate;
typedef enum { AC_DECIMAL_AUTO, AC_DECIMAL_POINT, AC_DECIMAL_COMMA } ac_decimal_mark;

typedef enum { AC_FIRST_INDEX_AUTO, AC_FIRST_INDEX_ZERO, AC_FIRST_INDEX_ONE } ac_first_index;

typedef enum { AC_MISSING_AUTO, AC_MISSING_REFUSE, AC_MISSING_FILL, AC_MISSING_MASK } ac_missing;

typedef enum { AC_SAMPLES_IN_ROWS, AC_SAMPLES_IN_COLUMNS } ac_sample_axis;

typedef enum { AC_CURRENT_RULES, AC_RULES_OF_0_2 } ac_table_rules;

/* Settings for what a file leaves open. Zero means that it is guessed. */
typedef struct {
    const char *label_column, *key_column, *ignore_columns;
    json_t *columns; /* the types that the user gives */
    ac_sample_axis samples;
    size_t name_columns;
    bool has_name_columns; /* it was given, if only as 0 */
    const char *format, *date_format;
    json_t *missing_words; /* an array of texts; NULL for the usual ones */
    ac_table_rules rules;
    ac_tristate header;
    size_t header_rows;
    ac_decimal_mark decimal;
    ac_missing missing;
    const char *tensor;
    bool skip_unaligned;
    ac_first_index first_index;
    size_t features;
    const ac_header *reference; /* of a model's training data or an earlier file; may be NULL */
    bool continues;             /* `reference` is an earlier file of the same data */

    /* What the caller does with a text table. */
    bool encodes;   /* it trains a model that takes categories, dates and missing cells */
    bool describes; /* with `encodes`: it only looks at the table, so no label is needed */
    bool announces; /* it wants to be told how the table was read */
    bool has_labels_file;
    bool lists_labels; /* the table is that file */
    bool is_prose;     /* each line is one cell as it stands, quotation marks included */
    bool holds_atoms;  /* the table is a dictionary */
    char keeps_text;   /* ',' or '\t': it wants the rows as text, for a file with that separator */
} ac_read_options;

/* The options that the keys `input.*` give. */
ac_read_options ac_read_options_from(const ac_config *config);

/* Whether input.name_columns was given. */
static inline bool ac_has_name_columns(const ac_read_options *options) {
    return options->has_name_columns || options->name_columns > 0;
}

/* The columns of the data to match, or NULL. */
static inline ac_column_info *ac_reference_columns(const ac_read_options *options) {
    return options->reference ? options->reference->columns : NULL;
}

/* The words for a missing cell: those given, else those of the earlier data, else NULL. */
static inline json_t *ac_missing_words(const ac_read_options *options) {
    return options->missing_words || !options->reference ? options->missing_words
                                                         : options->reference->missing_words;
}

/* Whether a reader should choose offsets for very large numbers; see record/offset.h. */
static inline bool ac_chooses_offsets(const ac_read_options *options) {
    return options->encodes && !options->describes && !options->reference &&
           options->rules == AC_CURRENT_RULES;
}

/* A sentence for errors about a missing value. */
extern const char ac_missing_value_advice[];

extern const ac_section ac_read_section;

#endif
