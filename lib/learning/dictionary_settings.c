#include "learning/dictionary_settings.h"

#include "base/text.h"
#include "coding/coding_settings.h"
#include "linalg/vector.h"

#define AT(member) offsetof(ac_dictionary_settings, member)
static const ac_field fields[] = {
    {"dictionary.atoms", AC_COUNT_FIELD, AT(atoms), "256", 1, AC_MAX_ATOMS,
     .help = "The number of atoms"},
    {"dictionary.steps", AC_COUNT_FIELD, AT(steps), "400", 0, 1e9,
     .help = "The number of mini-batches"},
    {"dictionary.batch", AC_COUNT_FIELD, AT(batch), "1024", 1, 1 << 20,
     .help = "Samples in a mini-batch"},
    {"dictionary.samples", AC_COUNT_FIELD, AT(samples), "200000", 1, INFINITY,
     .help =
         "The greatest number of rows kept in memory; they are drawn evenly from the whole input"},
    {"dictionary.norm", AC_CHOICE_FIELD, AT(norm), "unit", .choices = AC_WORDS("unit", "penalized"),
     .help = "Atoms of length 1, or the paper's penalty on their squared lengths"},
    {"dictionary.lambda2", AC_NUMBER_FIELD, AT(lambda2), "0.000001", 0, INFINITY,
     .help = "The weight of the penalty on the atoms' squared lengths, relative to the mean loss "
             "of a sample"},
    {"dictionary.nonnegative", AC_BOOLEAN_FIELD, AT(nonnegative), "false",
     .help = "Whether the atoms' entries are kept at or above zero"},
    {"dictionary.repair", AC_BOOLEAN_FIELD, AT(repair), "true", .former = "false",
     .help = "Whether duplicate and useless atoms move to what is still unexplained, where that "
             "lowers the objective"},
    {"dictionary.init", AC_PATH_FIELD, AT(init),
     .help = "A dictionary or matrix to start from. Unset: see dictionary.start"},
    {"dictionary.start", AC_CHOICE_FIELD, AT(start), "auto", .former = "samples",
     .choices = AC_WORDS("auto", "samples"),
     .help = "How the first atoms are made. auto takes random samples too, except that "
             "non-negative atoms with non-negative codes start from the SVD, if there are no more "
             "of them than values in a row"},
};
const ac_section ac_dictionary_section = AC_SECTION(fields);

bool ac_dictionary_check(const ac_dictionary_settings *settings, const ac_coding_settings *coding,
                         ac_error *error) {
    bool balanced = ac_l1_weight(coding) > 0 && coding->error == 0 && settings->lambda2 > 0;
    if (settings->norm == AC_NORM_PENALIZED && !balanced)
        return ac_fail(
            error, AC_BAD_USAGE,
            "dictionary.norm=penalized needs lasso codes with coding.lambda and dictionary.lambda2 "
            "above 0, and no coding.error; otherwise the atoms shrink or grow without end");
    if (coding->weights.rows > 1)
        return ac_fail(error, AC_BAD_USAGE,
                       "coding.weights has %zu rows, but learning draws its samples at random, so "
                       "it takes one row for all of them",
                       coding->weights.rows);
    return ac_coding_check(coding, settings->atoms, error);
}

double ac_norm_penalty(const ac_dictionary_settings *settings, ac_matrix atoms) {
    return settings->norm == AC_NORM_PENALIZED
               ? settings->lambda2 * ac_dot_exact(atoms.data, atoms.data, ac_matrix_size(atoms))
               : 0;
}
