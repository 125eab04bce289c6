/* Times the lasso against the SGEMM floor, the one product of the samples with the atoms that any
 * coder needs, and checks every code's KKT residual in double. One thread; samples are scaled to
 * length 1. Usage: lasso ATOMS SAMPLES [LAMBDA]. Prints one JSON object. */
#include "base/progress.h"
#include "dataset/source.h"
#include "dataset/table.h"
#include "diversity/coherence.h"
#include "linalg/blas.h"
#include "linalg/vector.h"
#include "sparse/coder.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 21 };

static bool load(const char *path, ac_table *table, ac_error *error) {
    AC_READER *reader = ac_source_open(&(ac_source){&path, .count = 1}, error);
    return reader && ac_table_load(table, reader, error);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double values[static ROUNDS]) {
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

/* The floor gets its best block size. */
static double time_floor(ac_matrix atoms, ac_matrix samples, ac_matrix products) {
    double best = INFINITY;
    for (size_t block = 128; block <= products.rows; block *= 2) {
        double started = ac_now();
        for (size_t first = 0; first < samples.rows; first += block) {
            ac_matrix part = ac_row_range(samples, first, block);
            ac_multiply(ac_gemm_of(ac_row_range(products, 0, part.rows), ac_plain(part),
                                   ac_transposed(atoms), atoms.cols));
        }
        best = fmin(best, ac_now() - started);
    }
    return best;
}

/* Returns the sample's objective, and raises `worst` to its KKT residual. */
static double check_code(ac_matrix atoms, const float *sample, ac_sparse_row code, double lambda,
                         double *residual, double *worst) {
    double objective = 0;
    for (size_t k = 0; k < atoms.cols; k++) {
        residual[k] = sample[k];
        for (size_t i = 0; i < code.count; i++)
            residual[k] -= (double)code.values[i] * ac_row(atoms, code.columns[i])[k];
        objective += residual[k] * residual[k] / 2;
    }
    for (size_t atom = 0, next = 0; atom < atoms.rows; atom++) {
        double correlation = 0,
               weight = next < code.count && code.columns[next] == atom ? code.values[next++] : 0;
        for (size_t k = 0; k < atoms.cols; k++)
            correlation += residual[k] * ac_row(atoms, atom)[k];
        *worst = fmax(*worst, weight != 0 ? fabs(correlation - copysign(lambda, weight))
                                          : fabs(correlation) - lambda);
        objective += lambda * fabs(weight);
    }
    return objective;
}

static bool benchmark(ac_matrix atoms, ac_matrix samples, double lambda, ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_csr_free) ac_csr codes = {0};
    AC_CODER *coder = ac_coder_new(&(ac_coding_settings){AC_LASSO, .lambda = lambda}, atoms, error);
    ac_matrix products = ac_matrix_new(&arena, 4096, atoms.rows);
    double *residual = AC_NEW(&arena, double, atoms.cols), floors[ROUNDS], times[ROUNDS],
           ratios[ROUNDS];
    if (!coder || !ac_arena_check(&arena, error))
        return false;
    for (size_t round = 0; round < ROUNDS; round++) {
        floors[round] = time_floor(atoms, samples, products);
        double started = ac_now();
        ac_coder_set_atoms(coder, atoms); /* the Gram matrix counts too */
        if (!ac_coder_encode_parallel(coder, samples, &codes, error))
            return false;
        times[round] = ac_now() - started;
        ratios[round] = times[round] / floors[round];
    }
    double objective = 0, worst = 0, count = (double)samples.rows;
    for (size_t i = 0; i < samples.rows; i++)
        objective +=
            check_code(atoms, ac_row(samples, i), ac_csr_row(&codes, i), lambda, residual, &worst);
    printf("{\"objective\": %.7f, \"mean_nonzeros\": %.2f, \"max_kkt_residual\": %.2g, "
           "\"unconverged\": %zu,\n"
           " \"samples_per_second\": %.0f, \"floor_samples_per_second\": %.0f, \"floor_gflops\": "
           "%.1f, \"times_floor\": %.2f}\n",
           objective / count, (double)codes.entries / count, worst,
           ac_coder_totals(coder).unconverged, count / median(times), count / median(floors),
           2e-9 * count * (double)ac_matrix_size(atoms) / median(floors), median(ratios));
    return true;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fputs("usage: lasso ATOMS SAMPLES [LAMBDA]\n", stderr);
        return AC_BAD_USAGE;
    }
    ac_error error;
    AC_TABLE atoms = {0}, samples = {0};
    if (load(argv[1], &atoms, &error) && load(argv[2], &samples, &error) &&
        (atoms.rows.cols == samples.rows.cols ||
         ac_fail(&error, AC_BAD_DATA, "the atoms and the samples differ in length"))) {
        ac_split_rows(samples.rows, samples.rows, NULL);
        if (benchmark(atoms.rows, samples.rows, argc > 3 ? strtod(argv[3], NULL) : 0.15, &error))
            return AC_OK;
    }
    fprintf(stderr, "lasso: %s\n", error.message);
    return (int)error.status;
}
