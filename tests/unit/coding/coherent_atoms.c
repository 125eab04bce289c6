/* Every method, in every mode, on atoms that are nearly dependent. All judging is in double. */
#include "code_level.h"
#include "coding/coding_settings.h"
#include "coding/pursuit.h"
#include "coding/support.h"

enum { COLS = 32, PLANTED = 3, LONGEST = 14 };
typedef enum { PEAKS, DECAYS, DUPLICATES, FAMILIES } family;

/* Each atom of the duplicates is one of 8, moved by between 1e-8 and 1e-2. */
static ac_matrix coherent_atoms(family kind, size_t count) {
    ac_matrix atoms = random_matrix(count, COLS);
    double width = 0.04 + 0.1 * ac_random_uniform(&rng);
    for (size_t j = 0; j < count; j++) {
        double place = (double)j / (double)(count - 1);
        double nearness = pow(10, -2 - 6 * ac_random_uniform(&rng));
        for (size_t k = 0; k < COLS; k++) {
            double time = (double)k / (COLS - 1);
            float *value = &ac_row(atoms, j)[k];
            if (kind == PEAKS)
                *value = (float)exp(-0.5 * pow((time - place) / width, 2));
            else if (kind == DECAYS)
                *value = (float)exp(-time * 0.3 * pow(200, place));
            else if (j >= 8)
                *value = (float)(ac_row(atoms, j % 8)[k] + nearness * *value);
        }
    }
    return atoms;
}

/* Positive sums of a few atoms, with each value moved by at most `noise`. */
static ac_matrix mixtures(ac_matrix atoms, size_t count, double noise, double missing) {
    ac_matrix samples = ac_matrix_new(&pool, count, COLS);
    for (size_t i = 0; i < count; i++) {
        float *sample = ac_row(samples, i);
        for (size_t part = 0; part < PLANTED; part++) {
            const float *atom = ac_row(atoms, ac_random_below(&rng, atoms.rows));
            double weight = 0.2 + ac_random_uniform(&rng);
            for (size_t k = 0; k < COLS; k++)
                sample[k] += (float)(weight * atom[k]);
        }
        for (size_t k = 0; k < COLS; k++)
            sample[k] += ac_random_uniform(&rng) < missing
                             ? NAN
                             : (float)(noise * (2 * ac_random_uniform(&rng) - 1));
    }
    return samples;
}

static ac_matrix as_counts(ac_matrix samples) {
    ac_matrix counts = copy_matrix(samples);
    for (size_t i = 0; i < ac_matrix_size(counts); i++)
        counts.data[i] = roundf(100 * fabsf(counts.data[i]));
    return counts;
}

typedef struct {
    double squared_error, objective;
    double energy, observed; /* the sample's squared length, and its number of values */
} verdict;

static verdict judge(const ac_coding_settings *settings, ac_matrix atoms, const float *sample,
                     const float *code) {
    verdict result = {0};
    double residual[COLS];
    for (size_t k = 0; k < COLS; k++)
        residual[k] = sample[k];
    for (size_t j = 0; j < atoms.rows; j++) {
        double weight = code[j];
        OK(weight >= 0 || !settings->nonnegative);
        for (size_t k = 0; weight != 0 && k < COLS; k++)
            residual[k] -= weight * ac_row(atoms, j)[k];
        if (settings->error == 0)
            result.objective +=
                ac_l1_weight(settings) * fabs(weight) + settings->ridge * weight * weight / 2;
    }
    for (size_t k = 0; k < COLS; k++) {
        if (isnan(sample[k]))
            continue;
        result.squared_error += residual[k] * residual[k];
        result.energy += (double)sample[k] * sample[k];
        result.observed++;
    }
    result.objective += result.squared_error / 2;
    return result;
}

static void expect_no_worse_than_zero(ac_coding_settings settings, ac_matrix atoms,
                                      ac_matrix samples) {
    ac_matrix codes = encode(settings, atoms, samples);
    size_t short_of_goal = 0;
    for (size_t i = 0; i < samples.rows; i++) {
        verdict fit = judge(&settings, atoms, ac_row(samples, i), ac_row(codes, i));
        if (!(fit.objective <= fit.energy / 2))
            ck_abort_msg("%s, sample %zu: %g times the zero code's objective",
                         settings.method->name, i, 2 * fit.objective / fit.energy);
        double goal = settings.error * settings.error * fit.observed;
        short_of_goal += goal > 0 && fit.squared_error > 1.01 * goal + 2e-9 * fit.energy;
    }
    /* The planted code reaches the goal, so a code that does not must be reported. */
    ck_assert_msg(short_of_goal <= totals.unconverged,
                  "%s: %zu codes miss the error, and %zu are unconverged", settings.method->name,
                  short_of_goal, totals.unconverged);
}

static void expect_each_atom_to_help(ac_coding_settings settings, ac_matrix atoms,
                                     ac_matrix samples, size_t longest) {
    double *before = AC_NEW(&pool, double, samples.rows);
    for (settings.k = 1; settings.k <= longest; settings.k++) {
        ac_matrix codes = encode(settings, atoms, samples);
        for (size_t i = 0; i < samples.rows; i++) {
            verdict fit = judge(&settings, atoms, ac_row(samples, i), ac_row(codes, i));
            double limit = settings.k == 1 ? fit.energy : before[i];
            if (!(fit.squared_error <= (1 + 1e-6) * limit + 1e-12 * fit.energy))
                ck_abort_msg("%s, sample %zu: atom %zu raises the squared residual from %g to %g",
                             settings.method->name, i, settings.k, limit, fit.squared_error);
            before[i] = fit.squared_error;
        }
    }
}

/* The round's digits choose the family, the signs, the gaps and the noise. The last rounds have too
 * many atoms for a Gram matrix. */
REPEATED_TEST(no_code_is_worse_than_zero_or_than_a_shorter_one, 48) {
    use_code_level(round % 5 % AC_CODE_LEVELS);
    bool is_large = round >= 36;
    bool has_gaps = round / FAMILIES & 2;
    double noise = (double[]){1e-6, 1e-3, 0.05, 1e-3}[round / 12];
    ac_matrix atoms =
        coherent_atoms((family)(round % FAMILIES),
                       is_large ? AC_MAX_GRAM_ATOMS + 1 : 60 + ac_random_below(&rng, 200));
    ac_matrix samples = mixtures(atoms, is_large ? 1 : 8, noise, has_gaps ? 0.4 : 0);
    const ac_field *methods = ac_schema_find(AC_SECTIONS(&ac_coding_section), "coding.method");
    for (size_t i = 0; methods->entries(i).name; i++) {
        const ac_coding_method *method = methods->entries(i).value;
        ac_coding_settings plain = {method, .lambda = noise / 10, .k = COLS,
                                    .nonnegative = round / FAMILIES & 1, .noise = noise / 2};
        expect_no_worse_than_zero(plain, atoms, samples);
        if (method->uses_k)
            expect_each_atom_to_help(plain, atoms, samples, is_large ? 7 : LONGEST);
        ac_coding_settings other = plain;
        other.error = method->uses_noise ? 0 : noise;
        other.noise = is_large ? noise : 0; /* an estimate takes many codes */
        expect_no_worse_than_zero(other, atoms,
                                  method->uses_noise ? ac_row_range(samples, 0, 2) : samples);
        other = plain;
        other.ridge = 1e-6;
        if (method->uses_lambda && !is_large)
            expect_no_worse_than_zero(other, atoms, samples);
        other = plain;
        other.noise_model = AC_COUNT_NOISE;
        other.dispersion = 100;
        if (method->for_counts && round % FAMILIES != DUPLICATES)
            expect_no_worse_than_zero(other, atoms, as_counts(samples));
    }
}

/* Being no worse than zero is not enough: a pursuit must not give up where float32 does. */
REPEATED_TEST(pursuit_on_overlapping_peaks_reaches_the_noise, 4) {
    ac_matrix atoms = coherent_atoms(PEAKS, 256);
    ac_matrix samples = mixtures(atoms, 50, 1e-3, 0);
    ac_coding_settings settings = {round & 1 ? &ac_ormp_method : &ac_omp_method, .k = AC_MAX_ATOMS,
                                   .error = 1e-3, .nonnegative = round & 2};
    expect_no_worse_than_zero(settings, atoms, samples);
    ck_assert_uint_eq(totals.unconverged, 0);
}

/* The sample is the difference of two atoms, over 3e-6. */
TEST(a_fit_that_needs_huge_weights_is_reported_as_unconverged) {
    ac_matrix atoms = {(float[]){1, 0, 1, 3e-6F}, 2, 2};
    ac_matrix sample = {(float[]){0.5F, 1}, 1, 2};
    ac_matrix code = encode((ac_coding_settings){&ac_ormp_method, .k = 2}, atoms, sample);
    NEAR(code.data[0] + code.data[1], 0.5, 1e-4);
    ck_assert_uint_eq(totals.unconverged, 1);
}
