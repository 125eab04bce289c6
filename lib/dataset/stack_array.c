#include "dataset/stack_array.h"

#include "io/spool.h"

#include <string.h>

typedef struct {
    ac_stack_array *array;
    size_t rows;
} loader;

static bool append_rows(void *context, const ac_record *record, ac_error *error) {
    loader *state = context;
    ac_record *held = &state->array->held;
    FILE *spool = state->array->spool;
    for (size_t row = 0; row < record->rows; row++, state->rows++) {
        if (!ac_record_resize(held, spool ? 1 : held->rows + 1, record->cols, error))
            return false;
        ac_record_get_row(record, row, ac_row(ac_record_matrix(held), held->rows - 1));
        if (spool && !ac_spool_write(spool, held->values, held->cols * sizeof(float), error))
            return false;
    }
    return true;
}

bool ac_stack_array_load(ac_stack_array *array, ac_reader *rows, const char *name,
                         const char *letters, ac_error *error) {
    const ac_header *header = &rows->header;
    size_t rank = ac_rank_of_rows(header);
    size_t sizes[AC_MAX_RANK] = {0, header->cols};
    memcpy(sizes, header->axes, header->rank * sizeof *sizes);
    array->element = header->element;
    array->held_block = SIZE_MAX;
    if (rank > 2) {
        if (!ac_axes_resolve(&array->axes, rank, sizes, letters, error))
            return ac_fail_in(error, "%s", name);
        bool is_stack = array->axes.pages > array->axes.pages_in_block;
        array->spool = is_stack ? ac_spool_open(error) : NULL;
        if (is_stack && !array->spool)
            return false;
    }
    loader state = {array, 0};
    if (!ac_reader_drain(rows, (ac_sink){append_rows, &state}, error))
        return false;
    sizes[0] = state.rows; /* a table does not say, and several arrays may be joined */
    if (!ac_axes_resolve(&array->axes, rank, sizes, letters, error))
        return ac_fail_in(error, "%s", name);
    return !array->spool || ac_spool_rewind(array->spool, error);
}

static bool fetch_block(ac_stack_array *array, size_t block, ac_error *error) {
    size_t count = array->axes.pages_in_block * ac_axes_page_values(&array->axes);
    if (block == array->held_block)
        return true;
    if (!ac_record_resize(&array->held, 1, count, error))
        return false;
    if (fseeko(array->spool, (off_t)(block * count * sizeof(float)), SEEK_SET) != 0 ||
        fread(array->held.values, sizeof(float), count, array->spool) != count)
        return ac_fail_spool(error);
    array->held_block = block;
    return true;
}

bool ac_stack_array_get(ac_stack_array *array, size_t page, float *pixels, ac_error *error) {
    if (array->spool) {
        if (!fetch_block(array, page / array->axes.pages_in_block, error))
            return false;
        page %= array->axes.pages_in_block;
    }
    ac_axes_get_page(&array->axes, array->held.values, page, pixels);
    return true;
}

void ac_stack_array_free(ac_stack_array *array) {
    ac_spool_close(&array->spool);
    ac_record_free(&array->held);
}
