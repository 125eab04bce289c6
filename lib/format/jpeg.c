#include "format/jpeg.h"

#include "format/bytes.h"

#include <setjmp.h>
#include <stdio.h>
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
    ac_error *error;
} decoder;

static void on_error(j_common_ptr jpeg) {
    decoder *state = (decoder *)jpeg;
    char text[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, text);
    ac_error_set(state->error, AC_BAD_DATA, "corrupt or unsupported JPEG: %s", text);
    longjmp(state->escape, 1);
}

/* libjpeg only warns about damaged pixels and paints them gray, so warnings are errors, apart from
 * the oddities of cameras that leave the pixels whole. */
static void on_message(j_common_ptr jpeg, int level) {
    enum { MAX_PADDING = 8 };
    int code = jpeg->err->msg_code;
    bool in_header = ((j_decompress_ptr)jpeg)->input_scan_number == 0;
    bool harmless =
        code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
        (code == JWRN_EXTRANEOUS_DATA && (in_header || jpeg->err->msg_parm.i[0] <= MAX_PADDING));
    if (level < 0 && !harmless)
        on_error(jpeg);
}

/* Finds tag 0x0112 in the first directory of an Exif block; 0 if there is none. */
static unsigned exif_orientation(const unsigned char *block, size_t size) {
    enum { PREFIX = 6, TIFF_HEADER = 8, ENTRY = 12, ORIENTATION_TAG = 0x0112 };
    if (size < PREFIX + TIFF_HEADER || memcmp(block, "Exif\0", PREFIX) != 0)
        return 0;
    const unsigned char *tiff = block + PREFIX;
    size -= PREFIX;
    uint64_t (*number)(const void *, size_t) = tiff[0] == 'M' ? ac_big_endian : ac_little_endian;
    size_t directory = number(tiff + 4, 4);
    size_t entries = directory + 2 <= size ? number(tiff + directory, 2) : 0;
    for (size_t at = directory + 2; entries > 0 && at + ENTRY <= size; entries--, at += ENTRY)
        if (number(tiff + at, 2) == ORIENTATION_TAG)
            return (unsigned)number(tiff + at + 8, 2);
    return 0;
}

static void convert_row(const unsigned char *samples, bool is_cmyk, float *pixels, size_t count) {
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

static bool decode(decoder *state, ac_image *image, const void *bytes, size_t size,
                   size_t channels) {
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(jpeg, TRUE);
    unsigned orientation = 0;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && !orientation;
         marker = marker->next)
        orientation = exif_orientation(marker->data, marker->data_length);

    /* Huffman coding spends at least a bit on each 8 x 8 block. */
    if (!jpeg->arith_code && (size_t)jpeg->image_width * jpeg->image_height / 512 > size)
        return ac_fail(state->error, AC_BAD_DATA,
                       "corrupt JPEG: %zu bytes cannot hold %u x %u pixels", size,
                       jpeg->image_width, jpeg->image_height);
    bool is_cmyk = jpeg->num_components == 4;
    bool is_gray =
        jpeg->num_components == 1 || (channels == 1 && jpeg->jpeg_color_space == JCS_YCbCr);
    jpeg->out_color_space = is_cmyk ? JCS_CMYK : is_gray ? JCS_GRAYSCALE : JCS_RGB;
    if (!ac_image_allocate(image, jpeg->image_width, jpeg->image_height, is_gray ? 1 : 3,
                           state->error))
        return false;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1);
    size_t row_size = image->width * image->channels;
    for (size_t y = 0; y < image->height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        convert_row(row[0], is_cmyk, image->pixels + y * row_size, row_size);
    }
    jpeg_finish_decompress(jpeg);
    return ac_image_set_upright(image, orientation, state->error);
}

bool ac_jpeg_decode(ac_image *image, const void *bytes, size_t size, size_t channels,
                    ac_error *error) {
    decoder state = {.error = error};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.errors.error_exit = on_error;
    state.errors.emit_message = on_message;
    bool ok = decode(&state, image, bytes, size, channels);
    jpeg_destroy_decompress(&state.jpeg);
    return ok;
}
