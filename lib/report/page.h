/* The HTML page of a report. Its markup, style and scripts are the files of report/page/. */
#ifndef AC_REPORT_PAGE_H
#define AC_REPORT_PAGE_H

#include "base/json.h"

/* Appends the whole page, with `data` for its scripts to draw. */
void ac_append_report_page(ac_buffer *out, const json_t *data);

#endif
