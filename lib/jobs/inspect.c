#include "jobs/inspect.h"

#include "base/log.h"
#include "base/progress.h"
#include "dataset/table.h"
#include "diversity/coherence.h"
#include "kinds/kinds.h"
#include "model/bounds.h"
#include "plot/angle_chart.h"
#include "plot/atom_sheet.h"
#include "store/journal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Angles cost the square of the rows; more than this is a data set, not a dictionary. */
enum { MAX_MEASURED_ROWS = 65536, MAX_MEASURED_VALUES = 1 << 27 };

typedef struct {
    const ac_inspection *task;
    ac_selection selection;
    ac_header header; /* what the first matrix's rows look like */
    json_t *matrices; /* for the report */
    size_t matrix_count;
    ac_arena arena;
    ac_angle_chart *charts;
    size_t chart_capacity;
    ac_table table;
    json_t *label_counts; /* for the report */
    size_t samples, rows, nonzeros, missing;
    bool keeps_rows;
} inspector;

static void free_inspector(inspector *state) {
    ac_selection_free(&state->selection);
    ac_header_free(&state->header);
    json_decref(state->matrices);
    json_decref(state->label_counts);
    ac_table_free(&state->table);
    free(state->charts);
    ac_arena_free(&state->arena);
}

/* The tau that the command gives applies to matrices that have none of their own. */
static double tau_of(const inspector *state, const ac_matrix_part *part) {
    const ac_config *config = state->task->config;
    if (part->tau != AC_NO_TAU && part->layout.form == AC_UNITS_ARE_ROWS)
        return part->tau;
    double given = ac_config_is_set(config, "diversity.tau")
                       ? json_number_value(ac_config_get(config, "diversity.tau"))
                       : AC_NO_TAU;
    return ac_selection_tau(&state->selection, part, given);
}

static bool inspect_matrix(inspector *state, const ac_matrix_part *part, ac_error *error) {
    const ac_inspection *task = state->task;
    const char *name = part->name;
    size_t index = state->matrix_count++;
    AC_SCRATCH scratch = {0};
    ac_matrix rows;
    ac_matrix_angles measured;
    if (!ac_matrix_part_load(part, &scratch, &rows, error) ||
        !ac_measure_matrix(name, rows, tau_of(state, part), &measured, error))
        return false;
    json_t *entry = ac_matrix_angles_to_json(&measured);
    ac_selection_describe(&state->selection, part, &measured, entry);
    if (json_array_append_new(state->matrices, entry) != 0)
        return ac_fail_memory(error);
    const ac_column_info *features = rows.cols == state->header.cols ? state->header.columns : NULL;
    if (task->match.path &&
        !ac_match_with_file(&task->match, task->config, name, rows, features, task->report, error))
        return false;
    if (task->atoms && index == 0) {
        AC_BUFFER png = {0};
        if (rows.rows > AC_SHEET_MAX_TILES)
            ac_info("drawing the first %d of %zu rows", AC_SHEET_MAX_TILES, rows.rows);
        const ac_header *look =
            part->layout.form == AC_UNITS_ARE_ROWS ? &state->header : &(ac_header){0};
        if (!ac_draw_atom_sheet(&png, rows, look, error) ||
            !ac_output_write_buffer(task->atoms, &png, error))
            return false;
    }
    if (!task->plot)
        return true;
    if (!AC_GROW(state->charts, state->chart_capacity, index + 1, error))
        return false;
    ac_angle_chart *chart = &state->charts[index];
    *chart = (ac_angle_chart){ac_arena_printf(&state->arena, "%s", name),
                              .coherence = measured.angles.coherence, .tau = measured.tau};
    return ac_angle_histogram(rows, chart->counts, AC_ANGLE_BINS, error);
}

static bool is_default(const ac_selection *selection, const ac_matrix_part *part) {
    (void)selection;
    size_t units = ac_matrix_part_place(part).units;
    if (units > MAX_MEASURED_ROWS)
        ac_info("passing over %s, which has %zu units; --tensor can name it", part->name, units);
    return units <= MAX_MEASURED_ROWS;
}

static bool inspect_chosen_matrices(inspector *state, ac_error *error) {
    ac_selection *selection = &state->selection;
    if (!ac_selection_narrow(selection, is_default, error))
        return false;
    if (state->task->match.path && selection->count > 1)
        return ac_fail(
            error, AC_BAD_USAGE,
            "--match takes one matrix, and there are %zu; choose one, such as --tensor %s",
            selection->count, selection->parts[0].name);
    AC_PROGRESS *progress = ac_progress_start("matrices", 0, selection->count);
    for (size_t i = 0; i < selection->count; i++) {
        const ac_matrix_part *part = &selection->parts[i];
        ac_progress_update(progress, i);
        if (!ac_tensor_is_matrix(part->tensor))
            ac_warn("tensor '%s' is stored as %s, so its angles are not measured", part->name,
                    part->tensor->type);
        else if (!ac_weights_load(&selection->weights, part->file, error) ||
                 !inspect_matrix(state, part, error))
            return false;
    }
    return true;
}

bool ac_inspect_bounds(const ac_model_kind *kind, const ac_model_file *file,
                       const ac_config *config, json_t *report, ac_error *error) {
    ac_bounds bounds;
    if (file && !ac_require_bounds(kind, AC_BAD_DATA, error))
        return false;
    if (!ac_find_bounds(kind, file, config, &bounds, error))
        return false;
    ac_report_bounds(&bounds, report);
    return true;
}

static void describe_weights(const ac_weights *weights, json_t *report) {
    const ac_model_file *first = weights->files;
    ac_json_set_text(report, "kind", first->kind[0] ? first->kind : "safetensors");
    if (ac_weights_are_in_folder(weights)) {
        json_t *names = json_array();
        for (size_t i = 0; i < weights->file_count; i++)
            json_array_append_new(names, ac_json_text(ac_strings_at(&weights->folder.weights, i)));
        json_object_set_new(report, "files", names);
    } else {
        ac_json_set_text(report, "checksum", first->checksum);
    }
    json_t *shapes = json_object();
    for (size_t file = 0; file < weights->file_count; file++) {
        const ac_tensors *tensors = &weights->files[file].tensors;
        for (const ac_tensor *tensor = tensors->items; tensor < tensors->items + tensors->count;
             tensor++)
            json_object_set_new(shapes, tensor->name, ac_tensor_shape_json(tensor));
    }
    json_object_set_new(report, "tensors", shapes);
    json_object_update_missing(report, first->metadata);
}

/* A NULL input stands for a folder. */
static bool inspect_weights(inspector *state, ac_input *input, ac_error *error) {
    const ac_inspection *task = state->task;
    ac_selection *selection = &state->selection;
    bool is_open = input ? ac_selection_read(selection, input, error)
                         : ac_selection_open_folder(selection, NULL, error);
    if (!is_open)
        return false;
    const ac_model_file *file = selection->weights.files;
    describe_weights(&selection->weights, task->report);
    if (task->wants_bounds &&
        !ac_inspect_bounds(selection->kind, file, task->config, task->report, error))
        return false;
    if (ac_is_checkpoint(file) && !ac_selection_is_named(selection))
        return true;
    json_t *described_input = json_object_get(file->metadata, "input");
    if (described_input && !ac_header_from_json(&state->header, described_input, error))
        return false;
    return inspect_chosen_matrices(state, error);
}

static bool count_record(void *context, const ac_record *record, ac_error *error) {
    inspector *state = context;
    size_t samples = ac_record_samples(&state->header, record);
    state->samples += samples;
    state->rows += record->rows;
    state->nonzeros += record->csr.entries;
    for (size_t i = 0; !record->sparse && i < record->rows * record->cols; i++) {
        state->nonzeros += record->values[i] != 0 && !isnan(record->values[i]);
        state->missing += isnan(record->values[i]) != 0;
    }
    for (size_t i = 0; record->labels.count && i < ac_max(samples, record->labels.count); i++) {
        const char *label = ac_record_label(record, i);
        ac_json_set_count(state->label_counts, label,
                          ac_json_get_count(state->label_counts, label) + 1);
    }
    state->keeps_rows &= state->missing == 0 && state->rows <= MAX_MEASURED_ROWS &&
                         state->rows * record->cols <= MAX_MEASURED_VALUES;
    return !state->keeps_rows || ac_table_append(&state->table, record, error);
}

static bool needs_matrix(const ac_inspection *task) {
    return task->plot || task->atoms || task->match.path;
}

static bool inspect_data(inspector *state, ac_input **input, ac_error *error) {
    const ac_inspection *task = state->task;
    if (!ac_selection_refuse_names(&state->selection, error))
        return false;
    if (task->wants_bounds)
        return ac_fail(error, AC_BAD_DATA,
                       "%s is not a model; to evaluate the bounds for constants of your own, use "
                       "--bounds without an input",
                       ac_source_name(&task->source));
    /* Categories, dates and gaps can be described, but not measured or drawn. */
    ac_source source = task->source;
    source.options.encodes = source.options.describes = !needs_matrix(task);
    AC_READER *reader = ac_source_open_with(&source, input, error);
    if (!reader)
        return false;
    state->header = ac_header_copy(&reader->header);
    state->keeps_rows = state->header.cols && !ac_has_types(&state->header) &&
                        (state->header.content == AC_ROWS || needs_matrix(task));
    if (!ac_reader_drain(reader, (ac_sink){count_record, state}, error))
        return false;

    json_auto_t *description = ac_header_to_json(&state->header);
    ac_json_set_text(task->report, "kind", "data");
    ac_json_set_count(task->report, "samples", state->samples);
    ac_json_set_count(task->report, "rows", state->rows);
    json_object_update(task->report, description);
    if (state->header.cols)
        ac_json_set_number(task->report, "mean_nonzeros",
                           (double)state->nonzeros / (double)state->rows);
    if (state->missing)
        ac_json_set_count(task->report, "missing_cells", state->missing);
    if (json_object_size(state->label_counts))
        json_object_set(task->report, "labels", state->label_counts);
    if (!state->keeps_rows)
        return true;
    ac_header_free(&state->table.header);
    state->table.header = ac_header_copy(&state->header);
    return ac_selection_wrap(&state->selection, &state->table, error) &&
           inspect_chosen_matrices(state, error);
}

static bool inspect_input(inspector *state, ac_error *error) {
    const ac_source *source = &state->task->source;
    bool is_weights = ac_holds_model(source->paths[0]);
    /* What cannot be opened here is a folder, or gets its error as data. */
    AC_INPUT *input = is_weights ? NULL : ac_input_open(source->paths[0], error);
    if (input && !ac_peek_safetensors(input, &is_weights, error))
        return ac_fail_in(error, "%s", ac_source_name(source));
    if (!is_weights)
        return inspect_data(state, &input, error);
    return ac_require_one_model(source, error) && (inspect_weights(state, input, error) ||
                                                   ac_fail_in(error, "%s", ac_source_name(source)));
}

bool ac_inspect(const ac_inspection *inspection, ac_error *error) {
    AC_SCOPED(free_inspector)
    inspector state = {inspection,
                       {inspection->config, &inspection->source, .choice = inspection->choice},
                       .matrices = json_array(),
                       .label_counts = json_object()};
    if (!inspect_input(&state, error))
        return false;
    json_object_set(inspection->report, "matrices", state.matrices);
    size_t count = state.matrix_count;
    if (count == 0 && needs_matrix(inspection))
        return ac_fail(error, AC_BAD_DATA, "%s: no matrix of at most %d rows to %s",
                       ac_source_name(&inspection->source), MAX_MEASURED_ROWS,
                       inspection->match.path ? "match" : "draw");
    if (!inspection->plot)
        return true;
    AC_BUFFER svg = {0};
    ac_draw_angle_charts(&svg, state.charts, count);
    return ac_output_write_buffer(inspection->plot, &svg, error);
}
