#include "learning/first_atoms.h"

#include "base/random.h"
#include "diversity/separate_nonnegative.h"
#include "linalg/vector.h"

enum { MEASURED_ROWS = 5000 };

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
    for (size_t j = 0; j < units.rows; j++) {
        float *unit = ac_row(units, j);
        double length =
            task->start.rows ? ac_atom_direction(settings, ac_row(task->start, j), cols, unit) : 0;
        lengths[j] = (float)(length > 0 && is_penalized ? length : usual_length);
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
