#include "media/tiff.h"

#include "base/log.h"
#include "io/spool.h"
#include "media/tiff_description.h"
#include "media/tiff_pixels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TAG_METAMORPH_PLANES = 33629 };

struct ac_tiff {
    FILE *file;
    ac_tiff_handle handle;
    ac_tiff_contents contents;
    bool is_imagej;
    uint64_t *directories; /* the offset of each page's */
    size_t capacity;
    /* If not 0, only the first page has a directory, and the others' pixels follow at this
     * distance. ImageJ stores stacks of over 4 GB so, and MetaMorph all of them. */
    size_t page_distance;
};

bool ac_tiff_matches(const char *head, size_t size) {
    static const char signatures[][4] = {
        {'I', 'I', 42, 0}, {'M', 'M', 0, 42}, {'I', 'I', 43, 0}, {'M', 'M', 0, 43}};
    for (size_t i = 0; size >= 4 && i < AC_COUNT(signatures); i++)
        if (memcmp(head, signatures[i], 4) == 0)
            return true;
    return false;
}

/* The number of values in a tag that libtiff does not know, or 0 if it is absent or not of `type`.
 */
static size_t get_private_tag(TIFF *tiff, uint32_t tag, TIFFDataType type, void **values) {
    const TIFFField *field = TIFFFindField(tiff, tag, type);
    uint32_t count = 0;
    if (field && TIFFFieldPassCount(field) && TIFFFieldReadCount(field) == TIFF_VARIABLE2)
        TIFFGetField(tiff, tag, &count, values);
    return count;
}

static const char *description_of(TIFF *tiff) {
    const char *text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    return text;
}

static bool list_pages(ac_tiff *tiff, ac_error *error) {
    ac_tiff_handle *handle = &tiff->handle;
    size_t *pages = &tiff->contents.pages;
    for (;;) {
        uint32_t kind = 0;
        TIFFGetField(handle->tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (kind & FILETYPE_REDUCEDIMAGE) {
            tiff->contents.previews++;
        } else {
            if (!ac_tiff_check_page(handle, error))
                return *pages ? ac_fail_in(error, "page %zu", *pages + 1) : false;
            if (!AC_GROW(tiff->directories, tiff->capacity, *pages + 1, error))
                return false;
            tiff->directories[(*pages)++] = TIFFCurrentDirOffset(handle->tiff);
        }
        if (TIFFLastDirectory(handle->tiff))
            break;
        handle->complaint[0] = '\0';
        if (!TIFFReadDirectory(handle->tiff))
            return ac_fail_tiff(handle, error);
    }
    if (handle->is_cut)
        return ac_fail_tiff(handle, error);
    return *pages > 0 || ac_fail(error, AC_BAD_DATA,
                                 "the TIFF's pages are only previews, as in a camera's raw file; "
                                 "develop that first, for example with darktable");
}

/* The bytes of the page's pixels if they are uncompressed and in one piece, and otherwise 0. */
static size_t contiguous_bytes(TIFF *tiff) {
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    if (compression != COMPRESSION_NONE || TIFFIsTiled(tiff))
        return 0;
    size_t bytes = 0;
    for (uint32_t strip = 0; strip < TIFFNumberOfStrips(tiff); strip++) {
        if (TIFFGetStrileOffset(tiff, strip) != TIFFGetStrileOffset(tiff, 0) + bytes)
            return 0;
        bytes += TIFFGetStrileByteCount(tiff, strip);
    }
    return bytes;
}

/* A program that saves some pages of a stack often copies its description, which is then wrong. */
static bool settle_page_count(ac_tiff *tiff, size_t described, ac_error *error) {
    ac_tiff_handle *handle = &tiff->handle;
    if (!described || described == tiff->contents.pages)
        return true;
    size_t bytes = tiff->contents.pages == 1 ? contiguous_bytes(handle->tiff) : 0;
    size_t start = TIFFGetStrileOffset(handle->tiff, 0);
    /* More pixels follow only if the directory comes first, and the rest is more than padding. */
    enum { PADDING = 16 };
    if (!bytes || start < tiff->directories[0] || handle->size - start <= bytes + PADDING) {
        tiff->contents.described_pages = described;
        return true;
    }
    size_t held = (handle->size - start) / bytes;
    if (held < described)
        return ac_fail(error, AC_BAD_DATA, "the TIFF is cut short after page %zu of %zu", held,
                       described);
    tiff->contents.pages = described;
    tiff->page_distance = bytes;
    return true;
}

static bool read_description(ac_tiff *tiff, ac_error *error) {
    TIFF *first = tiff->handle.tiff;
    if (!TIFFSetSubDirectory(first, tiff->directories[0]))
        return ac_fail_tiff(&tiff->handle, error);
    uint32_t width = 1;
    uint32_t height = 1;
    uint16_t samples = 1;
    TIFFGetField(first, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(first, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(first, TIFFTAG_SAMPLESPERPIXEL, &samples);
    ac_tiff_description description =
        ac_parse_tiff_description(description_of(first), (size_t)width * height * samples);
    if (!description.pages)
        description.pages =
            get_private_tag(first, TAG_METAMORPH_PLANES, TIFF_RATIONAL, &(void *){NULL});
    if (!settle_page_count(tiff, description.pages, error))
        return false;
    ac_tiff_contents *contents = &tiff->contents;
    size_t cycle = ac_product(description.channels, description.channel_stride);
    bool fits = !contents->described_pages && contents->pages % cycle == 0;
    contents->channels = fits ? description.channels : 1;
    contents->channel_stride = fits ? description.channel_stride : 1;
    tiff->is_imagej = description.is_imagej;
    return true;
}

/* Takes the file over. */
static ac_tiff *open_file(FILE *file, ac_error *error) {
    ac_tiff *tiff = calloc(1, sizeof *tiff);
    if (!tiff) {
        fclose(file);
        ac_report_failed_allocation(error);
        return NULL;
    }
    tiff->file = file;
    /* "c" keeps libtiff from cutting large strips into small ones. */
    if (!ac_tiff_handle_open(&tiff->handle, file, "rc", error) || !list_pages(tiff, error) ||
        !read_description(tiff, error))
        ac_tiff_close(&tiff);
    return tiff;
}

static ac_tiff *open_if_found(FILE *file, ac_error *error) {
    if (!file)
        ac_error_set(error, AC_BAD_DATA, "cannot open: %s", strerror(errno));
    return file ? open_file(file, error) : NULL;
}

ac_tiff *ac_tiff_open(ac_input *input, const char *path, ac_error *error) {
    if (ac_input_remaining(input) != SIZE_MAX && strcmp(path, "-") != 0)
        return open_if_found(fopen(path, "rbe"), error);
    FILE *spool = ac_spool_of(input, error);
    if (spool && !ac_spool_rewind(spool, error))
        ac_spool_close(&spool);
    return spool ? open_file(spool, error) : NULL;
}

ac_tiff *ac_tiff_open_memory(const void *bytes, size_t size, ac_error *error) {
    return open_if_found(fmemopen((void *)bytes, size, "rb"), error);
}

void ac_tiff_close(ac_tiff **tiff) {
    if (!*tiff)
        return;
    ac_tiff_handle_close(&(*tiff)->handle);
    fclose((*tiff)->file);
    free((*tiff)->directories);
    free(*tiff);
    *tiff = NULL;
}

ac_tiff_contents ac_tiff_contents_of(const ac_tiff *tiff) {
    return tiff->contents;
}

void ac_tiff_warn_of_contents(const ac_tiff *tiff, const char *name) {
    const ac_tiff_contents *contents = &tiff->contents;
    if (contents->previews)
        ac_warn("%s: left out %zu of its pages, which are marked as previews of others", name,
                contents->previews);
    if (contents->described_pages)
        ac_warn("%s: its description claims %zu pages, but it has %zu, so the description is "
                "ignored",
                name, contents->described_pages, contents->pages);
}

static bool read_tags(TIFF *tiff, bool keeps_description, ac_image_metadata *metadata,
                      ac_error *error) {
    float x = 0;
    float y = 0;
    uint16_t unit = RESUNIT_INCH;
    uint32_t size = 0;
    void *bytes = NULL;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    metadata->resolution = (ac_resolution){x, y, unit};
    ac_turn_resolution(&metadata->resolution, metadata->tiff.orientation);
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &bytes))
        ac_buffer_append(&metadata->profile, bytes, size);

    ac_tiff_metadata *stored = &metadata->tiff;
    if (keeps_description) {
        ac_append_tiff_description(&stored->description, description_of(tiff));
        size_t count = get_private_tag(tiff, AC_TAG_IMAGEJ_SIZES, TIFF_LONG, &bytes);
        ac_buffer_append(&stored->imagej_sizes, bytes, count * sizeof(uint32_t));
        count = get_private_tag(tiff, AC_TAG_IMAGEJ_BLOCKS, TIFF_BYTE, &bytes);
        ac_buffer_append(&stored->imagej_blocks, bytes, count);
    }
    return ac_buffer_check(&metadata->profile, error) &&
           ac_buffer_check(&stored->description, error) &&
           ac_buffer_check(&stored->imagej_sizes, error) &&
           ac_buffer_check(&stored->imagej_blocks, error);
}

static bool decode_page(ac_tiff *tiff, size_t page, ac_image *image, ac_image_metadata *metadata,
                        ac_error *error) {
    ac_tiff_handle *handle = &tiff->handle;
    if (!TIFFSetSubDirectory(handle->tiff, tiff->directories[tiff->page_distance ? 0 : page]))
        return ac_fail_tiff(handle, error);
    handle->complaint[0] = '\0';
    handle->is_cut = handle->has_bad_pixels = false;
    handle->shift = page * tiff->page_distance;
    bool ok = ac_tiff_decode_page(handle, tiff->is_imagej, image, metadata, error);
    handle->shift = 0;
    if (!ok)
        return false;
    /* tifffile's description gives the stored shape, which a palette or CMYK no longer has. */
    uint16_t samples = 1;
    TIFFGetField(handle->tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    bool has_stale_shape = samples != image->channels + (metadata->opacity.width > 0) &&
                           *description_of(handle->tiff) == '{';
    bool is_borrowed = tiff->page_distance && page > 0;
    return read_tags(handle->tiff,
                     !has_stale_shape && !is_borrowed && !tiff->contents.described_pages, metadata,
                     error);
}

bool ac_tiff_read_page(ac_tiff *tiff, size_t page, ac_image *image, ac_image_metadata *metadata,
                       ac_error *error) {
    ac_image_metadata_free(metadata);
    if (decode_page(tiff, page, image, metadata, error))
        return true;
    return tiff->contents.pages > 1 ? ac_fail_in(error, "page %zu", page + 1) : false;
}
