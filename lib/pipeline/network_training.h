/* What the trainers of all networks share: the held-out split, the start, and the saved file. */
#ifndef AC_PIPELINE_NETWORK_TRAINING_H
#define AC_PIPELINE_NETWORK_TRAINING_H

#include "nn/fit.h"
#include "pipeline/training.h"

/* The rows of a table, and of a second one for --validation, as one numbered run of samples. */
typedef struct {
    ac_table train,
        held_out; /* `held_out` is empty where the validation rows are a share of `train` */
    size_t *rows; /* by sample: its row, counting on through `held_out` */
    size_t train_count, validation_count;
    ac_classes classes;
    uint32_t *labels; /* by row, if there are classes */
    ac_normalizer normalizer;
    ac_arena arena;
} ac_network_data;

#define AC_NETWORK_DATA AC_SCOPED(ac_network_data_free) ac_network_data

/* Loads, splits and normalizes. Utterances stay whole, and only training rows shape the
 * normalizer. Records the config, the input and the classes in the file. */
bool ac_network_data_load(ac_network_data *data, const ac_model_kind *kind,
                          const ac_training *training, bool has_classes, ac_model_file *file,
                          ac_error *error);

/* The table that holds a sample, and its row there. */
const ac_table *ac_network_sample(const ac_network_data *data, size_t sample, size_t *row);

void ac_network_data_free(ac_network_data *data);

/* Reads the task's settings, allocates the declared parameters, and gives them their starting
 * values. The caller has set the task's other members. */
bool ac_start_network(ac_fit_task *task, const ac_training *training, ac_model_file *file,
                      ac_error *error);

#endif
