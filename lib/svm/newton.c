#include "svm/newton.h"

#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

enum { MAX_NEWTON_STEPS = 100, MIN_CG_STEPS = 4, MAX_CG_STEPS = 250, LINE_SEARCH_STEPS = 20 };

/* The Hessian is at least the identity, so |gradient| bounds the distance to the solution. */
#define TOLERANCE 1e-3
/* A step that gains less than this share of the objective is down to float rounding. */
#define MIN_GAIN 1e-7
/* Conjugate gradients stop once an iteration gains less than this share of their mean gain (Nash
 * and Sofer 1990). The residual would mislead: the samples' common mean dominates it. */
#define CG_TOLERANCE 0.1

bool ac_svm_space_init(ac_svm_space *space, ac_matrix samples, ac_arena *arena, ac_error *error) {
    *space = (ac_svm_space){.samples = samples};
    if (samples.rows > samples.cols)
        return true;
    space->gram = ac_matrix_new(arena, samples.rows, samples.rows);
    if (!ac_arena_check(arena, error))
        return false;
    ac_gram(space->gram, samples);
    for (size_t i = 0; i < ac_matrix_size(space->gram); i++)
        space->gram.data[i] += 1;
    return true;
}

ac_svm_vectors ac_svm_vectors_new(const ac_svm_space *space, size_t problems, ac_arena *arena) {
    size_t size = space->gram.rows ? space->samples.rows : space->samples.cols + 1;
    return (ac_svm_vectors){ac_matrix_new(arena, problems, size),
                            ac_matrix_new(arena, problems, space->samples.rows)};
}

static double sum(const float *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* Sets the scores of the first `count` vectors from their coordinates. */
static void score(const ac_svm_space *space, ac_svm_vectors vectors, size_t count) {
    ac_matrix scores = ac_row_range(vectors.scores, 0, count), samples = space->samples;
    if (space->gram.rows) {
        ac_multiply_parallel(
            ac_gemm_of(scores, ac_plain(vectors.coordinates), ac_plain(space->gram), samples.rows));
        return;
    }
    ac_multiply_parallel(
        ac_gemm_of(scores, ac_plain(vectors.coordinates), ac_transposed(samples), samples.cols));
    for (size_t problem = 0; problem < count; problem++)
        for (size_t i = 0; i < samples.rows; i++)
            ac_row(scores, problem)[i] += ac_row(vectors.coordinates, problem)[samples.cols];
}

/* Sets the first `count` coordinates to the sums of the samples, weighted by `weights`. */
static void combine(const ac_svm_space *space, ac_matrix weights, size_t count,
                    ac_matrix coordinates) {
    ac_matrix samples = space->samples;
    if (space->gram.rows) {
        memcpy(coordinates.data, weights.data, count * samples.rows * sizeof(float));
        return;
    }
    ac_gemm product = ac_gemm_of(ac_row_range(coordinates, 0, count), ac_plain(weights),
                                 ac_plain(samples), samples.rows);
    product.cols = samples.cols;
    ac_multiply_parallel(product);
    for (size_t problem = 0; problem < count; problem++)
        ac_row(coordinates, problem)[samples.cols] =
            (float)sum(ac_row(weights, problem), samples.rows);
}

/* One problem's vector. */
typedef struct {
    float *coordinates, *scores;
} vector;

typedef struct {
    size_t problem;
    double residual; /* its squared length */
    double gain;     /* in the quadratic model so far, doubled */
} cg_state;

typedef struct {
    const ac_svm_space *space;
    ac_matrix signs;
    float c;
    ac_svm_vectors solutions, steps, residuals, directions;
    ac_svm_vectors products; /* by place among the running problems, not by problem */
    ac_matrix weights;       /* likewise */
    size_t *open;            /* the problems not yet solved */
    size_t open_count;
    cg_state *running;
} solver;

static vector at(ac_svm_vectors vectors, size_t row) {
    return (vector){ac_row(vectors.coordinates, row), ac_row(vectors.scores, row)};
}

static double dot(const solver *state, vector a, vector b) {
    return ac_dot_exact(a.coordinates, state->space->gram.rows ? b.scores : b.coordinates,
                        state->solutions.coordinates.cols);
}

/* target = keep * target + factor * source */
static void mix(const solver *state, vector target, double keep, double factor, vector source) {
    float keep_float = (float)keep, factor_float = (float)factor;
    for (size_t i = 0; i < state->solutions.coordinates.cols; i++)
        target.coordinates[i] =
            keep_float * target.coordinates[i] + factor_float * source.coordinates[i];
    for (size_t i = 0; i < state->solutions.scores.cols; i++)
        target.scores[i] = keep_float * target.scores[i] + factor_float * source.scores[i];
}

/* Sets a product to `own` plus the combination of samples that is already in it. */
static void add_own(const solver *state, size_t place, vector own) {
    ac_add_scaled(ac_row(state->products.coordinates, place), 1, own.coordinates,
                  state->products.coordinates.cols);
}

/* Computes the open problems' gradients, closes those that are solved, and starts conjugate
 * gradients for the others. */
static void start_steps(solver *state) {
    size_t count = state->open_count, samples = state->signs.cols;
    for (size_t place = 0; place < count; place++) {
        const float *signs = ac_row(state->signs, state->open[place]),
                    *scores = ac_row(state->solutions.scores, state->open[place]);
        float *weights = ac_row(state->weights, place);
        for (size_t i = 0; i < samples; i++)
            weights[i] = signs[i] != 0 && signs[i] * scores[i] < 1
                             ? 2 * state->c * (scores[i] - signs[i])
                             : 0;
    }
    combine(state->space, state->weights, count, state->products.coordinates);
    for (size_t place = 0; place < count; place++)
        add_own(state, place, at(state->solutions, state->open[place]));
    score(state->space, state->products, count);

    state->open_count = 0;
    for (size_t place = 0; place < count; place++) {
        size_t problem = state->open[place];
        vector gradient = at(state->products, place), solution = at(state->solutions, problem);
        double square = dot(state, gradient, gradient);
        if (square <= TOLERANCE * TOLERANCE * dot(state, solution, solution))
            continue;
        mix(state, at(state->steps, problem), 0, 0, gradient);
        mix(state, at(state->residuals, problem), 0, -1, gradient);
        mix(state, at(state->directions, problem), 0, -1, gradient);
        state->running[state->open_count] = (cg_state){problem, square, 0};
        state->open[state->open_count++] = problem;
    }
}

/* Multiplies each running direction by its Hessian, I + 2C X' D X, where D picks the samples
 * inside the margin. */
static void apply_hessians(solver *state, size_t count) {
    for (size_t place = 0; place < count; place++) {
        size_t problem = state->running[place].problem;
        const float *signs = ac_row(state->signs, problem),
                    *scores = ac_row(state->solutions.scores, problem),
                    *direction = ac_row(state->directions.scores, problem);
        float *weights = ac_row(state->weights, place), twice_c = 2 * state->c;
        for (size_t i = 0; i < state->signs.cols; i++)
            weights[i] = (signs[i] != 0) & (signs[i] * scores[i] < 1) ? twice_c * direction[i] : 0;
    }
    combine(state->space, state->weights, count, state->products.coordinates);
    for (size_t place = 0; place < count; place++)
        add_own(state, place, at(state->directions, state->running[place].problem));
    score(state->space, state->products, count);
}

static void find_steps(solver *state) {
    size_t count = state->open_count;
    for (int iteration = 0; count > 0 && iteration < MAX_CG_STEPS; iteration++) {
        apply_hessians(state, count);
        size_t still_running = 0;
        for (size_t place = 0; place < count; place++) {
            cg_state cg = state->running[place];
            vector direction = at(state->directions, cg.problem),
                   residual = at(state->residuals, cg.problem),
                   product = at(state->products, place);
            double curvature = dot(state, direction, product), earlier = cg.residual;
            if (!(curvature > 0))
                continue;
            mix(state, at(state->steps, cg.problem), 1, earlier / curvature, direction);
            mix(state, residual, 1, -earlier / curvature, product);
            cg.residual = dot(state, residual, residual);
            mix(state, direction, cg.residual / earlier, 1, residual);
            double gain = earlier * earlier / curvature;
            cg.gain += gain;
            if (cg.residual > 0 &&
                (iteration < MIN_CG_STEPS || gain * (iteration + 1) > CG_TOLERANCE * cg.gain))
                state->running[still_running++] = cg;
        }
        count = still_running;
    }
}

typedef struct {
    double loss, slope, curvature;
} line_point;

static line_point loss_along(const solver *state, size_t problem, double length) {
    const float *signs = ac_row(state->signs, problem),
                *scores = ac_row(state->solutions.scores, problem),
                *step = ac_row(state->steps.scores, problem);
    line_point point = {0};
    for (size_t i = 0; i < state->signs.cols; i++) {
        double shortfall = fabsf(signs[i]) - signs[i] * (scores[i] + length * step[i]);
        if (shortfall <= 0)
            continue;
        point.loss += state->c * shortfall * shortfall;
        point.slope -= 2 * state->c * shortfall * signs[i] * step[i];
        point.curvature += 2.0 * state->c * step[i] * step[i];
    }
    return point;
}

/* Moves to the lowest point along the step, and returns whether that was a real gain. */
static bool take_step(solver *state, size_t problem) {
    vector solution = at(state->solutions, problem), step = at(state->steps, problem);
    double cross = dot(state, solution, step), square = dot(state, step, step), low = 0,
           high = INFINITY, length = 1;
    line_point start = loss_along(state, problem, 0), point = loss_along(state, problem, length);
    for (int i = 0; i < LINE_SEARCH_STEPS; i++) {
        double slope = cross + length * square + point.slope,
               next = length - slope / (square + point.curvature);
        if (!(fabs(next - length) > 1e-3 * length))
            break;
        *(slope > 0 ? &high : &low) = length;
        length = next > low && next < high ? next : (low + high) / 2;
        point = loss_along(state, problem, length);
    }
    double objective = dot(state, solution, solution) / 2 + start.loss;
    double gain = start.loss - point.loss - length * (cross + length * square / 2);
    if (gain > 0)
        mix(state, solution, 1, length, step);
    return gain > MIN_GAIN * objective;
}

bool ac_svm_solve(const ac_svm_space *space, ac_matrix signs, double c, ac_svm_vectors solutions,
                  size_t *unconverged, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t problems = signs.rows;
    solver state = {space,
                    signs,
                    (float)c,
                    solutions,
                    ac_svm_vectors_new(space, problems, &arena),
                    ac_svm_vectors_new(space, problems, &arena),
                    ac_svm_vectors_new(space, problems, &arena),
                    ac_svm_vectors_new(space, problems, &arena),
                    ac_matrix_new(&arena, problems, signs.cols),
                    AC_NEW(&arena, size_t, problems),
                    problems,
                    AC_NEW(&arena, cg_state, problems)};
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t problem = 0; problem < problems; problem++)
        state.open[problem] = problem;
    for (int iteration = 0; state.open_count > 0 && iteration < MAX_NEWTON_STEPS; iteration++) {
        start_steps(&state);
        for (size_t place = 0; place < state.open_count; place++)
            if (!isfinite(state.running[place].residual))
                return ac_fail(error, AC_BAD_DATA,
                               "the SVM overflowed float32; rescale the data with input.normalize, "
                               "or lower svm.c");
        find_steps(&state);
        size_t still_open = 0;
        for (size_t place = 0; place < state.open_count; place++)
            if (take_step(&state, state.open[place]))
                state.open[still_open++] = state.open[place];
        state.open_count = still_open;
        score(space, solutions, problems); /* afresh, so that rounding does not build up */
    }
    *unconverged += state.open_count;
    return true;
}

void ac_svm_extract(const ac_svm_space *space, ac_svm_vectors solutions, ac_matrix weights,
                    float *biases) {
    ac_matrix samples = space->samples;
    if (space->gram.rows)
        ac_multiply_parallel(
            ac_gemm_of(weights, ac_plain(solutions.coordinates), ac_plain(samples), samples.rows));
    for (size_t problem = 0; problem < weights.rows; problem++) {
        const float *coordinates = ac_row(solutions.coordinates, problem);
        if (!space->gram.rows)
            memcpy(ac_row(weights, problem), coordinates, samples.cols * sizeof(float));
        biases[problem] =
            space->gram.rows ? (float)sum(coordinates, samples.rows) : coordinates[samples.cols];
    }
}
