#include "sweep/cell.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "sweep/cell_model.h"
#include "sweep/task.h"

#include <math.h>

static void summarize_angles(ac_cell cell, ac_cell_result *result) {
    bool reached_tau = false;
    for (size_t i = 0; i < result->matrix_count; i++) {
        const ac_trained_matrix *matrix = &result->matrices[i];
        if (matrix->measured.angles.coherence > result->coherence)
            result->coherence = matrix->measured.angles.coherence;
        result->tight_pairs += matrix->measured.angles.tight_pairs;
        reached_tau |= matrix->reached_tau;
    }
    bool is_baseline = cell.tau_index == 0;
    result->status = reached_tau || is_baseline ? AC_CELL_OK : AC_CELL_UNBOUND;
}

bool ac_run_cell(const ac_plan *plan, ac_cell cell, ac_error *error) {
    if (ac_status_is_final(ac_load_cell_status(plan, cell)))
        return true;
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_config_free) ac_config config = {0};
    ac_cell_result result = ac_empty_cell_result(AC_CELL_OK, NULL);
    double started = ac_now();
    if (ac_plan_config(plan, cell, &config, error) &&
        ac_task_of(plan)->run_cell(plan, cell, &config, &result, &arena, error)) {
        summarize_angles(cell, &result);
    } else {
        if (ac_interrupt_signal())
            return ac_fail(error, AC_BAD_DATA,
                           "stopped by a signal; a rerun continues from its checkpoint");
        if (error->status != AC_TAU_UNMET) {
            ac_error ignored;
            ac_save_cell_failure(plan, cell, error->message, &ignored);
            return false;
        }
        result = ac_empty_cell_result(AC_CELL_INFEASIBLE, error->message);
    }
    result.seconds = round(100 * (ac_now() - started)) / 100;
    if (!ac_save_cell_result(plan, cell, &result, error))
        return false;
    ac_remove_checkpoint(plan, cell);
    return true;
}
