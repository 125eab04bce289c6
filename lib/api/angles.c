/* The public functions that measure and constrain angles. */
#include "api/arguments.h"
#include "diversity/coherence.h"
#include "diversity/project.h"
#include "train/external_rows.h"

#include <stdlib.h>
#include <string.h>

struct aclsm_constraint {
    ac_external_rows external;
};

int aclsm_measure(const float *rows, size_t count, size_t cols, double tau, aclsm_angles *angles,
                  aclsm_error *error) {
    ac_error failure;
    ac_matrix matrix = ac_api_view(rows, count, cols);
    ac_angles found;
    bool ok = ac_api_check_tau(tau, &failure) && ac_api_check_matrix(matrix, &failure) &&
              ac_measure_angles(matrix, tau, &found, &failure);
    *angles = (aclsm_angles){0};
    if (ok)
        *angles = (aclsm_angles){found.coherence, found.mean_cosine, ac_welch_bound(count, cols),
                                 found.pairs, found.tight_pairs};
    return ac_api_status(ok, &failure, error);
}

int aclsm_coherence(const float *rows, size_t count, size_t cols, double *coherence,
                    aclsm_error *error) {
    aclsm_angles angles;
    int status = aclsm_measure(rows, count, cols, 1, &angles, error);
    *coherence = angles.coherence;
    return status;
}

/* Works on a copy, so that a failure leaves the rows as they were. */
static bool project(ac_matrix rows, double tau, aclsm_type type, ac_error *error) {
    if (type != ACLSM_FLOAT32 && type != ACLSM_FLOAT16 && type != ACLSM_BFLOAT16)
        return ac_fail(error, AC_BAD_USAGE, "%d is not an aclsm_type", (int)type);
    if (!ac_api_check_tau(tau, error) || !ac_api_check_matrix(rows, error))
        return false;
    if (type == ACLSM_FLOAT32 && tau >= 1)
        return true;
    AC_SCRATCH arena = {0};
    ac_matrix copy = {ac_arena_copy(&arena, rows.data, ac_matrix_bytes(rows)), rows.rows,
                      rows.cols};
    if (!ac_arena_check(&arena, error))
        return false;
    ac_projection task = {tau, .type = {type == ACLSM_BFLOAT16 ? AC_BFLOAT : AC_FLOAT,
                                        .size = type == ACLSM_FLOAT32 ? 4 : 2}};
    if (type != ACLSM_FLOAT32) {
        for (size_t i = 0; i < ac_matrix_size(copy); i++)
            copy.data[i] = ac_element_round(task.type, copy.data[i]);
        if (!ac_api_check_matrix(copy, error))
            return ac_fail_in(error, "in 16 bits");
    }
    ac_projection_result result;
    if (!ac_project_rows("rows", copy, task, &result, error))
        return false;
    memcpy(rows.data, copy.data, ac_matrix_bytes(rows));
    return true;
}

int aclsm_project_as(float *rows, size_t count, size_t cols, double tau, aclsm_type type,
                     aclsm_error *error) {
    ac_error failure;
    return ac_api_status(project(ac_api_view(rows, count, cols), tau, type, &failure), &failure,
                         error);
}

int aclsm_project(float *rows, size_t count, size_t cols, double tau, aclsm_error *error) {
    return aclsm_project_as(rows, count, cols, tau, ACLSM_FLOAT32, error);
}

int aclsm_constraint_new(aclsm_constraint **constraint, size_t count, size_t cols, double tau,
                         aclsm_error *error) {
    ac_error failure;
    aclsm_constraint *made = calloc(1, sizeof *made);
    bool ok = (made || ac_fail_memory(&failure)) && ac_api_check_tau(tau, &failure) &&
              ac_api_check_shape(ac_api_view(&(float){0}, count, cols), &failure) &&
              ac_external_rows_init(&made->external, count, cols, tau, &failure);
    *constraint = ok ? made : NULL;
    if (!ok)
        aclsm_constraint_free(made);
    return ac_api_status(ok, &failure, error);
}

int aclsm_constraint_step(aclsm_constraint *constraint, float *weights, const aclsm_layout *layout,
                          size_t *turned, aclsm_error *error) {
    ac_error failure;
    size_t cols = constraint->external.matrix.rows.cols;
    ac_strided_rows rows = {weights, cols, (ptrdiff_t)cols, 0};
    if (layout)
        rows = (ac_strided_rows){weights, layout->run, layout->row_stride, layout->run_stride};
    size_t count = 0;
    bool ok = ((rows.run > 0 && cols % rows.run == 0) ||
               ac_fail(&failure, AC_BAD_USAGE, "a row of %zu values cannot be made of runs of %zu",
                       cols, rows.run)) &&
              ac_external_rows_step(&constraint->external, rows, &count, &failure);
    if (turned)
        *turned = count;
    return ac_api_status(ok, &failure, error);
}

size_t aclsm_constraint_interval(const aclsm_constraint *constraint) {
    return constraint->external.matrix.interval;
}

void aclsm_constraint_free(aclsm_constraint *constraint) {
    if (constraint)
        ac_external_rows_free(&constraint->external);
    free(constraint);
}
