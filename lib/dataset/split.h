/* Seeded, stratified splits and folds. */
#ifndef AC_DATASET_SPLIT_H
#define AC_DATASET_SPLIT_H

#include "config/field.h"
#include "dataset/classes.h"

typedef struct {
    size_t train_per_class, test_per_class; /* 0 if unset */
    double train_fraction;
    size_t folds, fold; /* `folds` is 0 if unset */
} ac_split_settings;

extern const ac_section ac_split_section;

typedef enum { AC_TRAIN_PART, AC_TEST_PART, AC_NO_PART } ac_part;

/* The samples to divide. With `numbers` NULL they all count as one class. */
typedef struct {
    size_t count;
    const uint32_t *numbers;
    const ac_classes *classes;
} ac_strata;

/* Writes each sample's ac_part. */
bool ac_split(const ac_split_settings *settings, ac_strata strata, uint64_t seed, uint32_t *parts,
              ac_error *error);

/* Writes each sample's fold. The folds' sizes differ by at most one, in every class and in all. */
bool ac_assign_folds(ac_strata strata, size_t fold_count, uint64_t seed, uint32_t *folds,
                     ac_error *error);

/* The key `train.validation`; it fills a double. */
extern const ac_section ac_holdout_section;

#endif
