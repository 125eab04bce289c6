#include "format/reorder.h"

#include "record/name_index.h"

typedef struct {
    ac_reader base;
    ac_reader *inner;
    ac_record block;
    size_t *sources; /* by output column */
    size_t *targets; /* by input column; AC_NO_COLUMN for one that is left out */
    ac_arena arena;
} reordering_reader;

static bool reorder_sparse(const reordering_reader *reader, ac_record *record, ac_error *error) {
    const ac_record *block = &reader->block;
    record->sparse = true;
    record->rows = block->rows;
    record->cols = reader->base.header.cols;
    for (size_t index = 0; index < block->rows; index++) {
        ac_sparse_row row = ac_csr_row(&block->csr, index);
        for (size_t i = 0; i < row.count; i++) {
            size_t target = reader->targets[row.columns[i]];
            if (target != AC_NO_COLUMN &&
                !ac_csr_add_entry(&record->csr, target, row.values[i], error))
                return false;
        }
        if (!ac_csr_end_row(&record->csr, &(bool){false}, error))
            return false;
    }
    return true;
}

static bool reorder_dense(const reordering_reader *reader, ac_record *record, ac_error *error) {
    ac_matrix rows = ac_record_matrix(&reader->block);
    if (!ac_record_resize(record, rows.rows, reader->base.header.cols, error))
        return false;
    for (size_t row = 0; row < rows.rows; row++)
        for (size_t k = 0; k < record->cols; k++)
            ac_row(ac_record_matrix(record), row)[k] = ac_row(rows, row)[reader->sources[k]];
    return true;
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    reordering_reader *reader = (reordering_reader *)base;
    if (!ac_reader_next(reader->inner, &reader->block, error))
        return reader->inner->ended && ac_reader_end(base);
    return (reader->block.sparse ? reorder_sparse : reorder_dense)(reader, record, error) &&
           ac_record_copy_tags(record, &reader->block, error);
}

static void release(ac_reader *base) {
    reordering_reader *reader = (reordering_reader *)base;
    ac_reader_close(&reader->inner);
    ac_record_free(&reader->block);
    ac_arena_free(&reader->arena);
}

static bool start(reordering_reader *reader, const ac_header *reference, const size_t *order,
                  ac_error *error) {
    const ac_header *own = &reader->inner->header;
    ac_header *header = &reader->base.header;
    *header = ac_header_copy(own);
    ac_column_info_release(&header->columns);
    header->columns = ac_column_info_of_names(&reference->columns->names, error);
    header->cols = reference->columns->count;
    reader->sources = ac_arena_copy(&reader->arena, order, header->cols * sizeof *order);
    reader->targets = AC_NEW(&reader->arena, size_t, own->cols);
    if (!header->columns || !ac_arena_check(&reader->arena, error))
        return false;
    for (size_t column = 0; column < own->cols; column++)
        reader->targets[column] = AC_NO_COLUMN;
    for (size_t k = 0; k < header->cols; k++)
        reader->targets[order[k]] = k;
    return true;
}

ac_reader *ac_reorder_open(ac_reader *inner, const ac_header *reference, ac_error *error) {
    /* Typed values keep their order, and ac_require_same_columns() judges them. */
    if (!inner || !reference || ac_has_types(&inner->header) || ac_has_types(reference))
        return inner;
    AC_SCRATCH scratch = {0};
    size_t *order;
    if (!ac_order_by_name(inner->header.columns, reference->columns, &scratch, &order, error))
        return ac_reader_if(false, inner);
    if (!order)
        return inner;
    reordering_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return ac_reader_if(false, inner);
    reader->inner = inner;
    return ac_reader_if(start(reader, reference, order, error), &reader->base);
}
