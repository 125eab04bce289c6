#include "media/image_metadata.h"

#include <string.h>

void ac_image_metadata_free(ac_image_metadata *metadata) {
    ac_image_free(&metadata->opacity);
    ac_buffer_free(&metadata->profile);
    ac_buffer_free(&metadata->tiff.description);
    ac_buffer_free(&metadata->tiff.palette);
    ac_buffer_free(&metadata->tiff.imagej_sizes);
    ac_buffer_free(&metadata->tiff.imagej_blocks);
    *metadata = (ac_image_metadata){0};
}

bool ac_has_profile_for(const ac_image_metadata *metadata, size_t channels) {
    enum { HEADER_BYTES = 128, COLOUR_SPACE_AT = 16 };
    const ac_buffer *profile = &metadata->profile;
    return profile->size > HEADER_BYTES && (channels == 1 || channels == 3) &&
           memcmp(profile->data + COLOUR_SPACE_AT, channels == 1 ? "GRAY" : "RGB ", 4) == 0;
}

bool ac_split_off_alpha(ac_image *image, ac_image_metadata *metadata, ac_error *error) {
    if (!ac_image_allocate(&metadata->opacity, image->width, image->height, 1, error))
        return false;
    const float *from = image->pixels;
    float *to = image->pixels;
    image->channels--;
    for (size_t i = 0; i < image->width * image->height; i++) {
        for (size_t c = 0; c < image->channels; c++)
            *to++ = *from++;
        metadata->opacity.pixels[i] = *from++;
    }
    return true;
}
