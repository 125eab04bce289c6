#include "restore/noise_model.h"

#include <math.h>

/* Channels whose variances are within this factor share one. */
#define ALIKE 1.4

bool ac_set_channel_noise(ac_noise_model *model, const double *variances, size_t channels,
                          ac_arena *arena, ac_error *error) {
    double least = INFINITY;
    double most = 0;
    double mean = 0;
    for (size_t c = 0; c < channels; c++) {
        least = fmin(least, variances[c]);
        most = fmax(most, variances[c]);
        mean += variances[c] / (double)channels;
    }
    bool are_alike = most <= ALIKE * least;
    model->rms = sqrt(mean);
    model->deviation = are_alike ? model->rms : 1;
    model->curves = are_alike ? NULL : AC_NEW(arena, ac_variance_curve, channels);
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t c = 0; c < channels; c++) {
        model->channel_rms[c] = are_alike ? model->rms : sqrt(variances[c]);
        if (!are_alike)
            ac_curve_add_knot(&model->curves[c], 0,
                              fmax(variances[c], AC_LEAST_CHANNEL_SHARE * most));
    }
    return true;
}

void ac_scale_noise(ac_noise_model *model, size_t channels, double factor) {
    model->rms *= factor;
    model->deviation *= factor;
    for (size_t c = 0; c < channels; c++)
        model->channel_rms[c] *= factor;
}

ac_noise_kind ac_kind_of_noise(const ac_noise_model *model) {
    if (model->spectra[0].rows)
        return AC_NOISE_CORRELATED;
    return model->grows ? AC_NOISE_POISSON : AC_NOISE_WHITE;
}
