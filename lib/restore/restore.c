/* Denoising has two passes. Sparse codes give a first estimate (patch_coding.c), which guides a
 * filter over groups of similar patches (group_filter.c). The two err differently, so their blend
 * is better than either.
 *
 * Inpainting starts from a smooth fill, and treats its errors as noise. Each round denoises the
 * signal and puts the known values back, with less noise assumed each time (Guleryuz 2006). */
#include "restore/restore.h"

#include "base/progress.h"
#include "restore/group_filter.h"
#include "restore/patch_coding.h"
#include "restore/smooth_fill.h"

#include <math.h>
#include <string.h>

/* The passes work on a band of rows at a time, with about this many values. */
enum { BAND_VALUES = 1 << 22 };

/* The rows beyond a band that affect it, in heights of a patch. */
enum { BAND_MARGIN = 5 };

#define FIRST_PASS_SHARE 0.35F

/* Below this share of the signal's deviation, noise is lost in the rounding of the codes. */
#define LEAST_NOISE 1e-4

/* The noise that inpainting assumes at first and at last, as shares of the signal's deviation. */
#define FIRST_FILL_ERROR 0.4
#define LAST_FILL_ERROR 0.04
enum { FILL_ROUNDS = 16, ROUNDS_PER_DICTIONARY = 4 };

/* A round moves a missing value only part of the way, so all but the last go this much further. */
#define OVERRELAXATION 1.8F

double ac_signal_deviation(const ac_image *signal) {
    double count = (double)ac_image_values(signal);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < ac_image_values(signal); i++) {
        double value = (double)signal->pixels[i] - signal->pixels[0];
        sum += value;
        squares += value * value;
    }
    return sqrt(fmax(squares / count - pow(sum / count, 2), 0));
}

/* Gives the task's atoms, or room for learned ones. */
static ac_matrix atoms_for(const ac_restoration *task, ac_arena *arena) {
    if (task->atoms.rows)
        return task->atoms;
    return ac_matrix_new(arena, task->learning.dictionary.atoms, ac_shape_values(task->patch));
}

/* Some rows of a signal, which owns them. */
static ac_image rows_of(const ac_image *signal, size_t top, size_t bottom) {
    return (ac_image){signal->width, bottom - top, signal->channels,
                      .pixels = ac_pixel(signal, 0, top)};
}

static bool denoise_band(const ac_patch_coding *coding, double noise, const ac_image *noisy,
                         ac_image *result, ac_error *error) {
    AC_IMAGE pilot = {0};
    if (!ac_image_allocate(&pilot, noisy->width, noisy->height, noisy->channels, error) ||
        !ac_image_allocate(result, noisy->width, noisy->height, noisy->channels, error) ||
        !ac_approximate_patches(coding, noisy, &pilot, error) ||
        !ac_filter_groups(noisy, &pilot, coding->patch, noise, result, error))
        return false;

    for (size_t i = 0; i < ac_image_values(result); i++)
        result->pixels[i] += FIRST_PASS_SHARE * (pilot.pixels[i] - result->pixels[i]);
    return true;
}

/* A band's result replaces its rows only after the next band has read its margin from them. */
static bool denoise_bands(const ac_patch_coding *coding, double noise, ac_image *signal,
                          ac_error *error) {
    size_t margin = BAND_MARGIN * coding->patch.height;
    size_t height = ac_max(BAND_VALUES / (signal->width * signal->channels), 8 * margin);
    AC_PROGRESS *progress = ac_progress_start("rows", 0, signal->height);
    AC_IMAGE even = {0};
    AC_IMAGE odd = {0};
    ac_image finished = {0};
    for (size_t band = 0; band * height < signal->height; band++) {
        size_t top = band * height;
        size_t bottom = ac_min(top + height, signal->height);
        size_t above = ac_min(top, margin);
        ac_image noisy = rows_of(signal, top - above, ac_min(bottom + margin, signal->height));
        ac_image *result = band % 2 ? &odd : &even;
        if (!denoise_band(coding, noise, &noisy, result, error))
            return false;
        if (band > 0)
            memcpy(ac_pixel(signal, 0, top - height), finished.pixels,
                   ac_image_values(&finished) * sizeof(float));
        finished = rows_of(result, above, above + bottom - top);
        if (bottom == signal->height)
            memcpy(ac_pixel(signal, 0, top), finished.pixels,
                   ac_image_values(&finished) * sizeof(float));
        ac_progress_update(progress, bottom);
    }
    return true;
}

bool ac_is_worth_denoising(const ac_image *signal, double noise) {
    double deviation = ac_signal_deviation(signal);
    return deviation > 0 && noise > LEAST_NOISE * deviation;
}

bool ac_denoise(const ac_restoration *task, double noise, ac_image *signal, ac_error *error) {
    if (!ac_is_worth_denoising(signal, noise))
        return true;
    AC_SCRATCH arena = {0};
    ac_patch_coding coding = {task->patch, atoms_for(task, &arena),
                              .residual = ac_noise_ceiling(task->patch, noise)};
    if (!ac_arena_check(&arena, error))
        return false;
    if (!task->atoms.rows && !ac_learn_from_patches(signal, task->patch, noise, task->learning,
                                                    coding.atoms, task->outcome, error))
        return false;
    return denoise_bands(&coding, noise, signal, error);
}

bool ac_inpaint(const ac_restoration *task, double noise, const bool *missing, ac_image *signal,
                ac_error *error) {
    if (!ac_fill_smoothly(signal, missing, error))
        return false;
    double deviation = ac_signal_deviation(signal);
    if (deviation == 0)
        return true;
    AC_SCRATCH arena = {0};
    AC_IMAGE estimate = {0};
    ac_patch_coding coding = {task->patch, atoms_for(task, &arena), .missing = missing};
    if (!ac_arena_check(&arena, error) ||
        !ac_image_allocate(&estimate, signal->width, signal->height, signal->channels, error))
        return false;
    AC_PROGRESS *progress = ac_progress_start("rounds of filling in", 0, FILL_ROUNDS);
    for (size_t round = 0; round < FILL_ROUNDS; round++) {
        double fall =
            pow(LAST_FILL_ERROR / FIRST_FILL_ERROR, (double)round / (double)(FILL_ROUNDS - 1));
        coding.residual = hypot(FIRST_FILL_ERROR * fall * deviation, noise);
        if (!task->atoms.rows && round % ROUNDS_PER_DICTIONARY == 0 &&
            !ac_learn_from_patches(signal, task->patch, coding.residual, task->learning,
                                   coding.atoms, task->outcome, error))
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
