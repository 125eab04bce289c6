#include "dataset/images.h"

#include "base/log.h"
#include "dataset/files.h"
#include "dataset/pages.h"
#include "format/foreign.h"
#include "media/audio.h"
#include "media/image_file.h"

#include <math.h>
#include <stdatomic.h>

#define AT(member) offsetof(ac_image_settings, member)
static const ac_field fields[] = {
    {"image.max_side", AC_COUNT_FIELD, AT(max_side), NULL, 1, 65536,
     .help = "Shrink larger images to this many pixels on their longer side"},
    {"image.skip_bad", AC_BOOLEAN_FIELD, AT(skip_bad), "false",
     .help = "Skip and count images that are corrupt or too small, with their labels"},
};
const ac_section ac_image_section = AC_SECTION(fields);

typedef struct {
    ac_reader base;
    ac_reader *inner;
    ac_record block;
    size_t row, count;
    bool skip_bad;
} array_images;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    array_images *reader = (array_images *)base;
    if (reader->row == reader->block.rows) {
        reader->row = 0;
        if (!ac_reader_next(reader->inner, &reader->block, error))
            return reader->inner->ended && ac_reader_end(base);
    }
    if (!ac_record_resize(record, 1, base->header.cols, error))
        return false;
    ac_record_get_row(&reader->block, reader->row, record->values);
    ac_buffer_printf(&record->key, "image-%zu", ++reader->count);
    const char *label = ac_record_label(&reader->block, reader->row++);
    return !label || ac_strings_add(&record->labels, label, error);
}

static void release(ac_reader *base) {
    array_images *reader = (array_images *)base;
    ac_reader_close(&reader->inner);
    ac_record_free(&reader->block);
}

bool ac_require_pictures(const ac_header *header, ac_error *error) {
    if (header->content != AC_ROWS || !header->shape.height)
        return ac_fail(error, AC_BAD_DATA,
                       "the input holds %s of %zu values, not images; give a folder, a list of "
                       "files, or an array of n x height x width",
                       header->content == AC_ROWS ? "rows" : ac_content_names[header->content],
                       header->cols);
    return header->shape.channels <= 4 || ac_fail(error, AC_BAD_DATA,
                                                  "the array's images have %zu channels; its axes "
                                                  "must be n x height x width x channels",
                                                  header->shape.channels);
}

ac_reader *ac_images_open(ac_reader *reader, ac_error *error) {
    if (!reader)
        return NULL;
    if (reader->header.content == AC_IMAGE_FILES)
        return ac_pages_open(reader, error);
    array_images *images = ac_require_pictures(&reader->header, error)
                               ? ac_reader_new(sizeof *images, next, release, error)
                               : NULL;
    if (!images)
        return ac_reader_if(false, reader);
    images->inner = reader;
    images->base.header = ac_header_copy(&reader->header);
    images->base.header.grouped = true;
    return &images->base;
}

static bool decode(const ac_header *header, const ac_record *record, size_t channels,
                   ac_image *image, ac_error *error) {
    AC_BUFFER storage = {0};
    if (header->content == AC_AUDIO_FILES) {
        const ac_buffer *file = ac_record_file(record, &storage, error);
        return file && ac_audio_decode(image, file->data, file->size, channels == 1, error);
    }
    if (header->content == AC_IMAGE_FILES && ac_is_page(record))
        return ac_image_of_page(record, channels, image, error);
    if (header->content == AC_IMAGE_FILES) {
        const ac_buffer *file = ac_record_file(record, &storage, error);
        if (!file || !ac_refuse_foreign_format(file->data, file->size, error) ||
            !ac_image_decode(image, file->data, file->size, channels, error))
            return false;
        static atomic_flag has_warned = ATOMIC_FLAG_INIT;
        if (image->lost_transparency && !atomic_flag_test_and_set(&has_warned))
            ac_warn("%s has transparent pixels, and in all such images their stored colours are "
                    "used; to lay them on white, run: mogrify -background white -flatten",
                    ac_input_name(ac_buffer_text(&record->key)));
        return true;
    }
    if (!ac_image_allocate(image, header->shape.width, header->shape.height, header->shape.channels,
                           error))
        return false;
    float white = header->white ? (float)header->white : 1;
    for (size_t i = 0; i < record->cols; i++)
        image->pixels[i] = record->values[i] / white;
    image->white = header->white;
    return channels == 0 || ac_image_set_channels(image, channels, error);
}

static bool next_pixels(ac_reader *base, ac_record *record, ac_error *error) {
    array_images *reader = (array_images *)base;
    const ac_record *file = &reader->block;
    ac_shape shape = base->header.shape;
    AC_IMAGE image = {0};
    while (record->rows < ac_min(ac_block_rows(base->header.cols), 64)) {
        if (!ac_reader_next(reader->inner, &reader->block, error))
            return reader->inner->ended && (record->rows > 0 || ac_reader_end(base));
        if (!decode(&reader->inner->header, file, shape.channels, &image, error) ||
            !ac_image_resize(&image, shape.width, shape.height, error)) {
            ac_error_prefix(error, "%s", file->key.data);
            if (!reader->skip_bad)
                return false;
            ac_warn("skipping %s", error->message);
            continue;
        }
        if (!ac_record_resize(record, record->rows + 1, base->header.cols, error) ||
            !ac_strings_add(&record->row_keys, file->key.data, error) ||
            !ac_strings_add_all(&record->labels, &file->labels, 0, error))
            return false;
        for (size_t i = 0; i < record->cols; i++)
            ac_row(ac_record_matrix(record), record->rows - 1)[i] =
                image.pixels[i] * (float)ac_max(base->header.white, 1);
    }
    return true;
}

ac_reader *ac_pixel_rows_open(ac_reader *files, ac_shape shape, size_t white, bool skip_bad,
                              ac_error *error) {
    files = ac_pages_open(files, error);
    if (!files)
        return NULL;
    bool usable =
        shape.channels == 1 || shape.channels == 3 ||
        ac_fail(error, AC_BAD_DATA, "image files have 1 or 3 channels, but the model takes %zu",
                shape.channels);
    array_images *reader =
        usable ? ac_reader_new(sizeof *reader, next_pixels, release, error) : NULL;
    if (!reader)
        return ac_reader_if(false, files);
    reader->inner = files;
    reader->skip_bad = skip_bad;
    reader->base.header = (ac_header){AC_ROWS, shape.height * shape.width * shape.channels, shape,
                                      .white = white, .expected = files->header.expected};
    return &reader->base;
}

bool ac_image_of_record(const ac_image_settings *settings, const ac_header *header,
                        const ac_record *record, size_t channels, ac_image *image,
                        ac_error *error) {
    if (!decode(header, record, channels, image, error))
        return false;
    double scale = settings->max_side && image->height > 1
                       ? (double)settings->max_side / (double)ac_max(image->width, image->height)
                       : 1;
    return scale >= 1 ||
           ac_image_resize(image, (size_t)fmax(1, round(scale * (double)image->width)),
                           (size_t)fmax(1, round(scale * (double)image->height)), error);
}
