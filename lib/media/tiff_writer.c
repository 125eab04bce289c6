#include "media/tiff_writer.h"

#include "io/spool.h"
#include "media/tiff_handle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STRIP_BYTES = 1 << 18 };

/* Deflate can grow noise slightly, and the directories need room too. */
#define MOST_CLASSIC_BYTES 4.0e9

struct ac_tiff_writer {
    FILE *spool;
    ac_tiff_handle handle;
};

ac_element ac_tiff_element_for(const ac_image *image, const ac_image_metadata *metadata) {
    ac_element stored = metadata->element;
    if (image->white)
        return (ac_element){AC_UNSIGNED, image->white > UINT8_MAX ? 2 : 1, false};
    bool is_integer = stored.kind == AC_SIGNED || stored.kind == AC_UNSIGNED;
    if (metadata->tiff.is_known || (is_integer && stored.size <= 4))
        return (ac_element){stored.kind, stored.size, false};
    return (ac_element){AC_FLOAT, sizeof(float), false};
}

double ac_nearest_sample(ac_element type, double value) {
    enum { LARGEST_HALF = 65504 };
    if (type.kind == AC_FLOAT && type.size == 2)
        return ac_element_round(type, (float)fmin(fmax(value, -LARGEST_HALF), LARGEST_HALF));
    if (type.kind == AC_FLOAT)
        return value;
    double end = ldexp(1, 8 * (int)type.size - (type.kind == AC_SIGNED));
    return rint(fmin(fmax(value, type.kind == AC_SIGNED ? -end : 0), floor(nextafter(end, 0))));
}

static void store_sample(ac_element type, double value, unsigned char *bytes) {
    value = ac_nearest_sample(type, value);
    if (type.kind == AC_FLOAT) {
        ac_element_store(type, (float)value, bytes);
        return;
    }
    uint64_t bits = type.kind == AC_SIGNED ? (uint64_t)(int64_t)value : (uint64_t)value;
    memcpy(bytes, &bits, type.size);
}

static size_t samples_of(const ac_image *image, const ac_image_metadata *metadata) {
    return image->channels + (metadata->opacity.width > 0);
}

static bool fail_writing(const ac_tiff_writer *writer, ac_error *error) {
    if (ferror(writer->spool))
        return ac_fail_spool(error);
    return ac_fail(error, AC_BAD_DATA, "cannot make a TIFF: %s", writer->handle.complaint);
}

ac_tiff_writer *ac_tiff_writer_open(size_t pages, const ac_image *first,
                                    const ac_image_metadata *metadata, ac_error *error) {
    ac_tiff_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    double bytes =
        (double)pages * (double)(first->width * first->height) *
        (double)(samples_of(first, metadata) * ac_tiff_element_for(first, metadata).size);
    /* ImageJ's private tags are in the byte order of their file, so that order is kept. */
    char mode[] = {'w', metadata->tiff.is_big_endian ? 'b' : 'l',
                   bytes > MOST_CLASSIC_BYTES ? '8' : '\0', '\0'};
    writer->spool = ac_spool_open(error);
    if (!writer->spool || !ac_tiff_handle_open(&writer->handle, writer->spool, mode, error))
        ac_tiff_writer_close(&writer);
    return writer;
}

static void set_colours(TIFF *tiff, const ac_image *image, const ac_image_metadata *metadata) {
    const ac_tiff_metadata *stored = &metadata->tiff;
    unsigned photometric = image->channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    if (stored->is_known)
        photometric = stored->photometric;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric);
    if (stored->palette.size) {
        const uint16_t *reds = (const uint16_t *)stored->palette.data;
        size_t entries = stored->palette.size / (3 * sizeof *reds);
        TIFFSetField(tiff, TIFFTAG_COLORMAP, reds, reds + entries, reds + 2 * entries);
    }
    uint16_t extras[AC_MAX_CHANNELS + 1] = {EXTRASAMPLE_UNSPECIFIED};
    size_t count = samples_of(image, metadata) - (photometric == PHOTOMETRIC_RGB ? 3 : 1);
    if (metadata->opacity.width)
        extras[count - 1] =
            stored->is_premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
    if (count)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, (int)count, extras);
    if (ac_has_profile_for(metadata, image->channels))
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)metadata->profile.size,
                     metadata->profile.data);
}

static void set_description(TIFF *tiff, const ac_image_metadata *metadata) {
    static const TIFFFieldInfo imagej_tags[] = {
        {AC_TAG_IMAGEJ_SIZES, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_LONG, FIELD_CUSTOM, true, true,
         "IJMetadataByteCounts"},
        {AC_TAG_IMAGEJ_BLOCKS, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_BYTE, FIELD_CUSTOM, true, true,
         "IJMetadata"},
    };
    const ac_tiff_metadata *stored = &metadata->tiff;
    ac_resolution resolution = metadata->resolution;
    ac_turn_resolution(&resolution, stored->orientation);
    if (resolution.x > 0 && resolution.y > 0) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, resolution.x);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, resolution.y);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, resolution.unit);
    }
    if (stored->orientation > ORIENTATION_TOPLEFT)
        TIFFSetField(tiff, TIFFTAG_ORIENTATION, stored->orientation);
    if (stored->description.size)
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, stored->description.data);
    if (!stored->imagej_sizes.size || !stored->imagej_blocks.size)
        return;
    TIFFMergeFieldInfo(tiff, imagej_tags, AC_COUNT(imagej_tags));
    TIFFSetField(tiff, AC_TAG_IMAGEJ_SIZES,
                 (uint32_t)(stored->imagej_sizes.size / sizeof(uint32_t)),
                 stored->imagej_sizes.data);
    TIFFSetField(tiff, AC_TAG_IMAGEJ_BLOCKS, (uint32_t)stored->imagej_blocks.size,
                 stored->imagej_blocks.data);
}

static void set_layout(TIFF *tiff, const ac_image *image, const ac_image_metadata *metadata,
                       size_t strip_rows) {
    ac_element type = ac_tiff_element_for(image, metadata);
    int integer_format = type.kind == AC_SIGNED ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)image->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)image->height);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, (int)(8 * type.size));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)samples_of(image, metadata));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 type.kind == AC_FLOAT ? SAMPLEFORMAT_IEEEFP : integer_format);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 metadata->tiff.is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
}

/* The number to store for one sample of a pixel; the sample after the channels is alpha. */
static double sample_at(const ac_image *image, const ac_image_metadata *metadata, size_t pixel,
                        size_t sample) {
    double white = image->white > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
    bool is_alpha = sample == image->channels;
    double value = is_alpha ? metadata->opacity.pixels[pixel]
                            : image->pixels[pixel * image->channels + sample];
    if (metadata->tiff.is_inverted && !is_alpha)
        value = 1 - value;
    return image->white ? value * white : value;
}

static bool turn_as_stored(ac_image *image, ac_image_metadata *metadata, ac_error *error) {
    /* The two quarter turns undo each other, and every other orientation undoes itself. */
    unsigned undo = metadata->tiff.orientation;
    if (undo == ORIENTATION_RIGHTTOP || undo == ORIENTATION_LEFTBOT)
        undo = ORIENTATION_RIGHTTOP + ORIENTATION_LEFTBOT - undo;
    return ac_image_set_upright(image, undo, error) &&
           (!metadata->opacity.width || ac_image_set_upright(&metadata->opacity, undo, error));
}

bool ac_tiff_writer_put(ac_tiff_writer *writer, ac_image *image, ac_image_metadata *metadata,
                        ac_error *error) {
    if (!turn_as_stored(image, metadata, error))
        return false;
    TIFF *tiff = writer->handle.tiff;
    ac_element type = ac_tiff_element_for(image, metadata);
    size_t planes = metadata->tiff.is_planar ? samples_of(image, metadata) : 1;
    size_t samples = samples_of(image, metadata) / planes;
    size_t row_bytes = image->width * samples * type.size;
    size_t strip_rows = ac_min(ac_max(STRIP_BYTES / row_bytes, 1), image->height);
    AC_SCRATCH arena = {0};
    unsigned char *bytes = AC_NEW(&arena, unsigned char, strip_rows *row_bytes);
    if (!ac_arena_check(&arena, error))
        return false;
    set_layout(tiff, image, metadata, strip_rows);
    set_colours(tiff, image, metadata);
    set_description(tiff, metadata);
    uint32_t strip = 0;
    for (size_t plane = 0; plane < planes; plane++) {
        for (size_t top = 0; top < image->height; top += strip_rows) {
            size_t count = ac_min(strip_rows, image->height - top) * image->width * samples;
            for (size_t i = 0; i < count; i++)
                store_sample(type,
                             sample_at(image, metadata, top * image->width + i / samples,
                                       plane + i % samples),
                             bytes + i * type.size);
            if (TIFFWriteEncodedStrip(tiff, strip++, bytes, (tmsize_t)(count * type.size)) < 0)
                return fail_writing(writer, error);
        }
    }
    return TIFFWriteDirectory(tiff) || fail_writing(writer, error);
}

bool ac_tiff_writer_finish(ac_tiff_writer *writer, ac_output *output, ac_error *error) {
    ac_tiff_handle_close(&writer->handle);
    return ac_output_write_spool(output, writer->spool, error);
}

void ac_tiff_writer_close(ac_tiff_writer **writer) {
    if (!*writer)
        return;
    ac_tiff_handle_close(&(*writer)->handle);
    ac_spool_close(&(*writer)->spool);
    free(*writer);
    *writer = NULL;
}
