/* Numbers, names and vectors in the compact forms that keep a page small. Each is a new value. */
#ifndef AC_REPORT_PAGE_VALUES_H
#define AC_REPORT_PAGE_VALUES_H

#include "base/json.h"

/* Rounded to four significant digits, or to a whole number if it could be a count. Null if it is
 * not finite. */
json_t *ac_short_number(double value);

/* A name of more than 240 bytes loses its middle to an ellipsis. */
json_t *ac_short_name(const char *name);

/* {"peak": the largest |value|, "levels": base64}. Each value is a signed byte, of which 127 stands
 * for the peak and -128 for NaN. */
json_t *ac_quantized_vector(const float *values, size_t count);

enum { AC_MAX_TOP_FEATURES = 16 };

/* Writes the indices of up to `limit` values that are neither 0 nor NaN, by falling |value|, and
 * returns their number. */
size_t ac_largest_values(const float *values, size_t count, size_t limit, size_t *indices);

#endif
