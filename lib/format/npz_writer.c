#include "format/labels.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/zip.h"

enum { INDPTR, INDICES, DATA, SHAPE, FORMAT, LABELS, ARRAYS };

typedef struct {
    ac_zip_entry arrays[ARRAYS];
    int64_t entries;
    ac_strings labels;
} npz_writer;

static bool start(ac_writer *writer, ac_error *error) {
    static const char *const names[] = {"indptr.npy", "indices.npy", "data.npy",
                                        "shape.npy",  "format.npy",  "labels.npy"};
    npz_writer *state = writer->state;
    for (int i = 0; i < ARRAYS; i++) {
        state->arrays[i].name = names[i];
        if (i <= DATA && !(state->arrays[i].rest = ac_spool_open(error)))
            return false;
    }
    return ac_spool_write(state->arrays[INDPTR].rest, &state->entries, sizeof state->entries,
                          error);
}

static bool put(ac_writer *writer, const ac_record *record, ac_error *error) {
    npz_writer *state = writer->state;
    for (size_t row = 0; row < record->rows; row++) {
        ac_sparse_row nonzeros = ac_writer_nonzeros(writer, record, row);
        state->entries += (int64_t)nonzeros.count;
        if (!ac_spool_write(state->arrays[INDPTR].rest, &state->entries, sizeof state->entries,
                            error) ||
            !ac_spool_write(state->arrays[INDICES].rest, nonzeros.columns,
                            nonzeros.count * sizeof(uint32_t), error) ||
            !ac_spool_write(state->arrays[DATA].rest, nonzeros.values,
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
    ac_npy_append_header(&arrays[INDPTR].start, "<i8", 1, &(size_t){writer->rows + 1});
    ac_npy_append_header(&arrays[INDICES].start, "<i4", 1, &entries);
    ac_npy_append_header(&arrays[DATA].start, "<f4", 1, &entries);
    ac_npy_append_header(&arrays[SHAPE].start, "<i8", 1, &(size_t){2});
    ac_buffer_append(&arrays[SHAPE].start, shape, sizeof shape);
    ac_npy_append_header(&arrays[FORMAT].start, "|S3", 0, NULL);
    ac_buffer_printf(&arrays[FORMAT].start, "csr");
    ac_labels_append_npy(&arrays[LABELS].start, &state->labels);
    return ac_zip_write(writer->output, arrays, state->labels.count ? ARRAYS : LABELS, error);
}

static void release(ac_writer *writer) {
    npz_writer *state = writer->state;
    for (int i = 0; i < ARRAYS; i++) {
        ac_buffer_free(&state->arrays[i].start);
        ac_spool_close(&state->arrays[i].rest);
    }
    ac_strings_free(&state->labels);
}

const ac_write_format ac_npz_format = {
    "npz", .holds_labels = true, sizeof(npz_writer), start, put, finish, release};
