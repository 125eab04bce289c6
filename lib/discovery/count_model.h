/* Atoms and codes for a table of counts, and the one cost that judges every move of a search.
 *
 * The cost is -2 ln of the table's probability, with amounts and atoms integrated out:
 *
 *   - each code's cost (coding/count_fit.h);
 *   - 2 n H(p) for an atom that a share p of the n samples use, where H is the entropy;
 *   - each atom's own cost under a Dirichlet prior (ac_count_rates_cost()). An atom costs about
 *     ln(information) for each value that the samples determine, and nothing for the others, so
 *     atoms are cheap where counts are low;
 *   - the part of the likelihood that depends only on the dispersion. */
#ifndef AC_DISCOVERY_COUNT_MODEL_H
#define AC_DISCOVERY_COUNT_MODEL_H

#include "coding/count_stepwise.h"
#include "discovery/count_table.h"

typedef struct {
    bool is_alive; /* a removed atom leaves its place to the next new one */
    size_t uses;
    double share_sum; /* of the totals of the samples that use it */
    double cost;      /* its own */
} ac_count_usage;

/* What a move may change, and so what is copied to take one back. */
typedef struct {
    ac_count_atoms atoms; /* `count` includes the places of removed atoms */
    ac_count_usage *usage;
    ac_count_code *codes;
    double dispersion, saturated_cost;
    ac_arena arena;
} ac_count_state;

/* The part of a model that is being fitted: some samples, and the atoms that no others use. */
typedef struct {
    uint32_t *samples;
    size_t size;
    bool *moves; /* for each atom */
} ac_count_part;

typedef struct {
    ac_count_table table;
    ac_count_state state;
    ac_count_part part;
    float *base;   /* the mean of an atom's prior */
    float *shapes; /* the parameters of that prior */
    float *prices;
    float surcharge; /* on each use of an atom, to make codes sparser than the cost would */
    ac_count_solver solver;
    /* For each atom, the slope of -ln det(I + H) / 2 over its codes. It corrects the atom for
     * the uncertainty of the amounts, as the E step of EM does. */
    ac_matrix corrections;
    ac_matrix previous; /* each atom before its last extrapolation */
    ac_matrix rows;     /* scratch, AC_COUNT_SCRATCH_ROWS of them */
    uint32_t *users;    /* scratch, one for each sample */
    double work;        /* roughly the number of cells visited; it stands in for a clock */
    ac_arena arena;
} ac_count_model;

enum { AC_COUNT_SCRATCH_ROWS = 4 };

/* Starts with no atoms. The model must not move afterwards. */
bool ac_count_model_init(ac_count_model *model, ac_matrix samples, double dispersion,
                         ac_error *error);
void ac_count_model_free(ac_count_model *model);

/* Makes room for this many living atoms. */
bool ac_count_model_reserve(ac_count_model *model, size_t count, ac_error *error);

/* Copies the state to `copy`, which is zero-initialized or an earlier copy, and back. */
bool ac_count_model_save(const ac_count_model *model, ac_count_state *copy, ac_error *error);
void ac_count_model_restore(ac_count_model *model, const ac_count_state *copy);
void ac_count_state_free(ac_count_state *state);

size_t ac_count_living_atoms(const ac_count_model *model);
double ac_count_model_cost(const ac_count_model *model);

/* Adds an atom that no code uses yet, and returns its place. There must be room for it. */
size_t ac_count_add_atom(ac_count_model *model, const float *values);

/* Codes lose a removed atom when they are next fitted. */
void ac_count_remove_atom(ac_count_model *model, size_t atom);

/* Where a code has an atom, or code->size. */
static inline size_t ac_count_place(const ac_count_code *code, size_t atom) {
    size_t place = 0;
    while (place < code->size && code->atoms[place] != atom)
        place++;
    return place;
}

/* Makes the part the users of the marked atoms, or with NULL all samples. */
void ac_count_select(ac_count_model *model, const bool *marked);

#endif
