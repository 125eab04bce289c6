/* Reports as people read them. */
#ifndef AC_CLI_REPORT_TEXT_H
#define AC_CLI_REPORT_TEXT_H

#include "base/json.h"

/* Appends a whole report, with its tables. */
void ac_append_report(ac_buffer *out, json_t *report);

/* Logs the short form that ends a run: the numbers on one line, then a line for each matrix. */
void ac_log_summary(json_t *report, double seconds);

#endif
