/* One matrix of units inside a tensor: reading it as float32 rows, and writing it back. */
#ifndef AC_WEIGHTS_MATRIX_PART_H
#define AC_WEIGHTS_MATRIX_PART_H

#include "linalg/matrix.h"
#include "weights/unit_layout.h"

/* One block of a tensor's layout, which is often the whole tensor. */
typedef struct {
    const char *name;
    const ac_tensor *tensor;
    ac_unit_layout layout;
    size_t block;
    double tau;  /* that a model of ours states; may be AC_NO_TAU */
    size_t file; /* which of several holds the tensor */
} ac_matrix_part;

/* Whether it is floating-point, with two or more axes and some values. */
bool ac_tensor_is_matrix(const ac_tensor *tensor);

/* Without a tau. Among several blocks it is named TENSOR:BLOCK, in text that the arena owns. */
ac_matrix_part ac_block_of(const ac_tensor *tensor, ac_unit_layout layout, size_t block,
                           ac_arena *arena);

static inline ac_block_place ac_matrix_part_place(const ac_matrix_part *part) {
    return ac_place_block(part->layout, &part->tensor->array, part->block);
}

/* Its units as finite float32 rows. They are the tensor's own memory where that has this form
 * already, and else the arena's. */
bool ac_matrix_part_load(const ac_matrix_part *part, ac_arena *arena, ac_matrix *rows,
                         ac_error *error);

/* Writes the values that differ back to the tensor, in its type. */
void ac_matrix_part_store(const ac_matrix_part *part, ac_matrix rows);

#endif
