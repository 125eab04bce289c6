#include "record/offset.h"

#include "base/log.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_WANTED = 1000, STEPS_NEEDED = 100 };

/* Whether the value is a float32 as programs print it, such as 0.30000004, which loses nothing. */
static bool is_printed_float(double value) {
    for (int precision = 6; precision <= 9; precision++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", precision, (float)value);
        if (strtod(digits, NULL) == value)
            return true;
    }
    return false;
}

bool ac_value_range_add(ac_value_range *range, double value) {
    if (!isfinite((float)value))
        return true;
    double rounding = fabs(value - (float)value);
    bool is_new = range->count == 0 || (value != range->low && value != range->high);
    if (is_new && rounding > range->rounding && !is_printed_float(value))
        range->rounding = rounding;
    range->low = range->count ? fmin(range->low, value) : value;
    range->high = range->count ? fmax(range->high, value) : value;
    range->count++;
    return range->high - range->low <= STEPS_WANTED * FLT_EPSILON * fabs(value);
}

/* Values that differ only in double's last digits are one constant, computed in several ways. */
static bool is_coarser_than(ac_value_range range, double steps) {
    double width = range.high - range.low;
    return width > 1e-14 * fabs(range.high) && steps * range.rounding > width;
}

double ac_offset_for(ac_value_range range) {
    if (!is_coarser_than(range, STEPS_WANTED))
        return 0;
    /* Stored JSON keeps 15 digits, and the stored offset must be the one that was subtracted. */
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", (range.low + range.high) / 2);
    return strtod(digits, NULL);
}

bool ac_warn_of_rounding(ac_value_range range, const char *column) {
    if (!is_coarser_than(range, STEPS_NEEDED))
        return false;
    ac_warn("%s runs from %.15g to %.15g, and float32 rounds its values by up to %.3g; subtract a "
            "constant from it first, as ac-mlp-train and ac-svm-train do by themselves",
            column, range.low, range.high, range.rounding);
    return true;
}
