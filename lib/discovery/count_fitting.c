#include "discovery/count_fitting.h"

#include "coding/count_likelihood.h"
#include "linalg/vector.h"

#include <string.h>

#define MOMENTUM 0.6

/* Looking for new atoms is most of a recoding's work, and seldom finds one while the atoms settle.
 * So a sample looks only once in this many turns. */
#define CHOOSING_PERIOD 3

/* The most cells from which the dispersion is estimated. */
enum { DISPERSION_CELLS = 1 << 21 };

/* An atom that no code uses yet is priced as if this share of the samples did, so that it gets a
 * chance. */
#define NEW_ATOM_USE 0.2

static void set_prices(ac_count_model *model) {
    ac_count_state *state = &model->state;
    double samples = (double)model->table.rows.rows;
    for (size_t atom = 0; atom < state->atoms.count; atom++) {
        const ac_count_usage *usage = &state->usage[atom];
        double uses = (double)usage->uses;
        double share = usage->uses ? (uses + 0.5) / (samples + 1) : NEW_ATOM_USE;
        model->prices[atom] = usage->is_alive ? ac_count_price(share) + model->surcharge : INFINITY;
        /* Codes outside the part keep their costs, so the prior that they had must stay. */
        if (model->part.moves[atom])
            state->atoms.shares[atom] = (float)((usage->share_sum + 0.3) / (uses + 1));
    }
}

static void count_uses(ac_count_state *state, const ac_count_code *code, double total, int sign) {
    for (size_t k = 0; k < code->size; k++) {
        ac_count_usage *usage = &state->usage[code->atoms[k]];
        usage->uses += (size_t)sign;
        usage->share_sum += sign * code->amounts[k] / total;
    }
}

/* Adds -weight_f sum_l cov(a_k, a_l) w_lf to the corrections of each atom k that moves. */
AC_INLINE void add_corrections_body(ac_count_model *model) {
    ac_count_solver *solver = &model->solver;
    const ac_count_code *code = &solver->fit->code;
    const ac_count_sample *sample = &solver->view.sample;
    const float *weights = solver->fit->weights;
    float *sum = model->rows.data;
    size_t padded = solver->view.padded;
    const float *rows[AC_COUNT_CODE_SIZE];
    for (size_t k = 0; k < code->size; k++)
        rows[k] = ac_count_view_atom(&solver->view, code->atoms[k]);
    for (size_t k = 0; k < code->size; k++) {
        if (!model->part.moves[code->atoms[k]])
            continue;
        float factors[AC_COUNT_CODE_SIZE];
        for (size_t l = 0; l < code->size; l++)
            factors[l] = solver->covariance[k * code->size + l] * code->amounts[l];
        for (size_t i = 0; i < padded; i += 8) {
            ac_float8 part = {0};
            for (size_t l = 0; l < code->size; l++)
                part += factors[l] * *(const ac_float8 *)(rows[l] + i);
            *(ac_float8 *)(sum + i) = part * *(const ac_float8 *)(weights + i) * -code->amounts[k];
        }
        float *corrections = ac_row(model->corrections, code->atoms[k]);
        if (sample->features)
            for (size_t i = 0; i < sample->size; i++)
                corrections[sample->features[i]] += sum[i];
        else
            ac_add_scaled(corrections, 1, sum, sample->size);
    }
}
AC_VECTORIZED(add_corrections, (ac_count_model * model), (model))

/* Only every `period`th sample, from `offset` on, may take new atoms. */
static double recode(ac_count_model *model, size_t period, size_t offset) {
    ac_count_state *state = &model->state;
    ac_count_solver *solver = &model->solver;
    set_prices(model);
    for (size_t atom = 0; atom < state->atoms.count; atom++)
        if (model->part.moves[atom])
            memset(ac_row(model->corrections, atom), 0, model->corrections.cols * sizeof(float));
    for (size_t place = 0; place < model->part.size; place++) {
        size_t i = model->part.samples[place];
        ac_count_sample sample = model->table.samples[i];
        ac_count_code *code = &state->codes[i];
        count_uses(state, code, sample.total, -1);
        ac_count_view_set(&solver->view, sample, state->dispersion);
        ac_count_code_copy(&solver->fit->code, code);
        solver->fits = 0;
        (place % period == offset ? ac_choose_count_atoms : ac_thin_count_atoms)(solver,
                                                                                 model->prices);
        ac_count_code_copy(code, &solver->fit->code);
        count_uses(state, code, sample.total, 1);
        memcpy(model->table.means + model->table.starts[i], solver->fit->means,
               sample.size * sizeof(float));
        add_corrections(model);
        model->work += (double)(solver->fits * (sample.size + 64) * (code->size + 2));
    }
    return ac_count_model_cost(model);
}

double ac_count_recode(ac_count_model *model) {
    return recode(model, 1, 0);
}

/* Adds one sample's slope and information for each value of an atom that it has in this amount. */
AC_INLINE void add_evidence_body(const ac_count_sample *sample, const float *means, float amount,
                                 float r, ac_matrix rows) {
    float *restrict slopes = ac_row(rows, 0);
    float *restrict information = ac_row(rows, 1);
    const float *counts = sample->counts;
    const uint32_t *features = sample->features;
    size_t size = sample->size;
    if (!features) {
        for (size_t f = 0; f < size; f++) {
            float share = amount / means[f];
            float scaled = share * (r / (r + means[f]));
            slopes[f] += scaled * (counts[f] - means[f]);
            information[f] += scaled * share * counts[f];
        }
        return;
    }
    /* The caller subtracts the amount from every slope, as if each cell were a pooled zero. */
    float *restrict cell_slopes = ac_row(rows, 2);
    float *restrict cell_information = ac_row(rows, 3);
    for (size_t i = 0; i < size; i++) {
        float share = amount / means[i];
        float scaled = share * (r / (r + means[i]));
        cell_slopes[i] = scaled * (counts[i] - means[i]) + amount;
        cell_information[i] = scaled * share * counts[i];
    }
    for (size_t i = 0; i < size; i++) {
        slopes[features[i]] += cell_slopes[i];
        information[features[i]] += cell_information[i];
    }
}
AC_VECTORIZED(add_evidence,
              (const ac_count_sample *sample, const float *means, float amount, float r,
               ac_matrix rows),
              (sample, means, amount, r, rows))

AC_INLINE void shift_means_body(const ac_count_sample *sample, float *restrict means, float amount,
                                const float *restrict change) {
    const uint32_t *features = sample->features;
    size_t size = sample->size;
    /* No value falls below a tenth of itself, and the bound keeps rounding from doing worse. */
    if (features)
        for (size_t i = 0; i < size; i++) {
            float mean = means[i] + amount * change[features[i]];
            means[i] = mean > 0.05F * means[i] ? mean : 0.05F * means[i];
        }
    else
        for (size_t i = 0; i < size; i++) {
            float mean = means[i] + amount * change[i];
            means[i] = mean > 0.05F * means[i] ? mean : 0.05F * means[i];
        }
}
AC_VECTORIZED(shift_means,
              (const ac_count_sample *sample, float *means, float amount, const float *change),
              (sample, means, amount, change))

/* Writes the part's samples that use an atom, and returns their number. */
static size_t find_users(ac_count_model *model, size_t atom) {
    size_t count = 0;
    for (size_t place = 0; place < model->part.size; place++) {
        const ac_count_code *code = &model->state.codes[model->part.samples[place]];
        model->users[count] = model->part.samples[place];
        count += ac_count_place(code, atom) < code->size;
    }
    return count;
}

static float *amount_of(ac_count_model *model, size_t sample, size_t atom) {
    ac_count_code *code = &model->state.codes[sample];
    return &code->amounts[ac_count_place(code, atom)];
}

/* One Newton step for each value w of an atom, with all else fixed: t = slope / curvature, both in
 * ln w. The slope has the samples' part, the prior's, and -I / (I + 1 / 2) from the atom's own
 * cost, which grows as the log of the information I. That last part keeps a rare atom from taking
 * on some of a common one. A value rises by the factor 1 + t or falls by 1 / (1 - t), which both
 * stop short of the optimum. Leaves the change in row 0 of the scratch, and I in row 1. */
AC_INLINE void step_values_body(ac_count_model *model, size_t atom, float pooled) {
    float *restrict values = ac_row(model->state.atoms.rows, atom);
    float *restrict slopes = ac_row(model->rows, 0);
    float *restrict information = ac_row(model->rows, 1);
    const float *corrections = ac_row(model->corrections, atom);
    const float *shapes = model->shapes;
    float rate = pooled + shapes[0] / model->base[0];
    size_t features = model->state.atoms.features;
    for (size_t f = 0; f < features; f++) {
        float value = values[f];
        float known = information[f] *= value * value;
        float slope =
            value * (slopes[f] + corrections[f] - rate) + shapes[f] - known / (known + 0.5F);
        float t = slope / (known + shapes[f]);
        t = t > -9 ? t : -9;
        t = t < 9 ? t : 9;
        float next = t > 0 ? value * (1 + t) : value / (1 - t);
        values[f] = next > 1e-10F ? next : 1e-10F;
        slopes[f] = values[f] - value;
    }
}
AC_VECTORIZED(step_values, (ac_count_model * model, size_t atom, float pooled),
              (model, atom, pooled))

/* It follows step_values(). */
static double own_cost(ac_count_model *model, size_t atom) {
    const float *values = ac_row(model->state.atoms.rows, atom);
    float *ratios = ac_row(model->rows, 2);
    size_t features = model->state.atoms.features;
    for (size_t f = 0; f < features; f++)
        ratios[f] = values[f] / model->base[f];
    model->work += 4.0 * (double)features;
    return ac_count_rates_cost(ratios, model->shapes, ac_row(model->rows, 1), features);
}

/* Turns in the atoms and in the codes zigzag slowly where atoms overlap, so each step goes on by a
 * share of the last one (Nesterov's momentum). */
AC_INLINE void extrapolate_body(float *restrict values, float *restrict previous, size_t size,
                                float momentum) {
    for (size_t f = 0; f < size; f++) {
        float value = values[f];
        float change = momentum * (value - previous[f]);
        previous[f] = value;
        values[f] += change > -0.3F * value ? change : -0.3F * value;
    }
}
AC_VECTORIZED(extrapolate, (float *values, float *previous, size_t size, float momentum),
              (values, previous, size, momentum))

static void update_atom(ac_count_model *model, size_t atom, size_t turn) {
    ac_count_state *state = &model->state;
    const ac_count_table *table = &model->table;
    size_t users = find_users(model, atom);
    if (users == 0)
        return;
    memset(model->rows.data, 0, 2 * model->rows.cols * sizeof(float));
    double pooled = 0;
    for (size_t user = 0; user < users; user++) {
        size_t i = model->users[user];
        float amount = *amount_of(model, i, atom);
        add_evidence(&table->samples[i], table->means + table->starts[i], amount,
                     (float)state->dispersion, model->rows);
        pooled += table->samples[i].rest_is_zero ? amount : 0;
    }
    step_values(model, atom, (float)pooled);
    float *values = ac_row(state->atoms.rows, atom);
    for (size_t user = 0; user < users; user++) {
        size_t i = model->users[user];
        shift_means(&table->samples[i], table->means + table->starts[i], *amount_of(model, i, atom),
                    model->rows.data);
    }
    extrapolate(values, ac_row(model->previous, atom), state->atoms.features,
                turn ? (float)fmin(MOMENTUM, (double)turn / ((double)turn + 2)) : 0);
    float sum = (float)ac_count_atoms_set(&state->atoms, atom, values);
    ac_scale(ac_row(model->previous, atom), 1 / sum, state->atoms.features);
    for (size_t user = 0; user < users; user++)
        *amount_of(model, model->users[user], atom) *= sum;
    ac_count_usage *usage = &state->usage[atom];
    usage->share_sum *= sum;
    usage->cost = own_cost(model, atom);
}

double ac_count_refit(ac_count_model *model, size_t turn) {
    for (size_t atom = 0; atom < model->state.atoms.count; atom++)
        if (model->part.moves[atom])
            update_atom(model, atom, turn);
    return recode(model, CHOOSING_PERIOD, turn % CHOOSING_PERIOD);
}

double ac_count_converge(ac_count_model *model, size_t turns, double tolerance) {
    double cost = ac_count_recode(model);
    for (size_t turn = 0; turn < turns; turn++) {
        double before = cost;
        cost = ac_count_refit(model, turn);
        if (turn >= 2 && before - cost < tolerance)
            break;
    }
    return cost;
}

void ac_count_fit_whole_row(ac_count_model *model, size_t sample) {
    ac_count_solver *solver = &model->solver;
    ac_matrix rows = model->table.rows;
    ac_count_sample whole = {rows.cols, NULL, ac_row(rows, sample),
                             model->table.samples[sample].total, false};
    ac_count_view_set(&solver->view, whole, model->state.dispersion);
    ac_count_code_copy(&solver->fit->code, &model->state.codes[sample]);
    ac_fit_amounts(&solver->view, solver->fit);
}

bool ac_count_update_dispersion(ac_count_model *model, ac_error *error) {
    ac_count_state *state = &model->state;
    const ac_count_table *table = &model->table;
    /* Zeros tell much about the dispersion, so this takes whole rows. They are in random order. */
    ac_matrix counts = ac_row_range(table->rows, 0, DISPERSION_CELLS / table->rows.cols + 1);
    AC_SCRATCH scratch = {0};
    ac_fitted_counts cells = ac_fitted_counts_new(&scratch, ac_matrix_size(counts));
    if (!ac_arena_check(&scratch, error))
        return false;
    for (size_t i = 0; i < counts.rows; i++) {
        ac_count_fit_whole_row(model, i);
        ac_fitted_counts_add(&cells, &model->solver.view, model->solver.fit);
    }
    state->dispersion = ac_estimate_dispersion(cells, state->dispersion);
    state->saturated_cost = 0;
    for (size_t i = 0; i < table->rows.rows; i++)
        state->saturated_cost += ac_count_saturated_cost(table->samples[i].counts,
                                                         table->samples[i].size, state->dispersion);
    return true;
}
