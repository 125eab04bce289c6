#include "coding/sample_views.h"

#include "linalg/vector.h"

bool ac_view_samples(ac_sample_views *views, ac_code_block *block, ac_matrix raw,
                     const ac_coding_settings *settings, ac_arena *arena, ac_error *error) {
    const ac_atoms *whole = block->atoms;
    if (!views->limits.data) {
        views->lengths = ac_matrix_new(arena, AC_VIEW_ROWS, whole->padded);
        views->limits = ac_matrix_new(arena, AC_VIEW_ROWS, whole->padded);
    }
    if (!ac_arena_check(arena, error))
        return false;
    ac_mask *masks[AC_VIEW_ROWS] = {0};
    size_t mask_count = 0;
    for (size_t row = 0; row < raw.rows; row++) {
        ac_atoms *view = &views->atoms[row];
        *view = *whole;
        view->limits = ac_row(views->limits, row);
        if (ac_find_nonfinite(ac_row(raw, row), raw.cols) == raw.cols)
            continue;
        view->lengths = ac_row(views->lengths, row);
        view->mask = masks[row] = &views->masks[row];
        mask_count++;
        if (!view->mask->observed)
            *view->mask = ac_mask_new(arena, whole->units, whole->panels);
        if (!ac_arena_check(arena, error))
            return false;
        ac_mask_set(view->mask, ac_row(raw, row));
    }
    if (mask_count < raw.rows)
        ac_block_correlate(block);
    ac_masks_measure(masks, whole->rows.rows, block->samples, block->correlations);

    for (size_t row = 0; row < raw.rows; row++) {
        ac_atoms *view = &views->atoms[row];
        if (view->mask)
            ac_mask_rescale(view->mask, whole->ridge, whole->lengths, view->lengths,
                            ac_row(block->correlations, row));
        ac_atoms_set_limits(view, whole->lambda, ac_weights_of(settings, block->first + row));
        ac_atoms_restrict(view, ac_candidates_of(settings, block->first + row));
    }
    block->views = views->atoms;
    block->is_correlated = true;
    return true;
}
