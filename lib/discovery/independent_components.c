/* The signals are whitened, and then rotated in pairs to the least sum of their entropies, which is
 * the least mutual information (Learned-Miller and Fisher 2003). Entropies come from histograms. An
 * atom that is in half of the samples has the kurtosis of Gaussian noise, so a fixed contrast
 * function would not see it. */
#include "discovery/independent_components.h"

#include "linalg/vector.h"

enum { BINS = 128, COARSE_ANGLES = 10, HALVINGS = 3, MOST_SWEEPS = 8 };

/* The histograms reach this many deviations to each side. */
#define REACH 6.0F

/* In nats. A smaller fall is within the histograms' noise. */
#define LEAST_FALL 0.01

double ac_centre(float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        values[i] -= (float)mean;
    return mean;
}

/* Centres the signals, and applies Gram-Schmidt to them and the inverse steps to the atoms. */
static void whiten(ac_matrix signals, ac_matrix atoms, float *means) {
    size_t count = signals.cols;
    for (size_t j = 0; j < signals.rows; j++) {
        float *signal = ac_row(signals, j);
        means[j] = (float)ac_centre(signal, count);
        for (size_t k = 0; k < j; k++) {
            float overlap =
                (float)(ac_dot_exact(signal, ac_row(signals, k), count) / (double)count);
            ac_add_scaled(signal, -overlap, ac_row(signals, k), count);
            means[j] -= overlap * means[k];
            ac_add_scaled(ac_row(atoms, k), overlap, ac_row(atoms, j), atoms.cols);
        }
        float deviation = (float)(ac_norm(signal, count) / sqrt((double)count));
        float factor = deviation > 0 ? 1 / deviation : 0;
        ac_scale(signal, factor, count);
        means[j] *= factor;
        ac_scale(ac_row(atoms, j), deviation, atoms.cols);
    }
}

AC_INLINE int32_t bin_of(float value) {
    float place = (value + REACH) * (BINS / (2 * REACH));
    place = place > 0 ? place : 0;
    return (int32_t)(place < BINS - 1 ? place : BINS - 1);
}

/* The sum of the two entropies after a rotation, less a constant. */
AC_INLINE void measure_body(const float *first, const float *second, size_t count, float angle,
                            double *entropy) {
    enum { RUN = 256 };
    float cosine = cosf(angle);
    float sine = sinf(angle);
    uint32_t histograms[2 * BINS] = {0};
    for (size_t start = 0; start < count; start += RUN) {
        size_t size = ac_min(RUN, count - start);
        int32_t bins[2][RUN];
        for (size_t i = 0; i < size; i++) {
            bins[0][i] = bin_of(cosine * first[start + i] + sine * second[start + i]);
            bins[1][i] = bin_of(cosine * second[start + i] - sine * first[start + i]) + BINS;
        }
        for (size_t i = 0; i < size; i++) {
            histograms[bins[0][i]]++;
            histograms[bins[1][i]]++;
        }
    }
    double sum = 0;
    for (size_t bin = 0; bin < AC_COUNT(histograms); bin++)
        sum -= histograms[bin] > 1 ? (float)histograms[bin] * logf((float)histograms[bin]) : 0;
    *entropy = sum / (double)count;
}
AC_VECTORIZED(measure,
              (const float *first, const float *second, size_t count, float angle, double *entropy),
              (first, second, count, angle, entropy))

/* 0 if no rotation clearly lowers the entropies. */
static float best_angle(const float *first, const float *second, size_t count) {
    double present;
    measure(first, second, count, 0, &present);
    double least = present;
    float best = 0;
    float step = (float)M_PI_2 / COARSE_ANGLES;
    for (int reach = COARSE_ANGLES / 2, level = 0; level <= HALVINGS; level++, reach = 1) {
        float centre = best;
        for (int turn = -reach; turn <= reach; turn++) {
            double entropy = least;
            if (turn != 0)
                measure(first, second, count, centre + (float)turn * step, &entropy);
            if (entropy < least) {
                least = entropy;
                best = centre + (float)turn * step;
            }
        }
        step /= 2;
    }
    return least < present - LEAST_FALL ? best : 0;
}

static void rotate(ac_matrix rows, size_t j, size_t k, float angle) {
    float *first = ac_row(rows, j);
    float *second = ac_row(rows, k);
    float cosine = cosf(angle);
    float sine = sinf(angle);
    for (size_t i = 0; i < rows.cols; i++) {
        float turned = cosine * first[i] + sine * second[i];
        second[i] = cosine * second[i] - sine * first[i];
        first[i] = turned;
    }
}

void ac_make_independent(ac_matrix signals, ac_matrix atoms) {
    float means[AC_MAX_COMPONENTS] = {0};
    whiten(signals, atoms, means);
    bool has_turned = true;
    for (int sweep = 0; has_turned && sweep < MOST_SWEEPS; sweep++) {
        has_turned = false;
        for (size_t j = 0; j < signals.rows; j++) {
            for (size_t k = 0; k < j; k++) {
                float angle = best_angle(ac_row(signals, j), ac_row(signals, k), signals.cols);
                if (angle == 0)
                    continue;
                rotate(signals, j, k, angle);
                rotate(atoms, j, k, angle);
                rotate((ac_matrix){means, signals.rows, 1}, j, k, angle);
                has_turned = true;
            }
        }
    }
    for (size_t j = 0; j < atoms.rows; j++)
        ac_scale(ac_row(atoms, j), means[j] < 0 ? -1 : 1, atoms.cols);
}
