#include "pipeline/matrices.h"

#include "diversity/settings.h"

#include <string.h>

/* A tensor whose gates have taus of their own is visited gate by gate. */
static bool visit_tensor(const json_t *constraints, const char *name, ac_matrix rows,
                         ac_matrix_visitor *visit, void *context, ac_error *error) {
    for (size_t gate = 0; gate < 4; gate++) {
        char gate_name[256];
        snprintf(gate_name, sizeof gate_name, "%s:%c", name, AC_GATE_LETTERS[gate]);
        const json_t *tau = json_object_get(constraints, gate_name);
        if (!tau) {
            tau = json_object_get(constraints, name);
            return visit(context, name, rows, tau ? json_number_value(tau) : -1, error);
        }
        if (!visit(context, gate_name, ac_row_range(rows, gate * (rows.rows / 4), rows.rows / 4),
                   json_number_value(tau), error))
            return false;
    }
    return true;
}

bool ac_each_matrix(const ac_model_file *file, ac_matrix_visitor *visit, void *context,
                    ac_error *error) {
    const json_t *constraints = json_object_get(file->facts, "constraints");
    for (size_t i = 0; i < file->tensors.count; i++) {
        const ac_tensor *tensor = &file->tensors.items[i];
        ac_element type = tensor->array.type;
        if (tensor->array.rank < 2 || !tensor->bytes || !type.size ||
            (type.kind != AC_FLOAT && type.kind != AC_BFLOAT))
            continue;
        AC_SCRATCH arena = {0};
        ac_matrix rows;
        /* Word vectors are a table to look up in, and far too many to compare. */
        if (strcmp(file->kind, "qa") == 0 && strcmp(tensor->name, "words.weight") == 0)
            continue;
        if (!ac_tensors_get_matrix(&file->tensors, tensor->name, &arena, &rows, error) ||
            !visit_tensor(constraints, tensor->name, rows, visit, context, error))
            return false;
    }
    return true;
}
