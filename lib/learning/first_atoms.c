#include "learning/first_atoms.h"

#include "base/random.h"
#include "diversity/separate_nonnegative.h"
#include "learning/nonnegative_start.h"
#include "linalg/vector.h"

enum { MEASURED_ROWS = 5000, FACTORED_ROWS = 2048 };

double ac_atom_direction(const ac_dictionary_settings *settings, const float *row, size_t cols,
                         float *unit) {
    ac_zero_missing(unit, row, cols);
    if (settings->nonnegative)
        ac_drop_negatives(unit, cols);
    return ac_unit(unit, unit, cols);
}

/* Stretching m atoms to length s turns the penalties into lambda |a|_1 / s + lambda2 m s^2, where a
 * is a code for unit atoms. That is least at s^3 = lambda |a|_1 / (2 lambda2 m), and |a|_1 is about
 * a sample's length. Settings with the same lambda^2 lambda2 then train alike. */
static double balanced_length(const ac_learning_task *task, float *scratch) {
    ac_matrix rows = ac_row_range(task->samples, 0, MEASURED_ROWS);
    double size = 0;
    for (size_t i = 0; i < rows.rows; i++)
        size += ac_atom_direction(&task->dictionary, ac_row(rows, i), rows.cols, scratch) /
                (double)rows.rows;
    double stiffness = 2 * task->dictionary.lambda2 * (double)task->dictionary.atoms;
    return size > 0 ? cbrt(task->coding.lambda * size / stiffness) : 1;
}

static bool starts_from_svd(const ac_learning_task *task) {
    const ac_dictionary_settings *settings = &task->dictionary;
    return !task->start.rows && settings->start == AC_START_AUTO && settings->nonnegative &&
           task->coding.nonnegative &&
           settings->atoms <= ac_min(task->samples.rows, task->samples.cols);
}

/* Factors the first samples in `order`. */
static bool factor_samples(ac_matrix samples, const size_t *order, ac_random *random,
                           ac_matrix atoms, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = ac_min(samples.rows, ac_max(FACTORED_ROWS, 2 * atoms.rows));
    ac_matrix rows = ac_matrix_new(&arena, count, samples.cols);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < count; i++)
        ac_zero_missing(ac_row(rows, i), ac_row(samples, order[i]), samples.cols);
    return ac_start_from_svd(rows, random, atoms, error);
}

bool ac_choose_first_atoms(const ac_learning_task *task, ac_matrix units, float *lengths,
                           ac_error *error) {
    const ac_dictionary_settings *settings = &task->dictionary;
    AC_SCRATCH arena = {0};
    size_t *order = AC_NEW(&arena, size_t, task->samples.rows);
    if (!ac_arena_check(&arena, error))
        return false;
    size_t cols = units.cols;
    size_t next = 0;
    bool is_penalized = settings->norm == AC_NORM_PENALIZED;
    double usual_length = is_penalized ? balanced_length(task, units.data) : 1;
    ac_random random = ac_random_for(task->seed, "first atoms", 0);
    ac_random_order(&random, order, task->samples.rows);
    bool is_factored = starts_from_svd(task);
    if (is_factored && !factor_samples(task->samples, order, &random, units, error))
        return false;
    for (size_t j = 0; j < units.rows; j++) {
        float *unit = ac_row(units, j);
        double length =
            task->start.rows ? ac_atom_direction(settings, ac_row(task->start, j), cols, unit) : 0;
        lengths[j] = (float)(length > 0 && is_penalized ? length : usual_length);
        if (is_factored)
            length = ac_unit(unit, unit, cols);
        while (length == 0 && next < task->samples.rows)
            length = ac_atom_direction(settings, ac_row(task->samples, order[next++]), cols, unit);
        if (length == 0) {
            ac_random_fill(&random, unit, cols, 1);
            if (settings->nonnegative)
                ac_nearest_nonnegative_direction(unit, cols);
            ac_unit(unit, unit, cols);
        }
    }
    return true;
}
