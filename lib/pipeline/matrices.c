#include "pipeline/matrices.h"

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
        const json_t *tau = json_object_get(constraints, tensor->name);
        if (!ac_tensors_get_matrix(&file->tensors, tensor->name, &arena, &rows, error) ||
            !visit(context, tensor->name, rows, tau ? json_number_value(tau) : -1, error))
            return false;
    }
    return true;
}
