#include "restore/trial.h"

#include "base/random.h"
#include "linalg/vector.h"

#include <math.h>

static double units_of(const ac_image *signal) {
    return signal->white ? (double)signal->white : 1;
}

/* The value in `pixels` that stands for the peak. */
static double peak_of(const ac_image *image) {
    return image->white || image->rate ? 1 : ac_likely_white(image);
}

ac_signal_score ac_score_signal(const ac_image *signal, const ac_image *reference) {
    double reference_peak = peak_of(reference);
    bool are_plain_arrays = !signal->white && !reference->white;
    double own_peak = are_plain_arrays ? reference_peak : peak_of(signal);
    double sum = 0;
    for (size_t i = 0; i < ac_image_values(signal); i++)
        sum += pow(signal->pixels[i] / own_peak - reference->pixels[i] / reference_peak, 2);
    double mean = sum / (double)ac_image_values(signal);
    return (ac_signal_score){mean, -10 * log10(mean), reference_peak * units_of(reference)};
}

bool ac_run_restore_trial(const ac_restore_task *task, const ac_image *clean, size_t draw,
                          double *psnr, ac_restore_outcome *outcome, ac_error *error) {
    size_t count = ac_image_values(clean);
    AC_IMAGE signal = {.white = clean->white, .rate = clean->rate};
    if (!ac_image_allocate(&signal, clean->width, clean->height, clean->channels, error))
        return false;
    ac_random random = ac_random_for(task->learning.seed, "noise to remove", draw);
    ac_random_fill(&random, signal.pixels, count, task->settings.noise / units_of(clean));
    ac_add_scaled(signal.pixels, 1, clean->pixels, count);
    if (!ac_restore_page(task, &signal, outcome, error))
        return false;
    for (size_t i = 0; signal.white && i < count; i++)
        signal.pixels[i] = fminf(fmaxf(signal.pixels[i], 0), 1);
    *psnr = ac_score_signal(&signal, clean).psnr;
    return true;
}
