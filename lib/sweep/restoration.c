#include "sweep/restoration.h"

#include "base/log.h"
#include "base/progress.h"
#include "dataset/images.h"
#include "dataset/signals.h"
#include "io/bytes.h"
#include "restore/trial.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static bool is_asked_for(const ac_plan *plan) {
    const ac_sweep_settings *settings = &plan->settings;
    if (settings->metric)
        return settings->metric == &ac_psnr_metric;
    bool has_noise = !json_is_null(ac_config_get(&plan->config, "restore.noise")) ||
                     json_object_get(settings->grid, "restore.noise");
    return has_noise && settings->kind->add_decoder;
}

static bool check_plan(const ac_plan *plan, ac_error *error) {
    if (!plan->settings.kind->add_decoder)
        return ac_fail(error, AC_BAD_USAGE,
                       "%s restores no signals, so it has no psnr; leave sweep.model unset",
                       plan->settings.kind->noun);
    if (plan->file.data[AC_VALIDATION_DATA].is_given)
        return ac_fail(error, AC_BAD_USAGE,
                       "a restoration learns from each noisy signal itself, so it takes no "
                       "--validation; give those signals as the input");
    return !plan->settings.bounds ||
           ac_fail(error, AC_BAD_USAGE,
                   "a restoration has no training score, so sweep.bounds does not apply");
}

static bool reads_key(const ac_plan *plan, const char *key) {
    (void)plan;
    /* The axes apply when the signals are read, which is before any cell runs. */
    return ac_keys_include(AC_KEYS("restore"), key) && strcmp(key, "restore.axes") != 0;
}

static bool check_config(const ac_plan *plan, const ac_config *config, ac_error *error) {
    (void)plan;
    return json_number_value(ac_config_get(config, "restore.noise")) > 0 ||
           ac_fail(error, AC_BAD_USAGE,
                   "psnr needs a restore.noise above 0: the deviation of the noise that the sweep "
                   "adds to the clean signals");
}

typedef struct {
    ac_signal_list *list;
    const ac_header *header;
    const char *source_name;
    ac_image_settings settings;
    const char *axes;   /* restore.axes, or NULL */
    ac_config *configs; /* by point */
    size_t points;
} decoding;

static ac_restore_task task_for(const ac_config *config, const ac_image *signal) {
    ac_restore_task task = ac_read_restore_task(config);
    task.is_sound = signal->height == 1;
    return task;
}

static bool add_signal(void *context, const ac_record *record, ac_error *error) {
    decoding *state = context;
    ac_signal_list *list = state->list;
    bool is_file = state->header->cols == 0;
    const char *name = is_file ? ac_input_name(ac_buffer_text(&record->key)) : state->source_name;
    AC_IMAGE signal = {0};
    bool ok = ac_image_of_record(&state->settings, state->header, record, 0, &signal, error) ||
              ac_fail_in(error, "%s", name);
    for (size_t point = 0; ok && point < state->points; point++) {
        ac_restore_task task = task_for(&state->configs[point], &signal);
        ok = ac_check_restore_task(&task, &signal, error) || ac_fail_in(error, "%s", name);
    }
    if (!ok && state->settings.skip_bad) {
        ac_warn("skipping %s", error->message);
        return true;
    }
    if (!ok || !AC_GROW(list->signals, list->capacity, list->count + 1, error))
        return false;
    list->signals[list->count++] = signal;
    signal = (ac_image){0};
    return true;
}

/* Each path is opened by itself, or two arrays would be joined into one signal. */
static bool read_signals(decoding *state, const ac_source *source, ac_error *error) {
    for (size_t i = 0; i < source->count; i++) {
        ac_source part = {&source->paths[i], 1, .options = source->options};
        AC_READER *reader =
            ac_signals_with_axes_open(ac_source_open(&part, error), state->axes, error);
        if (!reader)
            return false;
        state->header = &reader->header;
        state->source_name = ac_source_name(&part);
        if (!ac_reader_drain(reader, (ac_sink){add_signal, state}, error))
            return false;
    }
    return state->list->count > 0 ||
           ac_fail(error, AC_BAD_DATA, "%s: every signal was skipped", ac_source_name(source));
}

static json_t *describe(const ac_image *signal) {
    json_t *metadata = json_object();
    ac_json_set_count(metadata, "width", signal->width);
    ac_json_set_count(metadata, "channels", signal->channels);
    ac_json_set_count(metadata, "white", signal->white);
    ac_json_set_count(metadata, "rate", signal->rate);
    return metadata;
}

static uint32_t checksum_signals(const ac_signal_list *list) {
    uint32_t sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        const ac_image *signal = &list->signals[i];
        json_auto_t *metadata = describe(signal);
        AC_BUFFER text = {0};
        ac_json_append(&text, metadata);
        sum = ac_checksum(sum, text.data, text.size);
        sum = ac_checksum(sum, signal->pixels, ac_image_values(signal) * sizeof(float));
    }
    return sum;
}

/* Decodes the signals, and checks that each point of the grid can restore them. */
static bool read_data(const ac_plan *plan, const ac_source *source, ac_data_role role,
                      ac_sweep_data *data, ac_planned_data *found, ac_error *error) {
    ac_signal_list *list = &data->signals[role];
    AC_SCRATCH arena = {0};
    decoding state = {list, .axes = ac_read_restore_task(&plan->config).settings.axes,
                      .configs = AC_NEW(&arena, ac_config, plan->points)};
    ac_config_read(&plan->config, &ac_image_section, &state.settings);
    bool ok = ac_arena_check(&arena, error);
    for (; ok && state.points < plan->points; state.points++)
        ok = ac_plan_config(plan, (ac_cell){.point = state.points}, &state.configs[state.points],
                            error);
    ok = ok && read_signals(&state, source, error);
    for (size_t point = 0; point < state.points; point++)
        ac_config_free(&state.configs[point]);
    found->checksum = checksum_signals(list);
    found->signals = list->count;
    return ok;
}

static bool adapt_plan(ac_plan *plan, const ac_sweep_data *data, ac_error *error) {
    (void)data;
    (void)error;
    plan->file.metric = &ac_psnr_metric;
    return true;
}

static const char *signal_path(const ac_plan *plan, ac_data_role role, size_t index,
                               ac_arena *arena) {
    return ac_plan_path(plan, arena, "shared/%s-%zu.signal", ac_data_role_names[role], index);
}

static bool save_signal(const char *path, const ac_image *signal, ac_error *error) {
    AC_MODEL_FILE file = ac_model_file_new("signal");
    json_object_set_new(file.metadata, "signal", describe(signal));
    ac_matrix rows = {signal->pixels, signal->height, signal->width * signal->channels};
    AC_OUTPUT *output = ac_output_open(path, error);
    return output && ac_tensors_add_matrix(&file.tensors, "values", rows, error) &&
           ac_model_file_write(&file, output, error) && ac_output_commit(output, error);
}

/* The arena owns the pixels. */
static bool load_signal(const char *path, ac_arena *arena, ac_image *signal, ac_error *error) {
    AC_MODEL_FILE file = {0};
    ac_matrix rows;
    if (!ac_model_file_load(&file, path, error) ||
        !ac_tensors_get_matrix(&file.tensors, "values", arena, &rows, error))
        return false;
    const json_t *metadata = json_object_get(file.metadata, "signal");
    *signal = (ac_image){.width = ac_json_get_count(metadata, "width"),
                         .height = rows.rows,
                         .channels = ac_json_get_count(metadata, "channels"),
                         .pixels = rows.data,
                         .white = ac_json_get_count(metadata, "white"),
                         .rate = ac_json_get_count(metadata, "rate")};
    return ac_product(signal->width, signal->channels) == rows.cols ||
           ac_fail(error, AC_BAD_DATA, "%s holds no signal", path);
}

static bool share_data(const ac_plan *plan, ac_data_role role, const ac_sweep_data *data,
                       ac_error *error) {
    const ac_signal_list *list = &data->signals[role];
    for (size_t i = 0; i < list->count; i++) {
        AC_SCRATCH arena = {0};
        const char *path = signal_path(plan, role, i, &arena);
        if (access(path, F_OK) != 0 && !save_signal(path, &list->signals[i], error))
            return false;
    }
    return true;
}

/* The score is the mean PSNR of the cell's signals, and each signal's dictionary is a matrix. */
static bool run_cell(const ac_plan *plan, ac_cell cell, ac_config *config, ac_cell_result *result,
                     ac_arena *arena, ac_error *error) {
    ac_data_role role = cell.is_final ? AC_TEST_DATA : AC_TRAINING_DATA;
    size_t step = cell.is_final ? 1 : plan->folds;
    size_t count = (plan->file.data[role].signals + step - 1 - cell.fold) / step;
    /* Test signals are numbered after the training signals, so that each gets its own noise. */
    size_t first_draw = cell.is_final ? plan->file.data[AC_TRAINING_DATA].signals : 0;
    ac_trained_matrix *matrices = AC_NEW(arena, ac_trained_matrix, count);
    result->matrices = matrices;
    if (!ac_arena_check(arena, error))
        return false;
    AC_PROGRESS *progress = ac_progress_start("signals", 0, count);
    result->validation = 0;
    for (size_t done = 0; done < count; done++) {
        size_t index = cell.fold + done * step;
        AC_SCRATCH scratch = {0};
        ac_image clean;
        if (!load_signal(signal_path(plan, role, index, &scratch), &scratch, &clean, error))
            return false;
        ac_restore_task task = task_for(config, &clean);
        ac_restore_outcome outcome;
        double psnr;
        if (!ac_run_restore_trial(&task, &clean, first_draw + index, &psnr, &outcome, error))
            return false;
        if (!isfinite(psnr))
            return ac_fail(
                error, AC_BAD_DATA,
                "signal %zu (counting from 0) has no finite psnr; is restore.noise in its units?",
                index);
        result->validation += psnr / (double)count;
        if (outcome.atoms.rows)
            matrices[result->matrix_count++] =
                (ac_trained_matrix){outcome.atoms, outcome.reached_tau};
        ac_progress_update(progress, done + 1);
    }
    return true;
}

const ac_sweep_task ac_restoration_task = {
    .is_asked_for = is_asked_for,
    .check_plan = check_plan,
    .reads_key = reads_key,
    .check_config = check_config,
    .read_data = read_data,
    .adapt_plan = adapt_plan,
    .share_data = share_data,
    .run_cell = run_cell,
    .has_independent_folds = true,
    .name = "a restoration",
    .held_out_noun = "the signal",
    .change_title = "change from tau 1, in dB",
};
