/* What a restoration found and did, and its report. */
#ifndef AC_RESTORE_OUTCOME_H
#define AC_RESTORE_OUTCOME_H

#include "diversity/matrix_angles.h"
#include "restore/restore_settings.h"

enum { AC_REPORTED_CHANNELS = 16 };

typedef struct {
    double noise; /* its root mean square, in the file's own units; 0 if none was removed */
    bool is_noise_estimated;
    ac_noise_kind kind; /* never AC_NOISE_AUTO */
    bool varies;        /* with the brightness */
    size_t channels;    /* those that follow; 0 if there are too many */
    double channel_noise[AC_REPORTED_CHANNELS];
    double gains[AC_REPORTED_CHANNELS]; /* of Poisson noise: the variance's slope by the value */
    size_t missing;                     /* the values that were filled in, over all pages */
    ac_matrix_angles atoms;             /* of the learned dictionary; no rows if none was needed */
    bool reached_tau;
} ac_restore_outcome;

/* The name of the kind of noise, or "none". */
const char *ac_noise_found(const ac_restore_outcome *outcome);

/* Adds what was found about the noise, and `missing`, to a report. */
void ac_report_restore_outcome(const ac_restore_outcome *outcome, json_t *report);

/* Appends a sentence about the noise, for people. */
void ac_describe_restore_outcome(const ac_restore_outcome *outcome, ac_buffer *sentence);

#endif
