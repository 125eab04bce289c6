#include "media/tiff_pixels.h"

#include <string.h>

enum { MAX_VALUES = 3 * AC_MAX_PIXELS };

/* A block is a strip or a tile. A planar page has separate blocks for each sample. */
typedef struct {
    uint32_t width, height, block_width, block_height;
    uint16_t bits, samples, sample_format, photometric, compression;
    bool is_tiled, is_planar;
    size_t blocks, block_bytes;
} page_form;

static uint16_t short_tag(TIFF *tiff, uint32_t tag, uint16_t usual) {
    TIFFGetField(tiff, tag, &usual);
    return usual;
}

static page_form form_of(TIFF *tiff) {
    page_form form = {
        .bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .samples = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .sample_format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT),
        .photometric = short_tag(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
        .compression = short_tag(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .is_tiled = TIFFIsTiled(tiff),
        .is_planar = short_tag(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
    };
    if (form.compression == COMPRESSION_JPEG && form.photometric == PHOTOMETRIC_YCBCR &&
        !form.is_planar && TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        form.photometric = PHOTOMETRIC_RGB;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &form.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &form.height);
    if (form.is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &form.block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &form.block_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &form.block_height);
        form.block_height = (uint32_t)ac_min(form.block_height, form.height);
        form.block_width = form.width;
    }
    form.blocks = form.is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    form.block_bytes = form.is_tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    return form;
}

/* Grey, RGB and palettes are read as they are stored. libtiff converts the rest, such as CMYK. */
static bool needs_conversion(const page_form *form) {
    return form->photometric > PHOTOMETRIC_PALETTE;
}

static bool is_unsigned(const page_form *form) {
    return form->sample_format == SAMPLEFORMAT_UINT || form->sample_format == SAMPLEFORMAT_VOID;
}

static bool has_known_samples(const page_form *form) {
    bool is_wide = form->bits == 16 || form->bits == 32 || form->bits == 64;
    if (form->photometric == PHOTOMETRIC_PALETTE)
        return is_unsigned(form) && form->bits <= 16 && form->samples <= 2;
    if (form->sample_format == SAMPLEFORMAT_IEEEFP)
        return is_wide;
    if (form->sample_format == SAMPLEFORMAT_INT)
        return is_wide || form->bits == 8;
    return is_unsigned(form) && (is_wide || form->bits < 16);
}

/* The most bytes of pixels that one stored byte can stand for. */
static size_t greatest_ratio(uint16_t compression) {
    switch (compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return 1032;
    case COMPRESSION_LZW:
        return 4096;
    default:
        return 1 << 20;
    }
}

static bool check_stored_size(ac_tiff_handle *handle, const page_form *form, ac_error *error) {
    size_t stored = 0;
    for (uint32_t block = 0; block < form->blocks; block++) {
        size_t offset = TIFFGetStrileOffset(handle->tiff, block);
        size_t size = TIFFGetStrileByteCount(handle->tiff, block);
        handle->is_cut |= offset > handle->size || size > handle->size - offset;
        if (handle->is_cut)
            return ac_fail_tiff(handle, error);
        stored += size;
    }
    size_t needed = form->is_tiled ? ac_product(form->blocks, form->block_bytes)
                                   : ac_product(TIFFVStripSize64(handle->tiff, form->height),
                                                form->is_planar ? form->samples : 1);
    stored = ac_min(stored, handle->size);
    return needed <= ac_product(stored, greatest_ratio(form->compression)) ||
           ac_fail(error, AC_BAD_DATA,
                   "the TIFF is cut short or corrupt: %zu bytes cannot hold %u x %u pixels", stored,
                   form->width, form->height);
}

bool ac_tiff_check_page(ac_tiff_handle *handle, ac_error *error) {
    page_form form = form_of(handle->tiff);
    size_t pixels = (size_t)form.width * form.height;
    size_t block_values = ac_product((size_t)form.block_width * form.block_height, form.samples);
    uint32_t depth = 1;
    char reason[1024];
    TIFFGetField(handle->tiff, TIFFTAG_IMAGEDEPTH, &depth);
    if (pixels > AC_MAX_PIXELS || form.samples > AC_MAX_CHANNELS ||
        ac_max(pixels * form.samples, block_values) > MAX_VALUES)
        return ac_fail(error, AC_BAD_DATA,
                       "an image of %u x %u with %u channels is too large; the limits are %d "
                       "pixels, %d channels and %d values",
                       form.width, form.height, form.samples, AC_MAX_PIXELS, AC_MAX_CHANNELS,
                       MAX_VALUES);
    if (!pixels || !block_values || !form.block_bytes ||
        (form.photometric == PHOTOMETRIC_RGB && form.samples < 3))
        return ac_fail(error, AC_BAD_DATA, "corrupt TIFF: its sizes do not agree");
    if (!TIFFIsCODECConfigured(form.compression))
        return ac_fail(error, AC_BAD_DATA,
                       "libtiff cannot decode this TIFF's compression, number %u; save it with "
                       "Deflate or LZW",
                       form.compression);
    if (depth > 1)
        return ac_fail(error, AC_BAD_DATA,
                       "the TIFF holds a volume in one page; save it with a page for each slice");
    if (needs_conversion(&form) && !TIFFRGBAImageOK(handle->tiff, reason))
        return ac_fail(error, AC_BAD_DATA, "unsupported TIFF: %s", reason);
    if (!needs_conversion(&form) && !has_known_samples(&form))
        return ac_fail(error, AC_BAD_DATA,
                       "unsupported TIFF: its samples have %u bits and sample format %u; save "
                       "them as integers or floats of 8, 16 or 32 bits",
                       form.bits, form.sample_format);
    return check_stored_size(handle, &form, error);
}

/* Packed samples count as the next whole size. libtiff gives samples in the machine's order. */
static ac_element element_of(const page_form *form) {
    ac_element_kind kind = form->sample_format == SAMPLEFORMAT_INT ? AC_SIGNED : AC_FLOAT;
    return (ac_element){is_unsigned(form) ? AC_UNSIGNED : kind, (form->bits + 7) / 8, false};
}

static void unpack_row(const page_form *form, const unsigned char *bytes, size_t count,
                       float *values) {
    if (form->bits % 8 == 0) {
        ac_elements_to_float(element_of(form), bytes, count, values);
        return;
    }
    for (size_t i = 0, bit = 0; i < count; i++) {
        unsigned value = 0;
        for (size_t end = bit + form->bits; bit < end; bit++)
            value = value << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
        values[i] = (float)value;
    }
}

/* Fills the image with the stored numbers. */
static bool read_blocks(ac_tiff_handle *handle, const page_form *form, ac_image *image,
                        ac_error *error) {
    size_t planes = form->is_planar ? form->samples : 1;
    size_t samples = form->samples / planes;
    size_t row_bytes = (form->block_width * samples * form->bits + 7) / 8;
    size_t across = ac_round_up(form->width, form->block_width) / form->block_width;
    size_t down = ac_round_up(form->height, form->block_height) / form->block_height;
    AC_BUFFER storage = {0};
    AC_SCRATCH arena = {0};
    unsigned char *bytes =
        (unsigned char *)ac_buffer_extend(&storage, row_bytes * form->block_height);
    float *values = AC_NEW(&arena, float, form->width *samples);
    if (!bytes || !values)
        return ac_fail_memory(error);
    for (size_t block = 0; block < planes * down * across; block++) {
        size_t left = block % across * form->block_width;
        size_t top = block / across % down * form->block_height;
        size_t columns = ac_min(form->block_width, form->width - left);
        size_t rows = ac_min(form->block_height, form->height - top);
        tmsize_t size = (tmsize_t)(row_bytes * (form->is_tiled ? form->block_height : rows));
        if ((form->is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                handle->tiff, (uint32_t)block, bytes, size) != size)
            return ac_fail_tiff(handle, error);
        for (size_t y = 0; y < rows; y++) {
            float *target = ac_pixel(image, left, top + y) + block / across / down;
            unpack_row(form, bytes + y * row_bytes, columns * samples, values);
            for (size_t i = 0; i < columns * samples; i++)
                target[i * planes] = values[i];
        }
    }
    return true;
}

static bool read_converted(ac_tiff_handle *handle, const page_form *form, unsigned orientation,
                           ac_image *image, ac_error *error) {
    size_t pixels = (size_t)form->width * form->height;
    AC_SCRATCH arena = {0};
    uint32_t *raster = AC_NEW(&arena, uint32_t, pixels);
    if (!ac_arena_check(&arena, error) ||
        !ac_image_allocate(image, form->width, form->height, 3, error))
        return false;
    /* Asked for the page's own orientation, libtiff leaves the rows as they are stored. */
    if (!TIFFReadRGBAImageOriented(handle->tiff, form->width, form->height, raster,
                                   (int)orientation, true))
        return ac_fail_tiff(handle, error);
    for (size_t i = 0; i < 3 * pixels; i++)
        image->pixels[i] = (float)(raster[i / 3] >> 8 * (i % 3) & UINT8_MAX) / UINT8_MAX;
    image->white = UINT8_MAX;
    return true;
}

static bool read_palette(TIFF *tiff, size_t entries, ac_buffer *palette, ac_error *error) {
    uint16_t *tables[3];
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]))
        return ac_fail(error, AC_BAD_DATA, "corrupt TIFF: its palette is missing");
    for (size_t c = 0; c < 3; c++)
        ac_buffer_append(palette, tables[c], entries * sizeof *tables[c]);
    return ac_buffer_check(palette, error);
}

/* Replaces indices by 8-bit colours, or by greys if the palette has nothing else. */
static bool apply_palette(const ac_buffer *palette, ac_image *image, ac_error *error) {
    const uint16_t *table = (const uint16_t *)palette->data;
    size_t entries = palette->size / (3 * sizeof *table);
    unsigned shift = 0; /* some programs store 8-bit entries, against the standard */
    for (size_t i = 0; i < 3 * entries; i++)
        shift = table[i] > UINT8_MAX ? 8 : shift;
    bool is_grey = memcmp(table, table + entries, 2 * entries * sizeof *table) == 0;
    if (!ac_image_set_channels(image, is_grey ? 1 : 3, error))
        return false;
    for (size_t i = 0; i < ac_image_values(image); i++) {
        size_t entry = i % image->channels * entries + (size_t)image->pixels[i];
        image->pixels[i] = (float)(table[entry] >> shift) / UINT8_MAX;
    }
    image->white = UINT8_MAX;
    return true;
}

static void divide(ac_image *image, float divisor) {
    for (size_t i = 0; i < ac_image_values(image); i++)
        image->pixels[i] /= divisor;
}

/* The value of EXTRASAMPLE_* for a lone sample after the colours. */
static uint16_t extra_sample(TIFF *tiff, const page_form *form) {
    uint16_t count = 0;
    uint16_t *kinds;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    bool has_one = count == 1 && form->samples == (form->photometric == PHOTOMETRIC_RGB ? 4 : 2);
    return has_one ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

static bool read_stored(ac_tiff_handle *handle, const page_form *form, bool is_imagej,
                        ac_image *image, ac_image_metadata *metadata, ac_error *error) {
    ac_tiff_metadata *stored = &metadata->tiff;
    bool has_palette = form->photometric == PHOTOMETRIC_PALETTE;
    uint16_t extra = extra_sample(handle->tiff, form);
    if (!ac_image_allocate(image, form->width, form->height, form->samples, error) ||
        !read_blocks(handle, form, image, error))
        return false;
    if ((extra || (has_palette && form->samples == 2)) &&
        !ac_split_off_alpha(image, metadata, error))
        return false;
    if (has_palette && !read_palette(handle->tiff, 1U << form->bits, &stored->palette, error))
        return false;
    stored->is_premultiplied = extra == EXTRASAMPLE_ASSOCALPHA;
    stored->is_planar = form->is_planar;
    stored->photometric = form->photometric;
    metadata->element = element_of(form);
    image->white = ac_white_of(metadata->element);
    /* Fewer than 8 bits are stretched to 8, as in PNG. Those of 9 to 15 bits keep their values. */
    float top = (float)(form->bits < 8 ? (1U << form->bits) - 1 : ac_max(image->white, 1));
    divide(&metadata->opacity, top);
    if (has_palette && !(is_imagej && form->bits == 8)) {
        bool ok = apply_palette(&stored->palette, image, error);
        ac_buffer_free(&stored->palette);
        stored->photometric = image->channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
        metadata->element.size = 1;
        return ok;
    }
    divide(image, top);
    stored->is_inverted = form->photometric == PHOTOMETRIC_MINISWHITE && image->white && !is_imagej;
    for (size_t i = 0; stored->is_inverted && i < ac_image_values(image); i++)
        image->pixels[i] = 1 - image->pixels[i];
    return true;
}

bool ac_tiff_decode_page(ac_tiff_handle *handle, bool is_imagej, ac_image *image,
                         ac_image_metadata *metadata, ac_error *error) {
    if (!ac_tiff_check_page(handle, error))
        return false;
    page_form form = form_of(handle->tiff);
    unsigned orientation = short_tag(handle->tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    metadata->tiff = (ac_tiff_metadata){true, TIFFIsBigEndian(handle->tiff),
                                        .photometric = PHOTOMETRIC_RGB, .orientation = orientation};
    bool ok = needs_conversion(&form)
                  ? read_converted(handle, &form, orientation, image, error)
                  : read_stored(handle, &form, is_imagej, image, metadata, error);
    if (ok && handle->has_bad_pixels)
        return ac_fail_tiff(handle, error);
    return ok && ac_image_set_upright(image, orientation, error) &&
           (!metadata->opacity.width ||
            ac_image_set_upright(&metadata->opacity, orientation, error));
}
