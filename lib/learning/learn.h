/* Online dictionary learning under the angular constraint. */
#ifndef AC_LEARNING_LEARN_H
#define AC_LEARNING_LEARN_H

#include "diversity/coherence.h"
#include "diversity/settings.h"
#include "learning/dictionary_settings.h"
#include "store/journal.h"

/* The name of the matrix, in files and for diversity.layer_tau. */
#define AC_ATOMS_NAME "atoms"

typedef struct {
    ac_dictionary_settings dictionary;
    ac_coding_settings coding;
    ac_diversity_settings diversity;
    uint64_t seed;
    ac_matrix samples;
    ac_matrix held_out; /* may have no rows */
    ac_matrix start;    /* without rows, the atoms start as random samples */
    bool is_quiet;      /* the user did not choose the coding, so warnings about it would mislead */
} ac_learning_task;

/* The settings, without any rows. */
ac_learning_task ac_read_learning_task(const ac_config *config);

/* Refuses settings that contradict each other. */
bool ac_check_learning_task(const ac_learning_task *task, ac_error *error);

/* How the atoms stand after some steps. */
typedef struct {
    size_t steps;
    double objective, mean_nonzeros;
    bool is_held_out; /* those two come from held-out rows */
    bool has_penalty;
    double penalty;
    ac_angles angles;
} ac_learning_progress;

typedef struct {
    ac_learning_progress last;
    size_t unconverged;
    bool reached_tau; /* some pair of atoms did, at some time */
} ac_learning_result;

/* Learns `atoms`, which the caller allocates; they obey tau. */
bool ac_learn_dictionary(const ac_learning_task *task, ac_journal *journal, ac_matrix atoms,
                         ac_learning_result *result, ac_error *error);

/* Adds the progress to a report, or to an entry of the log. */
void ac_report_learning_progress(const ac_learning_progress *progress, json_t *report);

/* Fails, with the size needed, unless learning from this many rows fits in memory. */
bool ac_require_learning_memory(const ac_learning_task *task, size_t rows, size_t cols,
                                ac_error *error);

#endif
