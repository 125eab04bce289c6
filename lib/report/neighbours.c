#include "report/neighbours.h"

#include "diversity/coherence.h"
#include "linalg/blas.h"

#include <math.h>

/* The cosines are computed for this many rows at a time, so that memory stays small. */
enum { BAND_ROWS = 256 };

static size_t largest_cosine(const float *cosines, size_t count, size_t skipped) {
    size_t best = AC_NO_NEIGHBOUR;
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i != skipped && fabsf(cosines[i]) > largest) {
            largest = fabsf(cosines[i]);
            best = i;
        }
    }
    return best;
}

ac_neighbour *ac_find_neighbours(ac_matrix rows, ac_matrix others, ac_arena *arena,
                                 ac_error *error) {
    AC_SCRATCH scratch = {0};
    ac_neighbour *neighbours = AC_NEW(arena, ac_neighbour, rows.rows);
    ac_matrix other_units = ac_matrix_new(&scratch, others.rows, others.cols);
    ac_matrix band_units = ac_matrix_new(&scratch, BAND_ROWS, rows.cols);
    ac_matrix band_cosines = ac_matrix_new(&scratch, BAND_ROWS, others.rows);
    if (!ac_arena_check(arena, error) || !ac_arena_check(&scratch, error))
        return NULL;
    ac_split_rows(others, other_units, NULL);
    for (size_t first = 0; first < rows.rows; first += BAND_ROWS) {
        ac_matrix band = ac_row_range(rows, first, BAND_ROWS);
        ac_matrix units = ac_row_range(band_units, 0, band.rows);
        ac_matrix cosines = ac_row_range(band_cosines, 0, band.rows);
        ac_split_rows(band, units, NULL);
        ac_multiply_parallel(
            ac_gemm_of(cosines, ac_plain(units), ac_transposed(other_units), rows.cols));
        for (size_t i = 0; i < band.rows; i++) {
            size_t itself = rows.data == others.data ? first + i : AC_NO_NEIGHBOUR;
            ac_neighbour *found = &neighbours[first + i];
            found->index = largest_cosine(ac_row(cosines, i), others.rows, itself);
            if (found->index != AC_NO_NEIGHBOUR)
                found->cosine = ac_cosine(ac_row(band, i), ac_row(others, found->index), rows.cols);
        }
    }
    return neighbours;
}
