/* Times a coder against the SGEMM floor, the one product of the samples with the atoms that any
 * coder needs, and checks the codes in double. Prints one JSON object. */
#include "base/progress.h"
#include "base/threads.h"
#include "coding/coder.h"
#include "coding/coding_settings.h"
#include "dataset/source.h"
#include "dataset/table.h"
#include "linalg/blas.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 5, LARGEST_BLOCK = 512, CHECKED_SAMPLES = 5000 };

static bool load(const char *path, ac_table *table, ac_error *error) {
    AC_READER *reader = ac_source_open(&(ac_source){&path, .count = 1, .allows_nan = true}, error);
    return reader && ac_table_load(table, reader, error);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double values[static ROUNDS]) {
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

/* The floor gets its best block size. */
static double time_floor(ac_matrix atoms, ac_matrix samples, ac_matrix products) {
    double best = INFINITY;
    for (size_t block = 128; block <= LARGEST_BLOCK; block *= 2) {
        double started = ac_now();
#pragma omp parallel for num_threads(ac_threads())
        for (size_t first = 0; first < samples.rows; first += block) {
            ac_matrix part = ac_row_range(samples, first, block);
            ac_matrix out =
                ac_row_range(products, (size_t)omp_get_thread_num() * LARGEST_BLOCK, part.rows);
            ac_multiply_by_blas(ac_gemm_of(out, ac_plain(part), ac_transposed(atoms), atoms.cols));
        }
        best = fmin(best, ac_now() - started);
    }
    return best;
}

/* Returns the code's L1 norm, and writes its residual, which is 0 where the sample is NaN. */
static double fit_code(ac_matrix atoms, const float *sample, ac_sparse_row code, double *residual) {
    double size = 0;
    for (size_t k = 0; k < atoms.cols; k++)
        residual[k] = sample[k];
    for (size_t i = 0; i < code.count; i++) {
        for (size_t k = 0; k < atoms.cols; k++)
            residual[k] -= (double)code.values[i] * ac_row(atoms, code.columns[i])[k];
        size += fabsf(code.values[i]);
    }
    for (size_t k = 0; k < atoms.cols; k++)
        residual[k] = isnan(sample[k]) ? 0 : residual[k];
    return size;
}

static double kkt_residual(const ac_coding_settings *settings, ac_matrix atoms, size_t place,
                           ac_sparse_row code, const double *residual) {
    const float *weights = ac_weights_of(settings, place);
    double worst = 0;
    for (size_t atom = 0, next = 0; atom < atoms.rows; atom++) {
        double value = next < code.count && code.columns[next] == atom ? code.values[next++] : 0;
        double lambda = settings->lambda * (weights ? weights[atom] : 1);
        double correlation = -settings->ridge * value;
#pragma omp simd reduction(+ : correlation)
        for (size_t k = 0; k < atoms.cols; k++)
            correlation += residual[k] * ac_row(atoms, atom)[k];
        double size = settings->nonnegative ? correlation : fabs(correlation);
        worst =
            fmax(worst, value != 0 ? fabs(correlation - copysign(lambda, value)) : size - lambda);
    }
    return worst;
}

static bool benchmark(ac_matrix atoms, ac_matrix samples, ac_coding_settings settings,
                      ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_csr_free) ac_csr codes = {0};
    AC_CODER *coder = ac_coder_new(&settings, atoms, error);
    ac_matrix products = ac_matrix_new(&arena, (size_t)ac_threads() * LARGEST_BLOCK, atoms.rows);
    double *residual = AC_NEW(&arena, double, atoms.cols);
    float *scratch = AC_NEW(&arena, float, atoms.cols);
    double floors[ROUNDS];
    double times[ROUNDS];
    double ratios[ROUNDS];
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
    size_t checked =
        ac_min(samples.rows, ac_min(CHECKED_SAMPLES, 1000000000 / ac_matrix_size(atoms)));
    double objective = 0;
    double size = 0;
    double worst = 0;
    double count = (double)samples.rows;
    for (size_t i = 0; i < samples.rows; i++) {
        ac_sparse_row code = ac_csr_row(&codes, i);
        objective +=
            ac_measure_code(&settings, atoms, ac_row(samples, i), i, code, scratch).objective;
        size += fit_code(atoms, ac_row(samples, i), code, residual);
        if (i < checked && settings.method->uses_lambda && settings.error == 0)
            worst = fmax(worst, kkt_residual(&settings, atoms, i, code, residual));
    }
    printf("{\"objective\": %.8f, \"l1_norm\": %.8f, "
           "\"nonzeros\": %.2f, \"kkt_residual\": %.2g, \"unconverged\": %zu, "
           "\"rate\": %.0f, \"floor_rate\": %.0f, \"times_floor\": %.2f}\n",
           objective / count, size / count, (double)codes.entries / count, worst,
           ac_coder_totals(coder).unconverged, count / median(times), count / median(floors),
           median(ratios));
    return true;
}

/* `words` are the method, its lambda or k, the threads, and then keys and values in turn. */
static bool read_settings(char **words, ac_config *config, ac_coding_settings *settings,
                          ac_error *error) {
    ac_keys keys = AC_KEYS("coding");
    const char *amount = strcmp(words[0], "lasso") == 0 ? "coding.lambda" : "coding.k";
    if (!ac_config_override(config, "coding.method", words[0], keys, error) ||
        !ac_config_override(config, amount, words[1], keys, error))
        return false;
    ac_set_threads((int)fmax(1, strtod(words[2], NULL)));
    for (words += 3; words[0]; words += 2)
        if (!ac_config_override(config, words[0], words[1], keys, error))
            return false;
    ac_config_read(config, &ac_coding_section, settings);
    return true;
}

static bool run(char **arguments, ac_error *error) {
    ac_schema schema = AC_SECTIONS(&ac_coding_section);
    AC_SCOPED(ac_config_free) ac_config config = {0};
    ac_coding_settings settings = {0};
    AC_TABLE atoms = {0};
    AC_TABLE samples = {0};
    AC_TABLE weights = {0};
    if (!ac_config_init(&config, schema, error) ||
        !read_settings(arguments + 2, &config, &settings, error) ||
        !load(arguments[0], &atoms, error) || !load(arguments[1], &samples, error) ||
        (settings.weights_path && !load(settings.weights_path, &weights, error)))
        return false;
    if (atoms.rows.cols != samples.rows.cols)
        return ac_fail(error, AC_BAD_DATA, "the atoms and the samples differ in length");
    settings.weights = weights.rows;
    return benchmark(atoms.rows, samples.rows, settings, error);
}

int main(int argc, char **argv) {
    if (argc < 6 || argc % 2) {
        fputs("usage: coding ATOMS SAMPLES METHOD LAMBDA|K THREADS [KEY VALUE]...\n", stderr);
        return AC_BAD_USAGE;
    }
    ac_error error;
    if (run(argv + 1, &error))
        return AC_OK;
    fprintf(stderr, "coding: %s\n", error.message);
    return (int)error.status;
}
