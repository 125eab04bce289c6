/* A report's findings as the JSON that its page draws from. */
#ifndef AC_REPORT_PAGE_DATA_H
#define AC_REPORT_PAGE_DATA_H

#include "report/findings.h"

/* The most values that a page holds for the pictures of its atoms. It holds at most as many again
 * for the atoms that they match, and for pictures of samples. A value takes 4/3 bytes. */
enum { AC_PICTURE_BUDGET = 1600000 };

/* Adds the totals to a tool's report. The page gets the same, as its "summary". */
void ac_report_findings(const ac_findings *findings, json_t *report);

/* A new object, or NULL. */
json_t *ac_page_data(const ac_findings *findings, ac_error *error);

#endif
