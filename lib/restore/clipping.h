/* Gaussian noise that was clipped to a range, as in a file of 8 bits. */
#ifndef AC_RESTORE_CLIPPING_H
#define AC_RESTORE_CLIPPING_H

#include "media/image.h"

typedef struct {
    float least, most;    /* of the values that are not NaN */
    bool is_low, is_high; /* whether values pile up at each of those */
} ac_clipping;

ac_clipping ac_find_clipping(const ac_image *pages, size_t count);

/* The share of its variance that noise keeps if these shares of its values are clipped. */
double ac_clipped_variance(double low_share, double high_share);

/* Clipping moves the mean of noisy values away from the limits. This undoes that in one channel of
 * a denoised signal. */
void ac_unclip(ac_clipping clipping, double deviation, ac_image *signal, size_t channel);

#endif
