#include "api/aclsm.h"

#include "api/arguments.h"
#include "base/cancel.h"
#include "base/log.h"
#include "base/threads.h"
#include "base/version.h"
#include "coding/unused_keys.h"
#include "dataset/source.h"
#include "dataset/table.h"

#include <stdlib.h>

const char *aclsm_version(void) {
    return AC_VERSION;
}

static int threads_for(int count) {
    return count < 1 ? ac_default_threads() : (int)ac_min((size_t)count, AC_MAX_THREADS);
}

void aclsm_set_threads(int count) {
    ac_set_threads(threads_for(count));
}

void aclsm_set_caller_threads(int count) {
    ac_set_caller_threads(count < 0 ? 0 : threads_for(count));
}

void aclsm_set_cancel_flag(const int *flag) {
    ac_watch_cancel_flag(flag);
}

void aclsm_set_warning_handler(void (*handler)(const char *message, void *context), void *context) {
    ac_log_divert_warnings(handler, context);
}

void aclsm_free(void *block) {
    free(block);
}

int aclsm_check_settings(const char *settings, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    ac_error failure;
    bool ok = ac_api_read_settings(&config, settings, &failure);
    if (ok) {
        /* They may list every key, as a stored dictionary's do, so they count as a config file. */
        json_object_clear(config.overrides);
        ac_warn_of_unused_coding_keys(&config, NULL);
    }
    return ac_api_status(ok, &failure, error);
}

int aclsm_load(const char *path, float **rows, size_t *count, size_t *cols, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    ac_error failure;
    AC_TABLE table = {0};
    AC_READER *reader = ac_source_open(&(ac_source){&path, .count = 1}, &failure);
    bool ok = reader && ac_table_load(&table, reader, &failure);
    *rows = ok ? table.rows.data : NULL;
    *count = ok ? table.rows.rows : 0;
    *cols = table.rows.cols;
    if (ok)
        table.rows.data = NULL;
    return ac_api_status(ok, &failure, error);
}
