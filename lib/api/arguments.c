#include "api/arguments.h"

#include "cli/schema.h"
#include "coding/coding_settings.h"
#include "linalg/blas_runtime.h"
#include "linalg/vector.h"
#include "record/reader.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)ACLSM_TAU_UNMET == (int)AC_TAU_UNMET, "the statuses are the same");

int ac_api_status(bool ok, const ac_error *failure, aclsm_error *error) {
    if (error)
        snprintf(error->message, sizeof error->message, "%s", ok ? "" : failure->message);
    return ok ? ACLSM_OK : (int)failure->status;
}

bool ac_api_check_shape(ac_matrix matrix, ac_error *error) {
    if (!matrix.data || matrix.rows == 0 || matrix.cols == 0)
        return ac_fail(error, AC_BAD_DATA, "the matrix is empty");
    /* Every call that takes a matrix multiplies it, so OpenBLAS's buffers are reserved here. */
    return ac_reserve_blas_memory(error);
}

bool ac_api_allows_nan(const ac_config *config) {
    return ac_read_options_from(config).missing == AC_MISSING_MASK;
}

AC_INLINE void find_nonfinite_body(ac_matrix matrix, size_t *index) {
    *index = ac_find_nonfinite(matrix.data, ac_matrix_size(matrix));
}
AC_VECTORIZED(find_nonfinite, (ac_matrix matrix, size_t *index), (matrix, index))

bool ac_api_check_values(ac_matrix matrix, size_t first_row, bool allows_nan, ac_error *error) {
    size_t size = ac_matrix_size(matrix);
    size_t bad;
    find_nonfinite(matrix, &bad);
    while (allows_nan && bad < size && !isinf(matrix.data[bad]))
        bad++;
    return bad == size ||
           ac_fail(error, AC_BAD_DATA, "row %zu, column %zu: %s", first_row + bad / matrix.cols + 1,
                   bad % matrix.cols + 1, isnan(matrix.data[bad]) ? "NaN" : "infinity");
}

bool ac_api_check_matrix(ac_matrix matrix, ac_error *error) {
    return ac_api_check_shape(matrix, error) && ac_api_check_values(matrix, 0, false, error);
}

bool ac_api_check_tau(double tau, ac_error *error) {
    return (tau >= 0 && tau <= 1) ||
           ac_fail(error, AC_BAD_USAGE, "tau must be from 0 to 1, not %g", tau);
}

locale_t ac_api_use_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void ac_api_restore_locale(const locale_t *host_locale) {
    freelocale(uselocale(*host_locale));
}

/* Parsing every key's default takes as long as coding hundreds of samples, so configs share them.
 * pthread_once() is safe across fork(), which a mutex is not. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static ac_config defaults;

static void parse_defaults(void) {
    ac_error failure;
    if (!ac_config_init(&defaults, ac_all_sections(), &failure))
        ac_config_free(&defaults);
}

static bool start_config(ac_config *config, ac_error *error) {
    pthread_once(&once, parse_defaults);
    if (!defaults.presets)
        return ac_fail_memory(error);
    *config = (ac_config){defaults.schema, json_incref(defaults.presets), json_object(),
                          json_object(),   .overrides = json_object(),    .warned = json_object()};
    return true;
}

bool ac_api_read_settings(ac_config *config, const char *settings, ac_error *error) {
    AC_PLAIN_NUMBERS;
    if (!start_config(config, error))
        return false;
    if (settings && !ac_config_add_file(config, settings, strlen(settings), error))
        return false;
    json_object_update(config->overrides, config->from_files);
    ac_lift_default_k(config);
    return true;
}
