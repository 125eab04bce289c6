#include "media/png.h"

#include "io/bytes.h"
#include "media/exif.h"

#include <math.h>
#include <png.h>
#include <string.h>

bool ac_png_matches(const char *head, size_t size) {
    return size >= 4 && memcmp(head, "\x89PNG", 4) == 0;
}

typedef struct {
    png_structp png;
    png_infop info;
    const char *bytes;
    size_t left;
    ac_buffer samples;
    ac_image_metadata *metadata;
    ac_error *error;
} decoder;

static void on_error(png_structp png, png_const_charp text) {
    ac_error_set(png_get_error_ptr(png), AC_BAD_DATA, "corrupt PNG: %s", text);
    png_longjmp(png, 1);
}

/* Warnings concern optional chunks, never the pixels. */
static void on_warning(png_structp png, png_const_charp text) {
    (void)png;
    (void)text;
}

static void on_read(png_structp png, png_bytep target, size_t size) {
    decoder *state = png_get_io_ptr(png);
    if (size > state->left)
        png_error(png, "the file is cut short");
    memcpy(target, state->bytes, size);
    state->bytes += size;
    state->left -= size;
}

static float sample_at(png_const_bytep samples, size_t depth, size_t index) {
    return depth == 1 ? (float)samples[index] / 255
                      : (float)ac_big_endian(samples + 2 * index, 2) / 65535;
}

static void convert_row(png_const_bytep samples, size_t depth, bool to_gray, float *values,
                        size_t count) {
    for (size_t i = 0; !to_gray && i < count; i++)
        values[i] = sample_at(samples, depth, i);
    for (size_t i = 0; to_gray && i < count; i++) {
        float colour[3];
        for (size_t c = 0; c < 3; c++)
            colour[c] = sample_at(samples, depth, 3 * i + c);
        values[i] = ac_gray_of(colour);
    }
}

static void read_metadata(png_structp png, png_infop info, ac_image_metadata *metadata) {
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    png_uint_32 x;
    png_uint_32 y;
    int kind;
    if (png_get_iCCP(png, info, &name, &kind, &profile, &size))
        ac_buffer_append(&metadata->profile, profile, size);
    if (png_get_pHYs(png, info, &x, &y, &kind) && kind == PNG_RESOLUTION_METER)
        metadata->resolution = (ac_resolution){x / 100.0, y / 100.0, AC_PER_CENTIMETRE};
}

static bool decode(decoder *state, ac_image *image, size_t channels) {
    enum { DEFLATE_MAX_RATIO = 1032 };
    png_structp png = state->png;
    png_infop info = state->info;
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, state, on_read);
    png_read_info(png, info);
    size_t width = png_get_image_width(png, info);
    size_t height = png_get_image_height(png, info);
    if (png_get_rowbytes(png, info) * height / DEFLATE_MAX_RATIO > state->left)
        png_error(png, "its header claims more pixels than the file can hold");
    png_set_expand(png);

    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    size_t row_bytes = png_get_rowbytes(png, info);
    size_t depth = png_get_bit_depth(png, info) / 8;
    bool to_gray = channels == 1 && png_get_channels(png, info) == 3;
    if (!ac_image_allocate(image, width, height, to_gray ? 1 : png_get_channels(png, info),
                           state->error))
        return false;
    /* Only an interlaced image's rows are needed again. */
    size_t held_rows = passes > 1 ? height : 1;
    png_bytep samples = (png_bytep)ac_buffer_extend(&state->samples, row_bytes * held_rows);
    if (!samples)
        return ac_fail_memory(state->error);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < height; y++) {
            png_bytep row = samples + y % held_rows * row_bytes;
            png_read_row(png, row, NULL);
            if (pass == passes - 1)
                convert_row(row, depth, to_gray, ac_pixel(image, 0, y), width * image->channels);
        }
    }
    png_read_end(png, info);
    image->white = depth == 1 ? UINT8_MAX : UINT16_MAX;

    png_uint_32 exif_size = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, info, &exif_size, &exif);
    unsigned orientation = ac_exif_orientation(exif, exif_size);
    read_metadata(png, info, state->metadata);
    ac_turn_resolution(&state->metadata->resolution, orientation);
    bool has_alpha = image->channels % 2 == 0;
    return ac_buffer_check(&state->metadata->profile, state->error) &&
           ac_image_set_upright(image, orientation, state->error) &&
           (!has_alpha || ac_split_off_alpha(image, state->metadata, state->error));
}

bool ac_png_decode(ac_image *image, ac_image_metadata *metadata, const void *bytes, size_t size,
                   size_t channels, ac_error *error) {
    decoder state = {.bytes = bytes, .left = size, .metadata = metadata, .error = error};
    state.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    state.info = state.png ? png_create_info_struct(state.png) : NULL;
    bool ok = state.info ? decode(&state, image, channels) : ac_fail_memory(error);
    png_destroy_read_struct(&state.png, &state.info, NULL);
    ac_buffer_free(&state.samples);
    return ok;
}

static void on_write(png_structp png, png_bytep bytes, size_t size) {
    ac_buffer_append(png_get_io_ptr(png), bytes, size);
}

static void on_flush(png_structp png) {
    (void)png;
}

static void on_write_error(png_structp png, png_const_charp text) {
    ac_error_set(png_get_error_ptr(png), AC_BAD_DATA, "cannot make a PNG: %s", text);
    png_longjmp(png, 1);
}

static void pack_row(const ac_image *image, size_t y, png_bytep row) {
    const float *values = ac_pixel(image, 0, y);
    for (size_t i = 0; i < image->width * image->channels; i++) {
        float value = fminf(fmaxf(values[i], 0), 1);
        if (image->white > UINT8_MAX)
            png_save_uint_16(row + 2 * i, (unsigned)lrintf(UINT16_MAX * value));
        else
            row[i] = (png_byte)lrintf(UINT8_MAX * value);
    }
}

static void write_metadata(png_structp png, png_infop info, const ac_image_metadata *metadata,
                           size_t channels) {
    /* libpng would refuse the sRGB profile of many cameras for its known small error. */
    png_set_benign_errors(png, true);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    if (ac_has_profile_for(metadata, channels))
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                     (png_const_bytep)metadata->profile.data, (png_uint_32)metadata->profile.size);
    ac_resolution resolution = metadata->resolution;
    double units_in_metre = resolution.unit == AC_PER_INCH ? 1 / 0.0254 : 100;
    double x = round(resolution.x * units_in_metre);
    double y = round(resolution.y * units_in_metre);
    if (resolution.unit != AC_PER_NO_UNIT && fmin(x, y) >= 1 && fmax(x, y) <= PNG_UINT_31_MAX)
        png_set_pHYs(png, info, (png_uint_32)x, (png_uint_32)y, PNG_RESOLUTION_METER);
}

/* libpng's simplified writer would mark 16-bit samples as linear light, which they are not. */
static bool encode(png_structp png, png_infop info, const ac_image *image,
                   const ac_image_metadata *metadata, png_bytep row, ac_buffer *out) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, out, on_write, on_flush);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->white > UINT8_MAX ? 16 : 8,
                 image->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    write_metadata(png, info, metadata, image->channels);
    png_write_info(png, info);
    for (size_t y = 0; y < image->height; y++) {
        pack_row(image, y, row);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
    return true;
}

bool ac_png_encode_with(const ac_image *image, const ac_image_metadata *metadata, ac_buffer *out,
                        ac_error *error) {
    AC_SCRATCH arena = {0};
    png_bytep row = AC_NEW(&arena, png_byte, 2 * image->width * image->channels);
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_write_error, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool ok = row && info ? encode(png, info, image, metadata, row, out) : ac_fail_memory(error);
    png_destroy_write_struct(&png, &info);
    return ok && ac_buffer_check(out, error);
}

bool ac_png_encode(const ac_image *image, ac_buffer *out, ac_error *error) {
    return ac_png_encode_with(image, &(ac_image_metadata){0}, out, error);
}
