#include "discovery/count_proposals.h"

#include "linalg/fast_math.h"
#include "linalg/ranked.h"
#include "linalg/vector.h"

#include <string.h>

/* Sets the table's scratch to each sample's residuals, on a scale where all have about the same
 * noise, and then to length 1. Writes how much more each sample costs than is usual for its size,
 * squared. */
static void measure_residuals(ac_count_model *model, double *badness) {
    const ac_count_table *table = &model->table;
    float r = (float)model->state.dispersion;
    double cost = 0;
    double nonzeros = 0;
    for (size_t i = 0; i < table->rows.rows; i++) {
        const ac_count_sample *sample = &table->samples[i];
        const float *means = table->means + table->starts[i];
        float *residuals = table->scratch + table->starts[i];
        int own = 0;
        for (size_t cell = 0; cell < sample->size; cell++) {
            float count = sample->counts[cell];
            residuals[cell] =
                (sqrtf(count) - sqrtf(means[cell])) * sqrtf(r / (r + (count + means[cell]) / 2));
            own += count > 0;
        }
        ac_unit(residuals, residuals, sample->size);
        badness[i] = own + 1;
        nonzeros += badness[i];
        cost += model->state.codes[i].cost;
    }
    for (size_t i = 0; i < table->rows.rows; i++) {
        double excess = fmax(model->state.codes[i].cost - badness[i] * cost / nonzeros, 0);
        badness[i] = excess * excess + 1e-6;
    }
}

static size_t draw(const double *weights, size_t size, ac_random *random) {
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += weights[i];
    double left = sum * ac_random_uniform(random);
    size_t i = 0;
    while (i + 1 < size && (left -= weights[i]) > 0)
        i++;
    return i;
}

static void scatter(float *dense, float factor, const ac_count_sample *sample, const float *cells) {
    for (size_t cell = 0; cell < sample->size; cell++)
        dense[sample->features ? sample->features[cell] : cell] += factor * cells[cell];
}

/* Ranks the samples by how well their residuals agree with those of the first `size` in `order`. */
static void rank_by_likeness(ac_count_model *model, ac_ranked *order, size_t size) {
    const ac_count_table *table = &model->table;
    float *centre = model->rows.data;
    memset(centre, 0, table->rows.cols * sizeof *centre);
    for (size_t place = 0; place < size; place++) {
        size_t i = order[place].index;
        scatter(centre, 1, &table->samples[i], table->scratch + table->starts[i]);
    }
    for (size_t i = 0; i < table->rows.rows; i++) {
        const ac_count_sample *sample = &table->samples[i];
        const float *residuals = table->scratch + table->starts[i];
        float likeness = sample->features ? 0 : ac_dot(centre, residuals, sample->size);
        for (size_t cell = 0; sample->features && cell < sample->size; cell++)
            likeness += centre[sample->features[cell]] * residuals[cell];
        order[i] = (ac_ranked){-likeness, i};
    }
    ac_sort_ranked(order, table->rows.rows);
    model->work += (double)table->starts[table->rows.rows];
}

/* The positive part of x - removed * mu, over the first samples of `order`. A little of mu stays in
 * every value, so that the atom can still grow there. */
static void add_excess(ac_count_model *model, const ac_ranked *order, size_t size, float removed) {
    const ac_count_table *table = &model->table;
    size_t features = table->rows.cols;
    float *counts = ac_row(model->rows, 0);
    float *means = ac_row(model->rows, 1);
    float *own_means = ac_row(model->rows, 2);
    memset(counts, 0, 2 * model->rows.cols * sizeof *counts);
    for (size_t place = 0; place < size; place++) {
        size_t i = order[place].index;
        double total = table->samples[i].total;
        /* A sample counts by its total, until the dispersion limits what it tells. */
        float weight = (float)(1 / (total + model->state.dispersion * (double)features));
        ac_count_means(&model->state.atoms, &model->state.codes[i], total, own_means);
        ac_add_scaled(counts, weight, ac_row(table->rows, i), features);
        ac_add_scaled(means, weight, own_means, features);
    }
    for (size_t f = 0; f < features; f++)
        counts[f] = fmaxf(counts[f] - removed * means[f], 0.1F * (1 - removed) * means[f]);
    ac_count_add_atom(model, counts);
}

bool ac_count_grow(ac_count_model *model, size_t count, ac_random *random, ac_error *error) {
    size_t samples = model->table.rows.rows;
    size_t living = ac_count_living_atoms(model);
    AC_SCRATCH scratch = {0};
    double *badness = AC_NEW(&scratch, double, samples);
    ac_ranked *order = AC_NEW(&scratch, ac_ranked, samples);
    if (!ac_arena_check(&scratch, error) || !ac_count_model_reserve(model, living + count, error))
        return false;
    measure_residuals(model, badness);
    for (size_t added = 0; added < count; added++) {
        /* Atoms are of all frequencies, so the size of a cluster is uniform in its log. */
        double largest = fmin(fmax((double)samples / 10, 3), (double)samples);
        size_t size = ac_min((size_t)pow(largest + 1, ac_random_uniform(random)), samples);
        order[0].index = draw(badness, samples, random);
        if (size > 1) {
            rank_by_likeness(model, order, 1);
            rank_by_likeness(model, order, size);
        }
        for (size_t place = 0; place < size; place++)
            badness[order[place].index] *= 0.01;
        add_excess(model, order, size, (float)(0.5 + 0.45 * ac_random_uniform(random)));
    }
    return true;
}

typedef struct {
    float *values, *weights; /* neither is negative */
    size_t size;
} weighted_values;

/* The value below which this share of the weight lies, to 1%, by bisection of its leading bits. */
AC_INLINE void quantile_body(weighted_values items, float share, float *value) {
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < items.size; i++)
        total += items.weights[i];
    int32_t bits = 0;
    for (int bit = 30; bit >= 16; bit--) {
        float trial = ac_float_of_bits(bits | 1 << bit);
        float below = 0;
#pragma omp simd reduction(+ : below)
        for (size_t i = 0; i < items.size; i++)
            below += items.weights[i] * (float)(items.values[i] < trial);
        bits |= (below < share * total && trial < INFINITY) << bit;
    }
    *value = ac_float_of_bits(bits);
}
AC_VECTORIZED(quantile, (weighted_values items, float share, float *value), (items, share, value))

/* The multiple of the other atom that the atom can give up, if this share of it may go below 0. */
static float removable(const ac_count_atoms *atoms, ac_count_shear shear, float share,
                       weighted_values items) {
    const float *own = ac_row(atoms->rows, shear.atom);
    items.weights = ac_row(atoms->rows, shear.other);
    items.size = atoms->features;
    for (size_t f = 0; f < atoms->features; f++)
        items.values[f] = own[f] / (items.weights[f] + 1e-20F);
    float factor;
    quantile(items, share, &factor);
    return fminf(factor, 0.9F);
}

/* The multiple that it can take, if this share of their common users may lose the other atom. */
static float absorbable(const ac_count_model *model, ac_count_shear shear, float share,
                        weighted_values items) {
    items.size = 0;
    for (size_t i = 0; i < model->table.rows.rows; i++) {
        const ac_count_code *code = &model->state.codes[i];
        size_t own = ac_count_place(code, shear.atom);
        size_t other = ac_count_place(code, shear.other);
        if (own == code->size || other == code->size)
            continue;
        items.values[items.size] = code->amounts[other] / code->amounts[own];
        items.weights[items.size++] = (float)(code->amounts[own] / model->table.samples[i].total);
    }
    float factor;
    quantile(items, share, &factor);
    return factor;
}

/* How far a shear moves its atom, relative to the atom's length. */
static double reach(const ac_count_atoms *atoms, ac_count_shear shear) {
    return fabs(shear.factor) * ac_norm(ac_row(atoms->rows, shear.other), atoms->features) /
           ac_norm(ac_row(atoms->rows, shear.atom), atoms->features);
}

/* Keeps the `most` shears of the highest priority, in order. */
static void offer(ac_count_shear *shears, size_t most, size_t *count, ac_count_shear shear) {
    if (*count == most && shear.priority <= shears[most - 1].priority)
        return;
    size_t place = *count < most ? (*count)++ : most - 1;
    for (; place > 0 && shears[place - 1].priority < shear.priority; place--)
        shears[place] = shears[place - 1];
    shears[place] = shear;
}

bool ac_count_propose_shears(const ac_count_model *model, ac_random *random, ac_count_shear *shears,
                             size_t most, size_t *count, ac_error *error) {
    const ac_count_state *state = &model->state;
    size_t atoms = state->atoms.count;
    size_t samples = model->table.rows.rows;
    AC_SCRATCH scratch = {0};
    uint32_t *together = AC_NEW(&scratch, uint32_t, ac_product(atoms, atoms));
    weighted_values items = {AC_NEW(&scratch, float, ac_max(samples, state->atoms.features)),
                             AC_NEW(&scratch, float, samples), 0};
    if (!ac_arena_check(&scratch, error))
        return false;
    for (size_t i = 0; i < samples; i++)
        for (size_t j = 0; j < state->codes[i].size; j++)
            for (size_t k = 0; k < state->codes[i].size; k++)
                together[state->codes[i].atoms[j] * atoms + state->codes[i].atoms[k]]++;
    *count = 0;
    for (size_t pair = 0; pair < atoms * atoms; pair++) {
        ac_count_shear shear = {.atom = pair / atoms, .other = pair % atoms};
        if (shear.atom == shear.other || together[pair] == 0)
            continue;
        double overlap = (double)together[pair] / (double)state->usage[shear.atom].uses;
        for (int sign = -1; sign <= 1 && overlap > (sign < 0 ? 0.1 : 0.5); sign += 2) {
            float share = (float)(0.05 + 0.3 * ac_random_uniform(random));
            shear.factor = sign < 0 ? -removable(&state->atoms, shear, share, items)
                                    : absorbable(model, shear, share, items);
            double distance = fmin(reach(&state->atoms, shear), 0.5);
            shear.priority = distance * overlap * ac_random_uniform(random);
            if (distance > 0.05)
                offer(shears, most, count, shear);
        }
    }
    return true;
}

void ac_count_apply_shear(ac_count_model *model, ac_count_shear shear) {
    ac_count_state *state = &model->state;
    float *values = ac_row(state->atoms.rows, shear.atom);
    const float *other = ac_row(state->atoms.rows, shear.other);
    for (size_t f = 0; f < state->atoms.features; f++)
        values[f] = fmaxf(values[f] + (float)shear.factor * other[f], 0.03F * values[f]);
    ac_count_atoms_set(&state->atoms, shear.atom, values);
}
