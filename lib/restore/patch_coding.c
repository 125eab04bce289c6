/* For each patch x, less its mean, the problem is to find the sparsest code a with
 *     |x - aW| <= residual sqrt(n),
 * where n is the number of its values. Noise has no sparse code, so aW leaves it behind. Each pixel
 * is then the mean of the patches aW that cover it. This is Elad and Aharon's (2006) scheme. The
 * dictionary W is learned from the noisy patches too, but by the lasso, not by their K-SVD. */
#include "restore/patch_coding.h"

#include "base/random.h"
#include "coding/coder.h"
#include "coding/lasso_method.h"
#include "coding/pursuit.h"
#include "features/patches.h"
#include "linalg/vector.h"
#include "restore/tiles.h"

#include <string.h>

enum { MAX_ATOMS_IN_CODE = 32, MAX_DRAWS_PER_SAMPLE = 4 };

/* The lambda of learning is the larger of these multiples of the noise's deviation and of the
 * patches' mean length. A smaller one would only make the codes slower. */
#define LAMBDA_BY_NOISE 3.25
#define LAMBDA_BY_LENGTH 0.05

/* For a sound, the hop between windows is their length divided by this. */
enum { HOPS_IN_WINDOW = 32 };

double ac_noise_ceiling(ac_shape patch, double noise) {
    /* The root mean square of n values of noise has the deviation noise / sqrt(2 n). */
    return noise * (1 + 1 / sqrt((double)ac_shape_values(patch)));
}

/* Cuts a patch and subtracts each channel's mean. Returns the centred patch's length. */
AC_INLINE double cut_centred(const ac_image *signal, ac_shape patch, size_t left, size_t top,
                             float *values, float *means) {
    size_t size = ac_shape_values(patch);
    ac_cut_patch(signal, patch, left, top, values);
    for (size_t c = 0; c < patch.channels; c++) {
        double sum = 0;
        for (size_t i = c; i < size; i += patch.channels)
            sum += values[i];
        means[c] = (float)(sum / (double)(patch.height * patch.width));
        for (size_t i = c; i < size; i += patch.channels)
            values[i] -= means[c];
    }
    return ac_norm(values, size);
}

static void fill_with_noise(ac_matrix atoms, uint64_t seed) {
    ac_random random = ac_random_for(seed, "unused atoms", 0);
    ac_random_fill(&random, atoms.data, ac_matrix_size(atoms), 1);
    ac_split_rows(atoms, atoms, NULL);
}

bool ac_learn_from_patches(const ac_image *signal, ac_shape patch, double noise,
                           ac_learning_task task, ac_matrix atoms, ac_learning_result *outcome,
                           ac_error *error) {
    enum { MAX_SAMPLE_VALUES = 1 << 23 };
    AC_SCRATCH arena = {0};
    size_t across = signal->width - patch.width + 1;
    size_t down = signal->height - patch.height + 1;
    size_t wanted = ac_min(across * down, MAX_SAMPLE_VALUES / atoms.cols);
    ac_matrix samples = ac_matrix_new(&arena, wanted, atoms.cols);
    float *means = AC_NEW(&arena, float, patch.channels);
    if (!ac_arena_check(&arena, error))
        return false;
    /* Patches that are little more than noise would teach the atoms noise. */
    double least_length = 1.05 * ac_noise_ceiling(patch, noise) * sqrt((double)atoms.cols);
    ac_random random = ac_random_for(task.seed, "patches to learn from", 0);
    double length_sum = 0;
    samples.rows = 0;
    for (size_t draw = 0; draw < MAX_DRAWS_PER_SAMPLE * wanted && samples.rows < wanted; draw++) {
        size_t left = ac_random_below(&random, across);
        size_t top = ac_random_below(&random, down);
        double length = cut_centred(signal, patch, left, top, ac_row(samples, samples.rows), means);
        if (length > least_length) {
            samples.rows++;
            length_sum += length;
        }
    }
    if (samples.rows == 0) {
        fill_with_noise(atoms, task.seed);
        return true;
    }
    task.samples = samples;
    task.coding = (ac_coding_settings){
        &ac_lasso_method, .lambda = fmax(LAMBDA_BY_NOISE * noise,
                                         LAMBDA_BY_LENGTH * length_sum / (double)samples.rows)};
    task.is_quiet = true;
    task.dictionary.repair = false;
    return ac_learn_atoms(&task, atoms, outcome, error);
}

typedef struct {
    const ac_patch_coding *coding;
    const ac_image *signal;
    ac_coding_settings settings;
    ac_coder *coder;
} approximation;

/* The patches of a tile that wait to be coded together. */
typedef struct {
    ac_matrix values, means;
    size_t lefts[AC_BLOCK_ROWS], tops[AC_BLOCK_ROWS];
    size_t count;
    float *estimate;
    ac_csr codes;
    ac_arena arena;
} queue;

static void free_queue(queue *waiting) {
    ac_csr_free(&waiting->codes);
    ac_arena_free(&waiting->arena);
}

static void add_with_means(ac_tile *tile, queue *waiting, size_t place) {
    const float *means = ac_row(waiting->means, place);
    for (size_t c = 0; c < waiting->means.cols; c++)
        for (size_t i = c; i < waiting->values.cols; i += waiting->means.cols)
            waiting->estimate[i] += means[c];
    ac_tile_add(tile, waiting->lefts[place], waiting->tops[place], waiting->estimate, 1);
}

static bool code_queue(const approximation *work, int thread, ac_tile *tile, queue *waiting,
                       ac_error *error) {
    size_t size = waiting->values.cols;
    ac_csr_clear(&waiting->codes);
    if (!ac_coder_encode(work->coder, thread, ac_row_range(waiting->values, 0, waiting->count), 0,
                         &waiting->codes, error))
        return false;
    double enough = work->coding->residual * sqrt((double)size);
    for (size_t place = 0; place < waiting->count; place++) {
        const float *values = ac_row(waiting->values, place);
        ac_code_quality fit =
            ac_measure_code(&work->settings, work->coding->atoms, values, 0,
                            ac_csr_row(&waiting->codes, place), waiting->estimate);
        /* A code that reached the limit on atoms leaves signal in its residual, so at most the
         * noise's length of that residual is removed. */
        double length = sqrt(fit.squared_error);
        ac_scale(waiting->estimate, length > enough ? (float)(-enough / length) : -1, size);
        ac_add_scaled(waiting->estimate, 1, values, size);
        add_with_means(tile, waiting, place);
    }
    waiting->count = 0;
    return true;
}

static bool holds_missing(const approximation *work, size_t left, size_t top) {
    ac_shape patch = work->coding->patch;
    for (size_t y = top; y < top + patch.height; y++) {
        const bool *line =
            work->coding->missing + (y * work->signal->width + left) * patch.channels;
        if (memchr(line, true, patch.width * patch.channels))
            return true;
    }
    return false;
}

static bool approximate_tile(void *context, int thread, ac_tile *tile, ac_error *error) {
    const approximation *work = context;
    size_t size = ac_shape_values(tile->patch);
    AC_SCOPED(free_queue) queue waiting = {0};
    waiting.values = ac_matrix_new(&waiting.arena, AC_BLOCK_ROWS, size);
    waiting.means = ac_matrix_new(&waiting.arena, AC_BLOCK_ROWS, tile->patch.channels);
    waiting.estimate = AC_NEW(&waiting.arena, float, size);
    if (!ac_arena_check(&waiting.arena, error))
        return false;
    double enough = work->coding->residual * sqrt((double)size);
    for (size_t row = tile->down.first; row < tile->down.end; row++) {
        for (size_t column = tile->across.first; column < tile->across.end; column++) {
            size_t place = waiting.count;
            size_t left = ac_patch_start(tile->across.axis, column);
            size_t top = ac_patch_start(tile->down.axis, row);
            if (work->coding->missing && !holds_missing(work, left, top))
                continue;
            waiting.lefts[place] = left;
            waiting.tops[place] = top;
            if (cut_centred(work->signal, tile->patch, left, top, ac_row(waiting.values, place),
                            ac_row(waiting.means, place)) <= enough) {
                memset(waiting.estimate, 0, size * sizeof(float));
                add_with_means(tile, &waiting, place);
                continue;
            }
            waiting.count++;
            if (waiting.count == AC_BLOCK_ROWS && !code_queue(work, thread, tile, &waiting, error))
                return false;
        }
    }
    return code_queue(work, thread, tile, &waiting, error);
}

bool ac_approximate_patches(const ac_patch_coding *coding, const ac_image *signal, ac_image *result,
                            ac_error *error) {
    approximation work = {
        coding, signal,
        .settings = {&ac_ormp_method, .k = MAX_ATOMS_IN_CODE, .error = coding->residual}};
    AC_CODER *coder = ac_coder_new(&work.settings, coding->atoms, error);
    if (!coder)
        return false;
    work.coder = coder;
    size_t step = coding->patch.height > 1 ? 1 : ac_max(coding->patch.width / HOPS_IN_WINDOW, 1);
    return ac_average_patches(&(ac_patch_estimator){coding->patch, step, approximate_tile, &work},
                              result, error);
}
