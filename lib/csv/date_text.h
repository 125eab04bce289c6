/* Dates and times as ISO 8601 writes them, or in a given pattern. */
#ifndef AC_CSV_DATE_TEXT_H
#define AC_CSV_DATE_TEXT_H

#include <stdbool.h>

typedef struct {
    bool has_date, has_time;
    bool is_unpadded; /* its month or day has one digit */
    double day;       /* counted from 1970-01-01 */
    double second;    /* since midnight, on the clock as it is written; 0 without a time */
} ac_moment;

/* Reads 2024-03, 2024-03-09, 2024-3-9, 14:30, 14:30:05.25, or a date and a time with T or a space
 * between them. The date may have slashes, and the time a zone, which is passed over. */
bool ac_cell_moment(const char *cell, ac_moment *moment);

/* The same for a cell that matches a strptime() pattern in full. */
bool ac_cell_moment_in(const char *pattern, const char *cell, ac_moment *moment);

#endif
