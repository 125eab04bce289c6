#include "dataset/signals.h"

#include "dataset/images.h"
#include "dataset/stack_array.h"

/* Gives a record of one row for each page. */
typedef struct {
    ac_reader base;
    ac_stack_array array;
    size_t next_page;
} array_reader;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    array_reader *reader = (array_reader *)base;
    size_t pages = reader->array.axes.pages;
    if (reader->next_page == pages)
        return ac_reader_end(base);
    if (!ac_record_resize(record, 1, base->header.cols, error) ||
        !ac_stack_array_get(&reader->array, reader->next_page++, record->values, error))
        return false;
    if (reader->next_page == pages)
        ac_stack_array_free(&reader->array);
    if (pages == 1)
        ac_buffer_printf(&record->key, "array");
    else
        ac_buffer_printf(&record->key, "image-%zu", reader->next_page);
    return true;
}

static void release(ac_reader *base) {
    ac_stack_array_free(&((array_reader *)base)->array);
}

static bool start(array_reader *reader, ac_reader *rows, const char *letters, ac_error *error) {
    if (!ac_stack_array_load(&reader->array, rows, "the input", letters, error))
        return false;
    const ac_axes *axes = &reader->array.axes;
    reader->base.header = (ac_header){AC_ROWS,
                                      ac_axes_page_values(axes),
                                      {axes->height, axes->width, axes->channels},
                                      .white = ac_white_of(rows->header.element),
                                      .grouped = true,
                                      .expected = axes->pages};
    return ac_check_cols(reader->base.header.cols, error);
}

static ac_reader *open_array(ac_reader *rows, const char *letters, ac_error *error) {
    AC_READER *taken = rows;
    array_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    return reader ? ac_reader_if(start(reader, taken, letters, error), &reader->base) : NULL;
}

ac_reader *ac_signals_open(ac_reader *reader, ac_error *error) {
    if (!reader || reader->header.content == AC_AUDIO_FILES)
        return reader;
    const ac_header *header = &reader->header;
    if (header->content == AC_ROWS && !header->shape.height && !header->grouped)
        return open_array(reader, NULL, error);
    return ac_images_open(reader, error);
}

ac_reader *ac_signals_with_channels_open(ac_reader *reader, ac_error *error) {
    if (reader && reader->header.rank == 3 && reader->header.axes[2] <= AC_MOST_COLOUR_CHANNELS)
        return open_array(reader, NULL, error);
    return ac_signals_open(reader, error);
}

ac_reader *ac_signals_with_axes_open(ac_reader *reader, const char *letters, ac_error *error) {
    if (reader && letters && reader->header.content == AC_ROWS)
        return open_array(reader, letters, error);
    return ac_signals_with_channels_open(reader, error);
}
