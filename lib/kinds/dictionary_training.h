/* From a stream of rows to a dictionary's file. */
#ifndef AC_KINDS_DICTIONARY_TRAINING_H
#define AC_KINDS_DICTIONARY_TRAINING_H

#include "learning/learn.h"
#include "model/kind.h"

typedef struct {
    size_t rows_seen, rows_used;
    ac_learning_result learning;
} ac_dictionary_details;

/* The `check`, `train` and `report_details` of a dictionary. */
bool ac_check_dictionary_config(const ac_config *config, ac_error *error);
bool ac_train_dictionary(const ac_training *training, ac_model_file *file,
                         ac_training_result *result, ac_error *error);
void ac_report_dictionary_details(const void *details, json_t *report);

#endif
