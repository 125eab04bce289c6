#include "media/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool ac_image_allocate(ac_image *image, size_t width, size_t height, size_t channels,
                       ac_error *error) {
    size_t pixels = ac_product(width, height);
    if (pixels == 0 || pixels > AC_MAX_PIXELS)
        return ac_fail(error, AC_BAD_DATA, "an image of %zu x %zu; the limits are 1 and %d pixels",
                       width, height, AC_MAX_PIXELS);
    image->width = width;
    image->height = height;
    image->channels = channels;
    return AC_GROW(image->pixels, image->capacity, pixels * channels, error);
}

static bool replace(ac_image *image, ac_image *with) {
    ac_image old = *image;
    *image = *with;
    image->white = old.white;
    image->lost_transparency = old.lost_transparency;
    *with = old;
    return true;
}

double ac_likely_white(const ac_image *image) {
    float largest = 0;
    for (size_t i = 0; i < ac_image_values(image); i++)
        largest = fmaxf(largest, image->pixels[i]);
    if (largest <= 2)
        return 1;
    return largest <= 2 * UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

void ac_scale_to_white(ac_image *image) {
    image->white = (size_t)ac_likely_white(image);
    for (size_t i = 0; i < ac_image_values(image); i++)
        image->pixels[i] /= (float)image->white;
}

bool ac_image_set_channels(ac_image *image, size_t channels, ac_error *error) {
    if (image->channels == channels)
        return true;
    AC_IMAGE result = {0};
    if (!ac_image_allocate(&result, image->width, image->height, channels, error))
        return false;
    bool coloured = image->channels >= 3;
    for (size_t i = 0; i < image->width * image->height; i++) {
        const float *pixel = image->pixels + i * image->channels;
        if (channels == 1 && coloured)
            result.pixels[i] = ac_gray_of(pixel);
        else
            for (size_t c = 0; c < channels; c++)
                result.pixels[i * channels + c] = pixel[coloured ? c : 0];
    }
    return replace(image, &result);
}

/* Resamples `from` runs of `span` values each to `to` runs. */
static void resample(const float *source, size_t from, float *target, size_t to, size_t span) {
    double ratio = (double)from / (double)to;
    memset(target, 0, to * span * sizeof *target);
    for (size_t i = 0; i < to; i++) {
        double start = (double)i * ratio;
        double end = start + ratio;
        for (size_t j = (size_t)start; j < from && (double)j < end; j++) {
            float share = (float)((fmin(end, (double)j + 1) - fmax(start, (double)j)) / ratio);
            for (size_t k = 0; k < span; k++)
                target[i * span + k] += share * source[j * span + k];
        }
    }
}

bool ac_image_resize(ac_image *image, size_t width, size_t height, ac_error *error) {
    if (width == image->width && height == image->height)
        return true;
    size_t channels = image->channels;
    size_t old_row = image->width * channels;
    AC_IMAGE tall = {0};
    AC_IMAGE result = {0};
    if (!ac_image_allocate(&tall, image->width, height, channels, error) ||
        !ac_image_allocate(&result, width, height, channels, error))
        return false;
    resample(image->pixels, image->height, tall.pixels, height, old_row);
    for (size_t y = 0; y < height; y++)
        resample(tall.pixels + y * old_row, image->width, result.pixels + y * width * channels,
                 width, channels);
    return replace(image, &result);
}

bool ac_image_allocate_upright(ac_image *image, size_t width, size_t height, size_t channels,
                               unsigned orientation, ac_error *error) {
    bool transposed = ac_is_transposed(orientation);
    return ac_image_allocate(image, transposed ? height : width, transposed ? width : height,
                             channels, error);
}

void ac_image_place_row(ac_image *image, unsigned orientation, size_t row, const float *values) {
    bool transposed = ac_is_transposed(orientation);
    bool flip_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    bool flip_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    size_t stored_width = transposed ? image->height : image->width;
    size_t stored_height = transposed ? image->width : image->height;
    size_t y = flip_y ? stored_height - 1 - row : row;
    if (!transposed && !flip_x) {
        memcpy(ac_pixel(image, 0, y), values, stored_width * image->channels * sizeof *values);
        return;
    }
    for (size_t column = 0; column < stored_width; column++) {
        size_t x = flip_x ? stored_width - 1 - column : column;
        float *pixel = transposed ? ac_pixel(image, y, x) : ac_pixel(image, x, y);
        for (size_t c = 0; c < image->channels; c++)
            pixel[c] = *values++;
    }
}

bool ac_image_set_upright(ac_image *image, unsigned orientation, ac_error *error) {
    if (orientation < 2 || orientation > 8)
        return true;
    AC_IMAGE result = {0};
    if (!ac_image_allocate_upright(&result, image->width, image->height, image->channels,
                                   orientation, error))
        return false;
    for (size_t y = 0; y < image->height; y++)
        ac_image_place_row(&result, orientation, y, ac_pixel(image, 0, y));
    return replace(image, &result);
}

void ac_image_free(ac_image *image) {
    free(image->pixels);
    *image = (ac_image){0};
}
