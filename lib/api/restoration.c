/* The public function that restores an array. */
#include "api/arguments.h"
#include "base/cancel.h"
#include "media/axes.h"
#include "restore/restorer.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    ac_axes axes;
    float *values;
    size_t rate;
    ac_image pages[AC_PAGES_TO_FIT];
} restored_array;

static void free_array(restored_array *array) {
    for (size_t i = 0; i < AC_PAGES_TO_FIT; i++)
        ac_image_free(&array->pages[i]);
}

/* Marks the values that are not known as NaN, unless some other value is infinite. */
static bool mark_missing(float *values, size_t count, const unsigned char *known, ac_error *error) {
    for (size_t i = 0; i < count; i++)
        if (isinf(values[i]) && (!known || known[i]))
            return ac_fail(error, AC_BAD_DATA,
                           "value %zu (counting from 0) is infinity; NaN marks a missing value", i);
    for (size_t i = 0; known && i < count; i++)
        if (!known[i])
            values[i] = NAN;
    return true;
}

static bool get_page(const restored_array *array, size_t number, ac_image *page, ac_error *error) {
    const ac_axes *axes = &array->axes;
    if (!ac_image_allocate(page, axes->width, axes->height, axes->channels, error))
        return false;
    page->rate = axes->is_sequence ? array->rate : 0;
    ac_axes_get_page(axes, array->values, number, page->pixels);
    return true;
}

/* Fits to the middle page of each of a few equal parts of the stack. */
static ac_restorer *fit(restored_array *array, const ac_restore_task *task, ac_error *error) {
    size_t pages = array->axes.pages;
    size_t count = ac_min(pages, AC_PAGES_TO_FIT);
    for (size_t i = 0; i < count; i++)
        if (!get_page(array, (2 * i + 1) * pages / (2 * count), &array->pages[i], error))
            return NULL;
    if (ac_check_restore_task(task, array->pages, error))
        return ac_restorer_fit(task, array->pages, count, error);
    ac_axes_add_advice(&array->axes, error);
    return NULL;
}

static bool restore_pages(restored_array *array, const ac_restore_task *task,
                          aclsm_restoration *found, ac_error *error) {
    AC_RESTORER *restorer = fit(array, task, error);
    if (!restorer)
        return false;
    for (size_t number = 0; number < array->axes.pages; number++) {
        if (!ac_check_not_cancelled(error) || !get_page(array, number, array->pages, error))
            return false;
        if (!ac_restorer_apply(restorer, array->pages, error))
            return array->axes.pages > 1 && ac_fail_in(error, "page %zu (counting from 0)", number);
        ac_axes_put_page(&array->axes, array->values, number, array->pages->pixels);
    }
    ac_restore_outcome outcome = ac_restorer_outcome(restorer);
    *found = (aclsm_restoration){outcome.noise, .noise_estimated = outcome.is_noise_estimated,
                                 .missing = outcome.missing};
    (void)snprintf(found->noise_model, sizeof found->noise_model, "%s", ac_noise_found(&outcome));
    return true;
}

static bool restore(restored_array *array, size_t rank, const size_t *sizes,
                    const unsigned char *known, const char *settings, aclsm_restoration *found,
                    ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config config = {0};
    if (!ac_api_read_settings(&config, settings, error))
        return false;
    for (size_t axis = 0; axis < rank; axis++)
        if (sizes[axis] == 0)
            return ac_fail(error, AC_BAD_DATA, "the array is empty");
    ac_restore_task task = ac_read_restore_task(&config);
    const ac_axes *axes = &array->axes;
    if (!ac_axes_resolve(&array->axes, rank, sizes, task.settings.axes, error) ||
        !mark_missing(array->values, axes->pages * ac_axes_page_values(axes), known, error))
        return false;
    task.is_sound = axes->is_sequence;
    task.has_mask = known != NULL;
    return restore_pages(array, &task, found, error);
}

int aclsm_restore(float *values, size_t rank, const size_t *sizes, const unsigned char *known,
                  size_t rate, const char *settings, aclsm_restoration *found, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    ac_error failure;
    aclsm_restoration unwanted;
    AC_SCOPED(free_array) restored_array array = {.rate = rate};
    array.values = values;
    bool ok = restore(&array, rank, sizes, known, settings, found ? found : &unwanted, &failure);
    return ac_api_status(ok, &failure, error);
}
