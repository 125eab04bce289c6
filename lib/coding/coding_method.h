/* What a method of finding sparse codes provides. coding/coding_settings.c lists the methods. */
#ifndef AC_CODING_CODING_METHOD_H
#define AC_CODING_CODING_METHOD_H

#include "coding/code_block.h"

typedef struct ac_coding_method ac_coding_method;

typedef enum { AC_WHITE_NOISE, AC_COUNT_NOISE } ac_coding_noise;

/* The `coding` section of the config. */
typedef struct {
    const ac_coding_method *method;
    double lambda;
    size_t k;
    bool nonnegative;
    double error; /* the root mean square residual that is good enough; 0 if there is none */
    double ridge;
    const char *weights_path;
    /* What lambda is multiplied by for each atom. It has no rows if all are 1, one row for all
     * samples, or a row for each. Whoever reads `weights_path` sets it. */
    ac_matrix weights;

    /* The rest is for stepwise codes. */
    ac_coding_noise noise_model;
    double noise, dispersion; /* 0 if it is to be estimated */
    const char *candidates_path;
    ac_matrix candidates; /* 0 for an atom that may not be used; it has rows as `weights` has */
    const float *shares;  /* of the samples that use each atom; NULL if they are not known */
    bool is_robust; /* a sample may be noisier than `noise` (ac_residual_cost()), and k holds */
} ac_coding_settings;

/* What a method needs to estimate the noise. */
typedef struct {
    ac_coding_settings *settings; /* the coder's own, so a change applies to the next codes */
    const ac_atoms *atoms;
    ac_matrix samples; /* the first rows of the input */
    /* Replaces `codes` with those of the first rows of `samples`. */
    bool (*encode)(void *coder, ac_matrix first_rows, ac_csr *codes, ac_error *error);
    void *coder;
} ac_calibration;

struct ac_coding_method {
    const char *name;
    bool
        uses_lambda; /* its objective has the term lambda |a|_1, and may have weights and a ridge */
    bool uses_k;     /* its codes have at most k atoms */
    bool uses_noise; /* its codes depend on the noise's level, and may have candidates */
    /* Its blocks keep their NaN and are never split, so it applies the candidates itself. */
    bool takes_raw_blocks;
    const ac_coding_method *for_counts; /* what runs in its place with coding.noise_model=counts */

    /* Adds to the atoms what all threads share; may be NULL. */
    void (*prepare)(ac_arena *arena, const ac_coding_settings *settings, ac_atoms *atoms);

    /* What one thread needs to code blocks of up to AC_BLOCK_ROWS samples. It borrows the settings.
     * Each block brings its atoms, which have the shape of these. The arena is its own, also for
     * later use. */
    void *(*new_solver)(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms);

    /* With `uses_noise`: sets the noise or the dispersion in the settings. */
    bool (*estimate_noise)(const ac_calibration *task, ac_error *error);

    /* Calls ac_block_add_code() for each sample, in order. A sample's atoms are ac_block_atoms().
     */
    bool (*solve)(void *solver, ac_code_block *block, ac_error *error);
};

/* The weight of |a|_1 in the objective; 0 for a method without that term. */
static inline double ac_l1_weight(const ac_coding_settings *settings) {
    return settings->method->uses_lambda ? settings->lambda : 0;
}

/* The L1 weights of the sample at this place in the input; NULL if all are 1. */
static inline const float *ac_weights_of(const ac_coding_settings *settings, size_t place) {
    ac_matrix weights = settings->weights;
    return weights.rows ? ac_row(weights, weights.rows > 1 ? place : 0) : NULL;
}

/* The candidates of the sample at this place in the input; NULL if all atoms are. */
static inline const float *ac_candidates_of(const ac_coding_settings *settings, size_t place) {
    ac_matrix candidates = settings->candidates;
    return candidates.rows ? ac_row(candidates, candidates.rows > 1 ? place : 0) : NULL;
}

/* The one number that describes the noise under its model, and its name among the keys. */
static inline double ac_noise_level(const ac_coding_settings *settings) {
    return settings->noise_model == AC_COUNT_NOISE ? settings->dispersion : settings->noise;
}

static inline const char *ac_noise_level_name(const ac_coding_settings *settings) {
    return settings->noise_model == AC_COUNT_NOISE ? "dispersion" : "noise";
}

/* The squared length of a residual that is good enough; 0 without coding.error. */
static inline double ac_allowed_residual(const ac_coding_settings *settings,
                                         const ac_atoms *atoms) {
    return settings->error * settings->error * (double)ac_observed_count(atoms);
}

#endif
