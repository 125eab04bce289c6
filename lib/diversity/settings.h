/* The `diversity` section of the config. */
#ifndef AC_DIVERSITY_SETTINGS_H
#define AC_DIVERSITY_SETTINGS_H

#include "base/strings.h"
#include "config/config.h"

typedef enum { AC_SOLVER_DUAL, AC_SOLVER_ADMM } ac_solver;
typedef enum { AC_PAIRS_TIGHT, AC_PAIRS_ALL } ac_pairs_mode;

typedef enum {
    AC_PENALTY_NONE,
    AC_PENALTY_DCM,
    AC_PENALTY_CS,
    AC_PENALTY_DPP,
    AC_PENALTY_IC,
    AC_PENALTY_MA,
    AC_PENALTY_DC,
    AC_PENALTY_OP
} ac_penalty;
typedef enum { AC_KERNEL_AUTO, AC_KERNEL_LINEAR, AC_KERNEL_RBF } ac_kernel;

typedef struct {
    double tau;
    json_t *layer_tau;
    ac_solver solver;
    size_t every; /* 0 if unset; zero it before reading the section */
    double rho;
    ac_pairs_mode pairs;
    ac_penalty penalty;
    double weight;
    ac_kernel kernel;
    bool signed_cosines;
} ac_diversity_settings;

extern const ac_section ac_diversity_section;

enum { AC_LSTM_GATES = 4 };

/* The name of one gate's matrix, which the arena owns: TENSOR:i, :f, :g or :o, in
 * PyTorch's order. */
const char *ac_gate_name(ac_arena *arena, const char *tensor, size_t gate);

/* The weight of the penalty `dc`, or 0 if the config asks for another. */
double ac_decorrelation_weight(const ac_config *config);

/* The tau of a matrix: that of its own name in `layer_tau`, else of the last glob that matches. */
double ac_tau_for(const ac_diversity_settings *settings, const char *name);

/* Fails if an entry of `layer_tau` matches none of these names of matrices. */
bool ac_check_layer_tau(const ac_diversity_settings *settings, const ac_strings *names,
                        ac_error *error);

#endif
