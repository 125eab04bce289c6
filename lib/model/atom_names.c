#include "model/atom_names.h"

bool ac_has_atom_names(const ac_model *model) {
    return json_object_get(model->file.metadata, AC_ATOM_NAMES_KEY) != NULL;
}

bool ac_atom_names(const ac_model *model, ac_strings *names, ac_error *error) {
    return ac_read_atom_names(&model->file, ac_model_code_size(model), names, error);
}

void ac_copy_atom_names(const ac_model *model, ac_model_file *file) {
    json_object_set(file->metadata, AC_ATOM_NAMES_KEY,
                    json_object_get(model->file.metadata, AC_ATOM_NAMES_KEY));
}

bool ac_name_codes(const ac_model *model, ac_header *codes, ac_error *error) {
    AC_STRINGS names = {0};
    if (!ac_atom_names(model, &names, error))
        return false;
    ac_column_info_release(&codes->columns);
    codes->columns = ac_column_info_of_names(&names, error);
    codes->names_on_request = true;
    return codes->columns != NULL;
}
