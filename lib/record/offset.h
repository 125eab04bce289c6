/* Offsets for numbers that are too large for float32 to tell apart, such as seconds since 1970.
 * Readers subtract such a column's offset in double, before they round. */
#ifndef AC_RECORD_OFFSET_H
#define AC_RECORD_OFFSET_H

#include <stdbool.h>
#include <stddef.h>

/* The values of a column so far. Zero-initialize to get an empty one. */
typedef struct {
    double low, high;
    double rounding; /* the largest change that float32 makes to one */
    size_t count;
} ac_value_range;

/* Passes over NaN. Returns false once the range is wide enough to need no offset. */
bool ac_value_range_add(ac_value_range *range, double value);

/* The middle of the range if rounding exceeds a thousandth of its width, and otherwise 0. */
double ac_offset_for(ac_value_range range);

/* For data that stays float32: warns if rounding exceeds a hundredth of the range. `column` is what
 * the message calls it. Returns whether it warned. */
bool ac_warn_of_rounding(ac_value_range range, const char *column);

#endif
