#include "coding/sample_view.h"

#include "linalg/vector.h"

ac_sample_view ac_sample_view_new(ac_arena *arena, const ac_atoms *whole) {
    return (ac_sample_view){.lengths = AC_NEW(arena, float, whole->rows.rows),
                            .limits = AC_NEW(arena, float, whole->padded)};
}

static bool require_mask(ac_sample_view *view, const ac_atoms *whole, ac_arena *arena,
                         ac_error *error) {
    if (whole->gram.rows == 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "rows with missing values can be coded with at most %d atoms, and there are "
                       "%zu",
                       AC_MAX_GRAM_ATOMS, whole->rows.rows);
    if (!view->mask.observed)
        view->mask = ac_mask_new(arena, whole->units, whole->panels);
    return ac_arena_check(arena, error);
}

bool ac_view_sample(ac_sample_view *view, const ac_atoms *whole, const float *sample,
                    const float *weights, float *correlations, ac_arena *arena, ac_error *error) {
    size_t cols = whole->rows.cols;
    view->atoms = *whole;
    view->atoms.limits = view->limits;
    if (ac_find_nonfinite(sample, cols) < cols) {
        if (!require_mask(view, whole, arena, error))
            return false;
        ac_mask_set(&view->mask, sample, whole->ridge, whole->lengths, view->lengths);
        for (size_t j = 0; j < whole->rows.rows; j++)
            correlations[j] *= view->mask.scales[j];
        view->atoms.mask = &view->mask;
        view->atoms.lengths = view->lengths;
    }
    ac_atoms_set_limits(&view->atoms, whole->lambda, weights);
    return true;
}
