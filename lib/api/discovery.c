/* The public function that discovers atoms. It trains as ac-discover does, on a reader of the
 * caller's rows, so both give the same dictionary. */
#include "api/arguments.h"
#include "api/dictionary.h"
#include "kinds/dictionary_discovery.h"
#include "model/training.h"

#include <string.h>

enum { RECORD_ROWS = 256 };

typedef struct {
    ac_reader base;
    ac_matrix rows;
    size_t done;
} matrix_reader;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    matrix_reader *reader = (matrix_reader *)base;
    ac_matrix part = ac_row_range(reader->rows, reader->done, RECORD_ROWS);
    if (part.rows == 0)
        return ac_reader_end(base);
    if (!ac_record_resize(record, part.rows, part.cols, error))
        return false;
    memcpy(record->values, part.data, ac_matrix_bytes(part));
    reader->done += part.rows;
    return true;
}

static bool discover(ac_matrix samples, const char *settings, aclsm_dictionary *dictionary,
                     aclsm_extras *extras, char **report, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    AC_MODEL model = {0};
    AC_TRAINING_RESULT result = {0};
    ac_model_kind kind = ac_discovered_dictionary_kind();
    matrix_reader reader = {
        {.header = {AC_ROWS, .cols = samples.cols, .expected = samples.rows}, .next = next},
        .rows = samples};
    if (!ac_api_read_settings(&config, settings, error) || !ac_api_check_matrix(samples, error) ||
        !ac_check_settings(&kind, &config, error) ||
        !ac_train(&(ac_training){&kind, &config, .data = &reader.base}, &model, &result, error) ||
        !ac_model_prepare(&model, &config, error) ||
        !ac_api_copy_dictionary(&model, dictionary, extras, error))
        return false;
    json_auto_t *summary = json_object();
    ac_report_training(&kind, &result, summary);
    if (report)
        *report = json_dumps(summary, 0);
    return !report || *report || ac_fail_memory(error);
}

int aclsm_discover(const float *samples, size_t count, size_t cols, const char *settings,
                   aclsm_dictionary *dictionary, aclsm_extras *extras, char **report,
                   aclsm_error *error) {
    ac_error failure;
    ac_api_clear_dictionary(dictionary, extras);
    if (report)
        *report = NULL;
    bool ok =
        discover(ac_api_view(samples, count, cols), settings, dictionary, extras, report, &failure);
    return ac_api_dictionary_status(ok, dictionary, extras, &failure, error);
}
