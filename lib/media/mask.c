#include "media/mask.h"

#include <math.h>
#include <string.h>

/* A mask that is nowhere brighter than this holds numbers, such as 0 and 1, and not paint. */
#define DIMMEST_PAINT 0.125F

typedef struct {
    const ac_image *mask, *opacity;
    size_t pixels;
    float half_opaque; /* 0 unless some pixels are transparent */
    float brightest;   /* of the opaque pixels */
} painting;

/* The largest channel, so that paint of any pure colour counts as white. */
static float level_at(const ac_image *mask, size_t pixel) {
    float level = 0;
    for (size_t c = 0; c < mask->channels; c++)
        level = fmaxf(level, fabsf(mask->pixels[pixel * mask->channels + c]));
    return level;
}

static bool is_opaque(const painting *paint, size_t pixel) {
    return paint->half_opaque == 0 || paint->opacity->pixels[pixel] >= paint->half_opaque;
}

static painting survey(const ac_image *mask, const ac_image *opacity) {
    painting paint = {mask, opacity, .pixels = mask->width * mask->height};
    float least = INFINITY;
    float most = 0;
    for (size_t i = 0; i < ac_image_values(opacity); i++) {
        least = fminf(least, opacity->pixels[i]);
        most = fmaxf(most, opacity->pixels[i]);
    }
    paint.half_opaque = least < most / 2 ? most / 2 : 0;
    for (size_t i = 0; i < paint.pixels; i++)
        if (is_opaque(&paint, i))
            paint.brightest = fmaxf(paint.brightest, level_at(mask, i));
    return paint;
}

/* From 0 for the colour of holes to 1 for its opposite. */
static float distance_from_hole(const painting *paint, ac_mask_sense sense, size_t pixel) {
    float level = level_at(paint->mask, pixel) / paint->brightest;
    return sense == AC_BLACK_MARKS_HOLES ? level : 1 - level;
}

/* Whether three quarters of the pixels that are not plainly holes have nearly the opposite colour.
 * That allows for JPEG's ringing and for soft edges. */
static bool has_two_tones(const painting *paint, ac_mask_sense sense) {
    size_t others = 0;
    size_t opposite = 0;
    for (size_t i = 0; i < paint->pixels; i++) {
        float distance = is_opaque(paint, i) ? distance_from_hole(paint, sense, i) : 0;
        others += distance > 0.125F;
        opposite += distance >= 0.75F;
    }
    return 4 * opposite >= 3 * others;
}

/* Whether the mask is the picture itself, or a copy with the holes painted in. */
static bool is_copy_of(const ac_image *mask, const ac_image *signal) {
    if (mask->channels != signal->channels)
        return false;
    size_t greys = 0;
    size_t shared = 0;
    for (size_t i = 0; i < ac_image_values(mask); i++) {
        bool is_grey = signal->pixels[i] > 0 && signal->pixels[i] < 1;
        greys += is_grey;
        shared += is_grey && mask->pixels[i] == signal->pixels[i];
    }
    return 2 * shared > greys ||
           memcmp(mask->pixels, signal->pixels, ac_image_values(mask) * sizeof(float)) == 0;
}

static bool has_pure_hole_colour(const painting *paint, ac_mask_sense sense, size_t pixel) {
    const ac_image *mask = paint->mask;
    float pure = sense == AC_BLACK_MARKS_HOLES ? 0 : paint->brightest;
    for (size_t c = 0; c < mask->channels; c++)
        if (mask->pixels[pixel * mask->channels + c] != pure)
            return false;
    return true;
}

bool ac_find_holes(const ac_image *mask, const ac_image *opacity, ac_mask_sense sense,
                   const ac_image *signal, bool *holes) {
    painting paint = survey(mask, opacity);
    bool marks_black = sense == AC_BLACK_MARKS_HOLES;
    bool has_transparency = paint.half_opaque > 0;
    bool is_dark = paint.brightest < DIMMEST_PAINT;
    if (!has_transparency && (!mask->white || is_dark)) {
        for (size_t i = 0; i < paint.pixels; i++)
            holes[i] = (level_at(mask, i) == 0) == marks_black;
        return true;
    }
    bool is_copy = is_copy_of(mask, signal);
    bool is_drawing = !is_copy && (is_dark || has_two_tones(&paint, sense));
    /* Where holes were erased from a picture, its black pixels are only dark. */
    bool is_erased = has_transparency && marks_black && !is_drawing;
    for (size_t i = 0; i < paint.pixels; i++) {
        if (is_drawing && is_dark) /* black strokes on a clear layer */
            holes[i] = is_opaque(&paint, i);
        else if (!is_opaque(&paint, i))
            holes[i] = marks_black;
        else if (is_drawing)
            holes[i] = distance_from_hole(&paint, sense, i) < 0.5F;
        else
            holes[i] = !is_erased && has_pure_hole_colour(&paint, sense, i);
    }
    return is_drawing || is_erased || is_copy;
}
