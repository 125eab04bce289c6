#include "jobs/selection.h"

#include "base/log.h"
#include "config/name_map.h"
#include "kinds/kinds.h"
#include "model/model.h"
#include "weights/recognition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(ac_project_settings, member)
static const ac_field fields[] = {
    {"project.columns", AC_BOOLEAN_FIELD, AT(columns), "false",
     .help = "Whether the units of every matrix are its columns, as in a weight matrix stored as "
             "inputs x outputs"},
    {"project.layout", AC_TEXT_MAP_FIELD, AT(layout), "{}",
     .help = "What the units of particular tensors are, by name or glob: rows, columns or "
             "transposed_conv, with /N after it for N equal blocks that are taken apart, or /A+B+C "
             "for blocks of those sizes; or stacked_rows or stacked_columns for a stack of "
             "matrices. A number alone counts blocks of rows"},
    {"project.effort", AC_NUMBER_FIELD, AT(effort), "1", 0.01, 1e6,
     .help = "How long --minimize searches; the time grows in proportion"},
};
const ac_section ac_project_section = AC_SECTION(fields);

static bool add_part(ac_selection *selection, ac_matrix_part part, ac_error *error) {
    if (!AC_GROW(selection->parts, selection->capacity, selection->count + 1, error))
        return false;
    selection->parts[selection->count++] = part;
    return true;
}

/* Our models store a tau under each block's name, so project.layout cannot change the blocks. */
static bool list_own_parts(ac_selection *selection, const ac_project_settings *settings,
                           ac_error *error) {
    size_t count;
    const ac_matrix_part *parts = ac_matrix_parts(selection->weights.files, selection->kind,
                                                  &selection->arena, &count, error);
    if (!parts)
        return false;
    for (size_t i = 0; i < count; i++) {
        ac_matrix_part part = parts[i];
        if (ac_name_map_find(settings->layout, part.name, part.tensor->name))
            return ac_fail(error, AC_BAD_USAGE,
                           "project.layout does not apply to a model of this toolkit, which "
                           "records its own");
        /* The columns of one gate are strided like the filters of one transposed group. */
        if (settings->columns)
            part.layout.form =
                part.layout.blocks > 1 ? AC_UNITS_ARE_TRANSPOSED_FILTERS : AC_UNITS_ARE_COLUMNS;
        if (!add_part(selection, part, error))
            return false;
    }
    return true;
}

/* Replaces the recognized layout where the settings give another. */
static bool apply_settings(const ac_project_settings *settings, const ac_tensor *tensor,
                           ac_unit_layout *layout, ac_error *error) {
    const json_t *given = ac_name_map_find(settings->layout, tensor->name, tensor->name);
    if (!given) {
        if (settings->columns)
            *layout = (ac_unit_layout){AC_UNITS_ARE_COLUMNS, .blocks = 1};
        return true;
    }
    ac_unit_layout recognized = *layout;
    if (!ac_parse_unit_layout(json_string_value(given), layout, error) ||
        !ac_fit_unit_layout(layout, tensor, error))
        return ac_fail_in(error, "project.layout");
    if (layout->blocks == recognized.blocks)
        layout->letters = recognized.letters;
    return true;
}

static bool add_blocks(ac_selection *selection, size_t file, const ac_tensor *tensor,
                       ac_unit_layout layout, ac_error *error) {
    for (size_t block = 0; block < layout.blocks; block++) {
        ac_matrix_part part = ac_block_of(tensor, layout, block, &selection->arena);
        part.file = file;
        if (!add_part(selection, part, error))
            return false;
    }
    return ac_arena_check(&selection->arena, error);
}

static bool list_parts(ac_selection *selection, ac_error *error) {
    const ac_weights *weights = &selection->weights;
    ac_project_settings settings;
    ac_config_read(selection->config, &ac_project_section, &settings);
    selection->kind = ac_find_kind(ac_kinds, weights->files->kind);
    if (weights->files->kind[0])
        return list_own_parts(selection, &settings, error);
    bool is_like_gpt2 = ac_is_like_gpt2(weights);
    for (size_t file = 0; file < weights->file_count; file++) {
        const ac_tensors *tensors = &weights->files[file].tensors;
        for (size_t i = 0; i < tensors->count; i++) {
            const ac_tensor *tensor = &tensors->items[i];
            ac_unit_layout layout = AC_PLAIN_LAYOUT;
            if (ac_tensor_is_matrix(tensor)) {
                layout = ac_recognize_unit_layout(weights, tensor, is_like_gpt2);
                if (!apply_settings(&settings, tensor, &layout, error))
                    return false;
            } else if (!ac_is_quantized_matrix(tensor)) {
                continue;
            }
            if (!add_blocks(selection, file, tensor, layout, error))
                return false;
        }
    }
    return true;
}

bool ac_require_one_model(const ac_source *source, ac_error *error) {
    return source->count == 1 ||
           ac_fail(error, AC_BAD_USAGE,
                   "give one model at a time; for shards, give their folder or their index");
}

bool ac_selection_read(ac_selection *selection, ac_input *input, ac_error *error) {
    return ac_weights_read(&selection->weights, input, error) && list_parts(selection, error);
}

bool ac_selection_open_folder(ac_selection *selection, const char *output, ac_error *error) {
    return ac_weights_open_folder(&selection->weights, selection->source->paths[0], output,
                                  error) &&
           list_parts(selection, error);
}

bool ac_selection_wrap(ac_selection *selection, const ac_table *table, ac_error *error) {
    size_t shape[AC_MAX_RANK];
    size_t rank = ac_max(ac_table_shape(table, shape), 2);
    selection->is_table = true;
    return ac_weights_wrap(&selection->weights, "rows", rank, shape, table->rows.data, error) &&
           list_parts(selection, error);
}

size_t ac_table_shape(const ac_table *table, size_t shape[static AC_MAX_RANK]) {
    size_t rank = table->header.rank;
    shape[0] = table->rows.rows;
    shape[1] = table->rows.cols;
    if (rank)
        memcpy(shape + 1, table->header.axes + 1, (rank - 1) * sizeof *shape);
    return rank ? rank : 2;
}

/* For a table, input.tensor chose the array to read, and names none of the parts. */
static const char *tensor_key(const ac_selection *selection) {
    return selection->is_table ? NULL : selection->source->options.tensor;
}

bool ac_selection_is_named(const ac_selection *selection) {
    return *selection->choice.included || tensor_key(selection);
}

bool ac_selection_refuse_names(const ac_selection *selection, ac_error *error) {
    return (!*selection->choice.included && !*selection->choice.excluded) ||
           ac_fail(error, AC_BAD_USAGE,
                   "--tensor is for a safetensors file or a model folder, and so is --exclude");
}

static bool is_named(const char *pattern, const ac_matrix_part *part) {
    return ac_pattern_matches(pattern, part->name) ||
           ac_pattern_matches(pattern, part->tensor->name);
}

static bool is_named_by_any(const char *const *patterns, const ac_matrix_part *part) {
    while (*patterns && !is_named(*patterns, part))
        patterns++;
    return *patterns != NULL;
}

static bool check_patterns(const ac_selection *selection, const char *const *patterns,
                           ac_error *error) {
    for (; *patterns; patterns++) {
        AC_BUFFER names = {0};
        bool found = false;
        for (size_t i = 0; i < selection->count; i++) {
            found |= is_named(*patterns, &selection->parts[i]);
            ac_buffer_printf(&names, "%s%s", i ? ", " : "", selection->parts[i].name);
        }
        if (!found)
            return ac_fail(error, AC_BAD_USAGE,
                           "'%s' matches none of its floating-point matrices: %.1000s", *patterns,
                           ac_buffer_text(&names));
    }
    return true;
}

/* Checks a key's map against the names of the tensors, and if asked of their blocks too. */
static bool check_map(const ac_selection *selection, const char *key, bool names_blocks,
                      ac_error *error) {
    AC_STRINGS names = {0};
    for (size_t i = 0; i < selection->count; i++) {
        const ac_matrix_part *part = &selection->parts[i];
        bool starts_tensor = i == 0 || part->tensor != selection->parts[i - 1].tensor;
        if (starts_tensor && !ac_strings_add(&names, part->tensor->name, error))
            return false;
        if (names_blocks && part->layout.blocks > 1 && !ac_strings_add(&names, part->name, error))
            return false;
    }
    return ac_name_map_check(ac_config_get(selection->config, key), key, &names, error);
}

bool ac_selection_narrow(ac_selection *selection,
                         bool (*is_default)(const ac_selection *, const ac_matrix_part *),
                         ac_error *error) {
    const char *const from_key[] = {tensor_key(selection), NULL};
    const char *const *included =
        *selection->choice.included ? selection->choice.included : from_key;
    if (!check_patterns(selection, included, error) ||
        !check_patterns(selection, selection->choice.excluded, error) ||
        !check_map(selection, "project.layout", false, error))
        return false;
    AC_BUFFER tables = {0};
    size_t kept = 0;
    for (size_t i = 0; i < selection->count; i++) {
        ac_matrix_part part = selection->parts[i];
        bool is_chosen =
            *included ? is_named_by_any(included, &part) : is_default(selection, &part);
        if (!is_chosen || is_named_by_any(selection->choice.excluded, &part))
            continue;
        if (!*included && ac_weights_are_in_folder(&selection->weights) &&
            ac_is_lookup_table(part.tensor))
            ac_buffer_printf(&tables, "%s%s", tables.size ? ", " : "", part.name);
        else
            selection->parts[kept++] = part;
    }
    selection->count = kept;
    if (tables.size)
        ac_info("passing over embeddings and other tables, which --tensor can name: %.1000s",
                tables.data);
    return true;
}

bool ac_selection_check_taus(const ac_selection *selection, ac_error *error) {
    return check_map(selection, "diversity.layer_tau", true, error);
}

double ac_selection_tau(const ac_selection *selection, const ac_matrix_part *part, double tau) {
    json_t *taus = ac_config_get(selection->config, "diversity.layer_tau");
    const json_t *own = ac_name_map_find(taus, part->name, part->tensor->name);
    return own ? json_number_value(own) : tau;
}

/* OMP and basis pursuit recover every code of k nonzeros from its noiseless signal if
 * k < (1 + 1 / coherence) / 2 (Donoho and Elad 2003; Tropp 2004). */
static size_t guaranteed_k(const ac_matrix_angles *measured) {
    double most = (double)ac_min(measured->rows, measured->cols);
    return (size_t)fmin(ceil((1 + 1 / measured->angles.coherence) / 2) - 1, most);
}

void ac_selection_describe(ac_selection *selection, const ac_matrix_part *part,
                           const ac_matrix_angles *measured, json_t *entry) {
    ac_json_set_text(entry, "layout", ac_unit_layout_name(part->layout, &selection->arena));
    ac_json_set_count(entry, "guaranteed_k", guaranteed_k(measured));
    if (ac_weights_are_in_folder(&selection->weights))
        ac_json_set_text(entry, "file",
                         ac_strings_at(&selection->weights.folder.weights, part->file));
}

void ac_selection_free(ac_selection *selection) {
    ac_weights_free(&selection->weights);
    free(selection->parts);
    ac_arena_free(&selection->arena);
}
