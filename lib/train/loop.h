/* The training loop that every network shares. */
#ifndef AC_TRAIN_LOOP_H
#define AC_TRAIN_LOOP_H

#include "diversity/settings.h"
#include "nn/parameters.h"
#include "store/journal.h"
#include "train/settings.h"

typedef struct {
    ac_train_settings settings;
    ac_diversity_settings diversity;
    uint64_t seed;
    ac_parameters *parameters; /* at their starting values */
    size_t train_count, validation_count;
    bool has_classes;
    double loss_scale; /* turns the tape's loss into the user's units */

    /* If not NULL, shuffled batches hold training samples of similar length. */
    const size_t *lengths;

    /* Records the pass of a batch on the tape, ending in a loss. Samples are numbered from 0, the
     * validation ones after those for training. */
    bool (*run_batch)(void *context, ac_tape *tape, const size_t *samples, size_t count,
                      ac_error *error);
    void *context;
} ac_network_task;

/* Means over some samples, in the user's units. */
typedef struct {
    double loss, penalty;
    bool has_accuracy;
    double accuracy;
} ac_network_scores;

typedef struct {
    size_t samples, epochs, steps;
    bool kept_best; /* the weights are those of `best_epoch` */
    size_t best_epoch;
    double samples_per_second;
    double constraint_overhead; /* the solver's time, with the last projection, over the rest */
    ac_network_scores train;    /* over the last epoch */
    bool has_validation;
    ac_network_scores validation; /* of the final weights */
} ac_network_result;

/* Trains, and leaves weights that obey tau. Appends to `reached_tau` the name of each matrix in
 * which some pair of rows reached its tau, at any time. */
bool ac_train_network(const ac_network_task *task, ac_journal *journal, ac_network_result *result,
                      ac_strings *reached_tau, ac_error *error);

/* Adds the result to a report. */
void ac_report_network_result(const ac_network_result *result, json_t *report);

#endif
