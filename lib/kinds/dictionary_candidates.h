/* coding.candidates: the atoms that all samples, or each sample, may use. */
#ifndef AC_KINDS_DICTIONARY_CANDIDATES_H
#define AC_KINDS_DICTIONARY_CANDIDATES_H

#include "coding/coding_method.h"
#include "model/model.h"

typedef struct {
    const char *name;
    size_t place;
} ac_named_place;

/* For a file that names the sample of each row. It is empty for any other. */
typedef struct {
    const char **names;     /* in the file's order */
    ac_named_place *sorted; /* by name */
    ac_matrix in_file;      /* the rows in the file's order */
    ac_matrix in_use;       /* the settings' candidates, which follow the data's order */
} ac_named_candidates;

/* Reads the file that the settings name, if any, into their `candidates`. Named columns are matched
 * with the atoms' names. `named` may be NULL, and the arena owns what it points to. */
bool ac_read_candidates(const ac_model *model, ac_coding_settings *settings,
                        ac_named_candidates *named, ac_arena *arena, ac_error *error);

/* Before a record is coded: gives each of its named rows the candidates of that name. Threads may
 * call it at once for different records. */
bool ac_place_candidates(const ac_named_candidates *named, const ac_record *record,
                         ac_error *error);

#endif
