/* Lasso codes where float32 is not enough, against a plain solver in higher precision. */
#include "code_level.h"
#include "coding/coder.h"
#include "coding/lasso_method.h"
#include "support.h"

enum { MAX_ATOMS = 7, MAX_COLS = 16 };
typedef long double wide;

static wide objective(ac_matrix atoms, const float *sample, const wide *code, double lambda) {
    wide sum = 0;
    for (size_t k = 0; k < atoms.cols; k++) {
        wide residual = sample[k];
        for (size_t j = 0; j < atoms.rows; j++)
            residual -= code[j] * ac_row(atoms, j)[k];
        sum += residual * residual / 2;
    }
    for (size_t j = 0; j < atoms.rows; j++)
        sum += lambda * fabsl(code[j]);
    return sum;
}

static wide wide_dot(const float *a, const float *b, size_t size) {
    wide sum = 0;
    for (size_t k = 0; k < size; k++)
        sum += (wide)a[k] * b[k];
    return sum;
}

/* Solves the normal equations on the atoms with a sign, by Gauss-Jordan elimination. */
static void solve_with_signs(ac_matrix atoms, const float *sample, const int *signs, double lambda,
                             wide *code) {
    size_t count = atoms.rows;
    wide system[MAX_ATOMS][MAX_ATOMS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const float *atom = ac_row(atoms, i);
        for (size_t j = 0; j < count; j++)
            system[i][j] =
                signs[i] && signs[j] ? wide_dot(atom, ac_row(atoms, j), atoms.cols) : i == j;
        if (signs[i])
            system[i][count] = wide_dot(atom, sample, atoms.cols) - lambda * signs[i];
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        for (size_t i = 0; i < count; i++) {
            wide factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
            for (size_t j = 0; j <= count; j++)
                system[i][j] -= factor * system[pivot][j];
        }
    }
    for (size_t i = 0; i < count; i++)
        code[i] = system[i][count] / system[i][i];
}

/* The optimum has some pattern of signs, so try all of them. */
static wide best_objective(ac_matrix atoms, const float *sample, ac_coding_settings settings) {
    int choices = settings.nonnegative ? 2 : 3;
    wide best = INFINITY;
    for (int pattern = 0; pattern < pow(choices, (double)atoms.rows); pattern++) {
        int signs[MAX_ATOMS] = {0};
        wide code[MAX_ATOMS];
        for (int j = 0, rest = pattern; j < (int)atoms.rows; j++, rest /= choices)
            signs[j] = (int[]){0, 1, -1}[rest % choices];
        solve_with_signs(atoms, sample, signs, settings.lambda, code);
        for (size_t j = 0; settings.nonnegative && j < atoms.rows; j++)
            code[j] = fmaxl(code[j], 0);
        best = fminl(best, objective(atoms, sample, code, settings.lambda));
    }
    return best;
}

static wide code_objective(ac_coding_settings settings, ac_matrix atoms, ac_matrix sample,
                           bool *converged) {
    AC_SCOPED(ac_csr_free) ac_csr codes = {0};
    AC_CODER *coder = ac_coder_new(&settings, atoms, &failure);
    OK(coder && ac_coder_encode(coder, 0, sample, 0, &codes, &failure));
    wide *code = AC_NEW(&pool, wide, atoms.rows);
    for (size_t i = 0; i < codes.entries; i++) {
        OK(codes.values[i] >= 0 || !settings.nonnegative);
        code[codes.columns[i]] = codes.values[i];
    }
    *converged = ac_coder_totals(coder).unconverged == 0;
    return objective(atoms, sample.data, code, settings.lambda);
}

/* Atoms around one direction, with cosines of about 1 - gap. */
static ac_matrix crowded_atoms(size_t count, size_t cols, double gap) {
    ac_matrix atoms = random_units(count, cols);
    ac_matrix centre = random_units(1, cols);
    for (size_t i = 0; i < ac_matrix_size(atoms); i++)
        atoms.data[i] = (float)(centre.data[i % cols] + sqrt(gap) * atoms.data[i]);
    return atoms;
}

static double random_power_of_ten(double low, double high) {
    return pow(10, low + (high - low) * ac_random_uniform(&rng));
}

REPEATED_TEST(codes_are_optimal_or_counted_at_any_coherence_scale_and_lambda, 12) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t unconverged = 0;
    for (int trial = 0; trial < 40; trial++) {
        size_t cols = 2 + ac_random_below(&rng, 7);
        size_t count = 2 + ac_random_below(&rng, 5);
        double gap = trial % 4 == 0 ? 1e-6 : random_power_of_ten(-6, 0);
        double scale = random_power_of_ten(-6, 8);
        ac_matrix atoms = crowded_atoms(count, cols, gap);
        ac_matrix sample = random_units(1, cols);
        for (size_t k = 0; k < cols; k++)
            sample.data[k] *= (float)scale;
        ac_coding_settings settings = {&ac_lasso_method, .nonnegative = round % 4 == 3};
        settings.lambda = trial % 5 == 0 ? 0 : scale * random_power_of_ten(-10, 0);

        /* Zero atoms change nothing, but with this many there is no Gram matrix. */
        ac_matrix padded = ac_matrix_new(&pool, round % 6 == 5 ? 4100 : count, cols);
        memcpy(padded.data, atoms.data, ac_matrix_bytes(atoms));

        bool converged;
        wide reached = code_objective(settings, padded, sample, &converged);
        wide zero = wide_dot(sample.data, sample.data, cols) / 2;
        wide best = best_objective(atoms, sample.data, settings);
        if (!(reached <= zero) || (converged && !(reached <= 1.01 * best + 1e-8 * zero)))
            ck_abort_msg("trial %d: %Lg, where the best is %Lg and zero gives %Lg", trial, reached,
                         best, zero);
        unconverged += !converged;
    }
    ck_assert_uint_le(unconverged, 4);
}

/* Wide Gaussian bumps, as in deconvolution, are dependent but for rounding. */
static ac_matrix bump_atoms(size_t count, double width) {
    ac_matrix atoms = ac_matrix_new(&pool, count, MAX_COLS);
    for (size_t j = 0; j < count; j++)
        for (size_t k = 0; k < MAX_COLS; k++)
            ac_row(atoms, j)[k] =
                (float)exp(-pow(((double)k - (double)j * MAX_COLS / (double)count) / width, 2));
    return atoms;
}

/* A planted code bounds the optimum from above. */
REPEATED_TEST(bumps_are_solved_with_a_tiny_lambda, 20) {
    ac_matrix atoms = bump_atoms(24, 3 + round % 4);
    ac_matrix sample = ac_matrix_new(&pool, 1, MAX_COLS);
    wide planted[24] = {0};
    for (size_t j = 0; j < atoms.rows; j++) {
        planted[j] = 30 * ac_random_normal(&rng);
        for (size_t k = 0; k < MAX_COLS; k++)
            sample.data[k] += (float)(planted[j] * ac_row(atoms, j)[k]);
    }
    bool converged;
    wide reached = code_objective((ac_coding_settings){&ac_lasso_method, .lambda = 1e-6}, atoms,
                                  sample, &converged);
    OK(converged && reached <= objective(atoms, sample.data, planted, 1e-6));
}

REPEATED_TEST(a_code_that_float32_cannot_hold_is_counted_and_beats_the_zero_code, 5) {
    ac_matrix sample = random_units(1, MAX_COLS);
    bool converged;
    wide reached = code_objective((ac_coding_settings){&ac_lasso_method, .lambda = 0},
                                  bump_atoms(16, 8), sample, &converged);
    OK(!converged && reached < 0.49);
}
