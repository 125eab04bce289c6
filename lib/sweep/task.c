#include "sweep/task.h"

#include "sweep/restoration.h"
#include "sweep/training.h"

#include <stdlib.h>

/* The first that a plan asks for is its task, so the default comes last. */
static const ac_sweep_task *const tasks[] = {&ac_restoration_task, &ac_training_task};

const ac_sweep_task *ac_task_of(const ac_plan *plan) {
    size_t index = 0;
    while (index + 1 < AC_COUNT(tasks) && !tasks[index]->is_asked_for(plan))
        index++;
    return tasks[index];
}

void ac_sweep_data_free(ac_sweep_data *data) {
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        ac_collection_free(&data->rows[role]);
        for (size_t i = 0; i < data->signals[role].count; i++)
            ac_image_free(&data->signals[role].signals[i]);
        free(data->signals[role].signals);
    }
}
