#include "learning/batch_coding.h"

#include <math.h>

/* The floor, as a share of the samples' root mean square. */
#define FLOOR_SHARE 0.003

float ac_noise_floor(ac_matrix samples) {
    double sum = 0;
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        sum += isnan(samples.data[i]) ? 0 : (double)samples.data[i] * samples.data[i];
    return (float)(FLOOR_SHARE * sqrt(sum / (double)ac_matrix_size(samples)));
}

ac_coding_settings ac_batch_coding(const ac_coding_settings *coding, size_t cols,
                                   float noise_floor) {
    ac_coding_settings settings = *coding;
    if (noise_floor > 0) {
        settings.is_robust = true;
        settings.noise = noise_floor;
        settings.k = ac_max(cols / 2, 1);
    }
    return settings;
}
