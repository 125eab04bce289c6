/* Dates and times as ISO 8601 writes them. */
#ifndef AC_CSV_DATE_TEXT_H
#define AC_CSV_DATE_TEXT_H

#include <stdbool.h>

typedef struct {
    bool has_date, has_time;
    double day;    /* counted from 1970-01-01 */
    double second; /* since midnight, on the clock as it is written; 0 without a time */
} ac_moment;

/* Reads 2024-03, 2024-03-09, 14:30, 14:30:05.25, or a date and a time with T or a space between
 * them. The date may have slashes, and the time a zone, which is passed over. */
bool ac_cell_moment(const char *cell, ac_moment *moment);

#endif
