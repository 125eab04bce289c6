#include "coding/count_stepwise.h"

#include "linalg/vector.h"

#include <string.h>

/* A step is tried if the quadratic model puts its change of the cost below this. */
#define MARGIN 1.5

enum { NONE = -1, MOST_STEPS = 4 * AC_COUNT_CODE_SIZE, GROUP = 4 };

/* Drops the atom at a place in the code, adds an atom with an amount, or does both. */
typedef struct {
    ptrdiff_t place, atom;
    double amount;
    double change; /* of the cost, as predicted */
} step;

ac_count_solver ac_count_solver_new(ac_arena *arena, const ac_count_atoms *atoms) {
    size_t rows = ac_round_up(ac_min(atoms->rows.rows, AC_COUNT_CODE_SIZE) + 1, GROUP);
    return (ac_count_solver){.view = ac_count_view_new(arena, atoms),
                             .fit = ac_count_fit_new(arena, atoms),
                             .trial = ac_count_fit_new(arena, atoms),
                             .covariance = AC_NEW(arena, float, rows *rows),
                             .weighted = ac_matrix_new(arena, rows, atoms->rows.cols),
                             .products = ac_matrix_new(arena, rows, atoms->columns.cols),
                             .entry_prices = AC_NEW(arena, float, atoms->columns.cols),
                             .information = AC_NEW(arena, float, atoms->columns.cols)};
}

float ac_count_price(double share) {
    return (float)(2 * log((1 - share) / share));
}

/* GROUP rows of `products` for 16 atoms, and if asked their `information`. */
AC_INLINE void multiply_tile(ac_count_solver *solver, size_t first_row, size_t first_atom,
                             bool with_information) {
    const ac_count_sample *sample = &solver->view.sample;
    ac_matrix columns = solver->view.atoms->columns;
    const float *weighted = ac_row(solver->weighted, first_row);
    const float *weights = solver->fit->weights;
    size_t stride = solver->weighted.cols;
    ac_float8 sums[GROUP][2] = {0};
    ac_float8 squares[2] = {0};
    for (size_t i = 0; i < sample->size; i++) {
        const ac_float8 *values =
            (const ac_float8 *)(ac_row(columns, sample->features ? sample->features[i] : i) +
                                first_atom);
        for (size_t half = 0; half < 2; half++) {
            for (size_t row = 0; row < GROUP; row++)
                sums[row][half] += weighted[row * stride + i] * values[half];
            if (with_information)
                squares[half] += weights[i] * values[half] * values[half];
        }
    }
    for (size_t half = 0; half < 2; half++) {
        for (size_t row = 0; row < GROUP; row++)
            ((ac_float8 *)(ac_row(solver->products, first_row + row) + first_atom))[half] =
                sums[row][half];
        if (with_information)
            ((ac_float8 *)(solver->information + first_atom))[half] = squares[half];
    }
}

/* Sets `products` and `information`. Row 0 becomes the log-likelihood's slope in each atom's
 * amount. Pooled zeros have the slope -1 and atoms sum to 1, so they only shift that row. */
AC_INLINE void correlate_body(ac_count_solver *solver) {
    ac_count_view *view = &solver->view;
    const ac_count_fit *fit = solver->fit;
    float shift = view->sample.rest_is_zero ? 1 : 0;
    for (size_t i = 0; i < view->padded; i++)
        solver->weighted.data[i] = fit->slopes[i] + shift;
    for (size_t k = 0; k < fit->code.size; k++) {
        const float *atom = ac_count_view_atom(view, fit->code.atoms[k]);
        float *restrict row = ac_row(solver->weighted, k + 1);
        float amount = fit->code.amounts[k];
        for (size_t i = 0; i < view->padded; i++)
            row[i] = fit->weights[i] * (amount * atom[i]);
    }
    for (size_t atom = 0; atom < view->atoms->count; atom += 16) {
        multiply_tile(solver, 0, atom, true);
        for (size_t row = GROUP; row <= fit->code.size; row += GROUP)
            multiply_tile(solver, row, atom, false);
        for (size_t lane = 0; lane < 16; lane++)
            solver->products.data[atom + lane] -= shift;
    }
}
AC_VECTORIZED(correlate, (ac_count_solver * solver), (solver))

/* Dropping an atom loses about z^2 - 3 of the fit, where z^2 = 1 / var(ln a), and saves its price
 * and its terms of the cost. */
static step best_drop(const ac_count_solver *solver, const float *prices) {
    const ac_count_code *code = &solver->fit->code;
    step best = {NONE, NONE, 0, MARGIN};
    for (size_t k = 0; code->size > 1 && k < code->size; k++) {
        size_t atom = code->atoms[k];
        double squared_z = 1 / solver->covariance[k * code->size + k];
        if (squared_z > prices[atom] + 60)
            continue;
        double ratio =
            code->amounts[k] / (solver->view.atoms->shares[atom] * solver->view.sample.total);
        double change = squared_z - 3 - prices[atom] - 2 * (ratio - 1 - logf((float)ratio)) -
                        logf((float)squared_z);
        if (change < best.change)
            best = (step){(ptrdiff_t)k, NONE, 0, change};
    }
    return best;
}

/* Takes an atom as the best addition so far if it is, given the amount that the quadratic model
 * expects and its standard error. A gain of z^2 needs at least z^2 counts. If the amount is less,
 * some counts lie where the present means are tiny; each then gains about twice the log of the
 * factor by which its mean will rise, which the quadratic model cannot see. */
AC_INLINE void offer_addition(const ac_count_solver *solver, size_t atom, float price, float amount,
                              float deviation, step *best) {
    float z = amount / deviation;
    float gain = z > 0 ? 1.5F * z * z : 0;
    if (z > 0 && z * z > amount) {
        float rise = z * z / amount;
        gain += 2 * z * z * logf(rise);
        amount *= rise;
        deviation *= rise;
    }
    if (!(price - gain - 2 < best->change))
        return;
    float range = solver->view.atoms->shares[atom] * (float)solver->view.sample.total / deviation;
    double change = price - gain - 2 + logf(1 + range * range);
    if (change < best->change)
        *best = (step){NONE, (ptrdiff_t)atom, fmaxf(amount, deviation), change};
}

/* What the quadratic model says of eight atoms. With the code's amounts refitted, an atom of slope
 * g and unexplained information S takes the amount g / S, and gains g^2 / S. Amounts are in units
 * of the sample's total here, which keeps their squares within float's range. */
typedef struct {
    ac_float8 amount, variance, gain;
    ac_float8 net; /* the price less the gain; infinite for an atom that cannot enter */
    ac_float8 displaced[AC_COUNT_CODE_SIZE]; /* the fall in each ln a for a unit of the atom */
} outlook;

typedef int32_t mask8 __attribute__((vector_size(32)));

#define SELECT(mask, yes, no) ((ac_float8)(((mask) & (mask8)(yes)) | (~(mask) & (mask8)(no))))

AC_INLINE bool any(const mask8 *mask) {
    typedef int64_t words __attribute__((vector_size(32)));
    words bits = (words)*mask;
    return (bits[0] | bits[1] | bits[2] | bits[3]) != 0;
}

AC_INLINE void look_at(const ac_count_solver *solver, size_t first, outlook *out) {
    size_t size = solver->fit->code.size;
    float total = (float)solver->view.sample.total;
    const ac_float8 one = (ac_float8){0} + 1;
    ac_float8 alone = *(const ac_float8 *)(solver->information + first) * total * total;
    ac_float8 unexplained = alone * (1 + 1e-5F) + one;
    for (size_t k = 0; k < size; k++) {
        ac_float8 sum = {0};
        for (size_t j = 0; j < size; j++)
            sum += solver->covariance[k * size + j] *
                   *(const ac_float8 *)(ac_row(solver->products, j + 1) + first);
        out->displaced[k] = sum * total;
        unexplained -= out->displaced[k] * total *
                       *(const ac_float8 *)(ac_row(solver->products, k + 1) + first);
    }
    ac_float8 slope = *(const ac_float8 *)(solver->products.data + first) * total;
    out->variance = 1 / SELECT(unexplained > one, unexplained, one);
    out->amount = slope * out->variance;
    out->gain = slope * out->amount;
    out->net = *(const ac_float8 *)(solver->entry_prices + first) - out->gain;
}

/* Swapping an atom in for the one at place k loses what dropping that one would, once the new one
 * has taken over what it can. */
AC_INLINE void offer_swaps(const ac_count_solver *solver, const float *prices, size_t first,
                           const outlook *in, step *best) {
    const ac_count_code *code = &solver->fit->code;
    for (size_t k = 0; k < code->size; k++) {
        ac_float8 displaced = in->displaced[k];
        ac_float8 left = 1 - displaced * in->amount;
        ac_float8 pull =
            left / (solver->covariance[k * code->size + k] + displaced * displaced * in->variance);
        ac_float8 change = in->net + left * pull - prices[code->atoms[k]];
        ac_float8 taken = in->amount + pull * displaced * in->variance;
        mask8 is_better =
            (change < (float)best->change) & (taken > 0) & (taken * taken > in->variance);
        for (size_t lane = any(&is_better) ? 0 : 8; lane < 8; lane++)
            if (is_better[lane] && change[lane] < best->change)
                *best = (step){(ptrdiff_t)k, (ptrdiff_t)(first + lane),
                               solver->view.sample.total * taken[lane], change[lane]};
    }
}

/* Finds the best addition and the best swap. */
AC_INLINE void propose_body(const ac_count_solver *solver, const float *prices, step *addition,
                            step *swap) {
    const ac_count_code *code = &solver->fit->code;
    size_t count = solver->view.atoms->count;
    float total = (float)solver->view.sample.total;
    memcpy(solver->entry_prices, prices, count * sizeof *prices);
    for (size_t atom = count; atom % 8 != 0; atom++)
        solver->entry_prices[atom] = INFINITY;
    for (size_t k = 0; k < code->size; k++)
        solver->entry_prices[code->atoms[k]] = INFINITY;
    for (size_t first = 0; first < count; first += 8) {
        outlook next;
        look_at(solver, first, &next);
        ac_float8 amount = next.amount * total;
        /* No other atom could pass offer_addition(). */
        mask8 may_pay = (next.net - 0.5F * next.gain - 2 < (float)addition->change) |
                        ((amount > 0) & (next.gain > amount) & (next.net < INFINITY));
        for (size_t lane = any(&may_pay) ? 0 : 8; lane < 8; lane++)
            if (may_pay[lane])
                offer_addition(solver, first + lane, prices[first + lane], amount[lane],
                               sqrtf(next.variance[lane]) * total, addition);
        offer_swaps(solver, prices, first, &next, swap);
    }
}
AC_VECTORIZED(propose,
              (const ac_count_solver *solver, const float *prices, step *addition, step *swap),
              (solver, prices, addition, swap))

static double priced_cost(const ac_count_code *code, const float *prices) {
    double cost = code->cost;
    for (size_t k = 0; k < code->size; k++)
        cost += prices[code->atoms[k]];
    return cost;
}

/* Writes the code after a step, with the amounts that the quadratic model expects. */
static void apply(const ac_count_solver *solver, step move, ac_count_code *next) {
    const ac_count_code *code = &solver->fit->code;
    const float *covariance = solver->covariance;
    size_t size = code->size;
    double factors[AC_COUNT_CODE_SIZE];
    for (size_t k = 0; k < size; k++) {
        factors[k] = 1;
        for (size_t j = 0; move.atom != NONE && j < size; j++)
            factors[k] -=
                covariance[k * size + j] * ac_row(solver->products, j + 1)[move.atom] * move.amount;
    }
    next->size = 0;
    for (size_t k = 0; k < size; k++) {
        if ((ptrdiff_t)k == move.place)
            continue;
        double factor = factors[k];
        if (move.place != NONE) {
            const float *row = covariance + (size_t)move.place * size;
            factor -= factors[move.place] * row[k] / row[move.place];
        }
        next->atoms[next->size] = code->atoms[k];
        next->amounts[next->size++] = code->amounts[k] * (float)(factor > 0.1 ? factor : 0.1);
    }
    if (move.atom != NONE) {
        next->atoms[next->size] = (uint32_t)move.atom;
        next->amounts[next->size++] = (float)move.amount;
    }
}

/* Takes the step if it lowers the exact cost. */
static bool try_step(ac_count_solver *solver, const float *prices, step move) {
    if (move.place == NONE && move.atom == NONE)
        return false;
    ac_count_fit *trial = solver->trial;
    apply(solver, move, &trial->code);
    ac_fit_amounts(&solver->view, trial);
    solver->fits++;
    if (!(priced_cost(&trial->code, prices) < priced_cost(&solver->fit->code, prices) - 0.01))
        return false;
    solver->trial = solver->fit;
    solver->fit = trial;
    return true;
}

/* Starts an empty code with the atom of the largest sum of x sqrt(w / x), its overlap with the
 * sample in Hellinger's sense. */
AC_INLINE void start_body(ac_count_solver *solver, const float *prices) {
    const ac_count_sample *sample = &solver->view.sample;
    const ac_count_atoms *atoms = solver->view.atoms;
    float *restrict overlaps = solver->information;
    size_t count = atoms->count;
    memset(overlaps, 0, count * sizeof *overlaps);
    for (size_t i = 0; i < sample->size; i++) {
        const float *column = ac_row(atoms->columns, sample->features ? sample->features[i] : i);
        float value = sample->counts[i];
        if (value > 0)
            for (size_t atom = 0; atom < count; atom++)
                overlaps[atom] += sqrtf(value * column[atom]);
    }
    for (size_t atom = 0; atom < count; atom++)
        overlaps[atom] = prices[atom] < INFINITY ? overlaps[atom] : 0;
    ac_count_code *code = &solver->fit->code;
    code->atoms[0] = (uint32_t)ac_argmax(overlaps, count);
    code->amounts[0] = (float)sample->total;
    code->size = overlaps[code->atoms[0]] > 0;
}
AC_VECTORIZED(start, (ac_count_solver * solver, const float *prices), (solver, prices))

static void drop_forbidden(ac_count_code *code, const float *prices) {
    size_t kept = 0;
    for (size_t k = 0; k < code->size; k++) {
        code->atoms[kept] = code->atoms[k];
        code->amounts[kept] = code->amounts[k];
        kept += prices[code->atoms[k]] < INFINITY;
    }
    code->size = kept;
}

static void improve(ac_count_solver *solver, const float *prices, bool may_add) {
    drop_forbidden(&solver->fit->code, prices);
    if (solver->fit->code.size == 0)
        start(solver, prices);
    ac_fit_amounts(&solver->view, solver->fit);
    solver->fits++;
    for (size_t turn = 0; solver->fit->code.size > 0; turn++) {
        ac_count_fit_covariance(solver->fit, solver->covariance);
        if (turn == MOST_STEPS)
            return;
        if (try_step(solver, prices, best_drop(solver, prices)))
            continue;
        if (!may_add)
            return;
        step addition = {NONE, NONE, 0, MARGIN};
        step swap = {NONE, NONE, 0, MARGIN};
        correlate(solver);
        solver->fits += 1 + solver->view.atoms->count / 16;
        propose(solver, prices, &addition, &swap);
        bool has_room = solver->fit->code.size < AC_COUNT_CODE_SIZE;
        if (!(has_room && try_step(solver, prices, addition)) && !try_step(solver, prices, swap))
            return;
    }
}

void ac_choose_count_atoms(ac_count_solver *solver, const float *prices) {
    improve(solver, prices, true);
}

void ac_thin_count_atoms(ac_count_solver *solver, const float *prices) {
    improve(solver, prices, false);
}
