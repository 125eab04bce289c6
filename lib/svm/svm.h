/* A linear SVM: one class against the rest, with the squared hinge loss. */
#ifndef AC_SVM_SVM_H
#define AC_SVM_SVM_H

#include "config/field.h"
#include "dataset/split.h"
#include "linalg/matrix.h"

typedef struct {
    ac_numbers c;
    size_t folds;
} ac_svm_settings;

extern const ac_section ac_svm_section;

/* Learns a row of `weights` and a bias for each class; the caller allocates both. Given several C,
 * it takes the one with the best cross-validated mean class accuracy, the smallest among equals.
 * Sets "c", "train_accuracy" and "cross_validation" in `report`. */
bool ac_svm_train(const ac_svm_settings *settings, ac_matrix samples, ac_strata labels,
                  uint64_t seed, ac_matrix weights, float *biases, json_t *report, ac_error *error);

#endif
