/* What to learn a dictionary from, and with which settings. */
#ifndef AC_LEARNING_LEARNING_TASK_H
#define AC_LEARNING_LEARNING_TASK_H

#include "diversity/settings.h"
#include "learning/dictionary_settings.h"

/* The name of the matrix, in files and for diversity.layer_tau. */
#define AC_ATOMS_NAME "atoms"

typedef struct {
    ac_dictionary_settings dictionary;
    ac_coding_settings coding;
    ac_diversity_settings diversity;
    uint64_t seed;
    ac_matrix samples;
    ac_matrix held_out; /* may have no rows */
    ac_matrix start;    /* without rows, dictionary.start decides */
    bool is_quiet;      /* the user did not choose the coding, so warnings about it would mislead */
} ac_learning_task;

/* The settings, without any rows. */
ac_learning_task ac_read_learning_task(const ac_config *config);

/* Refuses settings that contradict each other. */
bool ac_check_learning_task(const ac_learning_task *task, ac_error *error);

/* Warns of keys that were given, but have no effect on learning or suit it badly. */
void ac_warn_of_unused_learning_keys(const ac_config *config);

/* Fails, with the size needed, unless learning from this many rows fits in memory. */
bool ac_require_learning_memory(const ac_learning_task *task, size_t rows, size_t cols,
                                ac_error *error);

#endif
