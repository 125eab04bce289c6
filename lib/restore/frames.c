#include "restore/frames.h"

#include <math.h>

/* With this many frames on each sample, the squares of Hann windows add up to a constant. */
enum { OVERLAP = 4 };

bool ac_frames_init(ac_frames *frames, size_t length, ac_window_kind kind, ac_arena *arena,
                    ac_error *error) {
    static const double cosines[][4] = {{0.5, -0.5}, {0.35875, -0.48829, 0.14128, -0.01168}};
    *frames =
        (ac_frames){length, AC_NEW(arena, double, length), AC_NEW(arena, double complex, length),
                    AC_NEW(arena, double complex, length)};
    if (!ac_arena_check(arena, error))
        return false;
    double squares = 0;
    for (size_t t = 0; t < length; t++) {
        double angle = 2 * M_PI * (double)t / (double)length;
        frames->turns[t] = cos(angle) - I * sin(angle);
        for (size_t k = 0; k < AC_COUNT(cosines[0]); k++)
            frames->window[t] += cosines[kind][k] * cos((double)k * angle);
        squares += frames->window[t] * frames->window[t];
    }
    for (size_t t = 0; t < length; t++)
        frames->window[t] /= sqrt(squares);
    return true;
}

/* The radix-2 fast Fourier transform of `bins`, in place. */
static void transform(ac_frames *frames) {
    double complex *bins = frames->bins;
    size_t length = frames->length;
    for (size_t i = 1, reversed = 0; i < length; i++) {
        size_t bit = length / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed ^= bit;
        if (i < reversed) {
            double complex kept = bins[i];
            bins[i] = bins[reversed];
            bins[reversed] = kept;
        }
    }
    for (size_t half = 1; half < length; half *= 2) {
        size_t stride = length / (2 * half);
        for (size_t first = 0; first < length; first += 2 * half) {
            for (size_t k = 0; k < half; k++) {
                double complex odd = frames->turns[k * stride] * bins[first + half + k];
                bins[first + half + k] = bins[first + k] - odd;
                bins[first + k] += odd;
            }
        }
    }
}

static size_t mirrored(ptrdiff_t time, size_t length) {
    size_t place = (size_t)(time < 0 ? -time - 1 : time) % (2 * length);
    return place < length ? place : 2 * length - 1 - place;
}

void ac_transform_frame(ac_frames *frames, const ac_image *sound, size_t channel, ptrdiff_t start) {
    for (size_t t = 0; t < frames->length; t++)
        frames->bins[t] = frames->window[t] *
                          ac_pixel(sound, mirrored(start + (ptrdiff_t)t, sound->width), 0)[channel];
    transform(frames);
}

bool ac_filter_frames(ac_image *sound, size_t channel, size_t length, ac_bin_gain *gain,
                      void *context, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_frames frames;
    float *sums = AC_NEW(&arena, float, sound->width);
    if (!ac_frames_init(&frames, length, AC_HANN_WINDOW, &arena, error))
        return false;
    ptrdiff_t hop = (ptrdiff_t)length / OVERLAP;
    for (ptrdiff_t start = hop - (ptrdiff_t)length; start < (ptrdiff_t)sound->width; start += hop) {
        ac_transform_frame(&frames, sound, channel, start);
        /* The forward transform of the conjugate is the inverse transform. */
        for (size_t k = 0; k <= length / 2; k++) {
            double complex bin = frames.bins[k] * gain(context, k, ac_bin_power(frames.bins[k]));
            frames.bins[k ? length - k : 0] = bin;
            frames.bins[k] = conj(bin);
        }
        transform(&frames);
        for (size_t t = 0; t < length; t++) {
            ptrdiff_t time = start + (ptrdiff_t)t;
            if (time >= 0 && time < (ptrdiff_t)sound->width)
                sums[time] += (float)(creal(frames.bins[t]) * frames.window[t] / OVERLAP);
        }
    }
    for (size_t t = 0; t < sound->width; t++)
        ac_pixel(sound, t, 0)[channel] = sums[t];
    return true;
}
