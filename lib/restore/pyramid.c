/* A patch is too small to remove noise of long wavelengths, which is easy at a smaller size. But a
 * result's highest frequencies are its worst, so only the lower ones of the smaller result are used
 * (Facciolo, Pierazzo and Morel 2017). */
#include "restore/pyramid.h"

/* Both results' low frequencies have errors, so the larger one keeps a share. */
#define COARSE_SHARE 0.75F

bool ac_halve_picture(const ac_image *picture, ac_image *half, ac_error *error) {
    if (!ac_image_allocate(half, (picture->width + 1) / 2, (picture->height + 1) / 2,
                           picture->channels, error))
        return false;
    for (size_t y = 0; y < half->height; y++) {
        size_t below = ac_min(2 * y + 1, picture->height - 1);
        for (size_t x = 0; x < half->width; x++) {
            size_t right = ac_min(2 * x + 1, picture->width - 1);
            for (size_t c = 0; c < half->channels; c++)
                ac_pixel(half, x, y)[c] =
                    (ac_pixel(picture, 2 * x, 2 * y)[c] + ac_pixel(picture, right, 2 * y)[c] +
                     ac_pixel(picture, 2 * x, below)[c] + ac_pixel(picture, right, below)[c]) /
                    4;
        }
    }
    return true;
}

/* The binomial filter 1 2 1, along the rows or the columns. */
static void blur(const ac_image *from, bool is_along_rows, ac_image *to) {
    size_t length = is_along_rows ? from->width : from->height;
    size_t stride = is_along_rows ? from->channels : from->width * from->channels;
    for (size_t y = 0; y < from->height; y++) {
        for (size_t x = 0; x < from->width; x++) {
            size_t place = is_along_rows ? x : y;
            const float *own = ac_pixel(from, x, y);
            const float *before = place > 0 ? own - stride : own;
            const float *after = place + 1 < length ? own + stride : own;
            for (size_t c = 0; c < from->channels; c++)
                ac_pixel(to, x, y)[c] = (before[c] + 2 * own[c] + after[c]) / 4;
        }
    }
}

/* The pixel of the smaller picture that is second nearest to a pixel of the larger one. */
static size_t second_nearest(size_t place, size_t half_length) {
    return place % 2 ? ac_min(place / 2 + 1, half_length - 1) : ac_max(place / 2, 1) - 1;
}

static void add_enlarged(ac_image *picture, const ac_image *half) {
    for (size_t y = 0; y < picture->height; y++) {
        size_t other_y = second_nearest(y, half->height);
        for (size_t x = 0; x < picture->width; x++) {
            size_t other_x = second_nearest(x, half->width);
            for (size_t c = 0; c < picture->channels; c++)
                ac_pixel(picture, x, y)[c] +=
                    (9 * ac_pixel(half, x / 2, y / 2)[c] + 3 * ac_pixel(half, other_x, y / 2)[c] +
                     3 * ac_pixel(half, x / 2, other_y)[c] + ac_pixel(half, other_x, other_y)[c]) /
                    16;
        }
    }
}

bool ac_take_low_frequencies(ac_image *picture, ac_image *half, ac_error *error) {
    AC_IMAGE other = {0};
    if (!ac_halve_picture(picture, &other, error))
        return false;
    for (size_t i = 0; i < ac_image_values(half); i++)
        half->pixels[i] = COARSE_SHARE * (half->pixels[i] - other.pixels[i]);
    blur(half, true, &other);
    blur(&other, false, half);
    add_enlarged(picture, half);
    return true;
}
