#include "jobs/project.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/random.h"
#include "config/name_map.h"
#include "diversity/project.h"
#include "diversity/settings.h"
#include "format/formats.h"
#include "format/npy.h"
#include "record/writer.h"
#include "store/journal.h"
#include "weights/folder_copy.h"
#include "weights/recognition.h"

#include <math.h>
#include <string.h>

typedef struct {
    const ac_project_request *request;
    ac_project_settings settings;
    ac_diversity_settings diversity;
    ac_selection *selection;
    bool exports;    /* the output is the chosen matrix alone */
    json_t *results; /* for the report */
} projector;

static double tau_of(const projector *state, const ac_matrix_part *part) {
    return ac_selection_tau(state->selection, part, state->diversity.tau);
}

static bool has_work(const projector *state, const ac_matrix_part *part) {
    return tau_of(state, part) < 1 || state->request->minimize || state->exports;
}

/* A model of ours states each matrix's tau, which must stay true. */
static void update_constraint(const projector *state, const ac_matrix_part *part,
                              const ac_projection_result *result) {
    bool moved_rows = part->layout.form == AC_UNITS_ARE_ROWS;
    double tau = moved_rows ? tau_of(state, part) : 1;
    bool earlier_holds =
        result->rows_moved == 0 || (moved_rows && result->after.angles.coherence <= part->tau);
    if (part->tau != AC_NO_TAU && earlier_holds)
        tau = fmin(tau, part->tau);
    json_t *metadata = state->selection->weights.files->metadata;
    ac_json_set_number(json_object_get(metadata, "constraints"), part->name, tau);
}

static bool project_part(projector *state, const ac_matrix_part *part, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix rows;
    if (!ac_matrix_part_load(part, &arena, &rows, error))
        return false;
    if (state->request->rows) {
        uint64_t seed = ac_config_seed(state->request->config);
        ac_random random = ac_random_for(seed, "rows to project", part->block);
        ac_random_fill(&random, rows.data, ac_matrix_size(rows), 1);
        ac_split_rows(rows, rows, NULL);
    }
    ac_projection task = {tau_of(state, part), part->tensor->array.type, state->request->minimize,
                          state->settings.effort};
    ac_projection_result result;
    ac_detail("projecting %s, %zu x %zu", part->name, rows.rows, rows.cols);
    if (!ac_project_rows(part->name, rows, task, &result, error))
        return ac_fail_in(error, "%s", part->name);
    ac_matrix_part_store(part, rows);
    update_constraint(state, part, &result);
    json_t *entry = ac_projection_to_json(&result);
    ac_selection_describe(state->selection, part, &result.after, entry);
    return json_array_append_new(state->results, entry) == 0 || ac_fail_memory(error);
}

static bool project_parts_of(projector *state, size_t file, ac_progress *progress,
                             ac_error *error) {
    ac_selection *selection = state->selection;
    if (!ac_weights_load(&selection->weights, file, error))
        return false;
    for (size_t i = 0; i < selection->count; i++) {
        const ac_matrix_part *part = &selection->parts[i];
        if (part->file != file || !has_work(state, part))
            continue;
        ac_progress_update(progress, i);
        if (!project_part(state, part, error))
            return false;
    }
    return true;
}

/* In a model of ours that has constraints, only those matrices move unless others are named. */
static bool is_default(const ac_selection *selection, const ac_matrix_part *part) {
    const json_t *constraints = json_object_get(selection->weights.files->metadata, "constraints");
    return part->tau != AC_NO_TAU || json_object_size(constraints) == 0;
}

/* Depthwise filters read different channels, so they are orthogonal already. One stays in the
 * selection only if the user has named it. */
static void drop_depthwise_filters(const projector *state) {
    ac_selection *selection = state->selection;
    if (ac_selection_is_named(selection) || selection->kind || state->exports)
        return;
    AC_BUFFER names = {0};
    size_t kept = 0;
    for (size_t i = 0; i < selection->count; i++) {
        ac_matrix_part part = selection->parts[i];
        bool is_named = ac_selection_tau(selection, &part, AC_NO_TAU) != AC_NO_TAU ||
                        ac_name_map_find(state->settings.layout, part.name, part.tensor->name);
        if (!is_named && ac_is_depthwise(&selection->weights, part.tensor))
            ac_buffer_printf(&names, "%s%s", names.size ? ", " : "", part.name);
        else
            selection->parts[kept++] = part;
    }
    selection->count = kept;
    if (names.size)
        ac_info("passing over depthwise filters, which --tensor can name: %.1000s", names.data);
}

/* Gives each warning of the recognized layouts once, with the names of all its tensors. */
static void warn_of_guessed_layouts(const projector *state) {
    const ac_selection *selection = state->selection;
    json_auto_t *names_by_warning = json_object();
    const ac_tensor *last = NULL;
    for (const ac_matrix_part *part = selection->parts; part < selection->parts + selection->count;
         part++) {
        const char *warning = part->layout.warning;
        if (!warning || part->tensor == last || !has_work(state, part))
            continue;
        last = part->tensor;
        const char *names = json_string_value(json_object_get(names_by_warning, warning));
        json_object_set_new(
            names_by_warning, warning,
            json_sprintf("%s%s%s", names ? names : "", names ? ", " : "", last->name));
    }
    const char *warning;
    json_t *names;
    json_object_foreach (names_by_warning, warning, names)
        ac_warn("%.1000s: %s", json_string_value(names), warning);
}

static bool choose_parts(const projector *state, ac_error *error) {
    ac_selection *selection = state->selection;
    if (selection->count == 0)
        return ac_fail(error, AC_BAD_DATA, "it holds no floating-point matrix");
    if (!ac_selection_narrow(selection, is_default, error))
        return false;
    drop_depthwise_filters(state);
    if (selection->count == 0)
        return ac_fail(error, AC_BAD_USAGE, "no matrix is left to move; name some with --tensor");
    if (!ac_selection_check_taus(selection, error))
        return false;
    warn_of_guessed_layouts(state);
    for (size_t i = 0; i < selection->count; i++) {
        const ac_matrix_part *part = &selection->parts[i];
        if (!has_work(state, part))
            continue;
        if (!ac_tensor_is_matrix(part->tensor))
            return ac_fail(
                error, AC_BAD_DATA,
                "tensor '%s' is stored as %s, in which tau cannot be kept; project "
                "the model before it is quantized, or choose other tensors with --tensor",
                part->name, part->tensor->type);
        bool is_surprising = !ac_selection_is_named(selection) && !selection->kind &&
                             ac_is_lookup_table(part->tensor) &&
                             ac_matrix_part_place(part).units > 1;
        if (is_surprising)
            ac_warn("%s looks like an embedding or another table, and moves too; --exclude leaves "
                    "it as it is",
                    part->name);
    }
    return true;
}

/* Sets `format` to NULL for safetensors. */
static bool choose_format(const ac_project_request *request, const ac_format *fallback,
                          const ac_format **format, ac_error *error) {
    return ac_weights_format_for(ac_output_path(request->output), request->format, fallback, format,
                                 error) &&
           ac_require_writable_as(request->output, *format, error);
}

/* An array keeps its axes, and a table its column names and labels. */
static bool write_table(ac_table *table, const ac_format *format, ac_output *output,
                        ac_error *error) {
    size_t shape[AC_MAX_RANK];
    size_t rank = ac_table_shape(table, shape);
    if (!format) {
        AC_TENSORS tensors = {0};
        return ac_tensors_add(&tensors, "atoms", "F32", rank, shape, table->rows.data, error) &&
               ac_tensors_write(&tensors, output, error);
    }
    if (format == &ac_npy_format && table->header.rank) {
        AC_BUFFER header = {0};
        ac_npy_append_header(&header, "<f4", rank, shape);
        return ac_output_write_buffer(output, &header, error) &&
               ac_output_write(output, table->rows.data, ac_matrix_bytes(table->rows), error);
    }
    ac_header header = {AC_ROWS, table->rows.cols, table->header.shape,
                        .columns = table->header.columns};
    return ac_write_rows(output, format, &header, table->rows, &table->labels, error);
}

/* With --shape the table starts as zeros, and each matrix is drawn when its turn comes. */
static bool load_table(const ac_project_request *request, ac_input **input, ac_table *table,
                       ac_error *error) {
    if (!request->rows) {
        AC_READER *reader = ac_source_open_with(&request->source, input, error);
        return reader && ac_table_load(table, reader, error);
    }
    table->rows = (ac_matrix){NULL, request->rows, request->cols};
    if (!AC_GROW(table->rows.data, table->capacity, ac_product(request->rows, request->cols),
                 error))
        return false;
    memset(table->rows.data, 0, ac_matrix_bytes(table->rows));
    return true;
}

static bool project_table(projector *state, ac_input **input, ac_error *error) {
    const ac_project_request *request = state->request;
    const ac_format *format;
    AC_TABLE table = {0};
    state->exports = true;
    return ac_selection_refuse_names(state->selection, error) &&
           choose_format(request, &ac_npy_format, &format, error) &&
           load_table(request, input, &table, error) &&
           ac_selection_wrap(state->selection, &table, error) && choose_parts(state, error) &&
           project_parts_of(state, 0, NULL, error) &&
           write_table(&table, format, request->output, error);
}

/* Writes the chosen tensor in its own shape, or a single gate of it. */
static bool export_tensor(const projector *state, const ac_format *format, ac_error *error) {
    ac_matrix_part stored = state->selection->parts[0];
    if (state->selection->count > 1 || stored.layout.form == AC_UNITS_ARE_COLUMNS)
        stored = ac_block_of(stored.tensor, AC_PLAIN_LAYOUT, 0, &state->selection->arena);
    stored.layout.form = AC_UNITS_ARE_ROWS;
    AC_SCRATCH arena = {0};
    ac_table table = {.header.rank = stored.tensor->array.rank};
    memcpy(table.header.axes, stored.tensor->array.shape, sizeof table.header.axes);
    return ac_matrix_part_load(&stored, &arena, &table.rows, error) &&
           write_table(&table, format, state->request->output, error);
}

static bool project_tensors(projector *state, ac_input *input, const ac_format *format,
                            ac_error *error) {
    ac_selection *selection = state->selection;
    state->exports = format != NULL;
    if (!ac_selection_read(selection, input, error))
        return false;
    ac_model_file *file = selection->weights.files;
    if (!ac_refuse_checkpoint(file, error) || !choose_parts(state, error))
        return false;
    if (format && selection->parts[0].tensor != selection->parts[selection->count - 1].tensor)
        return ac_fail(
            error, AC_BAD_USAGE,
            "a .%s file holds one matrix; choose it with --tensor, or write .safetensors",
            format->name);

    AC_PROGRESS *progress = ac_progress_start("matrices", 0, selection->count);
    if (!project_parts_of(state, 0, progress, error))
        return false;
    if (format)
        return export_tensor(state, format, error);
    if (file->kind[0])
        return ac_model_file_write(file, state->request->output, error);
    return ac_tensors_write(&file->tensors, state->request->output, error);
}

static bool project_folder(projector *state, ac_error *error) {
    const ac_project_request *request = state->request;
    ac_selection *selection = state->selection;
    ac_weights *weights = &selection->weights;
    const char *name = ac_source_name(&request->source);
    if (!ac_selection_open_folder(selection, request->output_folder, error) ||
        !choose_parts(state, error))
        return ac_fail_in(error, "%s", name);
    AC_FOLDER_COPY copy = {0};
    if (!ac_folder_copy_open(&copy, &weights->folder, request->output_folder, error))
        return false;
    AC_PROGRESS *progress = ac_progress_start("matrices", 0, selection->count);
    for (size_t file = 0; file < weights->file_count; file++) {
        if (!project_parts_of(state, file, progress, error))
            return ac_fail_in(error, "%s", name);
        if (!ac_tensors_write(&weights->files[file].tensors, copy.weights[file], error))
            return false;
    }
    return ac_folder_copy_commit(&copy, error);
}

bool ac_project_file(const ac_project_request *request, ac_error *error) {
    json_auto_t *results = json_array();
    AC_SELECTION selection = {request->config, &request->source, .choice = request->choice};
    projector state = {request, .selection = &selection, .results = results};
    ac_config_read(request->config, &ac_project_section, &state.settings);
    ac_config_read(request->config, &ac_diversity_section, &state.diversity);
    if (!request->minimize && !ac_config_is_set(request->config, "diversity.tau") &&
        !json_object_size(state.diversity.layer_tau))
        return ac_fail(error, AC_BAD_USAGE, "give --tau X or --minimize");
    json_object_set(request->report, "matrices", results);
    if (request->output_folder)
        return ac_require_one_model(&request->source, error) && project_folder(&state, error);

    bool is_tensors = false;
    const char *name = ac_source_name(&request->source);
    AC_INPUT *input = request->rows ? NULL : ac_input_open(request->source.paths[0], error);
    if (!request->rows && (!input || !ac_peek_safetensors(input, &is_tensors, error)))
        return ac_fail_in(error, "%s", name);
    if (!is_tensors)
        return project_table(&state, &input, error);
    const ac_format *format;
    return ac_require_one_model(&request->source, error) &&
           choose_format(request, NULL, &format, error) &&
           (project_tensors(&state, input, format, error) || ac_fail_in(error, "%s", name));
}
