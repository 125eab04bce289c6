/* Inpainting starts from a smooth fill, and treats its errors as noise. Each round denoises the
 * signal and puts the known values back, with less noise assumed each time (Guleryuz 2006). */
#include "restore/inpaint.h"

#include "base/progress.h"
#include "restore/denoise.h"
#include "restore/patch_coding.h"
#include "restore/smooth_fill.h"

#include <math.h>

/* The noise that inpainting assumes at first and at last, as shares of the signal's deviation. */
#define FIRST_FILL_ERROR 0.4
#define LAST_FILL_ERROR 0.04
enum { FILL_ROUNDS = 16, ROUNDS_PER_DICTIONARY = 4 };

/* A round moves a missing value only part of the way to the solution, so each step but the last
 * is multiplied by this. */
#define OVERRELAXATION 1.8F

/* Gives the task's atoms, or room for learned ones. */
static ac_matrix atoms_for(const ac_inpainting *task, ac_arena *arena) {
    if (task->atoms.rows)
        return task->atoms;
    return ac_matrix_new(arena, task->learning.dictionary.atoms, ac_shape_values(task->patch));
}

bool ac_inpaint(const ac_inpainting *task, ac_image *signal, ac_error *error) {
    AC_SCRATCH arena = {0};
    bool *missing = AC_NEW(&arena, bool, ac_image_values(signal));
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < ac_image_values(signal); i++)
        missing[i] = isnan(signal->pixels[i]);
    if (!ac_fill_smoothly(signal, missing, error))
        return false;
    double deviation = ac_signal_deviation(signal);
    if (deviation == 0)
        return true;
    AC_IMAGE estimate = {0};
    ac_patch_coding coding = {task->patch, atoms_for(task, &arena), .missing = missing};
    if (!ac_arena_check(&arena, error) ||
        !ac_image_allocate(&estimate, signal->width, signal->height, signal->channels, error))
        return false;
    AC_PROGRESS *progress = ac_progress_start("rounds of filling in", 0, FILL_ROUNDS);
    for (size_t round = 0; round < FILL_ROUNDS; round++) {
        double fall =
            pow(LAST_FILL_ERROR / FIRST_FILL_ERROR, (double)round / (double)(FILL_ROUNDS - 1));
        coding.residual = hypot(FIRST_FILL_ERROR * fall * deviation, task->noise);
        if (!task->atoms.rows && round % ROUNDS_PER_DICTIONARY == 0 &&
            !ac_learn_from_patches(signal, task->patch, coding.residual, task->learning,
                                   coding.atoms, NULL, error))
            return false;
        if (!ac_approximate_patches(&coding, signal, &estimate, error))
            return false;
        float stretch = round + 1 < FILL_ROUNDS ? OVERRELAXATION : 1;
        for (size_t i = 0; i < ac_image_values(signal); i++)
            if (missing[i])
                signal->pixels[i] += stretch * (estimate.pixels[i] - signal->pixels[i]);
        ac_progress_update(progress, round + 1);
    }
    return true;
}
