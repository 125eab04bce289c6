#include "model/matrices.h"

#include "diversity/matrix_angles.h"
#include "diversity/settings.h"

#include <string.h>

static double stated_tau(const json_t *constraints, const char *name) {
    const json_t *tau = json_object_get(constraints, name);
    return tau && json_number_value(tau) >= 0 ? json_number_value(tau) : AC_NO_TAU;
}

const ac_matrix_part *ac_matrix_parts(const ac_model_file *file, const ac_model_kind *kind,
                                      ac_arena *arena, size_t *count, ac_error *error) {
    const json_t *constraints = json_object_get(file->metadata, "constraints");
    ac_matrix_part *parts = AC_NEW(arena, ac_matrix_part, AC_LSTM_GATES * file->tensors.count);
    *count = 0;
    for (size_t i = 0; parts && i < file->tensors.count; i++) {
        const ac_tensor *tensor = &file->tensors.items[i];
        bool is_lookup =
            kind && kind->lookup_table && strcmp(tensor->name, kind->lookup_table) == 0;
        if (is_lookup || !ac_tensor_is_matrix(tensor))
            continue;
        bool has_gates = stated_tau(constraints, ac_gate_name(arena, tensor->name, 0)) != AC_NO_TAU;
        ac_unit_layout layout = has_gates ? AC_LSTM_LAYOUT : AC_PLAIN_LAYOUT;
        for (size_t block = 0; block < layout.blocks; block++) {
            ac_matrix_part *part = &parts[(*count)++];
            *part = ac_block_of(tensor, layout, block, arena);
            part->tau = stated_tau(constraints, part->name);
        }
    }
    return ac_arena_check(arena, error) ? parts : NULL;
}
