/* Denoising has two passes. Sparse codes give a first estimate (patch_coding.c), which guides a
 * filter over groups of similar patches (group_filter.c). The two err differently, so their blend
 * is better than either. A picture goes through both at several sizes (pyramid.c). */
#include "restore/denoise.h"

#include "base/progress.h"
#include "restore/group_filter.h"
#include "restore/patch_coding.h"
#include "restore/pyramid.h"

#include <math.h>
#include <string.h>

/* The passes work on a band of rows at a time, with about this many values. */
enum { BAND_VALUES = 1 << 22 };

/* The margin above and below a band, in patch heights. */
enum { BAND_MARGIN = 5 };

/* By the kind of noise: the first pass's share of the result, and the multiple of the noise's
 * deviation that the second assumes. The patches of a group share their correlated noise, so less
 * of it averages out. */
static const struct {
    float first_share;
    double second_strength;
} blends[] = {[AC_NOISE_WHITE] = {0.35F, 1},
              [AC_NOISE_POISSON] = {0.15F, 1.05},
              [AC_NOISE_CORRELATED] = {0.15F, 1.5}};

/* A smaller picture has more detail in a patch, and is denoised as if it had less noise. */
#define COARSE_STRENGTH 0.88

/* A picture is not halved to less than this many patches a side. */
enum { PATCHES_IN_SMALLEST = 3 };

double ac_signal_deviation(const ac_image *signal) {
    double first = NAN;
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < ac_image_values(signal); i++) {
        if (isnan(signal->pixels[i]))
            continue;
        if (count == 0)
            first = signal->pixels[i];
        double value = signal->pixels[i] - first;
        count++;
        sum += value;
        squares += value * value;
    }
    return count ? sqrt(fmax(squares / count - pow(sum / count, 2), 0)) : 0;
}

bool ac_is_worth_denoising(const ac_image *signal, double noise) {
    double deviation = ac_signal_deviation(signal);
    return deviation > 0 && noise > AC_LEAST_NOISE * deviation;
}

typedef struct {
    ac_patch_coding coding;
    ac_group_noise noise;
    float first_share;
} passes;

/* A view of some rows of a signal. */
static ac_image rows_of(const ac_image *signal, size_t top, size_t bottom) {
    return (ac_image){signal->width, bottom - top, signal->channels,
                      .pixels = ac_pixel(signal, 0, top)};
}

static bool denoise_band(const passes *both, const ac_image *noisy, ac_image *result,
                         ac_error *error) {
    AC_IMAGE pilot = {0};
    if (!ac_image_allocate(&pilot, noisy->width, noisy->height, noisy->channels, error) ||
        !ac_image_allocate(result, noisy->width, noisy->height, noisy->channels, error) ||
        !ac_approximate_patches(&both->coding, noisy, &pilot, error) ||
        !ac_filter_groups(noisy, &pilot, both->coding.patch, both->noise, result, error))
        return false;

    for (size_t i = 0; i < ac_image_values(result); i++)
        result->pixels[i] += both->first_share * (pilot.pixels[i] - result->pixels[i]);
    return true;
}

/* Works in place. Each band needs a margin of its neighbours' noisy rows, so its result is written
 * back only after the next band is done. */
static bool denoise_bands(const passes *both, ac_image *signal, ac_error *error) {
    size_t margin = BAND_MARGIN * both->coding.patch.height;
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
        if (!denoise_band(both, &noisy, result, error))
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

/* The nearest of a block's frequencies to one of a patch. */
static size_t in_block(size_t frequency, size_t side) {
    return ac_min((frequency * AC_BLOCK_SIDE + side / 2) / side, AC_BLOCK_SIDE - 1);
}

/* Noise of n independent values has a root mean square that seldom exceeds 1 + 1 / sqrt(n) times
 * its deviation. Unequal variances v act as (sum v)^2 / sum v^2 equal ones. */
static double coloured_ceiling(ac_shape patch, const float *variances) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < ac_shape_values(patch); i++) {
        double variance = i % (patch.height * patch.width) ? variances[i] : 0;
        sum += variance;
        squares += variance * variance;
    }
    return sqrt(sum / (double)ac_shape_values(patch)) * (1 + sqrt(squares) / sum);
}

static bool denoise_at_scale(const ac_denoising *task, size_t scale, ac_image *signal,
                             ac_error *error) {
    ac_shape patch = task->patch;
    double strength = blends[task->kind].second_strength;
    passes both = {{patch, .atoms = task->atoms}, .first_share = blends[task->kind].first_share};
    if (task->kind != AC_NOISE_CORRELATED) {
        double noise = scale ? COARSE_STRENGTH * ldexp(task->noise, -(int)scale) : task->noise;
        both.coding.residual = ac_noise_ceiling(patch, noise);
        both.noise.deviation = strength * noise;
        return denoise_bands(&both, signal, error);
    }
    AC_SCRATCH arena = {0};
    float *variances = AC_NEW(&arena, float, ac_shape_values(patch));
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t c = 0, i = 0; c < patch.channels; c++)
        for (size_t v = 0; v < patch.height; v++)
            for (size_t u = 0; u < patch.width; u++)
                variances[i++] =
                    ac_row(task->spectra[scale],
                           c)[in_block(v, patch.height) * AC_BLOCK_SIDE + in_block(u, patch.width)];
    both.coding.residual = task->noise * coloured_ceiling(patch, variances);
    both.noise = (ac_group_noise){strength * task->noise, variances};
    return denoise_bands(&both, signal, error);
}

static bool has_scale(const ac_denoising *task, size_t scale, const ac_image *larger) {
    return scale < task->scales &&
           (task->kind != AC_NOISE_CORRELATED || task->spectra[scale].rows) &&
           ac_min(larger->width, larger->height) / 2 >= PATCHES_IN_SMALLEST * task->patch.width;
}

bool ac_denoise(const ac_denoising *task, ac_image *signal, ac_error *error) {
    if (!ac_is_worth_denoising(signal, task->noise))
        return true;
    ac_image sizes[AC_MAX_RESTORE_SCALES] = {*signal};
    size_t count = 1;
    bool ok = true;
    for (; ok && has_scale(task, count, &sizes[count - 1]); count++)
        ok = ac_halve_picture(&sizes[count - 1], &sizes[count], error);
    for (size_t scale = count; ok && scale-- > 0;)
        ok = denoise_at_scale(task, scale, &sizes[scale], error) &&
             (scale + 1 == count ||
              ac_take_low_frequencies(&sizes[scale], &sizes[scale + 1], error));
    for (size_t scale = 1; scale < count; scale++)
        ac_image_free(&sizes[scale]);
    return ok;
}
