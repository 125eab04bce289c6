#include "format/labels.h"
#include "format/npy.h"
#include "format/npz.h"
#include "io/spool.h"
#include "io/zip.h"
#include "record/writer.h"

enum { INDPTR, INDICES, DATA, SHAPE, FORMAT, LABELS, ARRAYS };

typedef struct {
    ac_zip_entry arrays[ARRAYS];
    int64_t entries;
    ac_strings labels;
} npz_writer;

/* Puts an array's header at the start of its spool. All our headers have one size. */
static bool write_header(const ac_zip_entry *array, const char *type, size_t rank, size_t length,
                         ac_error *error) {
    AC_BUFFER header = {0};
    ac_npy_append_header(&header, type, rank, &length);
    return ac_buffer_check(&header, error) && ac_spool_rewind(array->content, error) &&
           ac_spool_write(array->content, header.data, header.size, error);
}

static bool start(ac_writer *writer, ac_error *error) {
    static const char *const names[] = {"indptr.npy", "indices.npy", "data.npy",
                                        "shape.npy",  "format.npy",  "labels.npy"};
    npz_writer *state = writer->state;
    for (int i = 0; i < ARRAYS; i++) {
        state->arrays[i] = (ac_zip_entry){names[i], ac_spool_open(error)};
        if (!state->arrays[i].content)
            return false;
        /* A placeholder, rewritten at the end when the lengths are known. */
        if (i <= DATA && !write_header(&state->arrays[i], "<f4", 1, 0, error))
            return false;
    }
    return ac_spool_write(state->arrays[INDPTR].content, &state->entries, sizeof state->entries,
                          error);
}

static bool put(ac_writer *writer, const ac_record *record, ac_error *error) {
    npz_writer *state = writer->state;
    for (size_t row = 0; row < record->rows; row++) {
        ac_sparse_row nonzeros = ac_writer_nonzeros(writer, record, row);
        state->entries += (int64_t)nonzeros.count;
        if (!ac_spool_write(state->arrays[INDPTR].content, &state->entries, sizeof state->entries,
                            error) ||
            !ac_spool_write(state->arrays[INDICES].content, nonzeros.columns,
                            nonzeros.count * sizeof(uint32_t), error) ||
            !ac_spool_write(state->arrays[DATA].content, nonzeros.values,
                            nonzeros.count * sizeof(float), error) ||
            (record->labels.count &&
             !ac_strings_add(&state->labels, ac_record_label(record, row), error)))
            return false;
    }
    return true;
}

static bool finish(ac_writer *writer, ac_error *error) {
    npz_writer *state = writer->state;
    ac_zip_entry *arrays = state->arrays;
    size_t entries = (size_t)state->entries;
    const int64_t shape[] = {(int64_t)writer->rows, (int64_t)writer->header.cols};
    AC_BUFFER labels = {0};
    ac_labels_append_npy(&labels, &state->labels);
    return write_header(&arrays[INDPTR], "<i8", 1, writer->rows + 1, error) &&
           write_header(&arrays[INDICES], "<i4", 1, entries, error) &&
           write_header(&arrays[DATA], "<f4", 1, entries, error) &&
           write_header(&arrays[SHAPE], "<i8", 1, AC_COUNT(shape), error) &&
           ac_spool_write(arrays[SHAPE].content, shape, sizeof shape, error) &&
           write_header(&arrays[FORMAT], "|S3", 0, 0, error) &&
           ac_spool_write(arrays[FORMAT].content, "csr", 3, error) &&
           ac_buffer_check(&labels, error) &&
           ac_spool_write(arrays[LABELS].content, labels.data, labels.size, error) &&
           ac_zip_write(writer->output, arrays, state->labels.count ? ARRAYS : LABELS, error);
}

static void release(ac_writer *writer) {
    npz_writer *state = writer->state;
    for (int i = 0; i < ARRAYS; i++)
        ac_spool_close(&state->arrays[i].content);
    ac_strings_free(&state->labels);
}

const ac_format ac_npz_format = {
    .name = "npz",
    .title = "NumPy's and SciPy's .npz",
    .matches_binary = ac_zip_matches,
    .can_transpose = true,
    .open = ac_npz_open,
    .holds_labels = true,
    .state_size = sizeof(npz_writer),
    .start = start,
    .put = put,
    .finish = finish,
    .release = release,
};
