/* The `coding` section of the config. */
#ifndef AC_SPARSE_CODING_SETTINGS_H
#define AC_SPARSE_CODING_SETTINGS_H

#include "config/field.h"

typedef enum { AC_LASSO, AC_OMP, AC_ORMP } ac_coding_method;

typedef struct {
    ac_coding_method method;
    double lambda;
    size_t k;
    bool nonnegative;
} ac_coding_settings;

extern const ac_section ac_coding_section;

/* Refuses settings that contradict each other or the dictionary's size. */
bool ac_coding_check(const ac_coding_settings *settings, size_t atom_count, ac_error *error);

/* The settings that shape the codes, as a new object. */
json_t *ac_coding_describe(const ac_coding_settings *settings);

#endif
