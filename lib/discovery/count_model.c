#include "discovery/count_model.h"

#include "coding/count_likelihood.h"

#include <math.h>
#include <string.h>

/* The mean parameter of an atom's Dirichlet prior. Below 1, it favours atoms with values near 0. */
#define ATOM_SHAPE 0.3F

static ac_count_state new_state(size_t samples, size_t capacity, size_t features) {
    ac_count_state state = {0};
    state.atoms = ac_count_atoms_new(&state.arena, capacity, features);
    state.atoms.count = 0;
    state.usage = AC_NEW(&state.arena, ac_count_usage, capacity);
    state.codes = AC_NEW(&state.arena, ac_count_code, samples);
    return state;
}

void ac_count_state_free(ac_count_state *state) {
    ac_arena_free(&state->arena);
}

/* `to` has at least the room of `from`. */
static void copy_state(ac_count_state *to, const ac_count_state *from, size_t samples) {
    size_t count = to->atoms.count = from->atoms.count;
    memcpy(to->atoms.rows.data, from->atoms.rows.data,
           ac_matrix_bytes(ac_row_range(from->atoms.rows, 0, count)));
    for (size_t f = 0; f < from->atoms.features; f++)
        memcpy(ac_row(to->atoms.columns, f), ac_row(from->atoms.columns, f), count * sizeof(float));
    memcpy(to->atoms.shares, from->atoms.shares, count * sizeof(float));
    memcpy(to->usage, from->usage, count * sizeof *to->usage);
    for (size_t i = 0; i < samples; i++)
        ac_count_code_copy(&to->codes[i], &from->codes[i]);
    to->dispersion = from->dispersion;
    to->saturated_cost = from->saturated_cost;
}

bool ac_count_model_save(const ac_count_model *model, ac_count_state *copy, ac_error *error) {
    ac_matrix samples = model->table.rows;
    size_t capacity = model->state.atoms.rows.rows;
    if (copy->atoms.rows.rows < capacity) {
        ac_count_state_free(copy);
        *copy = new_state(samples.rows, capacity, samples.cols);
    }
    if (!ac_arena_check(&copy->arena, error))
        return false;
    copy_state(copy, &model->state, samples.rows);
    return true;
}

void ac_count_model_restore(ac_count_model *model, const ac_count_state *copy) {
    copy_state(&model->state, copy, model->table.rows.rows);
}

/* Makes all that depends on the room for atoms. Nothing of it outlasts a move. */
static bool new_workspace(ac_count_model *model, ac_error *error) {
    ac_arena *arena = &model->arena;
    ac_matrix samples = model->table.rows;
    ac_matrix atoms = model->state.atoms.rows;
    ac_arena_free(arena);
    model->part =
        (ac_count_part){AC_NEW(arena, uint32_t, samples.rows), 0, AC_NEW(arena, bool, atoms.rows)};
    model->base = AC_NEW(arena, float, samples.cols);
    model->shapes = AC_NEW(arena, float, samples.cols);
    model->prices = AC_NEW(arena, float, atoms.rows);
    model->solver = ac_count_solver_new(arena, &model->state.atoms);
    model->corrections = ac_matrix_new(arena, atoms.rows, atoms.cols);
    model->previous = ac_matrix_new(arena, atoms.rows, atoms.cols);
    model->rows = ac_matrix_new(arena, AC_COUNT_SCRATCH_ROWS, atoms.cols);
    model->users = AC_NEW(arena, uint32_t, samples.rows);
    if (!ac_arena_check(arena, error))
        return false;
    /* Half is spread evenly, since an atom may be made of features that are rare in the table. */
    for (size_t f = 0; f < samples.cols; f++) {
        model->base[f] = (model->table.frequencies[f] + 1.0F / (float)samples.cols) / 2;
        model->shapes[f] = ATOM_SHAPE * (float)samples.cols * model->base[f];
    }
    return true;
}

bool ac_count_model_reserve(ac_count_model *model, size_t count, ac_error *error) {
    if (count <= model->state.atoms.rows.rows)
        return true;
    ac_matrix samples = model->table.rows;
    ac_count_state larger =
        new_state(samples.rows, ac_round_up(count, AC_COUNT_PADDING), samples.cols);
    if (!larger.arena.failed && model->state.codes)
        copy_state(&larger, &model->state, samples.rows);
    ac_count_state_free(&model->state);
    model->state = larger;
    return ac_arena_check(&model->state.arena, error) && new_workspace(model, error);
}

bool ac_count_model_init(ac_count_model *model, ac_matrix samples, double dispersion,
                         ac_error *error) {
    *model = (ac_count_model){0};
    if (!ac_count_table_list(&model->table, samples, NULL, NULL, dispersion, error) ||
        !ac_count_model_reserve(model, 1, error))
        return false;
    model->state.dispersion = dispersion;
    return true;
}

void ac_count_model_free(ac_count_model *model) {
    ac_count_table_free(&model->table);
    ac_count_state_free(&model->state);
    ac_arena_free(&model->arena);
}

size_t ac_count_living_atoms(const ac_count_model *model) {
    size_t count = 0;
    for (size_t atom = 0; atom < model->state.atoms.count; atom++)
        count += model->state.usage[atom].is_alive;
    return count;
}

double ac_count_model_cost(const ac_count_model *model) {
    const ac_count_state *state = &model->state;
    double samples = (double)model->table.rows.rows;
    double cost = state->saturated_cost;
    for (size_t i = 0; i < model->table.rows.rows; i++)
        cost += state->codes[i].cost;
    for (size_t atom = 0; atom < state->atoms.count; atom++) {
        const ac_count_usage *usage = &state->usage[atom];
        double uses = (double)usage->uses;
        double share = (uses + 0.5) / (samples + 1);
        if (usage->is_alive)
            cost += usage->cost + 2 * log(samples + 1) -
                    2 * (uses * log(share) + (samples - uses) * log(1 - share));
    }
    return cost;
}

size_t ac_count_add_atom(ac_count_model *model, const float *values) {
    ac_count_state *state = &model->state;
    size_t atom = 0;
    while (atom < state->atoms.count && state->usage[atom].is_alive)
        atom++;
    state->atoms.count = ac_max(state->atoms.count, atom + 1);
    ac_count_atoms_set(&state->atoms, atom, values);
    /* Until it is fitted it costs more than any other, so an unused atom is the first to go. */
    double cost = 0;
    for (size_t other = 0; other < state->atoms.count; other++)
        if (other != atom && state->usage[other].uses > 0)
            cost = fmax(cost, state->usage[other].cost);
    state->usage[atom] = (ac_count_usage){.is_alive = true, .cost = cost};
    return atom;
}

void ac_count_remove_atom(ac_count_model *model, size_t atom) {
    model->state.usage[atom].is_alive = false;
}

void ac_count_select(ac_count_model *model, const bool *marked) {
    const ac_count_state *state = &model->state;
    ac_count_part *part = &model->part;
    part->size = 0;
    for (size_t atom = 0; atom < state->atoms.count; atom++)
        part->moves[atom] = state->usage[atom].is_alive;
    for (size_t i = 0; i < model->table.rows.rows; i++) {
        const ac_count_code *code = &state->codes[i];
        bool is_chosen = !marked;
        for (size_t k = 0; !is_chosen && k < code->size; k++)
            is_chosen = marked[code->atoms[k]];
        if (is_chosen)
            part->samples[part->size++] = (uint32_t)i;
        for (size_t k = 0; !is_chosen && k < code->size; k++)
            part->moves[code->atoms[k]] = false;
    }
}
