/* The `restore` section of the config. */
#ifndef AC_RESTORE_RESTORE_SETTINGS_H
#define AC_RESTORE_RESTORE_SETTINGS_H

#include "config/field.h"

/* The choices of restore.noise_model. */
typedef enum { AC_NOISE_AUTO, AC_NOISE_WHITE, AC_NOISE_POISSON, AC_NOISE_CORRELATED } ac_noise_kind;

/* By ac_noise_kind; NULL-terminated. */
extern const char *const ac_noise_kind_names[];

typedef struct {
    double noise; /* in the file's own units; NaN if it is to be estimated */
    ac_noise_kind noise_model;
    const char *axes;     /* may be NULL; for whoever turns an array into pages */
    size_t patch, scales; /* 0 if it is to be chosen */
    size_t atoms, steps;
} ac_restore_settings;

extern const ac_section ac_restoration_section;

#endif
