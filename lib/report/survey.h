/* One pass over coded samples, which gathers how each atom is used and how well each sample fits.
 * Its memory grows by one number for each sample. */
#ifndef AC_REPORT_SURVEY_H
#define AC_REPORT_SURVEY_H

#include "record/record.h"
#include "report/ranking.h"

/* An atom's weight in a code is |a| times the atom's sum for counts, which is the counts that it
 * contributes. Otherwise it is a^2 times the atom's squared length. */
typedef struct {
    size_t uses;            /* the samples whose codes have it */
    double weight;          /* summed over the samples */
    double unit_weight;     /* at a = 1 */
    ac_ranking top_samples; /* by |a|; with `keeps_top_values`, each has the sample's values */
} ac_atom_usage;

/* Set the first three members, and zero the rest. */
typedef struct {
    ac_matrix atoms; /* borrowed */
    bool is_counts;
    bool keeps_top_values;

    ac_atom_usage *usage; /* indexed by atom */
    ac_ranking worst;     /* by misfit; each has the sample's values, followed by its fit's */
    float *misfits;       /* of all samples; sorted once the survey is finished */
    size_t samples, capacity;
    size_t nonzeros;
    double weight;      /* of all atoms */
    double error, size; /* the sums of those members of ac_sample_fit */
    float *fit;         /* scratch for one sample */
    ac_arena arena;
} ac_survey;

#define AC_SURVEY AC_SCOPED(ac_survey_free) ac_survey

/* How many top samples each atom has at most. */
size_t ac_top_sample_count(size_t atoms);

bool ac_survey_start(ac_survey *survey, ac_error *error);

/* Takes the records of ac_add_rows_and_codes(). */
ac_sink ac_survey_sink(ac_survey *survey);

/* What follows from a whole survey. */
typedef struct {
    double explained; /* 1 - error / size; NaN if all samples are zero */
    double median_misfit;
    double bad_misfit; /* a sample above this fits badly */
    size_t badly_fitted, unused_atoms;
} ac_survey_totals;

/* Call it after at least one sample. */
ac_survey_totals ac_survey_finish(ac_survey *survey);

void ac_survey_free(ac_survey *survey);

#endif
