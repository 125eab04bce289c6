#include "diversity/constraint.h"

#include "diversity/dual.h"

#include <stdio.h>
#include <string.h>

enum { DUAL_SWEEPS = 2 };

/* Pairs this close below tau are swept too, since the sweeps might push them over it. */
#define DUAL_MARGIN 0.005

static bool is_admm(const ac_constraint *constraint) {
    return constraint->settings.solver == AC_SOLVER_ADMM;
}

bool ac_constraint_init(ac_constraint *constraint, const ac_diversity_settings *settings,
                        size_t rows, size_t cols, ac_error *error) {
    *constraint = (ac_constraint){.settings = *settings};
    constraint->pull = ac_matrix_new(&constraint->arena, rows, cols);
    bool all_pairs = is_admm(constraint) && settings->pairs == AC_PAIRS_ALL;
    return ac_arena_check(&constraint->arena, error) &&
           (!all_pairs || ac_admm_check_memory(rows * (rows - 1) / 2, cols, error));
}

bool ac_constraint_update(ac_constraint *constraint, double tau, ac_matrix units,
                          const float *masses, double curvature, ac_error *error) {
    ac_pair_set *pairs = &constraint->pairs;
    if (is_admm(constraint)) {
        bool tight = constraint->settings.pairs == AC_PAIRS_TIGHT;
        return ac_pair_set_add_near(pairs, units, tight ? tau : 0, ac_admm_max_pairs(units.cols),
                                    error) &&
               ac_admm_update(&constraint->admm, pairs, units, tau,
                              constraint->settings.rho * curvature, tight, constraint->pull, error);
    }
    if (!ac_pair_set_add_near(pairs, units, tau - DUAL_MARGIN, AC_DUAL_MAX_PAIRS, error))
        return false;
    for (int sweep = 0; sweep < DUAL_SWEEPS; sweep++)
        ac_dual_sweep((ac_dual_rows){units, .masses = masses}, pairs->items, pairs->count, tau);
    ac_dual_prune(pairs);
    ac_dual_pull(units, pairs, constraint->pull);
    return true;
}

void ac_constraint_forget(ac_constraint *constraint, size_t row) {
    size_t cols = constraint->pull.cols;
    memset(ac_row(constraint->pull, row), 0, cols * sizeof(float));
    for (size_t i = 0; i < constraint->pairs.count; i++) {
        ac_pair *pair = &constraint->pairs.items[i];
        if (pair->first != row && pair->second != row)
            continue;
        pair->multiplier = 0;
        if (is_admm(constraint))
            memset(constraint->admm.multipliers + 2 * i * cols, 0, 2 * cols * sizeof(float));
    }
}

typedef struct {
    char pull[256], pairs[256], multipliers[256];
} tensor_names;

static tensor_names names_under(const char *prefix) {
    tensor_names names;
    snprintf(names.pull, sizeof names.pull, "%s.pull", prefix);
    snprintf(names.pairs, sizeof names.pairs, "%s.pairs", prefix);
    snprintf(names.multipliers, sizeof names.multipliers, "%s.multipliers", prefix);
    return names;
}

bool ac_constraint_save(const ac_constraint *constraint, const char *prefix, ac_tensors *tensors,
                        ac_error *error) {
    tensor_names names = names_under(prefix);
    return ac_tensors_add_matrix(tensors, names.pull, constraint->pull, error) &&
           ac_pair_set_save(&constraint->pairs, names.pairs, tensors, error) &&
           (!is_admm(constraint) || ac_admm_save(&constraint->admm, constraint->pull.cols,
                                                 names.multipliers, tensors, error));
}

bool ac_constraint_restore(ac_constraint *constraint, const char *prefix, const ac_tensors *tensors,
                           ac_error *error) {
    tensor_names names = names_under(prefix);
    return ac_tensors_fill(tensors, names.pull, constraint->pull, error) &&
           ac_pair_set_restore(&constraint->pairs, constraint->pull.rows, names.pairs, tensors,
                               error) &&
           (!is_admm(constraint) ||
            ac_admm_restore(&constraint->admm, constraint->pairs.count, constraint->pull.cols,
                            names.multipliers, tensors, error));
}

void ac_constraint_free(ac_constraint *constraint) {
    ac_pair_set_free(&constraint->pairs);
    ac_admm_free(&constraint->admm);
    ac_arena_free(&constraint->arena);
}
