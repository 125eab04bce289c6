#include "restore/group_transform.h"

#include "linalg/blas.h"
#include "linalg/cpu.h"
#include "restore/cosines.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE };

/* One row of a patch. */
typedef float row __attribute__((vector_size(SIDE * sizeof(float)), aligned(4), may_alias));

static ac_matrix transposed_copy(ac_matrix square, ac_arena *arena) {
    ac_matrix copy = ac_matrix_new(arena, square.rows, square.rows);
    for (size_t i = 0; copy.data && square.data && i < ac_matrix_size(copy); i++)
        copy.data[i] = ac_row(square, i % square.rows)[i / square.rows];
    return copy;
}

ac_group_transform ac_group_transform_for(ac_shape patch, ac_arena *arena) {
    ac_group_transform made = {patch, .by_member = ac_cosine_basis(arena, 1, AC_GROUP_SIZE)};
    if (patch.height != SIDE || patch.width != SIDE) {
        made.by_pixel = ac_cosine_basis(arena, patch.height, patch.width);
        return made;
    }
    made.by_side = ac_cosine_basis(arena, 1, SIDE);
    made.by_side_transposed = transposed_copy(made.by_side, arena);
    made.by_member_transposed = transposed_copy(made.by_member, arena);
    return made;
}

/* Eight rows of out = weights * in, where `in` has `depth` rows. Rows are `stride` rows apart. */
AC_INLINE void mix_rows(row *out, const float *weights, const row *in, size_t depth,
                        size_t stride) {
    row sums[SIDE] = {0};
    for (size_t k = 0; k < depth; k++) {
        row values = in[k * stride];
#pragma GCC unroll 8
        for (size_t i = 0; i < SIDE; i++)
            sums[i] += weights[i * depth + k] * values;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < SIDE; i++)
        out[i * stride] = sums[i];
}

/* A patch X becomes B X B', in a quarter of the operations that one matrix for all pixels takes. */
AC_INLINE void transform_separably_body(const float *side, const float *side_transposed,
                                        const float *by_member, ac_matrix values, float *scratch) {
    for (size_t first = 0; first < ac_matrix_size(values); first += PIXELS) {
        row across[SIDE];
        mix_rows(across, values.data + first, (const row *)side_transposed, SIDE, 1);
        mix_rows((row *)(scratch + first), side, across, SIDE, 1);
    }
    for (size_t first = 0; first < values.cols; first += SIDE)
        for (size_t member = 0; member < AC_GROUP_SIZE; member += SIDE)
            mix_rows((row *)(ac_row(values, member) + first), by_member + member * AC_GROUP_SIZE,
                     (const row *)(scratch + first), AC_GROUP_SIZE, values.cols / SIDE);
}
AC_VECTORIZED(transform_separably,
              (const float *side, const float *side_transposed, const float *by_member,
               ac_matrix values, float *scratch),
              (side, side_transposed, by_member, values, scratch))

void ac_transform_group(const ac_group_transform *transform, bool is_inverse, ac_matrix values,
                        ac_matrix scratch) {
    if (transform->by_side.rows && is_inverse) {
        transform_separably(transform->by_side_transposed.data, transform->by_side.data,
                            transform->by_member_transposed.data, values, scratch.data);
        return;
    }
    if (transform->by_side.rows) {
        transform_separably(transform->by_side.data, transform->by_side_transposed.data,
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
