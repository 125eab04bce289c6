/* The problem is to minimize the coherence, max |u_i . u_j|, over unit rows. A maximum is not
 * smooth, so the search minimizes an energy in its place,
 *     E = sum over pairs of max(0, |u_i . u_j| - level)^2,
 * by L-BFGS. E is zero exactly when the coherence is at most the level. Where E stays positive, the
 * level is raised towards the mean |cos| of the pairs above it, and the descent goes on. The levels
 * approach a local minimum of the coherence from below. This is the soft-sphere method for jammed
 * packings (O'Hern et al. 2003), applied to lines. Restarts look for a better local minimum. */
#include "diversity/packing.h"

#include "base/progress.h"
#include "base/random.h"
#include "diversity/coherence.h"
#include "diversity/symmetric_rows.h"
#include "linalg/blas.h"
#include "linalg/lbfgs.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

enum { BAND = 256, MAX_LEVELS = 12, NEARBY_RESTARTS = 8 };

/* Effort is counted in multiplications, not seconds, so that results repeat. */
#define RESTART_BUDGET 2e10
#define MIN_EVALUATIONS 1500.0

/* Only small matrices gain much from restarts. A large one is given up once its first descent puts
 * the local minimum this far above tau. It then gets a few short descents, only to find a tau that
 * can be met. */
#define HOPELESS_RATIO 1.02
enum { FIRST_LOOK = 20, ROUGH_LEVELS = 5, ROUGH_ITERATIONS = 8 };

/* Half of the tolerance; the other half covers the rounding to float. */
#define ACCEPTED (0.5 * AC_TAU_TOLERANCE)

typedef struct {
    size_t rows, cols;
    double level;
    double *units, *inverse_lengths, *band;
    double coherence, energy, excess; /* at the point last evaluated; `excess` sums unsquared */
    double evaluations_left;
    size_t evaluations;
    ac_progress *progress;
} landscape;

static void normalize(landscape *land, const double *point) {
    for (size_t i = 0; i < land->rows; i++) {
        const double *row = point + i * land->cols;
        double square = ac_dot_double(row, row, land->cols);
        land->inverse_lengths[i] = square > 0 ? 1 / sqrt(square) : 0;
        for (size_t k = 0; k < land->cols; k++)
            land->units[i * land->cols + k] = row[k] * land->inverse_lengths[i];
    }
}

static double evaluate(void *context, const double *point, double *gradient) {
    landscape *land = context;
    size_t rows = land->rows;
    size_t cols = land->cols;
    double level = land->level;
    double energy = 0;
    double excess = 0;
    double coherence = 0;
    normalize(land, point);
    for (size_t first = 0; first < rows; first += BAND) {
        size_t count = ac_min(BAND, rows - first);
        double *band = land->band;
        ac_multiply_double(band, count, rows, cols, land->units + first * cols, false, land->units,
                           true, 0);
        for (size_t i = 0; i < count; i++)
            band[i * rows + first + i] = 0;
#pragma omp simd reduction(+ : energy, excess) reduction(max : coherence)
        for (size_t i = 0; i < count * rows; i++) {
            double size = fabs(band[i]);
            double over = size > level ? size - level : 0;
            coherence = size > coherence ? size : coherence;
            energy += over * over;
            excess += over;
            band[i] = copysign(2 * over, band[i]);
        }
        ac_multiply_double(gradient + first * cols, count, cols, rows, band, false, land->units,
                           false, 0);
    }
    for (size_t i = 0; i < rows; i++) {
        double *slope = gradient + i * cols;
        double *unit = land->units + i * cols;
        double radial = ac_dot_double(slope, unit, cols);
        for (size_t k = 0; k < cols; k++)
            slope[k] = (slope[k] - radial * unit[k]) * land->inverse_lengths[i];
    }
    land->coherence = coherence;
    land->energy = energy / 2; /* each pair was met twice */
    land->excess = excess / 2;
    land->evaluations_left--;
    land->evaluations++;
    ac_progress_update(land->progress, land->evaluations);
    return land->energy;
}

static double evaluation_cost(size_t rows, size_t cols) {
    return (2.0 * (double)cols + 20) * (double)rows * (double)rows + 400.0 * (double)(rows * cols) +
           2e4;
}

static bool is_large(size_t rows, size_t cols) {
    return evaluation_cost(rows, cols) * MIN_EVALUATIONS > RESTART_BUDGET;
}

bool ac_is_surely_jammed(size_t rows, size_t cols, double tau) {
    return is_large(rows, cols) &&
           HOPELESS_RATIO * tau < ac_cosine_of_nearest(2.0 * (double)cols, rows, cols);
}

/* Lowers the energy at the present level, and leaves `land` evaluated at the end. */
static bool relax(landscape *land, double *point, double *gradient, size_t iterations, double goal,
                  ac_error *error) {
    ac_lbfgs_problem problem = {.evaluate = evaluate,
                                .context = land,
                                .size = land->rows * land->cols,
                                .max_iterations = iterations,
                                .goal = goal,
                                .stall = 0.01};
    if (!ac_lbfgs_minimize(&problem, point, error))
        return false;
    evaluate(land, point, gradient);
    return true;
}

/* The mean |cos|, weighted by its excess over the level. At a minimum of the energy, it lies below
 * the local minimum of the coherence. */
static double estimate_minimum(const landscape *land) {
    return land->level + land->energy / land->excess;
}

/* For a tau that is out of reach: takes a few short descents, so that the error can name a
 * coherence that can be met. */
static bool give_up(landscape *land, double *point, double *gradient, ac_error *error) {
    for (int round = 0; round < ROUGH_LEVELS; round++) {
        land->level += 0.7 * (estimate_minimum(land) - land->level);
        if (!relax(land, point, gradient, ROUGH_ITERATIONS, 0, error))
            return false;
        if (land->excess == 0)
            break;
    }
    land->evaluations_left = 0;
    return true;
}

/* Finds the local minimum of the coherence by raising the level towards it from below. Gives up
 * once the level shows that it cannot beat `best`. */
static bool descend(landscape *land, double *point, double *gradient, double tau, double best,
                    ac_error *error) {
    for (int round = 0; round < MAX_LEVELS; round++) {
        double room = fmax(tau + ACCEPTED - land->level, ACCEPTED);
        bool is_jammed = tau > 0 && ac_is_surely_jammed(land->rows, land->cols, tau);
        size_t iterations = is_jammed ? FIRST_LOOK : (size_t)fmax(land->evaluations_left, 100);
        if (!relax(land, point, gradient, iterations, room * room, error))
            return false;
        if (land->coherence <= fmax(tau, land->level) + ACCEPTED || land->evaluations_left <= 0)
            break;
        double estimate = estimate_minimum(land);
        if (tau > 0 && is_large(land->rows, land->cols) && estimate > HOPELESS_RATIO * tau)
            return give_up(land, point, gradient, error);
        if (estimate > best)
            break;
        land->level = land->level < tau && estimate < tau + 1e-3
                          ? tau
                          : land->level + 0.8 * (estimate - land->level);
    }
    return true;
}

/* Chooses the start of one search: either random symmetric rows, or the best rows so far with noise
 * of varying size. Even the first start gets a little noise, since the given rows can be a saddle
 * point. */
static void draw_start(ac_matrix best, size_t restart, double *point, size_t *turns,
                       ac_random *random) {
    if (restart % 4 != 0 && restart > NEARBY_RESTARTS) {
        ac_symmetric_rows(point, best.rows, best.cols, turns, random);
        return;
    }
    size_t turn = restart > NEARBY_RESTARTS ? restart / 4 : restart;
    double shake =
        (restart == 0 ? 1e-4 : 0.125 * pow(2, (double)(turn % 8))) / sqrt((double)best.cols);
    for (size_t i = 0; i < ac_matrix_size(best); i++)
        point[i] = best.data[i] + shake * ac_random_normal(random);
}

bool ac_pack(ac_matrix units, double tau, double effort, double *coherence, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t size = ac_matrix_size(units);
    double cost = evaluation_cost(units.rows, units.cols);
    AC_PROGRESS *progress = ac_progress_start("steps of the search for a lower coherence", 0, 0);
    landscape land = {units.rows,
                      units.cols,
                      .units = AC_NEW(&arena, double, size),
                      .inverse_lengths = AC_NEW(&arena, double, units.rows),
                      .band = AC_NEW(&arena, double, ac_min(BAND, units.rows) * units.rows),
                      .evaluations_left = effort * fmax(RESTART_BUDGET / cost, MIN_EVALUATIONS),
                      .progress = progress};
    double *point = AC_NEW(&arena, double, size);
    double *gradient = AC_NEW(&arena, double, size);
    size_t *turns = AC_NEW(&arena, size_t, units.cols);
    if (!ac_arena_check(&arena, error))
        return false;

    double bound = ac_welch_bound(units.rows, units.cols);
    *coherence = INFINITY;
    for (size_t restart = 0; land.evaluations_left > 0 && *coherence > fmax(tau, bound) + ACCEPTED;
         restart++) {
        ac_random random = ac_random_for(0, "packing", restart);
        draw_start(units, restart, point, turns, &random);
        /* A lower first level smooths the energy, and different levels lead to different minima. */
        land.level = restart == 0 ? fmax(tau - 1e-4, 0)
                                  : fmax(tau, bound) * (0.5 + 0.5 * ac_random_uniform(&random));
        if (!descend(&land, point, gradient, tau, *coherence, error))
            return false;
        if (land.coherence < *coherence) {
            *coherence = land.coherence;
            for (size_t i = 0; i < size; i++)
                units.data[i] = (float)land.units[i];
        }
    }
    return true;
}
