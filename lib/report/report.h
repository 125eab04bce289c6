/* The body of ac-report: one HTML page that shows a dictionary's atoms, how samples use them, and
 * which samples they fail to fit. */
#ifndef AC_REPORT_REPORT_H
#define AC_REPORT_REPORT_H

#include "io/output.h"
#include "model/kind.h"

typedef struct {
    ac_model *dictionary;
    ac_reader *data;        /* opened for the dictionary */
    const char *match_path; /* known atoms to compare with; may be NULL */
    double match_cosine;    /* the |cos| from which a match counts */
    const char *picture;    /* as for ac_parse_picture(); NULL chooses one */
    /* For the page's heading, and its list of things to check. The list may grow meanwhile. */
    const char *dictionary_name, *data_name;
    const ac_strings *warnings;
    ac_output *output;
} ac_report_request;

/* Writes the page, and adds its totals to the tool's `summary`. */
bool ac_write_report(const ac_report_request *request, json_t *summary, ac_error *error);

#endif
