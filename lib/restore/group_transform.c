#include "restore/group_transform.h"

#include "linalg/blas.h"
#include "linalg/cpu.h"
#include "restore/cosines.h"

/* The sides of the square patches that have a kernel of their own. */
enum { SMALL_SIDE = 8, LARGE_SIDE = 10, LANES = 8 };

typedef float float8 __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

static ac_matrix transposed_copy(ac_matrix square, ac_arena *arena) {
    ac_matrix copy = ac_matrix_new(arena, square.rows, square.rows);
    for (size_t i = 0; copy.data && square.data && i < ac_matrix_size(copy); i++)
        copy.data[i] = ac_row(square, i % square.rows)[i / square.rows];
    return copy;
}

ac_group_transform ac_group_transform_for(ac_shape patch, ac_arena *arena) {
    ac_group_transform made = {patch, .by_member = ac_cosine_basis(arena, 1, AC_GROUP_SIZE)};
    if (patch.height != patch.width || (patch.width != SMALL_SIDE && patch.width != LARGE_SIDE)) {
        made.by_pixel = ac_cosine_basis(arena, patch.height, patch.width);
        return made;
    }
    made.by_side = ac_cosine_basis(arena, 1, patch.width);
    made.by_side_transposed = transposed_copy(made.by_side, arena);
    made.by_member_transposed = transposed_copy(made.by_member, arena);
    return made;
}

/* out = weights * in, where `weights` has `height` rows of `depth` values, and the other two have
 * `cols` columns. The last vector of columns may overlap the one before it. */
AC_INLINE void mix_rows(float *restrict out, const float *weights, size_t height, size_t depth,
                        const float *in, size_t cols) {
    for (size_t next = 0; next < cols; next += LANES) {
        size_t first = ac_min(next, cols - LANES);
        float8 sums[LARGE_SIDE] = {0};
        for (size_t k = 0; k < depth; k++) {
            float8 values = *(const float8 *)(in + k * cols + first);
#pragma GCC unroll 10
            for (size_t i = 0; i < height; i++)
                sums[i] += weights[i * depth + k] * values;
        }
#pragma GCC unroll 10
        for (size_t i = 0; i < height; i++)
            *(float8 *)(out + i * cols + first) = sums[i];
    }
}

/* A patch X becomes B X B', in a fraction of the operations that one matrix for all pixels takes.
 */
AC_INLINE void transform_patches(const float *basis, const float *transposed, size_t side,
                                 ac_matrix values, float *out) {
    for (size_t first = 0; first < ac_matrix_size(values); first += side * side) {
        float across[LARGE_SIDE * LARGE_SIDE];
        mix_rows(across, values.data + first, side, side, transposed, side);
        mix_rows(out + first, basis, side, side, across, side);
    }
}

AC_INLINE void transform_separably_body(ac_matrix basis, const float *transposed,
                                        const float *by_member, ac_matrix values, float *scratch) {
    if (basis.rows == SMALL_SIDE)
        transform_patches(basis.data, transposed, SMALL_SIDE, values, scratch);
    else
        transform_patches(basis.data, transposed, LARGE_SIDE, values, scratch);
    for (size_t member = 0; member < AC_GROUP_SIZE; member += LANES)
        mix_rows(ac_row(values, member), by_member + member * AC_GROUP_SIZE, LANES, AC_GROUP_SIZE,
                 scratch, values.cols);
}
AC_VECTORIZED(transform_separably,
              (ac_matrix basis, const float *transposed, const float *by_member, ac_matrix values,
               float *scratch),
              (basis, transposed, by_member, values, scratch))

void ac_transform_group(const ac_group_transform *transform, bool is_inverse, ac_matrix values,
                        ac_matrix scratch) {
    if (transform->by_side.rows && is_inverse) {
        transform_separably(transform->by_side_transposed, transform->by_side.data,
                            transform->by_member_transposed.data, values, scratch.data);
        return;
    }
    if (transform->by_side.rows) {
        transform_separably(transform->by_side, transform->by_side_transposed.data,
                            transform->by_member.data, values, scratch.data);
        return;
    }
    size_t pixels = transform->by_pixel.cols;
    size_t planes = AC_GROUP_SIZE * transform->patch.channels;
    ac_multiply(ac_gemm_of((ac_matrix){scratch.data, planes, pixels},
                           ac_plain((ac_matrix){values.data, planes, pixels}),
                           (ac_factor){transform->by_pixel.data, pixels, !is_inverse}, pixels));
    ac_multiply(ac_gemm_of(values,
                           (ac_factor){transform->by_member.data, AC_GROUP_SIZE, is_inverse},
                           ac_plain(scratch), AC_GROUP_SIZE));
}
