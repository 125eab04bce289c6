#include "media/jpeg.h"

#include "linalg/cpu.h"
#include "media/exif.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

bool ac_jpeg_matches(const char *head, size_t size) {
    return size >= 3 && memcmp(head, "\xFF\xD8\xFF", 3) == 0;
}

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    const unsigned char *bytes;
    size_t size;
    ac_image_metadata *metadata;
    ac_error *error;
} decoder;

static void on_error(j_common_ptr jpeg) {
    decoder *state = (decoder *)jpeg;
    char text[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, text);
    ac_error_set(state->error, AC_BAD_DATA, "corrupt or unsupported JPEG: %s", text);
    longjmp(state->escape, 1);
}

/* Whether the bytes that libjpeg skipped before a marker are a camera's padding, which is short or
 * repeats one byte. Anything else is pixel data that was left undecoded because of damage. */
static bool is_padding(const decoder *state, size_t count) {
    enum { FEW = 8 };
    if (count <= FEW)
        return true;
    /* libjpeg's position, and its count, may be off by the bytes that it had read ahead. */
    size_t end = (size_t)(state->jpeg.src->next_input_byte - state->bytes);
    if (end > state->size || count > end)
        return false;
    const unsigned char *run = state->bytes + end - count + FEW;
    return memcmp(run, run + 1, count - FEW - 1) == 0;
}

/* libjpeg only warns about damaged pixels and paints them gray, so warnings are errors, apart from
 * the oddities of cameras that leave the pixels whole. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    bool in_header = ((j_decompress_ptr)jpeg)->input_scan_number == 0;
    bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                    code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC ||
                    (code == JWRN_EXTRANEOUS_DATA &&
                     (in_header || is_padding((decoder *)jpeg, (size_t)jpeg->err->msg_parm.i[0])));
    if (level < 0 && !harmless)
        on_error(jpeg);
}

/* 0 unless the block is an Exif one with an orientation. */
static unsigned exif_orientation(const unsigned char *block, size_t size) {
    enum { PREFIX = 6 };
    bool is_exif = size >= PREFIX && memcmp(block, "Exif\0", PREFIX) == 0;
    return is_exif ? ac_exif_orientation(block + PREFIX, size - PREFIX) : 0;
}

AC_INLINE void convert_row_body(const unsigned char *samples, bool is_cmyk, float *pixels,
                                size_t count) {
    if (!is_cmyk) {
        for (size_t i = 0; i < count; i++)
            pixels[i] = (float)samples[i] / 255;
        return;
    }
    /* CMYK files store the inks inverted, as Photoshop began. */
    for (size_t i = 0; i < count; i += 3, samples += 4)
        for (size_t ink = 0; ink < 3; ink++)
            pixels[i + ink] = (float)(samples[ink] * samples[3]) / (255 * 255);
}

AC_VECTORIZED(convert_row,
              (const unsigned char *samples, bool is_cmyk, float *pixels, size_t count),
              (samples, is_cmyk, pixels, count))

static void read_metadata(j_decompress_ptr jpeg, unsigned orientation,
                          ac_image_metadata *metadata) {
    JOCTET *profile;
    unsigned size;
    if (jpeg_read_icc_profile(jpeg, &profile, &size)) {
        ac_buffer_append(&metadata->profile, profile, size);
        free(profile);
    }
    if (jpeg->density_unit == 1 || jpeg->density_unit == 2)
        metadata->resolution =
            (ac_resolution){jpeg->X_density, jpeg->Y_density,
                            jpeg->density_unit == 1 ? AC_PER_INCH : AC_PER_CENTIMETRE};
    ac_turn_resolution(&metadata->resolution, orientation);
}

static bool decode(decoder *state, ac_image *image, const void *bytes, size_t size,
                   size_t channels) {
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    unsigned orientation = 0;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && !orientation;
         marker = marker->next)
        orientation = exif_orientation(marker->data, marker->data_length);
    read_metadata(jpeg, orientation, state->metadata);

    /* Huffman coding spends at least a bit on each 8 x 8 block. */
    if (!jpeg->arith_code && (size_t)jpeg->image_width * jpeg->image_height / 512 > size)
        return ac_fail(state->error, AC_BAD_DATA,
                       "corrupt JPEG: %zu bytes cannot hold %u x %u pixels", size,
                       jpeg->image_width, jpeg->image_height);
    bool is_cmyk = jpeg->num_components == 4;
    bool is_gray =
        jpeg->num_components == 1 || (channels == 1 && jpeg->jpeg_color_space == JCS_YCbCr);
    if (is_cmyk)
        jpeg->out_color_space = JCS_CMYK;
    else
        jpeg->out_color_space = is_gray ? JCS_GRAYSCALE : JCS_RGB;
    if (!ac_image_allocate_upright(image, jpeg->image_width, jpeg->image_height, is_gray ? 1 : 3,
                                   orientation, state->error))
        return false;
    image->white = UINT8_MAX;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1);
    size_t row_size = jpeg->output_width * image->channels;
    float *values =
        jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, row_size * sizeof *values);
    for (size_t y = 0; y < jpeg->output_height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        convert_row(row[0], is_cmyk, values, row_size);
        ac_image_place_row(image, orientation, y, values);
    }
    jpeg_finish_decompress(jpeg);
    return true;
}

bool ac_jpeg_decode(ac_image *image, ac_image_metadata *metadata, const void *bytes, size_t size,
                    size_t channels, ac_error *error) {
    decoder state = {.bytes = bytes, .size = size, .metadata = metadata, .error = error};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = on_error;
    state.errors.emit_message = on_message;
    bool ok = decode(&state, image, bytes, size, channels);
    jpeg_destroy_decompress(&state.jpeg);
    return ok && ac_buffer_check(&metadata->profile, error);
}
