#include "sweep/auto_taus.h"

#include "base/log.h"
#include "diversity/settings.h"
#include "sweep/cell_result.h"
#include "sweep/workers.h"

#include <math.h>

enum { AUTO_TAUS = 5 };

/* An estimate of the lowest tau that a matrix can meet, for more than d (d + 1) / 2 rows in d
 * dimensions, where the Welch bound is far too low. 0 for fewer rows. */
static double within_reach(size_t rows, size_t cols) {
    return rows > cols * (cols + 1) / 2 ? ac_cosine_of_nearest((double)cols, rows, cols) : 0;
}

/* Matrices that diversity.layer_tau gives a tau are left out, since the sweep does not vary it. */
static ac_numbers spread_taus(const ac_plan *plan, const ac_cell_result *free_run) {
    ac_diversity_settings diversity;
    ac_config_read(&plan->config, &ac_diversity_section, &diversity);
    diversity.tau = AC_NO_TAU;
    double coherence = 0;
    double welch = 0;
    double reach = 0;
    for (size_t i = 0; i < free_run->matrix_count; i++) {
        const ac_matrix_angles *matrix = &free_run->matrices[i].measured;
        if (ac_tau_for(&diversity, matrix->name) != AC_NO_TAU)
            continue;
        coherence = fmax(coherence, matrix->angles.coherence);
        welch = fmax(welch, ac_welch_bound(matrix->rows, matrix->cols));
        reach = fmax(reach, within_reach(matrix->rows, matrix->cols));
    }
    double lowest = fmax(fmin(1.3 * welch, (welch + coherence) / 2), fmin(reach, coherence));
    ac_numbers taus = {0};
    for (int i = 1; i <= AUTO_TAUS; i++) {
        double tau = lowest + (coherence - lowest) * i / (AUTO_TAUS + 1);
        taus.values[taus.count++] = round(1000 * tau) / 1000;
    }
    return taus;
}

bool ac_choose_taus(ac_plan *plan, const char *program, ac_error *error) {
    const ac_cell first_cell = {0};
    ac_info("training without the constraint, to choose the taus");
    if (!ac_run_cells(plan, program, &first_cell, 1, error))
        return false;
    AC_SCRATCH arena = {0};
    ac_cell_result free_run = ac_load_cell_result(plan, first_cell, &arena);
    if (!ac_status_is_final(free_run.status))
        return ac_fail(error, AC_BAD_DATA, "the run without the constraint failed: %s",
                       free_run.message);
    plan->file.auto_taus = spread_taus(plan, &free_run);
    return ac_plan_refresh(plan, error) && ac_plan_save(plan, error);
}
