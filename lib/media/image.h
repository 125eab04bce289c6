/* Decoded pictures. A sound, or any other sequence, is held as a picture that is one pixel high. */
#ifndef AC_MEDIA_IMAGE_H
#define AC_MEDIA_IMAGE_H

#include "base/memory.h"

enum { AC_MAX_PIXELS = 1 << 28, AC_MAX_CHANNELS = 16 };

/* Height x width x channels, from 0 for black to 1 for white. Zero-initialize to get an empty one;
 * reusing an image reuses its memory. */
typedef struct {
    size_t width, height, channels;
    float *pixels;
    size_t capacity;
    size_t white;      /* the stored value that became 1; 0 if the values are as they were stored */
    size_t rate, bits; /* of a sound; `bits` is 0 unless its samples were whole numbers */
    bool lost_transparency; /* its file had transparent pixels, whose stored colours now show */
} ac_image;

#define AC_IMAGE AC_SCOPED(ac_image_free) ac_image

static inline size_t ac_image_values(const ac_image *image) {
    return image->width * image->height * image->channels;
}

/* The first channel of a pixel. */
static inline float *ac_pixel(const ac_image *image, size_t x, size_t y) {
    return image->pixels + (y * image->width + x) * image->channels;
}

/* Guesses the value of white in an unscaled image: 1, 255 or 65535, whichever is the first to reach
 * half of the largest value. The margin allows for noise. */
double ac_likely_white(const ac_image *image);

/* Divides an unscaled image by ac_likely_white(), and records that as its `white`. */
void ac_scale_to_white(ac_image *image);

/* Sets the size, leaving the pixels undefined. */
bool ac_image_allocate(ac_image *image, size_t width, size_t height, size_t channels,
                       ac_error *error);

/* The brightness of red, green and blue, by ITU-R BT.601 as in JPEG. */
static inline float ac_gray_of(const float *pixel) {
    return 0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2];
}

/* Converts gray, gray with alpha, RGB or RGBA to 1 or 3 channels. */
bool ac_image_set_channels(ac_image *image, size_t channels, ac_error *error);

/* Resamples, each new pixel being the mean of the area that it covers. */
bool ac_image_resize(ac_image *image, size_t width, size_t height, ac_error *error);

/* Whether an EXIF orientation swaps rows and columns. */
static inline bool ac_is_transposed(unsigned orientation) {
    return orientation >= 5 && orientation <= 8;
}

/* Allocates the upright form of a picture whose stored size and EXIF orientation are given. An
 * orientation outside 1 to 8 counts as 1. */
bool ac_image_allocate_upright(ac_image *image, size_t width, size_t height, size_t channels,
                               unsigned orientation, ac_error *error);

/* Copies a stored row to its place in the upright picture. */
void ac_image_place_row(ac_image *image, unsigned orientation, size_t row, const float *values);

/* Turns and flips an image stored with an EXIF orientation of 1 to 8. */
bool ac_image_set_upright(ac_image *image, unsigned orientation, ac_error *error);

void ac_image_free(ac_image *image);

#endif
