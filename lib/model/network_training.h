/* What the trainers of all networks share: the held-out split, the start, and the saved file. */
#ifndef AC_MODEL_NETWORK_TRAINING_H
#define AC_MODEL_NETWORK_TRAINING_H

#include "dataset/split.h"
#include "model/kind.h"
#include "train/loop.h"

/* The training samples, then the validation ones. */
typedef struct {
    size_t *rows; /* each sample's row; --validation's follow the input's */
    size_t train_count, validation_count;
} ac_sample_order;

/* Writes each sample's ac_part by train.validation. With --validation it leaves them as
 * they are. */
bool ac_hold_out(const ac_training *training, ac_strata strata, uint32_t *parts, ac_error *error);

/* Orders `total` samples, of which the first `own` have `parts` and the rest are --validation's. */
bool ac_order_samples(ac_sample_order *order, const uint32_t *parts, size_t own, size_t total,
                      ac_arena *arena, ac_error *error);

/* The rows of a table, and of a second one for --validation, as one numbered run of samples. */
typedef struct {
    ac_table train,
        held_out; /* `held_out` is empty where the validation rows are a share of `train` */
    ac_sample_order samples;
    ac_classes classes;
    uint32_t *labels; /* by row, if there are classes */
    ac_normalizer normalizer;
    ac_arena arena;
} ac_network_data;

/* Loads, splits and normalizes. Utterances stay whole, and only training rows shape the
 * normalizer. Records the config, the input and the classes in the file. */
bool ac_network_data_load(ac_network_data *data, const ac_training *training, bool has_classes,
                          ac_model_file *file, ac_error *error);

/* The table that holds a sample, and its row there. */
const ac_table *ac_network_sample(const ac_network_data *data, size_t sample, size_t *row);

void ac_network_data_free(ac_network_data *data);

/* Fails if diversity.layer_tau names a matrix that the declared network lacks. */
bool ac_check_network_taus(const ac_parameters *parameters, const ac_config *config,
                           ac_error *error);

/* Reads the task's settings and sample counts, allocates the declared parameters, and gives them
 * their starting values. The caller has set the task's other members. */
bool ac_start_network(ac_network_task *task, const ac_sample_order *samples,
                      const ac_training *training, ac_model_file *file, ac_error *error);

/* Trains the started network, and adds its weights to the file. The result's details are an
 * ac_network_result. */
bool ac_finish_network(const ac_network_task *task, ac_journal *journal, ac_model_file *file,
                       ac_training_result *result, ac_error *error);

/* The `report_details` of every network. */
void ac_report_network_details(const void *details, json_t *report);

#endif
