/* Codes for counts. coding/count_stepwise.c chooses a sample's atoms, and their amounts are fitted
 * by maximum likelihood. The code then says how many of the sample's counts came from each atom:
 *
 *     sum_f x_f a_k w_kf / mu_f.
 *
 * Under Poisson noise that is a_k itself. Under wider noise it still adds up to the sample's total,
 * which the a_k need not. */
#include "coding/count_method.h"

#include "coding/count_likelihood.h"
#include "coding/count_stepwise.h"
#include "coding/count_values.h"
#include "linalg/vector.h"

#include <string.h>

/* Unless the dictionary knows its atoms' uses, a code is taken to have this many of the candidates,
 * or half of them if that is fewer. */
#define USUAL_NONZEROS 4.0

/* The share of a sample that an atom is taken to have where it is used. */
#define USUAL_SHARE 0.3F

enum { CALIBRATION_CELLS = 1 << 21, CALIBRATION_TURNS = 12 };

typedef struct {
    const ac_coding_settings *settings;
    ac_count_atoms atoms;
    double *sums; /* of the atoms as they were given */
    ac_count_solver solver;
    float *prices;
    float *means;       /* of all features */
    float *counts;      /* of the listed cells */
    uint32_t *features; /* the same */
} count_coder;

static void *new_coder(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms) {
    ac_matrix rows = atoms->rows;
    count_coder *coder = AC_NEW(arena, count_coder, 1);
    if (!coder)
        return NULL;
    *coder = (count_coder){.settings = settings,
                           .atoms = ac_count_atoms_new(arena, rows.rows, rows.cols),
                           .sums = AC_NEW(arena, double, rows.rows),
                           .prices = AC_NEW(arena, float, rows.rows),
                           .means = AC_NEW(arena, float, rows.cols),
                           .counts = AC_NEW(arena, float, rows.cols),
                           .features = AC_NEW(arena, uint32_t, rows.cols)};
    coder->solver = ac_count_solver_new(arena, &coder->atoms);
    return coder;
}

static bool load_atoms(count_coder *coder, ac_matrix atoms, ac_error *error) {
    size_t bad = ac_find_negative(atoms.data, ac_matrix_size(atoms));
    if (bad < ac_matrix_size(atoms))
        return ac_fail(error, AC_BAD_DATA,
                       "atom %zu, feature %zu is %g, but coding.noise_model=counts needs atoms "
                       "without negative values, such as ac-discover finds under that model",
                       bad / atoms.cols + 1, bad % atoms.cols + 1, atoms.data[bad]);
    for (size_t atom = 0; atom < atoms.rows; atom++) {
        coder->sums[atom] = ac_count_atoms_set(&coder->atoms, atom, ac_row(atoms, atom));
        coder->atoms.shares[atom] = USUAL_SHARE;
    }
    return true;
}

static void set_prices(count_coder *coder, size_t place) {
    const float *candidates = ac_candidates_of(coder->settings, place);
    const float *uses = coder->settings->shares;
    size_t allowed = 0;
    for (size_t atom = 0; atom < coder->atoms.count; atom++) {
        bool is_allowed = coder->sums[atom] > 0 && (!candidates || candidates[atom] != 0);
        coder->prices[atom] = is_allowed ? 0 : INFINITY;
        allowed += is_allowed;
    }
    float usual = ac_count_price(fmin(USUAL_NONZEROS / (double)allowed, 0.5));
    for (size_t atom = 0; atom < coder->atoms.count; atom++)
        coder->prices[atom] += uses ? ac_count_price(fmin(fmax(uses[atom], 1e-4), 0.99)) : usual;
}

/* The observed cells of a row. */
static ac_count_sample observe(count_coder *coder, const float *row) {
    size_t features = coder->atoms.features;
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t f = 0; f < features; f++)
        total += row[f];
    if (!isnan(total))
        return (ac_count_sample){features, NULL, row, total, false};
    ac_count_sample sample = {0, coder->features, coder->counts, 0, false};
    for (size_t f = 0; f < features; f++) {
        if (isnan(row[f]))
            continue;
        coder->features[sample.size] = (uint32_t)f;
        coder->counts[sample.size++] = row[f];
        sample.total += row[f];
    }
    return sample;
}

/* Chooses the atoms of a whole sample from its nonzeros, and then again with the zeros whose means
 * turn out to be large. False if that would list so many cells that it saves no work. */
static bool choose_from_few_cells(count_coder *coder, ac_count_sample whole, double dispersion) {
    ac_count_solver *solver = &coder->solver;
    size_t listed = 0;
    memset(coder->means, 0, whole.size * sizeof(float));
    for (int turn = 0; turn < 2; turn++) {
        ac_count_sample sample =
            ac_pool_zeros(whole, coder->means, dispersion, coder->features, coder->counts);
        if (!sample.rest_is_zero)
            return false;
        if (sample.size == listed)
            break;
        listed = sample.size;
        ac_count_view_set(&solver->view, sample, dispersion);
        ac_choose_count_atoms(solver, coder->prices);
        ac_count_means(&coder->atoms, &solver->fit->code, whole.total, coder->means);
    }
    return true;
}

/* Improves the solver's code for the sample at this place, and leaves the solver with a view of all
 * of the observed cells. False if the code is empty. */
static bool choose_atoms(count_coder *coder, const float *row, size_t place, double dispersion) {
    ac_count_solver *solver = &coder->solver;
    ac_count_sample sample = observe(coder, row);
    if (sample.total == 0) {
        solver->fit->code.size = 0;
        return false;
    }
    set_prices(coder, place);
    bool is_chosen = !sample.features && choose_from_few_cells(coder, sample, dispersion);
    ac_count_view_set(&solver->view, sample, dispersion);
    if (is_chosen)
        ac_fit_amounts(&solver->view, solver->fit);
    else
        ac_choose_count_atoms(solver, coder->prices);
    return solver->fit->code.size > 0;
}

/* Writes each atom's part of the observed counts, plus its mean in the missing cells. */
static void attribute(count_coder *coder, double *amounts) {
    ac_count_view *view = &coder->solver.view;
    const ac_count_fit *fit = coder->solver.fit;
    size_t size = view->sample.size;
    float *ratios = coder->means;
    memset(ratios, 0, size * sizeof *ratios);
    for (size_t k = 0; k < fit->code.size; k++)
        ac_add_scaled(ratios, fit->code.amounts[k], ac_count_view_atom(view, fit->code.atoms[k]),
                      size);
    for (size_t i = 0; i < size; i++)
        ratios[i] = ratios[i] > 1e-30F ? view->counts[i] / ratios[i] : 0;
    for (size_t k = 0; k < fit->code.size; k++) {
        const float *atom = ac_count_view_atom(view, fit->code.atoms[k]);
        double missing = view->sample.features ? 1 : 0;
        for (size_t i = 0; view->sample.features && i < size; i++)
            missing -= atom[i];
        amounts[k] = fit->code.amounts[k] * (ac_dot_exact(atom, ratios, size) + fmax(missing, 0));
    }
}

static bool add_code(count_coder *coder, ac_code_block *block, ac_error *error) {
    const ac_count_code *code = &coder->solver.fit->code;
    double amounts[AC_COUNT_CODE_SIZE] = {0};
    uint32_t atoms[AC_COUNT_CODE_SIZE];
    size_t size = 0;
    if (code->size > 0) {
        ac_fit_likeliest_amounts(&coder->solver.view, coder->solver.fit);
        attribute(coder, amounts);
    }
    for (size_t k = 0; k < code->size; k++) {
        /* An atom that was kept only for being common may get no counts at all. */
        if (!(amounts[k] > 0.01 * fmin(coder->solver.view.sample.total, 1)))
            continue;
        uint32_t atom = atoms[size] = code->atoms[k];
        amounts[size++] = amounts[k] / coder->sums[atom] * block->atoms->lengths[atom];
    }
    bool has_room = code->size < AC_COUNT_CODE_SIZE || coder->atoms.count == code->size;
    return ac_block_add_code(block, (ac_unit_code){size, atoms, amounts, has_room}, error);
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    count_coder *coder = context;
    if (!load_atoms(coder, block->atoms->rows, error) ||
        !ac_check_counts(block->samples, block->first, &block->totals->fractional, error))
        return false;
    double dispersion = fmin(coder->settings->dispersion, AC_POISSON_DISPERSION);
    for (size_t row = 0; row < block->samples.rows; row++) {
        const float *sample = ac_row(block->samples, row);
        coder->solver.fit->code.size = 0;
        choose_atoms(coder, sample, block->first + row, dispersion);
        if (!add_code(coder, block, error))
            return false;
    }
    return true;
}

/* Codes the samples and estimates the dispersion from the fit, by turns. It starts from wide noise,
 * under which only the clearest atoms enter. */
static bool estimate_dispersion(const ac_calibration *task, ac_error *error) {
    ac_matrix samples = ac_row_range(task->samples, 0, CALIBRATION_CELLS / task->samples.cols + 1);
    AC_SCRATCH arena = {0};
    count_coder *coder = new_coder(&arena, task->settings, task->atoms);
    if (!coder || !coder->solver.fit)
        return ac_fail_memory(error);
    ac_count_code *codes = AC_NEW(&arena, ac_count_code, samples.rows);
    ac_fitted_counts cells = ac_fitted_counts_new(&arena, ac_matrix_size(samples));
    if (!ac_arena_check(&arena, error) || !load_atoms(coder, task->atoms->rows, error) ||
        !ac_check_counts(samples, 0, &(size_t){0}, error))
        return false;
    ac_count_solver *solver = &coder->solver;
    double dispersion = 10;
    for (int turn = 0; turn < CALIBRATION_TURNS; turn++) {
        cells.size = 0;
        for (size_t row = 0; row < samples.rows; row++) {
            ac_count_code_copy(&solver->fit->code, &codes[row]);
            if (!choose_atoms(coder, ac_row(samples, row), row, dispersion))
                continue;
            ac_count_code_copy(&codes[row], &solver->fit->code);
            ac_fitted_counts_add(&cells, &solver->view, solver->fit);
        }
        double before = dispersion;
        dispersion = ac_estimate_dispersion(cells, before);
        if (fabs(log(dispersion / before)) < 0.05)
            break;
    }
    task->settings->dispersion = dispersion;
    return true;
}

const ac_coding_method ac_count_method = {.name = "stepwise",
                                          .uses_noise = true,
                                          .takes_raw_blocks = true,
                                          .new_solver = new_coder,
                                          .estimate_noise = estimate_dispersion,
                                          .solve = solve};
