/* What an image file says beside its colours, so that a restored file can say the same. */
#ifndef AC_MEDIA_IMAGE_METADATA_H
#define AC_MEDIA_IMAGE_METADATA_H

#include "base/buffer.h"
#include "io/element.h"
#include "media/image.h"

typedef enum { AC_PER_NO_UNIT = 1, AC_PER_INCH, AC_PER_CENTIMETRE } ac_resolution_unit; /* TIFF's */

typedef struct {
    double x, y; /* pixels in a unit; 0 if the file does not say */
    ac_resolution_unit unit;
} ac_resolution;

/* Converts between the resolutions of a stored picture and of its upright form. */
static inline void ac_turn_resolution(ac_resolution *resolution, unsigned orientation) {
    if (ac_is_transposed(orientation))
        *resolution = (ac_resolution){resolution->y, resolution->x, resolution->unit};
}

/* How a TIFF page was stored. */
typedef struct {
    bool is_known; /* otherwise the rest is 0 */
    bool is_big_endian, is_planar, is_premultiplied;
    bool is_inverted; /* its values were stored as white minus the brightness */
    unsigned photometric, orientation;
    ac_buffer description;
    ac_buffer palette; /* ImageJ's lookup table: 16-bit reds, then greens, then blues */
    ac_buffer imagej_sizes, imagej_blocks; /* its private tags: labels, ranges, tables, regions */
} ac_tiff_metadata;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_element element; /* the samples' type in a TIFF or an array; otherwise its size is 0 */
    ac_image opacity;   /* the alpha channel; its width is 0 if there is none */
    ac_buffer profile;  /* the ICC colour profile */
    ac_resolution resolution;
    ac_tiff_metadata tiff;
} ac_image_metadata;

#define AC_IMAGE_METADATA AC_SCOPED(ac_image_metadata_free) ac_image_metadata

void ac_image_metadata_free(ac_image_metadata *metadata);

/* Whether there is a profile for this many channels. That of a CMYK file, for one, does not
 * describe the RGB that it was converted to. */
bool ac_has_profile_for(const ac_image_metadata *metadata, size_t channels);

/* Moves the image's last channel into `opacity`. */
bool ac_split_off_alpha(ac_image *image, ac_image_metadata *metadata, ac_error *error);

#endif
