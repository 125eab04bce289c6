/* The `dictionary` section of the config. */
#ifndef AC_LEARNING_DICTIONARY_SETTINGS_H
#define AC_LEARNING_DICTIONARY_SETTINGS_H

#include "coding/coding_method.h"
#include "config/field.h"
#include "linalg/matrix.h"

typedef enum { AC_NORM_UNIT, AC_NORM_PENALIZED } ac_atom_norm;
typedef enum { AC_START_AUTO, AC_START_SAMPLES } ac_start_method;

typedef struct {
    size_t atoms, steps, batch, samples;
    ac_atom_norm norm;
    double lambda2;
    const char *init;
    ac_start_method start;
    bool nonnegative, repair;
} ac_dictionary_settings;

extern const ac_section ac_dictionary_section;

/* Refuses settings that contradict the coding. */
bool ac_dictionary_check(const ac_dictionary_settings *settings, const ac_coding_settings *coding,
                         ac_error *error);

/* The objective's term lambda2 sum |w|^2; 0 with unit norms. */
double ac_norm_penalty(const ac_dictionary_settings *settings, ac_matrix atoms);

#endif
