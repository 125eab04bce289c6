/* With p and P the standard normal's density and distribution, clipping x + s z to [l, h] gives the
 * mean x + s (e((l - x) / s) - e((x - h) / s)), where e(t) = t P(t) + p(t). See Foi (2009). */
#include "restore/clipping.h"

#include <math.h>

/* Values pile up at a limit if at least this share of them, and this many, equal it. */
#define PILE_SHARE 1e-3
enum { PILE_COUNT = 8 };

/* Noise never reaches a limit that is this many deviations away. */
#define FAR 5.0

ac_clipping ac_find_clipping(const ac_image *pages, size_t count) {
    ac_clipping found = {.least = INFINITY, .most = -INFINITY};
    size_t lows = 0;
    size_t highs = 0;
    for (size_t page = 0; page < count; page++) {
        for (size_t i = 0; i < ac_image_values(pages); i++) {
            float value = pages[page].pixels[i];
            if (value < found.least) {
                found.least = value;
                lows = 0;
            }
            if (value > found.most) {
                found.most = value;
                highs = 0;
            }
            lows += value == found.least;
            highs += value == found.most;
        }
    }
    double pile = fmax(PILE_SHARE * (double)(count * ac_image_values(pages)), PILE_COUNT);
    found.is_low = (double)lows >= pile;
    found.is_high = (double)highs >= pile;
    return found;
}

static double density(double z) {
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

static double distribution(double z) {
    return erfc(-z / M_SQRT2) / 2;
}

/* The inverse of distribution(), by bisection. */
static double quantile(double share) {
    double z = 0;
    for (int halving = 1; halving <= 30; halving++)
        z += ldexp(distribution(z) < share ? FAR : -FAR, -halving);
    return z;
}

double ac_clipped_variance(double low_share, double high_share) {
    double low = quantile(low_share);
    double high = -quantile(high_share);
    double mean = low * low_share + high * high_share + density(low) - density(high);
    double square = low * low * low_share + high * high * high_share + 1 - low_share - high_share +
                    low * density(low) - high * density(high);
    return square - mean * mean;
}

static double excess(double t) {
    return t * distribution(t) + density(t);
}

/* Newton's steps from the mean itself, whose derivative is the share that is not clipped. */
static double unclipped(ac_clipping clipping, double deviation, double mean) {
    double x = mean;
    for (int step = 0; step < 3; step++) {
        double low = clipping.is_low ? (clipping.least - x) / deviation : -2 * FAR;
        double high = clipping.is_high ? (x - clipping.most) / deviation : -2 * FAR;
        if (low < -FAR && high < -FAR)
            break;
        double slope = fmax(1 - distribution(low) - distribution(high), 0.2);
        x -= (x + deviation * (excess(low) - excess(high)) - mean) / slope;
        x = fmin(fmax(x, clipping.least), clipping.most);
    }
    return x;
}

void ac_unclip(ac_clipping clipping, double deviation, ac_image *signal, size_t channel) {
    enum { STEPS = 1024 };
    double step = ((double)clipping.most - clipping.least) / STEPS;
    if (!(clipping.is_low || clipping.is_high) || !(step > 0) || !(deviation > 0))
        return;
    double shifts[STEPS + 2] = {0};
    for (size_t k = 0; k <= STEPS; k++) {
        double mean = clipping.least + (double)k * step;
        shifts[k] = unclipped(clipping, deviation, mean) - mean;
    }
    for (size_t i = channel; i < ac_image_values(signal); i += signal->channels) {
        double place = fmin(fmax((signal->pixels[i] - clipping.least) / step, 0), STEPS);
        size_t k = (size_t)place;
        signal->pixels[i] += (float)(shifts[k] + (place - (double)k) * (shifts[k + 1] - shifts[k]));
    }
}
