/* What the public functions share: checking what comes in, and passing errors out. */
#ifndef AC_API_ARGUMENTS_H
#define AC_API_ARGUMENTS_H
#include <locale.h>

#include "api/aclsm.h"
#include "config/config.h"
#include "linalg/matrix.h"

/* The status of a call, whose message goes to `error` unless that is NULL. */
int ac_api_status(bool ok, const ac_error *failure, aclsm_error *error);

/* Casts const away. The library never writes to a matrix that came as const. */
static inline ac_matrix ac_api_view(const float *rows, size_t count, size_t cols) {
    return (ac_matrix){(float *)rows, count, cols};
}

/* Refuses an empty matrix. */
bool ac_api_check_shape(ac_matrix matrix, ac_error *error);

/* Whether the settings take NaN for a value that was not observed. */
bool ac_api_allows_nan(const ac_config *config);

/* Refuses infinity, and NaN unless it is allowed. `first_row` offsets the row numbers in messages.
 */
bool ac_api_check_values(ac_matrix matrix, size_t first_row, bool allows_nan, ac_error *error);

/* Refuses a matrix that is empty or not finite. */
bool ac_api_check_matrix(ac_matrix matrix, ac_error *error);

bool ac_api_check_tau(double tau, ac_error *error);

/* Until the end of the scope, this thread reads and writes numbers with a decimal point, whatever
 * the host's locale. */
#define AC_PLAIN_NUMBERS                                                                           \
    AC_SCOPED(ac_api_restore_locale)                                                               \
    __attribute__((unused)) locale_t host_locale = ac_api_use_c_locale()
locale_t ac_api_use_c_locale(void);
void ac_api_restore_locale(const locale_t *host_locale);

/* `settings` is YAML, or NULL. Its keys override those that the config adopts from a model. */
bool ac_api_read_settings(ac_config *config, const char *settings, ac_error *error);

#endif
