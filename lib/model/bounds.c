#include "model/bounds.h"

#include "diversity/bounds.h"
#include "diversity/coherence.h"
#include "diversity/settings.h"
#include "linalg/vector.h"

#include <string.h>

bool ac_measure_bound_constants(const ac_model_file *file, const char *tensor,
                                ac_bound_constants *constants, double *shortest, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix rows;
    ac_angles angles;
    if (!ac_tensors_get_matrix(&file->tensors, tensor, &arena, &rows, error) ||
        !ac_measure_angles(rows, 1, &angles, error))
        return false;
    *shortest = INFINITY;
    for (size_t i = 0; i < rows.rows; i++) {
        double length = ac_norm(ac_row(rows, i), rows.cols);
        constants->c = fmax(constants->c, length);
        *shortest = fmin(*shortest, length);
    }
    constants->m = (double)rows.rows;
    constants->d = (double)rows.cols;
    constants->tau = angles.coherence;
    constants->n = ac_json_get_number(file->metadata, "samples");
    return true;
}

bool ac_read_stored_config(const ac_model_file *file, ac_schema schema, ac_keys keys,
                           ac_config *stored, ac_error *error) {
    return ac_config_init(stored, schema, error) &&
           ac_config_adopt(stored, json_object_get(file->metadata, "config"), keys, error);
}

bool ac_find_bounds(const ac_model_kind *kind, const ac_model_file *file, const ac_config *config,
                    ac_bounds *bounds, ac_error *error) {
    ac_bound_task task = ac_default_bound_task();
    ac_diversity_settings diversity;
    ac_config_read(config, &ac_diversity_section, &diversity);
    task.constants.tau = diversity.tau;
    if (kind && !kind->pose_bounds(file, config, &task, error))
        return false;
    ac_config_read(config, &ac_bounds_section, &task.constants);
    ac_evaluate_bounds(&task, bounds);
    return true;
}
