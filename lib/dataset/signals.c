#include "dataset/signals.h"

#include "dataset/images.h"

typedef struct {
    ac_reader base;
    ac_record whole; /* a single row */
} whole_array;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    (void)error;
    ac_record *whole = &((whole_array *)base)->whole;
    if (whole->rows == 0)
        return ac_reader_end(base);
    ac_record emptied = *record;
    *record = *whole;
    *whole = emptied;
    return true;
}

static void release(ac_reader *base) {
    ac_record_free(&((whole_array *)base)->whole);
}

static bool append_rows(void *context, const ac_record *record, ac_error *error) {
    for (size_t row = 0; row < record->rows; row++) {
        ac_record *whole = context;
        if (!ac_record_resize(whole, whole->rows + 1, record->cols, error))
            return false;
        ac_record_get_row(record, row, ac_row(ac_record_matrix(whole), whole->rows - 1));
    }
    return true;
}

static bool gather(whole_array *array, ac_reader *rows, ac_error *error) {
    ac_record *whole = &array->whole;
    if (!ac_reader_drain(rows, (ac_sink){append_rows, whole}, error))
        return false;
    const ac_header *header = &rows->header;
    size_t channels = header->rank == 3 ? header->axes[2] : 1;
    if (header->rank > 3 || channels > AC_MAX_CHANNELS)
        return ac_fail(error, AC_BAD_DATA,
                       "the array is not one signal; its axes must be samples, height x width, or "
                       "height x width x at most %d channels",
                       AC_MAX_CHANNELS);
    ac_shape shape = {whole->rows, whole->cols / channels, channels};
    if (shape.width == 1)
        shape = (ac_shape){1, whole->rows, channels};
    whole->rows = 1;
    whole->cols = ac_shape_values(shape);
    ac_buffer_printf(&whole->key, "array");
    array->base.header =
        (ac_header){AC_ROWS,         whole->cols,  shape, .white = ac_white_of(header->element),
                    .grouped = true, .expected = 1};
    return ac_check_cols(whole->cols, error);
}

static ac_reader *open_whole_array(ac_reader *rows, ac_error *error) {
    AC_READER *taken = rows;
    whole_array *array = ac_reader_new(sizeof *array, next, release, error);
    return array ? ac_reader_if(gather(array, taken, error), &array->base) : NULL;
}

ac_reader *ac_signals_open(ac_reader *reader, ac_error *error) {
    if (!reader || reader->header.content == AC_AUDIO_FILES)
        return reader;
    const ac_header *header = &reader->header;
    if (header->content == AC_ROWS && !header->shape.height && !header->grouped)
        return open_whole_array(reader, error);
    return ac_images_open(reader, error);
}

ac_reader *ac_signals_with_channels_open(ac_reader *reader, ac_error *error) {
    enum { MOST_COLOUR_CHANNELS = 4 };
    if (reader && reader->header.rank == 3 && reader->header.axes[2] <= MOST_COLOUR_CHANNELS)
        return open_whole_array(reader, error);
    return ac_signals_open(reader, error);
}

bool ac_signal_load(const ac_source *source, ac_image *signal, ac_error *error) {
    ac_source with_gaps = *source;
    with_gaps.allows_nan = true;
    ac_reader *opened = ac_source_open(&with_gaps, error);
    if (!opened)
        return false;
    bool is_array = opened->header.content == AC_ROWS;
    AC_READER *reader = is_array ? open_whole_array(opened, error) : ac_signals_open(opened, error);
    AC_RECORD record = {0};
    if (!reader || !ac_reader_next(reader, &record, error))
        return false;
    if (!ac_image_of_record(&(ac_image_settings){0}, &reader->header, &record, 0, signal, error))
        return ac_fail_in(error, "%s", ac_source_name(source));
    if (ac_reader_next(reader, &record, error))
        return ac_fail(error, AC_BAD_USAGE, "%s holds several signals; give one at a time",
                       ac_source_name(source));
    return reader->ended;
}
