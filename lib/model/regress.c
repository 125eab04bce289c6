#include "model/regress.h"

#include "base/text.h"
#include "format/acs.h"
#include "format/csv.h"
#include "format/formats.h"
#include "model/labels.h"
#include "model/targets.h"
#include "record/label.h"
#include "record/writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    ac_writer *writer;
    const ac_header *outputs;
    double *target;
    double *means;
    double count, squared_error, variation;
    size_t rows, unlabelled;
    bool rounds_targets; /* to float32, so that a sweep of release 0.2 scores all its cells alike */
} judge;

static bool put(void *context, const ac_record *record, ac_error *error) {
    judge *state = context;
    if (!record->labels.count && !state->writer)
        return ac_fail(
            error, AC_BAD_DATA,
            "the data has no targets; give --labels FILE, or --predictions FILE to predict them");
    for (size_t row = 0; record->labels.count && row < record->rows; row++) {
        state->rows++;
        if (ac_is_missing_by(state->outputs->missing_words, ac_record_label(record, row))) {
            state->unlabelled++;
            continue;
        }
        state->count++;
        if (!ac_read_target(ac_record_label(record, row), state->target, record->cols, error))
            return ac_fail_in(error, "row %zu", state->rows);
        for (size_t k = 0; k < record->cols; k++) { /* Welford's update */
            if (state->rounds_targets)
                state->target[k] = (float)state->target[k];
            state->target[k] -= ac_value_offset(state->outputs->columns, k);
            double miss = (double)record->values[row * record->cols + k] - state->target[k];
            double surprise = state->target[k] - state->means[k];
            state->means[k] += surprise / state->count;
            state->variation += surprise * (state->target[k] - state->means[k]);
            state->squared_error += miss * miss;
        }
    }
    return !state->writer || ac_writer_put(state->writer,
                                           &(ac_record){.rows = record->rows,
                                                        .cols = record->cols,
                                                        .values = record->values,
                                                        .row_keys = record->row_keys},
                                           error);
}

static ac_column_info *name_predictions(size_t cols, ac_error *error) {
    AC_STRINGS names = {0};
    for (size_t k = 0; k < cols; k++) {
        char name[32];
        snprintf(name, sizeof name, "predicted_%zu", k);
        if (!ac_strings_add(&names, cols == 1 ? "predicted" : name, error))
            return NULL;
    }
    return ac_column_info_of_names(&names, error);
}

/* A file name with no known extension gets TSV, which has a header only if the rows have keys. */
static ac_writer *open_predictions(ac_output *output, const ac_header *outputs, ac_error *error) {
    AC_COLUMN_INFO *columns = name_predictions(outputs->cols, error);
    if (!columns)
        return NULL;
    for (size_t k = 0; k < outputs->cols; k++)
        if (!ac_column_info_set_offset(columns, k, ac_value_offset(outputs->columns, k), error))
            return NULL;
    ac_header header = {AC_ROWS, outputs->cols, .has_keys = outputs->has_keys,
                        .names_on_request = !outputs->has_keys, .columns = columns};
    const char *path = ac_output_path(output);
    const ac_format *format = ac_write_format_for(path, NULL, error);
    if (format == &ac_acs_format && !ac_has_suffix(path, ".acs"))
        format = &ac_tsv_format;
    return format ? ac_writer_open(output, format, &header, error) : NULL;
}

bool ac_judge_targets(const ac_config *config, ac_chain *chain, ac_output *predictions,
                      ac_scores *scores, ac_error *error) {
    size_t cols = ac_chain_header(chain)->cols;
    AC_WRITER *writer =
        predictions ? open_predictions(predictions, ac_chain_header(chain), error) : NULL;
    if (predictions && !writer)
        return false;
    AC_SCRATCH arena = {0};
    judge state = {writer, ac_chain_header(chain), AC_NEW(&arena, double, cols),
                   .means = AC_NEW(&arena, double, cols)};
    state.rounds_targets = ac_read_options_from(config).rules == AC_RULES_OF_0_2;
    if (!ac_arena_check(&arena, error) || !ac_chain_run(chain, (ac_sink){put, &state}, error))
        return false;
    if (!ac_account_for_unlabelled(state.unlabelled, (size_t)state.count, writer != NULL, error))
        return false;
    if (state.count > 0) {
        ac_set_score(scores, AC_LOSS, state.squared_error / state.count / 2);
        ac_set_score(scores, AC_MEAN_SQUARED_ERROR,
                     state.squared_error / state.count / (double)cols);
        ac_set_score(scores, AC_ROOT_MEAN_SQUARED_ERROR,
                     sqrt(scores->values[AC_MEAN_SQUARED_ERROR]));
        ac_set_score(scores, AC_R2, 1 - state.squared_error / state.variation);
    }
    return !writer || ac_writer_finish(writer, error);
}
