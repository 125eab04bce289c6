#include "jobs/match.h"

#include "diversity/matching.h"
#include "jobs/selection.h"
#include "record/name_index.h"

#include <math.h>
#include <string.h>

static bool open_other(ac_selection *other, ac_table *table, ac_error *error) {
    const char *path = other->source->paths[0];
    if (ac_is_folder_or_index(path))
        return ac_selection_open_folder(other, NULL, error) || ac_fail_in(error, "%s", path);
    bool is_tensors;
    AC_INPUT *input = ac_input_open(path, error);
    if (!input || !ac_peek_safetensors(input, &is_tensors, error))
        return ac_fail_in(error, "%s", ac_input_name(path));
    if (is_tensors)
        return ac_selection_read(other, input, error) ||
               ac_fail_in(error, "%s", ac_input_name(path));
    AC_READER *reader = ac_source_open_with(other->source, &input, error);
    return reader && ac_table_load(table, reader, error) && ac_selection_wrap(other, table, error);
}

static bool load_counterpart(ac_selection *other, const char *name, ac_matrix *rows,
                             ac_error *error) {
    for (size_t i = 0; i < other->count; i++) {
        const ac_matrix_part *part = &other->parts[i];
        if ((other->count == 1 || strcmp(part->name, name) == 0) &&
            ac_tensor_is_matrix(part->tensor))
            return ac_weights_load(&other->weights, part->file, error) &&
                   ac_matrix_part_load(part, &other->arena, rows, error);
    }
    return ac_fail(error, AC_BAD_DATA, "it has no floating-point matrix '%s' to match", name);
}

/* Puts the other matrix's columns in the order of the wanted names, where it has names too. */
static bool align_features(ac_selection *other, const ac_table *table, const ac_column_info *wanted,
                           ac_matrix *rows, ac_error *error) {
    AC_SCOPED(ac_header_free) ac_header header = ac_header_copy(&table->header);
    json_t *input =
        other->is_table ? NULL : json_object_get(other->weights.files->metadata, "input");
    size_t *order = NULL;
    if (input && !ac_header_from_json(&header, input, error))
        return false;
    if (header.cols == rows->cols &&
        !ac_order_by_name(header.columns, wanted, &other->arena, &order, error))
        return false;
    if (!order)
        return true;
    ac_matrix aligned = ac_matrix_new(&other->arena, rows->rows, wanted->count);
    if (!ac_arena_check(&other->arena, error))
        return false;
    for (size_t row = 0; row < aligned.rows; row++)
        for (size_t k = 0; k < aligned.cols; k++)
            ac_row(aligned, row)[k] = ac_row(*rows, row)[order[k]];
    *rows = aligned;
    return true;
}

static json_t *describe_match(const ac_match_request *request, const size_t *partners,
                              const double *cosines, size_t count, size_t other_count) {
    json_t *partner_list = json_array();
    json_t *cosine_list = json_array();
    size_t matched = 0;
    double sum = 0;
    double lowest = 1;
    for (size_t i = 0; i < count; i++) {
        bool is_paired = partners[i] != AC_NO_PARTNER;
        json_array_append_new(partner_list,
                              is_paired ? json_integer((json_int_t)partners[i]) : json_null());
        json_array_append_new(cosine_list, is_paired ? json_real(cosines[i]) : json_null());
        if (!is_paired)
            continue;
        matched += cosines[i] >= request->least_cosine - AC_TAU_TOLERANCE;
        sum += cosines[i];
        lowest = fmin(lowest, cosines[i]);
    }
    size_t pairs = ac_min(count, other_count);
    json_t *match = json_object();
    ac_json_set_text(match, "other", ac_input_name(request->path));
    ac_json_set_count(match, "rows", count);
    ac_json_set_count(match, "other_rows", other_count);
    ac_json_set_number(match, "threshold", request->least_cosine);
    ac_json_set_count(match, "matched", matched);
    ac_json_set_number(match, "mean_cosine", sum / (double)pairs);
    ac_json_set_number(match, "min_cosine", lowest);
    json_object_set_new(match, "partners", partner_list);
    json_object_set_new(match, "cosines", cosine_list);
    return match;
}

bool ac_match_with_file(const ac_match_request *request, const ac_config *config, const char *name,
                        ac_matrix rows, const ac_column_info *columns, json_t *report,
                        ac_error *error) {
    ac_source source = {&request->path, 1, .options = ac_read_options_from(config)};
    source.options.holds_atoms = true;
    AC_TABLE table = {0};
    AC_SELECTION other = {config, .source = &source};
    ac_matrix others;
    if (!open_other(&other, &table, error))
        return false;
    if (!load_counterpart(&other, name, &others, error) ||
        !align_features(&other, &table, columns, &others, error))
        return ac_fail_in(error, "%s", ac_source_name(&source));
    if (others.cols != rows.cols)
        return ac_fail(error, AC_BAD_DATA,
                       "cannot match %zu rows of %zu values with those of %s, which are %zu of %zu",
                       rows.rows, rows.cols, ac_source_name(&source), others.rows, others.cols);
    size_t *partners = AC_NEW(&other.arena, size_t, rows.rows);
    double *cosines = AC_NEW(&other.arena, double, rows.rows);
    if (!ac_arena_check(&other.arena, error) ||
        !ac_match_rows(rows, others, partners, cosines, error))
        return false;
    json_t *match = describe_match(request, partners, cosines, rows.rows, others.rows);
    return json_object_set_new(report, "match", match) == 0 || ac_fail_memory(error);
}
