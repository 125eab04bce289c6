/* The `diversity` section of the config. */
#ifndef AC_DIVERSITY_SETTINGS_H
#define AC_DIVERSITY_SETTINGS_H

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
    double rho;
    ac_pairs_mode pairs;
    ac_penalty penalty;
    double weight;
    ac_kernel kernel;
    bool signed_cosines;
} ac_diversity_settings;

extern const ac_section ac_diversity_section;

/* An LSTM's gates in PyTorch's order. A gate's matrix is named TENSOR:i and so on. */
#define AC_GATE_LETTERS "ifgo"

/* The weight of the penalty `dc`, or 0 if the config asks for another. */
double ac_decorrelation_weight(const ac_config *config);

/* The tau of a matrix: that of its own name in `layer_tau`, else of the last glob that matches. */
double ac_tau_for(const ac_diversity_settings *settings, const char *name);

/* Fails if an entry of `layer_tau` matches none of the model's matrices, the keys of `taus`. */
bool ac_check_layer_tau(const ac_diversity_settings *settings, json_t *taus, ac_error *error);

#endif
