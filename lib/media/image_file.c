#include "media/image_file.h"

#include "linalg/vector.h"
#include "media/jpeg.h"
#include "media/png.h"
#include "media/pnm.h"
#include "media/tiff.h"

bool ac_image_matches(const char *head, size_t size) {
    return ac_jpeg_matches(head, size) || ac_png_matches(head, size) ||
           ac_tiff_matches(head, size) || ac_pnm_matches(head, size);
}

static bool decode_tiff(ac_image *image, ac_image_metadata *metadata, const void *bytes,
                        size_t size, ac_error *error) {
    AC_TIFF *tiff = ac_tiff_open_memory(bytes, size, error);
    if (!tiff)
        return false;
    size_t pages = ac_tiff_contents_of(tiff).pages;
    if (pages > 1)
        return ac_fail(error, AC_BAD_DATA, "the TIFF has %zu pages, where one image is needed",
                       pages);
    return ac_tiff_read_page(tiff, 0, image, metadata, error);
}

/* With `channels` of 1, a decoder may give luma at once, which is faster. */
static bool decode(ac_image *image, ac_image_metadata *metadata, const void *bytes, size_t size,
                   size_t channels, ac_error *error) {
    ac_image_metadata_free(metadata);
    if (ac_jpeg_matches(bytes, size))
        return ac_jpeg_decode(image, metadata, bytes, size, channels, error);
    if (ac_png_matches(bytes, size))
        return ac_png_decode(image, metadata, bytes, size, channels, error);
    if (ac_tiff_matches(bytes, size))
        return decode_tiff(image, metadata, bytes, size, error);
    if (ac_pnm_matches(bytes, size))
        return ac_pnm_decode(image, bytes, size, error);
    return ac_fail(error, AC_BAD_DATA,
                   "it is not a JPEG, PNG, TIFF, PGM or PPM image, or its first bytes are corrupt");
}

bool ac_image_decode_as_stored(ac_image *image, ac_image_metadata *metadata, const void *bytes,
                               size_t size, ac_error *error) {
    return decode(image, metadata, bytes, size, 0, error);
}

void ac_image_resolve_alpha(ac_image *image, ac_image_metadata *metadata) {
    const ac_image *opacity = &metadata->opacity;
    size_t channels = image->channels;
    bool is_one_colour = image->white != 0;
    bool is_opaque = true;
    for (size_t i = 0; i < ac_image_values(opacity); i++) {
        is_opaque &= opacity->pixels[i] == 1;
        for (size_t c = 0; c < channels; c++)
            is_one_colour &= image->pixels[i * channels + c] == image->pixels[c];
    }
    image->lost_transparency = !is_opaque && !is_one_colour;
    if (is_opaque || !is_one_colour)
        return;

    float brightness = 0;
    for (size_t c = 0; c < channels; c++)
        brightness += image->pixels[c] / (float)channels;
    float background = brightness > 0.5F ? 0 : 1;
    for (size_t i = 0; i < ac_image_values(image); i++)
        image->pixels[i] =
            background + opacity->pixels[i / channels] * (image->pixels[i] - background);
    ac_image_free(&metadata->opacity);
}

bool ac_image_flatten(ac_image *image, ac_image_metadata *metadata, size_t channels,
                      ac_error *error) {
    size_t values = ac_image_values(image);
    size_t bad = image->white ? values : ac_find_nonfinite(image->pixels, values);
    if (bad < values)
        return ac_fail(error, AC_BAD_DATA, "row %zu, column %zu: NaN or infinity",
                       bad / image->channels / image->width + 1,
                       bad / image->channels % image->width + 1);
    if (channels && image->channels != 1 && image->channels != 3)
        return ac_fail(error, AC_BAD_DATA,
                       "its pixels have %zu channels, so it is neither grey nor colour; save each "
                       "channel as a page",
                       image->channels);
    ac_image_resolve_alpha(image, metadata);
    return !channels || ac_image_set_channels(image, channels, error);
}

bool ac_image_decode(ac_image *image, const void *bytes, size_t size, size_t channels,
                     ac_error *error) {
    AC_IMAGE_METADATA metadata = {0};
    return decode(image, &metadata, bytes, size, channels, error) &&
           ac_image_flatten(image, &metadata, channels, error);
}
