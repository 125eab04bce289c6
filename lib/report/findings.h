/* All that a report shows. */
#ifndef AC_REPORT_FINDINGS_H
#define AC_REPORT_FINDINGS_H

#include "report/neighbours.h"
#include "report/picture.h"
#include "report/survey.h"

/* Every pointer is borrowed. The arrays are indexed by atom. */
typedef struct {
    const char *dictionary_name, *data_name;
    const json_t *coding;      /* the settings that shaped the codes */
    const char *normalization; /* the value of input.normalize */
    const ac_strings *warnings;

    const ac_strings *atom_names;
    const ac_column_info *features; /* may be NULL */
    ac_picture picture;
    const ac_survey *survey;
    ac_survey_totals totals;
    const ac_neighbour *nearest;
    const float *stability; /* NULL if the dictionary has none; NaN for an atom without */

    /* The atoms of --match, with the dictionary's order of features. */
    const char *known_name; /* NULL without that option */
    ac_matrix known;
    const ac_strings *known_names; /* may be empty */
    const ac_neighbour *matches;
    double match_cosine; /* the |cos| from which a match counts */
} ac_findings;

#endif
